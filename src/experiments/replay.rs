//! Runs the variants of one experiment.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Experiment, Variant};
use crate::config::{Features, OrderSettings};
use crate::metrics::{self, Detection, Score};
use crate::orders::{Order, Selections, Task};
use crate::random;
use crate::suite::{Budget, Suite};

pub struct Replayer<'a> {
    pub suite: &'a Suite,
    pub rng_seed: u64,
    /// Why the suite has no texts, if a variant that needs them is to be left out.
    pub no_texts: Option<String>,
    pub announce: &'a dyn Fn(&str),
    /// By the number of tests, and whether their coverage is coarse.
    selections: RefCell<HashMap<(usize, bool), Selections>>,
}

#[derive(Clone)]
pub struct Run {
    pub score: Score,
    pub detections: Vec<Option<Detection>>,
    pub tests_run: usize,
    pub steps: BTreeMap<&'static str, Duration>,
    /// How long it took to place how many tests.
    pub curve: Vec<(usize, Duration)>,
    /// The share of all units that its tests cover, if the suite has coverage.
    pub coverage: Option<f64>,
}

impl Run {
    pub fn ordering(&self) -> Duration {
        self.steps.values().sum()
    }

    /// Until the test that reveals a fault has ended, with the ordering.
    pub fn seconds_to(&self, detection: &Detection) -> f64 {
        (self.ordering() + detection.ends).as_secs_f64()
    }

    pub fn first_bug_seconds(&self) -> Option<f64> {
        self.score.first_bug_seconds.map(|seconds| seconds + self.ordering().as_secs_f64())
    }
}

/// One variant at one budget.
pub struct Arm<'a> {
    pub variant: &'a Variant,
    /// Its place in the experiment's list, and its value.
    pub budget: (usize, Option<Budget>),
    pub is_oracle: bool,
    pub runs: Vec<Run>,
}

impl Arm<'_> {
    pub fn budget_name(&self) -> String {
        self.budget.1.map(|budget| budget.to_string()).unwrap_or_default()
    }

    pub fn name(&self) -> String {
        let oracle = if self.is_oracle { " (oracle)" } else { "" };
        format!("{}{oracle} {}", self.variant.label, self.budget_name()).trim_end().into()
    }

    pub fn values(&self, value: impl Fn(&Run) -> Option<f64>) -> Vec<f64> {
        self.runs.iter().filter_map(value).collect()
    }
}

pub struct Results<'a> {
    pub suite: Cow<'a, Suite>,
    pub arms: Vec<Arm<'a>>,
    pub notes: Vec<String>,
}

impl<'a> Replayer<'a> {
    pub fn new(suite: &'a Suite, rng_seed: u64, announce: &'a dyn Fn(&str)) -> Self {
        Self { suite, rng_seed, no_texts: None, announce, selections: RefCell::default() }
    }

    pub(super) fn run(&self, experiment: &'a Experiment, base: &OrderSettings, repeats: usize) -> Result<Results<'a>> {
        let mut results = Results { suite: Cow::Borrowed(self.suite), arms: Vec::new(), notes: Vec::new() };
        if let Some(share) = experiment.share {
            let head: Vec<usize> = (0..(self.suite.len() as f64 * share).round() as usize).collect();
            results.suite = Cow::Owned(self.suite.only(&head));
            results.notes.push(format!("On the first {} tests.", head.len()));
        }
        let budgets: Vec<Option<Budget>> = if experiment.budgets.is_empty() {
            vec![None]
        } else {
            experiment.budgets.iter().copied().map(Some).collect()
        };
        for budget in budgets.into_iter().enumerate() {
            for variant in &experiment.variant {
                let (order, settings) = variant.resolve(base)?;
                let mut arm = Arm { variant, budget, is_oracle: order.needs.faults, runs: Vec::new() };
                let mut notes = Vec::new();
                if let Some(reason) = self.no_texts.as_ref().filter(|_| order.needs.texts) {
                    notes.push(format!("not run, as {reason}"));
                } else {
                    (self.announce)(&arm.name());
                    let seen = if variant.coarse {
                        Cow::Owned(results.suite.with_coarse_units())
                    } else {
                        Cow::Borrowed(&*results.suite)
                    };
                    let mut selections = self.selections.borrow_mut();
                    let selections = &*selections.entry((seen.len(), variant.coarse)).or_default();
                    for repeat in 0..repeats {
                        let rng = random::rng(self.rng_seed, repeat as u64);
                        let budget = budget.1.map(|budget| budget.of(seen.total_time()));
                        let task = Task { budget, selections: Some(selections), ..Task::new(&seen, &settings, rng) };
                        let run = match arm.runs.first().filter(|_| !order.draws) {
                            Some(first) => first.clone(),
                            None => replay(order, task, &results.suite, &mut notes)?,
                        };
                        arm.runs.push(run);
                    }
                }
                results.notes.extend(notes.iter().map(|note| format!("{}: {note}.", arm.name())));
                results.arms.extend(Some(arm).filter(|arm| !arm.runs.is_empty()));
            }
        }
        Ok(results)
    }
}

fn replay(order: &Order, task: Task<'_>, suite: &Suite, notes: &mut Vec<String>) -> Result<Run> {
    let (start, curve) = (Instant::now(), Mutex::new(Vec::new()));
    let progress = |placed: usize| curve.lock().unwrap_or_else(PoisonError::into_inner).push((placed, start.elapsed()));
    let mut task = Task { progress: &progress, ..task };
    let tests = order.apply(&mut task)?;
    let mut steps = BTreeMap::new();
    if order.needs.vectors {
        let is_plain = task.settings.features == Some(Features::Plain);
        steps.insert("vectorise", suite.vectorising[0] + if is_plain { Duration::ZERO } else { suite.vectorising[1] });
    }
    let vectorising: Duration = steps.values().sum();
    for (step, time) in &task.steps {
        *steps.entry(step).or_default() += *time;
    }
    *notes = task.notes;
    let total: Duration = steps.values().sum();
    let before = total - steps.get("order").copied().unwrap_or_default();
    let during = curve.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let during = during.into_iter().map(|(placed, time)| (placed, (vectorising + time).clamp(before, total)));
    let units = suite.coverage.names.len();
    Ok(Run {
        score: metrics::score(suite, &tests),
        detections: metrics::detections(suite, &tests),
        tests_run: tests.len(),
        curve: [(0, before)].into_iter().chain(during).chain([(suite.len(), total)]).collect(),
        steps,
        coverage: (units > 0).then(|| suite.coverage.reached_by(&tests) as f64 / units as f64),
    })
}
