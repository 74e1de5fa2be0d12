//! The units that each program covers.

use anyhow::Result;

use super::{Store, from_json, to_json};
use crate::coverage::Covered;
use crate::suite::{Incidence, Names, Suite};

impl Store {
    pub(super) fn unit_number(&self, unit: &str) -> Result<u32> {
        self.execute("INSERT OR IGNORE INTO units (name) VALUES (?)", [unit])?;
        Ok(self
            .connection
            .prepare_cached("SELECT id FROM units WHERE name = ?")?
            .query_row([unit], |row| row.get(0))?)
    }

    pub fn add_coverage(&self, position: u64, covered: &Covered) -> Result<()> {
        let units = covered.units.iter().map(|unit| self.unit_number(unit)).collect::<Result<Vec<_>>>()?;
        self.execute("INSERT OR REPLACE INTO coverage VALUES (?, ?, ?)", (position, covered.calls, to_json(&units)?))
            .map(drop)
    }

    /// The positions of the programs that have a verdict and no coverage.
    pub fn without_coverage(&self) -> Result<Vec<u64>> {
        let query = "SELECT position FROM results WHERE build = ? EXCEPT SELECT position FROM coverage";
        self.rows(query, [self.viewed.get().0], |row| Ok(row.get(0)?))
    }

    /// Whether every program has its coverage, and some covers anything.
    pub fn has_coverage(&self) -> Result<bool> {
        let has_units = self.connection.query_row("SELECT EXISTS (SELECT * FROM units)", [], |row| row.get(0))?;
        Ok(has_units && self.without_coverage()?.is_empty())
    }

    pub(super) fn fill_in_coverage(&self, suite: &mut Suite) -> Result<()> {
        let names: Vec<String> = self.rows("SELECT name FROM units ORDER BY id", [], |row| Ok(row.get(0)?))?;
        let mut pairs = Vec::new();
        let query =
            "SELECT calls, units FROM coverage JOIN results USING (position) WHERE +build = ? ORDER BY position";
        self.each_row(query, [self.viewed.get().0], |row| {
            // SQLite numbers the units from 1.
            pairs.extend(from_json::<Vec<u32>>(row, 1)?.into_iter().map(|unit| (suite.calls.len() as u32, unit - 1)));
            suite.calls.push(row.get(0)?);
            Ok(())
        })?;
        suite.coverage = Incidence::new(Names::from_iter(names), suite.len(), pairs);
        Ok(())
    }
}
