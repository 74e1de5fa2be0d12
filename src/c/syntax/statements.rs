//! Statements.

use super::{Attribute, Declaration, Expr, Name, Position, StaticAssert, Text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stmt {
    pub kind: StmtKind,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    Declaration(Box<Declaration>),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    While(Expr, Box<Stmt>),
    DoWhile(Box<Stmt>, Expr),
    For(Box<For>),
    Switch(Expr, Box<Stmt>),
    /// `case first:`, or `case first ... last:`. As every label, it marks the statement after it in its block.
    Case(Expr, Option<Expr>),
    Default,
    Label(Name),
    Goto(Name),
    ComputedGoto(Expr),
    Break,
    Continue,
    Return(Option<Expr>),
    Asm(Box<Asm>),
    /// `__label__ a, b;`
    LocalLabels(Vec<Name>),
    /// An empty statement with attributes, such as `fallthrough`.
    Attributes(Vec<Attribute>),
    StaticAssert(Box<StaticAssert>),
    /// The text after `#pragma`.
    Pragma(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct For {
    /// Nothing, one expression statement, or declarations.
    pub start: Vec<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Asm {
    pub volatile: bool,
    pub template: Text,
    /// Whether it has a colon, which changes what `%` means in the template.
    pub extended: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<Text>,
    pub labels: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: Text,
    pub value: Expr,
}

impl Stmt {
    pub fn is_label(&self) -> bool {
        matches!(self.kind, StmtKind::Label(_) | StmtKind::Case(..) | StmtKind::Default)
    }
}
