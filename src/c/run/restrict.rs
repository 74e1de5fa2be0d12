//! The promise of `restrict` (C11 6.7.3.1): while a restrict pointer lives, a byte that is modified is accessed
//! either only through pointers based on it, or never through them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Machine;
use super::order::Mode;
use super::stop::{Run, require, unsupported};
use crate::c::Rule;
use crate::c::ir::Access;
use crate::c::types::TypeId;
use crate::c::value::{ObjectId, Origin, Value};

const BYTES_PER_USE: u64 = 48;

#[derive(Clone, Copy, Default)]
struct Uses {
    based: bool,
    other: bool,
    written: bool,
}

/// A restrict pointer that is alive.
#[derive(Clone)]
struct Restricted {
    holder: ObjectId,
    offset: u64,
    access: Access,
    number: u64,
    last_tag: usize,
    /// By the object and the first bit of each byte or bit-field.
    uses: FxHashMap<(ObjectId, u64), Uses>,
}

/// An address with this tag is based on a restrict pointer, and on all that its parent's is.
#[derive(Clone, Copy)]
struct Tag {
    number: u64,
    parent: usize,
    depth: u64,
}

#[derive(Clone, Default)]
pub struct Restricts {
    alive: Vec<Restricted>,
    /// Tag 0 is none, so tag `n` is at `n - 1`.
    tags: Vec<Tag>,
    declared: u64,
}

impl Restricts {
    pub fn is_idle(&self) -> bool {
        self.alive.is_empty()
    }
}

fn tag_at(tags: &[Tag], tag: usize) -> Option<Tag> {
    tags.get(tag.checked_sub(1)?).copied()
}

fn is_based_on(tags: &[Tag], tag: usize, number: u64) -> bool {
    std::iter::successors(tag_at(tags, tag), |tag| tag_at(tags, tag.parent)).any(|tag| tag.number == number)
}

impl Machine<'_> {
    pub(super) fn declare_restricts(&mut self, holder: ObjectId, ty: TypeId) -> Run<()> {
        self.spend_on_walk(ty)?;
        let (types, restricts) = (self.types, &mut self.restricts);
        self.memory.charge(self.memory[holder].size * size_of::<Restricted>() as u64)?;
        self.memory[holder].has_restrict = true;
        types.each_scalar(ty, 0, &mut |ty, offset, _| {
            if types.qualifiers(ty).restrict && types.pointee(ty).is_some() {
                restricts.declared += 1;
                let (access, number) = (Access::new(types, ty, None), restricts.declared);
                restricts.alive.push(Restricted {
                    holder,
                    offset,
                    access,
                    number,
                    last_tag: 0,
                    uses: FxHashMap::default(),
                });
            }
        });
        Ok(())
    }

    pub(super) fn end_restricts(&mut self, holder: ObjectId) {
        self.steps += self.restricts.alive.len() as u64;
        self.memory.refund(self.memory[holder].size * size_of::<Restricted>() as u64);
        for ended in self.restricts.alive.extract_if(.., |pointer| pointer.holder == holder) {
            self.memory.refund(ended.uses.len() as u64 * BYTES_PER_USE);
        }
    }

    /// After a write to an object, marks the address in each of its restrict pointers as based on that pointer.
    pub(super) fn tag_restricts(&mut self, holder: ObjectId) -> Run<()> {
        let Restricts { alive, tags, .. } = &mut self.restricts;
        self.steps += alive.len() as u64;
        for pointer in alive.iter_mut().filter(|pointer| pointer.holder == holder) {
            let loaded = self.memory[holder].load(pointer.offset as usize, &pointer.access);
            let Some(value) = loaded.ok().filter(|value| value.origin.is_address()) else { continue };
            let parent = value.origin.restrict_tag();
            let depth = tag_at(tags, parent).map_or(0, |tag| tag.depth) + 1;
            self.steps += depth;
            if is_based_on(tags, parent, pointer.number) {
                continue;
            }
            if tag_at(tags, pointer.last_tag).is_none_or(|last| last.parent != parent) {
                if tags.len() + 1 == Origin::RESTRICT_TAGS {
                    return unsupported("too many restrict pointers");
                }
                tags.push(Tag { number: pointer.number, parent, depth });
                pointer.last_tag = tags.len();
            }
            let tagged = Value { bits: value.bits, origin: value.origin.with_restrict_tag(pointer.last_tag) };
            self.memory.store(holder, pointer.offset as usize, &pointer.access, tagged)?;
        }
        Ok(())
    }

    pub(super) fn note_for_restricts(&mut self, origin: Origin, bits: Range<u64>, mode: Mode) -> Run<()> {
        let depth = tag_at(&self.restricts.tags, origin.restrict_tag()).map_or(0, |tag| tag.depth);
        self.spend(self.restricts.alive.len() as u64 * (depth + (bits.end - bits.start) / 8 + 1))?;
        for pointer in &mut self.restricts.alive {
            let is_based = is_based_on(&self.restricts.tags, origin.restrict_tag(), pointer.number);
            for bit in bits.clone().step_by(8) {
                let before = pointer.uses.len();
                let uses = pointer.uses.entry((origin.object(), bit)).or_default();
                *uses = Uses {
                    based: uses.based || is_based,
                    other: uses.other || !is_based,
                    written: uses.written || mode == Mode::Write,
                };
                require(!(uses.based && uses.other && uses.written), Rule::Restrict)?;
                self.memory.charge((pointer.uses.len() - before) as u64 * BYTES_PER_USE)?;
            }
        }
        Ok(())
    }
}
