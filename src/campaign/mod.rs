//! Runs a campaign. One dispatcher owns the state and the store; workers take tasks and hand back records.

mod dispatcher;
mod distil;
mod merge;
mod offline_triage;
mod on_bug;
mod progress;
mod queue;
mod record;
mod replay;
mod report_refresh;
mod scheduling;
mod shared;
mod start;
mod supply;
mod task;
mod triage_scheduler;
mod worker;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::Config;
use crate::display::spoken;
use crate::process::{interrupt, own_cpu};
use crate::store::{Folder, Status};

pub use distil::Distiller;
pub use merge::merge;
pub use offline_triage::{awaiting_triage, diagnose_all, split_by_name};
pub use start::present_compilers;

/// How long a compiler that was replaced during a run may be unusable, as its build or its installing goes on.
fn rebuild_patience(config: &Config) -> Duration {
    let runs_until_stopped = config.is_open_ended() && config.count.is_none();
    config
        .time
        .unwrap_or(Duration::from_secs(if runs_until_stopped { 3600 } else { 20 }))
        .min(Duration::from_secs(3600))
}

const REBUILD_PAUSE: Duration = Duration::from_secs(1);

/// When work on a build began in this run: by the wall clock, and by firstbug's own CPU time.
#[derive(Clone, Copy)]
struct Start {
    wall: Instant,
    own_cpu: Duration,
}

impl Start {
    fn now() -> Self {
        Self { wall: Instant::now(), own_cpu: own_cpu() }
    }
}

/// Starts or resumes the campaign in `path`, and gives its state when it stops. `tell` hears of new builds.
pub fn run(path: &Path, config: Config, tell: &dyn Fn(&str)) -> Result<Status> {
    let config = Config { campaign: Some(path.into()), ..config };
    let mut start = Start { own_cpu: Duration::ZERO, ..Start::now() };
    let folder = Folder::claim(path, config.scratch.as_deref())?;
    let mut prepared = start::prepare(&folder, config.clone())?;
    loop {
        let ended =
            replay::replay_stored_bugs(&mut prepared, tell).and_then(|()| dispatcher::run(&folder, prepared, start));
        let ended = ended.map_err(|error| {
            let cure =
                if is_full_disk(&error) { "the disk is full. Free some space, and" } else { "once that is mended," };
            error.context(format!("the campaign stopped with its results kept: {cure} the same command resumes it"))
        })?;
        if let Some(status) = ended {
            return Ok(status);
        }
        tell("A compiler's files have changed. The campaign goes on with them once they work.");
        let (changed, patience, mut pause) = (Instant::now(), rebuild_patience(&config), REBUILD_PAUSE);
        (start, prepared) = loop {
            let until = Instant::now() + pause;
            while Instant::now() < until && interrupt::exit_status().is_none() {
                std::thread::sleep(REBUILD_PAUSE / 10);
            }
            match (Start::now(), start::prepare(&folder, config.clone())) {
                (start, Ok(prepared)) => break (start, prepared),
                (_, Err(error)) if changed.elapsed() > patience || interrupt::exit_status().is_some() => {
                    return Err(error);
                }
                (_, Err(error)) if pause == REBUILD_PAUSE => {
                    tell(&format!("Waiting for up to {}: {error:#}", spoken(patience)))
                }
                _ => {}
            }
            pause = (pause * 2).min(60 * REBUILD_PAUSE);
        };
    }
}

fn is_full_disk(error: &anyhow::Error) -> bool {
    use std::io::ErrorKind::{QuotaExceeded, StorageFull};
    error.chain().any(|cause| {
        cause.downcast_ref::<std::io::Error>().is_some_and(|error| matches!(error.kind(), StorageFull | QuotaExceeded))
            || cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) == Some(rusqlite::ErrorCode::DiskFull)
    })
}
