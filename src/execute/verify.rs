//! Before a compiler is blamed on the interpreter's word: gets that word, and makes sure that it holds for the compiler.

use anyhow::Result;

use super::Subject;
use crate::c::{Limits, Outcome, Unsupported};
use crate::compilers::{Configuration, Group};
use crate::oracle::{Evidence, Interpretation, Reason, TrialResult};
use crate::pattern;
use crate::process::Runner;

/// Gives the interpreter all its steps, if it has not answered yet. A binary whose flags leave the program undefined
/// then no longer counts.
pub fn interpret_fully(
    runner: &mut Runner,
    subject: Subject<'_>,
    group: &Group,
    evidence: &mut Evidence,
) -> Result<()> {
    if evidence.interpreted.get(&group.reference()).is_some_and(|earlier| earlier.outcome != Outcome::Endless) {
        return Ok(());
    }
    let interpretation = subject.interpret_for(runner, group, Limits::default().steps)?;
    for (id, _) in evidence.behaviours(group) {
        if interpretation.undefined_for(&subject.toolchain[id]).is_some() {
            evidence.first.entry(id).and_modify(|seen| seen.result = TrialResult::Compiled);
        }
    }
    evidence.interpreted.insert(group.reference(), interpretation);
    Ok(())
}

/// A program can mean something else after another compiler's preprocessor. Where the hosts differ so, the answer is
/// withdrawn and they vote. Where a failing configuration does, this gives the objection to blaming it.
pub fn cross_check(
    runner: &mut Runner,
    subject: Subject<'_>,
    group: &Group,
    evidence: &mut Evidence,
) -> Result<Option<Reason>> {
    let Some(answer) = evidence.verified(group) else { return Ok(None) };
    let flags = evidence.interpreted[&group.reference()].leniency().flags();
    let mut interpret = |compiler: &Configuration| {
        subject.interpret(runner, &compiler.with(&flags), Limits::default().steps).map(Interpretation::of)
    };
    let mut withdrawn = None;
    for host in &subject.toolchain.preprocessors(group)[1..] {
        let other = interpret(host)?;
        if !matches!(other.outcome, Outcome::Unsupported(_)) && other.behaviour() != Some(answer) {
            withdrawn = Some(Unsupported::new("what it does depends on which compiler preprocesses it"));
        }
    }
    let may_differ = !subject.case.include.is_empty() || asks_about_its_compiler(&subject.case.source);
    for (id, _) in evidence.behaviours(group).into_iter().filter(|(_, did)| may_differ && *did != answer) {
        match interpret(&subject.toolchain[id])? {
            Interpretation { outcome: Outcome::Unsupported(why), .. } => withdrawn = Some(why),
            own if own.behaviour() == Some(answer) => {}
            _ => {
                let summary = "what it does depends on the macros that a compiler predefines".into();
                return Ok(Some(Reason { summary, quote: Some(subject.toolchain[id].label.clone()) }));
            }
        }
    }
    if let Some(why) = withdrawn {
        evidence.interpreted.entry(group.reference()).and_modify(|answer| answer.outcome = Outcome::Unsupported(why));
    }
    Ok(None)
}

fn asks_about_its_compiler(source: &[u8]) -> bool {
    pattern!(r"(?m)^\s*#\s*(?:if|elif).*(?-u:\b)_[_A-Z]|__(?:VERSION|GNUC|clang|OPTIMIZE|STDC_VERSION|BIGGEST|has_)")
        .is_match(&String::from_utf8_lossy(source))
}
