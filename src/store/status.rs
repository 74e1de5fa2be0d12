//! A campaign in figures, as `status --json` prints them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{Bug, BugState, Store, from_json, reason_at, verdict_at};
use crate::compilers::Toolchain;
use crate::display::{counted, printable};
use crate::oracle::{DOES_NOT_END, Step, Verdict};

/// One generated program in seven never ends, so the first few of an open-ended campaign all may.
const ENDLESS_BY_CHANCE: u64 = 8;

/// Of one build, with the bugs of all builds up to it.
#[derive(Debug, Serialize)]
pub struct Status {
    /// Its number, from 1.
    pub build: usize,
    pub programs: u64,
    pub verdicts: BTreeMap<&'static str, u64>,
    /// For `skipped` and `inconclusive`: how many programs for each reason.
    pub reasons: BTreeMap<&'static str, BTreeMap<String, u64>>,
    /// For each of those reasons, the line that explained it for one of its programs.
    pub quotes: BTreeMap<String, String>,
    /// Why the campaign has tested nothing, if it has not.
    pub untested: Option<String>,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub cpu_seconds_by_step: BTreeMap<&'static str, f64>,
    /// The version of each configuration's compiler.
    pub compilers: BTreeMap<String, String>,
    pub bugs: Vec<Bug>,
}

impl Status {
    /// The bugs that this build's own tests showed.
    pub fn found_now(&self) -> impl Iterator<Item = &Bug> {
        self.bugs.iter().filter(|bug| bug.seen_in_build == self.build)
    }

    /// What follows a bug's title in a list. With only one build, every bug is new.
    pub fn marks_of(&self, bug: &Bug) -> String {
        let state = match bug.state {
            _ if self.build == 1 => None,
            BugState::Fixed => Some(format!("fixed in build {}", bug.changed_in_build)),
            state => Some(state.to_string()),
        };
        let twin = bug.possibly_same_as.as_ref().map(|twin| format!("possibly the same as {}", printable(twin)));
        let invalid = bug.on_invalid_code.then(|| "on invalid code".into());
        let marks: Vec<String> =
            [state, invalid, bug.known.then(|| "known".into()), twin].into_iter().flatten().collect();
        if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) }
    }

    /// What is different with this build, unless it is the first.
    pub fn changes(&self) -> Option<String> {
        let count = |state: BugState| {
            let has_it =
                |bug: &&Bug| bug.state == state && (state == BugState::Open || bug.changed_in_build == self.build);
            self.bugs.iter().filter(has_it).count()
        };
        let [regressed, new, fixed, open] =
            [BugState::Regressed, BugState::New, BugState::Fixed, BugState::Open].map(count);
        let build = self.build;
        (build > 1).then(|| {
            format!(
                "Build {build} of the compilers: {new} new, {regressed} regressed, {fixed} fixed, {open} still open."
            )
        })
    }

    pub fn programs_a_minute(&self) -> f64 {
        self.programs as f64 * 60.0 / self.wall_seconds.max(1e-9)
    }
}

impl Store {
    pub fn status(&self) -> Result<Status> {
        self.consistently(|| {
            let (clock, super::Build { id, number, toolchain, .. }) = (self.clock()?, self.build()?);
            let mut verdicts: BTreeMap<_, _> = Verdict::ALL.iter().map(|verdict| (verdict.name(), 0)).collect();
            let (mut reasons, mut quotes): (BTreeMap<_, BTreeMap<_, _>>, _) = (BTreeMap::new(), BTreeMap::new());
            let query = "SELECT verdict, count, reason, (SELECT quote FROM results WHERE position = first)
                         FROM (SELECT verdict, reason, count(*) AS count, min(position) AS first
                               FROM results WHERE build = ? GROUP BY verdict, reason) ORDER BY count DESC";
            let mut commonest = None;
            self.each_row(query, [id.0], |row| {
                let (verdict, count): (_, u64) = (verdict_at(row, 0)?.name(), row.get(1)?);
                *verdicts.entry(verdict).or_default() += count;
                if let Some(reason) = reason_at(row, 2)? {
                    reasons.entry(verdict).or_default().insert(reason.summary.clone(), count);
                    quotes.extend(reason.quote.clone().map(|quote| (reason.summary.clone(), quote)));
                    commonest.get_or_insert(reason);
                }
                Ok(())
            })?;
            let programs: u64 = verdicts.values().sum();
            let endless = reasons.values().find_map(|reasons| reasons.get(DOES_NOT_END)).copied();
            let is_by_chance =
                endless == Some(programs) && programs <= ENDLESS_BY_CHANCE && self.setup()?.size.is_none();
            let untested = match commonest {
                _ if is_by_chance || self.has_tested(&toolchain)? => None,
                Some(reason) => {
                    Some(format!("none of its {} could be tested, as {reason}", counted(programs as usize, "program")))
                }
                None => (self.setup()?.size != Some(0)).then(|| "no program has a verdict".into()),
            };
            Ok(Status {
                build: number,
                programs,
                verdicts,
                reasons,
                quotes,
                untested,
                cpu_seconds: clock.cpu().as_secs_f64(),
                wall_seconds: clock.wall.as_secs_f64(),
                cpu_seconds_by_step: clock.steps().into_iter().map(|(step, time)| (step, time.as_secs_f64())).collect(),
                compilers: toolchain
                    .configurations
                    .iter()
                    .map(|each| (each.label.clone(), each.version.clone()))
                    .collect(),
                bugs: self.bugs()?,
            })
        })
    }

    /// Whether any program was judged, or is in doubt after some compiler under test had built it.
    pub fn has_tested(&self, toolchain: &Toolchain) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT * FROM results WHERE build = ?1 AND verdict = 'pass')
                            OR EXISTS (SELECT * FROM findings WHERE build = ?1)";
        let build = self.viewed.get().0;
        let mut has_tested = self.connection.query_row(query, [build], |row| row.get(0))?;
        let query = "SELECT steps FROM results WHERE NOT ? AND build = ? AND verdict = 'inconclusive'";
        self.each_row(query, (has_tested, build), |row| {
            has_tested |=
                from_json::<Vec<Step>>(row, 0)?.iter().any(|step| step.built() && toolchain[step.0].under_test);
            Ok(())
        })?;
        Ok(has_tested)
    }
}
