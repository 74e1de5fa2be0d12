//! Tables and plots for people to read.

pub mod plot;
mod table;

pub use table::{Cell, Table, markdown_text};
