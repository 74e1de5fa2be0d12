//! Puts a test case through the interpreter.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;

use anyhow::Result;

use super::Subject;
use crate::c::syntax::{self, Unit};
use crate::c::{Dialect, Limits, Outcome, Program, Target, Unsupported};
use crate::case::{TestCase, needs_preprocessing};
use crate::compilers::{Configuration, Group};
use crate::oracle::{Interpretation, Leniency, explaining_line};
use crate::process::Runner;

/// A tree takes some twenty times the memory of its text.
const LARGEST_SOURCE: usize = 16 << 20;

/// A test case as one compiler sees it.
pub struct Parsed {
    pub units: Vec<Unit>,
    pub target: Target,
    pub dialect: Dialect,
}

impl Parsed {
    /// Stops when the runner is cancelled or out of time.
    pub fn run(&self, runner: &Runner, dialect: Dialect, limits: Limits<'_>) -> Result<Outcome> {
        let is_cancelled = || runner.ensure_may_go_on().is_err();
        let run = || match Program::check(&self.units, &self.target, dialect) {
            Ok(program) => program.run(Limits { is_cancelled: Some(&is_cancelled), ..limits }),
            Err(error) => Outcome::Unsupported(error.into()),
        };
        // A fault of ours must not end the night's campaign, as the compilers can still vote.
        let outcome = catch_unwind(AssertUnwindSafe(run));
        runner.ensure_may_go_on()?;
        Ok(outcome.unwrap_or_else(|_| Outcome::Unsupported(Unsupported::new("the interpreter failed"))))
    }
}

/// Drawn flags come in endless mixes, and those that only steer the optimiser leave the target as it is.
fn without_drawn_tuning(compiler: &Configuration) -> Configuration {
    let mut plain = compiler.clone();
    let is_tuning = |word: &String| {
        let is_modelled = Dialect::from_flags(&[word]).is_ok();
        compiler.has_drawn_flags && is_modelled && ["-f", "-g"].iter().any(|start| word.starts_with(start))
    };
    plain.argv.retain(|word| !is_tuning(word));
    plain
}

impl Subject<'_> {
    /// From the compiler's predefined macros, which it is asked for once.
    pub fn target(&self, runner: &mut Runner, compiler: &Configuration) -> Result<Result<Target, Unsupported>> {
        let targets = || self.toolchain.targets.lock().unwrap_or_else(PoisonError::into_inner);
        let compiler = &without_drawn_tuning(compiler);
        let known = targets().get(&compiler.argv).cloned();
        let target = match known {
            Some(known) => known,
            None => {
                let empty = TestCase::new(Default::default(), "");
                let macros = Subject { case: &empty, ..*self }.ask(runner, compiler, &["-dM", "-E"])?.stdout;
                let target = Target::from_macros(&macros).map_err(|unsupported| unsupported.why);
                targets().entry(compiler.argv.clone()).or_insert(target).clone()
            }
        };
        Ok(target.map_err(Unsupported::new))
    }

    /// As `compiler` preprocesses it, with that compiler's target and flags.
    pub fn parse(&self, runner: &mut Runner, compiler: &Configuration) -> Result<Result<Parsed, Unsupported>> {
        let too_large = || Unsupported::new(format!("it is larger than {} MB", LARGEST_SOURCE >> 20));
        let (target, dialect) = match (self.target(runner, compiler)?, Dialect::from_flags(&compiler.argv)) {
            _ if self.case.source.len() > LARGEST_SOURCE => return Ok(Err(too_large())),
            (Ok(target), Ok(dialect)) => (target, dialect),
            (Err(unsupported), _) | (_, Err(unsupported)) => return Ok(Err(unsupported)),
        };
        let flags = compiler.rules().preprocessing_flags(compiler.major_version());
        // A mutant is made of preprocessed text.
        let plain = str::from_utf8(&self.case.source).ok();
        let texts = match plain.filter(|text| self.case.mutant.is_some() && !needs_preprocessing(text)) {
            Some(text) => Ok(vec![text.to_owned()]),
            None => self.preprocessed(runner, compiler, flags)?,
        };
        let texts = match texts {
            Ok(texts) => texts,
            Err(failed) => {
                let said = explaining_line(&failed).unwrap_or_default();
                return Ok(Err(Unsupported::new(format!("it cannot be preprocessed: {said}"))));
            }
        };
        if texts.iter().map(String::len).sum::<usize>() > LARGEST_SOURCE {
            return Ok(Err(too_large()));
        }
        let units = texts.iter().map(syntax::parse).collect::<Result<_, _>>();
        Ok(units.map(|units| Parsed { units, target, dialect }).map_err(Unsupported::from))
    }

    /// What it does as `compiler` compiles it, within so many steps.
    pub fn interpret(&self, runner: &mut Runner, compiler: &Configuration, steps: u64) -> Result<Outcome> {
        match self.parse(runner, compiler)? {
            Ok(parsed) => parsed.run(runner, parsed.dialect, Limits { steps, ..Limits::default() }),
            Err(unsupported) => Ok(Outcome::Unsupported(unsupported)),
        }
    }

    /// As standard C, and if that leaves it undefined, with the flags that the group's members have.
    pub(super) fn interpret_for(&self, runner: &mut Runner, group: &Group, steps: u64) -> Result<Interpretation> {
        let parsed = match self.parse(runner, &self.toolchain.preprocessors(group)[0])? {
            Ok(parsed) => parsed,
            Err(unsupported) => return Ok(Interpretation::of(Outcome::Unsupported(unsupported))),
        };
        let run = |leniency: Leniency| {
            parsed.run(runner, leniency.applied_to(parsed.dialect), Limits { steps, ..Limits::default() })
        };
        let standard = run(Leniency::default())?;
        let Outcome::Undefined(undefined) = &standard else { return Ok(Interpretation::of(standard)) };
        let given: BTreeSet<Leniency> = group.members.iter().map(|id| Leniency::of(&self.toolchain[*id])).collect();
        for leniency in given.into_iter().filter(|leniency| *leniency != Leniency::default()) {
            let outcome = run(leniency)?;
            if matches!(outcome, Outcome::Defined { .. } | Outcome::Endless) {
                return Ok(Interpretation { outcome, needs: Some((leniency, undefined.clone())) });
            }
        }
        Ok(Interpretation::of(standard))
    }
}
