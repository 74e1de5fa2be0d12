//! The syntax of GNU C: a tree of plain data, a parser of preprocessed text, and a printer.
//!
//! The tree is simpler than the grammar. A declaration declares one name, a type is a tree and not a declarator,
//! labels are statements of their own, and parentheses are left to the printer. Every node prints with `Display`.

mod build;
mod declarations;
mod expressions;
mod headers;
mod lexer;
mod literals;
mod parser;
mod printer;
mod statements;
mod types;
pub mod walk;

#[cfg(test)]
mod tests;

pub use declarations::*;
pub use expressions::*;
pub use parser::{SyntaxError, parse};
pub use statements::*;
pub use types::*;
pub use walk::{ExprId, Visit, VisitMut};

/// An identifier or a file's name. It is cheap to clone.
pub type Name = std::sync::Arc<str>;

/// Where a node was parsed from. A node that was built in code has line 0.
///
/// All positions compare equal, so that trees compare and hash by what they say and not by their layout.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Position {
    /// An index into [`Unit::files`].
    pub file: u32,
    pub line: u32,
}

impl PartialEq for Position {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for Position {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}
