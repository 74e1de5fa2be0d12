//! Where a program comes from.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Csmith reads only the low 32 bits of a seed.
pub type Seed = u32;

/// Seeds from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SeedRange {
    pub first: Seed,
    pub last: Seed,
}

impl FromStr for SeedRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(format!("`{text}` is no range of seeds: write it as 1-500, low to high, at most {}", Seed::MAX)),
        }
    }
}

impl TryFrom<String> for SeedRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<SeedRange> for String {
    fn from(range: SeedRange) -> Self {
        format!("{}-{}", range.first, range.last)
    }
}

/// Every `parts`-th program, starting at `part`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub part: u64,
    pub parts: u64,
}

impl Shard {
    const MOST_PARTS: u64 = 100_000;

    /// Where its program number `index` stands among all programs.
    pub fn place(self, index: u64) -> u64 {
        self.part + index * self.parts
    }

    pub fn share_of(self, programs: u64) -> u64 {
        programs.saturating_sub(self.part).div_ceil(self.parts)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { part: 0, parts: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(part, parts)| (part.trim().parse(), parts.trim().parse())) {
            Some((Ok(part), Ok(parts))) if part < parts && parts <= Self::MOST_PARTS => Ok(Self { part, parts }),
            _ => Err(format!(
                "`{text}` is no shard: write it as K/N, with K from 0 to N - 1 and N at most {}",
                Self::MOST_PARTS
            )),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.part, shard.parts)
    }
}

/// What `payoff` chose for one program. It is written out in full, so it means the same to every version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub seed: Seed,
    /// Csmith's options, the lines of its probability table, and the names of rewrites.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<String>,
    /// More flags for some configurations, by their numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<(usize, String)>,
}

impl Recipe {
    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(|setting| setting.starts_with('-')).flat_map(|setting| setting.split(' '))
    }

    pub fn table(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(|setting| setting.contains('=')).map(String::as_str)
    }

    pub fn has(&self, setting: &str) -> bool {
        self.settings.iter().any(|own| own == setting)
    }
}

/// What it takes, with the campaign's settings, to get a program's text again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Seed(Seed),
    Recipe(Box<Recipe>),
    /// A path within the corpus.
    File(String),
}

impl Origin {
    /// Two programs of one generator have the same name only if they are the same test.
    pub fn name(&self) -> String {
        match self {
            Self::Seed(seed) => seed.to_string(),
            Self::Recipe(recipe) => {
                let mut hasher = xxhash_rust::xxh3::Xxh3::new();
                let flags = recipe.flags.iter().map(|(_, flags)| flags);
                recipe.settings.iter().chain(flags).for_each(|words| hasher.update(words.as_bytes()));
                format!("{}_{:08x}", recipe.seed, hasher.digest() as u32)
            }
            Self::File(path) => path.clone(),
        }
    }

    pub fn seed(&self) -> Option<Seed> {
        match self {
            Self::Seed(seed) => Some(*seed),
            Self::Recipe(recipe) => Some(recipe.seed),
            Self::File(_) => None,
        }
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        if let Self::Recipe(recipe) = self { Some(recipe) } else { None }
    }
}
