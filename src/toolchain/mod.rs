//! Finds the compilers, probes each configuration, and knows the commands that build with it.

mod command;
pub mod discover;
pub mod family;
mod probe;
mod setup;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::config::Limits;
use crate::model::{Origin, Sizes};

pub use command::{BINARY, MATHS_LIBRARY, OBJECT, SOURCE, resolve, shell_words};
use family::Family;
pub use probe::{PROBE_PROGRAM, Prober};

/// One compiler with one set of flags.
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

/// Configurations whose binaries must all behave alike: one ABI, and the same view of the source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// The unoptimised reference comes first.
    pub members: Vec<usize>,
    /// Whether the host compilers share its ABI.
    pub native: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    /// The user's, in their order, and then any added references.
    pub configurations: Vec<Configuration>,
    pub groups: Vec<Group>,
    /// One compiler of each family that builds for this machine, without a level. Never empty.
    pub hosts: Vec<Configuration>,
    /// The folder of `csmith.h`.
    pub csmith_include: Option<PathBuf>,
    pub limits: Limits,
    pub compile_endless: bool,
    /// For triage, which reads the compilers' own traces.
    #[serde(skip)]
    pub keeps_whole_logs: bool,
    /// Probed when first needed, as most campaigns never need them.
    #[serde(skip)]
    pub sanitizers: Arc<OnceLock<Vec<Configuration>>>,
}

impl Toolchain {
    pub fn group_of(&self, configuration: usize) -> Option<&Group> {
        self.groups.iter().find(|group| group.members.contains(&configuration))
    }

    /// The compiler that says whether a program which `configuration` refuses is valid.
    pub fn reference_for(&self, configuration: usize) -> Configuration {
        match self.group_of(configuration) {
            Some(group) => self.configurations[group.members[0]].clone(),
            None => {
                let flags = self.configurations[configuration].source_flags_for_another_target();
                self.hosts[0].with(&["-O0"]).with(&flags)
            }
        }
    }

    /// Everything but the compiler that the group's outputs depend on.
    pub fn abi_of(&self, group: &Group) -> String {
        self.configurations[group.members[0]].abi().unwrap_or_default()
    }

    /// The sizes that programs are generated for: x86_64's, unless some target has a narrower `int`.
    pub fn sizes(&self) -> Sizes {
        let narrower = self.configurations.iter().map(|each| each.sizes).filter(|sizes| sizes.int < Sizes::X86_64.int);
        narrower.min_by_key(|sizes| (sizes.int, sizes.pointer)).unwrap_or(Sizes::X86_64)
    }

    /// With the flags that the program's recipe adds.
    pub fn for_program(&self, origin: &Origin) -> Cow<'_, Self> {
        let mut toolchain = Cow::Borrowed(self);
        for (index, flags) in origin.recipe().iter().flat_map(|recipe| &recipe.flags) {
            let flags: Vec<&str> = flags.split(' ').collect();
            toolchain.to_mut().configurations[*index] =
                Configuration { has_drawn_flags: true, ..self.configurations[*index].with(&flags) };
        }
        toolchain
    }

    pub fn labels(&self, configurations: &[usize]) -> Vec<String> {
        configurations.iter().map(|index| self.configurations[*index].label.clone()).collect()
    }
}
