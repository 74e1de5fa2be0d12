//! All that is done with one test case, from its first compile to its verdict.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::confirm::{confirm_build_failures, excuse_bad_mixes};
use super::first_pass::first_pass;
use super::{ConfigurationChoice, IsConfirmed, Subject, settle};
use crate::case::{Behaviour, TestCase};
use crate::compilers::{Group, Toolchain};
use crate::oracle::{self, Evidence, Finding, Judgement, Reason, Step, Verdict};
use crate::process::RunnerPool;

/// What was seen of one exact text.
#[derive(Default)]
pub struct Look {
    pub case: TestCase,
    pub evidence: Evidence,
    pub judgement: Judgement,
}

impl Look {
    pub fn is_provisional(&self) -> bool {
        self.evidence.disputes.values().any(|dispute| dispute.is_provisional)
    }
}

pub struct Examination {
    /// Never empty. The fast path may add a look at the case with other headers, and a pack looks at its parts.
    pub looks: Vec<Look>,
    /// For each configuration, from the first look that tried it.
    pub steps: Vec<Step>,
    /// The CPU time of the interpreter, where it took the place of the reference or tried to.
    pub interpreting: Duration,
    /// CPU time beyond these: repeats, second opinions and sanitizers.
    pub confirming: Duration,
}

impl Examination {
    /// `spent` is the time of the first steps that were taken, and all the time after them.
    pub(super) fn new(looks: Vec<Look>, spent: Duration) -> Self {
        Self::counting(looks.len(), looks, spent)
    }

    /// Only the first look is at the pack itself.
    pub(super) fn of_pack(looks: Vec<Look>, spent: Duration) -> Self {
        Self::counting(1, looks, spent)
    }

    /// The first `own` looks give the program its steps.
    fn counting(own: usize, looks: Vec<Look>, spent: Duration) -> Self {
        let steps = looks[..own].iter().rev().flat_map(|look| look.evidence.steps()).map(|step| (step.0, step));
        let steps: Vec<Step> = steps.collect::<BTreeMap<_, _>>().into_values().collect();
        let interpreting = looks[..own].iter().map(|look| look.evidence.interpreting).max().unwrap_or_default();
        let examination = Self { looks, steps, interpreting, confirming: Duration::ZERO };
        Self { confirming: spent.saturating_sub(examination.testing()), ..examination }
    }

    /// The program's own CPU time.
    pub fn testing(&self) -> Duration {
        self.interpreting + self.steps.iter().map(Step::cpu).sum()
    }

    /// For a program that could not be had.
    pub fn of_nothing(reason: Reason) -> Self {
        let judgement = Judgement { skip: Some(reason), ..Judgement::default() };
        Self::new(vec![Look { judgement, ..Look::default() }], Duration::ZERO)
    }

    fn worst(&self) -> &Judgement {
        let judgements = self.looks.iter().map(|look| &look.judgement);
        judgements.min_by_key(|judgement| judgement.verdict()).unwrap_or(&self.looks[0].judgement)
    }

    pub fn verdict(&self) -> Verdict {
        self.worst().verdict()
    }

    pub fn reason(&self) -> Option<&Reason> {
        self.worst().reason()
    }

    /// Each bug once, with the first look that showed it.
    pub fn findings(&self) -> Vec<(&Look, &Finding)> {
        let mut all: Vec<(&Look, &Finding)> = Vec::new();
        for look in &self.looks {
            for finding in &look.judgement.findings {
                if all.iter().all(|(_, earlier)| earlier.signature != finding.signature) {
                    all.push((look, finding));
                }
            }
        }
        all
    }

    pub fn doubt(&self) -> Option<(&Look, &Reason)> {
        self.looks.iter().find_map(|look| Some((look, look.judgement.doubt.as_ref()?)))
    }

    /// What the program does under the first ABI, if it ends, and every binary agrees with the others and with what is
    /// expected.
    pub fn agreed_behaviour(&self, toolchain: &Toolchain) -> Option<Behaviour> {
        let is_agreed = |group: &&Group| !self.looks.iter().any(|look| look.evidence.disagrees(group));
        let group = toolchain.groups.first().filter(is_agreed)?;
        let mut behaviours = self.looks.iter().flat_map(|look| look.evidence.behaviours(group)).map(|(_, did)| did);
        behaviours.next().filter(|first| first.ended() && behaviours.all(|other| other == *first))
    }
}

/// Adds up the time that [`Examination::new`] takes.
pub(super) struct Stopwatch {
    first_steps: Duration,
    since: Duration,
}

impl Stopwatch {
    pub fn after(first: &Evidence, runners: &RunnerPool) -> Self {
        Self { first_steps: first.interpreting + first.steps().map(|step| step.cpu()).sum(), since: runners.spent() }
    }

    pub fn spent(&self, runners: &RunnerPool) -> Duration {
        self.first_steps + runners.spent() - self.since
    }
}

/// Gives the case every configuration.
pub fn examine(runners: &mut RunnerPool, subject: Subject<'_>, is_confirmed: IsConfirmed<'_>) -> Result<Examination> {
    let evidence = first_pass(runners, subject, &ConfigurationChoice::default())?;
    let stopwatch = Stopwatch::after(&evidence, runners);
    let look = conclude(runners, subject, evidence, is_confirmed)?;
    Ok(Examination::new(vec![look], stopwatch.spent(runners)))
}

/// Gives the case the configurations that an earlier look left out, and judges it afresh. What that look saw stands, as
/// a failure may not show a second time.
pub fn examine_further(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    earlier: &Evidence,
    is_confirmed: IsConfirmed<'_>,
) -> Result<Look> {
    let choice = ConfigurationChoice { left_out: earlier.first.keys().copied().collect(), ..Default::default() };
    let mut evidence = first_pass(runners, subject, &choice)?;
    evidence.first.extend(earlier.first.clone());
    evidence.repeats.extend(earlier.repeats.clone());
    evidence.expected.extend(&earlier.expected);
    evidence.interpreted.extend(earlier.interpreted.clone());
    conclude(runners, subject, evidence, is_confirmed)
}

/// Confirms whatever a first pass found, and has it judged.
pub(super) fn conclude(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    mut evidence: Evidence,
    is_confirmed: IsConfirmed<'_>,
) -> Result<Look> {
    excuse_bad_mixes(runners.first(), subject, &mut evidence)?;
    confirm_build_failures(runners, subject, is_confirmed, &mut evidence)?;
    for group in &subject.toolchain.groups {
        settle(runners, subject, group, subject.settings.depth, &mut evidence)?;
    }
    let judgement = oracle::judge(&evidence, subject.toolchain, subject.case);
    Ok(Look { case: subject.case.clone(), evidence, judgement })
}
