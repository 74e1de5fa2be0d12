//! A campaign as a suite, for scoring, replaying and exporting.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Store, from_json, origin_at, time_at, verdict_at};
use crate::case::{Behaviour, Origin};
use crate::oracle::{Step, Verdict};
use crate::suite::Needs;
use crate::suite::{Incidence, Matrix, Names, Suite, Vectors};

/// One program with a verdict.
pub struct Record {
    pub position: u64,
    pub origin: Origin,
    pub bytes: u64,
    pub verdict: Verdict,
    pub steps: Vec<Step>,
    pub confirming: Duration,
    pub known: Option<Behaviour>,
}

impl Store {
    /// In the order that they ran.
    pub fn records(&self) -> Result<Vec<Record>> {
        let query = "SELECT position, origin, name, bytes, verdict, steps, confirming, coalesce(known, 'null')
                     FROM results JOIN programs ON id = program WHERE +build = ? ORDER BY position";
        self.rows(query, [self.viewed.get().0], |row| {
            Ok(Record {
                position: row.get(0)?,
                origin: origin_at(row, 1)?,
                bytes: row.get(3)?,
                verdict: verdict_at(row, 4)?,
                steps: from_json(row, 5)?,
                confirming: time_at(row, 6)?,
                known: from_json(row, 7)?,
            })
        })
    }

    /// The programs with a verdict, in the order that they ran. Texts are not stored, and so not filled in.
    pub fn suite(&self, needs: Needs) -> Result<Suite> {
        self.consistently(|| {
            let mut suite = Suite::default();
            let columns = self.setup()?.columns;
            let mut values = Matrix::new(columns.len());
            let mut positions: Vec<u64> = Vec::new();
            let query = "SELECT position, name, testing, iif(?, vector, NULL), counting, enriching
                         FROM results JOIN programs ON id = program WHERE +build = ? ORDER BY position";
            self.each_row(query, (needs.vectors, self.viewed.get().0), |row| {
                positions.push(row.get(0)?);
                suite.tests.insert(row.get_ref(1)?.as_str()?);
                suite.seconds.push(time_at(row, 2)?);
                if needs.vectors {
                    suite.vectorising =
                        [suite.vectorising[0] + time_at(row, 4)?, suite.vectorising[1] + time_at(row, 5)?];
                    values.push(from_json::<Vec<u32>>(row, 3)?.into_iter().map(|count| count as f32));
                }
                Ok(())
            })?;
            suite.vectors = Vectors { columns, values };
            let test_at =
                |position: u64| positions.binary_search(&position).ok().context("the campaign's database is damaged");
            if needs.faults {
                let (mut bugs, mut pairs) = (Names::default(), Vec::new());
                self.each_row("SELECT position, bug FROM findings WHERE build = ?", [self.viewed.get().0], |row| {
                    pairs.push((test_at(row.get(0)?)? as u32, bugs.insert(row.get_ref(1)?.as_str()?).0 as u32));
                    Ok(())
                })?;
                suite.severities = vec![1.0; bugs.len()];
                suite.faults = Incidence::new(bugs, positions.len(), pairs);
            }
            if needs.coverage && self.has_coverage()? {
                self.fill_in_coverage(&mut suite)?;
            }
            Ok(suite)
        })
    }
}
