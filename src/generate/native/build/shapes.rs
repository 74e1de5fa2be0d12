//! The types of a test's objects, and their first values.

use std::rc::Rc;

use super::Builder;
use crate::c::syntax::{
    Attribute, Declaration, Expr, FloatKind, Initializer, IntKind, Name, Record, RecordKind, Storage, Type, TypeKind,
};
use crate::generate::native::features::Features;
use crate::generate::native::policy::Object;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Int(IntKind),
    BitField(IntKind, u32),
    BitInt(BitInt),
    Float(FloatKind),
    Vector(Rc<VectorShape>),
    Record(Rc<RecordShape>),
    Array(Rc<Shape>, u32),
    /// It is meant to point to the first of at least this many.
    Pointer(Rc<Shape>, u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BitInt {
    pub width: u32,
    pub signed: bool,
}

#[derive(Debug, PartialEq)]
pub struct VectorShape {
    pub name: Name,
    pub lane: Shape,
    pub lanes: u32,
}

#[derive(Debug, PartialEq)]
pub struct RecordShape {
    pub tag: Name,
    pub kind: RecordKind,
    pub is_packed: bool,
    pub members: Vec<(Name, Shape)>,
}

impl From<BitInt> for Type {
    fn from(BitInt { width, signed }: BitInt) -> Self {
        TypeKind::BitInt { signed, width: Expr::int(width.into()).into() }.into()
    }
}

impl Shape {
    pub fn array(self, length: u32) -> Self {
        Self::Array(self.into(), length)
    }

    pub fn pointer(self, extent: u32) -> Self {
        Self::Pointer(self.into(), extent)
    }

    pub fn is_integer(&self) -> bool {
        self.int_kind().is_some()
    }

    pub fn int_kind(&self) -> Option<IntKind> {
        if let Self::Int(kind) | Self::BitField(kind, _) = self { Some(*kind) } else { None }
    }

    /// Whether a subscript with this many values leads into it.
    pub fn has_elements(&self, count: u32) -> bool {
        match self {
            Self::Array(element, length) | Self::Pointer(element, length) => {
                *length >= count.max(2) || element.has_elements(count)
            }
            _ => false,
        }
    }

    pub fn to_type(&self) -> Type {
        match self {
            Self::Int(kind) | Self::BitField(kind, _) => (*kind).into(),
            Self::BitInt(int) => (*int).into(),
            Self::Float(kind) => (*kind).into(),
            Self::Vector(vector) => Type::named(vector.name.clone()),
            Self::Record(record) => Record::tagged(record.kind, record.tag.clone()).into(),
            Self::Array(element, length) => element.to_type().array(*length),
            Self::Pointer(pointee, _) => pointee.to_type().pointer(),
        }
    }
}

impl Builder<'_> {
    pub(super) fn int_kind(&mut self) -> IntKind {
        let kind = self.draw.weighted(&self.policy.types);
        if kind >= IntKind::Int128 {
            self.features |= Features::INT128;
        }
        kind
    }

    /// Any but `_Bool`.
    pub(super) fn arithmetic_kind(&mut self) -> IntKind {
        Some(self.int_kind()).filter(|kind| *kind != IntKind::Bool).unwrap_or(IntKind::Int)
    }

    /// How many values the innermost counter ranges over.
    pub(super) fn span(&self) -> u32 {
        self.frame.counters.last().map_or(1, |counter| (counter.high - counter.low + 1) as u32)
    }

    /// Long enough for the loops around, and often longer, so that a subscript can have an offset or a stride.
    pub(super) fn array_length(&mut self) -> u32 {
        let usual = self.policy.array_length.max(self.span());
        if usual <= 24 && self.draw.chance(15) { usual * 2 + 1 } else { usual + self.draw.one_of([0, 0, 1, 2]) }
    }

    /// The shape of a new variable that holds or leads to integers.
    pub(super) fn shape_for(&mut self, object: Object) -> Shape {
        let int = Shape::Int(self.int_kind());
        match object {
            Object::Scalar => int,
            Object::Array => int.array(self.array_length()),
            Object::Matrix => {
                let (long, short) = (self.policy.array_length.min(24), self.draw.between(1, 4) as u32);
                let short = if long <= 12 && self.draw.chance(50) { long } else { short };
                if self.draw.chance(60) { int.array(long).array(short) } else { int.array(short).array(long) }
            }
            Object::Record => Shape::Record(self.record()),
            Object::Records => Shape::Record(self.record()).array(self.policy.array_length.min(24)),
            Object::Union => self.union().map_or(int, Shape::Record),
            Object::Pointer if self.draw.chance(20) => Shape::Record(self.record()).pointer(1),
            Object::Pointer if self.draw.chance(self.policy.elements) => int.pointer(self.policy.array_length),
            Object::Pointer if self.draw.chance(15) => int.pointer(1).array(self.draw.between(1, 3) as u32),
            Object::Pointer => int.pointer(1),
            Object::PointerToPointer => int.pointer(1).pointer(1),
        }
    }

    /// A structure that the test has, or a new one.
    pub(super) fn record(&mut self) -> Rc<RecordShape> {
        let known = self.records.iter().find(|record| record.kind == RecordKind::Struct).cloned();
        if let Some(known) = &known
            && self.draw.chance(80)
        {
            return known.clone();
        }
        let bit_fields =
            if self.policy.is_regular && self.draw.chance(75) { 0 } else { self.draw.one_of([0, 0, 50, 100]) };
        let same = self.draw.chance(if self.policy.is_regular { 70 } else { 40 }).then(|| self.int_kind());
        let mut members = Vec::new();
        for _ in 0..self.draw.between(1, 4) {
            let int = Shape::Int(same.unwrap_or_else(|| self.int_kind()));
            members.push(match &known {
                _ if self.draw.chance(bit_fields) => self.bit_field(),
                _ if self.draw.chance(12) => int.array(self.draw.between(1, 4) as u32),
                Some(known) if known.members.len() < 4 && self.draw.chance(30) => Shape::Record(known.clone()),
                _ => int,
            });
        }
        let is_packed = self.draw.chance(10) && self.uses(Features::GNU).is_some();
        self.define_record(RecordKind::Struct, is_packed, members)
    }

    fn bit_field(&mut self) -> Shape {
        let is_signed = self.policy.has_signed_bit_fields && self.draw.chance(55);
        let kind = if is_signed { IntKind::Int } else { IntKind::UnsignedInt };
        let widest = if self.draw.chance(35) && self.uses(Features::INT_OF_32_BITS).is_some() { 32 } else { 9 };
        Shape::BitField(kind, if self.draw.chance(25) { 1 } else { self.draw.between(1, widest) as u32 })
    }

    /// Its members have one size, so each has a value whichever was written.
    fn union(&mut self) -> Option<Rc<RecordShape>> {
        use IntKind::*;
        self.uses(Features::LITTLE_ENDIAN | Features::INT_OF_32_BITS)?;
        let bits = self.draw.one_of([32, 64]);
        let mut members = Vec::new();
        for _ in 0..self.draw.between(2, 3) {
            let widest = if bits == 64 { LongLong } else { Int };
            let kind = self.draw.one_of([SignedChar, Short, Int, widest, widest]);
            let int = Shape::Int(if self.draw.chance(50) { kind.to_unsigned() } else { kind });
            members.push(if kind == widest { int } else { int.array(bits / self.target.width(kind)) });
        }
        Some(self.define_record(RecordKind::Union, false, members))
    }

    fn define_record(&mut self, kind: RecordKind, is_packed: bool, shapes: Vec<Shape>) -> Rc<RecordShape> {
        let members: Vec<(Name, Shape)> = (0..).map(|index| format!("m{index}").into()).zip(shapes).collect();
        let declare = |(name, shape): &(Name, Shape)| {
            let member = Declaration::new(name.clone(), shape.to_type());
            if let Shape::BitField(_, width) = shape { member.with_bit_width(*width) } else { member }
        };
        let tag = self.global_name("s");
        let mut record = Record::tagged(kind, tag.clone()).with_members(members.iter().map(declare).collect());
        record.attributes.extend(is_packed.then(|| Attribute::new("packed")));
        self.declarations.push(Declaration::unnamed(record).into());
        let shape = Rc::new(RecordShape { tag, kind, is_packed, members });
        self.records.push(shape.clone());
        shape
    }

    pub(super) fn vector_of(&mut self, lane: Shape, lanes: u32) -> Rc<VectorShape> {
        if let Some(known) = self.vectors.iter().find(|known| known.lane == lane && known.lanes == lanes) {
            return known.clone();
        }
        let name = self.global_name("vector");
        let ty = lane.to_type().vector(lanes * self.bytes_in(&lane));
        self.declarations.push(Declaration::new(name.clone(), ty).with_storage(Storage::Typedef).into());
        let shape = Rc::new(VectorShape { name, lane, lanes });
        self.vectors.push(shape.clone());
        shape
    }

    /// The size of a number. Anything else counts as one byte.
    pub(super) fn bytes_in(&self, shape: &Shape) -> u32 {
        match shape {
            Shape::Int(kind) => self.target.width(*kind).div_ceil(8),
            Shape::Float(FloatKind::Float) => 4,
            Shape::Float(_) => 8,
            _ => 1,
        }
    }

    /// Constant, and so fit for a global.
    pub(super) fn initializer(&mut self, shape: &Shape) -> Initializer {
        match shape {
            Shape::Int(kind) => self.initial_value(*kind).into(),
            Shape::BitField(kind, width) => {
                let values = 1i64 << (*width).min(8);
                let low = if self.target.is_signed(*kind) { -values / 2 } else { 0 };
                Expr::int(self.draw.between(low, low + values - 1)).into()
            }
            Shape::BitInt(int) => self.bit_precise_constant(*int).into(),
            Shape::Float(kind) => self.float_constant(*kind).into(),
            Shape::Vector(vector) => (0..vector.lanes).map(|_| self.initializer(&vector.lane)).collect(),
            Shape::Array(element, length) => {
                let is_whole = matches!(**element, Shape::Pointer(..)) || self.draw.chance(75);
                let given = if is_whole { *length } else { 1 + self.draw.below(*length) };
                (0..given).map(|_| self.initializer(element)).collect()
            }
            Shape::Record(record) => {
                let given = if record.kind == RecordKind::Union { 1 } else { record.members.len() };
                record.members[..given].iter().map(|(_, member)| self.initializer(member)).collect()
            }
            Shape::Pointer(pointee, extent) => self.constant_address(pointee, *extent).into(),
        }
    }
}
