//! Runs the campaigns of a plan. Each is a `firstbug run` of its own, so that its CPU time is its alone.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::plan::{Folder, Plan, Trial};
use crate::display::{counted, printable, spoken};
use crate::process::{Ending, Job, Runner, RunnerPool, scratch};
use crate::store::Store;

/// A campaign stops itself, and bounds its own jobs. This only has to be out of their way.
const SPARE_TIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// `jobs` campaigns run side by side, on one core each.
pub fn run_unfinished(folder: &Folder, plan: &Plan, jobs: usize, tell: &(dyn Fn(&str) + Sync)) -> Result<()> {
    let open: Vec<Trial<'_>> = plan.trials().filter(|trial| !folder.is_finished(*trial, plan.cpu_time)).collect();
    if open.is_empty() {
        return Ok(());
    }
    let (all, jobs) = (plan.trials().count(), jobs.min(open.len()));
    tell(&format!(
        "Running {} to {} of CPU time each, {jobs} at a time.",
        counted(open.len(), "campaign"),
        spoken(plan.cpu_time)
    ));
    let finished = AtomicUsize::new(all - open.len());
    let mut runners = RunnerPool::start(&scratch::temporary_folder(), jobs)?;
    runners.map(&open, |runner, trial| {
        let name = format!("{}, repeat {}", trial.setting.name, trial.repeat);
        run(runner, folder, *trial, plan.cpu_time).with_context(|| format!("cannot run {name}"))?;
        let bugs = Store::open(&folder.campaign(*trial))?.bugs()?.iter().filter(|bug| plan.counts(bug)).count();
        tell(&format!("{}/{all} {name}: {}", finished.fetch_add(1, Ordering::SeqCst) + 1, counted(bugs, "bug")));
        Ok(())
    })?;
    Ok(())
}

fn run(runner: &mut Runner, folder: &Folder, trial: Trial<'_>, cpu_time: Duration) -> Result<()> {
    let text =
        |path: std::path::PathBuf| path.to_str().map(String::from).with_context(|| format!("{path:?} is not UTF-8"));
    // This very binary, even if its file is replaced meanwhile.
    let mut argv = vec![format!("/proc/{}/exe", std::process::id()), "run".into()];
    argv.push(text(std::path::absolute(folder.campaign(trial))?)?);
    argv.extend([format!("--cpu-time={}", humantime::format_duration(cpu_time)), format!("--rng-seed={}", trial.seed)]);
    argv.extend(["--jobs=1", "--no-triage"].map(String::from));
    argv.extend(trial.setting.flags.iter().cloned());
    let job = Job { folder: Some(std::env::current_dir()?), ..Job::new(argv, cpu_time + SPARE_TIME, u64::MAX) };
    let outcome = runner.run(&job)?;
    if !matches!(outcome.ending, Ending::Exit(0 | 1)) {
        let error = outcome.stderr.lines().skip_while(|line| !line.starts_with("error: "));
        let error = error.map(printable).collect::<Vec<_>>().join("\n");
        bail!("{}", error.strip_prefix("error: ").map_or_else(|| outcome.ending.to_string(), String::from));
    }
    folder.set_finished(trial, cpu_time)
}
