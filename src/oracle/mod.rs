//! Judges what execution observed. Everything here is a pure function of those records; `docs/verdicts.md` gives
//! the rules in prose.

mod agreement;
mod judge;
mod reading;

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::{Behaviour, Signature, Upshot, Verdict};
use crate::process::Outcome;
use crate::toolchain::Configuration;
use crate::toolchain::family::Complaint;

pub use agreement::{doubt_from_checks, right_behaviour};
pub use judge::{disagrees, judge};
pub use reading::{read, read_run, shows_full_disk};

/// One program put through one configuration, as far as it went.
#[derive(Clone, Debug)]
pub struct Trial {
    pub compile: Outcome,
    /// Whether the compile left its output file.
    pub produced: bool,
    pub link: Option<Outcome>,
    pub run: Option<Outcome>,
}

impl Trial {
    fn stages(&self) -> [Option<&Outcome>; 3] {
        [Some(&self.compile), self.link.as_ref(), self.run.as_ref()]
    }

    /// Of the compile, the link and the run.
    pub fn times(&self) -> [Duration; 3] {
        self.stages().map(|stage| stage.map_or(Duration::ZERO, |outcome| outcome.cpu))
    }

    /// The stage that it ended at.
    pub fn last(&self) -> &Outcome {
        self.run.as_ref().or(self.link.as_ref()).unwrap_or(&self.compile)
    }
}

/// What a trial means, taken alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    Compiled,
    Ran(Behaviour),
    Crashed(Complaint),
    Refused(Complaint),
    Unlinkable(Complaint),
    Hung,
    /// The compile was given up before its limit, which says nothing of the compiler.
    CutShort,
    /// A refusal that is no fault, and why.
    Excused(&'static str),
    /// The machine got in the way, and how.
    Disturbed(String),
}

impl Reading {
    pub fn upshot(&self) -> Upshot {
        match self {
            Self::Compiled => Upshot::Compiled,
            Self::Ran(Behaviour::Ended { .. }) => Upshot::Ran,
            Self::Ran(Behaviour::Crashed { .. }) => Upshot::RunCrash,
            Self::Ran(Behaviour::Endless) => Upshot::RunHang,
            Self::Crashed(_) => Upshot::Crash,
            Self::CutShort => Upshot::CutShort,
            Self::Refused(_) => Upshot::Refused,
            Self::Unlinkable(_) => Upshot::Unlinkable,
            Self::Hung => Upshot::CompileHang,
            Self::Excused(_) => Upshot::Excused,
            Self::Disturbed(_) => Upshot::Disturbed,
        }
    }

    pub fn behaviour(&self) -> Option<Behaviour> {
        if let Self::Ran(behaviour) = self { Some(*behaviour) } else { None }
    }

    pub fn built(&self) -> bool {
        self.upshot().built()
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Unlinkable(_))
    }

    /// The bug that this is, if it is a failure to build and it is confirmed.
    pub fn signature(&self, configuration: &Configuration) -> Option<Signature> {
        let on_target = |text: &str| format!("{text} on {}", configuration.architecture());
        let (kind, text) = match self {
            Self::Crashed(complaint) if complaint.in_back_end => (Verdict::Crash, on_target(&complaint.text)),
            Self::Crashed(complaint) => (Verdict::Crash, complaint.text.clone()),
            Self::Refused(complaint) | Self::Unlinkable(complaint) => {
                (Verdict::Rejects, format!("rejects valid code: {}", complaint.text))
            }
            Self::Hung => (Verdict::CompileHang, on_target("compile does not end")),
            _ => return None,
        };
        Some(Signature { kind, family: configuration.family.clone(), text })
    }

    /// Words of the log that a script can look for.
    pub fn needle(&self) -> &str {
        match self {
            Self::Crashed(complaint) | Self::Refused(complaint) | Self::Unlinkable(complaint) => &complaint.needle,
            _ => "",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub trial: Trial,
    pub reading: Reading,
}

/// Everything observed about one program. Maps are by configuration, unless they say otherwise.
#[derive(Debug, Default)]
pub struct Evidence {
    pub first: BTreeMap<usize, Observation>,
    /// Further tries of what failed.
    pub repeats: BTreeMap<usize, Vec<Reading>>,
    /// Whether the reference accepts the program, for each configuration that refused it.
    pub reference_accepts: BTreeMap<usize, bool>,
    /// By group, for those whose binaries disagree.
    pub disputes: BTreeMap<usize, Dispute>,
}

/// The second opinions on a disagreement.
#[derive(Debug, Default)]
pub struct Dispute {
    /// Each host compiler, unoptimised and optimised.
    pub witnesses: Vec<(Configuration, Reading)>,
    pub reference_reruns: Vec<Reading>,
    pub checks: Vec<Check>,
    /// What the odd ones out do when they may take no liberties with floating point.
    pub with_exact_floats: BTreeMap<usize, Reading>,
}

/// A search for undefined behaviour.
#[derive(Debug)]
pub enum Check {
    /// Under another ABI its reports count, but its output may rightly differ.
    Sanitizer {
        build: Box<Configuration>,
        same_abi: bool,
        seen: Box<Observation>,
    },
    Warnings(Outcome),
}

/// One bug, as one program shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub signature: Signature,
    /// The first is the one to reproduce it with.
    pub failing: Vec<usize>,
    /// In how many of how many tries it showed.
    pub rate: (usize, usize),
    /// For wrong code: a configuration that gets it right.
    pub right: Option<Configuration>,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub findings: Vec<Finding>,
}

impl Judgement {
    pub fn skipped(reason: &str) -> Self {
        Self { verdict: Verdict::Skipped, reason: Some(reason.into()), findings: Vec::new() }
    }
}
