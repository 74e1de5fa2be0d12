//! Finds LLVM's guilty pass with `-opt-bisect-limit`.

use anyhow::Result;

use super::Blame;
use crate::bugs::failure::{Answer, Failure};
use crate::execute::Goal;
use crate::oracle::Verdict;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

/// The number and name of the last pass that ran under `-opt-bisect-limit`.
fn last_pass(log: &str) -> Option<(u32, String)> {
    let line = log.lines().rfind(|line| line.starts_with("BISECT: running pass"))?;
    let found = pattern!(r"\(([0-9]+)\) (.+?) on ").captures(line)?;
    Some((found[1].parse().ok()?, found[2].to_owned()))
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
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
