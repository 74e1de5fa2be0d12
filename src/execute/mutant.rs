//! What is particular to a mutant, which may be invalid C, may ask for absurd sizes, and may do anything when it runs.

use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ConfigurationChoice, Goal, Subject};
use crate::c::{Exit, Limits, Outcome};
use crate::case::Mutant;
use crate::compilers::{Configuration, ConfigurationId, Group};
use crate::oracle::{Interpretation, Observation, TrialResult};
use crate::pattern;
use crate::process::Runner;

/// The interpreter's steps. Many mutants never end, and a longer wait would cost more than their compiles.
const STEPS: u64 = 2_000_000;
/// The interpreter's bytes. A mutant's huge local array would overflow a real stack, at some levels only.
const MEMORY: u64 = 8 << 20;
/// A mutant's first compile gets this long. Nearly all take a hundredth of it.
const SHORT_LIMIT: Duration = Duration::from_secs(2);

/// The same for all of a compiler's levels.
pub(super) fn compiler_of(configuration: &Configuration) -> (&str, &str) {
    (&configuration.argv[0], &configuration.target)
}

impl Subject<'_> {
    /// Where the configurations are shared out, a mutant gets one of each compiler: the next mutant is cheap, and is
    /// likelier to show something than another level is.
    pub(super) fn configurations_for_mutant(&self, choice: &ConfigurationChoice) -> Vec<ConfigurationId> {
        let toolchain = self.toolchain;
        let mut chosen: Vec<_> = toolchain.ids().filter(|id| toolchain[*id].under_test && choice.has(*id)).collect();
        if choice.is_shared_out {
            chosen.sort_by_cached_key(|id| {
                (compiler_of(&toolchain[*id]), xxh3_64_with_seed(&self.case.source, id.0 as u64))
            });
            chosen.dedup_by_key(|id| compiler_of(&toolchain[*id]));
        }
        chosen
    }

    /// Asked before every run, whoever wants it: a mutant's binary starts only if the interpreter calls it defined.
    pub(super) fn may_run(&self, runner: &mut Runner, configuration: &Configuration) -> Result<bool> {
        Ok(self.case.mutant.is_none() || self.defined_outcome(runner, configuration)?.is_some())
    }

    /// The interpreter's answer, if it makes the mutant worth running. An abort loses the output, so it is not.
    pub(super) fn mutant_answer(&self, runner: &mut Runner, group: &Group) -> Result<Option<Interpretation>> {
        let outcome = self.defined_outcome(runner, &self.toolchain.preprocessors(group)[0])?;
        Ok(outcome.filter(|it| !matches!(it, Outcome::Defined { exit: Exit::Abort, .. })).map(Interpretation::of))
    }

    fn defined_outcome(&self, runner: &mut Runner, compiler: &Configuration) -> Result<Option<Outcome>> {
        if self.case.mutant != Some(Mutant::MayRun) {
            return Ok(None);
        }
        let Ok(parsed) = self.parse(runner, compiler)? else { return Ok(None) };
        let outcome =
            parsed.run(runner, parsed.dialect, Limits { steps: STEPS, memory: MEMORY, ..Limits::default() })?;
        Ok(matches!(outcome, Outcome::Defined { .. }).then_some(outcome))
    }

    /// A mutant's first trial. `None` if the compile is slow or large where a plain program's would not be, which
    /// deserves the campaign's whole limit.
    pub(super) fn try_briefly(
        &self,
        runner: &mut Runner,
        configuration: &Configuration,
        goal: Goal,
    ) -> Result<Option<Observation>> {
        let brief = self.with_compile_limit(SHORT_LIMIT.min(self.settings.compile));
        let to_assembly = Configuration { runs: None, ..configuration.clone() };
        let mut seen = brief.observe(runner, if goal == Goal::Compile { &to_assembly } else { configuration }, goal)?;
        match seen.result {
            // Confirming and the report use the ordinary command.
            TrialResult::Crashed(_) if goal == Goal::Compile && configuration.runs.is_some() => {
                let again = brief.observe(runner, configuration, goal)?;
                seen = if matches!(again.result, TrialResult::Crashed(_)) { again } else { seen };
            }
            TrialResult::Hung | TrialResult::OutOfMemory => {
                // A huge array or a huge limit among the flags is slow by right.
                let is_plain = self.case.mutant == Some(Mutant::MayRun)
                    || !configuration.argv.iter().any(|word| word.starts_with("--param") || word == "-fanalyzer");
                if is_plain && configuration.level() != "-O0" && self.is_quick_unoptimised(runner, &to_assembly)? {
                    return Ok(None);
                }
                seen.result = TrialResult::Excused("the mutant takes too much time or memory to compile");
            }
            _ => {}
        }
        Ok(Some(seen))
    }

    fn is_quick_unoptimised(&self, runner: &mut Runner, configuration: &Configuration) -> Result<bool> {
        let quick = self.with_compile_limit(SHORT_LIMIT / 10);
        Ok(quick.observe(runner, &configuration.with(&["-O0"]), Goal::Compile)?.result.built())
    }

    /// Whether the mutant on which this configuration crashed is invalid C.
    pub(super) fn is_invalid(&self, runner: &mut Runner, crashing: &Configuration, seen: &Observation) -> Result<bool> {
        let mut log = seen.trial.last().log();
        if reports_error(&log) && crashing.argv.iter().any(|word| word.starts_with("-fchecking")) {
            // GCC's verifiers report what they find in the same words as an error of the program's.
            log = self.observe(runner, &crashing.with(&["-fno-checking"]), Goal::Compile)?.trial.last().log();
        }
        if reports_error(&log) {
            return Ok(true);
        }
        let own = self.ask(runner, crashing, &["-fsyntax-only"])?;
        if own.succeeded() || reports_error(&own.log()) {
            return Ok(!own.succeeded());
        }
        // Its front end crashes before it can say.
        for host in &self.toolchain.hosts {
            if self.ask(runner, &host.with(&crashing.source_flags()), &["-fsyntax-only"])?.succeeded() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether a compiler has found fault with the program. GCC reports some faults of its own in the same form.
fn reports_error(log: &str) -> bool {
    let is_own_fault = pattern!(
        "error: (?:unrecognizable insn|insn does not satisfy|could not split insn|this is the insn|unable to (?:find a \
         register|generate reloads))"
    );
    let is_verifier = pattern!("internal compiler error: .?verify_").is_match(log);
    let mut errors = pattern!(r"(?m)^[^ ]+:[0-9]+: (?:error|sorry, unimplemented): .*").find_iter(log);
    !is_verifier && errors.any(|error| !is_own_fault.is_match(error.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_complaint_about_the_program_is_an_error() {
        assert!(reports_error("program.c:3:5: error: 'x' undeclared\nprogram.c:4: confused by earlier errors"));
        assert!(!reports_error("program.c:3:5: internal compiler error: in f, at g.cc:1"));
        assert!(!reports_error("program.c:3:5: error: unrecognizable insn:\n(insn 7"));
        assert!(!reports_error(
            "program.c:3:5: error: bad PHI\nprogram.c:3:5: internal compiler error: verify_ssa failed"
        ));
        assert!(!reports_error("clang: error: clang frontend command failed with exit code 139"));
    }
}
