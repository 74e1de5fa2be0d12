//! Mutants of the C files in some folders, such as a compiler's own test suite, under the flags that each file names.

mod directives;
mod flag_giver;
mod flags;
mod mutant;
mod mutations;
mod parents;
mod preprocessor;
mod reduced_bugs;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use rand::RngExt;

use super::seeds::Seeds;
use super::{Fetched, Generator, Identity, Kind, Properties};
use crate::case::{Origin, TestCase, Value};
use crate::compilers::Toolchain;
use crate::config::{Config, Seed};
use crate::oracle::Reason;
use crate::process::Runner;
use crate::random;
use parents::{Parent, Parents, Place};
use reduced_bugs::ReducedBugs;

pub use flag_giver::FlagGiver;

pub const KIND: Kind = Kind {
    name: "mutate",
    open: |config, _| Ok(Box::new(Mutator::open(config)?)),
    provenance: |_, _, origin| match (&origin.parent, &origin.parent_source) {
        (Some(parent), None) => format!("a mutant of `{parent}`"),
        _ => "a mutant of another bug's reduced program".into(),
    },
    runtime: None,
};

/// The setting that says which of the folders has the parent, where that is not the first.
const FOLDER: &str = "folder";
/// The share of the mutants whose parent is a reduced bug, once there is one.
const OF_REDUCED_BUGS: f64 = 0.03;
/// How many files a mutant may take code from.
const DONORS: usize = 4;
/// How many unusable parents in a row end the search for one.
const MOST_PARENTS: usize = 50;

/// The streams of a seed.
const PARENT_STREAM: u64 = 0;
const NEIGHBOURS_STREAM: u64 = 1;
const MUTATION_STREAM: u64 = 2;
/// So many seeds in a row agree on a parent that has to be preprocessed, so that this is done once for them all.
const NEIGHBOURS: Seed = 32;

struct Mutator {
    seeds: Seeds,
    parents: Parents,
    /// `None` where the seeds are given, as the mutants must then be the same in every campaign.
    reduced_bugs: Option<ReducedBugs>,
    flag_giver: Option<FlagGiver>,
}

impl Mutator {
    fn open(config: &Config) -> Result<Self> {
        ensure!(!config.mutate.is_empty(), "`mutate` needs C files to start from: name their folder with --mutate");
        let campaign = config.campaign.as_deref().filter(|_| config.is_open_ended());
        Ok(Self {
            seeds: Seeds::of(config),
            parents: Parents::open(config)?,
            reduced_bugs: campaign.map(ReducedBugs::of),
            flag_giver: None,
        })
    }

    /// Names the parent in the origin, which leaves nothing to depend on the campaign's state.
    fn with_parent(&self, runner: &mut Runner, mut origin: Origin, seed: Seed) -> Result<Origin> {
        let mut own = random::rng(seed, PARENT_STREAM);
        if own.random_bool(OF_REDUCED_BUGS)
            && let Some((name, source)) = self.reduced_bugs.as_ref().and_then(|bugs| bugs.choose(&mut own))
        {
            return Ok(Origin { parent: Some(name), parent_source: Some(source), ..origin });
        }
        let mut shared = random::rng(seed / NEIGHBOURS, NEIGHBOURS_STREAM);
        for _ in 0..MOST_PARENTS {
            let Some(place) = self.parents.choose(&mut own, &mut shared) else { break };
            if self.parents.load(runner, place)?.is_ok() {
                origin.settings.extend((place.folder > 0).then(|| (FOLDER.into(), Value::Number(place.folder))));
                origin.parent = Some(place.name.clone());
                break;
            }
        }
        Ok(origin)
    }

    fn parent(&self, runner: &mut Runner, origin: &Origin) -> Result<Result<std::sync::Arc<Parent>, Reason>> {
        let folder = if let Some(Value::Number(folder)) = origin.settings.get(FOLDER) { *folder } else { 0 };
        match (&origin.parent, &origin.parent_source) {
            (_, Some(source)) => Ok(Parent::of_plain(source).map(Into::into)),
            (Some(name), None) => self.parents.load(runner, &Place { folder, name: name.clone() }),
            (None, None) => Ok(Err("no file to mutate can be used".into())),
        }
    }
}

impl Generator for Mutator {
    fn size(&self) -> Option<u64> {
        self.seeds.size()
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::seeded(KIND.name, self.seeds.at(index))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let seed = origin.seed.with_context(|| format!("`{}` has no seed", origin.name))?;
        let is_new = origin.parent.is_none();
        let origin = if is_new { self.with_parent(runner, origin.clone(), seed)? } else { origin.clone() };
        let parent = match self.parent(runner, &origin)? {
            Ok(parent) => parent,
            Err(why) => return Ok(Err(why)),
        };
        let mut rng = random::rng(seed, MUTATION_STREAM);
        let donors: Vec<Parent> = (0..DONORS).filter_map(|_| self.parents.donor(&mut rng)).collect();
        let Some(source) = mutant::make(&parent, &donors, &mut rng) else {
            return Ok(Err(Reason { summary: "no mutation fits its parent".into(), quote: origin.parent }));
        };
        let case = TestCase::new(origin, source);
        match self.flag_giver.as_ref().filter(|_| is_new) {
            Some(giver) => giver.with_named_flags(runner, case).map(Ok),
            None => Ok(Ok(case)),
        }
    }

    fn properties(&self) -> Properties {
        Properties { is_costly: true, is_built_in: true, ..Properties::default() }
    }

    fn headers(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    fn identity(&self) -> Identity {
        Identity::from([
            ("programs".into(), "mutants".into()),
            ("seeds".into(), self.seeds.describe()),
            ("the files to mutate".into(), self.parents.describe()),
        ])
    }

    fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, _: &mut Runner) -> Result<()> {
        config.mutate = self.parents.folders().to_vec();
        self.flag_giver = Some(FlagGiver::new(config, toolchain));
        Ok(())
    }

    fn news(&self) -> Vec<String> {
        self.parents.news()
    }
}
