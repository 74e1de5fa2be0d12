//! One trial: compile, link and run.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::case::TestCase;
use crate::compilers::{Configuration, PROBE_PROGRAM, SOURCE, Toolchain};
use crate::config::{Config, Limits};
use crate::oracle::{self, Observation, Trial, TrialResult};
use crate::process::{Ending, Job, Outcome, Runner};

/// An emulator or a sanitizer slows a binary by about this much.
const SLOWDOWN: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Compile,
    /// Also link, if the configuration can.
    Link,
    /// Also link and run, for at most this CPU time, if the configuration can.
    Run(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Full,
    /// Where the interpreter knows the answer, one build that agrees is enough. The caller looks again in full, unless
    /// the failure is that of an old bug.
    Provisional,
    /// For a reducer's candidates: nothing is tried twice, the interpreter needs no sanitizer beside it, and the
    /// caller has looked at the warnings.
    Quick,
}

/// The limits of a trial, and what is kept of it.
#[derive(Clone, Copy, Debug)]
pub struct TrialSettings {
    pub compile: Duration,
    pub run: Duration,
    /// The least time for which a binary must run to count as never ending, where the reference's ends.
    pub patience: Duration,
    pub memory: u64,
    /// A binary's bytes of stack, if not as many as firstbug itself has.
    pub stack: Option<u64>,
    /// Whether a program that never ends is still compiled with every configuration.
    pub compile_endless: bool,
    /// For triage, which reads the compilers' own traces.
    pub keeps_whole_logs: bool,
    /// How far a disagreement between binaries is looked into.
    pub depth: Depth,
}

impl TrialSettings {
    pub fn of(config: &Config) -> Self {
        Self {
            compile: config.limits.compile,
            run: config.limits.run(),
            patience: Duration::from_secs(2),
            memory: config.limits.memory(),
            stack: None,
            compile_endless: config.compile_endless.unwrap_or(true),
            keeps_whole_logs: false,
            depth: Depth::Full,
        }
    }
}

/// A test case, with the compilers and limits that it is tried under.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub toolchain: &'a Toolchain,
    pub case: &'a TestCase,
    pub settings: TrialSettings,
}

impl<'a> Subject<'a> {
    /// A small valid program.
    pub fn probe(toolchain: &'a Toolchain, settings: TrialSettings) -> Self {
        static PROBE: LazyLock<TestCase> = LazyLock::new(|| TestCase::new(Default::default(), PROBE_PROGRAM));
        Self { toolchain, case: &PROBE, settings }
    }

    pub fn with_compile_limit(self, compile: Duration) -> Self {
        Self { settings: TrialSettings { compile, ..self.settings }, ..self }
    }

    pub fn include(&self) -> Vec<PathBuf> {
        self.case.include.iter().chain(&self.toolchain.include).cloned().collect()
    }

    /// Leaves the case's files, and no others, in the scratch folder.
    fn lay_out(&self, runner: &Runner) -> Result<()> {
        runner.start_afresh_with(SOURCE, &self.case.source)?;
        self.case.headers.iter().try_for_each(|header| runner.add_file(&header.name, &header.text))
    }

    /// Runs a compiler's command in the scratch folder.
    pub fn build_step(&self, runner: &mut Runner, of: &Configuration, argv: Vec<String>) -> Result<Outcome> {
        let limits = &self.settings;
        // A tight limit for the compilers under test must not starve the references and the sanitizers.
        let limit = if of.under_test { limits.compile } else { limits.compile.max(Limits::default().compile) };
        let mut job = Job::new(argv, limit, limits.memory);
        // Fixes __DATE__ and __TIME__.
        job.env.push(("SOURCE_DATE_EPOCH".into(), "0".into()));
        let outcome = runner.run(&if limits.keeps_whole_logs { job.keeping_all_output() } else { job })?;
        if oracle::shows_full_disk(&outcome) {
            let full = std::io::Error::from_raw_os_error(libc::ENOSPC);
            return Err(full).with_context(|| format!("cannot write to {}", runner.scratch().display()));
        }
        if !outcome.succeeded() {
            runner.ensure_disk_has_room()?;
        }
        Ok(outcome)
    }

    /// Runs the commands on the case's files until one fails. Gives how that or the last ended, with the time and the
    /// warnings of all.
    fn build_steps(&self, runner: &mut Runner, of: &Configuration, commands: Vec<Vec<String>>) -> Result<Outcome> {
        self.lay_out(runner)?;
        let mut commands = commands.into_iter();
        let mut outcome = self.build_step(runner, of, commands.next().unwrap_or_default())?;
        while outcome.succeeded()
            && let Some(command) = commands.next()
        {
            let next = self.build_step(runner, of, command)?;
            outcome = Outcome { cpu: outcome.cpu + next.cpu, stderr: outcome.stderr + &next.stderr, ..next };
        }
        Ok(outcome)
    }

    fn unit_commands(&self, configuration: &Configuration, flags: &[&str]) -> Vec<Vec<String>> {
        let (include, units, rest) = (self.include(), self.case.units, [flags, &[SOURCE]].concat());
        (1..=units).map(|unit| configuration.unit_command(&include, unit, units, &rest)).collect()
    }

    /// Runs the compiler on each translation unit, with `flags` in place of the usual stage and output.
    pub fn ask(&self, runner: &mut Runner, configuration: &Configuration, flags: &[&str]) -> Result<Outcome> {
        self.build_steps(runner, configuration, self.unit_commands(configuration, flags))
    }

    /// A syntax check of each unit, with the warnings that `flags` ask for.
    pub fn ask_for_warnings(&self, runner: &mut Runner, host: &Configuration, flags: &[&str]) -> Result<Outcome> {
        let mut commands = self.unit_commands(host, &[flags, &["-fsyntax-only"]].concat());
        commands.iter_mut().for_each(|argv| argv.retain(|word| word != "-w"));
        self.build_steps(runner, host, commands)
    }

    /// Each unit's text, or how the preprocessor failed. `flags` may ask for no line markers, which hold paths.
    pub fn preprocessed(
        &self,
        runner: &mut Runner,
        with: &Configuration,
        flags: &[&str],
    ) -> Result<Result<Vec<String>, Outcome>> {
        let mut units = Vec::new();
        for command in self.unit_commands(with, &[flags, &["-E", "-o", "program.i"]].concat()) {
            let outcome = self.build_steps(runner, with, vec![command])?;
            match std::fs::read(runner.scratch().join("program.i")) {
                Ok(text) if outcome.succeeded() => units.push(String::from_utf8_lossy(&text).into_owned()),
                _ => return Ok(Err(outcome)),
            }
        }
        Ok(Ok(units))
    }

    /// Tries once more if something outside killed it.
    pub fn observe(&self, runner: &mut Runner, configuration: &Configuration, goal: Goal) -> Result<Observation> {
        let seen = self.observe_once(runner, configuration, goal)?;
        let may_pass = matches!(seen.trial.last().ending, Ending::Exit(_) | Ending::Signal(_));
        if may_pass && matches!(seen.result, TrialResult::Disturbed(_)) {
            return self.observe_once(runner, configuration, goal);
        }
        Ok(seen)
    }

    fn observe_once(&self, runner: &mut Runner, configuration: &Configuration, goal: Goal) -> Result<Observation> {
        // The interpreter may use the scratch folder, so it comes before the build.
        let may_run = matches!(goal, Goal::Run(_)) && self.may_run(runner, configuration)?;
        let units = self.case.units;
        let commands = configuration.compile_commands(&self.include(), SOURCE, units);
        let compile = self.build_steps(runner, configuration, commands)?;
        let produced = runner.scratch().join(configuration.product().1).exists();
        let mut trial = Trial { compile, produced, link: None, run: None };
        if let Some(runs) = configuration.runs.as_ref().filter(|_| goal != Goal::Compile)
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
            if let (Goal::Run(limit), true) = (goal, link.succeeded() && may_run) {
                trial.run = Some(self.run(runner, configuration, limit)?);
            }
            trial.link = Some(link);
        }
        Ok(Observation { result: oracle::read(&trial, configuration), trial })
    }

    /// Runs the binary that the runner built last.
    pub fn run(&self, runner: &mut Runner, configuration: &Configuration, limit: Duration) -> Result<Outcome> {
        self.run_command(runner, configuration, configuration.run_command(), limit)
    }

    /// The same by a command that may give it arguments.
    pub fn run_command(
        &self,
        runner: &mut Runner,
        configuration: &Configuration,
        argv: Vec<String>,
        limit: Duration,
    ) -> Result<Outcome> {
        let sanitized = configuration.is_sanitized();
        let limit = if sanitized || configuration.is_emulated() { limit * SLOWDOWN } else { limit };
        let mut job = Job::new(argv, limit, self.settings.memory);
        (job.fixed_addresses, job.stack) = (sanitized, self.settings.stack);
        job.env.push(("ASAN_OPTIONS".into(), "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0".into()));
        job.env.push(("MSAN_OPTIONS".into(), "symbolize=0".into()));
        runner.run(&job)
    }

    /// So long that only a binary that never ends can reach it.
    pub fn patient_limit(&self, reference_run: Duration) -> Duration {
        (reference_run * 30).max(self.settings.patience)
    }
}
