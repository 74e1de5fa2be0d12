//! Finds LLVM's guilty pass with `-opt-bisect-limit`.

use anyhow::Result;

use super::Blame;
use super::pipeline::{Pipeline, bisect_limit};
use crate::bugs::failure::{Answer, Failure};
use crate::compilers::family::Isolation;
use crate::execute::Goal;
use crate::oracle::{Observation, Verdict};
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

fn pipeline_in(seen: &Observation) -> Pipeline {
    Pipeline::read(Isolation::BisectLimit, &seen.trial.compile.stderr)
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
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
    let listing = failure.failing().with(&bisect_limit(-1));
    let (answer, seen) = failure.ask(runner, &listing)?;
    let pipeline = pipeline_in(&seen);
    let (Answer::Fails, Some(last)) = (answer, pipeline.instances.last()) else {
        return Ok(Blame::nobody("It fails before any optional pass, or does not fail under `-opt-bisect-limit`."));
    };
    if failure.kind() == Verdict::CompileHang {
        let longer = failure.subject().with_compile_limit(failure.settings.compile * 2);
        let later = pipeline_in(&longer.observe(runner, &listing, Goal::Compile)?);
        return Ok(if later.instances.last().is_some_and(|still| still.pass == last.pass) {
            let evidence = "Under `-opt-bisect-limit` it is the last pass to start, however long the wait.";
            Blame::on(&last.pass, evidence.into())
        } else {
            Blame::nobody("Under `-opt-bisect-limit` the compile keeps moving from pass to pass.")
        });
    }
    let mut ask = |flags: &[String]| failure.ask_with(runner, flags);
    if ask(&pipeline.only_first(0))? != Answer::Works {
        return Ok(Blame::nobody("It also fails with every optional pass off (`-mllvm -opt-bisect-limit=0`)."));
    }
    let failing = pipeline.shortest_failing(None, &mut ask)?.unwrap_or(pipeline.instances.len());
    let working = failing - 1;
    // A compiler that is not deterministic misleads a bisection, so the boundary has to hold again.
    for _ in 0..3 {
        if ask(&pipeline.only_first(working))? != Answer::Works || ask(&pipeline.only_first(failing))? != Answer::Fails
        {
            return Ok(Blame::nobody("Bisecting with `-opt-bisect-limit` gives no stable answer."));
        }
    }
    let evidence = format!("It fails with `-mllvm -opt-bisect-limit={failing}`, and works with {working}.");
    Ok(Blame::on(&pipeline.instances[working].pass, evidence))
}
