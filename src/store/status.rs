//! A campaign in figures, as `status --json` prints them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Store, from_json, reason_at, time_at, verdict_at};
use crate::compilers::{ConfigurationId, Toolchain};
use crate::display::counted;
use crate::oracle::{Step, Verdict};

#[derive(Debug, Serialize)]
pub struct Status {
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
    /// In the order that they were found.
    pub bugs: Vec<Bug>,
}

/// How a bug stands with the present build of the compilers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BugState {
    New,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bug {
    pub id: String,
    pub kind: Verdict,
    pub title: String,
    pub state: BugState,
    pub folder: PathBuf,
    pub failing: Vec<String>,
    pub programs: u64,
    pub first_position: u64,
    pub first_seconds: f64,
    pub first_cpu_seconds: f64,
    /// The share of the tries at its programs in which it showed.
    pub rate: f64,
    /// It is in the file of known bugs.
    pub known: bool,
}

impl Status {
    pub fn programs_a_minute(&self) -> f64 {
        self.programs as f64 * 60.0 / self.wall_seconds.max(1e-9)
    }
}

impl Store {
    pub fn status(&self) -> Result<Status> {
        self.consistently(|| {
            let (clock, toolchain) = (self.clock()?, self.build()?.toolchain);
            let mut verdicts: BTreeMap<_, _> = Verdict::ALL.iter().map(|verdict| (verdict.name(), 0)).collect();
            let (mut reasons, mut quotes): (BTreeMap<_, BTreeMap<_, _>>, _) = (BTreeMap::new(), BTreeMap::new());
            let query = "SELECT verdict, count, reason, (SELECT quote FROM results WHERE position = first)
                         FROM (SELECT verdict, reason, count(*) AS count, min(position) AS first
                               FROM results GROUP BY verdict, reason) ORDER BY count DESC";
            let mut commonest = None;
            self.each_row(query, [], |row| {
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
            let untested = match commonest {
                _ if self.has_tested(&toolchain)? => None,
                Some(reason) => {
                    Some(format!("none of its {} could be tested, as {reason}", counted(programs as usize, "program")))
                }
                None => (self.setup()?.size != Some(0)).then(|| "no program has a verdict".into()),
            };
            Ok(Status {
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
        let query = "SELECT EXISTS (SELECT * FROM results WHERE verdict = 'pass') OR EXISTS (SELECT * FROM findings)";
        let mut has_tested = self.connection.query_row(query, [], |row| row.get(0))?;
        self.each_row("SELECT steps FROM results WHERE NOT ? AND verdict = 'inconclusive'", [has_tested], |row| {
            has_tested |=
                from_json::<Vec<Step>>(row, 0)?.iter().any(|step| step.built() && toolchain[step.0].under_test);
            Ok(())
        })?;
        Ok(has_tested)
    }

    pub fn bugs(&self) -> Result<Vec<Bug>> {
        let (toolchain, known) = (self.build()?.toolchain, self.known_bugs()?);
        let query =
            "SELECT id, kind, title, count(DISTINCT position), min(position), min(campaign_wall), min(campaign_cpu),
                            1.0 * sum(shown) / sum(tries), '[' || group_concat(DISTINCT failing) || ']',
                            (SELECT json_quote(state) FROM bug_states WHERE bug = id ORDER BY build DESC LIMIT 1)
                     FROM bugs JOIN findings ON bug = id GROUP BY id ORDER BY 5, 1";
        self.rows(query, [], |row| {
            let id: String = row.get(0)?;
            let failing: BTreeSet<ConfigurationId> = from_json::<Vec<Vec<_>>>(row, 8)?.into_iter().flatten().collect();
            Ok(Bug {
                folder: self.bug_folder(&id),
                known: known.contains(&id),
                id,
                kind: verdict_at(row, 1)?,
                title: row.get(2)?,
                state: from_json(row, 9)?,
                failing: toolchain.labels(&Vec::from_iter(failing)),
                programs: row.get(3)?,
                first_position: row.get(4)?,
                first_seconds: time_at(row, 5)?.as_secs_f64(),
                first_cpu_seconds: time_at(row, 6)?.as_secs_f64(),
                rate: row.get(7)?,
            })
        })
    }
}
