//! A campaign in figures, as `status --json` prints them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{Store, from_json, time_at, verdict_at};
use crate::model::Verdict;

#[derive(Debug, Serialize)]
pub struct Status {
    pub programs: u64,
    pub verdicts: BTreeMap<&'static str, u64>,
    /// For `skipped` and `inconclusive`: how many programs for each reason.
    pub reasons: BTreeMap<&'static str, BTreeMap<String, u64>>,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub cpu_seconds_by_step: BTreeMap<&'static str, f64>,
    /// The version of each configuration's compiler.
    pub compilers: BTreeMap<String, String>,
    /// In the order that they were found.
    pub bugs: Vec<Bug>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bug {
    pub id: String,
    pub kind: Verdict,
    pub title: String,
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
            let (clock, toolchain) = (self.clock()?, self.setup()?.toolchain);
            let mut verdicts: BTreeMap<_, _> = Verdict::ALL.iter().map(|verdict| (verdict.name(), 0)).collect();
            let mut reasons: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
            self.each_row("SELECT verdict, reason, count(*) FROM results GROUP BY verdict, reason", [], |row| {
                let (verdict, count): (_, u64) = (verdict_at(row, 0)?.name(), row.get(2)?);
                *verdicts.entry(verdict).or_default() += count;
                if let Some(reason) = row.get(1)? {
                    reasons.entry(verdict).or_default().insert(reason, count);
                }
                Ok(())
            })?;
            let steps = [
                ("generating", clock.generating),
                ("ordering", clock.ordering),
                ("testing", clock.testing),
                ("confirming", clock.confirming),
                ("triage", clock.triage),
                ("coverage", clock.coverage),
            ];
            Ok(Status {
                programs: verdicts.values().sum(),
                verdicts,
                reasons,
                cpu_seconds: clock.cpu().as_secs_f64(),
                wall_seconds: clock.wall.as_secs_f64(),
                cpu_seconds_by_step: steps.into_iter().map(|(step, time)| (step, time.as_secs_f64())).collect(),
                compilers: toolchain
                    .configurations
                    .iter()
                    .map(|each| (each.label.clone(), each.version.clone()))
                    .collect(),
                bugs: self.bugs()?,
            })
        })
    }

    pub fn bugs(&self) -> Result<Vec<Bug>> {
        let (toolchain, known) = (self.setup()?.toolchain, self.known_bugs()?);
        let query =
            "SELECT id, kind, title, count(DISTINCT position), min(position), min(campaign_wall), min(campaign_cpu),
                            1.0 * sum(shown) / sum(tries), '[' || group_concat(DISTINCT failing) || ']'
                     FROM bugs JOIN findings ON bug = id GROUP BY id ORDER BY 5, 1";
        self.rows(query, [], |row| {
            let id: String = row.get(0)?;
            let failing: BTreeSet<usize> = from_json::<Vec<Vec<usize>>>(row, 8)?.into_iter().flatten().collect();
            Ok(Bug {
                folder: self.bug_folder(&id),
                known: known.contains(&id),
                id,
                kind: verdict_at(row, 1)?,
                title: row.get(2)?,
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
