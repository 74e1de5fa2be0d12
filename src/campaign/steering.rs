//! Connects `payoff`'s planner to the workers of an open-ended campaign.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::worker::TestRecord;
use crate::execute::{Goal, Subject};
use crate::model::{self, Origin, Ration, Step};
use crate::payoff::{Experience, Lesson, Planner};
use crate::process::Crew;
use crate::store::Setup;
use crate::toolchain::{Configuration, Toolchain};

/// The streams of the campaign's seed that draw recipes start here, far from those that order batches.
const RECIPE_STREAMS: u64 = 1 << 62;

pub struct Steering {
    planner: Planner,
    experience: Mutex<Experience>,
    rng_seed: u64,
}

impl Steering {
    pub fn new(setup: &Setup, experience: Experience, crew: &mut Crew) -> Result<Self> {
        let Setup { config, toolchain, .. } = setup;
        let flags = if config.payoff.random_flags { accepted_flags(toolchain, crew)? } else { Vec::new() };
        let planner = Planner::new(config, toolchain.clone(), flags);
        Ok(Self { planner, experience: Mutex::new(experience), rng_seed: config.rng_seed.unwrap_or_default() })
    }

    pub fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A recipe for the seed of `plain`, and how long generating it may take.
    pub fn draw(&self, plain: &Origin) -> (Origin, Option<Duration>) {
        let (experience, seed) = (self.experience(), plain.seed().unwrap_or_default());
        let recipe =
            self.planner.draw(&experience, seed, &mut model::rng(self.rng_seed, RECIPE_STREAMS + u64::from(seed)));
        (Origin::Recipe(Box::new(recipe)), self.planner.patience(&experience))
    }

    pub fn is_worth_testing(&self, vector: &[u32]) -> bool {
        self.planner.is_worth_testing(&self.experience(), vector)
    }

    /// A candidate that was dropped is a cost of its recipe.
    pub fn drop_candidate(&self, origin: &Origin, generating: Duration) {
        if let Some(recipe) = origin.recipe() {
            self.planner.learn_from_dropped(&mut self.experience(), recipe, generating);
        }
    }

    pub fn ration(&self, vector: &[u32]) -> Ration {
        self.planner.ration(&mut self.experience(), vector)
    }

    pub fn learn(&self, record: &TestRecord, steps: &[Step]) {
        let findings = &record.examination.judgement.findings;
        let lesson = Lesson {
            recipe: record.queued.origin.recipe(),
            vector: &record.queued.vector,
            generating: record.queued.generating,
            ration: &record.ration,
            steps,
            confirming: record.examination.confirming,
            findings: findings.iter().map(|finding| (finding.signature.id(), &finding.failing[..])).collect(),
            events: record.coverage.iter().flat_map(|(covered, _)| covered.units.iter().map(String::as_str)).collect(),
        };
        self.planner.learn(&mut self.experience(), &lesson);
    }
}

/// For each configuration, those of its family's optimisation flags that it knows. A reference gets none.
fn accepted_flags(toolchain: &Toolchain, crew: &mut Crew) -> Result<Vec<Vec<&'static str>>> {
    let subject = Subject::probe(toolchain);
    crew.map(&toolchain.configurations, |runner, configuration: &Configuration| {
        let optimises = configuration.under_test && configuration.level() != "-O0";
        let all: Vec<&str> =
            configuration.rules().optimisation_flags().split_whitespace().filter(|_| optimises).collect();
        let mut accepts = |flags: &[&str]| {
            anyhow::Ok(subject.observe(runner, &configuration.with(flags), Goal::Compile)?.reading.built())
        };
        if all.is_empty() || accepts(&all)? {
            return Ok(all);
        }
        all.into_iter().filter_map(|flag| accepts(&[flag]).map(|accepts| accepts.then_some(flag)).transpose()).collect()
    })
}
