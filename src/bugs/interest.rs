//! The interestingness test: is this text still the same failure? The cheapest checks come first.

use std::collections::HashSet;

use anyhow::Result;

use super::failure::{Answer, Failure, same_bug};
use crate::case::Behaviour;
use crate::compilers::Configuration;
use crate::compilers::family::warning_made_error;
use crate::execute::{Depth, Subject, TrialSettings, examine, settle};
use crate::oracle::{self, Evidence, Verdict};
use crate::process::{Runner, RunnerPool};
use crate::reduce::Interest;

const NO_ALIASING: [&str; 1] = ["-fno-strict-aliasing"];

pub struct SameFailure<'a> {
    runners: &'a mut RunnerPool,
    failure: &'a Failure,
    /// Whether the whole oracle, with its repeats, must also agree.
    is_strict: bool,
    /// A host compiler that must accept the text. It starts faster than Clang, and most candidates are not C.
    gate: Option<Configuration>,
    /// For wrong code: the compilers whose warnings a candidate may not draw, unless the original does too.
    hosts: Vec<Configuration>,
    tolerated: HashSet<String>,
    /// The original fails without type-based aliasing too, so a reduction may not come to depend on it.
    ignores_aliasing: bool,
}

impl<'a> SameFailure<'a> {
    pub fn new(runners: &'a mut RunnerPool, failure: &'a Failure, is_strict: bool) -> Result<Self> {
        let (runner, toolchain) = (runners.first(), &failure.toolchain);
        let (mut gate, mut hosts, mut tolerated, mut ignores_aliasing) = (None, Vec::new(), HashSet::new(), false);
        if let Some(group) = toolchain.group_of(failure.failing_id()).filter(|_| failure.kind() == Verdict::WrongCode) {
            hosts = toolchain.hosts_for(group);
            for host in &hosts {
                tolerated.extend(warnings(runner, failure.subject(), host)?.unwrap_or_default());
            }
            ignores_aliasing = failure.ask_with(runner, &NO_ALIASING)? == Answer::Fails;
        } else {
            let reference = toolchain.reference_for(failure.failing_id());
            let is_needed = failure.kind() == Verdict::Rejects;
            let pays = failure.kind() == Verdict::CompileHang || reference.family != failure.failing().family;
            if is_needed || (pays && failure.subject().ask(runner, &reference, &["-fsyntax-only"])?.succeeded()) {
                gate = Some(reference);
            }
        }
        Ok(Self { runners, failure, is_strict, gate, hosts, tolerated, ignores_aliasing })
    }

    fn fails_to_build(&mut self, subject: Subject<'_>) -> Result<bool> {
        let (failure, runner) = (self.failure, self.runners.first());
        if let Some(gate) = &self.gate
            && !subject.ask(runner, gate, &["-fsyntax-only"])?.succeeded()
        {
            return Ok(false);
        }
        let result = subject.observe(runner, failure.failing(), failure.goal())?.result;
        if failure.answer(failure.failing(), &result) != Answer::Fails {
            return Ok(false);
        }
        match self.gate.as_ref().filter(|_| failure.kind() == Verdict::Rejects) {
            Some(reference) => Ok(subject.observe(runner, reference, failure.goal())?.result.built()),
            None => Ok(true),
        }
    }

    fn draws_no_new_warning(&mut self, subject: Subject<'_>, hosts: std::ops::Range<usize>) -> Result<bool> {
        for host in &self.hosts[hosts] {
            if !warnings(self.runners.first(), subject, host)?.is_some_and(|drawn| drawn.is_subset(&self.tolerated)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_miscompiled(&mut self, subject: Subject<'_>) -> Result<bool> {
        let (failure, toolchain) = (self.failure, subject.toolchain);
        let (Some((good, _)), Some(group)) = (&failure.finding.right, toolchain.group_of(failure.failing_id())) else {
            return Ok(false);
        };
        if !self.draws_no_new_warning(subject, 0..1)? {
            return Ok(false);
        }
        let by_good = subject.observe(self.runners.first(), good, failure.goal())?;
        let Some(right) = by_good.result.behaviour().filter(|did| did.ended()) else { return Ok(false) };
        let symptom = failure.seen().result.behaviour().as_ref().map(std::mem::discriminant);
        let has_symptom =
            |did: Option<Behaviour>| did != Some(right) && did.as_ref().map(std::mem::discriminant) == symptom;
        let by_failing = subject.observe(self.runners.first(), failure.failing(), failure.goal())?;
        if !has_symptom(by_failing.result.behaviour()) || !self.draws_no_new_warning(subject, 1..self.hosts.len())? {
            return Ok(false);
        }
        if self.ignores_aliasing {
            let without =
                subject.observe(self.runners.first(), &failure.failing().with(&NO_ALIASING), failure.goal())?;
            if !has_symptom(without.result.behaviour()) {
                return Ok(false);
            }
        }
        let mut evidence = Evidence::default();
        evidence.first.insert(failure.failing_id(), by_failing);
        match group.members.iter().find(|member| toolchain[**member].argv == good.argv) {
            Some(member) => drop(evidence.first.insert(*member, by_good)),
            // Only a witness gets it right.
            None => drop(evidence.expected.insert(group.reference(), right)),
        }
        settle(self.runners, subject, group, Depth::Quick, &mut evidence)?;
        let findings = oracle::judge(&evidence, toolchain, subject.case).findings;
        Ok(findings.iter().any(|finding| finding.failing.contains(&failure.failing_id())))
    }
}

impl Interest for SameFailure<'_> {
    fn holds(&mut self, text: &str) -> Result<bool> {
        let (failure, case) = (self.failure, self.failure.case.with_source(text));
        let whole = Subject { case: &case, ..failure.subject() };
        let quick = Subject { settings: TrialSettings { patience: failure.run_limit(), ..whole.settings }, ..whole };
        let holds = if self.runs() { self.is_miscompiled(quick)? } else { self.fails_to_build(quick)? };
        if !(holds && self.is_strict) {
            return Ok(holds);
        }
        let findings = examine(self.runners, whole, &|_| false)?.looks.swap_remove(0).judgement.findings;
        Ok(same_bug(&findings, whole.toolchain, &failure.finding.signature).is_some())
    }

    fn preprocessed(&mut self, text: &str) -> Result<Option<String>> {
        let case = self.failure.case.with_source(text);
        let subject = Subject { case: &case, ..self.failure.subject() };
        let units = subject.preprocessed(self.runners.first(), self.failure.failing(), &["-P"])?;
        Ok(units.and_then(|units| crate::case::TestCase::join_units(units).ok()))
    }

    fn runs(&self) -> bool {
        self.failure.kind() == Verdict::WrongCode
    }

    fn runner(&mut self) -> &mut Runner {
        self.runners.first()
    }

    fn memory_limit(&self) -> u64 {
        self.failure.settings.memory
    }
}

/// The warnings of undefined behaviour that a text draws. `None` if it is not C at all.
fn warnings(runner: &mut Runner, subject: Subject<'_>, host: &Configuration) -> Result<Option<HashSet<String>>> {
    let Some(outcome) = subject.warnings(runner, host, true)? else { return Ok(Some(HashSet::new())) };
    let errors = outcome.stderr.lines().filter(|line| line.contains("error: "));
    Ok(errors.map(|line| Some(format!("{} {}", host.family, warning_made_error(line)?))).collect())
}
