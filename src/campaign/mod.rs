//! Runs a campaign. One dispatcher owns the state and the store; workers take tasks and hand back records.

mod dispatcher;
mod distil;
mod merge;
mod offline_triage;
mod on_bug;
mod progress;
mod queue;
mod record;
mod report_refresh;
mod scheduling;
mod shared;
mod start;
mod supply;
mod task;
mod triage_scheduler;
mod worker;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::config::Config;
use crate::store::{Folder, Status};

pub use distil::Distiller;
pub use merge::merge;
pub use offline_triage::{diagnose_all, split_by_name};

/// Starts or resumes the campaign in `path`, and gives its state when it stops.
pub fn run(path: &Path, config: Config) -> Result<Status> {
    let started = Instant::now();
    let folder = Folder::claim(path, config.scratch.as_deref())?;
    let prepared = start::prepare(&folder, config)?;
    dispatcher::run(&folder, prepared, started).map_err(|error| {
        let cure = if is_full_disk(&error) { "the disk is full. Free some space, and" } else { "once that is mended," };
        error.context(format!("the campaign stopped with its results kept: {cure} the same command resumes it"))
    })
}

fn is_full_disk(error: &anyhow::Error) -> bool {
    use std::io::ErrorKind::{QuotaExceeded, StorageFull};
    error.chain().any(|cause| {
        cause.downcast_ref::<std::io::Error>().is_some_and(|error| matches!(error.kind(), StorageFull | QuotaExceeded))
            || cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) == Some(rusqlite::ErrorCode::DiskFull)
    })
}
