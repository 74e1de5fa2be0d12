//! Where a test case comes from: what it takes, with the campaign's settings, to get it again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::compilers::ConfigurationId;
use crate::config::Seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Switch(bool),
    Number(u32),
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Switch(is_on) => is_on.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}

/// What was drawn for one case, by names that its generator gives a meaning.
pub type Settings = BTreeMap<String, Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Two cases of a campaign have the same name only if they are the same test. The store has a column for it.
    #[serde(skip)]
    pub name: String,
    pub generator: String,
    /// Of firstbug, where the generator is its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: Settings,
    /// More flags for some configurations.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub flags: BTreeMap<ConfigurationId, Vec<String>>,
    /// The name of the case that it was made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The parent's source, where that is a file which may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_source: Option<String>,
}

impl Origin {
    pub fn named(generator: &str, name: &str) -> Self {
        Self { name: name.into(), generator: generator.into(), ..Self::default() }
    }

    pub fn seeded(generator: &str, seed: Seed) -> Self {
        Self { seed: Some(seed), ..Self::named(generator, &seed.to_string()) }
    }

    /// Another test from the same seed.
    pub fn with_drawn(self, settings: Settings, flags: BTreeMap<ConfigurationId, Vec<String>>) -> Self {
        let drawn = serde_json::json!([settings, flags]).to_string();
        let name = format!("{}_{:08x}", self.name, xxhash_rust::xxh3::xxh3_64(drawn.as_bytes()) as u32);
        Self { name, settings, flags, ..self }
    }
}
