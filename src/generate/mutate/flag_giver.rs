//! Gives each configuration those of a mutant's flags that its compiler accepts.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::directives::named_flags;
use crate::case::TestCase;
use crate::compilers::{Configuration, Toolchain};
use crate::config::Config;
use crate::execute::{Subject, TrialSettings};
use crate::process::Runner;

/// By a compiler's command without its level, and a flag.
type Answers = HashMap<(Vec<String>, String), bool>;

pub struct FlagGiver {
    toolchain: Toolchain,
    settings: TrialSettings,
    /// A test suite names thousands of flags, so each is tried when it is first wanted.
    answers: Mutex<Answers>,
}

impl FlagGiver {
    pub fn new(config: &Config, toolchain: &Toolchain) -> Self {
        Self { toolchain: toolchain.clone(), settings: TrialSettings::of(config), answers: Mutex::default() }
    }

    /// Adds the flags that the case's text names to those of its origin.
    pub fn with_named_flags(&self, runner: &mut Runner, mut case: TestCase) -> Result<TestCase> {
        let named = named_flags(&String::from_utf8_lossy(&case.source));
        let (levels, others): (Vec<_>, Vec<_>) = named.into_iter().partition(|flag| flag.starts_with("-O"));
        for id in self.toolchain.ids().filter(|id| self.toolchain[*id].under_test) {
            let configuration = &self.toolchain[id];
            // A level of the user's stays, or all of a compiler's configurations would become one.
            let level = match levels.last().map(String::as_str) {
                level if !configuration.argv.iter().any(|word| word.starts_with("-O")) => level,
                Some("-Ofast") => Some("-ffast-math"),
                _ => None,
            };
            let wanted: Vec<&str> = level.into_iter().chain(others.iter().map(String::as_str)).collect();
            let accepted = self.accepted(runner, configuration, &wanted)?;
            if !accepted.is_empty() {
                let given = case.origin.flags.entry(id).or_default();
                // A corpus fetches a case again with the origin that this gave it.
                given.retain(|flag| !accepted.contains(flag));
                given.extend(accepted);
            }
        }
        Ok(case)
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn accepted(&self, runner: &mut Runner, configuration: &Configuration, flags: &[&str]) -> Result<Vec<String>> {
        let compiler: Vec<String> = configuration.argv.iter().filter(|word| !word.starts_with("-O")).cloned().collect();
        let mut accepted = Vec::new();
        for flag in flags {
            let key = (compiler.clone(), (*flag).to_owned());
            let known = self.answers().get(&key).copied();
            let accepts = known.map_or_else(|| self.accepts(runner, configuration, flag), Ok)?;
            self.answers().insert(key, accepts);
            accepted.extend(accepts.then(|| (*flag).to_owned()));
        }
        Ok(accepted)
    }

    /// Clang takes many of GCC's flags, and only warns that it ignores them.
    fn accepts(&self, runner: &mut Runner, configuration: &Configuration, flag: &str) -> Result<bool> {
        let probe = Subject::probe(&self.toolchain, self.settings);
        let outcome = probe.ask_for_warnings(runner, configuration, &[flag])?;
        Ok(outcome.succeeded() && !outcome.stderr.contains(flag))
    }
}
