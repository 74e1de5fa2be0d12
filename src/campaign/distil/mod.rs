//! Makes a campaign into a corpus that fits a time budget.

mod costs;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::config::Config;
use crate::coverage;
use crate::execute::Subject;
use crate::generate::{self, CHECKSUMS, Checksums, Generator, copy_headers};
use crate::model::{self, Budget, Program, Suite, Verdict};
use crate::orders::{self, Gain, Task};
use crate::process::{Crew, Runner};
use crate::store::{Folder, Record, Setup, Store};
use crate::suite::Table;

pub struct Distillery<'a> {
    store: &'a Store,
    setup: Setup,
    generator: Box<dyn Generator>,
    crew: Crew,
    /// One for each test of the campaign's suite.
    records: Vec<Record>,
}

pub struct Distillate {
    pub tests: Vec<usize>,
    pub budget: Duration,
    pub time: Duration,
    pub units: (usize, usize),
    /// The bugs that no chosen program reveals, with the time of the quickest that does.
    pub left_out: Vec<(String, Duration)>,
    pub notes: Vec<String>,
}

impl<'a> Distillery<'a> {
    pub fn open(folder: &Folder, store: &'a Store, jobs: usize) -> Result<Self> {
        let setup = store.setup()?;
        let mut crew = Crew::start(folder.workspace(), jobs)?;
        let generator = generate::reopen(&setup.config, &setup.identity, crew.lead())?;
        Ok(Self { store, setup, generator, crew, records: store.records()? })
    }

    /// Stored as it goes, so that an interruption loses little.
    pub fn collect_missing_coverage(&mut self, progress: &dyn Fn(usize, usize)) -> Result<()> {
        let (toolchain, missing) = (&self.setup.toolchain, self.store.without_coverage()?);
        let missing: Vec<&Record> =
            self.records.iter().filter(|record| missing.binary_search(&record.position).is_ok()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        toolchain.ensure_unchanged(self.crew.lead())?;
        let sources = coverage::sources(toolchain);
        let at_once = 16 * self.crew.size();
        for (chunk, records) in missing.chunks(at_once).enumerate() {
            progress(chunk * at_once, missing.len());
            let before = self.crew.spent();
            let collected = self.crew.map(records, |runner, record| {
                if !record.steps.iter().any(|step| step.built() && sources.contains(&step.0)) {
                    return Ok(coverage::Covered::default());
                }
                let program = fetch(&*self.generator, runner, record)?;
                coverage::collect(
                    runner,
                    Subject { toolchain: &toolchain.for_program(&record.origin), program: &program },
                    &record.steps,
                    self.setup.config.coverage.every_configuration,
                )
            })?;
            self.store.atomically(|| {
                records
                    .iter()
                    .zip(&collected)
                    .try_for_each(|(record, covered)| self.store.add_coverage(record.position, covered))?;
                self.store.charge(|clock| clock.coverage += self.crew.spent() - before)
            })?;
        }
        Ok(())
    }

    fn program(&mut self, test: usize) -> Result<Program> {
        let (record, toolchain) = (&self.records[test], &self.setup.toolchain);
        let known = toolchain.groups.first().map(|group| toolchain.abi_of(group)).zip(record.known);
        Ok(Program { known, ..fetch(&*self.generator, self.crew.lead(), record)? })
    }

    /// A program for each bug, and then what `config`'s order makes of the time and the units that are left.
    pub fn choose(&self, suite: &Suite, budget: Budget, config: &Config) -> Result<Distillate> {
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
            ..Task::new(&rest, &config.order, model::rng(config.rng_seed.unwrap_or_default(), 0))
        };
        tests.extend(orders::chosen(&config.order)?.apply(&mut task)?.into_iter().map(|test| open[test]));

        let all: Vec<usize> = (0..suite.len()).collect();
        let revealers = suite.faults.names.iter().zip(suite.faults.tests_by_item(&all));
        let left_out =
            revealers.filter(|(_, revealers)| !revealers.iter().any(|test| tests.contains(&(*test as usize))));
        let quickest =
            |revealers: Vec<u32>| revealers.iter().map(|test| suite.seconds[*test as usize]).min().unwrap_or_default();
        Ok(Distillate {
            budget,
            time: suite.time_of(&tests),
            units: (suite.coverage.reached_by(&tests), suite.coverage.names.len()),
            left_out: left_out.map(|(bug, revealers)| (bug.to_owned(), quickest(revealers))).collect(),
            notes: task.notes,
            tests,
        })
    }

    /// The files' names sort in the order chosen.
    pub fn write(&mut self, tests: &[usize], out: &Path) -> Result<()> {
        let earlier = earlier_files(out)?;
        let programs = tests.iter().map(|test| self.program(*test)).collect::<Result<Vec<_>>>()?;
        let write = || -> Result<()> {
            std::fs::create_dir_all(out)?;
            earlier.iter().try_for_each(|name| std::fs::remove_file(out.join(name)))?;
            let mut checksums = csv::Writer::from_path(out.join(CHECKSUMS))?;
            checksums.write_record(Checksums::header())?;
            for (place, (test, program)) in tests.iter().zip(&programs).enumerate() {
                let name = self.records[*test].origin.name().replace('/', "-");
                let width = tests.len().to_string().len().max(4);
                let name = format!("{:0width$}-{:.200}.c", place + 1, name.trim_end_matches(".c"));
                checksums.write_record(Checksums::row(&name, program))?;
                checksums.flush()?;
                std::fs::write(out.join(name), &program.text)?;
                copy_headers(&program.text, Path::new(""), &program.include, out)?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write to {}", out.display()))
    }
}

/// The programs of an earlier distillation in `out`, which is refused if it holds any other.
pub fn earlier_files(out: &Path) -> Result<Vec<String>> {
    if !out.exists() || out.read_dir()?.next().is_none() {
        return Ok(Vec::new());
    }
    let mut listed = Vec::new();
    if out.join(CHECKSUMS).exists() {
        let table = Table::open(&out.join(CHECKSUMS), &[])?;
        table.each_row(|row| row.name(table.required("test")).map(|name| listed.push(name.to_owned())))?;
    }
    let present = generate::c_files(out)?;
    ensure!(
        out.join(CHECKSUMS).exists() && present.iter().all(|name| listed.contains(name)),
        "{} holds files that are not an earlier distillation's: name a new or empty folder",
        out.display()
    );
    Ok(present)
}

/// A program that gave nothing to judge would give nothing again.
fn is_usable(record: &Record) -> bool {
    !matches!(record.verdict, Verdict::Skipped | Verdict::Inconclusive)
}

fn fetch(generator: &dyn Generator, runner: &mut Runner, record: &Record) -> Result<Program> {
    generator
        .fetch(runner, &record.origin)?
        .map_err(|why| anyhow!("cannot make `{}` again: {why}", record.origin.name()))
}
