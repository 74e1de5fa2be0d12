//! Changes to the buckets, in the store and in their folders alike: by triage, and by the user.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Brief, Diagnosis, examples, likeness};
use crate::config::read_text;
use crate::model::Signature;
use crate::store::{Member, Store};
use crate::toolchain::SOURCE;

/// The ids and titles in a file of known bugs: one a line, with `#` before a comment.
pub fn read_known_bugs(path: Option<&Path>) -> Result<HashSet<String>> {
    let text = path.map(read_text).transpose()?.unwrap_or_default();
    let entries = text.split(['\n', '\r']).filter_map(|line| crate::pattern!(r"^\s*#|\s#(?:\s|$)").split(line).next());
    Ok(entries.map(|entry| entry.trim().to_lowercase()).filter(|entry| !entry.is_empty()).collect())
}

pub fn brief(store: &Store, id: &str) -> Result<Brief> {
    let folder = store.bug_folder(id);
    let kept: Vec<u64> = examples(&folder.join("examples")).into_iter().map(|(position, _)| position).collect();
    let (members, diagnosis) = (store.members(id, &kept)?, store.diagnosis(id)?.unwrap_or_default());
    Ok(Brief { id: id.into(), folder, members, diagnosis, strangers: Vec::new() })
}

/// Stores what triage learnt. Gives the buckets that it split off.
pub fn conclude(store: &Store, brief: &Brief) -> Result<Vec<String>> {
    store.set_diagnosis(&brief.id, &brief.diagnosis)?;
    let mut groups: Vec<(&Diagnosis, Vec<Member>)> = Vec::new();
    for (member, sketch) in &brief.strangers {
        match groups.iter_mut().find(|(first, _)| likeness::may_be_same(first, sketch)) {
            Some((_, members)) => members.push(member.clone()),
            None => groups.push((sketch, vec![member.clone()])),
        }
    }
    let split_off = |(sketch, members): &(&Diagnosis, Vec<Member>)| {
        let id = split(store, &brief.id, members, sketch.blame.as_ref().and_then(|blame| blame.pass.as_deref()))?;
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
    let new = brief(store, &id)?;
    if let Some(first) = new.members.first() {
        fs::copy(new.example(first), new.folder.join(SOURCE))?;
    }
    Ok(id)
}

/// The examples of `from` that belong to `to`. They are copied, so that a kill before the commit loses nothing.
fn copy_examples(store: &Store, from: &str, to: &str) -> Result<()> {
    let (old, new) = (store.bug_folder(from).join("examples"), store.bug_folder(to).join("examples"));
    fs::create_dir_all(&new)?;
    for (position, file) in examples(&old) {
        if !store.members(to, &[position])?.is_empty() {
            fs::copy(file, new.join(format!("{position}.c")))?;
        }
    }
    Ok(())
}

/// `other`'s folder moves into the folder of `into`.
pub fn merge(store: &Store, into: &str, other: &str) -> Result<()> {
    ensure!(into != other, "a bug cannot be merged with itself: name another");
    store.atomically(|| {
        store.merge(into, other)?;
        copy_examples(store, other, into)?;
        let mut merged = brief(store, into)?;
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
    let (mut distinct, mut merged): (Vec<Brief>, _) = (Vec::new(), Vec::new());
    for bug in store.bugs()? {
        let new = brief(store, &bug.id)?;
        let kind = |brief: &Brief| {
            brief
                .members
                .first()
                .filter(|member| member.signature.is_vague())
                .map(|member| (member.signature.kind, member.signature.family.clone()))
        };
        let is_open =
            |brief: &Brief| kind(brief).is_some() && !brief.diagnosis.is_pinned && brief.diagnosis.blame.is_some();
        let is_twin = |old: &&Brief| {
            is_open(old)
                && is_open(&new)
                && kind(old) == kind(&new)
                && likeness::are_same(&old.diagnosis, &new.diagnosis)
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

/// Keeps triage from undoing what the user decided.
pub fn pin(store: &Store, id: &str) -> Result<()> {
    store.set_diagnosis(id, &Diagnosis { is_pinned: true, ..store.diagnosis(id)?.unwrap_or_default() })
}

/// Forgets the triage of a bug whose program has moved to another, and removes the files made from that program.
pub fn reset(store: &Store, id: &str) -> Result<()> {
    store.set_diagnosis(id, &Diagnosis::default())?;
    for name in [SOURCE, super::REDUCED, "report.md", "preprocessed.i", "reproduce.sh", "failure.log"] {
        let _ = fs::remove_file(store.bug_folder(id).join(name));
    }
    Ok(())
}
