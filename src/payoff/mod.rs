//! Steers an open-ended campaign towards the most new bugs for each CPU second: what to generate, which candidates to
//! keep, and which configurations each gets. It learns only from programs that have run, and does no I/O.

mod bandit;
mod forecast;
mod knobs;
mod novelty;
mod rations;

use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::config::{Config, PayoffSettings};
use crate::model::{Ration, Recipe, Rng, Seed, Step};
use crate::toolchain::Toolchain;
use bandit::Bandit;
use knobs::Knob;
use novelty::Novelty;
use rations::Rations;

pub use forecast::Forecast;

/// The most candidates for one program. The last is kept whatever it is.
pub const CANDIDATES: u64 = 4;
/// A candidate goes if it promises less than this share of what the campaign gets for a second.
const LEAST_WORTH: f64 = 0.6;
/// A candidate is given this many times the usual time to generate.
const PATIENCE: f64 = 6.0;
const FIRST_GUESS_AT_GENERATING: f64 = 0.06;
const MOST_RANDOM_FLAGS: usize = 6;

/// All that has been learnt. The store keeps it between runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Experience {
    bandit: Bandit,
    forecast: Forecast,
    novelty: Novelty,
    rations: Rations,
    programs: f64,
    generating: f64,
    /// Sums of the forecasts for the programs that have run.
    promise: f64,
    cost: f64,
}

impl Experience {
    /// The first guess counts as a few programs.
    fn usual_generating(&self) -> f64 {
        (self.generating + 4.0 * FIRST_GUESS_AT_GENERATING) / (self.programs + 4.0)
    }
}

/// What one program that has run can teach.
pub struct Lesson<'a> {
    pub recipe: Option<&'a Recipe>,
    pub vector: &'a [u32],
    pub generating: Duration,
    pub ration: &'a Ration,
    pub steps: &'a [Step],
    pub confirming: Duration,
    /// Each bug's id, with the configurations that showed it.
    pub findings: Vec<(String, &'a [usize])>,
    /// Its optimiser events, where the campaign collects them.
    pub events: Vec<&'a str>,
}

pub struct Planner {
    settings: PayoffSettings,
    toolchain: Toolchain,
    /// Only Csmith has knobs, and programs that may be rewritten.
    uses_csmith: bool,
    knobs: Vec<Knob>,
    /// For each configuration, the random flags that it accepts.
    flags: Vec<Vec<&'static str>>,
}

impl Planner {
    pub fn new(config: &Config, toolchain: Toolchain, flags: Vec<Vec<&'static str>>) -> Self {
        let uses_csmith = config.uses_csmith();
        let knobs = if uses_csmith { knobs::open_to(config) } else { Vec::new() };
        Self { settings: config.payoff.clone(), toolchain, uses_csmith, knobs, flags }
    }

    pub fn draw(&self, experience: &Experience, seed: Seed, rng: &mut Rng) -> Recipe {
        let unlearnt = Bandit::default();
        let bandit = if self.settings.bandit { &experience.bandit } else { &unlearnt };
        let settings = self.knobs.iter().map(|knob| bandit.draw(knob, rng)).filter(|setting| !setting.is_empty());
        let settings = settings.map(String::from).collect();
        let mix = |(index, accepted): (usize, &Vec<&str>)| {
            let count = rng.random_range(0..=MOST_RANDOM_FLAGS);
            let mix: Vec<&str> = accepted.sample(rng, count).copied().collect();
            (!mix.is_empty()).then(|| (index, mix.join(" ")))
        };
        let flags = self.flags.iter().enumerate().filter_map(mix).collect();
        Recipe { seed, settings, flags }
    }

    /// How long a candidate may take to generate. A few take a hundred times the usual.
    pub fn patience(&self, experience: &Experience) -> Option<Duration> {
        let limit = Duration::from_secs_f64(PATIENCE * experience.usual_generating());
        (self.settings.forecast && self.uses_csmith).then_some(limit)
    }

    /// What it cost to make is spent either way, so only its test counts against it: Charnov's marginal value theorem.
    pub fn is_worth_testing(&self, experience: &Experience, vector: &[u32]) -> bool {
        let seconds = experience.rations.usual_seconds();
        let usual = experience.promise / (experience.cost * seconds + experience.generating);
        let (promise, cost) = (experience.forecast.promise(vector), experience.forecast.cost(vector));
        let least = if usual.is_finite() { usual * seconds } else { Forecast::usual_worth() };
        !(self.settings.forecast && self.uses_csmith) || promise >= LEAST_WORTH * least * cost
    }

    pub fn ration(&self, experience: &mut Experience, vector: &[u32]) -> Ration {
        if !self.settings.ration {
            return Ration::default();
        }
        let generating = experience.usual_generating();
        experience.rations.next(&self.toolchain, experience.forecast.cost(vector), generating, &experience.novelty)
    }

    pub fn learn_from_dropped(&self, experience: &mut Experience, recipe: &Recipe, generating: Duration) {
        experience.bandit.learn(&self.knobs, recipe, 0.0, generating.as_secs_f64());
    }

    pub fn learn(&self, experience: &mut Experience, lesson: &Lesson<'_>) {
        let reward = experience.novelty.reward(lesson);
        let (cost, charged) = experience.rations.learn(&self.toolchain, lesson);
        if let Some(recipe) = lesson.recipe {
            experience.bandit.learn(&self.knobs, recipe, reward, charged + lesson.generating.as_secs_f64());
        }
        experience.programs += 1.0;
        experience.generating += lesson.generating.as_secs_f64();
        experience.promise += experience.forecast.promise(lesson.vector);
        experience.cost += experience.forecast.cost(lesson.vector);
        experience.forecast.learn(lesson.vector, cost, lesson.is_endless());
    }
}

impl Lesson<'_> {
    fn is_endless(&self) -> bool {
        self.findings.is_empty() && self.steps.iter().any(Step::is_endless)
    }
}
