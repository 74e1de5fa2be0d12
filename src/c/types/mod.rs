//! Types as the checker resolves them: interned, without names, and with their sizes.

mod layout;
mod relations;
mod spelling;

use rustc_hash::FxHashMap;

pub use layout::{Bits, MemberSpec, RecordInfo};

use super::Target;
use super::arithmetic::{IntType, Repr};
use super::syntax::{FloatKind, IntKind, Qualifiers};
use super::target::Architecture;

/// No object may be larger, so sizes in bits and their sums cannot overflow.
pub const MAX_SIZE: u64 = 1 << 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const INT: Self = Self::int(IntKind::Int);
    pub const CHAR: Self = Self::int(IntKind::Char);

    pub const fn int(kind: IntKind) -> Self {
        Self(1 + kind as u32)
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self(1 + IntKind::ALL.len() as u32 + kind as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    /// Enumerations too.
    Int(IntKind),
    /// `_BitInt`. Only a scalar whose address is not taken is modelled, so its padding cannot be seen.
    BitInt(IntType),
    Float(FloatKind),
    Pointer(TypeId),
    Array(TypeId, Length),
    /// The lane and their number.
    Vector(TypeId, u32),
    /// An index into the signatures.
    Function(u32),
    /// An index into the records.
    Record(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// The local that holds it. There is none in a prototype.
    Variable(Option<u32>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: TypeId,
    pub parameters: Vec<TypeId>,
    pub variadic: bool,
    pub prototype: bool,
}

/// All that tells one type from another. The qualifiers of an array are those of its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Description {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    /// From an `aligned` attribute on a `typedef`.
    pub alignment: Option<u32>,
    pub may_alias: bool,
    /// Which enumeration an integer type is.
    pub enumeration: Option<u32>,
}

/// How large a type is as a tree. The checker bounds it, so that walking a type takes bounded time and stack.
#[derive(Clone, Copy, Debug, Default)]
pub struct Complexity {
    pub depth: u32,
    pub nodes: u32,
    /// The nodes, with each element of an array counted.
    pub parts: u64,
}

impl Complexity {
    fn above(children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(Self { depth: 1, nodes: 1, parts: 1 }, |sum, child| Self {
            depth: sum.depth.max(child.depth + 1),
            nodes: sum.nodes.saturating_add(child.nodes),
            parts: sum.parts.saturating_add(child.parts),
        })
    }
}

struct Entry {
    description: Description,
    unqualified: TypeId,
    /// None for a record, which may be completed later.
    size: Option<u64>,
    complexity: Complexity,
}

pub struct Types {
    pub target: Target,
    entries: Vec<Entry>,
    ids: FxHashMap<Description, TypeId>,
    signatures: indexmap::IndexSet<FunctionType, rustc_hash::FxBuildHasher>,
    pub records: Vec<RecordInfo>,
}

impl Types {
    pub fn new(target: Target) -> Self {
        let mut types = Self {
            target,
            entries: Vec::with_capacity(64),
            ids: FxHashMap::with_capacity_and_hasher(64, Default::default()),
            signatures: Default::default(),
            records: Vec::new(),
        };
        let floats = [FloatKind::Float, FloatKind::Double, FloatKind::LongDouble].map(Kind::Float);
        for kind in [Kind::Void].into_iter().chain(IntKind::ALL.map(Kind::Int)).chain(floats) {
            types.of(kind);
        }
        types
    }

    pub fn intern(&mut self, description: Description) -> TypeId {
        if let Some(&id) = self.ids.get(&description) {
            return id;
        }
        let unqualified = (description.qualifiers != Qualifiers::default())
            .then(|| self.intern(Description { qualifiers: Qualifiers::default(), ..description }));
        let size = match description.kind {
            Kind::Int(kind) => Some(self.target.width(kind).div_ceil(8).into()),
            Kind::BitInt(int) => Some(u64::from(int.width.div_ceil(8)).next_power_of_two()),
            Kind::Float(FloatKind::LongDouble) => Some(self.target.long_double_size.into()),
            Kind::Float(kind) => Some(u64::from(self.target.format(kind).width()) / 8),
            Kind::Pointer(_) => Some(self.target.word.into()),
            Kind::Array(element, Length::Fixed(length)) => self.size(element).map(|size| size.saturating_mul(length)),
            Kind::Vector(lane, lanes) => self.size(lane).map(|size| size * u64::from(lanes)),
            Kind::Void | Kind::Array(..) | Kind::Function(_) | Kind::Record(_) => None,
        };
        let complexity = match description.kind {
            // No walk follows a pointer into the members of a record.
            Kind::Pointer(inner) => Complexity { parts: 1, ..Complexity::above([self.entry(inner).complexity]) },
            Kind::Array(inner, _) | Kind::Vector(inner, _) => {
                let element = self.complexity(inner);
                let count = size.zip(self.size(inner)).and_then(|(whole, one)| whole.checked_div(one)).unwrap_or(0);
                Complexity::above([Complexity { parts: element.parts.saturating_mul(count), ..element }])
            }
            Kind::Function(index) => {
                let FunctionType { result, parameters, .. } = &self.signatures[index as usize];
                Complexity::above(parameters.iter().chain([result]).map(|&part| self.entry(part).complexity))
            }
            _ => Complexity::above([]),
        };
        let id = TypeId(self.entries.len() as u32);
        self.entries.push(Entry { description, unqualified: unqualified.unwrap_or(id), size, complexity });
        self.ids.insert(description, id);
        id
    }

    pub fn of(&mut self, kind: Kind) -> TypeId {
        let qualifiers = Qualifiers::default();
        self.intern(Description { kind, qualifiers, alignment: None, may_alias: false, enumeration: None })
    }

    pub fn pointer(&mut self, to: TypeId) -> TypeId {
        self.of(Kind::Pointer(to))
    }

    pub fn function(&mut self, signature: FunctionType) -> TypeId {
        let (index, _) = self.signatures.insert_full(signature);
        self.of(Kind::Function(index as u32))
    }

    pub fn qualified(&mut self, ty: TypeId, more: Qualifiers) -> TypeId {
        if more == Qualifiers::default() {
            return ty;
        }
        let old = self.description(ty);
        match old.kind {
            Kind::Array(element, length) => {
                let kind = Kind::Array(self.qualified(element, more), length);
                self.intern(Description { kind, ..old })
            }
            Kind::Function(_) => ty,
            _ => self.intern(Description { qualifiers: old.qualifiers.union(more), ..old }),
        }
    }

    fn entry(&self, ty: TypeId) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    pub fn description(&self, ty: TypeId) -> Description {
        self.entry(ty).description
    }

    pub fn kind(&self, ty: TypeId) -> Kind {
        self.entry(ty).description.kind
    }

    pub fn unqualified(&self, ty: TypeId) -> TypeId {
        self.entry(ty).unqualified
    }

    pub fn qualifiers(&self, ty: TypeId) -> Qualifiers {
        self.entry(self.innermost(ty)).description.qualifiers
    }

    /// The element under all dimensions of an array, or else the type itself.
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    pub fn complexity(&self, ty: TypeId) -> Complexity {
        self.record(ty).map_or(self.entry(ty).complexity, |record| record.complexity)
    }

    pub fn record(&self, ty: TypeId) -> Option<&RecordInfo> {
        if let Kind::Record(index) = self.kind(ty) { Some(&self.records[index as usize]) } else { None }
    }

    pub fn signature(&self, ty: TypeId) -> Option<&FunctionType> {
        if let Kind::Function(index) = self.kind(ty) { Some(&self.signatures[index as usize]) } else { None }
    }

    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let Kind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    pub fn int_kind(&self, ty: TypeId) -> Option<IntKind> {
        if let Kind::Int(kind) = self.kind(ty) { Some(kind) } else { None }
    }

    pub fn lanes(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        if let Kind::Vector(lane, count) = self.kind(ty) { Some((lane, count)) } else { None }
    }

    pub fn is_bit_int(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::BitInt(_))
    }

    pub fn is_integer(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::Int(_) | Kind::BitInt(_))
    }

    pub fn is_arithmetic(&self, ty: TypeId) -> bool {
        self.is_integer(ty) || matches!(self.kind(ty), Kind::Float(_))
    }

    pub fn is_scalar(&self, ty: TypeId) -> bool {
        self.is_arithmetic(ty) || self.pointee(ty).is_some()
    }

    pub fn is_void(&self, ty: TypeId) -> bool {
        self.kind(ty) == Kind::Void
    }

    /// None for an incomplete type, and for one whose size is known only at run time.
    pub fn size(&self, ty: TypeId) -> Option<u64> {
        self.entry(ty).size.or_else(|| self.record(ty)?.size)
    }

    pub fn has_variable_size(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Kind::Array(_, Length::Variable(_)) => true,
            Kind::Array(element, Length::Fixed(_)) => self.has_variable_size(element),
            _ => false,
        }
    }

    pub fn is_variably_modified(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Kind::Array(_, Length::Variable(_)) => true,
            Kind::Array(inner, _) | Kind::Pointer(inner) => self.is_variably_modified(inner),
            _ => false,
        }
    }

    pub fn is_complete(&self, ty: TypeId) -> bool {
        self.size(ty).is_some() || self.has_variable_size(ty)
    }

    pub fn alignment(&self, ty: TypeId) -> u64 {
        let Entry { description, size, .. } = self.entry(ty);
        let size = size.unwrap_or(1);
        if let Some(alignment) = description.alignment {
            return alignment.into();
        }
        match description.kind {
            Kind::Array(element, _) => self.alignment(element),
            Kind::Record(index) => self.records[index as usize].alignment,
            Kind::Vector(..) if self.target.architecture == Architecture::Aarch64 => size.min(16),
            Kind::Vector(..) => size,
            Kind::BitInt(_) if self.target.architecture == Architecture::X86_64 => size.min(8),
            _ => self.target.scalar_alignment(size),
        }
    }

    pub fn repr(&self, ty: TypeId) -> Repr {
        match self.kind(ty) {
            Kind::Int(IntKind::Bool) => Repr::Bool,
            Kind::Int(kind) => Repr::Int(self.target.int(kind)),
            Kind::BitInt(int) => Repr::Int(int),
            Kind::Float(kind) => Repr::Float(self.target.format(kind)),
            Kind::Pointer(_) => Repr::Int(self.address_type()),
            _ => Repr::Aggregate,
        }
    }

    pub fn address_type(&self) -> IntType {
        IntType::unsigned(self.target.word * 8)
    }

    pub fn size_type(&self) -> TypeId {
        TypeId::int(self.target.ptrdiff().to_unsigned())
    }
}
