//! Finds the pass that a failure comes from, or says that it cannot.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::failure::{Answer, Failure};
use crate::compilers::family::Isolation;
use crate::execute::Goal;
use crate::oracle::Verdict;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blame {
    /// Only if the evidence points to one.
    pub pass: Option<String>,
    /// The passes that are each needed for the failure.
    pub suspects: Vec<String>,
    /// How that is known, in Markdown.
    pub evidence: String,
}

impl Blame {
    fn on(pass: &str, evidence: String) -> Self {
        Self { pass: Some(pass.into()), suspects: vec![pass.into()], evidence }
    }

    fn nobody(evidence: &str) -> Self {
        Self { evidence: evidence.into(), ..Self::default() }
    }
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    match failure.failing().rules().isolation(failure.failing().major_version()) {
        _ if failure.kind() == Verdict::Rejects => Ok(Blame::nobody("The program is refused before any optimisation.")),
        Some(Isolation::BisectLimit) => bisect(runner, failure),
        Some(Isolation::DisablePasses) => disable_each(runner, failure),
        None => Ok(Blame::nobody("This compiler has no way to turn single passes off.")),
    }
}

/// The number and name of the last pass that ran under `-opt-bisect-limit`.
fn last_pass(log: &str) -> Option<(u32, String)> {
    let line = log.lines().rfind(|line| line.starts_with("BISECT: running pass"))?;
    let found = pattern!(r"\(([0-9]+)\) (.+?) on ").captures(line)?;
    Some((found[1].parse().ok()?, found[2].to_owned()))
}

fn bisect(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    let limited = |limit: i64| failure.failing().with(&["-mllvm".into(), format!("-opt-bisect-limit={limit}")]);
    let mut ask = |limit: i64| -> Result<_> {
        let (answer, seen) = failure.ask(runner, &limited(limit))?;
        Ok((answer, last_pass(&seen.trial.compile.stderr)))
    };
    // Bisecting a back end's failure finds only the pass that happened to make the pattern.
    let log = failure.seen().trial.compile.log();
    let in_back_end = log
        .split_once("\tCode generation")
        .and_then(|(_, rest)| pattern!("Running pass '([^']+)' on function").captures(rest));
    if let Some(pass) = capture(pattern!("(?m)^# After (.*)"), &log).filter(|_| log.contains("Bad machine code")) {
        return Ok(Blame::on(pass, "The machine verifier fails right after it.".into()));
    }
    // A verifier only notices what an earlier pass broke.
    if let Some(found) = in_back_end.filter(|found| !found[1].contains("Verif")) {
        return Ok(Blame::on(&found[1], "The code generator's stack dump names it.".into()));
    }
    let (Answer::Fails, Some((mut failing, mut pass))) = ask(-1)? else {
        return Ok(Blame::nobody("It fails before any optional pass, or does not fail under `-opt-bisect-limit`."));
    };
    if failure.kind() == Verdict::CompileHang {
        let longer = failure.subject().with_compile_limit(failure.settings.compile * 2);
        let later = longer.observe(runner, &limited(-1), Goal::Compile)?;
        return Ok(match last_pass(&later.trial.compile.stderr) {
            Some((_, still)) if still == pass => Blame::on(
                &pass,
                "Under `-opt-bisect-limit` it is the last pass to start, however long the wait.".into(),
            ),
            _ => Blame::nobody("Under `-opt-bisect-limit` the compile keeps moving from pass to pass."),
        });
    }
    if ask(0)?.0 != Answer::Works {
        return Ok(Blame::nobody("It also fails with every optional pass off (`-mllvm -opt-bisect-limit=0`)."));
    }
    let mut working = 0;
    while failing - working > 1 {
        let middle = working + (failing - working) / 2;
        match ask(middle.into())? {
            (Answer::Works, _) => working = middle,
            (Answer::Fails, Some((_, last))) => (failing, pass) = (middle, last),
            _ => return Ok(Blame::nobody("Bisecting with `-opt-bisect-limit` ran into another failure.")),
        }
    }
    // A compiler that is not deterministic misleads a bisection, so the boundary has to hold again.
    for _ in 0..3 {
        if (ask(working.into())?.0, ask(failing.into())?.0) != (Answer::Works, Answer::Fails) {
            return Ok(Blame::nobody("Bisecting with `-opt-bisect-limit` gives no stable answer."));
        }
    }
    Ok(Blame::on(&pass, format!("It fails with `-mllvm -opt-bisect-limit={failing}`, and works with {working}.")))
}

/// From `-fdump-passes`: the flags that turn off every instance of a pass, by its name. Passes that only hold others
/// are left out.
fn gcc_passes(listing: &str) -> BTreeMap<String, Vec<String>> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = listing.lines().collect();
    let mut passes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (number, line) in lines.iter().enumerate() {
        let holds_others =
            lines.get(number + 1).is_some_and(|next| depth(next) > depth(line) && !next.contains("tree-dce"));
        if let Some(instance) =
            capture(pattern!("^ *((?:tree|rtl|ipa)-[a-z0-9_-]+) *: +ON"), line).filter(|_| !holds_others)
        {
            let name = instance.trim_start_matches("tree-").trim_end_matches(|last: char| last.is_ascii_digit());
            passes.entry(name.into()).or_default().push(format!("-fdisable-{instance}"));
        }
    }
    passes
}

fn disable_each(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    let (subject, failing) = (failure.subject(), failure.failing());
    let listing = subject.observe(runner, &failing.with(&["-fdump-passes"]), Goal::Compile)?.trial.compile.stderr;
    let options = subject.ask(runner, failing, &["-Q", "--help=optimizers", "-fsyntax-only"])?.stdout;
    let flags: Vec<String> = pattern!(r"(?m)^ +-f([a-z0-9-]+)\s+\[enabled\]")
        .captures_iter(&options)
        .map(|on| format!("-fno-{}", &on[1]))
        .collect();

    let object = |runner: &mut Runner, flags: &[String]| -> Result<Option<Vec<u8>>> {
        let seen = subject.observe(runner, &failing.with(flags), Goal::Compile)?;
        Ok(std::fs::read(runner.scratch().join(failing.product().1)).ok().filter(|_| seen.result.built()))
    };
    let wrong_object = if failure.kind() == Verdict::WrongCode { object(runner, &[])? } else { None };
    let mut ask = |flags: &[String]| -> Result<Answer> {
        // Most passes do nothing to a small program, and the same object need not be linked and run.
        if wrong_object.is_some() && object(runner, flags)? == wrong_object {
            return Ok(Answer::Fails);
        }
        failure.ask_with(runner, flags)
    };
    let mut passes = Vec::new();
    for (pass, flags) in gcc_passes(&listing) {
        if ask(&flags)? == Answer::Works {
            passes.push(pass);
        }
    }
    let mut cures = Vec::new();
    let mut groups: Vec<&[String]> = flags.chunks(8).rev().collect();
    while let Some(group) = groups.pop() {
        match (ask(group)?, group) {
            (Answer::Works, [flag]) => cures.push(flag.clone()),
            (Answer::Fails, _) | (_, [_]) => {}
            _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
        }
    }
    let list = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let by_pass = match &passes[..] {
        [] => "No single pass cures it when turned off.".into(),
        [_] => "It is the only pass that cures it when turned off.".into(),
        several => format!("Several passes each cure it when turned off: {}.", list(several)),
    };
    let by_flag = if cures.is_empty() {
        "No single `-fno-…` flag cures it.".into()
    } else {
        format!("Flags that each cure it: {}.", list(&cures))
    };
    let pass = if let [only] = &passes[..] { Some(only.clone()) } else { None };
    Ok(Blame { pass, suspects: [passes, cures].concat(), evidence: format!("{by_pass} {by_flag}") })
}
