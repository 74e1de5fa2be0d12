//! Repeats live campaigns under several settings, to equal CPU time, and compares the bugs that they find.

mod analysis;
mod campaigns;
mod outcomes;
mod plan;
mod presentation;

pub use analysis::Analysis;
pub use campaigns::run_unfinished;
pub use outcomes::Outcomes;
pub use plan::{Folder, Plan, Request, Setting};
pub use presentation::{FILES, write};
