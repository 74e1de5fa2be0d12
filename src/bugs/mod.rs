//! Turns findings into distinct bugs that are reduced, blamed and written up. `docs/identity.md` and
//! `docs/triage.md` have the methods.

mod analyst;
pub mod bisect;
mod blame;
pub mod buckets;
mod cause;
mod diagnosis;
mod failure;
mod identify;
mod interest;
mod replay;
mod reproducer;
mod script;
mod shape;
mod similarity;
mod triage;
mod versions;
mod write_up;

pub use analyst::Analyst;
pub use cause::{Cause, Causes};
pub use diagnosis::{Bucket, Diagnosis, REDUCED, Stage};
pub use failure::Answer;
pub use identify::{Discovery, Identifier};
pub use replay::Replayed;
pub use reproducer::{Reproducer, log_of};
pub use similarity::most_dissimilar_first;
pub use triage::Triage;
pub use versions::last_good;
pub use write_up::first_command;

/// Those in the file that the settings name, if they name one.
pub fn read_known_bugs(config: &crate::config::Config) -> anyhow::Result<Option<crate::oracle::KnownBugs>> {
    let text = config.known_bugs.as_deref().map(crate::files::read_text).transpose()?;
    Ok(text.as_deref().map(crate::oracle::KnownBugs::parse))
}
