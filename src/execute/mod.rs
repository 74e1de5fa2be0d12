//! Puts a program through the compilers and records what happens. It decides what to try next, and leaves every
//! verdict to the oracle.

mod confirm;
mod dispute;
mod examine;
mod quick_link;
mod shortcut;
mod slim_header;
mod subject;

pub use examine::{Examination, examine};
pub use shortcut::Shortcut;
pub use subject::{Goal, Subject};
