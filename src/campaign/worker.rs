//! The tasks of a campaign, each done on one core with no access to the store.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::steering::Steering;
use crate::config::Features;
use crate::coverage::{self, Covered};
use crate::execute::{Examination, Shortcut, Subject, examine};
use crate::generate::{Fetched, Generator, includes_csmith_header};
use crate::model::{self, Matrix, Origin, Program, Ration, Signature, Suite, Vectors};
use crate::orders::{self, Order};
use crate::payoff::CANDIDATES;
use crate::process::{Cancelled, Crew, OutOfTime, Runner, thread_cpu};
use crate::store::{Generated, Queued, Setup};
use crate::triage::{Brief, Triage};
use crate::vectors;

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

    fn pooled(&self, id: u64) -> PathBuf {
        self.pool.join(format!("{id}.c"))
    }

    fn generate(&self, runner: &mut Runner, id: u64) -> Result<Generated> {
        let (generated, text) = match &self.steering {
            Some(steering) => self.best_candidate(runner, steering, id)?,
            None => self.candidate(runner, id, self.generator.origin(id))?,
        };
        if self.generator.is_costly() && generated.failure.is_none() {
            std::fs::write(self.pooled(id), text)
                .with_context(|| format!("cannot write to {}", self.pool.display()))?;
        }
        Ok(generated)
    }

    /// The first that is worth testing, with the time of those before it.
    fn best_candidate(&self, runner: &mut Runner, steering: &Steering, id: u64) -> Result<(Generated, Vec<u8>)> {
        let (before, mut index) = (runner.spent(), id * CANDIDATES);
        loop {
            let (origin, patience) = steering.draw(&self.generator.origin(index));
            index += 1;
            let is_last = index.is_multiple_of(CANDIDATES);
            runner.stop_at(patience.filter(|_| !is_last).map(|patience| runner.spent() + patience));
            let candidate = self.candidate(runner, id, origin);
            runner.stop_at(None);
            let (generated, text) = match candidate {
                Err(error) if error.is::<OutOfTime>() => continue,
                candidate => candidate?,
            };
            if is_last || (generated.failure.is_none() && steering.is_worth_testing(&generated.vector)) {
                return Ok((Generated { generating: runner.spent() - before, ..generated }, text));
            }
            steering.drop_candidate(&generated.origin, generated.generating);
        }
    }

    fn candidate(&self, runner: &mut Runner, id: u64, origin: Origin) -> Result<(Generated, Vec<u8>)> {
        let before = runner.spent();
        let (text, failure) = match self.generator.fetch(runner, &origin)? {
            Ok(program) => (program.text, None),
            Err(failure) => (Vec::new(), Some(failure)),
        };
        let start = thread_cpu();
        let mut vector = vectors::vectorise(&text, Features::Plain);
        let counted = thread_cpu();
        vector.extend(vectors::enrich(&text, self.features));
        let vectorising = [counted - start, thread_cpu() - counted];
        let (generating, bytes) = (runner.spent() - before, text.len() as u64);
        Ok((Generated { id, origin, bytes, generating, vectorising, failure, vector }, text))
    }

    fn program(&self, runner: &mut Runner, id: u64, origin: &Origin) -> Result<Fetched> {
        match std::fs::read(self.pooled(id)) {
            Ok(text) => Ok(Ok(Program { text, ..Program::default() })),
            Err(_) => self.generator.fetch(runner, origin),
        }
    }

    fn order(&self, runner: &mut Runner, batch: Vec<Generated>) -> Result<Done> {
        let first = batch[0].id;
        // The empty vector of a program that was never written would pass for the most unusual of all.
        let (programs, failed): (Vec<_>, Vec<_>) =
            batch.into_iter().partition(|program| program.failure.is_none() || !self.order.needs.vectors);
        let mut suite = Suite::default();
        let mut values = Matrix::new(self.setup.columns.len());
        for program in &programs {
            suite.tests.insert(&program.origin.name());
            values.push(program.vector.iter().map(|count| *count as f32));
            if self.order.needs.texts {
                suite.texts.push(self.program(runner, program.id, &program.origin)?.unwrap_or_default().text);
            }
        }
        suite.vectors = Vectors { columns: self.setup.columns.clone(), values };
        let config = &self.setup.config;
        // One thread, as the other cores are compiling.
        let (order, ordering) = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
            let rng = model::rng(config.rng_seed.unwrap_or_default(), first);
            (self.order.apply(&mut orders::Task::new(&suite, &config.order, rng)), thread_cpu())
        });
        let in_order = order?.into_iter().map(|index| &programs[index]).chain(&failed);
        let batch = in_order.zip(first + 1..).map(|(program, position)| program.clone().at(position)).collect();
        Ok(Done::Ordered { batch, ordering })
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
