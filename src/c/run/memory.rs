//! Objects and their bytes. Each bit is known or not, and each byte remembers where its value came from.
//! Nothing here checks whether an access is allowed: `access` does, and passes only offsets that are in bounds.

use std::ops::Range;

use super::order::Stamps;
use super::stop::{Run, unsupported};
use crate::c::Rule;
use crate::c::arithmetic::{IntType, Repr};
use crate::c::ir::Access;
use crate::c::types::TypeId;
use crate::c::value::{ObjectId, Origin, Source, Value};

/// Spare bytes after each object, so that any scalar can be read and written as one 128-bit word.
const WORD: usize = 16;
/// A dead object of up to this size keeps its buffers for the next one in its slot.
const KEPT_SIZE: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Storage {
    #[default]
    Dead,
    /// A variable or a temporary.
    Ordinary,
    /// A string literal or a constant compound literal, which may share its address with another.
    Literal,
    Heap,
    Function,
    /// It exists, but its contents are not modelled.
    Unknown,
}

#[derive(Clone, Default)]
pub struct Object {
    id: ObjectId,
    pub storage: Storage,
    pub size: u64,
    pub alignment: u64,
    /// None for allocated storage.
    pub declared: Option<TypeId>,
    pub is_const: bool,
    pub has_restrict: bool,
    /// Its bytes can change their type, as those of a union and of allocated storage can.
    pub changes_type: bool,
    /// A bit that is not known is 1 here if it is padding, and 0 if it was never initialised.
    bytes: Vec<u8>,
    known: Vec<u8>,
    /// The rest are empty until they are needed.
    origins: Vec<Origin>,
    /// The type that each byte was last written as, or `void` for any.
    written_as: Vec<TypeId>,
    /// One for each byte, or after an access to a bit-field one for each bit.
    stamps: Vec<Stamps>,
    charged: u64,
}

#[derive(Clone)]
pub struct Memory {
    objects: Vec<Object>,
    free_slots: Vec<usize>,
    room: u64,
}

fn word(bytes: &[u8], offset: usize) -> u128 {
    bytes[offset..].first_chunk().map_or(0, |chunk| u128::from_le_bytes(*chunk))
}

fn set_word(bytes: &mut [u8], offset: usize, mask: u128, bits: u128) {
    let merged = word(bytes, offset) & !mask | bits & mask;
    bytes[offset..offset + WORD].copy_from_slice(&merged.to_le_bytes());
}

/// The position of an access in its word, and its bits there.
#[inline]
fn field(access: &Access) -> (u32, u128) {
    let (shift, width) = access.bits.map_or((0, access.size as u32 * 8), |bits| (bits.shift.into(), bits.width.into()));
    (shift, u128::MAX >> (128 - width) << shift)
}

/// The rule that a read of these bits breaks, given that not all are known.
pub fn indeterminate(bits: u128, unknown: u128) -> Rule {
    if !bits & unknown == 0 { Rule::Padding } else { Rule::Uninitialised }
}

impl Object {
    #[inline]
    pub fn load(&self, offset: usize, access: &Access) -> Run<Value> {
        let ((shift, mask), bytes, known) = (field(access), word(&self.bytes, offset), word(&self.known, offset));
        if known & mask != mask {
            return match access {
                // A character may be copied, whatever it holds.
                Access { repr: Repr::Int(_), size: 1, bits: None, .. } => Ok(Value {
                    bits: (bytes & 0xff | (known & 0xff) << 8) as i128,
                    origin: Origin::of(Source::Indeterminate),
                }),
                _ => Err(indeterminate(bytes, mask & !known).into()),
            };
        }
        let bits = ((bytes & mask) >> shift) as i128;
        let origin = if self.origins.is_empty() { Origin::PLAIN } else { self.origin(offset, access) };
        let bits = match access.repr {
            Repr::Int(ty) => IntType { width: access.bits.map_or(ty.width, |bits| bits.width), ..ty }.wrap(bits),
            Repr::Bool if bits > 1 => return Err(Rule::InvalidBool.into()),
            _ => bits,
        };
        Ok(Value { bits, origin })
    }

    fn origin(&self, offset: usize, access: &Access) -> Origin {
        let parts = &self.origins[offset..offset + access.size as usize];
        let Some(first) = parts.iter().find(|part| !part.is_plain()) else { return Origin::PLAIN };
        let whole = first.whole();
        match parts {
            _ if access.bits.is_some() => first.obscured(),
            [only] => *only,
            _ if parts.iter().enumerate().all(|(index, &part)| part == whole.part(index, parts.len())) => whole,
            _ => first.obscured(),
        }
    }

    /// Makes bits unknown, as padding or as never initialised.
    pub fn forget(&mut self, bits: Range<u64>, is_padding: bool) {
        let mut next = bits.start;
        while next < bits.end {
            let (offset, shift) = ((next / 8) as usize, next % 8);
            let width = (bits.end - next).min(128 - shift);
            let mask = u128::MAX >> (128 - width) << shift;
            set_word(&mut self.known, offset, mask, 0);
            set_word(&mut self.bytes, offset, mask, if is_padding { u128::MAX } else { 0 });
            next += width;
        }
    }

    pub fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.bytes[range.clone()].fill(byte);
        self.known[range.clone()].fill(u8::MAX);
        if let Some(origins) = self.origins.get_mut(range.clone()) {
            origins.fill(Origin::PLAIN);
        }
        self.forget_types(range);
    }

    pub fn write_bytes(&mut self, offset: usize, bytes: &[u8]) {
        self.fill(offset..offset + bytes.len(), 0);
        self.bytes[offset..offset + bytes.len()].copy_from_slice(bytes);
    }

    pub fn forget_types(&mut self, range: Range<usize>) {
        if let Some(types) = self.written_as.get_mut(range) {
            types.fill(TypeId::VOID);
        }
    }

    pub fn written_as(&self, range: Range<usize>) -> &[TypeId] {
        self.written_as.get(range).unwrap_or_default()
    }

    pub fn contents(&self) -> &[u8] {
        &self.bytes[..self.size as usize]
    }
}

impl Memory {
    pub fn new(room: u64, capacity: usize) -> Self {
        Self { objects: Vec::with_capacity(capacity + 16), free_slots: Vec::new(), room }
    }

    /// Counts bytes that the interpreter holds against the limit.
    #[inline]
    pub fn charge(&mut self, bytes: u64) -> Run<()> {
        self.room.checked_sub(bytes).map_or_else(
            || unsupported("the limit on memory is reached"),
            |room| {
                self.room = room;
                Ok(())
            },
        )
    }

    pub fn refund(&mut self, bytes: u64) {
        self.room += bytes;
    }

    fn charge_to(&mut self, id: ObjectId, bytes: u64) -> Run<&mut Object> {
        self.charge(bytes)?;
        self[id].charged += bytes;
        Ok(&mut self[id])
    }

    /// An uninitialised object without a declared type.
    pub fn allocate(&mut self, storage: Storage, size: u64, alignment: u64) -> Run<ObjectId> {
        let charged = size.saturating_mul(2).saturating_add(size_of::<Object>() as u64);
        self.charge(charged)?;
        let slot = match self.free_slots.pop() {
            Some(slot) => slot,
            None if self.objects.len() == ObjectId::SLOTS as usize => return unsupported("too many objects are alive"),
            None => {
                self.objects.push(Object { id: ObjectId(self.objects.len() as u32), ..Object::default() });
                self.objects.len() - 1
            }
        };
        let object = &mut self.objects[slot];
        (object.storage, object.size, object.alignment, object.charged) = (storage, size, alignment, charged);
        (object.declared, object.is_const, object.has_restrict, object.changes_type) = (None, false, false, true);
        object.bytes.resize(size as usize + WORD, 0);
        object.known.resize(size as usize + WORD, 0);
        Ok(object.id)
    }

    pub fn free(&mut self, id: ObjectId) {
        let object = &mut self.objects[id.slot()];
        self.room += object.charged;
        // A slot whose count of uses would wrap is never used again.
        let next = id.0.checked_add(ObjectId::SLOTS).map(ObjectId);
        if object.size as usize > KEPT_SIZE || next.is_none() {
            *object = Object::default();
        }
        (object.id, object.storage) = (next.unwrap_or(ObjectId(!id.0)), Storage::Dead);
        object.bytes.clear();
        object.known.clear();
        object.origins.clear();
        object.written_as.clear();
        object.stamps.clear();
        self.free_slots.extend(next.map(ObjectId::slot));
    }

    #[inline]
    pub fn live(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id.slot()).filter(|object| object.id == id)
    }

    #[inline]
    pub fn store(&mut self, id: ObjectId, offset: usize, access: &Access, value: Value) -> Run<()> {
        let ((shift, mask), object) = (field(access), &mut self[id]);
        set_word(&mut object.bytes, offset, mask, (value.bits as u128) << shift);
        set_word(&mut object.known, offset, mask, u128::MAX);
        if value.origin.is_plain() && object.origins.is_empty() {
            Ok(())
        } else {
            self.store_origin(id, offset, access, value)
        }
    }

    fn store_origin(&mut self, id: ObjectId, offset: usize, access: &Access, value: Value) -> Run<()> {
        let (size, origin) = (access.size as usize, value.origin);
        if origin.source() == Source::Indeterminate {
            if size > 1 || access.bits.is_some() {
                return super::symbolic::determinate(value).map(drop);
            }
            self[id].known[offset] = (value.bits >> 8) as u8;
            return Ok(());
        }
        let parts = &mut self.origins(id)?[offset..offset + size];
        match access.bits {
            Some(_) if !origin.is_plain() => return unsupported("a bit-field depends on an address or a NaN"),
            // Its bytes may have other bits, which keep their origin.
            Some(_) => {}
            None if origin.is_plain() || size == 1 => parts.fill(origin),
            None if origin.is_part() => parts.fill(origin.obscured()),
            None => parts.iter_mut().enumerate().for_each(|(index, part)| *part = origin.part(index, size)),
        }
        Ok(())
    }

    /// Makes room for one entry of a table for each byte of an object, if there is none yet.
    fn table<T: Clone + Default>(&mut self, id: ObjectId, table: fn(&mut Object) -> &mut Vec<T>) -> Run<&mut [T]> {
        let size = self[id].size;
        if table(&mut self[id]).is_empty() {
            table(self.charge_to(id, size * size_of::<T>() as u64)?).resize(size as usize, T::default());
        }
        Ok(table(&mut self[id]))
    }

    fn origins(&mut self, id: ObjectId) -> Run<&mut [Origin]> {
        self.table(id, |object| &mut object.origins)
    }

    pub fn set_written_as(&mut self, id: ObjectId, range: Range<usize>, ty: TypeId) -> Run<()> {
        self.table(id, |object| &mut object.written_as).map(|types| types[range].fill(ty))
    }

    /// The stamps of a range of bits.
    #[inline]
    pub fn stamps(&mut self, id: ObjectId, bits: Range<u64>) -> Run<&mut [Stamps]> {
        let size = self[id].size;
        let is_per_bit = self.table(id, |object| &mut object.stamps)?.len() as u64 > size;
        if !is_per_bit && (bits.start | bits.end).is_multiple_of(8) {
            return Ok(&mut self[id].stamps[bits.start as usize / 8..bits.end as usize / 8]);
        }
        if !is_per_bit {
            let object = self.charge_to(id, size * 7 * size_of::<Stamps>() as u64)?;
            object.stamps = object.stamps.iter().flat_map(|&stamps| [stamps; 8]).collect();
        }
        Ok(&mut self[id].stamps[bits.start as usize..bits.end as usize])
    }

    /// Copies bytes with all that is known of them, except their type. The ranges may overlap.
    pub fn copy(&mut self, to: Value, from: Value, size: u64) -> Run<()> {
        fn copy_table<T: Copy>(
            objects: &mut [Object],
            slots: [usize; 2],
            start: usize,
            source: Range<usize>,
            table: fn(&mut Object) -> &mut Vec<T>,
        ) {
            match objects.get_disjoint_mut(slots) {
                Ok([to, from]) => table(to)[start..start + source.len()].copy_from_slice(&table(from)[source]),
                Err(_) => table(&mut objects[slots[0]]).copy_within(source, start),
            }
        }
        let (target, origin) = (to.origin.object(), from.origin.object());
        let (slots, start) = ([target.slot(), origin.slot()], to.bits as usize);
        let (source, written) = (from.bits as usize..from.bits as usize + size as usize, start..start + size as usize);
        copy_table(&mut self.objects, slots, start, source.clone(), |object| &mut object.bytes);
        copy_table(&mut self.objects, slots, start, source.clone(), |object| &mut object.known);
        if !self[origin].origins.is_empty() {
            self.origins(target)?;
            copy_table(&mut self.objects, slots, start, source, |object| &mut object.origins);
        } else if let Some(origins) = self[target].origins.get_mut(written.clone()) {
            origins.fill(Origin::PLAIN);
        }
        self[target].forget_types(written);
        Ok(())
    }
}

impl std::ops::Index<ObjectId> for Memory {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.slot()]
    }
}

impl std::ops::IndexMut<ObjectId> for Memory {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.slot()]
    }
}
