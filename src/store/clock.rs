//! Where a campaign's time went.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The time spent over all runs. All but `wall` are CPU time, in child processes and in firstbug itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    pub wall: Duration,
    pub generating: Duration,
    pub ordering: Duration,
    pub testing: Duration,
    pub confirming: Duration,
    pub triage: Duration,
    pub coverage: Duration,
    /// The rest: probing the compilers, starting jobs and storing results.
    pub overhead: Duration,
}

impl Clock {
    /// What counts in the time to a bug.
    pub fn searching(&self) -> Duration {
        self.generating + self.ordering + self.testing
    }

    pub fn steps_mut(&mut self) -> [(&'static str, &mut Duration); 7] {
        [
            ("generating", &mut self.generating),
            ("ordering", &mut self.ordering),
            ("testing", &mut self.testing),
            ("confirming", &mut self.confirming),
            ("triage", &mut self.triage),
            ("coverage", &mut self.coverage),
            ("overhead", &mut self.overhead),
        ]
    }

    /// Each kind of CPU time, by its name in `status`.
    pub fn steps(mut self) -> [(&'static str, Duration); 7] {
        self.steps_mut().map(|(name, time)| (name, *time))
    }

    pub fn cpu(&self) -> Duration {
        self.steps().into_iter().map(|(_, time)| time).sum()
    }
}
