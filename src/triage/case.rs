//! One failure, confirmed afresh, and the question that blaming and version checks ask of it: does it still show?

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Exhibit;
use crate::execute::{Examination, Goal, Subject, examine};
use crate::model::{Behaviour, Program, Signature, Verdict};
use crate::oracle::{Finding, Observation, Reading};
use crate::process::{Crew, Runner};
use crate::toolchain::{Configuration, Toolchain};

/// The most tries at a failure that shows only sometimes, before it counts as gone.
const MOST_TRIES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Fails,
    Works,
    /// It went wrong in some other way.
    Unknown,
}

pub struct Case {
    /// The failing configurations and their reference.
    pub toolchain: Toolchain,
    pub program: Program,
    pub examination: Examination,
    pub finding: Finding,
    /// For wrong code: what the program should do.
    pub right: Option<Behaviour>,
}

impl Case {
    /// `None` if the failure does not show again.
    pub fn open(
        crew: &mut Crew,
        toolchain: Toolchain,
        program: Program,
        signature: &Signature,
    ) -> Result<Option<Self>> {
        let mut found = None;
        for misses in 0..MOST_TRIES {
            let examination = examine(crew, Subject { toolchain: &toolchain, program: &program }, &|_| false)?;
            let findings = &examination.judgement.findings;
            let is_alike = |finding: &&Finding| finding.signature.kind == signature.kind && signature.is_vague();
            let finding =
                findings.iter().find(|finding| finding.signature == *signature).or(findings.iter().find(is_alike));
            if let Some(finding) = finding {
                found =
                    Some((Finding { rate: (finding.rate.0, finding.rate.1 + misses), ..finding.clone() }, examination));
                break;
            }
        }
        let Some((finding, examination)) = found else { return Ok(None) };
        let evidence = &examination.evidence;
        let in_dispute =
            evidence.disputes.iter().find(|(group, _)| toolchain.groups[**group].members.contains(&finding.failing[0]));
        let right = in_dispute
            .and_then(|(group, dispute)| evidence.right_behaviour(&toolchain, &toolchain.groups[*group], dispute).ok());
        Ok(Some(Self { toolchain, program, examination, finding, right }))
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { toolchain: &self.toolchain, program: &self.program }
    }

    pub fn exhibit(&self) -> Exhibit<'_> {
        Exhibit { subject: self.subject(), evidence: &self.examination.evidence, finding: &self.finding }
    }

    pub fn kind(&self) -> Verdict {
        self.finding.signature.kind
    }

    pub fn failing(&self) -> &Configuration {
        &self.toolchain.configurations[self.finding.failing[0]]
    }

    pub fn seen(&self) -> &Observation {
        &self.examination.evidence.first[&self.finding.failing[0]]
    }

    /// As far as the failure needs. Binaries get a short time, as there will be hundreds.
    pub fn goal(&self) -> Goal {
        let ended = self
            .examination
            .evidence
            .first
            .values()
            .filter(|seen| seen.reading.behaviour().is_some_and(Behaviour::ended));
        let slowest = ended.map(|seen| seen.trial.last().cpu).max().unwrap_or_default();
        if self.seen().trial.link.is_some() {
            Goal::Run((slowest * 10).max(Duration::from_millis(150)))
        } else {
            Goal::Compile
        }
    }

    pub fn answer(&self, configuration: &Configuration, reading: &Reading) -> Answer {
        match (self.kind(), reading) {
            (Verdict::WrongCode, Reading::Ran(did)) if Some(*did) == self.right => Answer::Works,
            (Verdict::WrongCode, Reading::Ran(_)) => Answer::Fails,
            (Verdict::WrongCode, _) => Answer::Unknown,
            _ if reading.built() => Answer::Works,
            _ if reading.signature(configuration).as_ref() == Some(&self.finding.signature) => Answer::Fails,
            _ => Answer::Unknown,
        }
    }

    /// Whether it shows under another configuration. One success does not clear a failure that is not certain.
    pub fn ask(&self, runner: &mut Runner, configuration: &Configuration) -> Result<(Answer, Observation)> {
        let (shown, tries) = self.finding.rate;
        let mut tries_left = if shown == tries { 1 } else { MOST_TRIES };
        loop {
            let seen = self.subject().observe(runner, configuration, self.goal())?;
            let answer = self.answer(configuration, &seen.reading);
            tries_left -= 1;
            if answer == Answer::Fails || tries_left == 0 {
                return Ok((answer, seen));
            }
        }
    }

    pub fn ask_with(&self, runner: &mut Runner, flags: &[impl AsRef<str>]) -> Result<Answer> {
        Ok(self.ask(runner, &self.failing().with(flags))?.0)
    }

    /// The failing configuration with every flag left out that the failure, the target and the ABI can do without.
    pub fn with_fewest_flags(&self, runner: &mut Runner) -> Result<Configuration> {
        let mut fewest = self.failing().clone();
        let mut end = fewest.argv.len();
        while end > 1 {
            let takes_value = ["-mllvm", "-Xclang", "--param", "-target", "-isystem", "-include", "-I", "-D", "-U"];
            let start = if end > 2 && takes_value.contains(&fewest.argv[end - 2].as_str()) { end - 2 } else { end - 1 };
            let argv = [&fewest.argv[..start], &fewest.argv[end..]].concat();
            if let Some(fewer) = self.toolchain.variant(runner, &fewest, &argv)?
                && (&fewer.target, fewer.runs.as_ref().map(|runs| &runs.abi))
                    == (&fewest.target, fewest.runs.as_ref().map(|runs| &runs.abi))
                && fewer.version == fewest.version
                && self.ask(runner, &fewer)?.0 == Answer::Fails
            {
                fewest = fewer;
            }
            end = start;
        }
        Ok(fewest)
    }
}
