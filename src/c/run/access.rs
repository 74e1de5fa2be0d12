//! Creates objects, finds places in them, and reads and writes them with every check.

use std::ops::Range;

use super::Machine;
use super::memory::{Object, Storage};
use super::order::Mode;
use super::stop::{Run, require, unsupported};
use super::symbolic::determinate;
use crate::c::Rule;
use crate::c::arithmetic::Repr;
use crate::c::ir::{Access, InitialStep, Initialize, LocalId, Node, Place, Root, SiteId};
use crate::c::types::TypeId;
use crate::c::value::{ObjectId, Value};

/// No object lies in the first page, so an address there is a null pointer plus an offset.
const NULL_PAGE: i128 = 4096;
pub const BYTES_PER_STEP: u64 = 16;

/// A place whose operands are evaluated.
#[derive(Clone, Copy, Default)]
pub struct Located {
    pub address: Value,
    /// The offset that the root pointer has.
    base: u64,
}

impl Located {
    pub fn at(address: Value) -> Self {
        Self { address, base: address.bits as u64 }
    }
}

pub fn bit_range(offset: u64, access: &Access) -> Range<u64> {
    let (shift, width) = access.bits.map_or((0, access.size * 8), |bits| (bits.shift.into(), bits.width.into()));
    let start = offset.wrapping_mul(8).wrapping_add(shift);
    start..start.wrapping_add(width)
}

impl Machine<'_> {
    pub(super) fn allocate(&mut self, storage: Storage, size: u64, alignment: u64) -> Run<ObjectId> {
        let id = self.memory.allocate(storage, size, alignment)?;
        self.spend(1 + size / (4 * BYTES_PER_STEP)).map(|()| id)
    }

    pub(super) fn allocate_declared(
        &mut self,
        storage: Storage,
        ty: TypeId,
        size: u64,
        alignment: u64,
    ) -> Run<ObjectId> {
        let id = self.allocate(storage, size, alignment)?;
        let object = &mut self.memory[id];
        object.declared = Some(ty);
        object.is_const = storage == Storage::Literal || self.types.qualifiers(ty).constant;
        object.changes_type = self.types.has_union(ty);
        if self.types.has_restrict(ty) {
            self.declare_restricts(id, ty)?;
        }
        Ok(id)
    }

    /// An object that lives until the end of the full expression.
    pub(super) fn temporary(&mut self, ty: TypeId) -> Run<Value> {
        let id = self.allocate(Storage::Ordinary, self.types.size(ty).unwrap_or(0), self.types.alignment(ty))?;
        self.memory[id].changes_type = false;
        self.temporaries.push(id);
        Ok(Value::pointer(id, 0))
    }

    pub(super) fn free(&mut self, id: ObjectId) {
        if self.memory[id].has_restrict {
            self.end_restricts(id);
        }
        self.memory.free(id);
    }

    /// A jump may pass a declaration, so a local gets its object when it is first needed.
    #[inline]
    pub(super) fn local_address(&mut self, local: LocalId) -> Run<Value> {
        let address = self.slots[self.frame.base + local as usize].value;
        if address.origin.is_address() { Ok(address) } else { self.allocate_local(local, None) }
    }

    pub(super) fn allocate_local(&mut self, local: LocalId, size: Option<u64>) -> Run<Value> {
        let declared = &self.frame.function.locals[local as usize];
        let size = size.or(self.types.size(declared.ty)).unwrap_or(0);
        let address =
            Value::pointer(self.allocate_declared(Storage::Ordinary, declared.ty, size, declared.alignment)?, 0);
        self.slots[self.frame.base + local as usize].value = address;
        Ok(address)
    }

    #[inline]
    pub(super) fn locate(&mut self, place: &Place, site: SiteId) -> Run<Located> {
        let root = match (place.root, &place.operands[..]) {
            (Root::Symbol(symbol), []) => Value::pointer(ObjectId(symbol), 0),
            (Root::Local(local), []) => self.local_address(local)?,
            (Root::Pointer(_) | Root::Temporary, [pointer]) => self.evaluate(pointer)?,
            _ => return self.locate_element(place, site),
        };
        Ok(Located { address: root.plus(place.offset), base: root.bits as u64 })
    }

    fn locate_element(&mut self, place: &Place, site: SiteId) -> Run<Located> {
        let start = self.push_operands(&place.operands, place.is_tracked.then_some((site, false)))?;
        let root = match place.root {
            Root::Symbol(symbol) => Value::pointer(ObjectId(symbol), 0),
            Root::Local(local) => self.local_address(local)?,
            _ => self.operands.get(start).copied().unwrap_or_default(),
        };
        let mut address = root.plus(place.offset);
        let indices = &self.operands[self.operands.len() - place.subscripts.len()..];
        for (subscript, &index) in place.subscripts.iter().zip(indices) {
            let index = u64::try_from(determinate(index)?)
                .ok()
                .filter(|&index| subscript.limit.is_none_or(|limit| index < limit));
            address = address.plus(index.and_then(|index| index.checked_mul(subscript.stride)).ok_or(Rule::Bounds)?);
        }
        self.operands.truncate(start);
        Ok(Located { address, base: root.bits as u64 })
    }

    /// The live object that a pointer points into.
    #[inline]
    pub(super) fn object_of(&self, pointer: Value) -> Run<&Object> {
        if !pointer.origin.is_address() {
            require(determinate(pointer)? >= NULL_PAGE, Rule::NullPointer)?;
            return unsupported("a pointer that is made from a number");
        }
        self.memory.live(pointer.origin.object()).ok_or_else(|| Rule::Lifetime.into())
    }

    /// Checks that `size` bytes at a pointer are inside a live object.
    #[inline]
    pub(super) fn object_around(&self, pointer: Value, size: u64) -> Run<&Object> {
        let object = self.object_of(pointer)?;
        if pointer.bits + i128::from(size) <= object.size.into() {
            return Ok(object);
        }
        match object.storage {
            Storage::Unknown | Storage::Function => unsupported("an object that the program does not define"),
            _ => Err(Rule::Bounds.into()),
        }
    }

    /// Checks and records an access of any type.
    #[inline]
    fn touch(&mut self, address: Value, size: u64, bits: Range<u64>, mode: Mode) -> Run<()> {
        let object = self.object_around(address, size)?;
        require(mode == Mode::Read || !object.is_const, Rule::Const)?;
        if !self.restricts.is_idle() {
            self.note_for_restricts(address.origin, bits.clone(), mode)?;
        }
        self.note_bits(address.origin.object(), bits, mode)
    }

    /// An access by the library.
    pub(super) fn touch_bytes(&mut self, address: Value, size: u64, mode: Mode) -> Run<()> {
        self.object_around(address, size)?;
        self.spend(size / BYTES_PER_STEP)?;
        let start = address.bits as u64 * 8;
        if size == 0 { Ok(()) } else { self.touch(address, size, start..start + size * 8, mode) }
    }

    #[inline]
    fn touch_place(&mut self, place: &Place, Located { address, base }: Located, mode: Mode) -> Run<()> {
        self.touch(address, place.access.size, bit_range(address.bits as u64, &place.access), mode)?;
        if let Root::Pointer(pointee) = place.root {
            self.check_pointer(place, pointee, base, address, mode)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn load(&mut self, place: &Place, located: Located) -> Run<Value> {
        self.touch_place(place, located, Mode::Read)?;
        self.read(located.address, &place.access)
    }

    pub(super) fn store(&mut self, place: &Place, located: Located, value: Value) -> Run<()> {
        self.touch_place(place, located, Mode::Write)?;
        if place.access.repr == Repr::Aggregate && value == self.last_copy.0 {
            // C11 6.5.16.1p3 allows only an exact overlap.
            let (from, to) = (self.last_copy.1, located.address);
            let is_partial = (1..place.access.size.into()).contains(&from.bits.abs_diff(to.bits));
            require(from.origin.object() != to.origin.object() || !is_partial, Rule::Overlap)?;
        }
        self.write(located.address, &place.access, value)
    }

    /// Reads without any check of the address.
    #[inline]
    pub(super) fn read(&mut self, address: Value, access: &Access) -> Run<Value> {
        if access.repr != Repr::Aggregate {
            return self.memory[address.origin.object()].load(address.bits as usize, access);
        }
        let copy = self.temporary(access.ty)?;
        self.last_copy = (copy, address);
        self.memory.copy(copy, address, access.size).map(|()| copy)
    }

    /// Writes without any check of the address.
    #[inline]
    pub(super) fn write(&mut self, address: Value, access: &Access, value: Value) -> Run<()> {
        let id = address.origin.object();
        if access.repr == Repr::Aggregate {
            self.object_around(value, access.size)?;
            self.memory.copy(address, value, access.size)?;
            self.pad(address, access.ty, false)?;
        } else {
            self.memory.store(id, address.bits as usize, access, value)?;
        }
        if self.memory[id].changes_type {
            self.note_type(address, access)?;
        }
        self.written(id)
    }

    /// To be called after any write to an object.
    #[inline]
    pub(super) fn written(&mut self, id: ObjectId) -> Run<()> {
        if self.memory[id].has_restrict { self.tag_restricts(id) } else { Ok(()) }
    }

    /// Storing a whole structure leaves its padding unspecified (C11 6.2.6.1p6).
    fn pad(&mut self, address: Value, ty: TypeId, is_new: bool) -> Run<()> {
        self.spend_on_walk(ty)?;
        let object = &mut self.memory[address.origin.object()];
        self.types.each_padding(ty, address.bits as u64, is_new, &mut |bits| object.forget(bits, true));
        Ok(())
    }

    /// Pays in advance for visiting every part of an object.
    pub(super) fn spend_on_walk(&mut self, ty: TypeId) -> Run<()> {
        self.spend(self.types.complexity(ty).parts / 4)
    }

    pub(super) fn initialize(&mut self, initialize: &Initialize, node: &Node) -> Run<Value> {
        let start = self.push_operands(&initialize.values, node.is_tracked.then_some((node.site, true)))?;
        let (object, is_static) = match initialize.root {
            Root::Local(local) | Root::Register(local) => (self.local_address(local)?, false),
            Root::Symbol(symbol) => (Value::pointer(ObjectId(symbol), 0), true),
            Root::Pointer(_) | Root::Temporary => return unsupported("an initialiser of what is no variable"),
        };
        let (id, mut next) = (object.origin.object(), start);
        for (offset, step) in &initialize.steps {
            match step {
                InitialStep::Zero(ty) => {
                    let size = self.types.size(*ty).unwrap_or(0);
                    self.memory[id].fill(*offset as usize..(offset + size) as usize, 0);
                    self.pad(object.plus(*offset), *ty, true)?;
                }
                InitialStep::ZeroBytes(size) => {
                    self.memory[id].fill(*offset as usize..(offset + size) as usize, 0);
                    self.spend(size / BYTES_PER_STEP)?;
                }
                InitialStep::Pad(size) => {
                    self.memory[id].forget(offset * 8..(offset + size) * 8, true);
                    self.spend(size / BYTES_PER_STEP)?;
                }
                InitialStep::Bytes(bytes) => self.memory[id].write_bytes(*offset as usize, bytes),
                InitialStep::Store(access) => {
                    self.write(object.plus(*offset), access, self.operands[next])?;
                    next += 1;
                }
            }
        }
        if is_static {
            // No store was made that a compiler could move a read past.
            let size = self.memory[id].size as usize;
            self.memory[id].forget_types(0..size);
        }
        self.operands.truncate(start);
        Ok(object)
    }
}
