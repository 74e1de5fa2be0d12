//! A campaign on disk: one SQLite file in a folder that one writer holds at a time.

mod bugs;
mod coverage;
mod folder;
mod journal;
mod merge;
mod replay;
mod status;
mod totals;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::model::Verdict;
use crate::toolchain::Toolchain;

pub use bugs::Member;
pub use folder::Folder;
pub use journal::{Generated, Queued, Tested};
pub use merge::Taken;
pub use replay::Record;
pub use status::{Bug, Status};
pub use totals::Totals;

const DATABASE: &str = "campaign.db";
/// The one at place n takes format n to format n + 1.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

/// What a campaign was started with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// Everything that must not change on resuming, by the name that an error message calls it.
    pub identity: BTreeMap<String, String>,
    pub config: Config,
    pub toolchain: Toolchain,
    /// The names of the vectors' columns.
    pub columns: Vec<String>,
}

/// The time spent over all runs. All but `wall` are CPU time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    pub wall: Duration,
    pub generating: Duration,
    pub ordering: Duration,
    pub testing: Duration,
    pub confirming: Duration,
    pub triage: Duration,
    pub coverage: Duration,
}

impl Clock {
    /// What counts in the time to a bug.
    pub fn searching(&self) -> Duration {
        self.generating + self.ordering + self.testing
    }

    pub fn cpu(&self) -> Duration {
        self.searching() + self.confirming + self.triage + self.coverage
    }
}

pub struct Store {
    connection: Connection,
    folder: PathBuf,
}

fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn from_json<Value: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> Result<Value> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).context("the campaign's database is damaged")
}

fn micros(time: Duration) -> i64 {
    time.as_micros() as i64
}

fn time_at(row: &rusqlite::Row<'_>, column: usize) -> Result<Duration> {
    Ok(Duration::from_micros(row.get(column)?))
}

fn verdict_at(row: &rusqlite::Row<'_>, column: usize) -> Result<Verdict> {
    let name = row.get_ref(column)?.as_str()?;
    Verdict::ALL.into_iter().find(|verdict| verdict.name() == name).context("the campaign's database is damaged")
}

impl Store {
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
    }

    /// The database appears whole or not at all.
    pub fn create(folder: &Folder, setup: &Setup, is_merged: bool) -> Result<Self> {
        let draft = folder.scratch().join(DATABASE);
        let mut store = Self { connection: Connection::open(&draft)?, folder: folder.path().into() };
        store.migrate()?;
        store.put("setup", setup)?;
        store.put("merged", &is_merged)?;
        drop(store);
        std::fs::rename(draft, folder.path().join(DATABASE))?;
        Self::open(folder.path())
    }

    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(Self::exists(folder), "{} holds no campaign: start one with `firstbug run`", folder.display());
        let open = || -> Result<Self> {
            // Writable, as the first to open it after a kill must roll back. The journal is SQLite's default, as
            // write-ahead logging does not work on a network file system.
            let connection = Connection::open_with_flags(folder.join(DATABASE), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(Duration::from_secs(600))?;
            // The temporary folder may be small.
            connection.pragma_update(None, "temp_store", "memory")?;
            let mut store = Self { connection, folder: folder.into() };
            store.migrate()?;
            Ok(store)
        };
        open().with_context(|| format!("cannot open the campaign in {}", folder.display()))
    }

    fn migrate(&mut self) -> Result<()> {
        let format: usize = self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(format <= MIGRATIONS.len(), "a newer firstbug wrote it (format {format}): upgrade firstbug");
        for (from, migration) in MIGRATIONS.iter().enumerate().skip(format) {
            let transaction = self.connection.transaction()?;
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", from + 1)?;
            transaction.commit()?;
        }
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn bug_folder(&self, bug: &str) -> PathBuf {
        self.folder.join("bugs").join(bug)
    }

    /// Stores all that `change` does, or none of it.
    pub fn atomically<Done>(&self, change: impl FnOnce() -> Result<Done>) -> Result<Done> {
        let behaviour = rusqlite::TransactionBehavior::Immediate;
        let transaction = rusqlite::Transaction::new_unchecked(&self.connection, behaviour)?;
        let done = change()?;
        transaction.commit()?;
        Ok(done)
    }

    /// Reads one state of a campaign that may be running.
    pub fn consistently<Done>(&self, read: impl FnOnce() -> Result<Done>) -> Result<Done> {
        let _snapshot = self.connection.is_autocommit().then(|| self.connection.unchecked_transaction()).transpose()?;
        read()
    }

    fn each_row(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        mut visit: impl FnMut(&rusqlite::Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(query)?;
        let mut rows = statement.query(parameters)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    fn rows<Item>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl Fn(&rusqlite::Row<'_>) -> Result<Item>,
    ) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        self.each_row(query, parameters, |row| read(row).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn execute(&self, statement: &str, parameters: impl rusqlite::Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(parameters)?)
    }

    fn get<Value: DeserializeOwned>(&self, key: &str) -> Result<Option<Value>> {
        let value =
            self.connection.query_row("SELECT value FROM meta WHERE key = ?", [key], |row| Ok(from_json(row, 0)));
        value.optional()?.transpose()
    }

    fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, to_json(value)?)).map(drop)
    }

    pub fn setup(&self) -> Result<Setup> {
        self.get("setup")?.context("the campaign's database has no settings")
    }

    pub fn clock(&self) -> Result<Clock> {
        Ok(self.get("clock")?.unwrap_or_default())
    }

    /// Adds time that was spent outside `run`.
    pub fn charge(&self, add: impl FnOnce(&mut Clock)) -> Result<()> {
        let mut clock = self.clock()?;
        add(&mut clock);
        self.set_clock(&clock)
    }

    pub fn set_clock(&self, clock: &Clock) -> Result<()> {
        self.put("clock", clock)
    }
}
