//! Types as they are written.

use super::{Attribute, Declaration, Expr, Name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: TypeKind,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Int(IntKind),
    BitInt {
        signed: bool,
        width: Box<Expr>,
    },
    Float(FloatKind),
    Complex(Box<Type>),
    /// A `typedef` name, or a built-in one such as `__builtin_va_list` or `_Float128`.
    Named(Name),
    Pointer(Box<Type>),
    /// The element and the length.
    Array(Box<Type>, Option<Box<Expr>>),
    /// The element and the size in bytes, as in `vector_size`.
    Vector(Box<Type>, Box<Expr>),
    Function(Box<Signature>),
    Record(Box<Record>),
    Enum(Box<Enum>),
    TypeOf(Box<Expr>),
    /// `typeof` of a type, which stays whole under a declarator.
    TypeOfType(Box<Type>),
    /// `__auto_type`
    Inferred,
    /// A type with attributes that do not belong to a declaration, as in a cast.
    Attributed(Box<Type>, Vec<Attribute>),
}

/// The integer types, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatKind {
    Float,
    Double,
    LongDouble,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
    pub atomic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Declaration>,
    pub variadic: bool,
    /// False for `f()`, and for an old-style definition, which declares its parameters after the parentheses.
    pub prototype: bool,
}

/// A structure or a union: its definition, or only its tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub kind: RecordKind,
    pub tag: Option<Name>,
    pub members: Option<Vec<Declaration>>,
    pub attributes: Vec<Attribute>,
    /// The `#pragma pack` in force at the definition.
    pub pack: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    Struct,
    Union,
}

/// An enumeration: its definition, or only its tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enum {
    pub tag: Option<Name>,
    pub enumerators: Option<Vec<Enumerator>>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enumerator {
    pub name: Name,
    pub value: Option<Expr>,
}

impl IntKind {
    pub const ALL: [Self; 14] = [
        Self::Bool,
        Self::Char,
        Self::SignedChar,
        Self::UnsignedChar,
        Self::Short,
        Self::UnsignedShort,
        Self::Int,
        Self::UnsignedInt,
        Self::Long,
        Self::UnsignedLong,
        Self::LongLong,
        Self::UnsignedLongLong,
        Self::Int128,
        Self::UnsignedInt128,
    ];

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
        }
    }

    /// The unsigned type of the same rank.
    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int128 => Self::UnsignedInt128,
            unsigned => unsigned,
        }
    }
}

impl FloatKind {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
        }
    }
}

impl Qualifiers {
    pub const CONST: Self = Self { constant: true, volatile: false, restrict: false, atomic: false };
    pub const VOLATILE: Self = Self { constant: false, volatile: true, restrict: false, atomic: false };
    pub const RESTRICT: Self = Self { constant: false, volatile: false, restrict: true, atomic: false };

    pub fn union(self, other: Self) -> Self {
        Self {
            constant: self.constant | other.constant,
            volatile: self.volatile | other.volatile,
            restrict: self.restrict | other.restrict,
            atomic: self.atomic | other.atomic,
        }
    }
}

impl Type {
    /// What this type points to, holds or returns, if a declarator made it.
    pub fn derived_from(&self) -> Option<&Type> {
        match &self.kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => Some(inner),
            TypeKind::Function(signature) => Some(&signature.result),
            _ => None,
        }
    }

    /// The type under every pointer, array and function: what the specifiers of a declaration say.
    pub fn base(&self) -> &Type {
        std::iter::successors(Some(self), |ty| ty.derived_from()).last().unwrap_or(self)
    }
}
