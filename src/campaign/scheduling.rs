//! Connects `payoff`'s planner to the workers of an open-ended campaign.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::task::TestRecord;
use crate::case::Origin;
use crate::compilers::Configuration;
use crate::config::Config;
use crate::execute::{ConfigurationChoice, Goal, Subject};
use crate::generate::Generator;
use crate::process::RunnerPool;
use crate::random;
use crate::schedule::{Feedback, Planner, SchedulerState};

/// The streams of the campaign's seed that draw settings start here, far from those that order batches.
const SETTINGS_STREAMS: u64 = 1 << 62;

pub struct Scheduling {
    planner: Planner,
    state: Mutex<SchedulerState>,
    rng_seed: u64,
}

impl Scheduling {
    /// `probe` is a small valid program, with the campaign's compilers.
    pub fn new(
        config: &Config,
        generator: &dyn Generator,
        probe: Subject<'_>,
        state: SchedulerState,
        runners: &mut RunnerPool,
    ) -> Result<Self> {
        let flags = if config.payoff.random_flags { accepted_flags(probe, runners)? } else { Vec::new() };
        let planner = Planner::new(config, generator, probe.toolchain.clone(), flags);
        Ok(Self { planner, state: Mutex::new(state), rng_seed: config.rng_seed.unwrap_or_default() })
    }

    pub fn state(&self) -> MutexGuard<'_, SchedulerState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Settings for the seed of `plain`, and how long generating with them may take.
    pub fn draw(&self, plain: Origin) -> (Origin, Option<Duration>) {
        let mut rng = random::rng(self.rng_seed, SETTINGS_STREAMS.wrapping_add(plain.seed.unwrap_or_default()));
        let state = self.state();
        (self.planner.draw(&state, plain, &mut rng), self.planner.patience(&state))
    }

    pub fn is_worth_testing(&self, vector: &[u32]) -> bool {
        self.planner.is_worth_testing(&self.state(), vector)
    }

    /// A candidate that was dropped is a cost of its settings.
    pub fn drop_candidate(&self, origin: &Origin, generating: Duration) {
        self.planner.learn_from_dropped(&mut self.state(), &origin.settings, generating);
    }

    pub fn choose(&self, vector: &[u32]) -> ConfigurationChoice {
        self.planner.choose(&mut self.state(), vector)
    }

    pub fn learn(&self, record: &TestRecord) {
        let findings = record.examination.findings();
        let feedback = Feedback {
            settings: &record.queued.origin.settings,
            vector: &record.queued.vector,
            generating: record.queued.generating,
            choice: &record.choice,
            steps: &record.examination.steps,
            interpreting: record.examination.interpreting,
            confirming: record.examination.confirming,
            findings: findings.iter().map(|(_, finding)| (finding.signature.id(), &finding.failing[..])).collect(),
            events: record.coverage.iter().flat_map(|(covered, _)| covered.units.iter().map(String::as_str)).collect(),
        };
        self.planner.learn(&mut self.state(), &feedback);
    }
}

/// For each configuration, those of its family's optimisation flags that it knows. A reference gets none.
fn accepted_flags(subject: Subject<'_>, runners: &mut RunnerPool) -> Result<Vec<Vec<&'static str>>> {
    runners.map(&subject.toolchain.configurations, |runner, configuration: &Configuration| {
        let optimises = configuration.under_test && configuration.level() != "-O0";
        let all: Vec<&str> =
            configuration.rules().optimisation_flags().split_whitespace().filter(|_| optimises).collect();
        let mut accepts = |flags: &[&str]| {
            anyhow::Ok(subject.observe(runner, &configuration.with(flags), Goal::Compile)?.result.built())
        };
        if all.is_empty() || accepts(&all)? {
            return Ok(all);
        }
        all.into_iter().filter_map(|flag| accepts(&[flag]).map(|accepts| accepts.then_some(flag)).transpose()).collect()
    })
}
