//! The settings of the orders.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Distance {
    Manhattan,
    Euclidean,
    Cosine,
}

/// Which features a vector has. Each includes the paper's token counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Features {
    /// Keywords and operators, as in the paper
    Plain,
    /// With the nesting of loops, structs, pointers and expressions
    Nesting,
    /// With pairs of neighbouring tokens
    Pairs,
    /// With the fixed-width type names
    Types,
    /// With all three
    Rich,
}

/// What an order does at a test that does not fit in the time left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BudgetRule {
    Skip,
    Stop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct OrderSettings {
    /// Unset: `payoff` for a campaign, and `tb-ar` for `order`.
    pub by: Option<String>,
    pub distance: Distance,
    pub pca: bool,
    pub variance: f64,
    /// Unset: plain counts for C files, and every column of stored vectors.
    pub features: Option<Features>,
    pub beam_width: usize,
    pub beam_samples: usize,
    #[serde(with = "humantime_serde")]
    pub iarp_limit: Duration,
    pub budget_rule: BudgetRule,
    #[serde(with = "humantime_serde")]
    pub solver_limit: Duration,
    pub cuckoo: CuckooSettings,
    pub genetic: GeneticSettings,
}

impl Default for OrderSettings {
    fn default() -> Self {
        Self {
            by: None,
            distance: Distance::Manhattan,
            pca: true,
            variance: 0.95,
            features: None,
            beam_width: 3,
            beam_samples: 10,
            iarp_limit: Duration::from_secs(600),
            budget_rule: BudgetRule::Skip,
            solver_limit: Duration::from_secs(3),
            cuckoo: CuckooSettings::default(),
            genetic: GeneticSettings::default(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CuckooSettings {
    pub nests: usize,
    pub generations: usize,
    /// p_a: the share of nests abandoned in each generation.
    pub abandon: f64,
    /// ω₁. Calls weigh the rest.
    pub coverage_weight: f64,
    /// α, the scale of a Lévy step.
    pub step: f64,
    /// β, the index of the Lévy distribution.
    pub levy_index: f64,
}

impl Default for CuckooSettings {
    fn default() -> Self {
        Self { nests: 30, generations: 50, abandon: 0.8, coverage_weight: 0.85, step: 1.0, levy_index: 1.5 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GeneticSettings {
    pub population: usize,
    pub generations: usize,
    pub elite: usize,
    pub crossover: f64,
    pub mutation: f64,
    pub addition: f64,
    pub deletion: f64,
}

impl Default for GeneticSettings {
    fn default() -> Self {
        Self {
            population: 30,
            generations: 50,
            elite: 2,
            crossover: 0.7,
            mutation: 0.1,
            addition: 0.02,
            deletion: 0.02,
        }
    }
}

/// The levers of `payoff` in an open-ended campaign.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PayoffSettings {
    /// Draws the generator's options for each program.
    pub swarm: bool,
    /// Learns which of them pay.
    pub bandit: bool,
    /// Gives functions and globals external linkage.
    pub rewrite: bool,
    /// Drops candidates that promise too little for their time.
    pub forecast: bool,
    /// Gives each program only some configurations, and cuts known hangs short.
    pub ration: bool,
    /// Adds random flags to each optimising configuration. By default only for firstbug's own generators.
    pub random_flags: Option<bool>,
}

impl Default for PayoffSettings {
    fn default() -> Self {
        Self { swarm: true, bandit: true, rewrite: true, forecast: true, ration: true, random_flags: None }
    }
}

impl OrderSettings {
    pub fn validate(&self) -> Result<()> {
        let (cuckoo, genetic) = (&self.cuckoo, &self.genetic);
        ensure!(self.variance > 0.0 && self.variance <= 1.0, "order.variance must be above 0 and at most 1");
        for (name, share) in [
            ("cuckoo.abandon", cuckoo.abandon),
            ("cuckoo.coverage-weight", cuckoo.coverage_weight),
            ("genetic.crossover", genetic.crossover),
            ("genetic.mutation", genetic.mutation),
            ("genetic.addition", genetic.addition),
            ("genetic.deletion", genetic.deletion),
        ] {
            ensure!((0.0..=1.0).contains(&share), "order.{name} must be from 0 to 1");
        }
        for (name, count, most) in [
            ("beam-width", self.beam_width, 1000),
            ("beam-samples", self.beam_samples, 10_000),
            ("cuckoo.nests", cuckoo.nests, 10_000),
            ("cuckoo.generations", cuckoo.generations, 1_000_000),
            ("genetic.population", genetic.population, 10_000),
            ("genetic.generations", genetic.generations, 1_000_000),
        ] {
            ensure!((1..=most).contains(&count), "order.{name} must be from 1 to {most}");
        }
        ensure!(genetic.elite <= genetic.population, "order.genetic.elite cannot exceed the population");
        ensure!(cuckoo.step > 0.0 && cuckoo.step.is_finite(), "order.cuckoo.step must be above 0");
        ensure!((0.3..2.0).contains(&cuckoo.levy_index), "order.cuckoo.levy-index must be at least 0.3 and below 2");
        Ok(())
    }
}
