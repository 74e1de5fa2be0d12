//! What an access through a pointer has to agree with: the object's alignment, its type, and its const members.

use super::Machine;
use super::order::Mode;
use super::stop::{Run, require, unsupported};
use crate::c::Rule;
use crate::c::arithmetic::Repr;
use crate::c::ir::{Access, Place};
use crate::c::types::TypeId;
use crate::c::value::Value;

impl Machine<'_> {
    /// The pointer that the place starts from points to a `pointee` at offset `base`, and the access is at `address`.
    pub(super) fn check_pointer(
        &mut self,
        place: &Place,
        pointee: TypeId,
        base: u64,
        address: Value,
        mode: Mode,
    ) -> Run<()> {
        let (types, object, offset) = (self.types, &self.memory[address.origin.object()], address.bits as u64);
        let alignment = types.alignment(pointee);
        require(base & (alignment.min(object.alignment) - 1) == 0, Rule::Alignment)?;
        if self.program.dialect.strict_aliasing && place.access.size > 0 && !types.aliases_everything(place.access.ty) {
            if let Some(declared) = object.declared.filter(|&declared| declared != pointee) {
                self.steps += u64::from(types.complexity(declared).nodes / 16);
                let holds = |wanted, at| {
                    types.any_subobject(declared, at, &|ty, within| within == 0 && types.may_alias(ty, wanted))
                };
                if !holds(pointee, base) {
                    let access = &place.access;
                    // C lets an aggregate access an object of the type of a member, and compilers do not quite.
                    let has_match = types.any_subobject(access.ty, 0, &|ty, _| holds(ty, offset));
                    require(has_match || access.bits.is_some(), Rule::Aliasing)?;
                    return unsupported("an access through a structure that the object is not");
                }
            }
            if mode == Mode::Read
                && !place.in_union
                && place.access.bits.is_none()
                && types.record(place.access.ty).is_none()
            {
                let written = object.written_as(offset as usize..(offset + place.access.size) as usize);
                let agrees =
                    |&ty: &TypeId| ty == place.access.ty || ty == TypeId::VOID || types.may_alias(ty, place.access.ty);
                require(written.iter().all(agrees), Rule::Aliasing)?;
            }
        }
        if mode == Mode::Write
            && let Some(declared) = object.declared.filter(|&ty| types.has_const(ty) && !object.changes_type)
        {
            require(!types.any_subobject(declared, offset, &|ty, _| types.qualifiers(ty).constant), Rule::Const)?;
        }
        if alignment > object.alignment { unsupported("an access that is aligned only by chance") } else { Ok(()) }
    }

    /// Remembers the type of a write to an object whose bytes can change their type.
    pub(super) fn note_type(&mut self, address: Value, access: &Access) -> Run<()> {
        let (types, id, offset) = (self.types, address.origin.object(), address.bits as u64);
        let mut noted = Ok(());
        let mut note = |ty, offset: u64, size: u64| {
            let range = offset as usize..(offset + size) as usize;
            if types.aliases_everything(ty) {
                self.memory[id].forget_types(range);
            } else if noted.is_ok() {
                noted = self.memory.set_written_as(id, range, ty);
            }
        };
        if access.repr != Repr::Aggregate {
            note(access.ty, offset, access.size);
        } else if !types.aliases_everything(access.ty) {
            types.each_scalar(access.ty, offset, &mut |ty, offset, bits| {
                note(ty, offset, Access::new(types, ty, bits).size)
            });
        }
        noted
    }
}
