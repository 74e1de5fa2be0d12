//! The records that execution leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::verdict::ENDLESS_COMPILE;
use super::{Interpretation, Reason, Signature, Step, StepStatus, Verdict, explaining_line};
use crate::case::Behaviour;
use crate::compilers::family::Diagnostic;
use crate::compilers::{Configuration, ConfigurationId, Group};
use crate::process::Outcome;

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
    /// The stage that it ended at.
    pub fn last(&self) -> &Outcome {
        self.run.as_ref().or(self.link.as_ref()).unwrap_or(&self.compile)
    }
}

/// What a trial means, taken alone.
#[derive(Clone, Debug, PartialEq)]
pub enum TrialResult {
    Compiled,
    Ran(Behaviour),
    Crashed(Diagnostic),
    Refused(Diagnostic),
    Unlinkable(Diagnostic),
    Hung,
    /// The compiler passed the memory limit.
    OutOfMemory,
    /// The compile was given up before its limit, which says nothing of the compiler.
    CutShort,
    /// A refusal that is no fault, and why.
    Excused(&'static str),
    /// The machine got in the way, and how.
    Disturbed(String),
}

impl TrialResult {
    pub fn status(&self) -> StepStatus {
        match self {
            Self::Compiled => StepStatus::Compiled,
            Self::Ran(Behaviour::Ended { .. }) => StepStatus::Ran,
            Self::Ran(Behaviour::Crashed { .. }) => StepStatus::RunCrash,
            Self::Ran(Behaviour::Endless) => StepStatus::RunHang,
            Self::Crashed(_) => StepStatus::Crash,
            Self::CutShort => StepStatus::CutShort,
            Self::Refused(_) => StepStatus::Refused,
            Self::Unlinkable(_) => StepStatus::Unlinkable,
            Self::Hung => StepStatus::CompileHang,
            Self::OutOfMemory => StepStatus::OutOfMemory,
            Self::Excused(_) => StepStatus::Excused,
            Self::Disturbed(_) => StepStatus::Disturbed,
        }
    }

    pub fn behaviour(&self) -> Option<Behaviour> {
        if let Self::Ran(behaviour) = self { Some(*behaviour) } else { None }
    }

    pub fn ended(&self) -> bool {
        self.behaviour().is_some_and(Behaviour::ended)
    }

    pub fn built(&self) -> bool {
        self.status().built()
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Unlinkable(_))
    }

    /// The bug that this is, if it is a failure to build and it is confirmed.
    pub fn signature(&self, configuration: &Configuration) -> Option<Signature> {
        let on_target = |text: &str| format!("{text} on {}", configuration.architecture());
        let (kind, text) = match self {
            Self::Crashed(diagnostic) if diagnostic.in_back_end => (Verdict::Crash, on_target(&diagnostic.text)),
            Self::Crashed(diagnostic) => (Verdict::Crash, diagnostic.text.clone()),
            Self::Refused(diagnostic) | Self::Unlinkable(diagnostic) => {
                (Verdict::Rejects, format!("rejects valid code: {}", diagnostic.text))
            }
            Self::Hung => (Verdict::CompileHang, on_target(ENDLESS_COMPILE)),
            Self::OutOfMemory => (Verdict::CompileHang, on_target("compile uses up the memory")),
            _ => return None,
        };
        Some(Signature::observed(kind, &configuration.family, text))
    }

    /// Words of the log that a script can look for.
    pub fn pattern(&self) -> &str {
        match self {
            Self::Crashed(diagnostic) | Self::Refused(diagnostic) | Self::Unlinkable(diagnostic) => &diagnostic.pattern,
            _ => "",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub trial: Trial,
    pub result: TrialResult,
}

impl Observation {
    /// `summary`, with the line in which the last stage said what was wrong.
    pub fn reason(&self, summary: &str) -> Reason {
        Reason { summary: summary.into(), quote: explaining_line(self.trial.last()) }
    }
}

/// Whether a compiler that did not build a program should have.
#[derive(Clone, Debug, PartialEq)]
pub enum Validity {
    Valid,
    /// With what the reference said.
    ReferenceFails(Option<String>),
    /// With the line that shows it.
    UsesExtension(String),
    /// A mutant need not be valid. With what the compiler said.
    NotPromised(Option<String>),
}

/// Everything observed about one program.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub first: BTreeMap<ConfigurationId, Observation>,
    /// Further tries of what failed.
    pub repeats: BTreeMap<ConfigurationId, Vec<TrialResult>>,
    /// For each configuration that refused the program, or ran out of memory on it.
    pub validity: BTreeMap<ConfigurationId, Validity>,
    /// The configurations that crashed on a mutant which is not valid C.
    pub crashes_on_invalid_code: BTreeSet<ConfigurationId>,
    /// What the test case says that it does, by the reference of each group that this holds for.
    pub expected: BTreeMap<ConfigurationId, Behaviour>,
    /// By the reference of each group that the interpreter was asked about.
    pub interpreted: BTreeMap<ConfigurationId, Interpretation>,
    /// The CPU time of the interpreter's first turn, with its preprocessing.
    pub interpreting: Duration,
    /// By the reference of each group whose binaries disagree.
    pub disputes: BTreeMap<ConfigurationId, Dispute>,
}

impl Evidence {
    pub fn result(&self, id: ConfigurationId) -> Option<&TrialResult> {
        self.first.get(&id).map(|observation| &observation.result)
    }

    /// What each binary of the group did, the reference's first.
    pub fn behaviours(&self, group: &Group) -> Vec<(ConfigurationId, Behaviour)> {
        group.members.iter().filter_map(|member| Some((*member, self.result(*member)?.behaviour()?))).collect()
    }

    /// What the interpreter says that the group's binaries must do.
    pub fn verified(&self, group: &Group) -> Option<Behaviour> {
        self.interpreted.get(&group.reference())?.behaviour()
    }

    /// Whether the group's binaries differ from each other, or from what is expected.
    pub fn disagrees(&self, group: &Group) -> bool {
        let behaviours = self.behaviours(group);
        let standards = [self.verified(group), self.expected.get(&group.reference()).copied()];
        let mut standards = standards.into_iter().flatten().chain(behaviours.first().map(|(_, did)| *did));
        standards.any(|standard| behaviours.iter().any(|(_, did)| *did != standard))
    }

    /// The longest run of a binary that ended.
    pub fn slowest_run(&self) -> Duration {
        let ended = self.first.values().filter(|seen| seen.result.ended());
        ended.map(|seen| seen.trial.last().cpu).max().unwrap_or_default()
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.first.iter().map(|(id, Observation { trial, result })| {
            let stages = [Some(&trial.compile), trial.link.as_ref(), trial.run.as_ref()];
            Step(*id, result.status(), stages.map(|stage| stage.map_or(0, |outcome| outcome.cpu.as_micros() as u64)))
        })
    }
}

/// The second opinions on a disagreement.
#[derive(Clone, Debug, Default)]
pub struct Dispute {
    /// It stopped at the first build that agrees with the interpreter, which is enough only for an old bug.
    pub is_provisional: bool,
    /// Each host compiler, unoptimised and optimised.
    pub witnesses: Vec<(Configuration, TrialResult)>,
    /// Why the program may rightly do something else under one of the configurations.
    pub objection: Option<Reason>,
    pub reference_reruns: Vec<TrialResult>,
    pub checks: Vec<Check>,
    /// What the odd ones out do when they may take no liberties with floating point.
    pub with_exact_floats: BTreeMap<ConfigurationId, TrialResult>,
}

/// A search for undefined behaviour.
#[derive(Clone, Debug)]
pub enum Check {
    /// Under another ABI its reports count, but its output may rightly differ.
    Sanitizer {
        build: Box<Configuration>,
        same_abi: bool,
        seen: Box<Observation>,
    },
    Warnings(Outcome),
}
