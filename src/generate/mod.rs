//! Where test cases come from. A new generator is one file or folder, and one line in [`KINDS`].

mod command;
mod corpus;
pub mod csmith;
mod generators;
mod knob;
mod mutate;
mod native;
pub mod runtime;
mod seeds;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;

use crate::case::{Origin, TestCase};
use crate::compilers::Toolchain;
use crate::config::{Config, PayoffSettings};
use crate::oracle::Reason;
use crate::process::Runner;

pub use corpus::{CHECKSUMS, Checksums, c_files};
pub use generators::{Generators, choose_by_default};
pub use knob::{Choice, Knob};

const KINDS: [&Kind; 5] = [&corpus::KIND, &command::KIND, &native::KIND, &csmith::KIND, &mutate::KIND];

/// A test case, or why there is none.
pub type Fetched = Result<TestCase, Reason>;
/// What must not change while a campaign lasts, by the name that an error message calls it.
pub type Identity = BTreeMap<String, String>;

/// What is known of a generator without starting it.
pub struct Kind {
    /// As in its cases' origins.
    name: &'static str,
    /// Also shows that it works.
    open: fn(&Config, &mut Runner) -> Result<Box<dyn Generator>>,
    /// Where a case came from, for a bug report, with the command that makes it again.
    provenance: fn(&Config, &Identity, &Origin) -> String,
    runtime: Option<runtime::Runtime>,
}

/// What a campaign should know of a generator's programs.
#[derive(Clone, Copy, Default)]
pub struct Properties {
    /// They cost time to make, so they are made in batches and kept until they have run.
    pub is_costly: bool,
    /// Their token counts say what they will cost and show, so `payoff` may drop some unseen.
    pub can_be_forecast: bool,
    /// If it differs from the usual default.
    pub run_limit: Option<Duration>,
    /// One that never ends is left at once, as the next is as likely to crash a compiler and may show more.
    pub leaves_endless: bool,
    /// It is part of firstbug. Its programs cost little to make, and compilers have not been tested with them for years.
    pub is_built_in: bool,
}

pub trait Generator: Send + Sync {
    /// How many programs it has. `None` if there is no end.
    fn size(&self) -> Option<u64>;

    fn origin(&self, index: u64) -> Origin;

    /// The case's own origin may say more, such as its parent. That one always gives the same case.
    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched>;

    fn properties(&self) -> Properties;

    /// The headers that its programs include and do not bring along.
    fn headers(&self) -> BTreeSet<String>;

    fn identity(&self) -> Identity;

    /// Fits it to a new campaign's compilers, and leaves in `config` what opens it again from any working folder.
    fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, runner: &mut Runner) -> Result<()>;

    /// What `payoff` may draw for each program.
    fn knobs(&self, _levers: &PayoffSettings) -> Vec<Knob> {
        Vec::new()
    }

    /// Lines for the user, of what has changed since it was last asked.
    fn news(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether the case may have its first look with simpler headers and a quicker linker.
    fn allows_fast_path(&self, _case: &TestCase) -> bool {
        true
    }
}

pub fn provenance(config: &Config, identity: &Identity, origin: &Origin) -> String {
    let kind = KINDS.into_iter().find(|kind| kind.name == origin.generator);
    kind.map_or_else(|| "a generated program".into(), |kind| (kind.provenance)(config, identity, origin))
}

/// The hash of each file among a command's words, as one text.
fn hash_of_files<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let files = words.into_iter().map(std::path::Path::new).filter(|path| path.is_absolute() && path.is_file());
    let hashes = files.filter_map(|file| crate::files::content_hash(file).ok());
    hashes.map(|hash| format!("{hash:016x}")).collect::<Vec<_>>().join(", ")
}
