//! Adds the results of other campaigns to a merged one. Each test counts once for a build, with all that any of them saw.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;

use super::{Build, Store, from_json, micros, time_at, to_json, verdict_at};
use crate::compilers::ConfigurationId;
use crate::oracle::Verdict;

/// What one shard added.
#[derive(Default)]
pub struct Taken {
    /// How many of its tests are new here.
    pub added: u64,
    /// The position in the shard, rising, and the one here: of each new test, and of each other that showed something.
    positions: Vec<(u64, u64)>,
    /// For each of the shard's bugs, the one here, and whether that had no program before.
    pub bugs: HashMap<String, (String, bool)>,
    /// The positions, in the shard and here, of the inconclusive programs to keep.
    pub doubts: Vec<(u64, u64)>,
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

    /// Call it within [`Store::atomically`]. Memory grows with the one shard, and not with all.
    pub fn take_from(&self, shard: &Store) -> Result<Taken> {
        // The programs' keys fall anywhere in their table.
        self.connection.pragma_update(None, "cache_size", -128 << 10)?;
        shard.consistently(|| {
            let (mut taken, ours, theirs) = (Taken::default(), self.builds()?, shard.builds()?);
            self.take_bugs(shard, &mut taken)?;
            for (place, build) in theirs.iter().enumerate() {
                // A campaign may go back to compilers that it has had before.
                let times_before = theirs[..place].iter().filter(|earlier| earlier.has_same_compilers(build)).count();
                match ours.iter().filter(|own| own.has_same_compilers(build)).nth(times_before) {
                    Some(own) => self.view(own.id),
                    None => self.insert_build(&Build { earlier: 0, ..build.clone() })?,
                }
                shard.view(build.id);
                self.take_build(shard, &mut taken)?;
            }
            self.view_latest()?;
            self.take_coverage(shard, &taken)?;
            self.set_known_bugs(&self.known_names()?.and(&shard.known_names()?))?;
            Ok(taken)
        })
    }

    /// From the shard's build in view, into the one in view here.
    fn take_build(&self, shard: &Store, taken: &mut Taken) -> Result<()> {
        let (placed, added_before) = (self.placed()?, taken.added);
        let (all, testing) = self.take_results(shard, taken)?;
        // The builds of a shard that is itself merged may take turns.
        taken.positions.sort_unstable();
        let (mut clock, theirs) = (self.clock()?, shard.clock()?);
        let share = (taken.added - added_before) as f64 / all.max(1) as f64;
        let earlier = micros(clock.searching()) - micros(theirs.searching().mul_f64(1.0 - share));
        self.take_findings(shard, taken, placed, earlier.max(0))?;
        self.take_doubts(shard, taken)?;
        shard.each_row("SELECT bug, fails FROM replays WHERE build = ?", [shard.viewed.get().0], |row| {
            self.add_replay(bug_here(taken, row)?, row.get(1)?)
        })?;
        let testing = clock.testing + testing;
        for ((_, own), (_, other)) in clock.steps_mut().into_iter().zip(theirs.steps()) {
            *own += other.mul_f64(share);
        }
        (clock.wall, clock.testing) = (clock.wall.max(theirs.wall), testing);
        self.set_clock(&clock)
    }

    /// Gives how many results the shard has, and the testing time of those that are new.
    fn take_results(&self, shard: &Store, taken: &mut Taken) -> Result<(u64, Duration)> {
        let mut is_new = self.connection.prepare_cached("INSERT OR IGNORE INTO merged VALUES (?, ?)")?;
        let mut program =
            self.connection.prepare_cached("INSERT INTO programs VALUES (?1 - 1, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let mut result =
            self.connection.prepare_cached("INSERT INTO results VALUES (?1, ?1 - 1, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let (mut position, mut all, mut testing) = (self.placed()?, 0, Duration::ZERO);
        let query = "SELECT position, origin, bytes, generating, counting, enriching, failure, vector, name,
                            verdict, reason, testing, confirming, steps, known, campaign_wall, ?, quote
                     FROM results JOIN programs ON id = program WHERE +build = ? ORDER BY position";
        let build = self.viewed.get().0;
        shard.each_row(query, [build, shard.viewed.get().0], |row| {
            all += 1;
            let test = xxhash_rust::xxh3::xxh3_64_with_seed(row.get_ref(8)?.as_bytes()?, u64::from(build) - 1) as i64;
            if is_new.execute((test, position + 1))? == 0 {
                if verdict_at(row, 9)? <= Verdict::Inconclusive {
                    taken.positions.push((row.get(0)?, self.take_worse_verdict(test, row)?));
                }
                return Ok(());
            }
            position += 1;
            for (statement, columns) in [(&mut program, 1..9), (&mut result, 9..18)] {
                let values = columns.map(|column| row.get_ref_unwrap(column));
                statement.execute(rusqlite::params_from_iter(
                    [ValueRef::Integer(position as i64)].into_iter().chain(values),
                ))?;
            }
            testing += time_at(row, 11)?;
            taken.added += 1;
            taken.positions.push((row.get(0)?, position));
            Ok(())
        })?;
        Ok((all, testing))
    }

    /// For a test that is here already, given the shard's row. Gives its position.
    fn take_worse_verdict(&self, test: i64, theirs: &rusqlite::Row<'_>) -> Result<u64> {
        let query = "SELECT position, verdict FROM merged JOIN results USING (position) WHERE test = ?";
        let here = self.rows(query, [test], |row| Ok((row.get(0)?, verdict_at(row, 1)?)))?.pop();
        let (position, verdict) = here.context("the campaign's database is damaged")?;
        if verdict_at(theirs, 9)? < verdict {
            let [verdict, reason, steps, known, quote] =
                [9, 10, 13, 14, 17].map(|column| theirs.get_ref_unwrap(column));
            let statement =
                "UPDATE results SET verdict = ?, reason = ?, steps = ?, known = ?, quote = ? WHERE position = ?";
            self.execute(statement, (verdict, reason, steps, known, quote, position))?;
        }
        Ok(position)
    }

    /// A bucket joins the one that its name leads to here, so merges and splits on either side hold.
    fn take_bugs(&self, shard: &Store, taken: &mut Taken) -> Result<()> {
        shard.each_row("SELECT id, kind, title FROM bugs", [], |row| {
            let id: String = row.get(0)?;
            let here = self.bug_of(&id)?;
            if here.is_none() {
                self.add_bug(&id, verdict_at(row, 1)?, row.get_ref(2)?.as_str()?)?;
            }
            let here = here.unwrap_or_else(|| id.clone());
            let is_first = self.rows("SELECT 1 FROM findings WHERE bug = ? LIMIT 1", [&here], |_| Ok(()))?.is_empty();
            taken.bugs.insert(id, (here, is_first));
            Ok(())
        })?;
        shard.each_row("SELECT bug, id, signature FROM signatures", [], |row| {
            let signature = (row.get_ref(1)?, row.get_ref(2)?, bug_here(taken, row)?);
            self.execute("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?)", signature).map(drop)
        })
    }

    /// The tests up to `placed` were here before, and may have the same finding in any bucket.
    fn take_findings(&self, shard: &Store, taken: &Taken, placed: u64, earlier_cpu: i64) -> Result<()> {
        shard.each_row("SELECT * FROM findings WHERE build = ?", [shard.viewed.get().0], |row| {
            let Some(position) = taken.position(row.get(1)?) else { return Ok(()) };
            let same = |column: usize| row.get_ref_unwrap(column);
            let query = "SELECT failing FROM findings WHERE position = ? AND signature = ?";
            let failing = |row: &rusqlite::Row<'_>| from_json::<Vec<ConfigurationId>>(row, 0);
            if position <= placed
                && let Some(mut failing) = self.rows(query, (position, same(2)), failing)?.pop()
            {
                let mut theirs: BTreeSet<ConfigurationId> = from_json(row, 3)?;
                theirs.retain(|id| !failing.contains(id));
                failing.extend(theirs);
                let statement = "UPDATE findings SET failing = ? WHERE position = ? AND signature = ?";
                return self.execute(statement, (to_json(&failing)?, position, same(2))).map(drop);
            }
            let cpu = earlier_cpu + row.get::<_, i64>(7)?;
            let finding = (
                bug_here(taken, row)?,
                position,
                same(2),
                same(3),
                same(4),
                same(5),
                same(6),
                cpu,
                self.viewed.get().0,
                same(9),
                same(10),
                same(11),
            );
            self.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", finding).map(drop)
        })
    }

    fn take_doubts(&self, shard: &Store, taken: &mut Taken) -> Result<()> {
        shard.each_row("SELECT position, reason FROM doubts WHERE build = ?", [shard.viewed.get().0], |row| {
            if let Some(here) = taken.position(row.get(0)?)
                && self.add_doubt(here, row.get_ref(1)?.as_str()?)?
            {
                taken.doubts.push((row.get(0)?, here));
            }
            Ok(())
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
            self.execute(
                "INSERT OR IGNORE INTO coverage VALUES (?, ?, ?)",
                (position, row.get_ref(1)?, to_json(&units)?),
            )
            .map(drop)
        })
    }
}

/// For a row of the shard's that starts with a bug's id.
fn bug_here<'a>(taken: &'a Taken, row: &rusqlite::Row<'_>) -> Result<&'a str> {
    Ok(&taken.bugs.get(row.get_ref(0)?.as_str()?).context("the campaign's database is damaged")?.0)
}
