//! How new a program was: by its bugs, its optimiser events and its place in text-vector space.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::Feedback;
use crate::compilers::ConfigurationId;

/// A new bug is worth this many programs of the usual distance, and a new event that many.
const BUG: f64 = 20.0;
const EVENT: f64 = 2.0;
const NEIGHBOURS: usize = 128;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Sightings {
    programs: u64,
    configurations: BTreeSet<ConfigurationId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Novelty {
    bugs: BTreeMap<String, Sightings>,
    /// The latest vectors, each with the distance that it had to its nearest.
    #[serde(skip)]
    recent: VecDeque<(Vec<f32>, f64)>,
    /// These are many, and a run meets the common ones again within seconds.
    #[serde(skip)]
    events: BTreeMap<String, u64>,
}

/// For the first sighting 1, and then quickly less.
fn rarity(sightings: u64) -> f64 {
    (sightings as f64).powi(-2)
}

impl Novelty {
    pub fn reward(&mut self, feedback: &Feedback<'_>) -> f64 {
        let mut reward = 0.0;
        for (bug, failing) in &feedback.findings {
            let seen = self.bugs.entry(bug.clone()).or_default();
            seen.programs += 1;
            seen.configurations.extend(*failing);
            reward += BUG * rarity(seen.programs);
        }
        for event in &feedback.events {
            let seen = self.events.entry((*event).into()).or_default();
            *seen += 1;
            // Until there is a past, every event is new.
            reward += if self.recent.len() > 8 { EVENT * rarity(*seen) } else { 0.0 };
        }
        // A compile that stops at an old bug shows no new one, and a program that never ends is not compared.
        let built = feedback.steps.iter().filter(|step| step.built()).count();
        let tested = if feedback.is_endless() { 0.0 } else { built as f64 / feedback.steps.len().max(1) as f64 };
        reward + tested * self.distance(feedback.vector)
    }

    /// To the nearest recent program, as a share of the usual. Square roots keep the commonest tokens from deciding.
    fn distance(&mut self, vector: &[u32]) -> f64 {
        let point: Vec<f32> = vector.iter().map(|count| (*count as f32).sqrt()).collect();
        let to = |other: &[f32]| point.iter().zip(other).map(|(one, other)| (one - other).abs()).sum::<f32>();
        let nearest = self.recent.iter().map(|(other, _)| f64::from(to(other))).reduce(f64::min).unwrap_or(0.0);
        if self.recent.len() == NEIGHBOURS {
            self.recent.pop_front();
        }
        self.recent.push_back((point, nearest));
        let usual = self.recent.iter().map(|(_, nearest)| nearest).sum::<f64>() / self.recent.len() as f64;
        if usual > 0.0 { nearest / usual } else { 1.0 }
    }

    pub fn rare_bugs(&self) -> f64 {
        self.bugs.values().map(|seen| 1.0 / seen.programs as f64).sum()
    }

    /// Good and Turing: the bugs that a configuration has yet to show go with those that it has shown only once.
    pub fn rare_bugs_of(&self, configuration: ConfigurationId) -> f64 {
        let own = self.bugs.values().filter(|seen| seen.configurations.contains(&configuration));
        own.map(|seen| 1.0 / seen.programs as f64).sum()
    }
}
