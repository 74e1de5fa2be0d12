//! Connects `payoff`'s planner to the workers of an open-ended campaign.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::task::TestRecord;
use crate::case::Origin;
use crate::compilers::Configuration;
use crate::config::Config;
use crate::execute::{ConfigurationChoice, Goal, Subject};
use crate::generate::{Generator, Generators};
use crate::process::{Runner, RunnerPool};
use crate::random;
use crate::schedule::{self, Feedback, GeneratorState, Planner, RandomFlags, SchedulerState};
use crate::store::{Generated, Queued};

/// The streams of the campaign's seed that draw settings start here, far from those that order batches.
const SETTINGS_STREAMS: u64 = 1 << 62;

/// Unlike `-march=native`, these mean the same on the machine of whoever reads the report.
const X86_LEVELS: [&str; 2] = ["-march=x86-64-v3", "-march=x86-64-v4"];

pub struct Scheduling {
    /// In the order of the generators, each with that one's name.
    planners: Vec<(&'static str, Planner)>,
    state: Mutex<SchedulerState>,
    rng_seed: u64,
}

impl Scheduling {
    /// `probe` is a small valid program, with the campaign's compilers.
    pub fn new(
        config: &Config,
        generators: &Generators,
        probe: Subject<'_>,
        state: SchedulerState,
        runners: &mut RunnerPool,
    ) -> Result<Self> {
        let gets_flags =
            |generator: &dyn Generator| config.payoff.random_flags.unwrap_or(generator.properties().is_built_in);
        let any_gets_flags = generators.iter().any(|(_, generator)| gets_flags(generator));
        let flags = if any_gets_flags { accepted_flags(probe, runners)? } else { Vec::new() };
        let planner = |(name, generator)| {
            let flags = if gets_flags(generator) { flags.clone() } else { Vec::new() };
            (name, Planner::new(config, generator, probe.toolchain.clone(), flags))
        };
        let planners = generators.iter().map(planner).collect();
        Ok(Self { planners, state: Mutex::new(state), rng_seed: config.rng_seed.unwrap_or_default() })
    }

    pub fn state(&self) -> MutexGuard<'_, SchedulerState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With the planner and the state of the origin's generator.
    fn plan<Plan>(&self, origin: &Origin, plan: impl FnOnce(&Planner, &mut GeneratorState) -> Plan) -> Plan {
        let (name, planner) =
            self.planners.iter().find(|(name, _)| *name == origin.generator).unwrap_or(&self.planners[0]);
        plan(planner, self.state().entry((*name).into()).or_default())
    }

    /// Its place among the generators.
    pub fn next_generator(&self) -> usize {
        schedule::next_generator(&self.planners, &mut self.state())
    }

    /// Settings for the seed of `plain`, and how long generating with them may take.
    pub fn draw(&self, plain: Origin) -> (Origin, Option<Duration>) {
        let mut rng = random::rng(self.rng_seed, SETTINGS_STREAMS.wrapping_add(plain.seed.unwrap_or_default()));
        self.plan(&plain, |planner, state| (planner.draw(state, plain.clone(), &mut rng), planner.patience(state)))
    }

    pub fn is_worth_testing(&self, candidate: &Generated) -> bool {
        self.plan(&candidate.origin, |planner, state| planner.is_worth_testing(state, &candidate.vector))
    }

    /// A candidate that was dropped is a cost of its settings.
    pub fn drop_candidate(&self, Generated { origin, generating, .. }: &Generated) {
        self.plan(origin, |planner, state| planner.learn_from_dropped(state, &origin.settings, *generating));
    }

    pub fn choose(&self, queued: &Queued) -> ConfigurationChoice {
        self.plan(&queued.origin, |planner, state| planner.choose(state, &queued.vector))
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
        self.plan(&record.queued.origin, |planner, state| planner.learn(state, &feedback));
    }
}

/// For each configuration. One that does not optimise, or is not under test, gets none.
fn accepted_flags(subject: Subject<'_>, runners: &mut RunnerPool) -> Result<Vec<RandomFlags>> {
    // A compiler takes the same flags at every level.
    let compiler = |one: &Configuration| {
        let words = one.argv.iter().filter(|word| !word.starts_with("-O")).cloned();
        (one.under_test && one.level() != "-O0").then(|| (Vec::from_iter(words), one.runs.clone()))
    };
    let configurations = &subject.toolchain.configurations;
    let is_first = |(place, one): &(usize, &Configuration)| {
        compiler(one).is_some() && configurations[..*place].iter().all(|earlier| compiler(earlier) != compiler(one))
    };
    let firsts: Vec<&Configuration> = configurations.iter().enumerate().filter(is_first).map(|(_, one)| one).collect();
    let accepted = runners.map(&firsts, |runner, configuration| flags_of(runner, subject, configuration))?;
    let own = |one: &Configuration| firsts.iter().position(|first| compiler(first) == compiler(one));
    Ok(configurations.iter().map(|one| own(one).map(|place| accepted[place].clone()).unwrap_or_default()).collect())
}

fn flags_of(runner: &mut Runner, subject: Subject<'_>, configuration: &Configuration) -> Result<RandomFlags> {
    let rules = configuration.rules();
    let mut tuning: Vec<&str> = rules.optimisation_flags().split_whitespace().chain(rules.checking_flag()).collect();
    let mut accepts =
        |flags: &[&str]| anyhow::Ok(subject.observe(runner, &configuration.with(flags), Goal::Compile)?.result.built());
    if !tuning.is_empty() && !accepts(&tuning)? {
        let accepted =
            tuning.into_iter().filter_map(|flag| accepts(&[flag]).map(|yes| yes.then_some(flag)).transpose());
        tuning = accepted.collect::<Result<_>>()?;
    }
    let checking = tuning.pop_if(|last| Some(*last) == rules.checking_flag());

    let is_for_this_machine = configuration.runs.is_some() && !configuration.is_emulated();
    let is_open =
        is_for_this_machine && !tuning.is_empty() && !configuration.argv.iter().any(|word| word.starts_with("-m"));
    let mut works = |flag: &str| {
        let argv = configuration.with(&[flag]).argv;
        anyhow::Ok(
            is_open && subject.toolchain.variant(runner, configuration, &argv, subject.settings.memory)?.is_some(),
        )
    };
    let mut architectures = Vec::new();
    // Each level has all the instructions of those below it.
    for highest in (0..X86_LEVELS.len()).rev().filter(|_| configuration.architecture() == "x86") {
        if works(X86_LEVELS[highest])? {
            architectures = X86_LEVELS[..=highest].to_vec();
            break;
        }
    }
    if architectures.is_empty() && works("-march=native")? {
        architectures.push("-march=native");
    }
    Ok(RandomFlags { tuning, architectures, checking })
}
