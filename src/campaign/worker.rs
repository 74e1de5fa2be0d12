//! The tasks of a campaign, each done on one core with no access to the store.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::steering::Steering;
use crate::config::Features;
use crate::coverage::{self, Covered};
use crate::execute::{Examination, Shortcut, Subject, examine};
use crate::generate::{Generator, includes_csmith_header};
use crate::model::{Program, Ration, Signature};
use crate::orders::Order;
use crate::process::{Cancelled, Crew};
use crate::store::{Generated, Queued, Setup};
use crate::triage::{Brief, Triage};

/// What all workers share.
pub struct Campaign {
    pub setup: Setup,
    pub generator: Box<dyn Generator>,
    pub order: &'static Order,
    pub shortcut: Shortcut,
    /// Set if `payoff` chooses the programs, and not only their order.
    pub steering: Option<Steering>,
    pub features: Features,
    /// Holds the texts of generated programs until they have run.
    pub pool: PathBuf,
    /// For files that are renamed into the campaign's folder.
    pub drafts: PathBuf,
    pub confirmed: RwLock<HashSet<Signature>>,
}

pub enum Task {
    Generate(u64),
    Order(Vec<Generated>),
    Test(Queued),
    /// With the CPU time that it may take.
    Triage(Box<Brief>, Duration),
}

pub enum Done {
    Generated(Generated),
    Ordered {
        batch: Vec<Queued>,
        ordering: Duration,
    },
    Tested(Box<TestRecord>),
    /// With the CPU time that it took.
    Triaged(Box<Brief>, Duration),
}

pub struct TestRecord {
    pub queued: Queued,
    pub program: Program,
    pub ration: Ration,
    pub examination: Examination,
    /// Spent making the text again, after a restart.
    pub regenerating: Duration,
    /// With the CPU time that collecting it took.
    pub coverage: Option<(Covered, Duration)>,
}

impl Campaign {
    pub fn perform(&self, crew: &mut Crew, task: Task) -> Result<Done> {
        match task {
            Task::Generate(id) => self.generate(crew.lead(), id).map(Done::Generated),
            Task::Order(batch) => self.order(crew.lead(), batch),
            Task::Test(queued) => self.test(crew, queued).map(Box::new).map(Done::Tested),
            Task::Triage(mut brief, allowance) => {
                let (before, triage) = (
                    crew.spent(),
                    Triage {
                        setup: &self.setup,
                        settings: &self.setup.config.triage,
                        scratch: &self.drafts,
                        overrun: Some(super::sideline::OVERRUN),
                    },
                );
                // A bug that cannot be triaged must not end the night's campaign.
                if let Err(error) = triage.diagnose(crew, &mut brief, allowance) {
                    ensure!(!error.is::<Cancelled>(), Cancelled);
                    brief.diagnosis.notes = vec![format!("triage failed: {error:#}")];
                    brief.diagnosis.spent = brief.diagnosis.spent.max(triage.settings.time_limit);
                }
                Ok(Done::Triaged(brief, crew.spent() - before))
            }
        }
    }

    fn examine(&self, crew: &mut Crew, subject: Subject<'_>, ration: &Ration) -> Result<Examination> {
        let program = subject.program;
        let is_confirmed =
            |signature: &Signature| self.confirmed.read().unwrap_or_else(PoisonError::into_inner).contains(signature);
        // A distilled program has had this first look before, and was timed with it. Any other of the user's has not.
        let is_generated = self.setup.config.corpus.is_none()
            || (program.known.is_some() && program.include.is_empty() && includes_csmith_header(program));
        if is_generated {
            self.shortcut.examine(crew, subject, ration, &is_confirmed)
        } else {
            examine(crew, subject, &is_confirmed)
        }
    }

    fn test(&self, crew: &mut Crew, queued: Queued) -> Result<TestRecord> {
        let before = crew.spent();
        let fetched = match &queued.failure {
            Some(failure) => Err(failure.clone()),
            None => self.program(crew.lead(), queued.id, &queued.origin)?,
        };
        let regenerating = crew.spent() - before;
        let _ = std::fs::remove_file(self.pooled(queued.id));
        let toolchain = &*self.setup.toolchain.for_program(&queued.origin);
        let ration = self.steering.as_ref().map(|steering| steering.ration(&queued.vector)).unwrap_or_default();
        let examination = match &fetched {
            Ok(program) => self.examine(crew, Subject { toolchain, program }, &ration)?,
            Err(failure) => Examination::of_nothing(failure),
        };
        let (program, settings, before) = (fetched.unwrap_or_default(), &self.setup.config.coverage, crew.spent());
        let subject = Subject { toolchain, program: &program };
        let collect = || coverage::collect(crew.lead(), subject, &examination.steps(), settings.every_configuration);
        let coverage = settings.collect.then(collect).transpose()?.map(|covered| (covered, crew.spent() - before));
        Ok(TestRecord { queued, program, ration, examination, regenerating, coverage })
    }
}
