//! Puts a program through the compilers and records what happens. It decides what to try next, and leaves every
//! verdict to the oracle.

mod checks;
mod choice;
mod confirm;
mod dispute;
mod examine;
mod fast_path;
mod first_pass;
mod interpret;
mod machine;
mod mutant;
mod pack;
mod quick_link;
mod repeat;
mod subject;
mod validity;
mod verify;

pub use choice::ConfigurationChoice;
pub use dispute::settle;
pub use examine::{Examination, Look, examine, examine_further};
pub use fast_path::FastPath;
pub use interpret::Parsed;
pub use pack::examine_in_parts;
pub use repeat::IsConfirmed;
pub use subject::{Depth, Goal, Subject, TrialSettings};
