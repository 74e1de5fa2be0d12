//! What the campaigns found and when, with each bug matched across them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::plan::{Folder, Plan};
use crate::bugs::Cause;
use crate::store::{Bug, Store};

/// A campaign that has used less than this share of its time ran out of programs, or met a limit of its own.
const ENDED_EARLY: f64 = 0.99;

#[derive(Serialize)]
pub struct Campaign {
    pub folder: PathBuf,
    pub rng_seed: u32,
    pub programs: u64,
    pub cpu_seconds: f64,
    /// Each bug's place in [`Outcomes::bugs`], and the CPU seconds to it.
    #[serde(skip)]
    pub found: Vec<(usize, f64)>,
}

impl Campaign {
    pub fn time_to(&self, bug: usize) -> Option<f64> {
        self.found.iter().filter(|(found, _)| *found == bug).map(|(_, time)| *time).reduce(f64::min)
    }

    pub fn time_to_first(&self) -> Option<f64> {
        self.found.iter().map(|(_, time)| *time).reduce(f64::min)
    }

    pub fn has_ended_early(&self, cpu_seconds: f64) -> bool {
        self.cpu_seconds < ENDED_EARLY * cpu_seconds
    }
}

pub struct Outcomes {
    /// As the first campaign to find each has it.
    pub bugs: Vec<Bug>,
    /// By setting, and then by repeat.
    pub campaigns: Vec<Vec<Campaign>>,
    /// One for each bug.
    identities: Vec<Identity>,
}

/// What a bug is matched by.
struct Identity {
    id: String,
    /// For a bug that is named after its cause: the one that named it.
    cause: Option<Cause>,
}

/// The place of the earlier bug that a campaign's bug is. Nothing else decides whether two bugs are one.
fn find(earlier: &[Identity], new: &Identity) -> Option<usize> {
    // Two programs of one miscompile may be reduced differently, and then give it two names.
    let has_same_cause =
        |old: &Identity| old.cause.as_ref().zip(new.cause.as_ref()).is_some_and(|(old, new)| old.is_same(new));
    earlier.iter().position(|old| old.id == new.id).or_else(|| earlier.iter().position(has_same_cause))
}

impl Outcomes {
    pub fn read(folder: &Folder, plan: &Plan) -> Result<Self> {
        let mut outcomes = Self { bugs: Vec::new(), campaigns: Vec::new(), identities: Vec::new() };
        for setting in &plan.settings {
            let (mut campaigns, mut first) = (Vec::new(), None);
            for trial in plan.trials().filter(|trial| trial.setting == setting) {
                let path = folder.campaign(trial);
                let store = Store::open(&path)?;
                let (status, mut identity) = (store.status()?, store.setup()?.identity);
                identity.remove("rng-seed");
                identity.extend(status.compilers);
                ensure!(
                    status.build == 1 && *first.get_or_insert_with(|| identity.clone()) == identity,
                    "the compilers or the settings of `{}` changed between its campaigns, at {}: remove those that \
                     are out of date, and give the command again",
                    setting.name,
                    path.display()
                );
                let (causes, mut found) = (store.causes::<Cause>()?, Vec::new());
                for bug in status.bugs.into_iter().filter(|bug| plan.counts(bug)) {
                    let time = bug.first_spent.as_secs_f64();
                    found.push((outcomes.place_of(bug, &causes), time));
                }
                found.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
                found.dedup_by_key(|(bug, _)| *bug);
                let (programs, cpu_seconds) = (status.programs, status.cpu_seconds);
                campaigns.push(Campaign { folder: path, rng_seed: trial.seed, programs, cpu_seconds, found });
            }
            outcomes.campaigns.push(campaigns);
        }
        Ok(outcomes)
    }

    fn place_of(&mut self, bug: Bug, causes: &[Cause]) -> usize {
        let cause = causes.iter().find(|cause| cause.signature.id() == bug.id).cloned();
        let identity = Identity { id: bug.id.clone(), cause };
        let Some(place) = find(&self.identities, &identity) else {
            self.identities.push(identity);
            self.bugs.push(bug);
            return self.bugs.len() - 1;
        };
        self.bugs[place].on_invalid_code &= bug.on_invalid_code;
        place
    }
}
