//! Triage of a campaign that is not running.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};

use crate::bugs::{Bucket, Triage, buckets};
use crate::display::spoken;
use crate::generate::Generators;
use crate::process::RunnerPool;
use crate::reduce::cvise;
use crate::store::{Folder, Store};

/// Every bug that is not done, known or fixed, or else the one `named`, afresh.
pub fn awaiting_triage(store: &Store, named: Option<&str>, reduce: bool) -> Result<Vec<Bucket>> {
    let mut buckets = Vec::new();
    for bug in store.bugs()?.iter().filter(|bug| named.map_or(bug.needs_attention(), |named| named == bug.id)) {
        let mut bucket = buckets::bucket(store, &bug.id)?;
        if named.is_some() {
            bucket.diagnosis.start_over();
        }
        buckets.extend(Some(bucket).filter(|bucket| !bucket.is_finished(reduce)));
    }
    Ok(buckets)
}

/// `tell` hears how it goes.
pub fn diagnose_all(
    folder: &Folder,
    triage: &Triage<'_>,
    mut buckets: Vec<Bucket>,
    jobs: usize,
    tell: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let (store, settings) = (Store::open_claimed(folder)?, triage.settings);
    if let Some(note) = cvise::missing(settings).filter(|_| settings.reduce && !buckets.is_empty()) {
        tell(&note);
    }
    let store = Mutex::new(store);
    while !buckets.is_empty() {
        let split_off = RunnerPool::start(folder.workspace(), jobs.min(buckets.len()))?.map_alone(
            &buckets,
            |runners, bucket| {
                tell(&format!("Triaging {}", bucket.id));
                let (mut bucket, before) = (bucket.clone(), runners.spent());
                let done = triage.diagnose(runners, &mut bucket, settings.time_limit);
                let store = store.lock().unwrap_or_else(PoisonError::into_inner);
                let split_off = store.atomically(|| {
                    store.charge(|clock| clock.triage += runners.spent() - before)?;
                    buckets::conclude(&store, &bucket)
                })?;
                done.with_context(|| format!("cannot triage {}", bucket.id))?;
                tell(&format!("Done with {}, in {} of CPU time", bucket.id, spoken(runners.spent() - before)));
                split_off.iter().map(|bug| buckets::bucket(&store, bug)).collect::<Result<Vec<_>>>()
            },
        )?;
        buckets = split_off.concat();
    }
    for (kept, merged) in buckets::merge_twins(&store.into_inner().unwrap_or_else(PoisonError::into_inner))? {
        tell(&format!("{merged} is the same bug as {kept}, and is merged into it."));
    }
    Ok(())
}

/// Moves the named tests into a new bug, and gives its id.
pub fn split_by_name(
    store: &Store,
    triage: &Triage<'_>,
    runners: &mut RunnerPool,
    bug: &str,
    tests: &[String],
) -> Result<String> {
    let all = store.all_members(bug)?;
    for test in tests {
        ensure!(
            all.iter().any(|member| member.origin.name == *test),
            "the test `{test}` is not in {bug}: see faults.csv of `firstbug export`"
        );
    }
    let (moved, staying): (Vec<_>, Vec<_>) =
        all.iter().cloned().partition(|member| tests.contains(&member.origin.name));
    ensure!(!staying.is_empty(), "that would leave {bug} with no program: name fewer tests");
    let old = buckets::bucket(store, bug)?;
    // Both bugs need a program at hand.
    for member in [&moved[0], &staying[0]].into_iter().filter(|member| !old.examples().has(member.position)) {
        let generator = Generators::reopen(&triage.setup.config, &triage.setup.identity, runners.first())?;
        let case = generator.fetch(runners.first(), &member.origin)?.map_err(|why| anyhow!("{why}"))?;
        old.examples().keep(member.position, &case, None)?;
    }
    let loses_its_program =
        moved.iter().any(|member| [Some(all[0].position), old.diagnosis.position()].contains(&Some(member.position)));
    let new = store.atomically(|| buckets::split(store, bug, &moved, None))?;
    if loses_its_program {
        buckets::reset(store, bug)?;
    }
    for bug in [bug, &new] {
        buckets::pin(store, bug)?;
        triage.ensure_reproducer(runners, &buckets::bucket(store, bug)?)?;
    }
    Ok(new)
}
