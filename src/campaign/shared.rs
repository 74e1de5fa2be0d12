//! What all workers of a campaign share.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use super::scheduling::Scheduling;
use crate::bugs::Causes;
use crate::case::Origin;
use crate::compilers::Contents;
use crate::config::Features;
use crate::execute::{FastPath, TrialSettings};
use crate::generate::Generators;
use crate::generate::runtime::Simplifier;
use crate::oracle::Signature;
use crate::orders::Order;
use crate::store::{Build, Setup};

pub struct Campaign {
    pub setup: Setup,
    pub build: Build,
    pub contents: Contents,
    /// By the name of each generator.
    pub settings: BTreeMap<&'static str, TrialSettings>,
    pub generators: Generators,
    pub order: &'static Order,
    pub fast_path: FastPath,
    pub simplifier: Simplifier,
    /// Set if `payoff` chooses the programs, and not only their order.
    pub scheduling: Option<Scheduling>,
    pub features: Features,
    /// Holds the texts of generated programs until they have run.
    pub pool: PathBuf,
    /// For files that are renamed into the campaign's folder.
    pub drafts: PathBuf,
    pub confirmed: RwLock<HashSet<Signature>>,
    pub causes: Causes,
    /// The positions that have shown a failure, and whose results wait for its cause.
    pub identifying: RwLock<HashSet<u64>>,
}

impl Campaign {
    /// A program's place in the generator's sequence. Each build starts a sequence that has an end afresh, and goes on
    /// with one that has none.
    pub fn index_of(&self, id: u64) -> u64 {
        if self.setup.size.is_some() { id - self.build.earlier } else { id }
    }

    pub fn settings_for(&self, origin: &Origin) -> TrialSettings {
        self.settings.get(&*origin.generator).copied().unwrap_or_else(|| TrialSettings::of(&self.setup.config))
    }

    pub fn is_identifying(&self, position: u64) -> bool {
        self.identifying.read().unwrap_or_else(PoisonError::into_inner).contains(&position)
    }

    pub fn set_identifying(&self, position: u64, is_identifying: bool) {
        let mut positions = self.identifying.write().unwrap_or_else(PoisonError::into_inner);
        if is_identifying {
            positions.insert(position)
        } else {
            positions.remove(&position)
        };
    }

    pub fn is_confirmed(&self, signature: &Signature) -> bool {
        self.confirmed.read().unwrap_or_else(PoisonError::into_inner).contains(signature)
    }

    pub fn confirm(&self, signature: &Signature) {
        self.confirmed.write().unwrap_or_else(PoisonError::into_inner).insert(signature.clone());
    }
}
