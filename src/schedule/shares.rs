//! Shares the time out between the configurations, and keeps hangs to their share of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Feedback;
use super::novelty::Novelty;
use crate::compilers::{ConfigurationId, Toolchain};
use crate::execute::ConfigurationChoice;
use crate::oracle::Step;

/// Rare bugs add at most this to a configuration's weight.
const MOST_ADDED: f64 = 2.0;
/// A program gets configurations until they repay its generating, and cost this many times what it takes to learn its
/// right output.
const FOR_JUDGING: f64 = 2.0;
/// The share of the time that may go to waiting for one configuration's hangs, once one of them is confirmed.
const KNOWN_HANGS: f64 = 0.02;
/// Past that share, a compile is given this many times its forecast.
const PATIENCE: f64 = 5.0;
const SHORTEST_CUT: Duration = Duration::from_millis(400);
/// For a configuration that has not been timed.
const FIRST_GUESS: f64 = 0.1;

/// The more passes a level runs, the more faults it can reach.
fn first_weight(level: &str) -> f64 {
    match level {
        "-O0" => 0.5,
        "-O3" => 2.0,
        _ => 1.0,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Usage {
    spent: f64,
    /// Forecasts for the programs that are under way.
    #[serde(skip)]
    booked: Vec<f64>,
    /// Of the steps that came to their end.
    steps: f64,
    seconds: f64,
    /// Spent waiting for its confirmed hangs.
    on_hangs: f64,
}

impl Usage {
    fn usual(&self) -> f64 {
        if self.steps > 0.0 { (self.seconds / self.steps).max(1e-4) } else { FIRST_GUESS }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shares {
    usages: Vec<Usage>,
    programs: f64,
    /// Spent on the interpreter, and on references that ran only because it had no answer.
    judging: f64,
}

impl Shares {
    fn total(&self) -> f64 {
        self.usages.iter().map(|usage| usage.spent).sum()
    }

    /// What the usual program's configurations cost.
    pub fn usual_seconds(&self) -> f64 {
        (self.total() + self.judging) / self.programs.max(1.0)
    }

    /// `cost` is the program's, as a multiple of the usual. `repaying` is the time that repays making one.
    pub fn next(
        &mut self,
        toolchain: &Toolchain,
        compile_limit: Duration,
        cost: f64,
        repaying: f64,
        novelty: &Novelty,
    ) -> ConfigurationChoice {
        self.usages.resize(toolchain.configurations.len(), Usage::default());
        let used = |id: ConfigurationId| {
            let usage = &self.usages[id.0];
            let base = first_weight(toolchain[id].level());
            (usage.spent + usage.booked.iter().sum::<f64>()) / (base + novelty.rare_bugs_of(id).min(MOST_ADDED))
        };
        let mut waiting: Vec<_> =
            toolchain.ids().filter(|id| toolchain[*id].under_test).map(|id| (used(id), id)).collect();
        waiting.sort_by(|one, other| one.0.total_cmp(&other.0));

        let enough = repaying + FOR_JUDGING * self.judging / self.programs.max(1.0);
        let (mut chosen, mut testing) = (Vec::new(), 0.0);
        for (_, id) in waiting {
            if !chosen.is_empty() && testing >= enough {
                break;
            }
            chosen.push(id);
            testing += self.usages[id.0].usual();
        }

        let (total, mut cut) = (self.total(), Vec::new());
        for &id in &chosen {
            let usage = &mut self.usages[id.0];
            let forecast = usage.usual() * cost;
            usage.booked.push(forecast);
            let limit = Duration::from_secs_f64(forecast * PATIENCE).max(SHORTEST_CUT);
            let is_reference = toolchain.groups.iter().any(|group| group.reference() == id);
            if usage.on_hangs > KNOWN_HANGS * total && limit < compile_limit && !is_reference {
                cut.push((id, limit));
            }
        }
        ConfigurationChoice {
            is_shared_out: true,
            left_out: toolchain.ids().filter(|id| !chosen.contains(id)).collect(),
            cut,
        }
    }

    /// Gives the program's cost as a multiple of the usual, and the seconds that it is charged with.
    pub fn learn(&mut self, toolchain: &Toolchain, feedback: &Feedback<'_>) -> (Option<f64>, f64) {
        self.usages.resize(toolchain.configurations.len(), Usage::default());
        self.programs += 1.0;
        for id in toolchain.ids().filter(|id| feedback.choice.has(*id)) {
            self.usages[id.0].booked.pop();
        }
        let has_hang = feedback.steps.iter().any(Step::is_hang);
        // Confirming an old bug again is a cost of the configurations that keep showing it.
        let failing: Vec<ConfigurationId> =
            feedback.findings.iter().flat_map(|(_, failing)| failing.iter().copied()).collect();
        let confirming = feedback.confirming.as_secs_f64();
        let (mut actual, mut usual, mut charged) = (0.0, 0.0, feedback.interpreting.as_secs_f64());
        self.judging += charged;
        for step in feedback.steps {
            let (usage, mut seconds) = (&mut self.usages[step.0.0], step.cpu().as_secs_f64());
            if step.is_hang() {
                if failing.contains(&step.0) {
                    usage.on_hangs += seconds + confirming / failing.len() as f64;
                }
                // A full wait would starve the configuration for long after.
                seconds = seconds.min(usage.usual() * PATIENCE);
            } else if step.built() && !step.is_endless() {
                (usage.steps, usage.seconds) = (usage.steps + 1.0, usage.seconds + seconds);
                (actual, usual) = (actual + seconds, usual + usage.usual());
            } else if failing.contains(&step.0) && !has_hang {
                seconds += confirming / failing.len() as f64;
            }
            let is_reference = toolchain.groups.iter().any(|group| group.reference() == step.0);
            if is_reference && !feedback.choice.has(step.0) {
                self.judging += seconds;
            } else {
                usage.spent += seconds;
            }
            charged += seconds;
        }
        ((usual > 0.0).then(|| actual / usual), charged)
    }
}
