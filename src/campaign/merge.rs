//! Joins campaigns into one: checks that they belong together, and brings their bugs' folders along.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::start::differences;
use crate::bugs::{Bucket, Diagnosis, Stage, buckets};
use crate::config::CAMPAIGN_LOCK;
use crate::files::copy_folder;
use crate::pattern;
use crate::store::{EXAMPLES_OF_A_BUG, Examples, Folder, Setup, Store, Taken};

/// Gives the merged campaign, and how many results were new. `tell` hears of each shard that is passed over, and
/// `progress` of each that is done.
pub fn merge(folder: &Folder, shards: &[PathBuf], tell: &dyn Fn(&str), progress: &dyn Fn()) -> Result<(Store, u64)> {
    let path = folder.path();
    let earlier = Store::exists(path).then(|| Store::open_claimed(folder)).transpose()?;
    ensure!(
        earlier.as_ref().map_or(Ok(true), Store::is_merged)?,
        "{} holds a campaign of its own: merge into a new folder, and name this one among the shards",
        path.display()
    );
    let mut first: Option<(&Path, Setup)> = earlier.as_ref().map(Store::setup).transpose()?.map(|setup| (path, setup));
    let versions = |store: &Store| -> Result<BTreeSet<String>> {
        Ok(store.builds()?.iter().map(|build| Vec::from_iter(build.toolchain.versions()).join(" and ")).collect())
    };
    let (mut started, mut all_versions) = (Vec::new(), earlier.as_ref().map(versions).transpose()?.unwrap_or_default());
    // A pattern such as night/* may take in the merged folder itself.
    for shard in shards.iter().filter(|shard| shard.canonicalize().ok() != path.canonicalize().ok()) {
        if !Store::exists(shard) && shard.join(CAMPAIGN_LOCK).exists() {
            tell(&format!("{} has not started yet, and is left out.", shard.display()));
            continue;
        }
        let store = Store::open_untouched(shard)?;
        let (setup, own_versions) = (store.setup()?, versions(&store)?);
        let (other, expected) = first.get_or_insert_with(|| (shard, setup.clone()));
        let mut changes =
            differences(&shared(expected), &shared(&setup), |one, other| format!("{one} against {other}"));
        // One shard may have gone on to a build that another has not had yet.
        if let (Some(one), Some(other)) = (all_versions.last(), own_versions.last())
            && all_versions.is_disjoint(&own_versions)
        {
            changes += &format!("\n  the compilers' versions: {one} against {other}");
        }
        all_versions.extend(own_versions);
        ensure!(
            changes.is_empty(),
            "cannot merge {} with {}, as they differ:{changes}\nMerge only campaigns of the same compilers and settings.",
            other.display(),
            shard.display()
        );
        started.push(shard);
    }
    let Some((_, mut setup)) = first else { bail!("no shard has started yet: merge once one has") };
    (setup.config.shard, setup.config.junit, setup.size) = (None, None, None);
    let store = earlier.map_or_else(|| Store::create(folder, &setup, None), Ok)?;
    remove_strays(&store)?;
    let added = store.atomically(|| {
        let mut added = 0;
        for path in started {
            let take = || {
                let shard = Store::open_untouched(path)?;
                let taken = store.take_from(&shard)?;
                take_files(&store, &shard, &taken)?;
                anyhow::Ok(taken.added)
            };
            added += take().with_context(|| format!("cannot merge {}; nothing was merged", path.display()))?;
            progress();
        }
        Ok(added)
    })?;
    Ok((store, added))
}

/// What must be the same. Which programs a shard had, and in what order, need not be.
fn shared(setup: &Setup) -> BTreeMap<String, String> {
    let is_own =
        |key: &str| ["rng-seed", "shard", "seeds", "order.", "batches."].iter().any(|own| key.starts_with(own));
    let mut shared = setup.identity.clone();
    shared.retain(|key, _| !is_own(key));
    // Another machine may have the same compilers and files at other paths.
    shared.values_mut().for_each(|value| *value = pattern!(r"[^\s`=]*/").replace_all(value, "").into_owned());
    shared.insert("the number of features (--features)".into(), setup.columns.len().to_string());
    shared
}

/// A merge that was cut short has left examples under positions that other programs may now get.
fn remove_strays(store: &Store) -> Result<()> {
    let placed = store.placed()?;
    let bugs = fs::read_dir(store.folder().join("bugs")).into_iter().flatten().flatten();
    for examples in bugs.map(|bug| Examples::of_bug(&bug.path())).chain([store.inconclusive()]) {
        examples
            .positions()
            .into_iter()
            .filter(|position| *position > placed)
            .try_for_each(|stray| examples.remove(stray))?;
    }
    Ok(())
}

fn take_files(store: &Store, shard: &Store, taken: &Taken) -> Result<()> {
    for (theirs, ours) in taken.doubts.iter().filter(|(theirs, _)| shard.inconclusive().has(*theirs)) {
        shard.inconclusive().copy(*theirs, &store.inconclusive(), *ours)?;
    }
    for (theirs, (ours, is_first)) in &taken.bugs {
        let (theirs, own) = (buckets::bucket(shard, theirs)?, store.diagnosis::<Diagnosis>(ours)?.unwrap_or_default());
        let (from, to) = (theirs.examples(), store.examples(ours));
        let is_done = own.report_command().is_some() || own.is_pinned;
        let takes_triage = *is_first || (!is_done && theirs.diagnosis.report_command().is_some());
        let mut room = EXAMPLES_OF_A_BUG.saturating_sub(to.positions().len());
        for member in &theirs.members {
            let Some(here) = taken.position(member.position) else { continue };
            let is_needed = takes_triage && theirs.diagnosis.position() == Some(member.position);
            if is_needed || (room > 0 && !to.has(here)) {
                from.copy(member.position, &to, here)?;
                room = room.saturating_sub(1);
            }
        }
        if takes_triage {
            copy_folder(&theirs.folder, &store.bug_folder(ours), &["examples", "examples-files"])?;
            store.set_diagnosis(ours, &renumbered(theirs, taken))?;
        }
    }
    Ok(())
}

/// The shard's diagnosis, with the positions that its programs have here.
fn renumbered(theirs: Bucket, taken: &Taken) -> Diagnosis {
    let mut diagnosis = theirs.diagnosis;
    let renumber =
        |positions: &mut Vec<u64>| *positions = positions.iter().filter_map(|old| taken.position(*old)).collect();
    renumber(&mut diagnosis.alike);
    match &mut diagnosis.stage {
        Stage::Unconfirmed { tried } => renumber(tried),
        Stage::Confirmed(confirmed) => confirmed.position = taken.position(confirmed.position).unwrap_or_default(),
    }
    diagnosis
}
