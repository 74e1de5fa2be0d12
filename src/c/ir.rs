//! The lowered form that the interpreter runs. Every type is resolved and every conversion is explicit.
//! A function is a flat list of instructions with jumps, and each instruction holds a tree of nodes.

use std::ops::Range;

use super::arithmetic::{Format, IntType, Repr};
use super::builtins::Builtin;
use super::syntax::{BinaryOp, IntKind};
use super::types::{Bits, TypeId};
use super::value::Value;

/// An index into the program's sites, which lead back to the syntax tree.
pub type SiteId = u32;
/// An index into the program's symbols, which is also the slot of the symbol's object.
pub type SymbolId = u32;
/// These three are indices into the tables of a function.
pub type LocalId = u32;
pub type LabelId = u32;
pub type ScopeId = u32;

bitflags::bitflags! {
    /// What evaluating a node may do. A register is a scalar local whose address is never taken.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        const READS_REGISTER = 1;
        const WRITES_REGISTER = 2;
        const READS_MEMORY = 4;
        /// Output counts as memory.
        const WRITES_MEMORY = 8;
        /// It needs a running function, so it is no constant even if it does nothing else.
        const NEEDS_FRAME = 16;
        const MEMORY = Self::READS_MEMORY.bits() | Self::WRITES_MEMORY.bits();
        const WRITES = Self::WRITES_REGISTER.bits() | Self::WRITES_MEMORY.bits();
    }
}

impl Effects {
    /// Whether the order of operands with these effects could matter, so that their accesses have to be tracked.
    pub fn may_conflict(operands: impl IntoIterator<Item = Self>) -> bool {
        // Each flag for writing is twice the flag for reading the same thing.
        let disturbed = |effects: Self| Self::from_bits_retain(((effects & Self::WRITES).bits() >> 1) * 3);
        let mut earlier = Self::empty();
        operands.into_iter().any(|effects| {
            let conflicts = disturbed(effects).intersects(earlier) || disturbed(earlier).intersects(effects);
            earlier |= effects;
            conflicts
        })
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub site: SiteId,
    pub effects: Effects,
    /// Its operands are unordered, and may conflict.
    pub is_tracked: bool,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Op {
    Constant(Value),
    Register(LocalId),
    Load(Box<Place>),
    Address(Box<Place>),
    Assign(Box<Assign>),
    Binary(Operation, Box<[Node; 2]>),
    /// An operator whose right operand is the open constant of this number, which has the type of the left one.
    Open(BinaryOp, IntKind, u32, Box<Node>),
    Convert(Repr, Repr, Box<Node>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Comma(Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Call(Box<Call>),
    /// Gives the object's address.
    Initialize(Box<Initialize>),
    /// A statement expression: these instructions of the running function.
    Statements(Range<u32>),
    /// Something that only matters if it is reached.
    Unsupported(Box<str>),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Int(BinaryOp, IntType),
    /// The flag says that a product is an operand of a sum.
    Float(BinaryOp, Format, bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Scalar(Operator),
    /// On each lane of two vectors of this type.
    Lanes(Operator, TypeId),
    /// A pointer plus an integer times this many bytes.
    Offset(i64),
    /// The distance between two pointers, in elements of this size.
    Difference(u64),
    ComparePointers(BinaryOp),
}

/// An lvalue: a root, and a path of members and subscripts from it.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    /// The pointer of the root, if it has one, and then an index for each subscript.
    pub operands: Vec<Node>,
    pub subscripts: Vec<Subscript>,
    pub offset: u64,
    pub access: Access,
    /// The path selects a member of a union, which allows type punning.
    pub in_union: bool,
    pub is_tracked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    Register(LocalId),
    Local(LocalId),
    Symbol(SymbolId),
    /// The first operand points to an object of this type.
    Pointer(TypeId),
    /// The first operand points to a temporary or a compound literal.
    Temporary,
}

#[derive(Clone, Copy, Debug)]
pub struct Subscript {
    pub stride: u64,
    /// The index has to be less. Without one, only the bounds of the whole object count.
    pub limit: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub ty: TypeId,
    pub repr: Repr,
    /// The bytes that it touches.
    pub size: u64,
    pub bits: Option<Bits>,
}

#[derive(Clone, Debug)]
pub struct Assign {
    pub place: Place,
    pub value: Node,
    pub update: Option<Update>,
}

/// The operation of a compound assignment, an increment or a decrement.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub operation: Operation,
    /// What the old value is converted to.
    pub repr: Repr,
    pub yields_old: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Node>,
    pub argument_types: Vec<TypeId>,
    pub result: TypeId,
    pub is_result_used: bool,
}

/// A call of a function has the type through which the function is called.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Symbol(SymbolId, TypeId),
    /// The pointer follows the arguments.
    Pointer(TypeId),
    Builtin(Builtin),
}

#[derive(Clone, Debug)]
pub struct Initialize {
    pub root: Root,
    /// One for each [`InitialStep::Store`].
    pub values: Vec<Node>,
    pub steps: Vec<(u64, InitialStep)>,
}

/// What an initialiser does at an offset.
#[derive(Clone, Debug)]
pub enum InitialStep {
    /// Zeroes a subobject, except for its padding.
    Zero(TypeId),
    /// Zeroes this many bytes, padding and all.
    ZeroBytes(u64),
    /// Turns this many bytes into padding.
    Pad(u64),
    Bytes(Box<[u8]>),
    Store(Access),
}

#[derive(Debug)]
pub struct Instruction {
    pub action: Action,
    pub scope: ScopeId,
    /// In steps: about one for each node.
    pub cost: u32,
    pub site: SiteId,
}

#[derive(Debug)]
pub enum Action {
    Evaluate(Node),
    /// Makes a local indeterminate. A variable-length array has its size in bytes.
    Declare(LocalId, Option<Node>),
    /// Also ends the lifetimes in the scopes that it leaves, as every jump does.
    Jump(LabelId),
    JumpUnless(Node, LabelId),
    Switch(Node, Box<Switch>),
    Return(Option<Node>),
    /// Ends a statement expression, and leaves its scopes up to this one.
    Yield(Node, ScopeId),
}

#[derive(Debug, Default)]
pub struct Switch {
    /// The first value, the last and the label, in order.
    pub cases: Vec<(i128, i128, LabelId)>,
    pub default: LabelId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    pub instruction: u32,
    pub scope: ScopeId,
}

/// Scopes are numbered as they open, so a scope holds those from itself up to its `end`.
#[derive(Debug, Default)]
pub struct Scope {
    pub parent: ScopeId,
    pub end: ScopeId,
    pub locals: Vec<LocalId>,
    /// No jump may enter it: it is a statement expression, or the scope of a variably modified type.
    pub is_closed: bool,
}

#[derive(Debug)]
pub struct Local {
    pub ty: TypeId,
    pub alignment: u64,
    pub is_register: bool,
}

#[derive(Debug, Default)]
pub struct Function {
    pub ty: TypeId,
    /// Each with the type that a caller has to pass for it.
    pub parameters: Vec<(LocalId, TypeId)>,
    pub is_variadic: bool,
    pub locals: Vec<Local>,
    pub code: Vec<Instruction>,
    pub labels: Vec<Label>,
    pub scopes: Vec<Scope>,
    pub effects: Effects,
}

impl Function {
    pub fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        (outer..self.scopes[outer as usize].end).contains(&inner)
    }
}

/// A function, or an object of static storage.
#[derive(Debug)]
pub struct Symbol<'t> {
    /// Empty for a literal.
    pub name: &'t str,
    pub ty: TypeId,
    pub alignment: u64,
    pub definition: Definition,
    pub site: SiteId,
    pub is_used: bool,
    pub is_noreturn: bool,
    /// What a `const` or `pure` attribute promises that the function does not do.
    pub forbidden: Effects,
}

#[derive(Debug)]
pub enum Definition {
    Missing,
    /// The size is that of the type, or more with a flexible array member.
    Object {
        size: u64,
        is_initialized: bool,
    },
    /// A string literal, which may share its storage with another.
    String(Box<[u8]>),
    Function(Box<Function>),
    /// A function of the library, with its true type.
    Library(Builtin, TypeId),
}

impl Node {
    pub fn constant(&self) -> Option<i128> {
        if let Op::Constant(value) = self.op { value.as_plain() } else { None }
    }
}

impl Place {
    pub fn new(root: Root, operand: Option<Node>, access: Access) -> Self {
        let operands = operand.into_iter().collect();
        Self { root, operands, subscripts: Vec::new(), offset: 0, access, in_union: false, is_tracked: false }
    }

    /// The effects of finding the place, without those of the access.
    pub fn effects(&self) -> Effects {
        let own = if matches!(self.root, Root::Local(_)) { Effects::NEEDS_FRAME } else { Effects::empty() };
        self.operands.iter().fold(own, |all, operand| all | operand.effects)
    }
}

impl Access {
    pub fn new(types: &super::types::Types, ty: TypeId, bits: Option<Bits>) -> Self {
        let width = bits.map_or_else(|| types.value_width(ty), |bits| u64::from(bits.shift + bits.width));
        Self { ty, repr: types.repr(ty), size: width.div_ceil(8), bits }
    }
}

impl Call {
    pub fn is_builtin(&self, builtin: Builtin) -> bool {
        matches!(self.callee, Callee::Builtin(callee) if callee == builtin)
    }
}
