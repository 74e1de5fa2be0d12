//! Draws each knob's setting, leaning towards those whose programs brought more novelty for each second.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::knobs::Knob;
use crate::model::{Recipe, Rng};

/// The seconds at the usual rate that each setting starts with, so that one lucky program moves little.
const PRIOR_SECONDS: f64 = 8.0;
/// No setting gets more than this many times its prior weight, or less than its inverse: a bug may need any of them.
const MOST_LEAN: f64 = 3.0;
const GREED: i32 = 3;
/// What was novel an hour ago is not now. The past loses half of its weight in about 700 programs.
const MEMORY: f64 = 0.999;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Account {
    reward: f64,
    seconds: f64,
}

impl Account {
    fn add(&mut self, reward: f64, seconds: f64) {
        *self = Self { reward: self.reward * MEMORY + reward, seconds: self.seconds * MEMORY + seconds };
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bandit {
    all: Account,
    /// By a knob's name, and then by the setting.
    settings: BTreeMap<String, BTreeMap<String, Account>>,
}

impl Bandit {
    fn lean(&self, knob: &Knob, setting: &str) -> f64 {
        let usual = self.all.reward / self.all.seconds;
        match self.settings.get(knob.name).and_then(|settings| settings.get(setting)).filter(|_| usual > 0.0) {
            Some(own) => ((own.reward / usual + PRIOR_SECONDS) / (own.seconds + PRIOR_SECONDS)).powi(GREED),
            None => 1.0,
        }
        .clamp(1.0 / MOST_LEAN, MOST_LEAN)
    }

    pub fn draw(&self, knob: &Knob, rng: &mut Rng) -> &'static str {
        let weight = |(setting, prior): &(&str, u8)| f64::from(*prior) * self.lean(knob, setting);
        knob.settings.choose_weighted(rng, weight).map_or("", |(setting, _)| setting)
    }

    pub fn learn(&mut self, knobs: &[Knob], recipe: &Recipe, reward: f64, seconds: f64) {
        self.all.add(reward, seconds);
        for knob in knobs {
            let (accounts, drawn) = (self.settings.entry(knob.name.into()).or_default(), knob.setting_in(recipe));
            for (setting, _) in &knob.settings {
                let share = f64::from(*setting == drawn);
                accounts.entry((*setting).into()).or_default().add(reward * share, seconds * share);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leans_towards_what_pays_for_each_second_and_drops_nothing() {
        let knobs = [Knob { name: "divs", settings: vec![("", 1), ("--no-divs", 1)] }];
        let (mut bandit, mut rng) = (Bandit::default(), crate::model::rng(1, 0));
        let mut without_divs = 0;
        for round in 0..2000 {
            let setting = bandit.draw(&knobs[0], &mut rng);
            let recipe = Recipe { settings: vec![setting.into()], ..Recipe::default() };
            // The default brings twice as much, in ten times the time.
            let (reward, seconds) = if setting.is_empty() { (2.0, 1.0) } else { (1.0, 0.1) };
            bandit.learn(&knobs, &recipe, reward, seconds);
            without_divs += usize::from(round >= 1000 && !setting.is_empty());
        }
        assert!((850..940).contains(&without_divs), "{without_divs}");
    }
}
