use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::flags::{KnownBugsFlag, SettingFlags};
use super::{print, print_json, tell};
use crate::bugs::{self, Answer, Diagnosis, Replayed, Triage, buckets, read_known_bugs};
use crate::campaign::{awaiting_triage, diagnose_all, present_compilers, split_by_name};
use crate::compilers::{resolve, shell_words};
use crate::display::printable;
use crate::process::RunnerPool;
use crate::store::{Bug, BugState, Store};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").args(["merge", "split", "rename", "replay"])))]
pub struct Arguments {
    /// The campaign's folder
    #[arg(default_value = "firstbug-out")]
    dir: PathBuf,
    /// One bug's id, or the start of it [default: every bug that is not done, known or fixed]
    bug: Option<String>,
    /// Blame and write up without reducing
    #[arg(long)]
    no_reduce: bool,
    /// The CPU time for each bug [default: 20m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
    /// Only try the bugs on this compiler, under their own flags, and say which are fixed
    #[arg(long, value_name = "COMPILER")]
    replay: Option<String>,
    /// Only merge these bugs into BUG
    #[arg(long, value_name = "OTHER", num_args = 1.., requires = "bug")]
    merge: Vec<String>,
    /// Only move these tests out of BUG into a new bug
    #[arg(long, value_name = "TEST", num_args = 1.., requires = "bug")]
    split: Vec<String>,
    /// Only give BUG this title
    #[arg(long, value_name = "TITLE", requires = "bug")]
    rename: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    known: KnownBugsFlag,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.settings.load_with_default_file(|config| {
        config.triage.reduce &= !arguments.no_reduce;
        config.triage.time_limit = arguments.time_limit.unwrap_or(config.triage.time_limit);
        arguments.known.apply(config);
        let programs =
            config.compiler.iter().filter_map(|one| Some(shell_words(&resolve(&one.command, &one.base).ok()?[..1])));
        config.triage.versions.extend(programs);
    })?;
    let (folder, store) = Store::claim(&arguments.dir, config.scratch.as_deref())?;
    let setup = store.setup()?;
    read_known_bugs(&config)?.map_or(Ok(()), |known| store.set_known_bugs(&known))?;
    let named = arguments.bug.as_deref().map(|name| store.find_bug(name)).transpose()?;
    let (mut build, mut runners) = (store.build()?, RunnerPool::start(folder.workspace(), 1)?);
    let awaiting = awaiting_triage(&store, named.as_deref(), config.triage.reduce)?;
    let has_work = !awaiting.is_empty() || arguments.replay.is_some() || !arguments.split.is_empty();
    let runs_compilers = has_work && arguments.rename.is_none() && arguments.merge.is_empty();
    if runs_compilers {
        match present_compilers(
            &setup,
            &build,
            &config.compiler,
            &mut RunnerPool::start(folder.workspace(), config.jobs())?,
        ) {
            Ok(present) => build = present,
            // A replay needs only the flags of the compilers that it replaces.
            Err(_) if arguments.replay.is_some() => {}
            Err(error) => return Err(error),
        }
    }
    let triage =
        Triage { setup: &setup, build: &build, settings: &config.triage, scratch: &folder.scratch(), overrun: None };
    if let Some(compiler) = &arguments.replay {
        return replay(&store, &triage, &mut runners, named.as_deref(), compiler, arguments.json);
    }
    match (&named, &arguments.rename) {
        (Some(bug), Some(title)) => {
            ensure!(!title.trim().is_empty(), "the title is empty: give one");
            store.rename(bug, &printable(title.trim()))?;
        }
        (Some(bug), _) if !arguments.merge.is_empty() => {
            for other in arguments.merge.iter().map(|name| store.find_bug(name)).collect::<Result<HashSet<_>>>()? {
                buckets::merge(&store, bug, &other)?;
            }
            buckets::pin(&store, bug)?;
        }
        (Some(bug), _) if !arguments.split.is_empty() => {
            tell(&format!("The new bug is {}.", split_by_name(&store, &triage, &mut runners, bug, &arguments.split)?))
        }
        _ => diagnose_all(&folder, &triage, awaiting, config.jobs(), &tell)?,
    }
    build.toolchain.sanitizer_warning().inspect(|warning| tell(warning));
    crate::report::write(&store, None, Some(&folder.scratch()))?;
    let only = named.filter(|_| arguments.split.is_empty());
    list(&store, only.as_deref(), arguments.json)
}

fn replay(
    store: &Store,
    triage: &Triage<'_>,
    runners: &mut RunnerPool,
    named: Option<&str>,
    compiler: &str,
    as_json: bool,
) -> Result<()> {
    let argv = resolve(compiler, "".as_ref())?;
    let (mut objects, mut text) = (Vec::new(), String::new());
    for bug in store.bugs()?.iter().filter(|bug| named.is_none_or(|named| named == bug.id)) {
        let replayed = triage.replay(runners, &buckets::bucket(store, &bug.id)?, Some(&argv), bug.is_intermittent())?;
        text += &format!("{replayed:11}  {}  {}\n", bug.id, printable(&bug.title));
        objects.push(describe(bug, &store.diagnosis(&bug.id)?.unwrap_or_default(), Some(replayed)));
    }
    if as_json { print_json(&json!({"bugs": objects})) } else { print(text) }
}

fn describe(bug: &Bug, diagnosis: &Diagnosis, replayed: Option<Replayed>) -> Value {
    let (blame, versions) = (diagnosis.traits.blame.as_ref(), diagnosis.traits.versions.as_deref());
    json!({"id": bug.id, "kind": bug.kind, "title": bug.title, "state": bug.state,
           "folder": bug.folder, "programs": bug.programs, "known": bug.known, "possibly_same_as": bug.possibly_same_as,
           "pass": blame.map(|blame| &blame.pass), "pass_is_guess": blame.map(|blame| blame.is_guess),
           "suspects": blame.map(|blame| &blame.suspects),
           "reduced_bytes": diagnosis.traits.reduced_bytes, "versions": versions,
           "regression": versions.map(|versions| bugs::last_good(versions).is_some()),
           "cpu_seconds": diagnosis.spent.as_secs_f64(), "notes": diagnosis.notes, "replay": replayed})
}

fn list(store: &Store, only: Option<&str>, as_json: bool) -> Result<()> {
    let mut bugs = store.bugs()?;
    // A bug that was asked for may have been merged away.
    if bugs.iter().any(|bug| Some(bug.id.as_str()) == only) {
        bugs.retain(|bug| Some(bug.id.as_str()) == only);
    }
    let diagnoses =
        bugs.iter().map(|bug| Ok(store.diagnosis(&bug.id)?.unwrap_or_default())).collect::<Result<Vec<Diagnosis>>>()?;
    let traits: Vec<_> = bugs
        .iter()
        .zip(&diagnoses)
        .map(|(bug, diagnosis)| (bug.title.split(' ').chain([bug.kind.name()]).collect(), &diagnosis.traits))
        .collect();
    let ordered = bugs::most_dissimilar_first(&traits).into_iter().map(|place| (&bugs[place], &diagnoses[place]));
    if as_json {
        return print_json(
            &json!({"bugs": ordered.map(|(bug, diagnosis)| describe(bug, diagnosis, None)).collect::<Vec<_>>()}),
        );
    }
    let entry = |(bug, diagnosis): (&Bug, &Diagnosis)| {
        let versions = |answer: Answer, verb: &str| {
            let names: Vec<&str> = diagnosis
                .traits
                .versions
                .iter()
                .flatten()
                .filter(|one| one.answer == answer)
                .map(|one| one.version.as_str())
                .collect();
            (!names.is_empty()).then(|| format!("{verb} in {}", names.join(", ")))
        };
        let facts = [
            (bug.state == BugState::Fixed).then(|| "fixed".to_owned()),
            bug.known.then(|| "known".to_owned()),
            bug.possibly_same_as.as_ref().map(|twin| format!("possibly the same as {}", printable(twin))),
            diagnosis.traits.blame.as_ref().map(|blame| format!("pass: {}", blame.summary())),
            versions(Answer::Fails, "fails"),
            versions(Answer::Works, "works"),
            diagnosis.traits.reduced_bytes.map(|bytes| format!("reduced to {bytes} bytes")),
        ];
        let facts: Vec<String> = facts.into_iter().flatten().chain(diagnosis.notes.iter().cloned()).collect();
        let place =
            if diagnosis.report_command().is_some() { bug.folder.join("report.md") } else { bug.folder.clone() };
        format!(
            "{}\n  {}\n  {}\n",
            printable(&bug.title),
            if facts.is_empty() { "not triaged".into() } else { facts.join("; ") },
            place.display()
        )
    };
    print(if bugs.is_empty() {
        "The campaign has found no bug.\n".into()
    } else {
        ordered.map(entry).collect::<Vec<_>>().join("\n")
    })
}
