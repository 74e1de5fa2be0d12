//! Finds the compilers, probes each configuration, and knows the commands that build with it.

mod command;
mod configuration;
mod contents;
pub mod discover;
pub mod family;
mod probe;
mod processor;
mod relocate;
mod setup;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use crate::c::Target;
use crate::config::Sizes;

pub use command::{BINARY, MATHS_LIBRARY, OBJECT, SOURCE, UNIT, portable, resolve, shell_words};
pub use configuration::{Configuration, ConfigurationId, Runnable};
pub use contents::{Contents, ContentsHash};
pub use probe::{PROBE_PROGRAM, Prelude, Prober};

/// The compilers of a campaign as they were at one time. Builds count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BuildId(pub u32);

/// Configurations whose binaries must all behave alike: one ABI, and the same view of the source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// The unoptimised reference comes first.
    pub members: Vec<ConfigurationId>,
    /// Whether the host compilers share its ABI.
    pub native: bool,
}

impl Group {
    pub fn reference(&self) -> ConfigurationId {
        self.members[0]
    }
}

/// For each command that has preprocessed for the interpreter: its target, or why that cannot be modelled.
type Targets = BTreeMap<Vec<String>, Result<Target, String>>;

/// Other commands that have been probed, by their words, their emulator's, and whether they only compile.
type Variants = BTreeMap<(String, Option<String>, bool), Option<Configuration>>;

/// The host compilers' sanitizer builds.
#[derive(Debug, Default)]
pub struct Sanitizers {
    pub working: Vec<Configuration>,
    /// The commands of those that do not work on this machine.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    /// The user's, in their order, and then any added references.
    pub configurations: Vec<Configuration>,
    pub groups: Vec<Group>,
    /// One compiler of each family that builds for this machine, without a level. Never empty.
    pub hosts: Vec<Configuration>,
    /// The folders of the headers that generators bring.
    pub include: Vec<PathBuf>,
    /// Probed when first needed, as most campaigns never need them.
    #[serde(skip)]
    pub sanitizers: Arc<OnceLock<Sanitizers>>,
    #[serde(skip)]
    pub targets: Arc<Mutex<Targets>>,
    #[serde(skip)]
    pub variants: Arc<Mutex<Variants>>,
}

impl std::ops::Index<ConfigurationId> for Toolchain {
    type Output = Configuration;

    fn index(&self, id: ConfigurationId) -> &Configuration {
        &self.configurations[id.0]
    }
}

impl Toolchain {
    pub fn ids(&self) -> impl Iterator<Item = ConfigurationId> + use<> {
        (0..self.configurations.len()).map(ConfigurationId)
    }

    pub fn group_of(&self, id: ConfigurationId) -> Option<&Group> {
        self.groups.iter().find(|group| group.members.contains(&id))
    }

    /// The compiler that says whether a program which this configuration refuses is valid.
    pub fn reference_for(&self, id: ConfigurationId) -> Configuration {
        match self.group_of(id) {
            Some(group) => self[group.reference()].clone(),
            None => self.hosts[0].with(&["-O0"]).with(&self[id].source_flags_for_another_target()),
        }
    }

    /// The host compilers, with the flags that they need to read a source as the group does.
    pub fn hosts_for(&self, group: &Group) -> Vec<Configuration> {
        self.hosts.iter().map(|host| host.with(&self.host_flags(group))).collect()
    }

    pub fn host_flags(&self, group: &Group) -> Vec<String> {
        let reference = &self[group.reference()];
        if group.native { reference.source_flags() } else { reference.source_flags_for_another_target() }
    }

    /// The compilers that see the source as the group's binaries must, and so can preprocess it for the interpreter.
    pub fn preprocessors(&self, group: &Group) -> Vec<Configuration> {
        if group.native { self.hosts_for(group) } else { vec![self[group.reference()].clone()] }
    }

    /// Who is asked for a second opinion: each host compiler, unoptimised and optimised.
    pub fn witnesses(&self, group: &Group) -> Vec<Configuration> {
        self.hosts_at(group, &["-O0", "-O2"])
    }

    pub fn hosts_at(&self, group: &Group, levels: &[&str]) -> Vec<Configuration> {
        let flags = self.host_flags(group);
        self.hosts.iter().flat_map(|host| levels.iter().map(|level| host.with(&[level]).with(&flags))).collect()
    }

    /// Everything but the compiler that the group's outputs depend on.
    pub fn abi_of(&self, group: &Group) -> String {
        self[group.reference()].abi().unwrap_or_default()
    }

    /// The sizes that programs are generated for: x86_64's, unless some target has a narrower `int`.
    pub fn sizes(&self) -> Sizes {
        let narrower = self.configurations.iter().map(|each| each.sizes).filter(|sizes| sizes.int < Sizes::X86_64.int);
        narrower.min_by_key(|sizes| (sizes.int, sizes.pointer)).unwrap_or(Sizes::X86_64)
    }

    /// With the flags that were drawn for one program.
    pub fn with_drawn(&self, flags: &BTreeMap<ConfigurationId, Vec<String>>) -> Cow<'_, Self> {
        let mut toolchain = Cow::Borrowed(self);
        for (id, flags) in flags {
            toolchain.to_mut().configurations[id.0] = Configuration { has_drawn_flags: true, ..self[*id].with(flags) };
        }
        toolchain
    }

    /// The version lines of the compilers under test, each once.
    pub fn versions(&self) -> BTreeSet<&str> {
        self.configurations.iter().filter(|one| one.under_test).map(|one| one.version.as_str()).collect()
    }

    pub fn labels(&self, ids: &[ConfigurationId]) -> Vec<String> {
        ids.iter().map(|id| self[*id].label.clone()).collect()
    }

    /// For the user, once a program has needed a sanitizer that does not work here.
    pub fn sanitizer_warning(&self) -> Option<String> {
        let missing = &self.sanitizers.get().filter(|probed| !probed.missing.is_empty())?.missing;
        Some(format!(
            "warning: `{}` cannot build and run a program here, so less undefined behaviour is caught. Install the \
             sanitizers' run-time libraries for that version: libclang-rt-N-dev for Clang, or libasan and libubsan.",
            missing.join("` and `")
        ))
    }
}
