//! One failure, confirmed afresh, and the question that blaming and version checks ask of it: does it still show?

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Reproducer;
use crate::case::{Behaviour, TestCase};
use crate::compilers::{Configuration, ConfigurationId, Toolchain};
use crate::execute::{Goal, Subject, TrialSettings, examine};
use crate::oracle::{Evidence, Finding, Observation, Signature, TrialResult, Verdict};
use crate::process::{Runner, RunnerPool};

/// The most tries at a failure that shows only sometimes, before it counts as gone.
pub const MOST_TRIES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Fails,
    Works,
    /// It went wrong in some other way.
    Unknown,
}

#[derive(Clone)]
pub struct Failure {
    /// The failing configurations, and those that they are compared with.
    pub toolchain: Toolchain,
    pub settings: TrialSettings,
    pub case: TestCase,
    pub evidence: Evidence,
    pub finding: Finding,
}

/// Of these findings, the one that is the bug with this signature, in a configuration under test.
pub fn same_bug<'a>(findings: &'a [Finding], toolchain: &Toolchain, signature: &Signature) -> Option<&'a Finding> {
    let own = || findings.iter().filter(|finding| toolchain[finding.failing[0]].under_test);
    let is_alike = |finding: &&Finding| finding.signature.kind == signature.kind && signature.is_wordless();
    own().find(|finding| finding.signature == *signature).or_else(|| own().find(is_alike))
}

impl Failure {
    /// `None` if the failure does not show again.
    pub fn confirm(runners: &mut RunnerPool, subject: Subject<'_>, signature: &Signature) -> Result<Option<Self>> {
        for misses in 0..MOST_TRIES {
            let look = examine(runners, subject, &|_| false)?.looks.swap_remove(0);
            if let Some(finding) = same_bug(&look.judgement.findings, subject.toolchain, signature) {
                let finding = Finding { rate: (finding.rate.0, finding.rate.1 + misses), ..finding.clone() };
                let (toolchain, settings) = (subject.toolchain.clone(), subject.settings);
                return Ok(Some(Self { toolchain, settings, case: look.case, evidence: look.evidence, finding }));
            }
        }
        Ok(None)
    }

    /// The same failure under another command, which is taken to show it too.
    pub fn under(&self, configuration: Configuration) -> Self {
        let mut failure = self.clone();
        failure.finding.failing.truncate(1);
        failure.toolchain.configurations[self.failing_id().0] = configuration;
        failure
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { toolchain: &self.toolchain, case: &self.case, settings: self.settings }
    }

    pub fn reproducer(&self) -> Reproducer<'_> {
        Reproducer { subject: self.subject(), evidence: &self.evidence, finding: &self.finding }
    }

    pub fn kind(&self) -> Verdict {
        self.finding.signature.kind
    }

    pub fn failing_id(&self) -> ConfigurationId {
        self.finding.failing[0]
    }

    pub fn failing(&self) -> &Configuration {
        &self.toolchain[self.failing_id()]
    }

    pub fn seen(&self) -> &Observation {
        &self.evidence.first[&self.failing_id()]
    }

    /// For wrong code: what the program should do.
    pub fn right(&self) -> Option<Behaviour> {
        self.finding.right.as_ref().map(|(_, behaviour)| *behaviour)
    }

    /// Binaries get a short time, as there will be hundreds.
    pub fn run_limit(&self) -> Duration {
        (self.evidence.slowest_run() * 10).max(Duration::from_millis(150))
    }

    /// As far as the failure needs.
    pub fn goal(&self) -> Goal {
        match (self.kind(), &self.seen().trial.link) {
            (Verdict::WrongCode, _) => Goal::Run(self.run_limit()),
            (_, Some(_)) => Goal::Link,
            (_, None) => Goal::Compile,
        }
    }

    pub fn answer(&self, configuration: &Configuration, result: &TrialResult) -> Answer {
        match (self.kind(), result) {
            (Verdict::WrongCode, TrialResult::Ran(did)) if Some(*did) == self.right() => Answer::Works,
            (Verdict::WrongCode, TrialResult::Ran(_)) => Answer::Fails,
            (Verdict::WrongCode, _) => Answer::Unknown,
            _ if result.built() => Answer::Works,
            _ if result.signature(configuration).as_ref() == Some(&self.finding.signature) => Answer::Fails,
            _ => Answer::Unknown,
        }
    }

    /// Whether it shows under another configuration. One success does not clear a failure that is not certain.
    pub fn ask(&self, runner: &mut Runner, configuration: &Configuration) -> Result<(Answer, Observation)> {
        let (shown, tries) = self.finding.rate;
        let mut tries_left = if shown == tries { 1 } else { MOST_TRIES };
        loop {
            let seen = self.subject().observe(runner, configuration, self.goal())?;
            let answer = self.answer(configuration, &seen.result);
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
            if let Some(fewer) = self.toolchain.variant(runner, &fewest, &argv, self.settings.memory)?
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
