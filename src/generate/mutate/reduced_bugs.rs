//! The campaign's own reduced bugs, as parents. Code that broke a compiler once lies close to its other faults.

use std::path::{Path, PathBuf};

use rand::seq::IndexedRandom;

use super::parents::Parent;
use crate::random::Rng;

/// Each mutant's record holds its parent, so that must be small.
const LARGEST: u64 = 4000;

pub struct ReducedBugs {
    campaign: PathBuf,
}

impl ReducedBugs {
    pub fn of(campaign: &Path) -> Self {
        Self { campaign: campaign.into() }
    }

    /// A path within the campaign, and that file's text as it is now.
    pub fn choose(&self, rng: &mut Rng) -> Option<(String, String)> {
        let bugs = self.campaign.join("bugs").read_dir().ok()?.flatten();
        let mut names: Vec<_> = bugs.map(|bug| format!("bugs/{}/reduced.c", bug.file_name().display())).collect();
        names.retain(|name| self.campaign.join(name).metadata().is_ok_and(|file| file.len() <= LARGEST));
        names.sort_unstable();
        let name = names.choose(rng)?;
        let source = std::fs::read_to_string(self.campaign.join(name)).ok()?;
        Parent::of_plain(&source).is_ok().then(|| (name.clone(), source))
    }
}
