//! Confirms what failed to build: that the program is valid, that the flags are, and that it fails again.

use anyhow::Result;

use super::examine::IsConfirmed;
use super::{Goal, Subject};
use crate::oracle::{Evidence, Reading};
use crate::process::{Crew, Ending, Runner};

/// Tries at a failure that did not show on its first repeat.
const FLAKY_REPEATS: usize = 7;

/// Random flags that fail on any program are no fault of the compiler's.
pub(super) fn excuse_bad_mixes(runner: &mut Runner, subject: Subject<'_>, evidence: &mut Evidence) -> Result<()> {
    for (index, seen) in &mut evidence.first {
        let configuration = &subject.toolchain.configurations[*index];
        if configuration.has_drawn_flags
            && seen.reading.signature(configuration).is_some()
            && !Subject::probe(subject.toolchain).observe(runner, configuration, Goal::Compile)?.reading.built()
        {
            seen.reading = Reading::Excused("its random flags do not go together");
        }
    }
    Ok(())
}

pub(super) fn confirm_build_failures(
    crew: &mut Crew,
    subject: Subject<'_>,
    is_confirmed: IsConfirmed<'_>,
    evidence: &mut Evidence,
) -> Result<()> {
    let toolchain = subject.toolchain;
    let mut to_repeat = Vec::new();
    for (&index, seen) in &evidence.first {
        let Some(signature) = seen.reading.signature(&toolchain.configurations[index]) else { continue };
        if seen.reading.is_refusal() {
            let accepts = match toolchain.group_of(index) {
                Some(group) => evidence.reading(group.members[0]).is_some_and(Reading::built),
                None => {
                    let reference = toolchain.reference_for(index);
                    // One more program of an old bug is not worth a whole compile.
                    (is_confirmed(&signature) && subject.ask(crew.lead(), &reference, &["-fsyntax-only"])?.succeeded())
                        || subject.observe(crew.lead(), &reference, Goal::Compile)?.reading.built()
                }
            };
            evidence.reference_accepts.insert(index, accepts);
            if !accepts {
                continue;
            }
        }
        // A hang and a silent death have no words to tell them by.
        if (seen.reading.needle().is_empty() || !is_confirmed(&signature)) && !evidence.repeats.contains_key(&index) {
            let goal = if seen.trial.link.is_some() { Goal::Run(toolchain.limits.run()) } else { Goal::Compile };
            to_repeat.push((index, signature.kind, goal, seen.trial.last().ending == Ending::CpuLimit));
        }
    }
    let repeats = crew.map(&to_repeat, |runner, &(index, kind, goal, hung)| {
        let configuration = &toolchain.configurations[index];
        let shows =
            |reading: &Reading| hung || reading.signature(configuration).is_some_and(|again| again.kind == kind);
        repeat(|| Ok(subject.observe(runner, configuration, goal)?.reading), shows)
    })?;
    evidence.repeats.extend(to_repeat.iter().map(|(index, ..)| *index).zip(repeats));
    Ok(())
}

/// Tries once, and if that does not settle it, often enough to give a rate.
pub(super) fn repeat(
    mut attempt: impl FnMut() -> Result<Reading>,
    settles: impl Fn(&Reading) -> bool,
) -> Result<Vec<Reading>> {
    let mut readings = vec![attempt()?];
    while !settles(&readings[0]) && readings.len() < FLAKY_REPEATS {
        readings.push(attempt()?);
    }
    Ok(readings)
}
