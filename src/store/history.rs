//! Each bug from one build to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{Store, from_json, time_at, verdict_at};
use crate::compilers::{BuildId, ConfigurationId};
use crate::oracle::Verdict;

/// How a bug stands with a build. What has changed with that build comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BugState {
    /// It was fixed, and is back.
    Regressed,
    /// First seen with this build.
    New,
    Fixed,
    Open,
}

impl std::fmt::Display for BugState {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// The figures are those of the latest build in whose tests it showed.
#[derive(Clone, Debug, Serialize)]
pub struct Bug {
    pub id: String,
    pub kind: Verdict,
    pub title: String,
    pub state: BugState,
    /// The number of the build with which it was last found, fixed or back.
    pub changed_in_build: usize,
    /// The number of the build that the figures are of.
    pub seen_in_build: usize,
    pub folder: PathBuf,
    pub failing: Vec<String>,
    pub programs: u64,
    pub first_position: u64,
    pub first_seconds: f64,
    pub first_cpu_seconds: f64,
    /// The same with confirming, triage and all other CPU time, as `--cpu-time` counts it.
    #[serde(skip)]
    pub first_spent: Duration,
    /// The share of the tries at its programs in which it showed.
    pub rate: f64,
    /// It is in the file of known bugs.
    pub known: bool,
    /// A known bug, or an earlier one, that has the same pass or symptom.
    pub possibly_same_as: Option<String>,
    /// It is a crash, and none of its programs is valid C.
    pub on_invalid_code: bool,
}

impl Bug {
    /// Whether it should fail a run, and be triaged.
    pub fn needs_attention(&self) -> bool {
        !self.known && self.state != BugState::Fixed
    }

    pub fn is_intermittent(&self) -> bool {
        self.rate < 1.0
    }
}

/// From whether it failed with each build that tried it, by their numbers. Also gives the number of its last change.
fn state(fails: &BTreeMap<usize, bool>, present: usize) -> (BugState, usize) {
    let now = fails.last_key_value().is_none_or(|(_, fails)| *fails);
    let since =
        fails.iter().rev().take_while(|(_, fails)| **fails == now).last().map_or(present, |(number, _)| *number);
    let state = match (now, since == present, fails.len()) {
        (false, ..) => BugState::Fixed,
        (true, false, _) => BugState::Open,
        (true, true, ..=1) => BugState::New,
        (true, true, _) => BugState::Regressed,
    };
    (state, since)
}

impl Store {
    /// Those found up to the build in view. What that build changed comes first, and each kind in the order found.
    /// Crashes on invalid code matter least, and come last.
    pub fn bugs(&self) -> Result<Vec<Bug>> {
        let (viewed, known, twins) = (self.build()?, self.known_bugs()?, self.possible_twins()?);
        let numbers: HashMap<BuildId, usize> = self.build_ids()?.into_iter().zip(1..=viewed.number).collect();
        let mut histories: HashMap<String, BTreeMap<usize, bool>> = HashMap::new();
        self.each_row("SELECT bug, build, fails FROM replays", [], |row| {
            let entry = numbers.get(&BuildId(row.get(1)?)).copied().zip(Some(row.get(2)?));
            histories.entry(row.get(0)?).or_default().extend(entry);
            Ok(())
        })?;
        let query = "SELECT bugs.id, kind, title, programs, first - earlier, wall, cpu, rate, failing, build, invalid, spent
                     FROM (SELECT bug, build, count(DISTINCT position) AS programs, min(position) AS first,
                                  min(campaign_wall) AS wall, min(campaign_cpu) AS cpu, 1.0 * sum(shown) / sum(tries) AS rate,
                                  '[' || group_concat(DISTINCT failing) || ']' AS failing, min(on_invalid_code) AS invalid,
                                  min(spent) AS spent
                           FROM findings GROUP BY bug, build)
                     JOIN bugs ON bugs.id = bug JOIN builds ON builds.id = build ORDER BY started, build";
        let mut bugs = BTreeMap::new();
        self.each_row(query, [], |row| {
            let (id, Some(&number)): (String, _) = (row.get(0)?, numbers.get(&BuildId(row.get(9)?))) else {
                return Ok(());
            };
            let history = histories.entry(id.clone()).or_default();
            history.insert(number, true);
            let (state, changed_in_build) = state(history, viewed.number);
            let failing: BTreeSet<ConfigurationId> = from_json::<Vec<Vec<_>>>(row, 8)?.into_iter().flatten().collect();
            let bug = Bug {
                id: id.clone(),
                kind: verdict_at(row, 1)?,
                title: row.get(2)?,
                state,
                changed_in_build,
                seen_in_build: number,
                folder: self.bug_folder(&id),
                failing: viewed.toolchain.labels(&Vec::from_iter(failing)),
                programs: row.get(3)?,
                first_position: row.get(4)?,
                first_seconds: time_at(row, 5)?.as_secs_f64(),
                first_cpu_seconds: time_at(row, 6)?.as_secs_f64(),
                first_spent: time_at(row, 11)?,
                rate: row.get(7)?,
                known: known.contains(&id),
                possibly_same_as: twins.get(&id).filter(|_| !known.contains(&id)).cloned(),
                on_invalid_code: row.get(10)?,
            };
            bugs.insert(id, bug);
            Ok(())
        })?;
        let mut bugs = Vec::from_iter(bugs.into_values());
        bugs.sort_by_key(|bug| {
            let change = (bug.changed_in_build != viewed.number, bug.state == BugState::Fixed, bug.state);
            (bug.on_invalid_code, change, bug.first_position)
        });
        Ok(bugs)
    }

    /// Whether the bug fails with the build in view, if that has been tried.
    pub fn fails_now(&self, bug: &str) -> Result<Option<bool>> {
        // The positions narrow the search to the build's own.
        let query = "SELECT 1 FROM findings JOIN builds ON id = build WHERE bug = ?1 AND id = ?2 AND position > earlier
                     UNION ALL SELECT fails FROM replays WHERE bug = ?1 AND build = ?2 LIMIT 1";
        Ok(self.rows(query, (bug, self.viewed.get().0), |row| Ok(row.get(0)?))?.pop())
    }

    /// Of two answers for one build, a failure stands.
    pub fn add_replay(&self, bug: &str, fails: bool) -> Result<()> {
        let statement =
            "INSERT INTO replays VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET fails = fails OR excluded.fails";
        self.execute(statement, (bug, self.viewed.get().0, fails)).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_follows_from_the_last_change() {
        let after = |fails: &[bool], present| state(&(1..).zip(fails.iter().copied()).collect(), present);
        assert_eq!(after(&[true], 1), (BugState::New, 1));
        assert_eq!(after(&[true], 2), (BugState::Open, 1));
        assert_eq!(after(&[true, false, false], 3), (BugState::Fixed, 2));
        assert_eq!(after(&[true, false, true], 3), (BugState::Regressed, 3));
        assert_eq!(after(&[true, false, true, true], 4), (BugState::Open, 3));
    }
}
