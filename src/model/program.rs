use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Behaviour;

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

/// Bytes in an `int` and in a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    pub int: u8,
    pub pointer: u8,
}

impl Sizes {
    pub const X86_64: Self = Self { int: 4, pointer: 8 };
}

/// What it takes, with the campaign's settings, to get a program's text again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Seed(Seed),
    /// A path within the corpus.
    File(String),
}

impl Origin {
    pub fn name(&self) -> String {
        match self {
            Self::Seed(seed) => seed.to_string(),
            Self::File(path) => path.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub text: Vec<u8>,
    /// Where its `#include "…"` files are.
    pub include: Vec<PathBuf>,
    /// What it is known to do, and under which ABI. That stands in for a reference.
    pub known: Option<(String, Behaviour)>,
    /// A `csmith.h` to put beside it.
    pub csmith_header: Option<String>,
}

impl Program {
    /// The files that a text's `#include` lines name.
    pub fn included(text: &[u8]) -> impl Iterator<Item = &str> {
        memchr::memmem::find_iter(text, b"include").filter_map(|at| {
            let name = text[at + "include".len()..].trim_ascii_start();
            let name = name.strip_prefix(b"\"").or(name.strip_prefix(b"<"))?;
            let end = name.iter().take(4096).position(|byte| b"\">\n".contains(byte))?;
            text[..at].trim_ascii_end().ends_with(b"#").then(|| str::from_utf8(&name[..end]).ok())?
        })
    }

    /// The same surroundings with another text.
    pub fn with_text(&self, text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), include: self.include.clone(), ..Self::default() }
    }
}
