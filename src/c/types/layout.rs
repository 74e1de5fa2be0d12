//! Lays out structures and unions as GCC and Clang do on System V, and finds their padding.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Complexity, Kind, Length, TypeId, Types};
use crate::c::arithmetic::Repr;
use crate::c::syntax::{Name, RecordKind};
use crate::c::target::Architecture;

/// Where a bit-field lies, counted from the low bit of its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub shift: u8,
    pub width: u8,
}

/// A member as it is declared.
pub struct MemberSpec {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub width: Option<u8>,
    pub alignment: Option<u64>,
    pub packed: bool,
}

/// Unnamed bit-fields are padding, and not members.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// None for an anonymous structure or union.
    pub name: Option<Name>,
    pub ty: TypeId,
    pub offset: u64,
    pub bits: Option<Bits>,
}

#[derive(Clone, Debug)]
pub struct RecordInfo {
    pub kind: RecordKind,
    pub tag: Option<Name>,
    pub members: Vec<Member>,
    /// For each name, the member that has it or is the anonymous record that holds it.
    pub names: FxHashMap<Name, usize>,
    /// None while it is incomplete.
    pub size: Option<u64>,
    pub alignment: u64,
    pub may_alias: bool,
    pub complexity: Complexity,
    /// These look into nested records and arrays too.
    pub has_padding: bool,
    pub has_union: bool,
    pub has_const: bool,
    pub has_restrict: bool,
}

impl RecordInfo {
    pub fn incomplete(kind: RecordKind, tag: Option<Name>) -> Self {
        Self {
            kind,
            tag,
            members: Vec::new(),
            names: FxHashMap::default(),
            size: None,
            alignment: 1,
            may_alias: false,
            complexity: Complexity::above([]),
            has_padding: false,
            has_union: kind == RecordKind::Union,
            has_const: false,
            has_restrict: false,
        }
    }

    pub fn is_union(&self) -> bool {
        self.kind == RecordKind::Union
    }

    pub fn has_same_layout(&self, other: &Self) -> bool {
        (self.kind, &self.members, self.size, self.alignment)
            == (other.kind, &other.members, other.size, other.alignment)
    }
}

impl Types {
    /// Completes `record`, whose alignment so far is the least that it may have. `pack` is from `#pragma pack`.
    pub fn lay_out(&self, record: &mut RecordInfo, specs: Vec<MemberSpec>, pack: Option<u64>) {
        let (mut end, mut used) = (0u64, 0u64);
        for spec in specs {
            let (natural, size) = (self.alignment(spec.ty), self.size(spec.ty).unwrap_or(0) * 8);
            // Under `#pragma pack`, even a packed bit-field aligns its record.
            let is_unaligned = spec.packed && (spec.width.is_none() || pack.is_none());
            let mut alignment = if is_unaligned { 1 } else { natural }.max(spec.alignment.unwrap_or(1));
            alignment = alignment.min(pack.unwrap_or(u64::MAX));
            let next = if record.is_union() { 0 } else { end };
            let start = match spec.width.map(u64::from) {
                None => next.next_multiple_of(alignment * 8),
                Some(0) => {
                    alignment = natural;
                    next.next_multiple_of(natural * 8)
                }
                Some(width) if spec.packed || pack.is_some() || next % (natural * 8) + width <= size => next,
                Some(_) => next.next_multiple_of(natural * 8),
            };
            let length = spec.width.map_or(size, u64::from);
            end = end.max(start + length);
            let is_padding = spec.width.is_some() && spec.name.is_none();
            if !is_padding || self.target.architecture == Architecture::Aarch64 {
                record.alignment = record.alignment.max(alignment);
            }
            if !is_padding {
                used = used.saturating_add(length);
                let bits = spec.width.map(|width| Bits { shift: (start % 8) as u8, width });
                record.members.push(Member { name: spec.name, ty: spec.ty, offset: start / 8, bits });
            }
        }
        let size = end.div_ceil(8).next_multiple_of(record.alignment);
        let any = |test: fn(&Self, TypeId) -> bool| record.members.iter().any(|member| test(self, member.ty));
        record.has_padding = record.is_union() || used < size * 8 || any(Self::has_padding);
        record.has_union |= any(Self::has_union);
        record.has_const = any(Self::has_const);
        record.has_restrict = any(Self::has_restrict);
        record.complexity = Complexity::above(record.members.iter().map(|member| self.complexity(member.ty)));
        record.size = Some(size);
    }

    pub fn has_padding(&self, ty: TypeId) -> bool {
        let ty = self.innermost(ty);
        self.record(ty)
            .map_or_else(|| self.value_width(ty) < self.size(ty).unwrap_or(0) * 8, |record| record.has_padding)
    }

    pub fn has_union(&self, ty: TypeId) -> bool {
        self.record(self.innermost(ty)).is_some_and(|record| record.has_union)
    }

    pub fn has_const(&self, ty: TypeId) -> bool {
        self.qualifiers(ty).constant || self.record(self.innermost(ty)).is_some_and(|record| record.has_const)
    }

    pub fn has_restrict(&self, ty: TypeId) -> bool {
        self.qualifiers(ty).restrict || self.record(self.innermost(ty)).is_some_and(|record| record.has_restrict)
    }

    /// The bits of a type without the padding at the end of the x87's `long double`.
    pub fn value_width(&self, ty: TypeId) -> u64 {
        if let Repr::Float(format) = self.repr(ty) { format.width().into() } else { self.size(ty).unwrap_or(0) * 8 }
    }

    fn bit_range(&self, member: &Member) -> Range<u64> {
        let start = member.offset * 8 + member.bits.map_or(0, |bits| bits.shift.into());
        start..start + member.bits.map_or_else(|| self.size(member.ty).unwrap_or(0) * 8, |bits| bits.width.into())
    }

    /// The offset of each element of an array of known size. Empty elements are left out.
    fn element_offsets(&self, element: TypeId, length: Length) -> impl Iterator<Item = u64> {
        let stride = self.size(element).unwrap_or(0);
        let count = if let (Length::Fixed(count), 1..) = (length, stride) { count } else { 0 };
        (0..count).map(move |index| index * stride)
    }

    /// Gives the ranges of bits that are padding in an object at `offset`. A union that `is_new` holds its first
    /// member. Any other may hold any, and so has no padding that is certain.
    pub fn each_padding(&self, ty: TypeId, offset: u64, is_new: bool, found: &mut impl FnMut(Range<u64>)) {
        if !self.has_padding(ty) {
            return;
        }
        let mut next = 0;
        match (self.kind(ty), self.record(ty)) {
            (Kind::Array(element, length), _) => {
                let offsets = self.element_offsets(element, length);
                return offsets.for_each(|at| self.each_padding(element, offset + at, is_new, found));
            }
            (_, Some(record)) if record.is_union() && !is_new => return,
            (_, Some(record)) => {
                for member in record.members.iter().take(if record.is_union() { 1 } else { usize::MAX }) {
                    let range = self.bit_range(member);
                    found(offset * 8 + next..offset * 8 + range.start);
                    self.each_padding(member.ty, offset + member.offset, is_new, found);
                    next = range.end;
                }
            }
            _ => next = self.value_width(ty),
        }
        found(offset * 8 + next..(offset + self.size(ty).unwrap_or(0)) * 8);
    }

    /// Gives the scalars and bit-fields of an object at `offset`, except those in unions.
    pub fn each_scalar(&self, ty: TypeId, offset: u64, found: &mut impl FnMut(TypeId, u64, Option<Bits>)) {
        let (element, length) = match self.kind(ty) {
            Kind::Array(element, length) => (element, length),
            Kind::Vector(lane, lanes) => (lane, Length::Fixed(lanes.into())),
            Kind::Record(index) => {
                let record = &self.records[index as usize];
                for member in record.members.iter().filter(|_| !record.is_union()) {
                    match member.bits {
                        Some(_) => found(member.ty, offset + member.offset, member.bits),
                        None => self.each_scalar(member.ty, offset + member.offset, found),
                    }
                }
                return;
            }
            _ => return found(ty, offset, None),
        };
        self.element_offsets(element, length).for_each(|at| self.each_scalar(element, offset + at, found));
    }

    /// Whether `test` holds of the object or of any subobject that covers the byte at `offset`. It is given the
    /// subobject's type and the byte's offset in that.
    pub fn any_subobject(&self, ty: TypeId, offset: u64, test: &impl Fn(TypeId, u64) -> bool) -> bool {
        test(ty, offset)
            || match self.kind(ty) {
                Kind::Array(element, _) | Kind::Vector(element, _) => {
                    let element = self.innermost(element);
                    let within = self.size(element).and_then(|size| offset.checked_rem(size));
                    within.is_some_and(|offset| self.any_subobject(element, offset, test))
                }
                Kind::Record(index) => self.records[index as usize].members.iter().any(|member| {
                    // A flexible array has no size, and covers all that follows.
                    let size = self.size(member.ty).filter(|&size| size > 0).unwrap_or(u64::MAX);
                    let within = offset.checked_sub(member.offset).filter(|&within| within < size);
                    member.bits.is_none() && within.is_some_and(|offset| self.any_subobject(member.ty, offset, test))
                }),
                _ => false,
            }
    }

    /// The members that lead to the one of this name: more than one if it is in an anonymous record.
    pub fn member_path(&self, mut ty: TypeId, name: &str) -> Option<Vec<usize>> {
        let mut path = Vec::new();
        loop {
            let record = self.record(ty)?;
            let index = *record.names.get(name)?;
            path.push(index);
            if record.members[index].name.is_some() {
                return Some(path);
            }
            ty = record.members[index].ty;
        }
    }
}
