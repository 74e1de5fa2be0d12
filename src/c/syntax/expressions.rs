//! Expressions, literals and operators.

use super::{Designator, Element, Name, Position, Stmt, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Int(IntLiteral),
    /// A floating constant as it is written, or any other number that is no plain integer.
    Float(Name),
    Char(Text),
    String(Text),
    Name(Name),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `=`, or with an operator `+=` and its like.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// The middle operand is missing in GNU's `a ?: b`.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Cast(Box<Type>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Name),
    Arrow(Box<Expr>, Name),
    SizeOfType(Box<Type>),
    AlignOfType(Box<Type>),
    CompoundLiteral(Box<Type>, Vec<Element>),
    /// `({ … })`
    Statements(Vec<Stmt>),
    /// `_Generic`. The association without a type is the default.
    Generic(Box<Expr>, Vec<(Option<Type>, Expr)>),
    VaArg(Box<Expr>, Box<Type>),
    ConvertVector(Box<Expr>, Box<Type>),
    OffsetOf(Box<Type>, Vec<Designator>),
    TypesCompatible(Box<Type>, Box<Type>),
    /// `&&label`
    LabelAddress(Name),
}

/// An integer constant. As in C, its type follows from its value, its base and its suffix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct IntLiteral {
    pub value: u64,
    pub radix: Radix,
    pub unsigned: bool,
    /// The number of `L`s.
    pub longs: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Radix {
    #[default]
    Decimal,
    Octal,
    /// Binary constants too, which take the same types.
    Hexadecimal,
}

/// The contents of a string or a character constant, without a closing zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    pub encoding: Encoding,
    pub units: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Encoding {
    #[default]
    Bytes,
    Utf16,
    Utf32,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    Complement,
    Not,
    Deref,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    SizeOf,
    AlignOf,
    Real,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Comma,
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Comma,
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Postfix,
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Complement => "~",
            Self::Not => "!",
            Self::Deref => "*",
            Self::AddressOf => "&",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
            Self::SizeOf => "sizeof",
            Self::AlignOf => "__alignof__",
            Self::Real => "__real__",
            Self::Imaginary => "__imag__",
        }
    }

    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}

/// Lists each binary operator once, for both the lexer's and the printer's direction.
macro_rules! binary_operators {
    ($($op:ident $spelling:literal $precedence:ident,)*) => {
        impl BinaryOp {
            pub const ALL: &[Self] = &[$(Self::$op),*];

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$op => $spelling),* }
            }

            pub(super) fn from_spelling(spelling: &str) -> Option<Self> {
                match spelling { $($spelling => Some(Self::$op),)* _ => None }
            }

            pub(super) fn precedence(self) -> Precedence {
                match self { $(Self::$op => Precedence::$precedence),* }
            }
        }
    };
}

binary_operators! {
    Mul "*" Product, Div "/" Product, Rem "%" Product, Add "+" Sum, Sub "-" Sum, Shl "<<" Shift, Shr ">>" Shift,
    Lt "<" Relation, Gt ">" Relation, Le "<=" Relation, Ge ">=" Relation, Eq "==" Equality, Ne "!=" Equality,
    BitAnd "&" BitAnd, BitXor "^" BitXor, BitOr "|" BitOr, And "&&" And, Or "||" Or, Comma "," Comma,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self.precedence(), Precedence::Relation | Precedence::Equality)
    }

    pub fn is_shift(self) -> bool {
        self.precedence() == Precedence::Shift
    }

    /// Whether C has a compound assignment of this operator.
    pub fn has_assignment(self) -> bool {
        !self.is_comparison() && !matches!(self, Self::And | Self::Or | Self::Comma)
    }
}

impl Text {
    /// The text of a narrow string, for comparing and for messages.
    pub fn to_string_lossy(&self) -> String {
        String::from_utf8_lossy(&self.units.iter().map(|&unit| unit as u8).collect::<Vec<_>>()).into_owned()
    }
}
