//! Tries a bug on another compiler, to see whether it is fixed.

use anyhow::Result;
use serde::Serialize;

use super::failure::{MOST_TRIES, same_bug};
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

impl std::fmt::Display for Replayed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::StillFails => "still fails",
            Self::Unclear => "unclear",
            Self::Fixed => "fixed",
            Self::NotApplicable => "not tried",
        })
    }
}

impl Triage<'_> {
    /// On `compiler`, or else on the build's own. A bug is fixed only if its reduced program and its first few whole
    /// ones all pass, under every failing set of flags, and many times over if it showed only sometimes.
    pub fn replay(
        &self,
        runners: &mut RunnerPool,
        bucket: &Bucket,
        compiler: Option<&[String]>,
        is_intermittent: bool,
    ) -> Result<Replayed> {
        const WHOLE_PROGRAMS: usize = 3;
        let (mut cases, settings) = (Vec::new(), self.analyst().trial_settings());
        for (number, member) in bucket.members.iter().enumerate() {
            let (case, is_own) = (self.case(bucket, member)?, bucket.diagnosis.position() == Some(member.position));
            if is_own && let Ok(reduced) = std::fs::read(bucket.folder.join(REDUCED)) {
                cases.insert(0, (member, case.with_source(reduced)));
            }
            cases.extend((number < WHOLE_PROGRAMS || is_own).then_some((member, case)));
        }
        let mut replayed = Replayed::NotApplicable;
        let rounds = if is_intermittent { MOST_TRIES } else { 1 };
        for (member, case) in cases.iter().cycle().take(cases.len() * rounds) {
            let (campaign, kind) = (&self.build.toolchain, member.signature.kind);
            let mut others = self.failing(member);
            if let Some(compiler) = compiler {
                others = versions::with_compiler(runners.first(), campaign, &others, compiler, settings.memory)?;
            }
            if others.is_empty() {
                continue;
            }
            let toolchain = &self.analyst().toolchain_for(others, kind);
            let Look { evidence, judgement, .. } =
                examine(runners, Subject { toolchain, case, settings }, &|_| false)?.looks.swap_remove(0);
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
