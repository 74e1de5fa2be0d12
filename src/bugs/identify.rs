//! Names each miscompile, hang and silent crash after its cause, as soon as it is found. `docs/identity.md` has the method.

use std::time::Duration;

use anyhow::Result;

use super::analyst::{Analyst, in_time, is_small};
use super::blame::Pipeline;
use super::cause::{Cause, Causes, Exemplar};
use super::failure::{Answer, Failure};
use super::shape::Shape;
use super::versions;
use crate::case::Behaviour;
use crate::config::DEFAULT_LEVELS;
use crate::execute::{Examination, Goal, IsConfirmed, Look, Subject, examine_further};
use crate::oracle::{Finding, Signature, Verdict};
use crate::process::{Runner, RunnerPool};

/// The CPU time for one failure. One that needs more keeps the name of its symptom.
const LONGEST_IDENTIFICATION: Duration = Duration::from_secs(180);
/// With fewer, another bug's program may well have them all.
const FEWEST_NESTINGS: usize = 3;
/// How many of the exemplars that fit a program are tried, before it is reduced.
const MOST_EXEMPLARS_TRIED: usize = 3;

pub struct Identifier<'a> {
    pub analyst: Analyst<'a>,
    pub causes: &'a Causes,
    pub is_confirmed: IsConfirmed<'a>,
}

/// What a failure has added to the causes.
pub struct Discovery {
    pub cause: Cause,
    pub reduced: Option<Vec<u8>>,
}

impl Identifier<'_> {
    /// No look stays provisional, but for those whose failures are all old bugs. `subject` has the settings of
    /// a full look.
    pub fn identify(
        &self,
        runners: &mut RunnerPool,
        subject: Subject<'_>,
        examination: &mut Examination,
    ) -> Result<Vec<Discovery>> {
        let (before, mut discoveries) = (runners.spent(), Vec::new());
        for look in &mut examination.looks {
            if look.is_provisional() && !self.recognise_all(runners, look)? {
                let subject = Subject { case: &look.case, ..subject };
                *look = examine_further(runners, subject, &look.evidence, self.is_confirmed)?;
            }
            for place in 0..look.judgement.findings.len() {
                if !look.judgement.findings[place].signature.is_symptom() {
                    continue;
                }
                let deadline = runners.first().spent() + LONGEST_IDENTIFICATION;
                runners.first().stop_at(Some(deadline));
                let named = in_time(self.name(runners, look, place, &mut discoveries));
                runners.first().stop_at(None);
                if let Some(signature) = named?.flatten() {
                    look.judgement.findings[place].signature = signature;
                }
            }
        }
        examination.confirming += runners.spent() - before;
        Ok(discoveries)
    }

    fn failure(&self, look: &Look, finding: &Finding) -> Failure {
        let toolchain = self.analyst.toolchain.with_drawn(&look.case.origin.flags).into_owned();
        let settings = self.analyst.settings_for(&look.case, &finding.signature);
        Failure {
            toolchain,
            settings,
            case: look.case.clone(),
            evidence: look.evidence.clone(),
            finding: finding.clone(),
        }
    }

    fn recognise_all(&self, runners: &mut RunnerPool, look: &mut Look) -> Result<bool> {
        let mut findings = look.judgement.findings.clone();
        for finding in findings.iter_mut().filter(|finding| finding.signature.kind == Verdict::WrongCode) {
            match self.recognise(runners, &self.failure(look, finding))?.filter(self.is_confirmed) {
                Some(signature) => finding.signature = signature,
                None => return Ok(false),
            }
        }
        look.judgement.findings = findings;
        Ok(look.judgement.doubt.is_none())
    }

    fn name(
        &self,
        runners: &mut RunnerPool,
        look: &Look,
        place: usize,
        discoveries: &mut Vec<Discovery>,
    ) -> Result<Option<Signature>> {
        let found = self.failure(look, &look.judgement.findings[place]);
        if let Some(signature) = self.recognise(runners, &found)? {
            return Ok(Some(signature));
        }
        let Some(flags) = self.plainest_flags(runners.first(), &found)? else { return Ok(None) };
        let whole = self.with_flags(&found, &flags);
        // Without the interpreter each step of a reduction takes seconds, and so it does if the failure comes and goes.
        let Finding { is_verified, rate: (shown, tries), .. } = whole.finding;
        let is_quick = shown == tries && (is_verified || whole.kind() != Verdict::WrongCode);
        let small = if is_quick { self.analyst.cut_down(runners, &whole, |it| it.edit_tree())? } else { None };
        // A small program says enough as it is, but large ones all look alike.
        if small.is_none() && !is_small(&whole.case) && whole.kind() != Verdict::CompileHang {
            return Ok(None);
        }
        let sketch = self.analyst.sketch(runners, &whole, small)?;
        let mut exemplar = None;
        if let Some((_, shape)) = sketch.reduced.as_ref().filter(|_| is_small(&whole.case)) {
            let nestings = &Shape::of_failure(runners.first(), &whole)?.nestings & &shape.nestings;
            if nestings.len() >= FEWEST_NESTINGS {
                let breaking_pass = breaking_pass(runners.first(), &whole, None)?;
                exemplar = Some(Exemplar { nestings, flags, breaking_pass, versions: sketch.whole_versions });
            }
        }
        let Some(mut cause) = Cause::new(&whole, sketch.traits, exemplar) else { return Ok(None) };
        // Another worker may have met the same bug meanwhile.
        if let Some(signature) = self.recognise(runners, &found)? {
            return Ok(Some(signature));
        }
        let adds = self.causes.join(&mut cause);
        let signature = cause.signature.clone();
        discoveries.extend(adds.then(|| Discovery { cause, reduced: sketch.reduced.map(|(case, _)| case.source) }));
        Ok(Some(signature))
    }

    /// Under its configuration with these flags, in place of any that were drawn.
    fn with_flags(&self, failure: &Failure, flags: &[String]) -> Failure {
        failure.under(self.analyst.toolchain[failure.failing_id()].with(flags))
    }

    /// The lowest level that fails, so that a fault gets one name wherever it was met. Flags that were drawn are kept
    /// only if no level fails without them.
    fn plainest_flags(&self, runner: &mut Runner, failure: &Failure) -> Result<Option<Vec<String>>> {
        let plain = &self.analyst.toolchain[failure.failing_id()];
        let as_found = [&[plain.level().to_owned()], &failure.failing().argv[plain.argv.len()..]].concat();
        for flags in DEFAULT_LEVELS.map(|level| vec![level.to_owned()]).into_iter().chain([as_found]) {
            let configuration = plain.with(&flags);
            let (mut answer, seen) = failure.ask(runner, &configuration)?;
            if seen.result.behaviour() == Some(Behaviour::Endless) && failure.seen().result != seen.result {
                // It may only be slower at this level.
                let patient = Goal::Run(failure.subject().patient_limit(failure.evidence.slowest_run()));
                answer =
                    failure.answer(&configuration, &failure.subject().observe(runner, &configuration, patient)?.result);
            }
            if answer == Answer::Fails {
                return Ok(Some(flags));
            }
        }
        Ok(None)
    }

    /// The old bug that a small program repeats: it has what that bug needs, the same pass breaks it, and the same
    /// versions fail.
    fn recognise(&self, runners: &mut RunnerPool, found: &Failure) -> Result<Option<Signature>> {
        if !is_small(&found.case) || found.kind() == Verdict::CompileHang {
            return Ok(None);
        }
        let nestings = Shape::of_failure(runners.first(), found)?.nestings;
        for (signature, exemplar) in self.causes.fitting(found, &nestings).into_iter().take(MOST_EXEMPLARS_TRIED) {
            let (failure, guess) = (self.with_flags(found, &exemplar.flags), exemplar.breaking_pass.as_deref());
            let fails_alike = match guess {
                Some(_) => failure.ask(runners.first(), failure.failing())?.0 == Answer::Fails,
                None => self.plainest_flags(runners.first(), found)?.as_ref() == Some(&exemplar.flags),
            };
            if fails_alike
                && breaking_pass(runners.first(), &failure, guess)?.as_deref() == guess
                && !versions::conflict(&self.analyst.survey(runners, &failure)?, &exemplar.versions)
            {
                return Ok(Some(signature));
            }
        }
        Ok(None)
    }
}

fn breaking_pass(runner: &mut Runner, failure: &Failure, guess: Option<&str>) -> Result<Option<String>> {
    let Some(pipeline) = Pipeline::of(runner, failure)? else { return Ok(None) };
    Ok(pipeline.breaking_pass(runner, failure, guess)?.map(String::from))
}
