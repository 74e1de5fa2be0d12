//! Creates and opens a campaign's database, in any released format.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::backup::Backup;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::{Build, Folder, Setup, Store, folder, migration};
use crate::compilers::BuildId;

const DATABASE: &str = "campaign.db";

impl Store {
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
    }

    fn new(connection: Connection, folder: &Path) -> Self {
        Self { connection, folder: folder.into(), viewed: BuildId(1).into(), known_bugs: None }
    }

    /// The database appears whole or not at all. One with no `first` build is for merging others into.
    pub fn create(folder: &Folder, setup: &Setup, first: Option<&Build>) -> Result<Self> {
        let draft = folder.scratch().join(DATABASE);
        let store = Self::new(Connection::open(&draft)?, folder.path());
        migration::migrate(&store.connection)?;
        store.atomically(|| {
            store.set_setup(setup)?;
            first.map_or(Ok(()), |build| store.insert_build(build))?;
            store.put("merged", &first.is_none())
        })?;
        drop(store);
        std::fs::rename(draft, folder.path().join(DATABASE))?;
        Self::open_claimed(folder)
    }

    /// Claims a campaign that exists. Its jobs run in `scratch`, or else where it was told to run them.
    pub fn claim(path: &Path, scratch: Option<&Path>) -> Result<(Folder, Self)> {
        let stored = Self::open(path)?.setup()?.config.scratch;
        let folder = Folder::claim(path, scratch.or(stored.as_deref()))?;
        Self::open_claimed(&folder).map(|store| (folder, store))
    }

    /// For writing. An older format is migrated.
    pub fn open_claimed(folder: &Folder) -> Result<Self> {
        Self::open_with(folder.path(), |database| migration::migrate(&database).map(|()| database))
    }

    /// For reading. An older format is migrated too, unless an older firstbug may still be writing to it.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_with(folder, |database| match folder::lock(folder) {
            Ok(_lock) if !database.is_readonly(MAIN_DB)? => migration::migrate(&database).map(|()| database),
            _ => migrated_copy(&database),
        })
    }

    /// For reading a campaign that must stay as it is.
    pub fn open_untouched(folder: &Path) -> Result<Self> {
        Self::open_with(folder, |database| migrated_copy(&database))
    }

    fn open_with(folder: &Path, migrate: impl FnOnce(Connection) -> Result<Connection>) -> Result<Self> {
        ensure!(Self::exists(folder), "{} holds no campaign: start one with `firstbug run`", folder.display());
        let open = || -> Result<Self> {
            // Writable, as the first to open it after a kill must roll back. The journal is SQLite's default, as
            // write-ahead logging does not work on a network file system.
            let mut connection = Connection::open_with_flags(folder.join(DATABASE), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(Duration::from_secs(600))?;
            if migration::is_needed(&connection)? {
                connection = migrate(connection)?;
            }
            // The temporary folder may be small.
            connection.pragma_update(None, "temp_store", "memory")?;
            let store = Self::new(connection, folder);
            store.view_latest().map(|()| store)
        };
        open().with_context(|| format!("cannot open the campaign in {}", folder.display()))
    }
}

/// It lasts as long as its connection, so it refuses changes.
fn migrated_copy(database: &Connection) -> Result<Connection> {
    let mut copy = Connection::open("")?;
    Backup::new(database, &mut copy)?.run_to_completion(i32::MAX, Duration::from_millis(10), None)?;
    migration::migrate(&copy)?;
    copy.pragma_update(None, "query_only", true)?;
    Ok(copy)
}
