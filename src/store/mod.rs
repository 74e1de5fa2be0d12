//! A campaign on disk: one SQLite file in a folder that one writer holds at a time.

mod bugs;
mod builds;
mod clock;
mod coverage;
mod examples;
mod folder;
mod history;
mod journal;
mod merge;
mod migration;
mod open;
mod replay;
mod status;
mod totals;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::case::Origin;
use crate::compilers::BuildId;
use crate::config::Config;
use crate::generate::Identity;
use crate::oracle::{KnownBugs, Reason, Verdict};

pub use bugs::Member;
pub use builds::Build;
pub use clock::Clock;
pub use examples::{EXAMPLES_OF_A_BUG, Examples};
pub use folder::Folder;
pub use history::{Bug, BugState};
pub use journal::{Generated, Queued, Tested};
pub use merge::Taken;
pub use replay::Record;
pub use status::Status;
pub use totals::Totals;

/// What a campaign was started with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub identity: Identity,
    pub config: Config,
    /// The names of the vectors' columns.
    pub columns: Vec<String>,
    /// How many programs its generator has, if they have an end and that is known.
    pub size: Option<u64>,
}

pub struct Store {
    connection: Connection,
    folder: PathBuf,
    viewed: Cell<BuildId>,
    /// In place of the stored ones, for one command.
    known_bugs: Option<KnownBugs>,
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

/// From the column `origin` and the column `name` after it.
fn origin_at(row: &rusqlite::Row<'_>, column: usize) -> Result<Origin> {
    Ok(Origin { name: row.get(column + 1)?, ..from_json(row, column)? })
}

/// From the column `reason` and the column `quote` after it.
fn reason_at(row: &rusqlite::Row<'_>, column: usize) -> Result<Option<Reason>> {
    let quote = row.get(column + 1)?;
    Ok(row.get::<_, Option<String>>(column)?.map(|summary| Reason { summary, quote }))
}

impl Store {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn bug_folder(&self, bug: &str) -> PathBuf {
        self.folder.join("bugs").join(bug)
    }

    pub fn examples(&self, bug: &str) -> Examples {
        Examples::of_bug(&self.bug_folder(bug))
    }

    pub fn inconclusive(&self) -> Examples {
        Examples::new(self.folder.join("inconclusive"))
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

    pub fn set_setup(&self, setup: &Setup) -> Result<()> {
        self.put("setup", setup)
    }
}
