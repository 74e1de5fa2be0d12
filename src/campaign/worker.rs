//! A worker: one thread that does one task at a time, with no access to the store.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use tokio::sync::mpsc::UnboundedSender;

use super::shared::Campaign;
use super::task::{Done, TRIAGE_OVERRUN, Task, TestRecord};
use crate::bugs::{Analyst, Bucket, Discovery, Identifier, Triage};
use crate::coverage;
use crate::execute::{ConfigurationChoice, Depth, Examination, Look, Subject, TrialSettings, examine_in_parts};
use crate::oracle::Signature;
use crate::process::{Cancelled, Canceller, RunnerPool};
use crate::store::Queued;

pub struct Report {
    pub worker: usize,
    pub done: Result<Done>,
    /// The CPU time of the task's jobs and their supervisor.
    pub spent_outside: Duration,
}

pub struct Worker {
    pub tasks: mpsc::Sender<Task>,
    pub canceller: Arc<Canceller>,
    pub is_busy: bool,
    /// The position that it is testing.
    pub testing: Option<u64>,
}

impl Worker {
    pub fn spawn(
        worker: usize,
        mut runners: RunnerPool,
        campaign: Arc<Campaign>,
        reports: UnboundedSender<Report>,
    ) -> Self {
        let (tasks, inbox) = mpsc::channel();
        let canceller = runners.first().canceller();
        std::thread::spawn(move || {
            for task in inbox {
                let before = runners.spent_outside();
                let done =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| campaign.perform(&mut runners, task)));
                let done = done.unwrap_or_else(|_| Err(anyhow!("a worker panicked")));
                let done = if campaign.contents.may_have_changed() { Ok(Done::CompilersChanged) } else { done };
                let _ = reports.send(Report { worker, done, spent_outside: runners.spent_outside() - before });
            }
            // The channel closes only once every helper process has ended.
            drop(runners);
            drop(reports);
        });
        Self { tasks, canceller, is_busy: false, testing: None }
    }
}

impl Campaign {
    fn perform(&self, runners: &mut RunnerPool, task: Task) -> Result<Done> {
        match task {
            Task::Generate(id) => self.generate(runners.first(), id).map(Box::new).map(Done::Generated),
            Task::Order(batch) => self.order(runners.first(), batch),
            Task::Test(queued) => self.test(runners, *queued).map(Box::new).map(Done::Tested),
            Task::Triage(bucket, allowance) => self.triage(runners, bucket, allowance),
        }
    }

    fn triage(&self, runners: &mut RunnerPool, mut bucket: Box<Bucket>, allowance: Duration) -> Result<Done> {
        let (before, settings) = (runners.spent(), &self.setup.config.triage);
        let triage = Triage {
            setup: &self.setup,
            build: &self.build,
            settings,
            scratch: &self.drafts,
            overrun: Some(TRIAGE_OVERRUN),
        };
        // A bug that cannot be triaged must not end the night's campaign.
        if let Err(error) = triage.diagnose(runners, &mut bucket, allowance) {
            ensure!(!error.is::<Cancelled>(), Cancelled);
            bucket.diagnosis.notes = vec![format!("triage failed: {error:#}")];
            bucket.diagnosis.spent = bucket.diagnosis.spent.max(settings.time_limit);
        }
        Ok(Done::Triaged(bucket, runners.spent() - before))
    }

    fn examine(
        &self,
        runners: &mut RunnerPool,
        subject: Subject<'_>,
        choice: &ConfigurationChoice,
    ) -> Result<Examination> {
        let is_confirmed = |signature: &Signature| self.is_confirmed(signature);
        let subject = Subject { settings: TrialSettings { depth: Depth::Provisional, ..subject.settings }, ..subject };
        if !self.generators.of(&subject.case.origin)?.allows_fast_path(subject.case) {
            return examine_in_parts(runners, subject, &is_confirmed);
        }
        self.fast_path.examine(
            runners,
            subject,
            self.simplifier.simplified(subject.case).as_ref(),
            choice,
            &is_confirmed,
        )
    }

    fn identify(
        &self,
        runners: &mut RunnerPool,
        subject: Subject<'_>,
        position: u64,
        examination: &mut Examination,
    ) -> Result<Vec<Discovery>> {
        let is_open =
            |look: &Look| look.is_provisional() || look.judgement.findings.iter().any(|one| one.signature.is_symptom());
        if !examination.looks.iter().any(is_open) {
            return Ok(Vec::new());
        }
        self.set_identifying(position, true);
        let (config, toolchain) = (&self.setup.config, &self.fast_path.quick(&self.build.toolchain));
        let identifier = Identifier {
            analyst: Analyst { toolchain, config, versions: &config.triage.versions },
            causes: &self.causes,
            is_confirmed: &|signature| self.is_confirmed(signature),
        };
        identifier.identify(runners, subject, examination)
    }

    fn test(&self, runners: &mut RunnerPool, queued: Queued) -> Result<TestRecord> {
        let before = runners.spent();
        let fetched = match &queued.failure {
            Some(failure) => Err(failure.clone()),
            None => self.case(runners.first(), queued.id, &queued.origin)?,
        };
        let regenerating = runners.spent() - before;
        let _ = std::fs::remove_file(self.pooled(queued.id));
        let choice = self.scheduling.as_ref().map(|scheduling| scheduling.choose(&queued)).unwrap_or_default();
        let (case, failure) = fetched.map_or_else(|failure| (Default::default(), Some(failure)), |case| (case, None));
        let toolchain = &self.build.toolchain.with_drawn(&queued.origin.flags);
        let subject = Subject { toolchain, case: &case, settings: self.settings_for(&queued.origin) };
        let mut examination = match failure {
            Some(failure) => Examination::of_nothing(failure),
            None => self.examine(runners, subject, &choice)?,
        };
        let discoveries = self.identify(runners, subject, queued.position, &mut examination)?;
        let (settings, before) = (&self.setup.config.coverage, runners.spent());
        let collect = || coverage::collect(runners.first(), subject, &examination.steps, settings.every_configuration);
        let coverage = settings.collect.then(collect).transpose()?.map(|covered| (covered, runners.spent() - before));
        Ok(TestRecord { queued, choice, examination, discoveries, regenerating, coverage })
    }
}
