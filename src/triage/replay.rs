//! Tries a bug on another compiler, to see whether it is fixed.

use anyhow::Result;
use serde::Serialize;

use super::{Brief, REDUCED, Triage, versions};
use crate::execute::{Subject, examine};
use crate::model::Verdict;
use crate::process::Crew;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replayed {
    StillFails,
    /// It fails with another signature, or cannot be judged.
    Unclear,
    Fixed,
    /// The compiler is of another family or target, or does not take the bug's flags.
    NotApplicable,
}

impl Triage<'_> {
    /// A bug is fixed only if its reduced program and its first few whole ones all pass, under every failing set of flags.
    pub fn replay(&self, crew: &mut Crew, brief: &Brief, compiler: &[String]) -> Result<Replayed> {
        const WHOLE_PROGRAMS: usize = 3;
        let mut programs = Vec::new();
        for (number, member) in brief.members.iter().enumerate() {
            let program = self.program(brief, member)?;
            if brief.diagnosis.position == Some(member.position)
                && let Ok(reduced) = std::fs::read(brief.folder.join(REDUCED))
            {
                programs.insert(0, (member, program.with_text(reduced)));
            }
            programs.extend((number < WHOLE_PROGRAMS).then_some((member, program)));
        }
        let mut replayed = Replayed::NotApplicable;
        for (member, program) in programs {
            let others = versions::with_compiler(crew.lead(), &self.setup.toolchain, &self.failing(member), compiler)?;
            if others.is_empty() {
                continue;
            }
            let toolchain = self.setup.toolchain.narrowed(others);
            let judgement = examine(crew, Subject { toolchain: &toolchain, program: &program }, &|_| false)?.judgement;
            let (old, mut new) = (&member.signature, judgement.findings.iter().map(|finding| &finding.signature));
            if new.any(|new| new == old || (old.is_vague() && new.kind == old.kind)) {
                return Ok(Replayed::StillFails);
            }
            // A program reduced for a crash need not link.
            let works = judgement.verdict == Verdict::Pass
                || (judgement.verdict == Verdict::Skipped
                    && judgement.reason.is_some_and(|why| why.contains("does not link")));
            replayed = if works && replayed != Replayed::Unclear { Replayed::Fixed } else { Replayed::Unclear };
        }
        Ok(replayed)
    }
}
