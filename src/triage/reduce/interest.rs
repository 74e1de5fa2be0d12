//! The interestingness test: is this text still the same failure? The cheapest checks come first.

use std::collections::HashSet;

use anyhow::Result;

use crate::execute::{Goal, Subject};
use crate::model::{Behaviour, Verdict};
use crate::oracle::{self, Check, Reading};
use crate::pattern;
use crate::process::Runner;
use crate::toolchain::Configuration;
use crate::triage::case::{Answer, Case};

pub struct Interest<'a> {
    case: &'a Case,
    /// A host compiler that must accept the text. It starts faster than Clang, and most candidates are not C.
    gate: Option<Configuration>,
    /// Warnings that the original program draws already.
    tolerated: HashSet<String>,
    /// The original fails without type-based aliasing too, so a reduction may not come to depend on it.
    ignores_aliasing: bool,
}

const NO_ALIASING: [&str; 1] = ["-fno-strict-aliasing"];

impl<'a> Interest<'a> {
    pub fn new(runner: &mut Runner, case: &'a Case) -> Result<Self> {
        let mut interest = Self { case, gate: None, tolerated: HashSet::new(), ignores_aliasing: false };
        if case.kind() == Verdict::WrongCode {
            for host in interest.hosts() {
                interest.tolerated.extend(warnings(runner, case.subject(), &host)?.unwrap_or_default());
            }
            interest.ignores_aliasing = case.ask_with(runner, &NO_ALIASING)? == Answer::Fails;
        } else {
            let reference = case.toolchain.reference_for(case.finding.failing[0]);
            let is_needed = case.kind() == Verdict::Rejects;
            let pays = case.kind() == Verdict::CompileHang || reference.family != case.failing().family;
            if is_needed || (pays && case.subject().ask(runner, &reference, &["-fsyntax-only"])?.succeeded()) {
                interest.gate = Some(reference);
            }
        }
        Ok(interest)
    }

    fn hosts(&self) -> Vec<Configuration> {
        let flags = self
            .case
            .toolchain
            .group_of(self.case.finding.failing[0])
            .map(|group| self.case.subject().host_flags(group));
        self.case.toolchain.hosts.iter().map(|host| host.with(flags.as_deref().unwrap_or_default())).collect()
    }

    pub fn holds(&self, runner: &mut Runner, text: &str) -> Result<bool> {
        let (case, program) = (self.case, self.case.program.with_text(text));
        let subject = Subject { toolchain: &case.toolchain, program: &program };
        if case.kind() == Verdict::WrongCode {
            return self.is_miscompiled(runner, subject);
        }
        if let Some(gate) = &self.gate
            && !subject.ask(runner, gate, &["-fsyntax-only"])?.succeeded()
        {
            return Ok(false);
        }
        let reading = subject.observe(runner, case.failing(), case.goal())?.reading;
        if case.answer(case.failing(), &reading) != Answer::Fails {
            return Ok(false);
        }
        match self.gate.as_ref().filter(|_| case.kind() == Verdict::Rejects) {
            Some(reference) => Ok(subject.observe(runner, reference, case.goal())?.reading.built()),
            None => Ok(true),
        }
    }

    fn is_miscompiled(&self, runner: &mut Runner, subject: Subject<'_>) -> Result<bool> {
        let case = self.case;
        let (Some(good), Some(group), Goal::Run(limit)) =
            (&case.finding.right, case.toolchain.group_of(case.finding.failing[0]), case.goal())
        else {
            return Ok(false);
        };
        let hosts = self.hosts();
        let is_clean = |runner: &mut Runner, host: &Configuration| -> Result<bool> {
            Ok(warnings(runner, subject, host)?.is_some_and(|drawn| drawn.is_subset(&self.tolerated)))
        };
        let does = |runner: &mut Runner, build: &Configuration| -> Result<Option<Behaviour>> {
            Ok(subject.observe(runner, build, case.goal())?.reading.behaviour())
        };
        if !is_clean(runner, &hosts[0])? {
            return Ok(false);
        }
        let Some(right) = does(runner, good)?.filter(|did| did.ended()) else { return Ok(false) };
        let symptom = case.seen().reading.behaviour().as_ref().map(std::mem::discriminant);
        let is_same_failure =
            |did: Option<Behaviour>| did != Some(right) && did.as_ref().map(std::mem::discriminant) == symptom;
        let wrong = does(runner, case.failing())?;
        if !is_same_failure(wrong) {
            return Ok(false);
        }
        for host in &hosts[1..] {
            if !is_clean(runner, host)? {
                return Ok(false);
            }
        }
        // From here on it is the oracle's own rule: agreement across families, and then the sanitizers.
        let mut witnesses = Vec::new();
        for witness in subject.witnesses(group) {
            let known = [(good, Some(right)), (case.failing(), wrong)]
                .into_iter()
                .find(|(build, _)| build.argv == witness.argv);
            let did = known.map_or_else(|| does(runner, &witness), |(_, did)| Ok(did))?;
            witnesses.extend(did.map(|did| (witness, Reading::Ran(did))));
        }
        let members: Vec<_> = [(good, right)].into_iter().chain(wrong.map(|wrong| (case.failing(), wrong))).collect();
        if witnesses.len() < 2 * hosts.len() || oracle::right_behaviour(&members, &witnesses, group.native) != Ok(right)
        {
            return Ok(false);
        }
        if self.ignores_aliasing && !is_same_failure(does(runner, &case.failing().with(&NO_ALIASING))?) {
            return Ok(false);
        }
        let checks =
            subject.sanitize(runner, group, limit, |check: &Check| check.doubt(right, &witnesses).is_some())?;
        Ok(oracle::doubt_from_checks(&checks, right, &witnesses).is_none())
    }
}

/// The warnings of undefined behaviour that a text draws. `None` if it is not C at all.
fn warnings(runner: &mut Runner, subject: Subject<'_>, host: &Configuration) -> Result<Option<HashSet<String>>> {
    let Some(outcome) = subject.warnings(runner, host, true)? else { return Ok(Some(HashSet::new())) };
    let errors = outcome.stderr.lines().filter(|line| line.contains("error: "));
    let tag = |line: &str| {
        Some(format!("{} {}", host.family, crate::model::capture(pattern!(r"\[-Werror[,=](?:-W)?([a-z-]+)"), line)?))
    };
    Ok(errors.map(tag).collect())
}
