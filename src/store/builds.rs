//! The builds of a campaign's compilers, and which of them the store reads and writes.

use std::time::SystemTime;

use anyhow::{Context, Result};

use super::{Clock, Store, from_json, micros, to_json};
use crate::compilers::{BuildId, ContentsHash, Toolchain};
use crate::display::counted;

/// The campaign's compilers, as they were at one time.
#[derive(Clone)]
pub struct Build {
    pub id: BuildId,
    /// Its place among the campaign's builds, from 1.
    pub number: usize,
    pub toolchain: Toolchain,
    /// Not known of a campaign that was started in format 1.
    pub contents: Option<ContentsHash>,
    pub started: SystemTime,
    /// The positions that earlier builds took. Its own come after them.
    pub earlier: u64,
}

impl Build {
    pub fn first(toolchain: Toolchain, contents: ContentsHash) -> Self {
        Self { id: BuildId(1), number: 1, toolchain, contents: Some(contents), started: SystemTime::now(), earlier: 0 }
    }

    pub fn has_same_compilers(&self, other: &Self) -> bool {
        match (&self.contents, &other.contents) {
            (Some(one), Some(other)) => one == other,
            _ => self.toolchain.versions() == other.toolchain.versions(),
        }
    }
}

impl Store {
    /// The earliest first.
    pub(super) fn build_ids(&self) -> Result<Vec<BuildId>> {
        self.rows("SELECT id FROM builds ORDER BY started, id", [], |row| Ok(BuildId(row.get(0)?)))
    }

    pub fn builds(&self) -> Result<Vec<Build>> {
        self.build_ids()?.into_iter().map(|id| self.build_with(id)).collect()
    }

    /// The one in view.
    pub fn build(&self) -> Result<Build> {
        self.build_with(self.viewed.get())
    }

    fn build_with(&self, id: BuildId) -> Result<Build> {
        let number = self.build_ids()?.iter().take_while(|earlier| **earlier != id).count() + 1;
        let build = |row: &rusqlite::Row<'_>| {
            let (toolchain, contents) = (from_json(row, 0)?, from_json(row, 1)?);
            let started = SystemTime::UNIX_EPOCH + super::time_at(row, 2)?;
            Ok(Build { id, number, toolchain, contents, started, earlier: row.get(3)? })
        };
        let found =
            self.rows("SELECT toolchain, contents, started, earlier FROM builds WHERE id = ?", [id.0], build)?.pop();
        found.context("the campaign's database has no compilers")
    }

    /// Results, times and the bugs' states are those of the build in view, which at first is the latest.
    pub fn view(&self, id: BuildId) {
        self.viewed.set(id);
    }

    pub fn view_latest(&self) -> Result<()> {
        self.build_ids()?.last().into_iter().for_each(|latest| self.view(*latest));
        Ok(())
    }

    /// The build with this number, or else the latest that has results.
    pub fn viewing(self, number: Option<usize>) -> Result<Self> {
        let ids = self.build_ids()?;
        let has_results = |id: &&BuildId| {
            let found = self.rows("SELECT 1 FROM results WHERE build = ? LIMIT 1", [id.0], |_| Ok(()));
            found.is_ok_and(|rows| !rows.is_empty())
        };
        let id = number
            .map_or_else(|| ids.iter().rfind(has_results).or(ids.last()), |number| ids.get(number.wrapping_sub(1)));
        let builds = counted(ids.len(), "build");
        self.view(
            *id.with_context(|| format!("the campaign has {builds}: give --build a number from 1 to {}", ids.len()))?,
        );
        Ok(self)
    }

    /// Stores it under a new id, and brings it into view.
    pub(super) fn insert_build(&self, build: &Build) -> Result<()> {
        let started = micros(build.started.duration_since(SystemTime::UNIX_EPOCH)?);
        let row = (to_json(&build.toolchain)?, to_json(&build.contents)?, started, build.earlier);
        self.execute("INSERT INTO builds VALUES (NULL, ?, ?, ?, ?, '{}')", row)?;
        self.view(BuildId(self.connection.last_insert_rowid().try_into()?));
        Ok(())
    }

    /// Goes on with these compilers: in the latest build if they are its own, and else in a new one.
    pub fn go_on_with(&self, probed: Build) -> Result<()> {
        let latest = self.build()?;
        if latest.has_same_compilers(&probed) {
            let row = (to_json(&probed.toolchain)?, to_json(&probed.contents)?, latest.id.0);
            let statement =
                "UPDATE builds SET toolchain = ?1, contents = ?2 WHERE id = ?3 AND (toolchain, contents) != (?1, ?2)";
            return self.execute(statement, row).map(drop);
        }
        self.atomically(|| {
            // What was waiting to run belongs to no result.
            let earlier = self.placed()?;
            self.execute("DELETE FROM queue", [])?;
            self.execute("DELETE FROM programs WHERE id >= ?", [earlier])?;
            // The machine's clock may have been put back.
            self.insert_build(&Build { earlier, started: probed.started.max(latest.started), ..probed })
        })
    }

    pub fn clock(&self) -> Result<Clock> {
        let clock =
            self.rows("SELECT clock FROM builds WHERE id = ?", [self.viewed.get().0], |row| from_json(row, 0))?.pop();
        Ok(clock.unwrap_or_default())
    }

    pub fn set_clock(&self, clock: &Clock) -> Result<()> {
        self.execute("UPDATE builds SET clock = ? WHERE id = ?", (to_json(clock)?, self.viewed.get().0)).map(drop)
    }

    /// Adds time that was spent outside `run`.
    pub fn charge(&self, add: impl FnOnce(&mut Clock)) -> Result<()> {
        let mut clock = self.clock()?;
        add(&mut clock);
        self.set_clock(&clock)
    }
}
