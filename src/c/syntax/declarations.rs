//! Translation units, declarations and initialisers.

use super::{Expr, Name, Position, Stmt, Text, Type};

/// A translation unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit {
    pub items: Vec<Item>,
    /// The files that line markers named.
    pub files: Vec<Name>,
    /// Where the text first left a type to default to `int`. The tree has the type, and prints it.
    pub implicit_int: Option<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub kind: ItemKind,
    /// The system header, as in `#include <stdio.h>`, through which the item came. A unit prints that line in place
    /// of such items, and the checker looks at them only when they are used.
    pub header: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Declaration(Declaration),
    Function(Function),
    StaticAssert(StaticAssert),
    /// The text after `#pragma`.
    Pragma(Name),
    Asm(Text),
}

/// A function's definition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub declaration: Declaration,
    pub body: Vec<Stmt>,
}

/// Declares one variable, function, type name, member or parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// None for a lone `struct s {…};`, and for unnamed parameters and members.
    pub name: Option<Name>,
    pub ty: Type,
    pub storage: Storage,
    pub inline: bool,
    pub thread_local: bool,
    /// `_Alignas` and `_Noreturn` are here too, as `aligned` and `noreturn`.
    pub attributes: Vec<Attribute>,
    pub asm_label: Option<Text>,
    pub bit_width: Option<Box<Expr>>,
    pub initializer: Option<Initializer>,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    #[default]
    Default,
    Typedef,
    Extern,
    Static,
    Register,
}

/// One entry of `__attribute__((…))`. The name is without its surrounding underscores.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Initializer {
    Expr(Expr),
    List(Vec<Element>),
}

/// One entry of a list in braces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub designators: Vec<Designator>,
    pub value: Initializer,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Designator {
    Member(Name),
    Index(Expr),
    /// `[first ... last]`
    Range(Expr, Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StaticAssert {
    pub condition: Expr,
    pub message: Option<Text>,
}

impl Item {
    /// What the item declares or defines.
    pub fn declaration(&self) -> Option<&Declaration> {
        match &self.kind {
            ItemKind::Declaration(declaration) | ItemKind::Function(Function { declaration, .. }) => Some(declaration),
            _ => None,
        }
    }
}
