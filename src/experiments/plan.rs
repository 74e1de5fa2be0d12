//! What to replay: from a plan file, or from the flags of `compare`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::config::{OrderSettings, parse_toml, with_overrides};
use crate::orders::{self, Order};
use crate::suite::Budget;

const MOST_REPEATS: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub title: String,
    #[serde(default)]
    pub note: String,
    pub repeats: usize,
    pub experiment: Vec<Experiment>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Experiment {
    /// Its folder.
    pub name: String,
    pub title: String,
    pub note: String,
    pub budgets: Vec<Budget>,
    /// Uses only this share of the suite, from its start.
    pub share: Option<f64>,
    /// The tables and plots to put in the summary. All are written to the folder.
    pub show: Vec<String>,
    pub variant: Vec<Variant>,
    /// The t-tests. Default: the first variant against each other.
    pub pair: Vec<Pair>,
}

#[derive(Default, Deserialize)]
pub struct Variant {
    pub label: String,
    /// Cuts each unit's name at its first colon: files for functions, passes for events.
    #[serde(default)]
    pub coarse: bool,
    /// Columns to print beside ours, with one value for each budget.
    #[serde(default)]
    pub published: BTreeMap<String, Vec<String>>,
    /// Any keys of the config's `[order]`.
    #[serde(flatten)]
    pub settings: toml::Table,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub labels: [String; 2],
    /// One value for each budget.
    #[serde(default)]
    pub published: Vec<String>,
}

impl Plan {
    pub fn from_file(path: &Path) -> Result<Self> {
        parse_toml(path)
    }

    /// Every variant's order and settings, which shows that the plan can be carried out.
    pub fn resolve(&self, base: &OrderSettings) -> Result<Vec<(&'static Order, OrderSettings)>> {
        ensure!((1..=MOST_REPEATS).contains(&self.repeats), "repeats must be from 1 to {MOST_REPEATS}");
        for (number, experiment) in self.experiment.iter().enumerate() {
            let name = &experiment.name;
            ensure!(
                name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
                    && self.experiment[..number].iter().all(|earlier| earlier.name != *name),
                "each experiment needs a name of its own, in letters, digits and dashes; `{name}` is not one"
            );
            ensure!(
                experiment.share.is_none_or(|share| share > 0.0 && share <= 1.0),
                "`share` must be above 0 and at most 1"
            );
            for label in experiment.pair.iter().flat_map(|pair| &pair.labels) {
                ensure!(
                    experiment.variant.iter().any(|variant| variant.label == *label),
                    "no variant is labelled `{label}`"
                );
            }
        }
        self.experiment.iter().flat_map(|experiment| &experiment.variant).map(|variant| variant.resolve(base)).collect()
    }
}

impl Experiment {
    pub fn shows(&self, name: &str) -> bool {
        self.show.is_empty() || self.show.iter().any(|shown| shown == name)
    }

    pub fn pairs(&self) -> Vec<Pair> {
        if !self.pair.is_empty() {
            return self.pair.clone();
        }
        let against_first = |other: &Variant| Pair {
            labels: [self.variant[0].label.clone(), other.label.clone()],
            published: Vec::new(),
        };
        self.variant.iter().skip(1).map(against_first).collect()
    }
}

impl Variant {
    pub fn resolve(&self, base: &OrderSettings) -> Result<(&'static Order, OrderSettings)> {
        let resolve = || {
            let settings = with_overrides(base, &self.settings)?;
            settings.validate()?;
            anyhow::Ok((orders::chosen(&settings)?, settings))
        };
        resolve().with_context(|| format!("cannot replay `{}`", self.label))
    }
}
