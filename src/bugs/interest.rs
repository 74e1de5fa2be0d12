//! The interestingness test: is this text still the same failure? The cheapest checks come first.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::failure::{Answer, Failure, same_bug};
use crate::c::{Dialect, Target};
use crate::case::{Behaviour, TestCase};
use crate::compilers::Configuration;
use crate::compilers::family::warning_made_error;
use crate::execute::{Depth, Goal, Subject, TrialSettings, examine, settle};
use crate::oracle::{self, Evidence, Observation, Verdict};
use crate::process::{Runner, RunnerPool};
use crate::reduce::{Interest, Known, packed_argument};

const NO_ALIASING: [&str; 1] = ["-fno-strict-aliasing"];

/// A binary that starts at all has done a short program's work by then.
const LEAST_RUN_LIMIT: Duration = Duration::from_millis(30);
/// Far more than a binary takes for one of the interpreter's steps.
const TIME_PER_STEP: Duration = Duration::from_nanos(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Rigour {
    /// The result is only compared with others.
    Sketch,
    /// The result is shown to maintainers, who first suspect an aliasing violation.
    Report,
    /// The whole oracle, with its repeats, must also agree.
    WholeOracle,
}

pub struct SameFailure<'a> {
    runners: &'a mut RunnerPool,
    failure: &'a Failure,
    rigour: Rigour,
    /// The original fails without type-based aliasing too, so a reduction may not come to depend on it.
    ignores_aliasing: bool,
    /// Set up for the first candidate that the checker and the interpreter cannot vouch for.
    vetting: Option<Vetting>,
}

/// The compilers that stand in for the checker.
#[derive(Default)]
struct Vetting {
    /// A host compiler that must accept the text. It starts faster than Clang, and most candidates are not C.
    gate: Option<Configuration>,
    /// The compilers whose warnings a candidate may not draw, unless the original does too.
    warners: Vec<Configuration>,
    tolerated: HashSet<String>,
}

impl Vetting {
    fn new(runner: &mut Runner, failure: &Failure) -> Result<Self> {
        let (toolchain, mut vetting) = (&failure.toolchain, Self::default());
        if let Some(group) = toolchain.group_of(failure.failing_id()).filter(|_| failure.kind() == Verdict::WrongCode) {
            vetting.warners = toolchain.hosts_for(group);
        } else {
            let reference = toolchain.reference_for(failure.failing_id());
            let pays = failure.kind() != Verdict::Crash || reference.family != failure.failing().family;
            if pays && failure.subject().ask(runner, &reference, &["-fsyntax-only"])?.succeeded() {
                vetting.gate = Some(reference);
            }
            // Its front end keeps a reduction modern C, unless that is what fails.
            if warnings(runner, failure.subject(), failure.failing())?.is_some() {
                vetting.warners.push(failure.failing().clone());
            }
        }
        for warner in &vetting.warners {
            vetting.tolerated.extend(warnings(runner, failure.subject(), warner)?.unwrap_or_default());
        }
        Ok(vetting)
    }

    fn passes_gate(&self, runner: &mut Runner, subject: Subject<'_>) -> Result<bool> {
        self.gate.as_ref().map_or(Ok(true), |gate| Ok(subject.ask(runner, gate, &["-fsyntax-only"])?.succeeded()))
    }

    fn draws_no_new_warning(
        &self,
        runner: &mut Runner,
        subject: Subject<'_>,
        warners: &[Configuration],
    ) -> Result<bool> {
        for warner in warners {
            if !warnings(runner, subject, warner)?.is_some_and(|drawn| drawn.is_subset(&self.tolerated)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl<'a> SameFailure<'a> {
    pub fn new(runners: &'a mut RunnerPool, failure: &'a Failure, rigour: Rigour) -> Result<Self> {
        let ignores_aliasing = failure.kind() == Verdict::WrongCode
            && rigour != Rigour::Sketch
            && failure.ask_with(runners.first(), &NO_ALIASING)? == Answer::Fails;
        Ok(Self { runners, failure, rigour, ignores_aliasing, vetting: None })
    }

    /// With the short limits of a candidate.
    fn quick<'c>(&self, case: &'c TestCase) -> Subject<'c>
    where
        'a: 'c,
    {
        let whole = self.failure.subject();
        Subject { case, settings: TrialSettings { patience: self.failure.run_limit(), ..whole.settings }, ..whole }
    }

    fn run_limit(&self, most_steps: u64) -> Duration {
        self.failure.run_limit().min(LEAST_RUN_LIMIT + TIME_PER_STEP.mul_f64(most_steps as f64))
    }

    fn has_symptom(&self, did: Option<Behaviour>, right: Behaviour) -> bool {
        let kind = |did: Option<Behaviour>| did.as_ref().map(std::mem::discriminant);
        did != Some(right) && kind(did) == kind(self.failure.seen().result.behaviour())
    }

    /// What the failing configuration does, if that is the symptom.
    fn miscompile(&mut self, subject: Subject<'_>, right: Behaviour, goal: Goal) -> Result<Option<Observation>> {
        let failing = self.failure.failing();
        let seen = subject.observe(self.runners.first(), failing, goal)?;
        let mut shows = self.has_symptom(seen.result.behaviour(), right);
        if shows && self.ignores_aliasing {
            let without = subject.observe(self.runners.first(), &failing.with(&NO_ALIASING), goal)?;
            shows = self.has_symptom(without.result.behaviour(), right);
        }
        Ok(shows.then_some(seen))
    }

    fn fails_to_build(&mut self, subject: Subject<'_>) -> Result<bool> {
        let (failure, runner) = (self.failure, self.runners.first());
        let result = subject.observe(runner, failure.failing(), failure.goal())?.result;
        let fails = failure.answer(failure.failing(), &result) == Answer::Fails;
        if !fails || failure.kind() != Verdict::Rejects {
            return Ok(fails);
        }
        let reference = subject.toolchain.reference_for(failure.failing_id());
        Ok(subject.observe(runner, &reference, failure.goal())?.result.built())
    }

    /// For a candidate of which nothing is known.
    fn holds_by_compilers(&mut self, subject: Subject<'_>) -> Result<bool> {
        let vetting = self.vetting.take().map_or_else(|| Vetting::new(self.runners.first(), self.failure), Ok)?;
        let holds = if self.runs() {
            self.is_outvoted(subject, &vetting)?
        } else {
            vetting.passes_gate(self.runners.first(), subject)?
                && self.fails_to_build(subject)?
                && vetting.draws_no_new_warning(self.runners.first(), subject, &vetting.warners)?
        };
        self.vetting = Some(vetting);
        Ok(holds)
    }

    fn is_outvoted(&mut self, subject: Subject<'_>, vetting: &Vetting) -> Result<bool> {
        let (failure, toolchain) = (self.failure, subject.toolchain);
        let (Some((good, _)), Some(group)) = (&failure.finding.right, toolchain.group_of(failure.failing_id())) else {
            return Ok(false);
        };
        let (first_warner, other_warners) = vetting.warners.split_at(vetting.warners.len().min(1));
        if !vetting.draws_no_new_warning(self.runners.first(), subject, first_warner)? {
            return Ok(false);
        }
        let by_good = subject.observe(self.runners.first(), good, failure.goal())?;
        let Some(right) = by_good.result.behaviour().filter(|did| did.ended()) else { return Ok(false) };
        let Some(by_failing) = self.miscompile(subject, right, failure.goal())? else { return Ok(false) };
        if !vetting.draws_no_new_warning(self.runners.first(), subject, other_warners)? {
            return Ok(false);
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
    fn holds(&mut self, text: &str, known: Known) -> Result<bool> {
        let (failure, case) = (self.failure, self.failure.case.with_source(text));
        let quick = self.quick(&case);
        let holds = match known {
            Known::Nothing => self.holds_by_compilers(quick)?,
            Known::Valid => self.fails_to_build(quick)?,
            Known::Does { behaviour, most_steps } => {
                self.miscompile(quick, behaviour, Goal::Run(self.run_limit(most_steps)))?.is_some()
            }
        };
        if !(holds && self.rigour == Rigour::WholeOracle) {
            return Ok(holds);
        }
        let whole = Subject { case: &case, ..failure.subject() };
        let findings = examine(self.runners, whole, &|_| false)?.looks.swap_remove(0).judgement.findings;
        Ok(same_bug(&findings, whole.toolchain, &failure.finding.signature).is_some())
    }

    fn screen(&mut self, packed: &str, known: &[Known]) -> Result<Option<Vec<bool>>> {
        let (failure, failing, case) = (self.failure, self.failure.failing(), self.failure.case.with_source(packed));
        let goal = if self.runs() { Goal::Link } else { failure.goal() };
        let result = self.quick(&case).observe(self.runners.first(), failing, goal)?.result;
        if !self.runs() {
            let answer = failure.answer(failing, &result);
            return Ok((answer != Answer::Unknown).then(|| vec![answer == Answer::Fails; known.len()]));
        }
        let mut shows = Vec::new();
        for (candidate, known) in known.iter().enumerate() {
            let (&Known::Does { behaviour, most_steps }, true) = (known, result.built()) else { return Ok(None) };
            let argv = [failing.run_command(), vec![packed_argument(candidate)]].concat();
            let limit = self.run_limit(most_steps);
            let ran = self.quick(&case).run_command(self.runners.first(), failing, argv, limit)?;
            shows.push(self.has_symptom(oracle::read_run(&ran).behaviour(), behaviour));
        }
        Ok(Some(shows))
    }

    fn preprocessed(&mut self, text: &str, flags: &[&str]) -> Result<Option<Vec<String>>> {
        let case = self.failure.case.with_source(text);
        Ok(self.quick(&case).preprocessed(self.runners.first(), self.failure.failing(), flags)?.ok())
    }

    fn semantics(&mut self) -> Result<Option<(Target, Dialect)>> {
        let failing = self.failure.failing();
        let target = self.failure.subject().target(self.runners.first(), failing)?;
        Ok(target.ok().zip(Dialect::from_flags(&failing.argv).ok()))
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
