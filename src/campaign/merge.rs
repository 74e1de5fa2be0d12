//! Joins campaigns into one: checks that they belong together, and brings their bugs' folders along.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::start::differences;
use crate::config::CAMPAIGN_LOCK;
use crate::store::{Folder, Setup, Store, Taken};
use crate::triage::{Brief, Diagnosis, EXAMPLES_OF_A_BUG, INCONCLUSIVE_EXAMPLES, buckets, examples, keep_example};

/// Gives how many results were new. `tell` hears of each shard that is passed over, and `progress` of each that is done.
pub fn merge(path: &Path, shards: &[PathBuf], tell: &dyn Fn(&str), progress: &dyn Fn()) -> Result<u64> {
    let folder = Folder::claim(path, None)?;
    let earlier = Store::exists(path).then(|| Store::open(path)).transpose()?;
    ensure!(
        earlier.as_ref().map_or(Ok(true), Store::is_merged)?,
        "{} holds a campaign of its own: merge into a new folder, and name this one among the shards",
        path.display()
    );
    let mut first: Option<(&Path, Setup)> = earlier.as_ref().map(Store::setup).transpose()?.map(|setup| (path, setup));
    let mut started = Vec::new();
    // A pattern such as night/* may take in the merged folder itself.
    for shard in shards.iter().filter(|shard| shard.canonicalize().ok() != path.canonicalize().ok()) {
        if !Store::exists(shard) && shard.join(CAMPAIGN_LOCK).exists() {
            tell(&format!("{} has not started yet, and is left out.", shard.display()));
            continue;
        }
        let setup = Store::open(shard)?.setup()?;
        let (other, expected) = first.get_or_insert_with(|| (shard, setup.clone()));
        let changes = differences(&shared(expected), &shared(&setup), |one, other| format!("{one} against {other}"));
        ensure!(
            changes.is_empty(),
            "cannot merge {} with {}, as they differ:{changes}\nMerge only campaigns of the same compilers and settings.",
            other.display(),
            shard.display()
        );
        started.push(shard);
    }
    let Some((_, mut setup)) = first else { bail!("no shard has started yet: merge once one has") };
    (setup.config.shard, setup.config.junit) = (None, None);
    let store = earlier.map_or_else(|| Store::create(&folder, &setup, true), Ok)?;
    remove_strays(&store)?;
    store.atomically(|| {
        let mut added = 0;
        for path in started {
            let take = || {
                let shard = Store::open(path)?;
                let taken = store.take_from(&shard)?;
                take_files(&store, &shard, &taken)?;
                anyhow::Ok(taken.positions.len() as u64)
            };
            added += take().with_context(|| format!("cannot merge {}; nothing was merged", path.display()))?;
            progress();
        }
        Ok(added)
    })
}

/// What must be the same. Which programs a shard had, and in what order, need not be.
fn shared(setup: &Setup) -> BTreeMap<String, String> {
    let is_own =
        |key: &str| ["rng-seed", "shard", "seeds", "order.", "batches."].iter().any(|own| key.starts_with(own));
    let mut shared = setup.identity.clone();
    shared.retain(|key, _| !is_own(key));
    shared.insert("the number of features (--features)".into(), setup.columns.len().to_string());
    shared
}

/// A merge that was cut short has left examples under positions that other programs may now get.
fn remove_strays(store: &Store) -> Result<()> {
    let placed = store.placed()?;
    let bugs = fs::read_dir(store.folder().join("bugs")).into_iter().flatten().flatten();
    for folder in bugs.map(|bug| bug.path().join("examples")).chain([store.folder().join("inconclusive")]) {
        for (_, file) in examples(&folder).into_iter().filter(|(position, _)| *position > placed) {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}

fn take_files(store: &Store, shard: &Store, taken: &Taken) -> Result<()> {
    let take_examples = |from: &Path, to: &Path, most: usize| -> Result<()> {
        let room = most.saturating_sub(examples(to).len());
        let new = examples(from).into_iter().filter_map(|(position, file)| Some((taken.position(position)?, file)));
        new.take(room).try_for_each(|(position, file)| keep_example(to, position, &fs::read(file)?, most))
    };
    take_examples(&shard.folder().join("inconclusive"), &store.folder().join("inconclusive"), INCONCLUSIVE_EXAMPLES)?;
    for (theirs, ours) in &taken.bugs {
        let (from, to) = (shard.bug_folder(theirs), store.bug_folder(ours));
        let is_first = examples(&to.join("examples")).is_empty();
        let is_done = store.diagnosis::<Diagnosis>(ours)?.is_some_and(|own| own.is_written_up || own.is_pinned);
        if is_first || (!is_done && shard.diagnosis::<Diagnosis>(theirs)?.is_some_and(|other| other.is_written_up)) {
            copy_all_but_examples(&from, &to)?;
            take_triage(store, ours, buckets::brief(shard, theirs)?)?;
        }
        take_examples(&from.join("examples"), &to.join("examples"), EXAMPLES_OF_A_BUG)?;
    }
    Ok(())
}

fn take_triage(store: &Store, bug: &str, theirs: Brief) -> Result<()> {
    let (mut position, mut alike) = (None, Vec::new());
    for member in &theirs.members {
        let Some(here) = store.merged_position(&member.origin)? else { continue };
        if theirs.diagnosis.position == Some(member.position) {
            position = Some(here);
            keep_example(
                &store.bug_folder(bug).join("examples"),
                here,
                &fs::read(theirs.example(member))?,
                usize::MAX,
            )?;
        }
        alike.extend(theirs.diagnosis.alike.contains(&member.position).then_some(here));
    }
    store.set_diagnosis(bug, &Diagnosis { position, alike, ..theirs.diagnosis })
}

fn copy_all_but_examples(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| entry.file_name() != "examples") {
        let entry = entry?;
        let place = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() { fs::create_dir_all(place)? } else { fs::copy(entry.path(), place).map(drop)? }
    }
    Ok(())
}
