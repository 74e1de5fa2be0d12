//! Steers an open-ended campaign towards the most new bugs for each CPU second: what to generate, which candidates to
//! keep, and which configurations each gets. It learns only from programs that have run, and does no I/O.

mod bandit;
mod forecast;
mod novelty;
mod shares;

use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::case::{Origin, Settings};
use crate::compilers::{ConfigurationId, Toolchain};
use crate::config::{Config, PayoffSettings};
use crate::execute::ConfigurationChoice;
use crate::generate::{Generator, Knob};
use crate::oracle::Step;
use crate::random::Rng;
use bandit::Bandit;
use novelty::Novelty;
use shares::Shares;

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
pub struct SchedulerState {
    bandit: Bandit,
    forecast: Forecast,
    novelty: Novelty,
    shares: Shares,
    programs: f64,
    generating: f64,
    /// Sums of the forecasts for the programs that have run.
    promise: f64,
    cost: f64,
}

impl SchedulerState {
    /// The first guess counts as a few programs.
    fn usual_generating(&self) -> f64 {
        (self.generating + 4.0 * FIRST_GUESS_AT_GENERATING) / (self.programs + 4.0)
    }
}

/// What one program that has run can teach.
pub struct Feedback<'a> {
    pub settings: &'a Settings,
    pub vector: &'a [u32],
    pub generating: Duration,
    pub choice: &'a ConfigurationChoice,
    pub steps: &'a [Step],
    pub interpreting: Duration,
    pub confirming: Duration,
    /// Each bug's id, with the configurations that showed it.
    pub findings: Vec<(String, &'a [ConfigurationId])>,
    /// Its optimiser events, where the campaign collects them.
    pub events: Vec<&'a str>,
}

pub struct Planner {
    settings: PayoffSettings,
    toolchain: Toolchain,
    compile_limit: Duration,
    /// Whether candidates are dropped by their forecast.
    drops_candidates: bool,
    knobs: Vec<Knob>,
    /// For each configuration, the random flags that it accepts.
    flags: Vec<Vec<&'static str>>,
}

impl Planner {
    pub fn new(
        config: &Config,
        generator: &dyn Generator,
        toolchain: Toolchain,
        flags: Vec<Vec<&'static str>>,
    ) -> Self {
        Self {
            settings: config.payoff.clone(),
            toolchain,
            compile_limit: config.limits.compile,
            drops_candidates: config.payoff.forecast && generator.properties().can_be_forecast,
            knobs: generator.knobs(&config.payoff),
            flags,
        }
    }

    /// Settings and flags for the seed of `plain`.
    pub fn draw(&self, state: &SchedulerState, plain: Origin, rng: &mut Rng) -> Origin {
        let unlearnt = Bandit::default();
        let bandit = if self.settings.bandit { &state.bandit } else { &unlearnt };
        let drawn = self.knobs.iter().filter_map(|knob| bandit.draw(knob, rng).setting);
        let settings = drawn.map(|(name, value)| (name.into(), value)).collect();
        let mix = |(id, accepted): (ConfigurationId, &Vec<&str>)| {
            let count = rng.random_range(0..=MOST_RANDOM_FLAGS);
            let mix: Vec<String> = accepted.sample(rng, count).map(|flag| (*flag).into()).collect();
            (!mix.is_empty()).then_some((id, mix))
        };
        plain.with_drawn(settings, self.toolchain.ids().zip(&self.flags).filter_map(mix).collect())
    }

    /// How long a candidate may take to generate. A few take a hundred times the usual.
    pub fn patience(&self, state: &SchedulerState) -> Option<Duration> {
        let limit = Duration::from_secs_f64(PATIENCE * state.usual_generating());
        self.drops_candidates.then_some(limit)
    }

    /// What it cost to make is spent either way, so only its test counts against it: Charnov's marginal value theorem.
    pub fn is_worth_testing(&self, state: &SchedulerState, vector: &[u32]) -> bool {
        let seconds = state.shares.usual_seconds();
        let usual = state.promise / (state.cost * seconds + state.generating);
        let (promise, cost) = (state.forecast.promise(vector), state.forecast.cost(vector));
        let least = if usual.is_finite() { usual * seconds } else { Forecast::usual_worth() };
        !self.drops_candidates || promise >= LEAST_WORTH * least * cost
    }

    pub fn choose(&self, state: &mut SchedulerState, vector: &[u32]) -> ConfigurationChoice {
        if !self.settings.ration {
            return ConfigurationChoice::default();
        }
        let generating = state.usual_generating();
        state.shares.next(&self.toolchain, self.compile_limit, state.forecast.cost(vector), generating, &state.novelty)
    }

    pub fn learn_from_dropped(&self, state: &mut SchedulerState, settings: &Settings, generating: Duration) {
        state.bandit.learn(&self.knobs, settings, 0.0, generating.as_secs_f64());
    }

    pub fn learn(&self, state: &mut SchedulerState, feedback: &Feedback<'_>) {
        let reward = state.novelty.reward(feedback);
        let (cost, charged) = state.shares.learn(&self.toolchain, feedback);
        state.bandit.learn(&self.knobs, feedback.settings, reward, charged + feedback.generating.as_secs_f64());
        state.programs += 1.0;
        state.generating += feedback.generating.as_secs_f64();
        state.promise += state.forecast.promise(feedback.vector);
        state.cost += state.forecast.cost(feedback.vector);
        state.forecast.learn(feedback.vector, cost, feedback.is_endless());
    }
}

impl Feedback<'_> {
    fn is_endless(&self) -> bool {
        self.findings.is_empty() && self.steps.iter().any(Step::is_endless)
    }
}
