//! The triage of one bug, step by step within a time limit. It needs the bug's folder, and not the store.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::blame::{Blame, blame};
use super::case::Case;
use super::reduce::{self, Reduction};
use super::versions::{self, Version};
use super::{likeness, report};
use crate::config::TriageSettings;
use crate::model::{Program, Signature, Verdict};
use crate::process::{Crew, OutOfTime};
use crate::store::{Member, Setup};
use crate::toolchain::{Configuration, SOURCE};

pub const REDUCED: &str = "reduced.c";

/// What is known of a bug. Each step that is filled in is not done again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnosis {
    /// The program that it was made from.
    pub position: Option<u64>,
    pub versions: Option<Vec<Version>>,
    pub reduced_bytes: Option<usize>,
    pub is_reduction_finished: bool,
    pub blame: Option<Blame>,
    /// Of the reduced program, or else of the whole one.
    pub shape: Vec<u32>,
    pub is_written_up: bool,
    /// That of the report.
    pub command: Option<String>,
    pub does_not_repeat: bool,
    /// The other programs of the bucket that were found to be the same bug.
    pub alike: Vec<u64>,
    /// The user has shaped this bucket, so it is left as it is.
    pub is_pinned: bool,
    pub spent: Duration,
    pub notes: Vec<String>,
}

/// One bug, as triage is given it.
#[derive(Clone)]
pub struct Brief {
    pub id: String,
    pub folder: PathBuf,
    /// Those whose programs are kept, the first found first.
    pub members: Vec<Member>,
    pub diagnosis: Diagnosis,
    /// Programs that turned out to be other bugs, each with what is known of it.
    pub strangers: Vec<(Member, Diagnosis)>,
}

impl Brief {
    pub fn example(&self, member: &Member) -> PathBuf {
        self.folder.join("examples").join(format!("{}.c", member.position))
    }

    fn unsorted(&self) -> Option<&Member> {
        let diagnosis = &self.diagnosis;
        let is_sorted = |position: u64| {
            diagnosis.position == Some(position)
                || diagnosis.alike.contains(&position)
                || self.strangers.iter().any(|(one, _)| one.position == position)
        };
        self.members
            .iter()
            .find(|member| member.signature.is_vague() && !diagnosis.is_pinned && !is_sorted(member.position))
    }

    pub fn is_finished(&self, reduce: bool) -> bool {
        let diagnosis = &self.diagnosis;
        let is_complete =
            diagnosis.is_written_up && diagnosis.blame.is_some() && (diagnosis.is_reduction_finished || !reduce);
        self.members.is_empty() || diagnosis.does_not_repeat || (is_complete && self.unsorted().is_none())
    }
}

pub struct Triage<'a> {
    pub setup: &'a Setup,
    pub settings: &'a TriageSettings,
    pub scratch: &'a Path,
    /// How many times its allowance a bug may take, to be confirmed and written up. `None` for no bound.
    pub overrun: Option<f64>,
}

/// Running out of time ends a step and not the triage.
fn in_time<Done>(result: Result<Done>) -> Result<Option<Done>> {
    match result {
        Err(error) if error.is::<OutOfTime>() => Ok(None),
        other => other.map(Some),
    }
}

impl Triage<'_> {
    /// Spends about `allowance` of CPU time at most. The brief keeps what was learnt, even after an error.
    pub fn diagnose(&self, crew: &mut Crew, brief: &mut Brief, allowance: Duration) -> Result<()> {
        let before = crew.spent();
        let done = in_time(self.steps(crew, brief, before, allowance));
        crew.lead().stop_at(None);
        brief.diagnosis.spent += crew.spent() - before;
        done.map(drop)
    }

    pub fn program(&self, brief: &Brief, member: &Member) -> Result<Program> {
        let path = brief.example(member);
        let text = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        // Its own headers are in the corpus, and those of the first program also in the folder.
        let beside = self.setup.config.corpus.iter().map(|corpus| corpus.join(member.origin.name()).with_file_name(""));
        let has_header =
            |folder: &PathBuf| Program::included(&text).any(|name| name != "csmith.h" && folder.join(name).is_file());
        let include =
            beside.chain([std::path::absolute(brief.folder.join("include"))?]).find(has_header).into_iter().collect();
        Ok(Program { text, include, ..Program::default() })
    }

    pub fn failing(&self, member: &Member) -> Vec<Configuration> {
        let toolchain = self.setup.toolchain.for_program(&member.origin);
        member.failing.iter().map(|index| toolchain.configurations[*index].clone()).collect()
    }

    /// A hang is taken as shown long before the campaign's limit, as it will be shown hundreds of times.
    fn open(
        &self,
        crew: &mut Crew,
        failing: Vec<Configuration>,
        program: Program,
        signature: &Signature,
    ) -> Result<Option<Case>> {
        let mut toolchain = self.setup.toolchain.narrowed(failing);
        toolchain.keeps_whole_logs = true;
        if signature.kind == Verdict::CompileHang {
            let ample = Duration::from_secs_f64(1.0 + program.text.len() as f64 / 100_000.0);
            toolchain.limits.compile = toolchain.limits.compile.min(ample);
        }
        Case::open(crew, toolchain, program, signature)
    }

    fn open_member(&self, crew: &mut Crew, brief: &Brief, member: &Member) -> Result<Option<Case>> {
        self.open(crew, self.failing(member), self.program(brief, member)?, &member.signature)
    }

    /// Gives a bucket that was split off, or split up, its program, logs and script.
    pub fn exhibit(&self, crew: &mut Crew, brief: &Brief) -> Result<()> {
        let Some(member) = brief.members.first().filter(|_| !brief.folder.join("reproduce.sh").exists()) else {
            return Ok(());
        };
        match self.open_member(crew, brief, member)? {
            Some(mut case) => {
                case.toolchain.limits = self.setup.toolchain.limits.clone();
                case.exhibit().write(&brief.folder, self.scratch)
            }
            None => Ok(std::fs::copy(brief.example(member), brief.folder.join(SOURCE)).map(drop)?),
        }
    }

    fn steps(&self, crew: &mut Crew, brief: &mut Brief, start: Duration, allowance: Duration) -> Result<()> {
        let until = |share: f64| Some(start + allowance.mul_f64(share));
        let hard_stop = self.overrun.and_then(until);
        crew.lead().stop_at(hard_stop);
        self.exhibit(crew, brief)?;
        // Any program with the same words will do, and the smallest is the quickest to reduce.
        let size =
            |member: &&Member| if member.signature.is_vague() || !self.settings.reduce { 0 } else { member.bytes };
        let earlier = brief.members.iter().find(|member| Some(member.position) == brief.diagnosis.position);
        let Some(member) = earlier.or(brief.members.iter().min_by_key(size)).cloned() else { return Ok(()) };
        let Some(whole) = self.open_member(crew, brief, &member)? else {
            brief.diagnosis.does_not_repeat = true;
            brief.diagnosis.notes = vec!["it did not show again".into()];
            return Ok(());
        };
        let (diagnosis, file) = (&mut brief.diagnosis, brief.folder.join(REDUCED));
        (diagnosis.position, diagnosis.does_not_repeat) = (Some(member.position), false);

        crew.lead().stop_at(until(0.3));
        if diagnosis.versions.is_none() {
            diagnosis.versions =
                in_time(versions::survey(crew.lead(), &whole, &self.setup.toolchain, &self.settings.versions))?;
        }
        if self.settings.reduce && !diagnosis.is_reduction_finished {
            crew.lead().stop_at(until(0.75));
            let notes = in_time(self.reduce(crew, &whole, &file))?;
            diagnosis.is_reduction_finished = notes.as_ref().is_some_and(Vec::is_empty);
            diagnosis.notes =
                notes.unwrap_or_else(|| vec!["the time limit ended the reduction: triage it again to go on".into()]);
            (diagnosis.blame, diagnosis.is_written_up) = (None, false);
        }
        if diagnosis.blame.is_none() || !diagnosis.is_written_up {
            crew.lead().stop_at(hard_stop);
            let small = self.reduced_case(crew, &whole, &file)?;
            diagnosis.reduced_bytes = small.as_ref().map(|small| small.program.text.len());
            let case = self.with_fewest_flags(crew, small.unwrap_or(whole))?;
            diagnosis.shape = reduce::shape(&String::from_utf8_lossy(&case.program.text));
            crew.lead().stop_at(until(1.0));
            diagnosis.blame = in_time(blame(crew.lead(), &case))?;
            crew.lead().stop_at(hard_stop);
            let limit = if diagnosis.is_reduction_finished || diagnosis.reduced_bytes.is_none() {
                &self.setup.toolchain
            } else {
                &case.toolchain
            };
            let command = report::write(
                crew.lead(),
                &case,
                diagnosis,
                &report::provenance(self.setup, &member.origin),
                limit.limits.compile,
                &brief.folder,
            )?;
            (diagnosis.is_written_up, diagnosis.command) = (true, Some(command));
        }
        crew.lead().stop_at(until(1.0));
        while let Some(other) = brief.unsorted().filter(|_| brief.diagnosis.blame.is_some()).cloned() {
            match self.sketch(crew, brief, &other)? {
                Some(sketch) if !likeness::may_be_same(&brief.diagnosis, &sketch) => {
                    brief.strangers.push((other, sketch))
                }
                _ => brief.diagnosis.alike.push(other.position),
            }
        }
        Ok(())
    }

    /// Gives what the user should know, which is nothing if the reduction is complete.
    fn reduce(&self, crew: &mut Crew, case: &Case, file: &Path) -> Result<Vec<String>> {
        let mut reduction = Reduction::start(crew.lead(), case, Some(file))?;
        reduction.cut_down(crew.lead())?;
        reduction.finish(crew.lead(), self.settings)?;
        let limits = &self.setup.toolchain.limits;
        if case.toolchain.limits.compile >= limits.compile {
            return Ok(reduction.notes);
        }
        // A compile that is only slow has been cut to just past the short limit, and must be reduced at the real one.
        let mut patient = case.toolchain.clone();
        patient.limits = limits.clone();
        let program = case.program.with_text(reduction.best.as_str());
        let subject = crate::execute::Subject { toolchain: &patient, program: &program };
        if case.answer(case.failing(), &subject.observe(crew.lead(), case.failing(), case.goal())?.reading)
            == super::Answer::Fails
        {
            return Ok(reduction.notes);
        }
        let _ = std::fs::remove_file(file);
        match Case::open(crew, patient, case.program.clone(), &case.finding.signature)? {
            Some(case) => self.reduce(crew, &case, file),
            None => Ok(vec!["it did not pass the whole compile limit again".into()]),
        }
    }

    /// The reduced program is judged once more by the whole oracle before anyone is shown it.
    fn reduced_case(&self, crew: &mut Crew, whole: &Case, file: &Path) -> Result<Option<Case>> {
        let Ok(text) = std::fs::read(file) else { return Ok(None) };
        let case =
            self.open(crew, vec![whole.failing().clone()], whole.program.with_text(text), &whole.finding.signature)?;
        if case.is_none() {
            std::fs::remove_file(file)?;
        }
        Ok(case)
    }

    fn with_fewest_flags(&self, crew: &mut Crew, case: Case) -> Result<Case> {
        let fewest = case.with_fewest_flags(crew.lead())?;
        if fewest == *case.failing() {
            return Ok(case);
        }
        Ok(self.open(crew, vec![fewest], case.program.clone(), &case.finding.signature)?.unwrap_or(case))
    }

    /// Enough about another program of a bucket to tell whether it belongs there.
    fn sketch(&self, crew: &mut Crew, brief: &Brief, member: &Member) -> Result<Option<Diagnosis>> {
        let Some(mut case) = self.open_member(crew, brief, member)? else { return Ok(None) };
        let mut sketch = Diagnosis::default();
        // Each try at a hang takes seconds, and its pass is plain to see without them.
        if case.kind() != Verdict::CompileHang {
            sketch.versions =
                Some(versions::survey(crew.lead(), &case, &self.setup.toolchain, &self.settings.versions)?);
            if brief.diagnosis.reduced_bytes.is_some() {
                let mut reduction = Reduction::start(crew.lead(), &case, None)?;
                reduction.cut_down(crew.lead())?;
                let program = case.program.with_text(reduction.best);
                sketch.reduced_bytes = Some(program.text.len());
                case = self.open(crew, vec![case.failing().clone()], program, &member.signature)?.unwrap_or(case);
            }
            sketch.shape = reduce::shape(&String::from_utf8_lossy(&case.program.text));
        }
        sketch.blame = Some(blame(crew.lead(), &case)?);
        Ok(Some(sketch))
    }
}
