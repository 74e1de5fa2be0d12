//! Searches a program for undefined behaviour, with the host compilers' warnings and sanitizers.

use std::time::Duration;

use anyhow::Result;

use super::{Goal, Subject};
use crate::compilers::{Configuration, Group, Sanitizers};
use crate::oracle::Check;
use crate::process::{Outcome, Runner};

impl Subject<'_> {
    pub(super) fn warning_checks(&self, runner: &mut Runner, group: &Group) -> Result<Vec<Check>> {
        let hosts = self.toolchain.hosts_for(group);
        hosts
            .iter()
            .filter_map(|host| self.warnings(runner, host, false).transpose())
            .map(|outcome| outcome.map(Check::Warnings))
            .collect()
    }

    /// Runs it under each sanitizer, with these flags too, until one `objects`.
    pub(super) fn sanitize(
        &self,
        runner: &mut Runner,
        group: &Group,
        more_flags: &[&str],
        limit: Duration,
        objects: impl Fn(&Check) -> bool,
    ) -> Result<Vec<Check>> {
        let (toolchain, mut checks) = (self.toolchain, Vec::new());
        let flags = toolchain.host_flags(group);
        let mut sanitizers: Vec<Configuration> =
            self.sanitizers(runner)?.iter().map(|each| each.with(&flags)).collect();
        if !group.native {
            // What is defined with the host's sizes may overflow with the target's. Traps need no run-time library.
            let traps = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"];
            sanitizers.push(toolchain[group.reference()].with(&traps));
        }
        for sanitizer in sanitizers.iter().map(|sanitizer| sanitizer.with(more_flags)) {
            if checks.iter().any(&objects) {
                break;
            }
            let seen = Box::new(self.observe(runner, &sanitizer, Goal::Run(limit))?);
            let same_abi = sanitizer.abi().is_some_and(|abi| abi == toolchain.abi_of(group));
            checks.push(Check::Sanitizer { build: Box::new(sanitizer), same_abi, seen });
        }
        Ok(checks)
    }

    /// A syntax check with the family's warnings of undefined behaviour as errors.
    pub fn warnings(&self, runner: &mut Runner, host: &Configuration, strict: bool) -> Result<Option<Outcome>> {
        let Some(flags) = host.rules().undefined_behaviour_checks(strict) else { return Ok(None) };
        self.ask_for_warnings(runner, host, &flags.split_whitespace().collect::<Vec<_>>()).map(Some)
    }

    /// The sanitizer builds that work on this machine.
    fn sanitizers(&self, runner: &mut Runner) -> Result<&[Configuration]> {
        if let Some(probed) = self.toolchain.sanitizers.get() {
            return Ok(&probed.working);
        }
        let (probe, mut probed) = (Subject::probe(self.toolchain, self.settings), Sanitizers::default());
        for host in &self.toolchain.hosts {
            'kinds: for alternatives in host.rules().sanitizers() {
                let mut label = String::new();
                for flags in *alternatives {
                    let flags: Vec<&str> = flags.split_whitespace().collect();
                    let sanitizer = host.with(&["-O0"]).with(&flags).linking_itself();
                    let seen = probe.observe(runner, &sanitizer, Goal::Run(Duration::from_secs(1)))?;
                    if seen.trial.run.is_some_and(|run| run.succeeded()) {
                        probed.working.push(sanitizer);
                        continue 'kinds;
                    }
                    label = host.with(&flags[..1]).label;
                }
                probed.missing.push(label);
            }
        }
        Ok(&self.toolchain.sanitizers.get_or_init(|| probed).working)
    }
}
