use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::flags::{CompilerFlags, KnownBugsFlag, OrderFlags, SettingFlags};
use super::{Found, print, status, tell};
use crate::config::CommandLine;
use crate::config::{SeedRange, Shard};
use crate::process::interrupt;
use crate::store::Bug;
use crate::{campaign, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    #[arg(default_value = "firstbug-out")]
    dir: PathBuf,
    /// Exactly these seeds, such as 1-500
    #[arg(long, value_name = "FIRST-LAST", conflicts_with = "corpus")]
    seeds: Option<SeedRange>,
    /// More options for Csmith
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, conflicts_with = "corpus")]
    csmith_args: Option<String>,
    /// These C files in place of generated ones
    #[arg(long, value_name = "FOLDER")]
    corpus: Option<PathBuf>,
    /// Make mutants of the C files here, such as a compiler's own test suite; repeats
    #[arg(long, value_name = "FOLDER", conflicts_with = "corpus")]
    mutate: Vec<PathBuf>,
    /// native, csmith or mutate, or several with commas to share the time; or a command with {seed} where the seed goes
    /// [default: csmith with --seeds or --csmith-args, else native,csmith; and mutate too with --mutate]
    #[arg(long, value_name = "NAMES", conflicts_with = "corpus")]
    generator: Option<String>,
    /// Part K of N, from 0: no two parts test the same program
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Stop after this many programs, over all runs of this build
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Stop after this much wall time over all runs of this build, such as 8h
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Stop after this much CPU time over all runs of this build, the compilers' and firstbug's own
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    cpu_time: Option<Duration>,
    /// Stop at the first confirmed bug
    #[arg(long)]
    first_bug: bool,
    /// Generate the whole suite first and order it as one batch
    #[arg(long)]
    whole_suite: bool,
    /// Also collect each program's optimiser events, for `distil` and the coverage orders
    #[arg(long)]
    coverage: bool,
    /// Confirm and bucket only; leave reducing and blaming to `triage`
    #[arg(long)]
    no_triage: bool,
    /// A command to run on each new bug, with FIRSTBUG_ID, FIRSTBUG_KIND, FIRSTBUG_TITLE and FIRSTBUG_FOLDER set
    #[arg(long, value_name = "COMMAND")]
    on_bug: Option<String>,
    /// Also keep JUnit XML here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    compilers: CompilerFlags,
    #[command(flatten)]
    order: OrderFlags,
    #[command(flatten)]
    known: KnownBugsFlag,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<Found> {
    arguments.order.ensure_one_order()?;
    let gives_csmith_args = arguments.csmith_args.is_some();
    let config = arguments.settings.load_with_default_file(|config| {
        if arguments.generator.is_some() || arguments.corpus.is_some() {
            (config.generator, config.corpus) = (arguments.generator.map(CommandLine::here), None);
        }
        if !arguments.mutate.is_empty() || arguments.corpus.is_some() {
            (config.mutate, config.corpus) = (arguments.mutate, None);
        }
        config.shard = arguments.shard.or(config.shard);
        if arguments.seeds.is_some() || arguments.corpus.is_some() {
            (config.seeds, config.corpus) = (arguments.seeds, arguments.corpus);
        }
        if let Some(options) = arguments.csmith_args {
            config.csmith.args = options;
        }
        config.on_bug = arguments.on_bug.map(CommandLine::here).or(config.on_bug.take());
        config.junit = arguments.junit.or(config.junit.take());
        config.count = arguments.count.or(config.count);
        config.time = arguments.time.or(config.time);
        config.cpu_time = arguments.cpu_time.or(config.cpu_time);
        config.first_bug |= arguments.first_bug;
        config.batches.whole_suite |= arguments.whole_suite;
        config.coverage.collect |= arguments.coverage;
        if arguments.no_triage {
            config.triage.share = 0.0;
        }
        arguments.known.apply(config);
        arguments.compilers.apply(config);
        arguments.order.apply(config);
    })?;
    let has_no_csmith = config.generator.as_ref().is_some_and(|line| !line.text.to_lowercase().contains("csmith"));
    ensure!(
        !(gives_csmith_args && has_no_csmith),
        "--csmith-args needs Csmith: leave it out, or add `csmith` to --generator"
    );
    let (junit, is_asked_for_nothing) = (config.junit.clone(), config.count == Some(0));
    junit.as_deref().map_or(Ok(()), report::ensure_junit_has_room)?;
    let status = campaign::run(&arguments.dir, config, &tell).inspect_err(|error| {
        if let Some(path) = junit.filter(|_| interrupt::exit_status().is_none()) {
            // The error itself is what the user needs to hear.
            let _ = report::write_junit_error(&path, error);
        }
    })?;
    if interrupt::exit_status().is_some() {
        tell("Interrupted. The same command resumes the campaign.");
    }
    print(status::summary(&arguments.dir, &status))?;
    if let Some(why) = status.untested.as_ref().filter(|_| !is_asked_for_nothing) {
        bail!(
            "the campaign has tested nothing: {why}\nMend that, and start a new campaign in another folder if need be."
        );
    }
    Ok(if status.bugs.iter().any(Bug::needs_attention) { Found::Bug } else { Found::NoBug })
}
