//! Decides when a running campaign can afford to triage, and which bug.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;

use super::worker::Task;
use crate::config::TriageSettings;
use crate::store::{Clock, Store};
use crate::triage::{self, Brief};

/// The first slice of a bug. Each later one is as long as all before it, so that restarts cost little.
const FIRST_SLICE: Duration = Duration::from_secs(4);
/// A slice may overrun by this much to write its report, and then by its last job.
pub const OVERRUN: f64 = 1.3;
const MARGIN: f64 = 0.6;

#[derive(Default)]
pub struct Sideline {
    /// Bugs that may have work left, each with the slice that it needs.
    waiting: VecDeque<(String, Duration)>,
    /// One at a time, so that what it will cost is the only time unaccounted for.
    is_running: bool,
}

impl Sideline {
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
            let brief = triage::buckets::brief(store, &id)?;
            let left = settings.time_limit.saturating_sub(brief.diagnosis.spent);
            let can_reduce = settings.reduce && triage::outside::missing(settings).is_none();
            if brief.is_finished(can_reduce) || left < FIRST_SLICE || store.is_known(&id)? {
                continue;
            }
            if brief.diagnosis.spent.min(left) > allowance {
                self.waiting.push_back((id, brief.diagnosis.spent.min(left)));
                continue;
            }
            self.is_running = true;
            return Ok(Some(Task::Triage(Box::new(brief), allowance.min(left))));
        }
        Ok(None)
    }

    /// Stores the result, and queues whatever is left to do.
    pub fn conclude(&mut self, store: &Store, brief: &Brief) -> Result<()> {
        self.is_running = false;
        for bug in triage::buckets::conclude(store, brief)?.iter().chain([&brief.id]) {
            self.consider(bug);
        }
        Ok(())
    }
}
