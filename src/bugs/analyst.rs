//! The experiments that identifying and triage both make on a failure. They need only the compilers.

use std::time::Duration;

use anyhow::Result;

use super::blame::blame;
use super::diagnosis::Traits;
use super::failure::{Answer, Failure};
use super::interest::{Rigour, SameFailure};
use super::shape::Shape;
use super::versions::{self, Version};
use crate::case::TestCase;
use crate::compilers::{Configuration, Toolchain};
use crate::config::Config;
use crate::execute::{Subject, TrialSettings};
use crate::oracle::{Signature, Verdict};
use crate::process::{OutOfTime, RunnerPool};
use crate::reduce::Reduction;

/// In bytes. A small program compiles in a moment, and has few constructs that its failure does not need.
const SMALL: usize = 8000;

#[derive(Clone, Copy)]
pub struct Analyst<'a> {
    /// Without any flags that were drawn for one program.
    pub toolchain: &'a Toolchain,
    pub config: &'a Config,
    /// More compilers to try a failure on.
    pub versions: &'a [String],
}

/// Enough about a failure to tell which bug it is.
pub(super) struct Sketch {
    pub traits: Traits,
    /// Of the program as it was found.
    pub whole_versions: Vec<Version>,
    pub reduced: Option<(TestCase, Shape)>,
}

pub(super) fn is_small(case: &TestCase) -> bool {
    case.source.len() <= SMALL
}

/// Running out of time ends a step and not all the work.
pub(super) fn in_time<Done>(result: Result<Done>) -> Result<Option<Done>> {
    match result {
        Err(error) if error.is::<OutOfTime>() => Ok(None),
        other => other.map(Some),
    }
}

impl Analyst<'_> {
    /// With these under test. For wrong code it also has the witnesses, as the reference may be one that fails.
    pub(super) fn toolchain_for(&self, failing: Vec<Configuration>, kind: Verdict) -> Toolchain {
        let narrowed = self.toolchain.narrowed(failing);
        if kind == Verdict::WrongCode { narrowed.with_witnesses(self.toolchain) } else { narrowed }
    }

    pub(super) fn trial_settings(&self) -> TrialSettings {
        TrialSettings { compile_endless: true, keeps_whole_logs: true, ..TrialSettings::of(self.config) }
    }

    /// A hang is taken as shown long before the campaign's limit, as it will be shown hundreds of times.
    pub(super) fn settings_for(&self, case: &TestCase, signature: &Signature) -> TrialSettings {
        let mut settings = self.trial_settings();
        if signature.is_endless_compile() {
            settings.compile =
                settings.compile.min(Duration::from_secs_f64(1.0 + case.source.len() as f64 / 100_000.0));
        }
        settings
    }

    pub(super) fn confirm(
        &self,
        runners: &mut RunnerPool,
        failing: Vec<Configuration>,
        case: &TestCase,
        signature: &Signature,
    ) -> Result<Option<Failure>> {
        let (toolchain, settings) = (&self.toolchain_for(failing, signature.kind), self.settings_for(case, signature));
        Failure::confirm(runners, Subject { toolchain, case, settings }, signature)
    }

    /// The same failure with another source, in its first configuration alone.
    pub(super) fn confirm_source(
        &self,
        runners: &mut RunnerPool,
        like: &Failure,
        source: Vec<u8>,
    ) -> Result<Option<Failure>> {
        self.confirm(runners, vec![like.failing().clone()], &like.case.with_source(source), &like.finding.signature)
    }

    pub(super) fn survey(&self, runners: &mut RunnerPool, failure: &Failure) -> Result<Vec<Version>> {
        versions::survey(runners.first(), failure, self.toolchain, self.versions)
    }

    /// `None` if `cut` says that it could not, or the oracle refuses the result. A hang is left as it is, as each try
    /// at it takes seconds.
    pub(super) fn cut_down(
        &self,
        runners: &mut RunnerPool,
        whole: &Failure,
        cut: impl FnOnce(&mut Reduction<'_>) -> Result<bool>,
    ) -> Result<Option<Failure>> {
        if whole.kind() == Verdict::CompileHang {
            return Ok(None);
        }
        let mut interest = SameFailure::new(runners, whole, Rigour::Sketch)?;
        let mut reduction = Reduction::start(&mut interest, &whole.case.source, None)?;
        let reduced = cut(&mut reduction)?.then(|| reduction.best.into_bytes());
        reduced.map_or(Ok(None), |reduced| self.confirm_source(runners, whole, reduced))
    }

    /// `small` is its reduction, if it has one.
    pub(super) fn sketch(&self, runners: &mut RunnerPool, whole: &Failure, small: Option<Failure>) -> Result<Sketch> {
        let is_hang = whole.kind() == Verdict::CompileHang;
        // Another version may be only slow on a large program.
        let whole_versions = if is_hang && !is_small(&whole.case) { Vec::new() } else { self.survey(runners, whole)? };
        let mut versions = whole_versions.clone();
        if let Some(small) = small.as_ref().filter(|_| versions.iter().any(|one| one.answer != Answer::Fails)) {
            // The rest of a program can keep a version's fault from showing.
            let failing = self.survey(runners, small)?.into_iter().filter(|one| one.answer == Answer::Fails);
            for failing in failing {
                versions.iter_mut().filter(|one| one.version == failing.version).for_each(|one| *one = failing.clone());
            }
        }
        let failure = small.as_ref().unwrap_or(whole);
        let blame = blame(runners.first(), failure)?;
        // Most of a hang's program has nothing to do with it, so its shape is the last resort.
        let has_shape = !is_hang || (blame.pass.is_none() && is_small(&failure.case));
        let shape = if has_shape { Shape::of_failure(runners.first(), failure)? } else { Shape::default() };
        let traits = Traits {
            versions: Some(versions),
            reduced_bytes: small.as_ref().map(|small| small.case.source.len()),
            blame: Some(blame),
            constructs: shape.constructs.clone(),
        };
        Ok(Sketch { traits, whole_versions, reduced: small.map(|small| (small.case, shape)) })
    }
}
