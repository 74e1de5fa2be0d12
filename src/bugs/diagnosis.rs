//! What is known of one bug, and how far its triage has come.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::bisect::Bisection;
use super::blame::Blame;
use super::versions::Version;
use crate::store::{Examples, Member};

pub const REDUCED: &str = "reduced.c";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// `tried` are the programs that did not fail again.
    Unconfirmed {
        tried: Vec<u64>,
    },
    Confirmed(Confirmed),
}

impl Default for Stage {
    fn default() -> Self {
        Self::Unconfirmed { tried: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confirmed {
    /// The program that failed again, which all else is made from.
    pub position: u64,
    pub reduction: ReductionState,
    /// The command in its report, once it has one.
    pub report_command: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReductionState {
    Unfinished,
    /// The whole oracle refused its result, so it starts again, and asks that oracle about each step.
    Refused,
    Finished,
}

/// What tells one bug from another. Each part that is filled in is not worked out again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Traits {
    pub versions: Option<Vec<Version>>,
    pub reduced_bytes: Option<usize>,
    pub blame: Option<Blame>,
    /// Of the reduced program, or else of the whole one.
    #[serde(default)]
    pub constructs: BTreeSet<String>,
}

impl Traits {
    pub fn pass(&self) -> Option<&str> {
        self.blame.as_ref()?.pass.as_deref()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnosis {
    pub stage: Stage,
    pub traits: Traits,
    /// The other programs of the bucket that were found to be the same bug.
    pub alike: Vec<u64>,
    /// The user has shaped this bucket, so it is left as it is.
    pub is_pinned: bool,
    pub bisections: Vec<Bisection>,
    pub spent: Duration,
    pub notes: Vec<String>,
}

impl Diagnosis {
    pub fn confirmed(&self) -> Option<&Confirmed> {
        if let Stage::Confirmed(confirmed) = &self.stage { Some(confirmed) } else { None }
    }

    pub fn position(&self) -> Option<u64> {
        Some(self.confirmed()?.position)
    }

    pub fn report_command(&self) -> Option<&str> {
        self.confirmed()?.report_command.as_deref()
    }

    /// Forgets all but its program, its reduction, its bisections and what the user decided.
    pub fn start_over(&mut self) {
        (self.traits, self.notes) = Default::default();
        match &mut self.stage {
            Stage::Unconfirmed { tried } => tried.clear(),
            Stage::Confirmed(confirmed) => confirmed.report_command = None,
        }
    }
}

/// One bug, as triage is given it.
#[derive(Clone)]
pub struct Bucket {
    pub id: String,
    pub folder: PathBuf,
    /// Those whose programs are kept, the first found first.
    pub members: Vec<Member>,
    pub diagnosis: Diagnosis,
    /// Programs that turned out to be other bugs, each with what is known of it.
    pub outliers: Vec<(Member, Traits)>,
}

impl Bucket {
    pub fn examples(&self) -> Examples {
        Examples::of_bug(&self.folder)
    }

    /// A program that may yet turn out to be another bug.
    pub(super) fn unsorted(&self) -> Option<&Member> {
        let diagnosis = &self.diagnosis;
        let is_sorted = |position: u64| {
            diagnosis.position() == Some(position)
                || diagnosis.alike.contains(&position)
                || self.outliers.iter().any(|(one, _)| one.position == position)
        };
        self.members
            .iter()
            .find(|member| member.signature.is_vague() && !diagnosis.is_pinned && !is_sorted(member.position))
    }

    pub fn is_finished(&self, reduce: bool) -> bool {
        match &self.diagnosis.stage {
            Stage::Unconfirmed { tried } => self.members.iter().all(|member| tried.contains(&member.position)),
            Stage::Confirmed(confirmed) => {
                let is_complete = confirmed.report_command.is_some()
                    && self.diagnosis.traits.blame.is_some()
                    && (confirmed.reduction == ReductionState::Finished || !reduce);
                self.members.is_empty() || (is_complete && self.unsorted().is_none())
            }
        }
    }
}
