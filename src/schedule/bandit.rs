//! Draws each knob's setting, leaning towards those whose programs brought more novelty for each second.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::case::Settings;
use crate::generate::{Choice, Knob};
use crate::random::Rng;

/// The seconds at the usual rate that each setting starts with, so that one lucky program moves little.
const PRIOR_SECONDS: f64 = 8.0;
/// No setting gets more than this many times its prior weight, or less than its inverse: a bug may need any of them.
const MOST_LEAN: f64 = 3.0;
const GREED: i32 = 3;
/// What was novel an hour ago is not now. The past loses half of its weight in about 700 programs.
const MEMORY: f64 = 0.999;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Returns {
    reward: f64,
    seconds: f64,
}

impl Returns {
    fn add(&mut self, reward: f64, seconds: f64) {
        *self = Self { reward: self.reward * MEMORY + reward, seconds: self.seconds * MEMORY + seconds };
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bandit {
    all: Returns,
    /// By a knob's name, and then by the choice's label.
    settings: BTreeMap<String, BTreeMap<String, Returns>>,
}

impl Bandit {
    fn lean(&self, knob: &Knob, choice: &Choice) -> f64 {
        let usual = self.all.reward / self.all.seconds;
        match self.settings.get(knob.name).and_then(|settings| settings.get(&choice.label())).filter(|_| usual > 0.0) {
            Some(own) => ((own.reward / usual + PRIOR_SECONDS) / (own.seconds + PRIOR_SECONDS)).powi(GREED),
            None => 1.0,
        }
        .clamp(1.0 / MOST_LEAN, MOST_LEAN)
    }

    pub fn draw(&self, knob: &Knob, rng: &mut Rng) -> Choice {
        let weight = |choice: &Choice| f64::from(choice.weight) * self.lean(knob, choice);
        *knob.choices.choose_weighted(rng, weight).unwrap_or(&knob.choices[0])
    }

    pub fn learn(&mut self, knobs: &[Knob], settings: &Settings, reward: f64, seconds: f64) {
        self.all.add(reward, seconds);
        for knob in knobs {
            let (returns, drawn) = (self.settings.entry(knob.name.into()).or_default(), knob.choice_in(settings));
            for choice in knob.choices {
                let share = f64::from(choice == drawn);
                returns.entry(choice.label()).or_default().add(reward * share, seconds * share);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Value;

    #[test]
    fn it_leans_towards_what_pays_for_each_second_and_drops_nothing() {
        const CHOICES: [Choice; 2] =
            [Choice { setting: None, weight: 1 }, Choice { setting: Some(("divs", Value::Switch(false))), weight: 1 }];
        let knobs = [Knob { name: "divs", choices: &CHOICES }];
        let (mut bandit, mut rng) = (Bandit::default(), crate::random::rng(1, 0));
        let mut without_divs = 0;
        for round in 0..2000 {
            let setting = bandit.draw(&knobs[0], &mut rng).setting;
            let settings = setting.iter().map(|(name, value)| (name.to_string(), *value)).collect();
            // The default brings twice as much, in ten times the time.
            let (reward, seconds) = if setting.is_none() { (2.0, 1.0) } else { (1.0, 0.1) };
            bandit.learn(&knobs, &settings, reward, seconds);
            without_divs += usize::from(round >= 1000 && setting.is_some());
        }
        assert!((850..940).contains(&without_divs), "{without_divs}");
    }
}
