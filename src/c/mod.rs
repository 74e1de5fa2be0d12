//! The model of C: a syntax tree with its parser and printer, a checker, and an interpreter that stops at whatever
//! leaves a program without one right output. It does no I/O, and uses nothing else of the crate.
//!
//! [`syntax::parse`] makes a tree of preprocessed text. [`Program::check`] types the tree and lowers it, and
//! [`Program::run`] interprets the result. [`interpret`] does all three.

mod arithmetic;
mod builtins;
mod check;
mod dialect;
pub mod edits;
mod ir;
mod outcome;
mod program;
mod run;
mod stack;
pub mod syntax;
mod target;
mod types;
mod value;

#[cfg(test)]
mod tests;

pub use dialect::Dialect;
pub use outcome::{CheckError, Exit, Location, Outcome, Rule, Undefined, Unsupported};
pub use program::{ExprType, ExprTypes, Program, Returned};
pub use run::{Choose, Halt, Limits, Session};
pub use target::Target;

/// Parses, checks and runs a program of one or more preprocessed units. What is not valid C is unsupported.
pub fn interpret(sources: &[impl AsRef<[u8]>], target: &Target, dialect: Dialect, limits: Limits) -> Outcome {
    let units = match sources.iter().map(syntax::parse).collect::<Result<Vec<_>, _>>() {
        Ok(units) => units,
        Err(error) => return Outcome::Unsupported(error.into()),
    };
    match Program::check(&units, target, dialect) {
        Ok(program) => program.run(limits),
        Err(error) => Outcome::Unsupported(error.into()),
    }
}
