//! Confirms what failed to build: that the program is valid, that the flags are, and that it fails again.

use anyhow::Result;

use super::repeat::repeat;
use super::validity::validity;
use super::{Goal, IsConfirmed, Subject};
use crate::oracle::{Evidence, TrialResult, Validity, Verdict};
use crate::process::{Runner, RunnerPool};

/// Random flags that fail on any program are no fault of the compiler's.
pub fn excuse_bad_mixes(runner: &mut Runner, subject: Subject<'_>, evidence: &mut Evidence) -> Result<()> {
    let probe = Subject::probe(subject.toolchain, subject.settings);
    for (id, seen) in &mut evidence.first {
        let configuration = &subject.toolchain[*id];
        if configuration.has_drawn_flags
            && !(subject.case.mutant.is_some() && seen.result.is_refusal())
            && seen.result.signature(configuration).is_some()
            && !probe.observe(runner, configuration, Goal::Compile)?.result.built()
        {
            seen.result = TrialResult::Excused("its random flags do not go together");
        }
    }
    Ok(())
}

pub fn confirm_build_failures(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    is_confirmed: IsConfirmed<'_>,
    evidence: &mut Evidence,
) -> Result<()> {
    let toolchain = subject.toolchain;
    let mut to_repeat = Vec::new();
    for (&id, seen) in &evidence.first {
        let Some(signature) = seen.result.signature(&toolchain[id]) else { continue };
        // A hang and a silent death have no words to tell them by.
        let is_old = !seen.result.pattern().is_empty() && is_confirmed(&signature);
        if subject.case.mutant.is_some()
            && signature.kind == Verdict::Crash
            && subject.is_invalid(runners.first(), &toolchain[id], seen)?
        {
            evidence.crashes_on_invalid_code.insert(id);
        }
        if seen.result.is_refusal() || seen.result == TrialResult::OutOfMemory {
            let validity = validity(runners.first(), subject, evidence, id, is_old)?;
            if *evidence.validity.entry(id).or_insert(validity) != Validity::Valid {
                continue;
            }
        }
        if !is_old && !evidence.repeats.contains_key(&id) {
            let goal = if seen.trial.link.is_some() { Goal::Link } else { Goal::Compile };
            to_repeat.push((id, signature.kind, goal));
        }
    }
    let repeats = runners.map(&to_repeat, |runner, &(id, kind, goal)| {
        // Waiting for a hang many times would cost too much.
        let settles = |result: &TrialResult| {
            kind == Verdict::CompileHang || result.signature(&toolchain[id]).is_some_and(|again| again.kind == kind)
        };
        repeat(|| Ok(subject.observe(runner, &toolchain[id], goal)?.result), settles)
    })?;
    evidence.repeats.extend(to_repeat.iter().map(|(id, ..)| *id).zip(repeats));
    Ok(())
}
