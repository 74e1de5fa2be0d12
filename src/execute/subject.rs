//! One trial: compile, link and run.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::config::Limits;
use crate::model::{Behaviour, Program};
use crate::oracle::{self, Observation, Reading, Trial};
use crate::process::{Ending, Job, Outcome, Runner};
use crate::toolchain::{Configuration, PROBE_PROGRAM, SOURCE, Toolchain};

/// An emulator or a sanitizer slows a binary by about this much.
const SLOWDOWN: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Compile,
    /// Also link and run, for at most this CPU time, if the configuration can.
    Run(Duration),
}

/// A program, with the compilers and limits that it is tried under.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub toolchain: &'a Toolchain,
    pub program: &'a Program,
}

impl<'a> Subject<'a> {
    /// A small valid program.
    pub fn probe(toolchain: &'a Toolchain) -> Self {
        static PROBE: LazyLock<Program> =
            LazyLock::new(|| Program { text: PROBE_PROGRAM.into(), ..Program::default() });
        Self { toolchain, program: &PROBE }
    }

    pub fn include(&self) -> Vec<PathBuf> {
        self.program.include.iter().chain(&self.toolchain.csmith_include).cloned().collect()
    }

    /// Runs a compiler's command in the scratch folder.
    pub fn build_step(&self, runner: &mut Runner, of: &Configuration, argv: Vec<String>) -> Result<Outcome> {
        let limits = &self.toolchain.limits;
        // A tight limit for the compilers under test must not starve the references and the sanitizers.
        let limit = if of.under_test { limits.compile } else { limits.compile.max(Limits::default().compile) };
        let mut job = Job::new(argv, limit, limits.memory());
        // Fixes __DATE__ and __TIME__.
        job.env.push(("SOURCE_DATE_EPOCH".into(), "0".into()));
        let outcome = runner.run(&if self.toolchain.keeps_whole_logs { job.keeping_all_output() } else { job })?;
        if oracle::shows_full_disk(&outcome) {
            bail!("cannot write to {}: No space left on device", runner.scratch().display());
        }
        if !outcome.succeeded() {
            runner.ensure_disk_has_room()?;
        }
        Ok(outcome)
    }

    /// Runs the compiler on the program with `flags` in place of the usual stage and output.
    pub fn ask(&self, runner: &mut Runner, configuration: &Configuration, flags: &[&str]) -> Result<Outcome> {
        runner.start_afresh_with(SOURCE, &self.program.text)?;
        self.build_step(runner, configuration, configuration.command(&self.include(), &[flags, &[SOURCE]].concat()))
    }

    /// Without line markers, which hold paths.
    pub fn preprocessed(&self, runner: &mut Runner, configuration: &Configuration) -> Result<Option<String>> {
        let outcome = self.ask(runner, configuration, &["-E", "-P", "-o", "program.i"])?;
        let text = std::fs::read(runner.scratch().join("program.i")).ok().filter(|_| outcome.succeeded());
        Ok(text.map(|text| String::from_utf8_lossy(&text).into_owned()))
    }

    /// Tries once more if something outside killed it.
    pub fn observe(&self, runner: &mut Runner, configuration: &Configuration, goal: Goal) -> Result<Observation> {
        let seen = self.observe_once(runner, configuration, goal)?;
        let may_pass = matches!(seen.trial.last().ending, Ending::Exit(_) | Ending::Signal(_));
        if may_pass && matches!(seen.reading, Reading::Disturbed(_)) {
            return self.observe_once(runner, configuration, goal);
        }
        Ok(seen)
    }

    /// The first unit that fails, or else the last, with the time of all.
    fn compile(&self, runner: &mut Runner, configuration: &Configuration, units: usize) -> Result<Outcome> {
        let mut commands = configuration.compile_commands(&self.include(), SOURCE, units).into_iter();
        let mut earlier = Duration::ZERO;
        loop {
            let mut outcome = self.build_step(runner, configuration, commands.next().unwrap_or_default())?;
            outcome.cpu += earlier;
            if !outcome.succeeded() || commands.len() == 0 {
                return Ok(outcome);
            }
            earlier = outcome.cpu;
        }
    }

    fn observe_once(&self, runner: &mut Runner, configuration: &Configuration, goal: Goal) -> Result<Observation> {
        runner.start_afresh_with(SOURCE, &self.program.text)?;
        if let Some(header) = &self.program.csmith_header {
            runner.add_file("csmith.h", header.as_bytes())?;
        }
        let units = self.program.units();
        let compile = self.compile(runner, configuration, units)?;
        let produced = runner.scratch().join(configuration.product().1).exists();
        let mut trial = Trial { compile, produced, link: None, run: None };
        if let (Goal::Run(limit), Some(runs)) = (goal, &configuration.runs)
            && trial.compile.succeeded()
            && produced
        {
            let mut link =
                self.build_step(runner, configuration, configuration.link_command(runs.linker.as_deref(), units))?;
            if !link.succeeded() && runs.linker.is_some() {
                // The object may call helpers that only its own compiler's library has.
                let own = self.build_step(runner, configuration, configuration.link_command(None, units))?;
                link = Outcome { cpu: link.cpu + own.cpu, ..own };
            }
            if link.succeeded() {
                trial.run = Some(self.run(runner, configuration, limit)?);
            }
            trial.link = Some(link);
        }
        Ok(Observation { reading: oracle::read(&trial, configuration), trial })
    }

    /// Runs the binary that the runner built last.
    pub fn run(&self, runner: &mut Runner, configuration: &Configuration, limit: Duration) -> Result<Outcome> {
        let sanitized = configuration.is_sanitized();
        let is_slow = sanitized || configuration.runs.as_ref().is_some_and(|runs| !runs.emulator.is_empty());
        let limit = if is_slow { limit * SLOWDOWN } else { limit };
        let mut job = Job::new(configuration.run_command(), limit, self.toolchain.limits.memory());
        job.fixed_addresses = sanitized;
        job.env.push(("ASAN_OPTIONS".into(), "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0".into()));
        job.env.push(("MSAN_OPTIONS".into(), "symbolize=0".into()));
        runner.run(&job)
    }

    /// The limit for a first run, given the run that showed the program to end.
    pub fn first_goal(&self, reference: &Observation) -> Goal {
        match reference.reading {
            Reading::Ran(Behaviour::Ended { .. }) => {
                Goal::Run(self.toolchain.limits.run().max(reference.trial.last().cpu * 3))
            }
            _ => Goal::Run(self.toolchain.limits.run()),
        }
    }

    /// So long that only a binary that never ends can reach it.
    pub fn patient_limit(&self, reference_run: Duration) -> Duration {
        (reference_run * 30).max(Duration::from_secs(2))
    }
}
