//! Decides when a running campaign can afford to triage, and which bug.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;

use super::task::Task;
use crate::bugs::{Bucket, buckets};
use crate::config::TriageSettings;
use crate::reduce::cvise;
use crate::store::{Clock, Store};

/// The first slice of a bug. Each later one is as long as all before it, so that restarts cost little.
const FIRST_SLICE: Duration = Duration::from_secs(4);
/// Leaves room for a slice to overrun.
const MARGIN: f64 = 0.6;

#[derive(Default)]
pub struct TriageScheduler {
    /// Bugs that may have work left, each with the slice that it needs.
    waiting: VecDeque<(String, Duration)>,
    /// One at a time, so that what it will cost is the only time unaccounted for.
    is_running: bool,
}

impl TriageScheduler {
    pub fn consider(&mut self, bug: &str) {
        if self.waiting.iter().all(|(waiting, _)| waiting != bug) {
            self.waiting.push_back((bug.into(), FIRST_SLICE));
        }
    }

    pub fn next(&mut self, store: &Store, clock: &Clock, settings: &TriageSettings) -> Result<Option<Task>> {
        let earned = (clock.cpu() - clock.triage).mul_f64(settings.share / (1.0 - settings.share));
        let allowance = earned.saturating_sub(clock.triage).mul_f64(MARGIN);
        while let Some(place) =
            self.waiting.iter().position(|(_, slice)| *slice <= allowance).filter(|_| !self.is_running)
        {
            let Some((id, _)) = self.waiting.remove(place) else { break };
            let bucket = buckets::bucket(store, &id)?;
            let left = settings.time_limit.saturating_sub(bucket.diagnosis.spent);
            let can_reduce = settings.reduce && cvise::missing(settings).is_none();
            if bucket.is_finished(can_reduce) || left < FIRST_SLICE || store.is_known(&id)? {
                continue;
            }
            if bucket.diagnosis.spent.min(left) > allowance {
                self.waiting.push_back((id, bucket.diagnosis.spent.min(left)));
                continue;
            }
            self.is_running = true;
            return Ok(Some(Task::Triage(Box::new(bucket), allowance.min(left))));
        }
        Ok(None)
    }

    /// Stores the result, and queues whatever is left to do.
    pub fn conclude(&mut self, store: &Store, bucket: &Bucket) -> Result<()> {
        self.is_running = false;
        for bug in buckets::conclude(store, bucket)?.iter().chain([&bucket.id]) {
            self.consider(bug);
        }
        Ok(())
    }
}
