//! A cheaper first look at generated programs: only some configurations, simpler headers, and a faster link. Anything
//! amiss that is not a known bug is examined afresh in the ordinary way, and what shows only here is kept as it showed.

use anyhow::Result;

use super::examine::{Stopwatch, conclude};
use super::first_pass::first_pass;
use super::pack::examine_pack;
use super::{ConfigurationChoice, Examination, Goal, IsConfirmed, Look, Subject, TrialSettings, examine, quick_link};
use crate::case::{Behaviour, TestCase};
use crate::compilers::Toolchain;
use crate::oracle::{Evidence, TrialResult};
use crate::process::{Runner, RunnerPool};

pub struct FastPath {
    /// The host's link command, and one that does the same sooner.
    linker: Option<(Vec<String>, Vec<String>)>,
}

impl FastPath {
    pub fn new(runner: &mut Runner, toolchain: &Toolchain, settings: TrialSettings) -> Result<Self> {
        Ok(Self { linker: quick_link::find(runner, toolchain, settings)? })
    }

    /// The same compilers, with the quicker link.
    pub fn quick(&self, toolchain: &Toolchain) -> Toolchain {
        let mut quick = toolchain.clone();
        for linker in quick.configurations.iter_mut().filter_map(|one| one.runs.as_mut()?.linker.as_mut()) {
            if let Some((_, sooner)) = self.linker.as_ref().filter(|(usual, _)| usual == linker) {
                linker.clone_from(sooner);
            }
        }
        quick
    }

    /// As [`examine`], at less cost for a program that shows nothing new. `simplified` means the same as the subject's
    /// case, and compiles sooner.
    pub fn examine(
        &self,
        runners: &mut RunnerPool,
        subject: Subject<'_>,
        simplified: Option<&TestCase>,
        choice: &ConfigurationChoice,
        is_confirmed: IsConfirmed<'_>,
    ) -> Result<Examination> {
        let quick = &self.quick(subject.toolchain);
        if subject.case.is_pack() {
            return examine_pack(runners, subject, quick, choice, is_confirmed);
        }
        let simple = Subject { case: simplified.unwrap_or(subject.case), ..subject };
        let mut seen = first_pass(runners, Subject { toolchain: quick, ..simple }, choice)?;
        let (stopwatch, mut looks) = (Stopwatch::after(&seen, runners), Vec::new());
        if binaries_agree(&seen, subject) {
            if simplified.is_some() {
                let plain = move_new_failures(runners.first(), subject, is_confirmed, &mut seen)?;
                if !plain.first.is_empty() {
                    looks.push(conclude(runners, subject, plain, is_confirmed)?);
                }
            }
            looks.push(conclude(runners, simple, seen, is_confirmed)?);
        } else {
            looks = examine(runners, subject, is_confirmed)?.looks;
            if shows_more(&seen, &looks[0], subject.toolchain) {
                let mut look = conclude(runners, simple, seen, &|_| false)?;
                look.judgement.skip = None;
                looks.push(look);
            }
        }
        Ok(Examination::new(looks, stopwatch.spent(runners)))
    }
}

/// Each reference gave a binary, and all binaries did the same, without a crash. A mutant needs no reference.
fn binaries_agree(seen: &Evidence, Subject { toolchain, case, .. }: Subject<'_>) -> bool {
    if case.mutant.is_some() {
        return !toolchain.groups.iter().any(|group| seen.disagrees(group));
    }
    let is_plain = |result: &TrialResult| {
        matches!(result, TrialResult::Compiled | TrialResult::Ran(Behaviour::Ended { .. } | Behaviour::Endless))
    };
    let has_failed_late = |id| seen.first.get(id).is_some_and(|one| one.trial.link.is_some() && !is_plain(&one.result));
    toolchain.groups.iter().all(|group| {
        seen.result(group.reference()).is_none_or(is_plain)
            && !group.members.iter().any(has_failed_late)
            && !seen.disagrees(group)
    })
}

/// Whether the first look saw a failure or an output that the ordinary one does not account for.
fn shows_more(seen: &Evidence, ordinary: &Look, toolchain: &Toolchain) -> bool {
    seen.first.iter().any(|(id, first)| {
        let signature = first.result.signature(&toolchain[*id]);
        let is_found = ordinary.judgement.findings.iter().any(|finding| match &signature {
            Some(signature) => finding.signature == *signature,
            None => finding.right.is_some() && finding.failing.contains(id),
        });
        (signature.is_some() || first.result.behaviour().is_some())
            && ordinary.evidence.result(*id) != Some(&first.result)
            && !is_found
    })
}

/// A new failure to build is tried on the plain case, which makes the better report. Those that show there too move
/// into evidence of their own, with the first sighting as their repeat.
fn move_new_failures(
    runner: &mut Runner,
    plain: Subject<'_>,
    is_confirmed: IsConfirmed<'_>,
    seen: &mut Evidence,
) -> Result<Evidence> {
    let mut moved = Evidence::default();
    for (id, first) in &seen.first {
        let configuration = &plain.toolchain[*id];
        let Some(signature) = first.result.signature(configuration).filter(|one| !is_confirmed(one)) else { continue };
        let again = plain.observe(runner, configuration, Goal::Compile)?;
        match again.result.signature(configuration) {
            Some(same) if same == signature => drop(moved.repeats.insert(*id, vec![first.result.clone()])),
            Some(_) => {}
            None => continue,
        }
        moved.first.insert(*id, again);
    }
    seen.first.retain(|id, _| !moved.repeats.contains_key(id));
    Ok(moved)
}
