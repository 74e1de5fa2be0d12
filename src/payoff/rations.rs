//! Shares the time out between the configurations, and keeps hangs to their share of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Lesson;
use super::novelty::Novelty;
use crate::model::{Ration, Step};
use crate::toolchain::Toolchain;

/// Every configuration's weight starts at 1, or at this without optimisation. Rare bugs add to it, up to the most.
const UNOPTIMISED: f64 = 0.5;
const MOST_ADDED: f64 = 2.0;
/// A program gets configurations until they cost this many times its generating, and that many times its reference.
const FOR_GENERATING: f64 = 8.0;
const FOR_A_REFERENCE: f64 = 2.0;
/// The share of the time that may go to waiting for hangs: of any configuration, and of one that has hung before.
const HANGS: f64 = 0.1;
const KNOWN_HANGS: f64 = 0.02;
/// Past that share, a compile is given this many times its forecast.
const PATIENCE: f64 = 5.0;
const SHORTEST_CUT: Duration = Duration::from_millis(400);
/// For a configuration that has not been timed.
const FIRST_GUESS: f64 = 0.1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    spent: f64,
    /// Forecasts for the programs that are under way.
    #[serde(skip)]
    booked: Vec<f64>,
    /// Of the steps that came to their end.
    steps: f64,
    seconds: f64,
    has_hung: bool,
}

impl Ledger {
    fn usual(&self) -> f64 {
        if self.steps > 0.0 { (self.seconds / self.steps).max(1e-4) } else { FIRST_GUESS }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rations {
    ledgers: Vec<Ledger>,
    programs: f64,
    on_hangs: f64,
}

impl Rations {
    fn total(&self) -> f64 {
        self.ledgers.iter().map(|ledger| ledger.spent).sum()
    }

    /// What the usual program's ration costs.
    pub fn usual_seconds(&self) -> f64 {
        self.total() / self.programs.max(1.0)
    }

    /// `cost` is the program's, as a multiple of the usual. `generating` is the usual time to make one.
    pub fn next(&mut self, toolchain: &Toolchain, cost: f64, generating: f64, novelty: &Novelty) -> Ration {
        let configurations = &toolchain.configurations;
        self.ledgers.resize(configurations.len(), Ledger::default());
        let used = |index: usize| {
            let ledger = &self.ledgers[index];
            let base = if configurations[index].level() == "-O0" { UNOPTIMISED } else { 1.0 };
            (ledger.spent + ledger.booked.iter().sum::<f64>()) / (base + novelty.rare_bugs_of(index).min(MOST_ADDED))
        };
        let mut waiting: Vec<(f64, usize)> = (0..configurations.len())
            .filter(|index| configurations[*index].under_test)
            .map(|index| (used(index), index))
            .collect();
        waiting.sort_by(|one, other| one.0.total_cmp(&other.0));

        let (mut chosen, mut enough, mut testing) = (Vec::new(), FOR_GENERATING * generating, 0.0);
        for (_, index) in waiting {
            if !chosen.is_empty() && testing >= enough {
                break;
            }
            let reference = toolchain.group_of(index).map(|group| group.members[0]);
            if let Some(reference) = reference.filter(|reference| !chosen.contains(reference)) {
                chosen.push(reference);
                enough += FOR_A_REFERENCE * self.ledgers[reference].usual();
            }
            if reference != Some(index) {
                chosen.push(index);
                testing += self.ledgers[index].usual();
            }
        }

        let (total, mut cut) = (self.total(), Vec::new());
        for &index in &chosen {
            let ledger = &mut self.ledgers[index];
            let forecast = ledger.usual() * cost;
            ledger.booked.push(forecast);
            let limit = Duration::from_secs_f64(forecast * PATIENCE).max(SHORTEST_CUT);
            let share = if ledger.has_hung { KNOWN_HANGS } else { HANGS };
            let is_reference = toolchain.groups.iter().any(|group| group.members[0] == index);
            if self.on_hangs > share * total && limit < toolchain.limits.compile && !is_reference {
                cut.push((index, limit));
            }
        }
        Ration { left_out: (0..configurations.len()).filter(|index| !chosen.contains(index)).collect(), cut }
    }

    /// Gives the program's cost as a multiple of the usual, and the seconds that it is charged with.
    pub fn learn(&mut self, toolchain: &Toolchain, lesson: &Lesson<'_>) -> (Option<f64>, f64) {
        self.ledgers.resize(toolchain.configurations.len(), Ledger::default());
        self.programs += 1.0;
        for index in (0..self.ledgers.len()).filter(|index| lesson.ration.has(*index)) {
            self.ledgers[index].booked.pop();
        }
        let has_hang = lesson.steps.iter().any(Step::is_hang);
        // Confirming an old bug again is a cost of the configurations that keep showing it.
        let failing: Vec<usize> = lesson.findings.iter().flat_map(|(_, failing)| failing.iter().copied()).collect();
        let confirming = lesson.confirming.as_secs_f64();
        self.on_hangs += if has_hang { confirming } else { 0.0 };
        let (mut actual, mut usual, mut charged) = (0.0, 0.0, 0.0);
        for step in lesson.steps {
            let (ledger, mut seconds) = (&mut self.ledgers[step.0], step.cpu().as_secs_f64());
            if step.is_hang() {
                // A full wait would starve the configuration for long after.
                (ledger.has_hung, self.on_hangs) = (true, self.on_hangs + seconds);
                seconds = seconds.min(ledger.usual() * PATIENCE);
            } else if step.built() && !step.is_endless() {
                (ledger.steps, ledger.seconds) = (ledger.steps + 1.0, ledger.seconds + seconds);
                (actual, usual) = (actual + seconds, usual + ledger.usual());
            } else if failing.contains(&step.0) && !has_hang {
                seconds += confirming / failing.len() as f64;
            }
            ledger.spent += seconds;
            charged += seconds;
        }
        ((usual > 0.0).then(|| actual / usual), charged)
    }
}
