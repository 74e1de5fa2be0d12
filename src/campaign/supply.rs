//! The tasks that supply a campaign with programs: generating one, and ordering a batch.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::scheduling::Scheduling;
use super::shared::Campaign;
use super::task::Done;
use crate::case::{Origin, TestCase};
use crate::config::Features;
use crate::generate::Fetched;
use crate::process::{OutOfTime, Runner, thread_cpu};
use crate::random;
use crate::schedule::CANDIDATES;
use crate::store::Generated;
use crate::suite::{Matrix, Suite, Vectors};
use crate::{orders, vectors};

impl Campaign {
    pub(super) fn pooled(&self, id: u64) -> PathBuf {
        self.pool.join(format!("{id}.c"))
    }

    pub(super) fn generate(&self, runner: &mut Runner, id: u64) -> Result<Generated> {
        let (generated, text) = match &self.scheduling {
            Some(scheduling) => self.best_candidate(runner, scheduling, id)?,
            None => self.candidate(runner, id, self.generators.origin(self.index_of(id)))?,
        };
        if self.generators.of(&generated.origin)?.properties().is_costly && generated.failure.is_none() {
            std::fs::write(self.pooled(id), text)
                .with_context(|| format!("cannot write to {}", self.pool.display()))?;
        }
        Ok(generated)
    }

    /// The first that is worth testing, with the time of those before it.
    fn best_candidate(&self, runner: &mut Runner, scheduling: &Scheduling, id: u64) -> Result<(Generated, Vec<u8>)> {
        let (before, mut index) = (runner.spent(), id * CANDIDATES);
        let place = scheduling.next_generator();
        loop {
            let (origin, patience) = scheduling.draw(self.generators.origin_from(place, index));
            index += 1;
            let is_last = index.is_multiple_of(CANDIDATES);
            runner.stop_at(patience.filter(|_| !is_last).map(|patience| runner.spent() + patience));
            let candidate = self.candidate(runner, id, origin);
            runner.stop_at(None);
            let (generated, text) = match candidate {
                Err(error) if error.is::<OutOfTime>() => continue,
                candidate => candidate?,
            };
            if is_last || (generated.failure.is_none() && scheduling.is_worth_testing(&generated)) {
                let generating = (runner.spent() - before).saturating_sub(generated.vectorising.iter().sum());
                return Ok((Generated { generating, ..generated }, text));
            }
            scheduling.drop_candidate(&generated);
        }
    }

    fn candidate(&self, runner: &mut Runner, id: u64, origin: Origin) -> Result<(Generated, Vec<u8>)> {
        let before = runner.spent();
        let (origin, text, failure) = match self.generators.fetch(runner, &origin)? {
            Ok(case) => (case.origin, case.source, None),
            Err(failure) => (origin, Vec::new(), Some(failure)),
        };
        let (generating, start) = (runner.spent() - before, thread_cpu());
        let mut vector = vectors::vectorise(&text, Features::Plain);
        let counted = thread_cpu();
        vector.extend(vectors::enrich(&text, self.features));
        let (vectorising, bytes) = ([counted - start, thread_cpu() - counted], text.len() as u64);
        Ok((Generated { id, origin, bytes, generating, vectorising, failure, vector }, text))
    }

    pub(super) fn case(&self, runner: &mut Runner, id: u64, origin: &Origin) -> Result<Fetched> {
        match std::fs::read(self.pooled(id)) {
            Ok(text) => Ok(Ok(TestCase::new(origin.clone(), text))),
            Err(_) => self.generators.fetch(runner, origin),
        }
    }

    pub(super) fn order(&self, runner: &mut Runner, batch: Vec<Generated>) -> Result<Done> {
        let first = batch[0].id;
        // The empty vector of a program that was never written would pass for the most unusual of all.
        let (programs, failed): (Vec<_>, Vec<_>) =
            batch.into_iter().partition(|program| program.failure.is_none() || !self.order.needs.vectors);
        let mut suite = Suite::default();
        let mut values = Matrix::new(self.setup.columns.len());
        for program in &programs {
            suite.tests.insert(&program.origin.name);
            values.push(program.vector.iter().map(|count| *count as f32));
            if self.order.needs.texts {
                suite.texts.push(self.case(runner, program.id, &program.origin)?.unwrap_or_default().source);
            }
        }
        suite.vectors = Vectors { columns: self.setup.columns.clone(), values };
        let config = &self.setup.config;
        // One thread, as the other cores are compiling.
        let (order, ordering) = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
            let rng = random::rng(config.rng_seed.unwrap_or_default(), self.index_of(first));
            (self.order.apply(&mut orders::Task::new(&suite, &config.order, rng)), thread_cpu())
        });
        let in_order = order?.into_iter().map(|index| &programs[index]).chain(&failed);
        let batch = in_order.zip(first + 1..).map(|(program, position)| program.clone().at(position)).collect();
        Ok(Done::Ordered { batch, ordering })
    }
}
