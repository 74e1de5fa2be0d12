//! Triage of a campaign that is not running.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use crate::generate;
use crate::model::spoken;
use crate::process::Crew;
use crate::store::{Folder, Store};
use crate::triage::{self, Brief, Diagnosis, Triage, buckets};

/// Every bug that is not done or known, or else the one `named`, afresh. `tell` hears how it goes.
pub fn diagnose_all(
    folder: &Folder,
    triage: &Triage<'_>,
    named: Option<&str>,
    jobs: usize,
    tell: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let (store, settings) = (Store::open(folder.path())?, triage.settings);
    let mut briefs: Vec<Brief> = Vec::new();
    for bug in store.bugs()?.iter().filter(|bug| named.map_or(!bug.known, |named| named == bug.id)) {
        let mut brief = buckets::brief(&store, &bug.id)?;
        if named.is_some() {
            let Diagnosis { position, alike, is_pinned, is_reduction_finished, spent, .. } = brief.diagnosis;
            brief.diagnosis =
                Diagnosis { position, alike, is_pinned, is_reduction_finished, spent, ..Diagnosis::default() };
        }
        briefs.extend(Some(brief).filter(|brief| !brief.is_finished(settings.reduce)));
    }
    if let Some(note) = triage::outside::missing(settings).filter(|_| settings.reduce && !briefs.is_empty()) {
        tell(&note);
    }
    let store = Mutex::new(store);
    while !briefs.is_empty() {
        let split_off =
            Crew::start(folder.workspace(), jobs.min(briefs.len()))?.map_alone(&briefs, |crew, brief| {
                tell(&format!("Triaging {}", brief.id));
                let (mut brief, before) = (brief.clone(), crew.spent());
                let done = triage.diagnose(crew, &mut brief, settings.time_limit);
                let store = store.lock().unwrap_or_else(PoisonError::into_inner);
                let split_off = store.atomically(|| {
                    store.charge(|clock| clock.triage += crew.spent() - before)?;
                    buckets::conclude(&store, &brief)
                })?;
                done.with_context(|| format!("cannot triage {}", brief.id))?;
                tell(&format!("Done with {}, in {} of CPU time", brief.id, spoken(crew.spent() - before)));
                split_off.iter().map(|bug| buckets::brief(&store, bug)).collect::<Result<Vec<_>>>()
            })?;
        briefs = split_off.concat();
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
    crew: &mut Crew,
    bug: &str,
    tests: &[String],
) -> Result<String> {
    let records = store.records()?;
    let all = store.members(bug, &records.iter().map(|record| record.position).collect::<Vec<_>>())?;
    for test in tests {
        ensure!(
            all.iter().any(|member| member.origin.name() == *test),
            "the test `{test}` is not in {bug}: see faults.csv of `firstbug export`"
        );
    }
    let (moved, staying): (Vec<_>, Vec<_>) =
        all.iter().cloned().partition(|member| tests.contains(&member.origin.name()));
    ensure!(!staying.is_empty(), "that would leave {bug} with no program: name fewer tests");
    let old = buckets::brief(store, bug)?;
    // Both bugs need a program at hand.
    for member in [&moved[0], &staying[0]].into_iter().filter(|member| !old.example(member).exists()) {
        let generator = generate::reopen(&triage.setup.config, &triage.setup.identity, crew.lead())?;
        std::fs::write(
            old.example(member),
            generator.fetch(crew.lead(), &member.origin)?.map_err(anyhow::Error::msg)?.text,
        )?;
    }
    let loses_its_program =
        moved.iter().any(|member| [Some(all[0].position), old.diagnosis.position].contains(&Some(member.position)));
    let new = store.atomically(|| buckets::split(store, bug, &moved, None))?;
    if loses_its_program {
        buckets::reset(store, bug)?;
    }
    for bug in [bug, &new] {
        buckets::pin(store, bug)?;
        triage.exhibit(crew, &buckets::brief(store, bug)?)?;
    }
    Ok(new)
}
