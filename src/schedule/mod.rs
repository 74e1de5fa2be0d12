//! Steers an open-ended campaign towards the most new bugs for each CPU second: what to generate, which candidates to
//! keep, and which configurations each gets. It learns only from programs that have run, and does no I/O.

mod allocation;
mod bandit;
mod flags;
mod forecast;
mod novelty;
mod shares;

use std::collections::BTreeMap;
use std::time::Duration;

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

pub use allocation::next_generator;
pub use flags::RandomFlags;
pub use forecast::Forecast;

/// The most candidates for one program. The last is kept whatever it is.
pub const CANDIDATES: u64 = 4;
/// A candidate goes if it promises less than this share of what the campaign gets for a second.
const LEAST_WORTH: f64 = 0.6;
/// A candidate is given this many times the usual time to generate.
const PATIENCE: f64 = 6.0;
const FIRST_GUESS_AT_GENERATING: f64 = 0.06;
/// A program gets configurations until they cost this many times its generating. One that costs next to nothing to make
/// should not take more than a few hundredths of the time either.
const FOR_GENERATING: f64 = 8.0;
const FOR_BUILT_IN_GENERATING: f64 = 24.0;

/// All that has been learnt, by the name of each generator. The store keeps it between runs.
pub type SchedulerState = BTreeMap<String, GeneratorState>;

/// What has been learnt of one generator's programs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GeneratorState {
    bandit: Bandit,
    forecast: Forecast,
    novelty: Novelty,
    shares: Shares,
    programs: f64,
    generating: f64,
    /// All the CPU time of its programs.
    seconds: f64,
    /// Programs that have been drawn and have not run.
    #[serde(skip)]
    under_way: f64,
    /// Sums of the forecasts for the programs that have run.
    promise: f64,
    cost: f64,
}

impl GeneratorState {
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

/// Plans the programs of one generator.
pub struct Planner {
    settings: PayoffSettings,
    toolchain: Toolchain,
    compile_limit: Duration,
    /// Whether candidates are dropped by their forecast.
    drops_candidates: bool,
    knobs: Vec<Knob>,
    is_built_in: bool,
    /// For each configuration. Empty if none are drawn.
    flags: Vec<RandomFlags>,
}

impl Planner {
    pub fn new(config: &Config, generator: &dyn Generator, toolchain: Toolchain, flags: Vec<RandomFlags>) -> Self {
        Self {
            settings: config.payoff.clone(),
            toolchain,
            compile_limit: config.limits.compile,
            drops_candidates: config.payoff.forecast && generator.properties().can_be_forecast,
            knobs: generator.knobs(&config.payoff),
            is_built_in: generator.properties().is_built_in,
            flags,
        }
    }

    /// Settings and flags for the seed of `plain`.
    pub fn draw(&self, state: &GeneratorState, plain: Origin, rng: &mut Rng) -> Origin {
        let unlearnt = Bandit::default();
        let bandit = if self.settings.bandit { &state.bandit } else { &unlearnt };
        let drawn = self.knobs.iter().filter_map(|knob| bandit.draw(knob, rng).setting);
        let settings = drawn.map(|(name, value)| (name.into(), value)).collect();
        let mix = |(id, flags): (ConfigurationId, &RandomFlags)| {
            Some((id, flags.draw(rng))).filter(|(_, mix)| !mix.is_empty())
        };
        plain.with_drawn(settings, self.toolchain.ids().zip(&self.flags).filter_map(mix).collect())
    }

    /// How long a candidate may take to generate. A few take a hundred times the usual.
    pub fn patience(&self, state: &GeneratorState) -> Option<Duration> {
        let limit = Duration::from_secs_f64(PATIENCE * state.usual_generating());
        self.drops_candidates.then_some(limit)
    }

    /// What it cost to make is spent either way, so only its test counts against it: Charnov's marginal value theorem.
    pub fn is_worth_testing(&self, state: &GeneratorState, vector: &[u32]) -> bool {
        let seconds = state.shares.usual_seconds();
        let usual = state.promise / (state.cost * seconds + state.generating);
        let (promise, cost) = (state.forecast.promise(vector), state.forecast.cost(vector));
        let least = if usual.is_finite() { usual * seconds } else { Forecast::usual_worth() };
        !self.drops_candidates || promise >= LEAST_WORTH * least * cost
    }

    pub fn choose(&self, state: &mut GeneratorState, vector: &[u32]) -> ConfigurationChoice {
        if !self.settings.ration {
            return ConfigurationChoice::default();
        }
        let repaying =
            state.usual_generating() * if self.is_built_in { FOR_BUILT_IN_GENERATING } else { FOR_GENERATING };
        state.shares.next(&self.toolchain, self.compile_limit, state.forecast.cost(vector), repaying, &state.novelty)
    }

    pub fn learn_from_dropped(&self, state: &mut GeneratorState, settings: &Settings, generating: Duration) {
        state.bandit.learn(&self.knobs, settings, 0.0, generating.as_secs_f64());
    }

    pub fn learn(&self, state: &mut GeneratorState, feedback: &Feedback<'_>) {
        let reward = state.novelty.reward(feedback);
        let (cost, charged) = state.shares.learn(&self.toolchain, feedback);
        state.bandit.learn(&self.knobs, feedback.settings, reward, charged + feedback.generating.as_secs_f64());
        (state.programs, state.under_way) = (state.programs + 1.0, (state.under_way - 1.0).max(0.0));
        let testing: Duration = feedback.steps.iter().map(Step::cpu).sum();
        state.seconds += (feedback.generating + feedback.interpreting + testing + feedback.confirming).as_secs_f64();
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
