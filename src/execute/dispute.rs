//! Gathers second opinions when binaries disagree: other families, reruns and sanitizers.

use std::time::Duration;

use anyhow::Result;

use super::confirm::repeat;
use super::{Goal, Subject};
use crate::model::Behaviour;
use crate::oracle::{self, Check, Dispute, Evidence, Reading};
use crate::process::{Crew, Runner};
use crate::toolchain::{Configuration, Group, SOURCE};

/// Enough to catch an output that depends on one random bit.
const RERUNS: usize = 24;
const RERUN_TIME: Duration = Duration::from_secs(1);

pub fn settle(crew: &mut Crew, subject: Subject<'_>, number: usize, evidence: &mut Evidence) -> Result<()> {
    let toolchain = subject.toolchain;
    let group = &toolchain.groups[number];
    let reference = evidence.behaviours(group)[0].0;
    let limit = subject.patient_limit(evidence.first[&reference].trial.last().cpu);

    // A binary that was only slow is in no dispute.
    for (index, behaviour) in evidence.behaviours(group) {
        if behaviour == Behaviour::Endless {
            let patient = subject.observe(crew.lead(), &toolchain.configurations[index], Goal::Run(limit))?;
            if patient.reading.behaviour().is_some_and(Behaviour::ended) {
                evidence.first.insert(index, patient);
            } else if index != reference {
                evidence.repeats.insert(index, vec![patient.reading]);
            }
        }
    }
    if !oracle::disagrees(evidence, group) {
        return Ok(());
    }

    let witnesses = subject.witnesses(group);
    let readings = crew.map(&witnesses, |runner, witness| {
        let same = group.members.iter().find(|member| toolchain.configurations[**member].argv == witness.argv);
        match same.and_then(|member| evidence.reading(*member)) {
            Some(reading) => Ok(reading.clone()),
            None => Ok(subject.observe(runner, witness, Goal::Run(limit))?.reading),
        }
    })?;
    let mut dispute = Dispute { witnesses: witnesses.into_iter().zip(readings).collect(), ..Dispute::default() };
    dispute.reference_reruns = subject.reruns(crew.lead(), &toolchain.configurations[reference], limit)?;

    if let Ok(right) = evidence.right_behaviour(toolchain, group, &dispute) {
        dispute.checks =
            subject.checks(crew.lead(), group, limit, |check| check.doubt(right, &dispute.witnesses).is_some())?;
        if oracle::doubt_from_checks(&dispute.checks, right, &dispute.witnesses).is_none() {
            for (index, _) in evidence.behaviours(group).into_iter().filter(|(_, behaviour)| *behaviour != right) {
                let configuration = &toolchain.configurations[index];
                let mut attempt =
                    |build: &Configuration| Ok(subject.observe(crew.lead(), build, Goal::Run(limit))?.reading);
                if subject.uses_floats() {
                    let exact = configuration.with(configuration.rules().exact_float_flags());
                    dispute.with_exact_floats.insert(index, attempt(&exact)?);
                }
                let is_wrong = |reading: &Reading| reading.behaviour().is_some_and(|behaviour| behaviour != right);
                if !evidence.repeats.get(&index).is_some_and(|repeats| repeats.iter().any(is_wrong)) {
                    evidence.repeats.insert(index, repeat(|| attempt(configuration), is_wrong)?);
                }
            }
        }
    }
    evidence.disputes.insert(number, dispute);
    Ok(())
}

impl Subject<'_> {
    pub fn uses_floats(&self) -> bool {
        let counts = crate::vectors::count_tokens(&self.program.text);
        ["float", "double"].iter().any(|token| counts.of(token) > 0)
    }

    /// The flags that the host compilers need to read the source as the group does.
    pub fn host_flags(&self, group: &Group) -> Vec<String> {
        let reference = &self.toolchain.configurations[group.members[0]];
        if group.native { reference.source_flags() } else { reference.source_flags_for_another_target() }
    }

    pub fn witnesses(&self, group: &Group) -> Vec<Configuration> {
        let at_both_levels =
            |host: &Configuration| ["-O0", "-O2"].map(|level| host.with(&[level]).with(&self.host_flags(group)));
        self.toolchain.hosts.iter().flat_map(at_both_levels).collect()
    }

    /// Builds afresh and runs many times, each at new random addresses.
    pub fn reruns(&self, runner: &mut Runner, reference: &Configuration, limit: Duration) -> Result<Vec<Reading>> {
        let built = self.observe(runner, reference, Goal::Run(limit))?;
        let mut readings = vec![built.reading];
        let until = runner.spent() + RERUN_TIME;
        while built.trial.run.is_some() && readings.len() < RERUNS && runner.spent() < until {
            readings.push(oracle::read_run(&self.run(runner, reference, limit)?));
        }
        Ok(readings)
    }

    /// Searches for undefined behaviour, the cheapest way first, until one check `objects`.
    fn checks(
        &self,
        runner: &mut Runner,
        group: &Group,
        limit: Duration,
        objects: impl Fn(&Check) -> bool,
    ) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        for host in &self.toolchain.hosts {
            checks.extend(self.warnings(runner, &host.with(&self.host_flags(group)), false)?.map(Check::Warnings));
        }
        if !checks.iter().any(&objects) {
            checks.extend(self.sanitize(runner, group, limit, objects)?);
        }
        Ok(checks)
    }

    /// Runs it under each sanitizer, until one `objects`.
    pub fn sanitize(
        &self,
        runner: &mut Runner,
        group: &Group,
        limit: Duration,
        objects: impl Fn(&Check) -> bool,
    ) -> Result<Vec<Check>> {
        let (flags, mut checks) = (self.host_flags(group), Vec::new());
        let mut sanitizers: Vec<Configuration> =
            self.sanitizers(runner)?.iter().map(|each| each.with(&flags)).collect();
        if !group.native {
            // What is defined with the host's sizes may overflow with the target's. Traps need no run-time library.
            let reference = &self.toolchain.configurations[group.members[0]];
            sanitizers.push(reference.with(&["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]));
        }
        for sanitizer in sanitizers {
            let seen = Box::new(self.observe(runner, &sanitizer, Goal::Run(limit))?);
            let same_abi = sanitizer.abi().is_some_and(|abi| abi == self.toolchain.abi_of(group));
            checks.push(Check::Sanitizer { build: Box::new(sanitizer), same_abi, seen });
            if checks.last().is_some_and(&objects) {
                break;
            }
        }
        Ok(checks)
    }

    /// A syntax check with the family's warnings of undefined behaviour as errors.
    pub fn warnings(
        &self,
        runner: &mut Runner,
        host: &Configuration,
        strict: bool,
    ) -> Result<Option<crate::process::Outcome>> {
        let Some(flags) = host.rules().undefined_behaviour_checks(strict) else { return Ok(None) };
        let flags: Vec<&str> = flags.split_whitespace().chain(["-fsyntax-only", SOURCE]).collect();
        let mut argv = host.command(&self.include(), &flags);
        argv.retain(|word| word != "-w");
        runner.start_afresh_with(SOURCE, &self.program.text)?;
        self.build_step(runner, host, argv).map(Some)
    }

    /// The sanitizer builds that work on this machine.
    pub fn sanitizers(&self, runner: &mut Runner) -> Result<&[Configuration]> {
        if let Some(probed) = self.toolchain.sanitizers.get() {
            return Ok(probed);
        }
        let probe = Subject::probe(self.toolchain);
        let mut working = Vec::new();
        for host in &self.toolchain.hosts {
            for alternatives in host.rules().sanitizers() {
                for flags in *alternatives {
                    let flags: Vec<&str> = flags.split_whitespace().collect();
                    let sanitizer = host.with(&["-O0"]).with(&flags).linking_itself();
                    let seen = probe.observe(runner, &sanitizer, Goal::Run(Duration::from_secs(1)))?;
                    if seen.trial.run.is_some_and(|run| run.succeeded()) {
                        working.push(sanitizer);
                        break;
                    }
                }
            }
        }
        Ok(self.toolchain.sanitizers.get_or_init(|| working))
    }
}
