//! Changes to the buckets, in the store and in their folders alike: by triage, and by the user.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::diagnosis::Traits;
use super::{Bucket, Diagnosis, similarity};
use crate::compilers::SOURCE;
use crate::oracle::Signature;
use crate::store::{Member, Store};

pub fn bucket(store: &Store, id: &str) -> Result<Bucket> {
    let members = store.members(id, &store.examples(id).positions())?;
    let diagnosis = store.diagnosis(id)?.unwrap_or_default();
    Ok(Bucket { id: id.into(), folder: store.bug_folder(id), members, diagnosis, outliers: Vec::new() })
}

/// Stores what triage learnt. Gives the buckets that it split off.
pub fn conclude(store: &Store, bucket: &Bucket) -> Result<Vec<String>> {
    store.set_diagnosis(&bucket.id, &bucket.diagnosis)?;
    let mut groups: Vec<(&Traits, Vec<Member>)> = Vec::new();
    for (member, sketch) in &bucket.outliers {
        match groups.iter_mut().find(|(first, _)| similarity::may_be_same(first, sketch)) {
            Some((_, members)) => members.push(member.clone()),
            None => groups.push((sketch, vec![member.clone()])),
        }
    }
    let split_off = |(sketch, members): &(&Traits, Vec<Member>)| {
        let id = split(store, &bucket.id, members, sketch.pass())?;
        store.set_diagnosis(
            &id,
            &Diagnosis { alike: members.iter().map(|member| member.position).collect(), ..Diagnosis::default() },
        )?;
        Ok(id)
    };
    groups.iter().map(split_off).collect()
}

/// Moves programs into a new bucket, and gives its id. Its folder gets their programs, and the rest from triage.
pub fn split(store: &Store, from: &str, members: &[Member], pass: Option<&str>) -> Result<String> {
    let original = &members.first().context("name a program to split off")?.signature;
    let named = |mark: String| Signature { text: format!("{} ({mark})", original.text), ..original.clone() };
    let taken = store.bug_ids()?;
    let mut candidates =
        pass.map(String::from).into_iter().chain((2..).map(|number: u32| number.to_string())).map(named);
    let signature = candidates.find(|signature| !taken.contains(&signature.id())).context("no name is left")?;
    let (id, positions): (_, Vec<u64>) = (signature.id(), members.iter().map(|member| member.position).collect());
    store.split(from, &signature, &positions)?;
    copy_examples(store, from, &id)?;
    let new = bucket(store, &id)?;
    if let Some(first) = new.members.first() {
        fs::write(new.folder.join(SOURCE), new.examples().read(first.position, &first.origin)?.source)?;
    }
    Ok(id)
}

/// The examples of `from` that belong to `to`. They are copied, so that a kill before the commit loses nothing.
fn copy_examples(store: &Store, from: &str, to: &str) -> Result<()> {
    let (old, new) = (store.examples(from), store.examples(to));
    fs::create_dir_all(new.folder())?;
    store.members(to, &old.positions())?.iter().try_for_each(|member| old.copy(member.position, &new, member.position))
}

/// `other`'s folder moves into the folder of `into`.
pub fn merge(store: &Store, into: &str, other: &str) -> Result<()> {
    ensure!(into != other, "a bug cannot be merged with itself: name another");
    store.atomically(|| {
        store.merge(into, other)?;
        copy_examples(store, other, into)?;
        let mut merged = bucket(store, into)?;
        merged.diagnosis.alike = merged.members.iter().map(|member| member.position).collect();
        store.set_diagnosis(into, &merged.diagnosis)
    })?;
    let place = store.bug_folder(into).join("merged").join(other);
    fs::create_dir_all(&place)?;
    fs::remove_dir_all(&place)?;
    fs::rename(store.bug_folder(other), &place).with_context(|| format!("cannot move the folder of {other}"))
}

/// Merges the buckets that triage has shown to be one bug. Gives each pair: the one kept, and the one merged into it.
pub fn merge_twins(store: &Store) -> Result<Vec<(String, String)>> {
    let (mut distinct, mut merged): (Vec<Bucket>, _) = (Vec::new(), Vec::new());
    for bug in store.bugs()? {
        let new = bucket(store, &bug.id)?;
        let kind = |bucket: &Bucket| {
            bucket
                .members
                .first()
                .filter(|member| member.signature.is_wordless())
                .map(|member| (member.signature.kind, member.signature.family.clone()))
        };
        let is_open = |bucket: &Bucket| {
            kind(bucket).is_some() && !bucket.diagnosis.is_pinned && bucket.diagnosis.traits.blame.is_some()
        };
        let is_twin = |old: &&Bucket| {
            is_open(old)
                && is_open(&new)
                && kind(old) == kind(&new)
                && similarity::are_same(&old.diagnosis.traits, &new.diagnosis.traits)
        };
        match distinct.iter().find(is_twin) {
            Some(old) => {
                merge(store, &old.id, &new.id)?;
                merged.push((old.id.clone(), new.id));
            }
            None => distinct.push(new),
        }
    }
    Ok(merged)
}

/// Has the bug triaged again, from its reduction so far.
pub fn start_over(store: &Store, id: &str) -> Result<()> {
    let mut diagnosis: Diagnosis = store.diagnosis(id)?.unwrap_or_default();
    diagnosis.start_over();
    store.set_diagnosis(id, &diagnosis)
}

/// Keeps triage from undoing what the user decided.
pub fn pin(store: &Store, id: &str) -> Result<()> {
    store.set_diagnosis(id, &Diagnosis { is_pinned: true, ..store.diagnosis(id)?.unwrap_or_default() })
}

/// Forgets the triage of a bug whose program has moved to another, and removes the files made from that program.
pub fn reset(store: &Store, id: &str) -> Result<()> {
    store.set_diagnosis(id, &Diagnosis::default())?;
    for name in
        [SOURCE, super::REDUCED, "report.md", "preprocessed.i", "reproduce.sh", "failure.log", super::script::EXPECTED]
    {
        let _ = fs::remove_file(store.bug_folder(id).join(name));
    }
    Ok(())
}
