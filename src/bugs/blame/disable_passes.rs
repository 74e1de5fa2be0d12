//! Finds GCC's guilty pass. Turning off one pass at a time also names those that only prepare the ground, so this
//! first finds how far down the pipeline the failure needs to go, and then which passes up to there it needs.

use anyhow::{Context, Result};

use super::Blame;
use super::pipeline::{Pipeline, is_special};
use crate::bugs::failure::{Answer, Failure};
use crate::execute::Goal;
use crate::oracle::Verdict;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

/// Most passes and flags cure nothing, so they are tried in groups first.
const GROUP: usize = 8;

/// The items that each cure the failure when their flags are added to `base`.
fn cures<'item>(
    runner: &mut Runner,
    failure: &Failure,
    base: &[String],
    items: &[&'item str],
    flags_of: impl Fn(&str) -> Vec<String>,
) -> Result<Vec<&'item str>> {
    let (mut cures, mut groups) = (Vec::new(), Vec::from_iter(items.chunks(GROUP).rev()));
    while let Some(group) = groups.pop() {
        let flags: Vec<String> = base.iter().cloned().chain(group.iter().flat_map(|item| flags_of(item))).collect();
        match (failure.ask_with(runner, &flags)?, group) {
            (Answer::Works, [item]) => cures.push(*item),
            (Answer::Fails, _) | (_, [_]) => {}
            _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
        }
    }
    Ok(cures)
}

/// The passes that the shortest failing start of the pipeline needs, in the order of their last runs. `None` if it
/// fails with no optional pass at all.
fn needed(runner: &mut Runner, failure: &Failure) -> Result<Option<Vec<String>>> {
    let pipeline = Pipeline::of(runner, failure)?.context("GCC lists no passes")?;
    let mut ask = |flags: &[String]| failure.ask_with(runner, flags);
    if ask(&pipeline.only_first(0))? == Answer::Fails {
        return Ok(None);
    }
    let enough = pipeline.shortest_failing(None, ask)?.unwrap_or(pipeline.instances.len());
    let (start, mut passes) = (&pipeline.instances[..enough], Vec::new());
    for pass in start.iter().map(|one| one.pass.as_str()) {
        passes.retain(|earlier| *earlier != pass);
        passes.push(pass);
    }
    let flags_of = |pass: &str| start.iter().filter(|one| one.pass == pass).flat_map(|one| one.off.clone()).collect();
    let needed = cures(runner, failure, &pipeline.only_first(enough), &passes, flags_of)?;
    Ok(Some(needed.into_iter().map(String::from).collect()))
}

fn list(names: &[impl std::fmt::Display]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// In a sentence.
pub fn curing_flags(runner: &mut Runner, failure: &Failure) -> Result<String> {
    let options =
        failure.subject().ask(runner, failure.failing(), &["-Q", "--help=optimizers", "-fsyntax-only"])?.stdout;
    let enabled = options.lines().filter_map(|line| capture(pattern!(r"^ +-f([a-z0-9-]+)\s+\[enabled\]"), line));
    let flags: Vec<String> = enabled.map(|option| format!("-fno-{option}")).collect();
    let flags =
        cures(runner, failure, &[], &Vec::from_iter(flags.iter().map(String::as_str)), |flag| vec![flag.into()])?;
    Ok(match &flags[..] {
        [] => "No single `-fno-…` flag cures it.".into(),
        flags => format!("Flags that each cure it: {}.", list(flags)),
    })
}

/// The pass after which GCC's own verifiers object. The one in an ordinary crash's banner may only be the victim.
fn by_verifier(runner: &mut Runner, failure: &Failure) -> Result<Option<Blame>> {
    let checking = failure.failing().with(&["-fchecking"]);
    let log = failure.subject().observe(runner, &checking, Goal::Compile)?.trial.compile.stderr;
    let objects = pattern!(r"error: .?verify_\w+.? failed").is_match(&log);
    let pass = capture(pattern!(r"(?m)^during [A-Z]+ pass: ([^ \n]+)"), &log).filter(|_| objects);
    Ok(pass.map(|pass| Blame::on(pass, "With `-fchecking`, GCC's verifier fails right after it.".into())))
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    if failure.kind() == Verdict::Crash
        && let Some(blame) = by_verifier(runner, failure)?
    {
        return Ok(blame);
    }
    let needed = needed(runner, failure)?;
    let passes = needed.clone().unwrap_or_default();
    let evidence = match (&needed, &passes[..]) {
        (None, _) => {
            "It also fails with the optional passes off, which points to the front end, folding or the back end.".into()
        }
        (_, []) => "No single pass cures it when turned off.".into(),
        (_, [_]) => "With the passes after it off it still fails, and no other pass before it is needed.".into(),
        (_, several) => format!("With the later passes off, it needs each of these: {}.", list(several)),
    };
    let pass = passes.iter().rfind(|pass| is_special(pass)).or(passes.last()).cloned();
    // A general pass may only expose what the front end or a pass that always runs got wrong.
    let is_guess = pass.as_ref().is_some_and(|pass| passes.len() > 1 || !is_special(pass));
    Ok(Blame { pass, is_guess, suspects: passes, evidence })
}
