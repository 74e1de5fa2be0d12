//! A campaign as a suite, for scoring, replaying and exporting.

use anyhow::{Context, Result};

use super::{Store, from_json, time_at};
use crate::model::{Incidence, Matrix, Names, Origin, Suite, Vectors};
use crate::suite::Needs;

impl Store {
    /// The programs with a verdict, in the order that they ran. Texts are not stored, and so not filled in.
    pub fn suite(&self, needs: Needs) -> Result<Suite> {
        self.consistently(|| {
            let mut suite = Suite::default();
            let columns = self.setup()?.columns;
            let mut values = Matrix::new(columns.len());
            let mut positions: Vec<u64> = Vec::new();
            let query = "SELECT position, origin, testing, iif(?, vector, NULL)
                         FROM results JOIN programs ON id = program ORDER BY position";
            self.each_row(query, [needs.vectors], |row| {
                positions.push(row.get(0)?);
                suite.tests.insert(&from_json::<Origin>(row, 1)?.name());
                suite.seconds.push(time_at(row, 2)?);
                if needs.vectors {
                    values.push(from_json::<Vec<u32>>(row, 3)?.into_iter().map(|count| count as f32));
                }
                Ok(())
            })?;
            suite.vectors = Vectors { columns, values };
            let test_at =
                |position: u64| positions.binary_search(&position).ok().context("the campaign's database is damaged");
            if needs.faults {
                let (mut bugs, mut pairs) = (Names::default(), Vec::new());
                self.each_row("SELECT position, bug FROM findings", [], |row| {
                    pairs.push((test_at(row.get(0)?)? as u32, bugs.insert(row.get_ref(1)?.as_str()?).0 as u32));
                    Ok(())
                })?;
                suite.severities = vec![1.0; bugs.len()];
                suite.faults = Incidence::new(bugs, positions.len(), pairs);
            }
            Ok(suite)
        })
    }
}
