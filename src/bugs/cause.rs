//! What is known of the causes of a campaign's wordless failures, and the names that follow from that.

use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::diagnosis::Traits;
use super::failure::Failure;
use super::similarity;
use super::versions::{self, Version};
use crate::oracle::{Signature, Verdict};

/// A bug keeps this many exemplars. Further programs that fit none are still reduced and compared.
const MOST_EXEMPLARS: usize = 32;

/// What one program showed of a bug.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    /// Of its bug, which an earlier program may have named.
    pub signature: Signature,
    architecture: String,
    /// That of the program itself.
    stage: String,
    traits: Traits,
    pub(super) exemplar: Option<Exemplar>,
}

/// What a few compiles can check of another small program, to take it for the same bug without reducing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Exemplar {
    /// Those that the program had from the start, and that its reduction kept.
    pub nestings: BTreeSet<u32>,
    /// Added to the configuration's own.
    pub flags: Vec<String>,
    pub breaking_pass: Option<String>,
    pub versions: Vec<Version>,
}

/// The words before the place: "compile does not end", or "died of SIGSEGV".
fn symptom_in(signature: &Signature) -> &str {
    crate::pattern!(" (?:on|in|without) ").split(&signature.text).next().unwrap_or_default()
}

impl Cause {
    /// `None` if nothing is known but the symptom.
    pub(super) fn new(failure: &Failure, traits: Traits, exemplar: Option<Exemplar>) -> Option<Self> {
        let (failing, symptom) = (failure.failing(), &failure.finding.signature);
        let (stage, place) = match traits.pass() {
            Some(pass) => (pass, format!("in {pass}")),
            None if traits.reduced_bytes.is_none() && traits.constructs.is_empty() => return None,
            None if failing.level() == "-O0" => ("unoptimised", "without optimisation".into()),
            None => ("no pass", "in no single pass".into()),
        };
        let good = versions::last_good(traits.versions.as_deref().unwrap_or_default());
        let facts = [
            Some(Vec::from_iter(traits.constructs.iter().cloned()).join(", ")).filter(|all| !all.is_empty()),
            good.and_then(|good| Some(format!("{} works", good.version.split('.').next()?))),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
        let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
        let what = if symptom.kind == Verdict::WrongCode { "wrong code" } else { symptom_in(symptom) };
        let (stage, architecture) = (stage.to_owned(), failing.architecture().to_owned());
        let text = format!("{what} {place} on {architecture}{facts}");
        let signature = Signature { text, stage: Some(stage.clone()), ..symptom.clone() };
        Some(Self { signature, architecture, stage, traits, exemplar })
    }

    /// Whether a failure of this kind, family and target could be it.
    fn may_explain(&self, signature: &Signature, architecture: &str) -> bool {
        let own = &self.signature;
        (own.kind, &own.family, &*self.architecture) == (signature.kind, &signature.family, architecture)
            && (own.kind == Verdict::WrongCode || own.text.starts_with(symptom_in(signature)))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.may_explain(&other.signature, &other.architecture)
            && (self.traits.pass().is_some() || self.stage == other.stage)
            && similarity::are_alike(&self.traits, &other.traits)
    }
}

/// In the order that they were found, so the first with a signature is the one that gave it.
#[derive(Default)]
pub struct Causes(RwLock<Vec<Cause>>);

impl Causes {
    pub fn new(stored: Vec<Cause>) -> Self {
        Self(RwLock::new(stored))
    }

    /// The exemplars whose nestings are all among these, the most exacting first.
    pub(super) fn fitting(&self, failure: &Failure, nestings: &BTreeSet<u32>) -> Vec<(Signature, Exemplar)> {
        let causes = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (signature, architecture) = (&failure.finding.signature, failure.failing().architecture());
        let mut fitting: Vec<_> = (causes.iter().filter(|cause| cause.may_explain(signature, architecture)))
            .filter_map(|cause| Some((&cause.signature, cause.exemplar.as_ref()?)))
            .filter(|(_, exemplar)| exemplar.nestings.is_subset(nestings))
            .map(|(signature, exemplar)| (signature.clone(), exemplar.clone()))
            .collect();
        fitting.sort_by_key(|(_, exemplar)| std::cmp::Reverse(exemplar.nestings.len()));
        fitting
    }

    /// Gives it the name of the bug that it is, and tells whether it adds to what is known.
    pub(super) fn join(&self, new: &mut Cause) -> bool {
        let mut causes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // Only with each bug's first, as a chain of likenesses can lead anywhere.
        let mut named = BTreeSet::new();
        let firsts: Vec<&Cause> = causes.iter().filter(|old| named.insert(old.signature.id())).collect();
        let same =
            firsts.iter().find(|old| old.signature == new.signature).or(firsts.iter().find(|old| old.is_same(new)));
        if let Some(same) = same {
            new.signature = same.signature.clone();
        }
        let own: Vec<&Cause> = causes.iter().filter(|old| old.signature == new.signature).collect();
        let is_another = new.exemplar.is_some() && own.iter().all(|old| old.exemplar != new.exemplar);
        let adds = own.is_empty() || (is_another && own.len() < MOST_EXEMPLARS);
        if adds {
            causes.push(new.clone());
        }
        adds
    }
}
