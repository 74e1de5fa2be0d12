//! Adds the results of other campaigns to a merged one, each program once.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::types::ValueRef;

use super::{Store, from_json, micros, time_at, to_json};
use crate::model::Origin;

/// What one shard added.
#[derive(Default)]
pub struct Taken {
    /// Each new result's position in the shard and here, both rising.
    pub positions: Vec<(u64, u64)>,
    /// For each of the shard's bugs, the one here.
    pub bugs: HashMap<String, String>,
}

impl Taken {
    pub fn position(&self, in_shard: u64) -> Option<u64> {
        self.positions.binary_search_by_key(&in_shard, |(old, _)| *old).ok().map(|at| self.positions[at].1)
    }
}

impl Store {
    pub fn is_merged(&self) -> Result<bool> {
        Ok(self.get("merged")?.unwrap_or(false))
    }

    /// Where a test is in a merged campaign, whichever merge brought it.
    pub fn merged_position(&self, origin: &Origin) -> Result<Option<u64>> {
        Ok(self.rows("SELECT position FROM merged WHERE test = ?", [key(origin)], |row| Ok(row.get(0)?))?.pop())
    }

    /// Call it within [`Store::atomically`]. Memory grows with the one shard, and not with all.
    pub fn take_from(&self, shard: &Store) -> Result<Taken> {
        // The programs' keys fall anywhere in their table.
        self.connection.pragma_update(None, "cache_size", -128 << 10)?;
        shard.consistently(|| {
            let mut taken = Taken::default();
            let (all, testing) = self.take_results(shard, &mut taken)?;
            let (mut clock, theirs) = (self.clock()?, shard.clock()?);
            let share = taken.positions.len() as f64 / all.max(1) as f64;
            let earlier = micros(clock.searching()) - micros(theirs.searching().mul_f64(1.0 - share));
            self.take_bugs(shard, &mut taken, earlier.max(0))?;
            self.take_coverage(shard, &taken)?;
            clock.wall = clock.wall.max(theirs.wall);
            clock.testing += testing;
            for (own, other) in [
                (&mut clock.generating, theirs.generating),
                (&mut clock.ordering, theirs.ordering),
                (&mut clock.confirming, theirs.confirming),
                (&mut clock.triage, theirs.triage),
                (&mut clock.coverage, theirs.coverage),
            ] {
                *own += other.mul_f64(share);
            }
            self.set_clock(&clock)?;
            self.set_known_bugs(&(&self.known_names()? | &shard.known_names()?))?;
            Ok(taken)
        })
    }

    /// Gives how many results the shard has, and the testing time of those that are new.
    fn take_results(&self, shard: &Store, taken: &mut Taken) -> Result<(u64, std::time::Duration)> {
        let mut is_new = self.connection.prepare_cached("INSERT OR IGNORE INTO merged VALUES (?, ?)")?;
        let mut program =
            self.connection.prepare_cached("INSERT INTO programs VALUES (?1 - 1, ?, ?, ?, ?, ?, ?, ?)")?;
        let mut result =
            self.connection.prepare_cached("INSERT INTO results VALUES (?1, ?1 - 1, ?, ?, ?, ?, ?, ?, ?)")?;
        let (mut position, mut all, mut testing) = (self.placed()?, 0, std::time::Duration::ZERO);
        let query = "SELECT position, origin, bytes, generating, counting, enriching, failure, vector,
                            verdict, reason, testing, confirming, steps, known, campaign_wall
                     FROM results JOIN programs ON id = program ORDER BY position";
        shard.each_row(query, [], |row| {
            all += 1;
            if is_new.execute((key(&from_json(row, 1)?), position + 1))? == 0 {
                return Ok(());
            }
            position += 1;
            for (statement, columns) in [(&mut program, 1..8), (&mut result, 8..15)] {
                let values = [ValueRef::Integer(position as i64)]
                    .into_iter()
                    .chain(columns.map(|column| row.get_ref_unwrap(column)));
                statement.execute(rusqlite::params_from_iter(values))?;
            }
            testing += time_at(row, 10)?;
            taken.positions.push((row.get(0)?, position));
            Ok(())
        })?;
        Ok((all, testing))
    }

    /// A bucket joins the one that its name leads to here, so merges and splits on either side hold.
    fn take_bugs(&self, shard: &Store, taken: &mut Taken, earlier_cpu: i64) -> Result<()> {
        shard.each_row("SELECT id, kind, title FROM bugs", [], |row| {
            let id: String = row.get(0)?;
            let here = self.rows("SELECT bug FROM signatures WHERE id = ?", [&id], |row| Ok(row.get(0)?))?.pop();
            if here.is_none() {
                let (kind, title): (String, String) = (row.get(1)?, row.get(2)?);
                self.execute("INSERT INTO bugs VALUES (?, ?, ?, NULL)", (&id, kind, title))?;
            }
            taken.bugs.insert(id.clone(), here.unwrap_or(id));
            Ok(())
        })?;
        let bug_here = |row: &rusqlite::Row<'_>| {
            taken
                .bugs
                .get(row.get_ref(0)?.as_str()?)
                .ok_or_else(|| anyhow::anyhow!("the campaign's database is damaged"))
        };
        shard.each_row("SELECT bug, id, signature FROM signatures", [], |row| {
            let (id, signature): (String, String) = (row.get(1)?, row.get(2)?);
            self.execute("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?)", (id, signature, bug_here(row)?)).map(drop)
        })?;
        shard.each_row("SELECT * FROM findings", [], |row| {
            let Some(position) = taken.position(row.get(1)?) else { return Ok(()) };
            let same = |column: usize| row.get_ref_unwrap(column);
            let cpu = earlier_cpu + row.get::<_, i64>(7)?;
            let finding = (bug_here(row)?, position, same(2), same(3), same(4), same(5), same(6), cpu);
            self.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", finding).map(drop)
        })
    }

    fn take_coverage(&self, shard: &Store, taken: &Taken) -> Result<()> {
        let numbers = shard.rows("SELECT id, name FROM units", [], |row| {
            Ok((row.get::<_, u32>(0)?, self.unit_number(row.get_ref(1)?.as_str()?)?))
        })?;
        let numbers: HashMap<u32, u32> = numbers.into_iter().collect();
        shard.each_row("SELECT position, calls, units FROM coverage", [], |row| {
            let Some(position) = taken.position(row.get(0)?) else { return Ok(()) };
            let units: Vec<_> = from_json::<Vec<u32>>(row, 2)?.iter().filter_map(|unit| numbers.get(unit)).collect();
            self.execute("INSERT INTO coverage VALUES (?, ?, ?)", (position, row.get::<_, i64>(1)?, to_json(&units)?))
                .map(drop)
        })
    }
}

/// The same for the same test in any campaign of one generator.
fn key(origin: &Origin) -> i64 {
    xxhash_rust::xxh3::xxh3_64(origin.name().as_bytes()) as i64
}
