//! Whether a compiler that did not build a program should have.

use anyhow::Result;

use super::{Goal, Subject};
use crate::compilers::{Configuration, ConfigurationId, SOURCE};
use crate::display::printable;
use crate::oracle::{Evidence, Observation, TrialResult, Validity, explaining_line};
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

/// `is_old` says that another program has confirmed a bug with the same words.
pub fn validity(
    runner: &mut Runner,
    subject: Subject<'_>,
    evidence: &Evidence,
    id: ConfigurationId,
    is_old: bool,
) -> Result<Validity> {
    let (toolchain, seen) = (subject.toolchain, &evidence.first[&id]);
    if subject.case.mutant.is_some() && seen.result.is_refusal() {
        return Ok(Validity::NotPromised(explaining_line(seen.trial.last())));
    }
    let reference = toolchain.reference_for(id);
    let tried = toolchain.group_of(id).and_then(|group| evidence.first.get(&group.reference()));
    // One more program of an old bug is not worth a whole compile.
    let is_verified = toolchain.group_of(id).is_some_and(|group| evidence.verified(group).is_some());
    if is_old
        && tried.is_none()
        && seen.trial.link.is_none()
        && (is_verified || subject.ask(runner, &reference, &["-fsyntax-only"])?.succeeded())
    {
        return Ok(Validity::Valid);
    }
    let goal = if seen.trial.link.is_some() { Goal::Link } else { Goal::Compile };
    let by_reference = tried.cloned().map_or_else(|| subject.observe(runner, &reference, goal), Ok)?;
    if seen.result == TrialResult::OutOfMemory {
        // The reference may be the one that is at fault.
        let mut builds = by_reference.result.built();
        for host in &toolchain.hosts {
            builds = builds || subject.observe(runner, &host.with(&reference.source_flags()), goal)?.result.built();
        }
        return Ok(if builds { Validity::Valid } else { Validity::ReferenceFails(None) });
    }
    if !by_reference.result.built() {
        return Ok(Validity::ReferenceFails(explaining_line(by_reference.trial.last())));
    }
    // What the assembler refuses, the compiler took for valid.
    if is_old || pattern!("Assembler messages|assembler command failed").is_match(&seen.trial.last().stderr) {
        return Ok(Validity::Valid);
    }
    match extension(runner, subject, &reference, seen)? {
        Some(line) if !own_family_accepts(runner, subject, &toolchain[id], goal)? => Ok(Validity::UsesExtension(line)),
        _ => Ok(Validity::Valid),
    }
}

/// The line that shows that the program is not standard C.
fn extension(
    runner: &mut Runner,
    subject: Subject<'_>,
    reference: &Configuration,
    refusal: &Observation,
) -> Result<Option<String>> {
    let warnings = subject.ask_for_warnings(runner, reference, &["-Wpedantic"])?.stderr;
    let is_pedantic = pattern!(r"warning: .*\[-W(?:pedantic|gnu|pointer-arith|zero-length-array|c2.-extensions)");
    if let Some(line) = warnings.lines().find(|line| line.starts_with(SOURCE) && is_pedantic.is_match(line)) {
        return Ok(Some(printable(line)));
    }
    // The reference says nothing of extensions that have names of their own, so those count where the error is.
    let Some(error) = explaining_line(refusal.trial.last()) else { return Ok(None) };
    let number = capture(pattern!(r"^program\.c:([0-9]+):"), &error).and_then(|number| number.parse::<usize>().ok());
    let line = number.and_then(|number| subject.case.source.split(|byte| *byte == b'\n').nth(number.saturating_sub(1)));
    let names_one = pattern!(
        r"(?-u:\b)(?:__(?:builtin|sync|atomic|attribute|asm|typeof|auto_type|extension|label|u?int128|float|real|imag|thread)|_Float|_Decimal|(?:asm|typeof)(?-u:\b))"
    );
    let uses_one = names_one.is_match(&String::from_utf8_lossy(line.unwrap_or_default()))
        || (number.is_none() && names_one.is_match(&error));
    Ok(uses_one.then_some(error))
}

/// An extension is the compiler's own if it builds the program unoptimised, or an earlier version of it does.
fn own_family_accepts(runner: &mut Runner, subject: Subject<'_>, refusing: &Configuration, goal: Goal) -> Result<bool> {
    let is_earlier = |one: &&Configuration| {
        one.family == refusing.family
            && one.architecture() == refusing.architecture()
            && one.major_version() <= refusing.major_version()
            && one.argv[0] != refusing.argv[0]
    };
    let mut others: Vec<Configuration> = Vec::from_iter((refusing.level() != "-O0").then(|| refusing.with(&["-O0"])));
    for one in subject.toolchain.hosts.iter().chain(&subject.toolchain.configurations).filter(is_earlier) {
        if others.iter().all(|other| other.argv[0] != one.argv[0]) {
            others.push(one.with(&refusing.source_flags()));
        }
    }
    for other in others {
        if subject.observe(runner, &other, goal)?.result.built() {
            return Ok(true);
        }
    }
    Ok(false)
}
