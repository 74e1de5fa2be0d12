//! Examines a pack: whatever goes wrong with it is cut down to the subtests that show it, and the others still run.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::examine::{Stopwatch, conclude};
use super::first_pass::first_pass;
use super::{ConfigurationChoice, Examination, Goal, IsConfirmed, Look, Subject, examine};
use crate::case::TestCase;
use crate::compilers::{Configuration, ConfigurationId, Toolchain};
use crate::oracle::{Observation, TrialResult, Verdict};
use crate::process::{Runner, RunnerPool};

/// A search for a hang waits this long for a compile, and this much more for each subtest. What it finds then gets the
/// whole limit.
const LEAST_WAIT: Duration = Duration::from_secs(1);
const WAIT_FOR_A_SUBTEST: Duration = Duration::from_millis(30);

/// The names of subtests that are tried together.
type Part = Vec<String>;

fn is_amiss(case: &TestCase, result: &TrialResult) -> bool {
    *result != TrialResult::Compiled && result.behaviour() != case.expected("")
}

/// Finds the smallest parts of a pack that go wrong under one configuration.
struct Search<'a> {
    runner: &'a mut Runner,
    subject: Subject<'a>,
    configuration: &'a Configuration,
    suspects: Vec<Part>,
}

impl Search<'_> {
    fn try_part(&mut self, names: &[String]) -> Result<(TestCase, Observation)> {
        let (case, settings) = (self.subject.case.with_only(names), self.subject.settings);
        let limit = settings.compile.min(LEAST_WAIT + WAIT_FOR_A_SUBTEST * names.len() as u32);
        let part = Subject { case: &case, ..self.subject }.with_compile_limit(limit);
        let seen = part.observe(self.runner, self.configuration, Goal::Run(settings.run))?;
        Ok((case, seen))
    }

    fn search_halves(&mut self, names: &[String]) -> Result<()> {
        for half in names.chunks(names.len().div_ceil(2).max(1)) {
            let (case, seen) = self.try_part(half)?;
            if is_amiss(&case, &seen.result) {
                self.search(&case, &seen)?;
            }
        }
        Ok(())
    }

    /// `seen` is how `case` went wrong.
    fn search(&mut self, case: &TestCase, seen: &Observation) -> Result<()> {
        let (names, found_before) = (case.subtest_names(), self.suspects.len());
        match &seen.trial.run {
            _ if names.len() == 1 => {}
            Some(run) => {
                let (reached, unreached) = names.split_at(names.len().min(case.finished_subtests(&run.stdout) + 1));
                let failed = case.failed_subtests(&run.stdout).into_iter().filter(|name| reached.contains(name));
                self.suspects.extend(failed.map(|name| vec![name]));
                self.search_halves(unreached)?;
            }
            None => self.search_halves(&names)?,
        }
        if self.suspects.len() == found_before {
            self.suspects.push(names);
        }
        Ok(())
    }
}

fn suspects(runner: &mut Runner, subject: Subject<'_>, id: ConfigurationId, seen: &Observation) -> Result<Vec<Part>> {
    let mut search = Search { runner, subject, configuration: &subject.toolchain[id], suspects: Vec::new() };
    // If even the shared text does not build, any one subtest shows why.
    if !seen.result.built() && !search.try_part(&[])?.1.result.built() {
        return Ok(vec![subject.case.subtest_names()[..1].to_vec()]);
    }
    search.search(subject.case, seen).map(|()| search.suspects)
}

/// The first look is at the whole pack, and holds no finding. `quick` are the same compilers, and may link sooner.
pub(super) fn examine_pack(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    quick: &Toolchain,
    choice: &ConfigurationChoice,
    is_confirmed: IsConfirmed<'_>,
) -> Result<Examination> {
    let (pack, quick) = (subject.case, Subject { toolchain: quick, ..subject });
    let evidence = first_pass(runners, quick, choice)?;
    let stopwatch = Stopwatch::after(&evidence, runners);
    let mut failing: BTreeMap<Part, Vec<ConfigurationId>> = BTreeMap::new();
    for (id, seen) in evidence.first.iter().filter(|(_, seen)| is_amiss(pack, &seen.result)) {
        for part in suspects(runners.first(), quick, *id, seen)? {
            failing.entry(part).or_default().push(*id);
        }
    }
    let mut look_at = |part: &[String], ids: &[ConfigurationId]| {
        let left_out = subject.toolchain.ids().filter(|id| !ids.contains(id)).collect();
        let subject = Subject { case: &pack.with_only(part), ..subject };
        let seen = first_pass(runners, subject, &ConfigurationChoice { left_out, ..choice.clone() })?;
        conclude(runners, subject, seen, is_confirmed)
    };
    let mut looks = vec![Look { case: pack.clone(), evidence, ..Look::default() }];
    let (mut rest, mut unexplained) = (pack.subtest_names(), Vec::new());
    for (part, ids) in &failing {
        let look = look_at(part, ids)?;
        if look.judgement.verdict() == Verdict::Pass && part.len() < pack.subtests.len() {
            unexplained.extend(ids);
        } else {
            rest.retain(|name| !part.contains(name));
            looks.push(look);
        }
    }
    // What passes alone may fail beside the others.
    if !unexplained.is_empty() {
        looks.push(look_at(&rest, &unexplained)?);
    }
    Ok(Examination::of_pack(looks, stopwatch.spent(runners)))
}

/// As [`examine`], but a pack is cut down to the subtests that fail.
pub fn examine_in_parts(
    runners: &mut RunnerPool,
    subject: Subject<'_>,
    is_confirmed: IsConfirmed<'_>,
) -> Result<Examination> {
    if !subject.case.is_pack() {
        return examine(runners, subject, is_confirmed);
    }
    examine_pack(runners, subject, subject.toolchain, &ConfigurationChoice::default(), is_confirmed)
}
