//! Makes a campaign into a corpus that fits a time budget.

mod costs;

use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::case::{Recorded, TestCase, copy_headers};
use crate::config::Config;
use crate::coverage;
use crate::execute::{Subject, TrialSettings};
use crate::files::OutputFolder;
use crate::generate::{CHECKSUMS, Checksums, Generators};
use crate::oracle::Verdict;
use crate::orders::{self, Gain, Task};
use crate::process::{Runner, RunnerPool};
use crate::random;
use crate::store::{Build, Folder, Record, Setup, Store};
use crate::suite::{Budget, Suite};

pub struct Distiller<'a> {
    store: &'a Store,
    setup: Setup,
    build: Build,
    generators: Generators,
    runners: RunnerPool,
    /// One for each test of the campaign's suite.
    records: Vec<Record>,
}

pub struct Selection {
    pub tests: Vec<usize>,
    pub budget: Duration,
    pub time: Duration,
    pub units: (usize, usize),
    /// The bugs that no chosen program reveals, with the time of the quickest that does.
    pub left_out: Vec<(String, Duration)>,
    pub notes: Vec<String>,
}

impl<'a> Distiller<'a> {
    pub fn open(folder: &Folder, store: &'a Store, jobs: usize) -> Result<Self> {
        let setup = store.setup()?;
        let mut runners = RunnerPool::start(folder.workspace(), jobs)?;
        let generators = Generators::reopen(&setup.config, &setup.identity, runners.first())?;
        Ok(Self { store, setup, build: store.build()?, generators, runners, records: store.records()? })
    }

    /// Stored as it goes, so that an interruption loses little.
    pub fn collect_missing_coverage(&mut self, progress: &dyn Fn(usize, usize)) -> Result<()> {
        let missing = self.store.without_coverage()?;
        let missing: Vec<&Record> =
            self.records.iter().filter(|record| missing.binary_search(&record.position).is_ok()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let settings = TrialSettings::of(&self.setup.config);
        let toolchain = &super::present_compilers(&self.setup, &self.build, &[], &mut self.runners)?.toolchain;
        let sources = coverage::sources(toolchain);
        let at_once = 16 * self.runners.size();
        for (chunk, records) in missing.chunks(at_once).enumerate() {
            progress(chunk * at_once, missing.len());
            let before = self.runners.spent();
            let collected = self.runners.map(records, |runner, record| {
                if !record.steps.iter().any(|step| step.built() && sources.contains(&step.0)) {
                    return Ok(coverage::Covered::default());
                }
                let case = fetch(&self.generators, runner, record)?;
                coverage::collect(
                    runner,
                    Subject { toolchain: &toolchain.with_drawn(&record.origin.flags), case: &case, settings },
                    &record.steps,
                    self.setup.config.coverage.every_configuration,
                )
            })?;
            self.store.atomically(|| {
                records
                    .iter()
                    .zip(&collected)
                    .try_for_each(|(record, covered)| self.store.add_coverage(record.position, covered))?;
                self.store.charge(|clock| clock.coverage += self.runners.spent() - before)
            })?;
        }
        Ok(())
    }

    fn case(&mut self, test: usize) -> Result<TestCase> {
        let (record, toolchain) = (&self.records[test], &self.build.toolchain);
        let abi = toolchain.groups.first().map(|group| toolchain.abi_of(group));
        let recorded = abi.zip(record.known).map(|(abi, behaviour)| Recorded { abi, behaviour });
        Ok(TestCase { recorded, ..fetch(&self.generators, self.runners.first(), record)? })
    }

    /// A program for each bug, and then what `config`'s order makes of the time and the units that are left.
    pub fn choose(&self, suite: &Suite, budget: Budget, config: &Config) -> Result<Selection> {
        let mut open: Vec<usize> = (0..suite.len()).filter(|test| is_usable(&self.records[*test])).collect();
        let budget = budget.of(suite.total_time());
        let mut time_left = Some(budget);
        let mut tests = orders::one_round(&suite.faults, &mut open, &suite.seconds, &mut time_left, Gain::PerSecond);
        let mut rest = suite.only(&open);
        rest.coverage = suite
            .coverage
            .only(&open, |unit| tests.iter().all(|test| suite.coverage.of(*test).binary_search(&unit).is_err()));
        let mut task = Task {
            budget: time_left,
            ..Task::new(&rest, &config.order, random::rng(config.rng_seed.unwrap_or_default(), 0))
        };
        tests.extend(orders::chosen(&config.order)?.apply(&mut task)?.into_iter().map(|test| open[test]));

        let all: Vec<usize> = (0..suite.len()).collect();
        let revealers = suite.faults.names.iter().zip(suite.faults.tests_by_item(&all));
        let left_out =
            revealers.filter(|(_, revealers)| !revealers.iter().any(|test| tests.contains(&(*test as usize))));
        let quickest =
            |revealers: Vec<u32>| revealers.iter().map(|test| suite.seconds[*test as usize]).min().unwrap_or_default();
        Ok(Selection {
            budget,
            time: suite.time_of(&tests),
            units: (suite.coverage.reached_by(&tests), suite.coverage.names.len()),
            left_out: left_out.map(|(bug, revealers)| (bug.to_owned(), quickest(revealers))).collect(),
            notes: task.notes,
            tests,
        })
    }

    /// The files' names sort in the order chosen.
    pub fn write(&mut self, tests: &[usize], out: OutputFolder) -> Result<()> {
        out.write(|drafts| {
            let mut checksums = csv::Writer::from_path(drafts.join(CHECKSUMS))?;
            checksums.write_record(Checksums::header())?;
            for (place, test) in tests.iter().enumerate() {
                let (case, width) = (self.case(*test)?, tests.len().to_string().len().max(4));
                let name = case.origin.name.replace('/', "-");
                let name = format!("{:0width$}-{:.200}.c", place + 1, name.trim_end_matches(".c"));
                checksums.write_record(Checksums::row(&name, &case))?;
                std::fs::write(drafts.join(name), &case.source)?;
                copy_headers(&case.source, &case.include, drafts)?;
            }
            Ok(checksums.flush()?)
        })
    }
}

/// A program that gave nothing to judge would give nothing again.
fn is_usable(record: &Record) -> bool {
    !matches!(record.verdict, Verdict::Skipped | Verdict::Inconclusive)
}

fn fetch(generators: &Generators, runner: &mut Runner, record: &Record) -> Result<TestCase> {
    generators
        .fetch(runner, &record.origin)?
        .map_err(|why| anyhow!("cannot make `{}` again: {why}", record.origin.name))
}
