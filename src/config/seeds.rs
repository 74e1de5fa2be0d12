//! Which seeds a campaign has, and which part of them is this machine's.

use std::fmt::{Display, Formatter};
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

pub type Seed = u64;

/// Seeds from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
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
            _ => Err(format!("`{text}` is no range of seeds: write it as 1-500, low to high")),
        }
    }
}

impl Display for SeedRange {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}-{}", self.first, self.last)
    }
}

/// Every `parts`-th program, starting at `part`.
#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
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

impl Display for Shard {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.part, self.parts)
    }
}
