//! A cheaper first look at generated programs: only some configurations, only the helpers of `csmith.h` that the
//! program calls, and a faster link. Anything amiss that is not a known bug is examined afresh in the ordinary way.

use anyhow::Result;

use super::examine::{Examination, IsConfirmed, conclude, examine, first_pass};
use super::{Goal, Subject, quick_link, slim_header::SlimHeader};
use crate::model::{Behaviour, Program, Ration, Verdict};
use crate::oracle::{self, Evidence, Reading};
use crate::process::{Crew, Runner};
use crate::toolchain::Toolchain;

pub struct Shortcut {
    header: Option<SlimHeader>,
    /// The host's link command, and one that does the same sooner.
    linker: Option<(Vec<String>, Vec<String>)>,
}

impl Shortcut {
    pub fn new(runner: &mut Runner, toolchain: &Toolchain, with_csmith_header: bool) -> Result<Self> {
        let header = SlimHeader::new(toolchain).filter(|_| with_csmith_header);
        Ok(Self { header, linker: quick_link::find(runner, toolchain)? })
    }

    fn quick(&self, toolchain: &Toolchain) -> Toolchain {
        let mut quick = toolchain.clone();
        for linker in quick.configurations.iter_mut().filter_map(|one| one.runs.as_mut()?.linker.as_mut()) {
            if let Some((_, sooner)) = self.linker.as_ref().filter(|(usual, _)| usual == linker) {
                linker.clone_from(sooner);
            }
        }
        quick
    }

    /// As [`examine`], at less cost for a program that shows nothing new.
    pub fn examine(
        &self,
        crew: &mut Crew,
        subject: Subject<'_>,
        ration: &Ration,
        is_confirmed: IsConfirmed<'_>,
    ) -> Result<Examination> {
        let (before, toolchain) = (crew.spent(), subject.toolchain);
        let csmith_header = self.header.as_ref().map(|header| header.for_program(&subject.program.text));
        let program = Program { csmith_header, ..subject.program.clone() };
        let mut seen = first_pass(crew, Subject { toolchain: &self.quick(toolchain), program: &program }, ration)?;
        let examination = if binaries_agree(&seen, toolchain) {
            recheck_builds(crew.lead(), subject, is_confirmed, &mut seen)?;
            conclude(crew, subject, seen, is_confirmed)?
        } else {
            match examine(crew, subject, is_confirmed)? {
                // What the first look saw may show only sometimes, so it gets its repeats, in the ordinary way.
                afresh if afresh.judgement.verdict == Verdict::Pass => {
                    let repeated = conclude(crew, subject, seen, &|_| false)?;
                    if repeated.judgement.verdict == Verdict::Skipped { afresh } else { repeated }
                }
                afresh => afresh,
            }
        };
        Ok(examination.costing(crew.spent() - before))
    }
}

/// Each reference gave a binary, and all binaries did the same, without a crash.
fn binaries_agree(seen: &Evidence, toolchain: &Toolchain) -> bool {
    let is_plain = |reading: &Reading| matches!(reading, Reading::Ran(Behaviour::Ended { .. } | Behaviour::Endless));
    let has_failed_late =
        |index: &usize| seen.first.get(index).is_some_and(|one| one.trial.link.is_some() && !is_plain(&one.reading));
    toolchain.groups.iter().all(|group| {
        seen.reading(group.members[0]).is_none_or(is_plain)
            && !group.members.iter().any(has_failed_late)
            && !oracle::disagrees(seen, group)
    })
}

/// A new failure to build is taken from the real header, as that is what its report will use. If it is the
/// same again, that confirms it.
fn recheck_builds(
    runner: &mut Runner,
    subject: Subject<'_>,
    is_confirmed: IsConfirmed<'_>,
    seen: &mut Evidence,
) -> Result<()> {
    for (index, first) in &mut seen.first {
        let configuration = &subject.toolchain.configurations[*index];
        let is_new = |signature| !is_confirmed(&signature);
        if first.reading == Reading::Hung || !first.reading.signature(configuration).is_some_and(is_new) {
            continue;
        }
        let again = subject.observe(runner, configuration, Goal::Compile)?;
        // A crash that did not come back may show only sometimes, and gets its repeats.
        if !again.reading.built() || first.reading.is_refusal() {
            let earlier = std::mem::replace(first, again).reading;
            if earlier.signature(configuration) == first.reading.signature(configuration) {
                seen.repeats.insert(*index, vec![earlier]);
            }
        }
    }
    Ok(())
}
