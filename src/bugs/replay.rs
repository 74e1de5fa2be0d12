//! Tries a bug on another compiler, to see whether it is fixed.

use anyhow::Result;
use serde::Serialize;

use super::failure::same_bug;
use super::{Bucket, REDUCED, Triage, versions};
use crate::execute::{Look, Subject, examine};
use crate::oracle::Verdict;
use crate::process::RunnerPool;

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
    pub fn replay(&self, runners: &mut RunnerPool, bucket: &Bucket, compiler: &[String]) -> Result<Replayed> {
        const WHOLE_PROGRAMS: usize = 3;
        let (mut cases, settings) = (Vec::new(), self.trial_settings());
        for (number, member) in bucket.members.iter().enumerate() {
            let (case, is_own) = (self.case(bucket, member)?, bucket.diagnosis.position() == Some(member.position));
            if is_own && let Ok(reduced) = std::fs::read(bucket.folder.join(REDUCED)) {
                cases.insert(0, (member, case.with_source(reduced)));
            }
            cases.extend((number < WHOLE_PROGRAMS || is_own).then_some((member, case)));
        }
        let mut replayed = Replayed::NotApplicable;
        for (member, case) in cases {
            let (campaign, kind) = (&self.build.toolchain, member.signature.kind);
            let others =
                versions::with_compiler(runners.first(), campaign, &self.failing(member), compiler, settings.memory)?;
            if others.is_empty() {
                continue;
            }
            let toolchain = &self.toolchain_for(others, kind);
            let Look { evidence, judgement, .. } =
                examine(runners, Subject { toolchain, case: &case, settings }, &|_| false)?.looks.swap_remove(0);
            if same_bug(&judgement.findings, toolchain, &member.signature).is_some() {
                return Ok(Replayed::StillFails);
            }
            let has_other_bug = judgement.findings.iter().any(|finding| toolchain[finding.failing[0]].under_test);
            let works = if kind == Verdict::WrongCode {
                judgement.doubt.is_none() && judgement.skip.is_none()
            } else {
                // A program that was reduced for a crash need not link or run.
                evidence.first.iter().all(|(id, seen)| seen.trial.compile.succeeded() || !toolchain[*id].under_test)
            };
            let is_fixed = works && !has_other_bug && replayed != Replayed::Unclear;
            replayed = if is_fixed { Replayed::Fixed } else { Replayed::Unclear };
        }
        Ok(replayed)
    }
}
