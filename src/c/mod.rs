//! The model of C: a syntax tree with its parser and printer, a checker, and an interpreter that stops at whatever
//! leaves a program without one right output. It does no I/O, and uses nothing else of the crate.

mod stack;
pub mod syntax;
