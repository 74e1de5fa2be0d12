use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use super::{print, print_json, run, tell};
use crate::config::Config;
use crate::files::OutputFolder;
use crate::process::interrupt;
use crate::report::PAGE;
use crate::trials::{self, Analysis, Folder, Outcomes, Request, Setting};

/// What `trials` itself gives each campaign, by the names of `run`'s arguments.
const OWN_ARGUMENTS: [&str; 6] = ["dir", "cpu_time", "rng_seed", "jobs", "shard", "no_triage"];

#[derive(Args)]
pub struct Arguments {
    /// The folder for the campaigns, tables and plots; the same command resumes them
    out: PathBuf,
    /// The CPU time of each campaign, such as 10m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    cpu_time: Option<Duration>,
    /// Campaigns for each setting [default: 10]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// The campaigns' seeds are drawn from this [default: 0]
    #[arg(long, value_name = "N")]
    rng_seed: Option<u64>,
    /// Campaigns to run at a time, each on one core [default: all that this process may use]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compared: Compared,
    #[command(flatten)]
    shared: Shared,
}

/// With several of these, every combination is a setting.
#[derive(Args)]
#[command(next_help_heading = "What to compare")]
struct Compared {
    /// A name and flags of `run`, such as 'plain=--set payoff.swarm=false'; repeats
    #[arg(long, value_name = "NAME=FLAGS")]
    setting: Vec<String>,
    /// The generators of one setting, as for `run`; repeat it to compare, as in --generator native --generator csmith
    #[arg(long, value_name = "NAMES")]
    generator: Vec<String>,
    /// Orders to compare, such as payoff,random
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    by: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "For every campaign")]
struct Shared {
    /// One compiler configuration, such as 'gcc -O2'; repeats
    #[arg(long, value_name = "COMMAND")]
    cc: Vec<String>,
    /// Stop at assembly and judge the compile alone
    #[arg(long)]
    compile_only: bool,
    /// The C files that `mutate` starts from; repeats
    #[arg(long, value_name = "FOLDER")]
    mutate: Vec<String>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// Any one setting; repeats
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Any other flags of `run`
    #[arg(last = true, value_name = "FLAGS")]
    rest: Vec<String>,
}

impl Shared {
    fn flags(&self) -> Vec<String> {
        let lists = [("config", self.config.as_slice()), ("set", &self.set), ("cc", &self.cc)];
        let valued = lists
            .into_iter()
            .flat_map(|(flag, values)| values.iter().flat_map(move |value| [format!("--{flag}"), value.clone()]));
        valued.chain(self.compile_only.then(|| "--compile-only".into())).chain(self.rest.iter().cloned()).collect()
    }
}

impl Compared {
    /// Each has an alternative for one thing.
    fn lists(&self) -> Result<[Vec<Setting>; 3]> {
        let named = |text: &String| {
            let (name, flags) = text.split_once('=').filter(|(name, _)| !name.starts_with('-')).with_context(|| {
                format!("cannot use --setting {text}: write it as NAME=FLAGS, such as 'random=--by random'")
            })?;
            let flags = shlex::split(flags).with_context(|| format!("the setting `{name}` has an unclosed quote"))?;
            Ok(Setting { name: name.trim().into(), flags })
        };
        ensure!(
            self.generator.iter().all(|names| !names.contains("{seed}")),
            "a generator's command needs a name: give it as --setting 'NAME=--generator \"COMMAND\"'"
        );
        let of_flag = |flag: &str, name: &str| {
            let name = name.trim().to_lowercase();
            Setting { name: name.replace(' ', "").replace(',', "+"), flags: vec![flag.into(), name] }
        };
        Ok([
            self.setting.iter().map(named).collect::<Result<_>>()?,
            self.generator.iter().map(|names| of_flag("--generator", names)).collect(),
            self.by.iter().map(|name| of_flag("--by", name)).collect(),
        ])
    }
}

/// `None` if the command line says nothing of the campaigns.
fn settings(arguments: &Arguments) -> Result<Option<Vec<Setting>>> {
    let mut settings = vec![Setting { name: String::new(), flags: arguments.shared.flags() }];
    for list in arguments.compared.lists()?.iter().filter(|list| !list.is_empty()) {
        let joined = |one: &Setting, other: &Setting| Setting {
            name: if one.name.is_empty() { other.name.clone() } else { format!("{}.{}", one.name, other.name) },
            flags: [&one.flags[..], &other.flags].concat(),
        };
        settings = settings.iter().flat_map(|one| list.iter().map(move |other| joined(one, other))).collect();
    }
    let folders = &arguments.shared.mutate;
    ensure!(
        folders.is_empty() || settings.iter().any(may_mutate),
        "--mutate needs its generator: add `mutate` to --generator"
    );
    for setting in settings.iter_mut().filter(|setting| may_mutate(setting)) {
        setting.flags.extend(folders.iter().flat_map(|folder| ["--mutate".into(), folder.clone()]));
    }
    if let [only] = &mut settings[..]
        && only.name.is_empty()
    {
        if only.flags.is_empty() {
            return Ok(None);
        }
        only.name = Setting::DEFAULT.into();
    }
    for setting in &settings {
        check_flags(&setting.flags).with_context(|| format!("cannot use the setting `{}`", setting.name))?;
    }
    Ok(Some(settings))
}

/// Whether it names no generators, or `mutate` among them. `run` refuses `--mutate` otherwise.
fn may_mutate(setting: &Setting) -> bool {
    let mut words = setting.flags.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|word| *word != "--generator");
    words.nth(1).is_none_or(|names| names.split(',').any(|name| name.trim().eq_ignore_ascii_case("mutate")))
}

/// A mistake should show now, and not when its setting's turn comes.
fn check_flags(flags: &[String]) -> Result<()> {
    let command = run::Arguments::augment_args(clap::Command::new("run").no_binary_name(true).disable_help_flag(true));
    let matches = command.try_get_matches_from(flags).map_err(|error| {
        let message = error.to_string();
        let first = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{first}: `firstbug run --help` lists the flags")
    })?;
    for name in OWN_ARGUMENTS {
        let shown =
            if name == "dir" { "the campaign's folder".into() } else { format!("--{}", name.replace('_', "-")) };
        let is_given = matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
        ensure!(!is_given, "`trials` sets {shown} itself: leave it out");
    }
    Ok(())
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { cpu_time, repeats, rng_seed, jobs, .. } = arguments;
    let config = Config { jobs, ..Config::default() };
    config.validate()?;
    let request = Request { settings: settings(&arguments)?, cpu_time, repeats, rng_seed };
    let (folder, plan) = Folder::claim(&arguments.out, request)?;
    let out = OutputFolder::open(&arguments.out, "trials", &trials::FILES)?;
    let ran = trials::run_unfinished(&folder, &plan, config.jobs(), &tell);
    if interrupt::exit_status().is_some() {
        tell("Interrupted. The same command resumes the trials.");
    }
    ran?;
    let outcomes = Outcomes::read(&folder, &plan)?;
    let analysis = Analysis::of(&plan, &outcomes);
    let summary = out.write(|drafts| trials::write(&analysis, drafts))?;
    if arguments.json { print_json(&analysis) } else { print(summary.trim_start_matches("# Trials\n\n")) }?;
    tell(&format!("The tables and plots are in {}.", arguments.out.join(PAGE).display()));
    Ok(())
}
