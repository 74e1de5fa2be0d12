//! Turns findings into distinct bugs that are reduced, blamed and written up. `docs/triage.md` has the method.

pub mod bisect;
mod blame;
pub mod buckets;
mod diagnosis;
mod failure;
mod interest;
mod replay;
mod reproducer;
mod script;
mod similarity;
mod triage;
mod versions;
mod write_up;

pub use diagnosis::{Bucket, Diagnosis, REDUCED, Stage};
pub use failure::Answer;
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
