//! Turns findings into folders that a compiler's developers can use.

mod exhibit;
mod script;

pub use exhibit::{Exhibit, keep_example};
