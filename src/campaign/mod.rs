//! Runs a campaign. One dispatcher owns the state and the store; workers take tasks and hand back records.

mod aftermath;
mod bulletin;
mod dispatcher;
mod distil;
mod herald;
mod merge;
mod progress;
mod queue;
mod sideline;
mod start;
mod steering;
mod supply;
mod worker;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::config::Config;
use crate::store::{Folder, Status};

pub use aftermath::{diagnose_all, split_by_name};
pub use distil::{Distillery, earlier_files};
pub use merge::merge;

/// Starts or resumes the campaign in `path`, and gives its state when it stops.
pub fn run(path: &Path, config: Config) -> Result<Status> {
    let started = Instant::now();
    let folder = Folder::claim(path, config.scratch.as_deref())?;
    let (store, campaign, crew) = start::prepare(&folder, config)?;
    dispatcher::run(&folder, &store, campaign, crew, started).map_err(|error| {
        let is_full =
            ["No space left", "disk is full", "quota"].iter().any(|words| format!("{error:#}").contains(words));
        let cure = if is_full { "the disk is full. Free some space, and" } else { "once that is mended," };
        error.context(format!("the campaign stopped with its results kept: {cure} the same command resumes it"))
    })?;
    store.status()
}
