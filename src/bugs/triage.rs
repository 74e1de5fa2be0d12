//! The triage of one bug, step by step within a time limit. It needs the bug's folder, and not the store.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::analyst::{Analyst, in_time};
use super::blame::blame_fully;
use super::diagnosis::{Confirmed, ReductionState, Traits};
use super::failure::Failure;
use super::interest::{Rigour, SameFailure};
use super::shape::Shape;
use super::{Answer, Bucket, Diagnosis, REDUCED, Stage, similarity, write_up};
use crate::case::TestCase;
use crate::compilers::{Configuration, SOURCE};
use crate::config::TriageSettings;
use crate::execute::Subject;
use crate::generate;
use crate::process::RunnerPool;
use crate::reduce::Reduction;
use crate::store::{Build, Member, Setup};

/// A reduction that the oracle refused is kept under this name.
const REFUSED: &str = "refused.c";

pub struct Triage<'a> {
    pub setup: &'a Setup,
    pub build: &'a Build,
    pub settings: &'a TriageSettings,
    pub scratch: &'a Path,
    /// How many times its allowance a bug may take, to be confirmed and written up. `None` for no bound.
    pub overrun: Option<f64>,
}

/// The CPU time that one turn at a bug has.
#[derive(Clone, Copy)]
struct Allowance {
    start: Duration,
    length: Duration,
}

impl Allowance {
    /// The runner starts no job after this share of it.
    fn stop_after(self, runners: &mut RunnerPool, share: Option<f64>) {
        runners.first().stop_at(share.map(|share| self.start + self.length.mul_f64(share)));
    }
}

impl Triage<'_> {
    /// Spends about `allowance` of CPU time at most. The bucket keeps what was learnt, even after an error.
    pub fn diagnose(&self, runners: &mut RunnerPool, bucket: &mut Bucket, allowance: Duration) -> Result<()> {
        let start = runners.spent();
        let done = in_time(self.steps(runners, bucket, Allowance { start, length: allowance }));
        runners.first().stop_at(None);
        bucket.diagnosis.spent += runners.spent() - start;
        done.map(drop)
    }

    pub(super) fn analyst(&self) -> Analyst<'_> {
        Analyst { toolchain: &self.build.toolchain, config: &self.setup.config, versions: &self.settings.versions }
    }

    pub(super) fn case(&self, bucket: &Bucket, member: &Member) -> Result<TestCase> {
        let mut case = bucket.examples().read(member.position, &member.origin)?;
        // For a header outside its own folder, and for an example that was kept without its headers.
        if let Some(corpus) = &self.setup.config.corpus {
            case.include_if_used(corpus.join(&member.origin.name).with_file_name(""));
            if case.include.is_empty() {
                case.include_if_used(std::path::absolute(bucket.folder.join("include"))?);
            }
        }
        Ok(case)
    }

    pub(super) fn failing(&self, member: &Member) -> Vec<Configuration> {
        let toolchain = self.build.toolchain.with_drawn(&member.origin.flags);
        member.failing.iter().map(|id| toolchain[*id].clone()).collect()
    }

    fn confirm_member(&self, runners: &mut RunnerPool, bucket: &Bucket, member: &Member) -> Result<Option<Failure>> {
        self.analyst().confirm(runners, self.failing(member), &self.case(bucket, member)?, &member.signature)
    }

    fn write_reproducer(&self, failure: &Failure, folder: &Path) -> Result<()> {
        let subject = failure.subject().with_compile_limit(self.setup.config.limits.compile);
        super::Reproducer { subject, ..failure.reproducer() }.write(folder, self.scratch)
    }

    /// Gives a bucket that was split off, or split up, its program, logs and script.
    pub fn ensure_reproducer(&self, runners: &mut RunnerPool, bucket: &Bucket) -> Result<()> {
        let Some(member) = bucket.members.first().filter(|_| !bucket.folder.join("reproduce.sh").exists()) else {
            return Ok(());
        };
        match self.confirm_member(runners, bucket, member)? {
            Some(failure) => self.write_reproducer(&failure, &bucket.folder),
            None => Ok(std::fs::write(bucket.folder.join(SOURCE), self.case(bucket, member)?.source)?),
        }
    }

    /// The first of the bucket's programs that fails again, which becomes its own.
    fn choose(&self, runners: &mut RunnerPool, bucket: &mut Bucket) -> Result<Option<(Confirmed, Member, Failure)>> {
        let (mut tried, earlier) = match &bucket.diagnosis.stage {
            Stage::Unconfirmed { tried } => (tried.clone(), None),
            Stage::Confirmed(confirmed) => (Vec::new(), Some(confirmed.clone())),
        };
        let own = |member: &Member| earlier.clone().filter(|earlier| earlier.position == member.position);
        let mut candidates = bucket.members.clone();
        candidates.retain(|member| !tried.contains(&member.position));
        // Any program with the same words will do, and the smallest is the quickest to reduce.
        let size =
            |member: &Member| if member.signature.is_wordless() || !self.settings.reduce { 0 } else { member.bytes };
        candidates.sort_by_key(|member| (own(member).is_none(), size(member)));
        for member in candidates {
            let Some(failure) = self.confirm_member(runners, bucket, &member)? else {
                tried.push(member.position);
                if earlier.is_none() {
                    bucket.diagnosis.stage = Stage::Unconfirmed { tried: tried.clone() };
                }
                continue;
            };
            if tried.contains(&bucket.members[0].position) {
                self.write_reproducer(&failure, &bucket.folder)?;
            }
            let confirmed = own(&member).unwrap_or_else(|| {
                (bucket.diagnosis.traits, bucket.diagnosis.notes) = Default::default();
                Confirmed { position: member.position, reduction: ReductionState::Unfinished, report_command: None }
            });
            return Ok(Some((confirmed, member, failure)));
        }
        if earlier.is_none_or(|earlier| earlier.report_command.is_none()) {
            bucket.diagnosis.stage = Stage::Unconfirmed { tried };
        }
        bucket.diagnosis.notes = vec!["it did not show again, with any of its programs".into()];
        Ok(None)
    }

    fn steps(&self, runners: &mut RunnerPool, bucket: &mut Bucket, allowance: Allowance) -> Result<()> {
        allowance.stop_after(runners, self.overrun);
        self.ensure_reproducer(runners, bucket)?;
        let Some((mut confirmed, member, whole)) = self.choose(runners, bucket)? else { return Ok(()) };
        let done = self.investigate(
            runners,
            (&mut confirmed, &mut bucket.diagnosis),
            (&member, whole),
            &bucket.folder,
            allowance,
        );
        bucket.diagnosis.stage = Stage::Confirmed(confirmed);
        done?;
        super::bisect::add_to_report(&bucket.folder, &bucket.diagnosis.bisections)?;
        allowance.stop_after(runners, Some(1.0));
        while let Some(other) = bucket.unsorted().filter(|_| bucket.diagnosis.traits.blame.is_some()).cloned() {
            match self.sketch(runners, bucket, &other)? {
                Some(sketch) if !similarity::may_be_same(&bucket.diagnosis.traits, &sketch) => {
                    bucket.outliers.push((other, sketch))
                }
                _ => bucket.diagnosis.alike.push(other.position),
            }
        }
        Ok(())
    }

    /// Finds the versions, reduces, blames and writes the report, as far as each is still to do.
    fn investigate(
        &self,
        runners: &mut RunnerPool,
        (confirmed, diagnosis): (&mut Confirmed, &mut Diagnosis),
        (member, whole): (&Member, Failure),
        folder: &Path,
        allowance: Allowance,
    ) -> Result<()> {
        allowance.stop_after(runners, Some(0.3));
        if diagnosis.traits.versions.is_none() {
            diagnosis.traits.versions = in_time(self.analyst().survey(runners, &whole))?;
        }
        let wants_reducing =
            |confirmed: &Confirmed| self.settings.reduce && confirmed.reduction != ReductionState::Finished;
        if !wants_reducing(confirmed) && confirmed.report_command.is_some() && diagnosis.traits.blame.is_some() {
            return Ok(());
        }
        let (file, mut refusal) = (folder.join(REDUCED), None);
        let small = loop {
            let (is_strict, mut is_complete) =
                (confirmed.reduction == ReductionState::Refused, !wants_reducing(confirmed));
            if wants_reducing(confirmed) {
                allowance.stop_after(runners, Some(0.75));
                diagnosis.traits.blame = None;
                let notes = in_time(self.reduce(runners, &whole, &file, is_strict))?;
                is_complete = notes.as_ref().is_some_and(Vec::is_empty);
                let out_of_time = || vec!["the time limit ended the reduction: triage it again to go on".into()];
                diagnosis.notes = refusal.iter().cloned().chain(notes.unwrap_or_else(out_of_time)).collect();
            }
            // The reduced program is judged once more by the whole oracle before anyone is shown it.
            allowance.stop_after(runners, self.overrun);
            let small = std::fs::read(&file)
                .ok()
                .map(|source| self.analyst().confirm_source(runners, &whole, source))
                .transpose()?;
            if !matches!(small, Some(None)) {
                if is_complete && self.settings.reduce {
                    confirmed.reduction = ReductionState::Finished;
                }
                break small.flatten();
            }
            std::fs::rename(&file, folder.join(REFUSED))?;
            confirmed.reduction = ReductionState::Refused;
            let note = format!("the oracle refused a reduction, which is kept as {REFUSED}");
            if is_strict || !self.settings.reduce {
                diagnosis.notes = vec![format!("{note}: triage it again for another try")];
                break None;
            }
            refusal = Some(format!("{note}, so it was reduced again"));
        };
        let traits = &mut diagnosis.traits;
        traits.reduced_bytes = small.as_ref().map(|small| small.case.source.len());
        let failure = self.with_fewest_flags(runners, small.unwrap_or(whole))?;
        traits.constructs = Shape::of_failure(runners.first(), &failure)?.constructs;
        allowance.stop_after(runners, Some(1.0));
        traits.blame = in_time(blame_fully(runners.first(), &failure))?;
        allowance.stop_after(runners, self.overrun);
        // Only a finished reduction has been tried at the campaign's own limit.
        let is_cut_short = traits.reduced_bytes.is_some() && confirmed.reduction != ReductionState::Finished;
        let waited = if is_cut_short { failure.settings.compile } else { self.setup.config.limits.compile };
        let origin = generate::provenance(&self.setup.config, &self.setup.identity, &member.origin);
        confirmed.report_command = Some(write_up::write(runners.first(), &failure, traits, &origin, waited, folder)?);
        Ok(())
    }

    /// Gives what the user should know, which is nothing if the reduction is complete.
    fn reduce(&self, runners: &mut RunnerPool, failure: &Failure, file: &Path, is_strict: bool) -> Result<Vec<String>> {
        let mut interest =
            SameFailure::new(runners, failure, if is_strict { Rigour::WholeOracle } else { Rigour::Report })?;
        let mut reduction = Reduction::start(&mut interest, &failure.case.source, Some(file))?;
        reduction.finish(self.settings)?;
        let (notes, reduced) = (reduction.notes, failure.case.with_source(reduction.best));
        let limit = self.setup.config.limits.compile;
        if failure.settings.compile >= limit {
            return Ok(notes);
        }
        // A compile that is only slow has been cut to just past the short limit, and must be reduced at the real one.
        let patient = failure.subject().with_compile_limit(limit);
        let seen = Subject { case: &reduced, ..patient }.observe(runners.first(), failure.failing(), failure.goal())?;
        if failure.answer(failure.failing(), &seen.result) == Answer::Fails {
            return Ok(notes);
        }
        let _ = std::fs::remove_file(file);
        match Failure::confirm(runners, patient, &failure.finding.signature)? {
            Some(failure) => self.reduce(runners, &failure, file, is_strict),
            None => Ok(vec!["it did not pass the whole compile limit again".into()]),
        }
    }

    fn with_fewest_flags(&self, runners: &mut RunnerPool, failure: Failure) -> Result<Failure> {
        let fewest = failure.with_fewest_flags(runners.first())?;
        if fewest == *failure.failing() {
            return Ok(failure);
        }
        Ok(self.analyst().confirm(runners, vec![fewest], &failure.case, &failure.finding.signature)?.unwrap_or(failure))
    }

    /// Enough about another program of a bucket to tell whether it belongs there.
    fn sketch(&self, runners: &mut RunnerPool, bucket: &Bucket, member: &Member) -> Result<Option<Traits>> {
        let Some(whole) = self.confirm_member(runners, bucket, member)? else { return Ok(None) };
        let small = match bucket.diagnosis.traits.reduced_bytes {
            Some(_) => self.analyst().cut_down(runners, &whole, |reduction| reduction.cut_down().map(|_| true))?,
            None => None,
        };
        Ok(Some(self.analyst().sketch(runners, &whole, small)?.traits))
    }
}
