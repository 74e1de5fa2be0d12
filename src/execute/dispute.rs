//! Gathers second opinions when binaries disagree: the interpreter, other families, reruns and sanitizers.

use std::time::Duration;

use anyhow::Result;

use super::repeat::repeat;
use super::{Depth, Goal, Subject, verify};
use crate::case::Behaviour;
use crate::compilers::{Configuration, Group};
use crate::oracle::{self, Check, Dispute, Evidence, TrialResult};
use crate::process::{Runner, RunnerPool};

/// Enough to catch an output that depends on one random bit.
const RERUNS: usize = 24;
const RERUN_TIME: Duration = Duration::from_secs(1);

/// Adds the group's dispute to the evidence, if its binaries disagree.
pub fn settle(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    group: &Group,
    depth: Depth,
    evidence: &mut Evidence,
) -> Result<()> {
    let (toolchain, limit) = (subject.toolchain, subject.patient_limit(evidence.slowest_run()));
    if depth == Depth::Provisional && evidence.disagrees(group) {
        verify::interpret_fully(runners.first(), subject, group, evidence)?;
    }
    // Waiting out an endless binary would cost more than all the rest.
    let is_cursory = depth == Depth::Quick || (depth == Depth::Provisional && evidence.verified(group).is_some());
    if !is_cursory && evidence.disagrees(group) {
        rule_out_limits(runners.first(), subject, group, limit, evidence)?;
    }
    if depth != Depth::Provisional && evidence.disagrees(group) {
        verify::interpret_fully(runners.first(), subject, group, evidence)?;
    }
    if !evidence.disagrees(group) {
        return Ok(());
    }
    let objection = verify::cross_check(runners.first(), subject, group, evidence)?;
    let (verified, flags) = (evidence.verified(group), evidence.interpreted[&group.reference()].leniency().flags());
    if verified.is_none() && flags.is_empty() && !evidence.first.contains_key(&group.reference()) {
        let seen = subject.observe(runners.first(), &toolchain[group.reference()], Goal::Run(limit))?;
        evidence.first.insert(group.reference(), seen);
    }
    // Once the interpreter's answer is withdrawn, the binaries may well agree.
    if !evidence.disagrees(group) {
        return Ok(());
    }
    let (is_full, is_provisional) = (!is_cursory, is_cursory && depth == Depth::Provisional);
    let mut dispute = Dispute { objection, is_provisional, ..Dispute::default() };
    let mut ask = |witnesses: Vec<Configuration>| {
        runners.map(&witnesses, |runner, witness| {
            let witness = witness.with(&flags);
            let same = group.members.iter().find(|member| toolchain[**member].argv == witness.argv);
            let result = match same.and_then(|member| evidence.result(*member)) {
                Some(result) => result.clone(),
                None => subject.observe(runner, &witness, Goal::Run(limit))?.result,
            };
            Ok((witness, result))
        })
    };
    let mut rounds = vec![toolchain.witnesses(group)];
    let needs_only_one = is_provisional && verified.is_some();
    if needs_only_one {
        // The other family is the likelier to be right.
        let wrong = evidence.behaviours(group).into_iter().find(|(_, did)| Some(*did) != verified);
        rounds[0].sort_by_key(|witness| wrong.is_some_and(|(id, _)| toolchain[id].family == witness.family));
        rounds = rounds.concat().into_iter().map(|witness| vec![witness]).collect();
    }
    rounds.extend(verified.map(|_| toolchain.hosts_at(group, &["-O1", "-O3", "-Os"])));
    for (round, witnesses) in rounds.into_iter().enumerate() {
        if (round == 0 && !needs_only_one) || evidence.right_behaviour(toolchain, group, &dispute).is_err() {
            dispute.witnesses.extend(ask(witnesses)?);
        }
    }
    let runner = runners.first();
    if is_full && verified.is_none() {
        dispute.reference_reruns = reruns(runner, subject, &toolchain[evidence.behaviours(group)[0].0], limit)?;
    }
    if let Ok(right) = evidence.right_behaviour(toolchain, group, &dispute) {
        let objects = |check: &Check| dispute.doubt_from(check, right, verified.is_some()).is_some();
        let mut checks =
            if is_full && verified.is_none() { subject.warning_checks(runner, group)? } else { Vec::new() };
        if (is_full || verified.is_none()) && !checks.iter().any(objects) {
            checks.extend(subject.sanitize(runner, group, &flags, limit, objects)?);
        }
        dispute.checks = checks;
        let is_clean = dispute.doubt(right, verified.is_some()).is_none();
        for (id, _) in evidence.behaviours(group).into_iter().filter(|(_, did)| is_clean && *did != right) {
            let mut attempt = |build: &Configuration| Ok(subject.observe(runner, build, Goal::Run(limit))?.result);
            if uses_floats(&subject.case.source) {
                let exact = toolchain[id].with(toolchain[id].rules().exact_float_flags());
                dispute.with_exact_floats.insert(id, attempt(&exact)?);
            }
            let is_wrong = |result: &TrialResult| result.behaviour().is_some_and(|behaviour| behaviour != right);
            if is_full && !evidence.repeats.get(&id).is_some_and(|repeats| repeats.iter().any(is_wrong)) {
                evidence.repeats.insert(id, repeat(|| attempt(&toolchain[id]), is_wrong)?);
            }
        }
    }
    evidence.disputes.insert(group.reference(), dispute);
    Ok(())
}

/// A binary that was only slow, or that this machine cannot run, is in no dispute.
fn rule_out_limits(
    runner: &mut Runner,
    subject: Subject<'_>,
    group: &Group,
    limit: Duration,
    evidence: &mut Evidence,
) -> Result<()> {
    for (id, behaviour) in evidence.behaviours(group) {
        let configuration = &subject.toolchain[id];
        if behaviour == Behaviour::Endless {
            let patient = subject.observe(runner, configuration, Goal::Run(limit))?;
            if patient.result.ended() {
                evidence.first.insert(id, patient);
            } else {
                evidence.repeats.insert(id, vec![patient.result]);
            }
        } else if let Some(trouble) = subject.machine_limit(runner, configuration, behaviour, limit)? {
            evidence.first.entry(id).and_modify(|seen| seen.result = TrialResult::Disturbed(trouble.into()));
        }
    }
    Ok(())
}

fn uses_floats(source: &[u8]) -> bool {
    let counts = crate::vectors::count_tokens(source);
    ["float", "double"].iter().any(|token| counts.of(token) > 0)
}

/// Builds afresh and runs many times, each at new random addresses.
fn reruns(
    runner: &mut Runner,
    subject: Subject<'_>,
    reference: &Configuration,
    limit: Duration,
) -> Result<Vec<TrialResult>> {
    let built = subject.observe(runner, reference, Goal::Run(limit))?;
    let mut results = vec![built.result];
    let until = runner.spent() + RERUN_TIME;
    while built.trial.run.is_some() && results.len() < RERUNS && runner.spent() < until {
        results.push(oracle::read_run(&subject.run(runner, reference, limit)?));
    }
    Ok(results)
}
