//! One compiler with one set of flags, as it was probed.

use serde::{Deserialize, Serialize};

use super::family::{self, Family};
use super::shell_words;
use crate::config::Sizes;

/// A configuration's place in its build's toolchain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ConfigurationId(pub usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    /// As the user wrote it.
    pub label: String,
    /// With absolute paths, as jobs run in scratch folders.
    pub argv: Vec<String>,
    pub family: String,
    /// The first line of `--version`.
    pub version: String,
    /// The target triple.
    pub target: String,
    pub sizes: Sizes,
    /// `None` if it is judged on its compile alone.
    pub runs: Option<Runnable>,
    /// False for a reference that firstbug added.
    pub under_test: bool,
    /// Some of its flags were drawn at random, and have not been probed together.
    #[serde(skip)]
    pub has_drawn_flags: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Runnable {
    /// What the probe printed: sizes, alignments and signs. Outputs are compared only where this is equal.
    pub abi: String,
    /// `None` for the compiler's own driver.
    pub linker: Option<Vec<String>>,
    pub emulator: Vec<String>,
}

impl Configuration {
    pub fn rules(&self) -> &'static dyn Family {
        family::named(&self.family)
    }

    pub fn is_emulated(&self) -> bool {
        self.runs.as_ref().is_some_and(|runs| !runs.emulator.is_empty())
    }

    /// The last `-O` flag.
    pub fn level(&self) -> &str {
        match self.argv.iter().rfind(|word| word.starts_with("-O")).map(String::as_str) {
            None => "-O0",
            Some("-O") => "-O1",
            Some(level) => level,
        }
    }

    /// The processor family, as it appears in a signature.
    pub fn architecture(&self) -> &str {
        match self.target.split('-').next().unwrap_or_default() {
            "x86_64" | "i386" | "i486" | "i586" | "i686" => "x86",
            other => other,
        }
    }

    /// Equal for configurations whose binaries must behave alike.
    pub fn abi(&self) -> Option<String> {
        let words = [self.architecture().to_owned(), self.runs.as_ref()?.abi.clone()];
        Some([&words[..], &self.source_flags()].concat().join(" "))
    }

    /// "14.0.6", from the version line.
    pub fn version_number(&self) -> &str {
        let is_number = |word: &&str| word.contains('.') && word.starts_with(|first: char| first.is_ascii_digit());
        let after_brackets = self.version.split_once(") ").map_or("", |(_, rest)| rest);
        let after_word = self.version.split_once("version ").map_or("", |(_, rest)| rest);
        let word = [after_word, after_brackets, &self.version].iter().find_map(|text| text.split(' ').find(is_number));
        word.and_then(|word| word.split(['-', '+', '~']).next()).unwrap_or("unknown")
    }

    pub fn major_version(&self) -> u32 {
        self.version_number().split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0)
    }

    /// The same compiler with more flags.
    pub fn with<Flag: AsRef<str>>(&self, flags: &[Flag]) -> Self {
        let mut extended = self.clone();
        for flag in flags.iter().map(Flag::as_ref) {
            extended.argv.push(flag.into());
            extended.label = format!("{} {}", extended.label, shell_words(&[flag]));
        }
        extended
    }

    /// The same, linked by its own driver.
    pub fn linking_itself(mut self) -> Self {
        if let Some(runs) = &mut self.runs {
            runs.linker = None;
        }
        self
    }
}
