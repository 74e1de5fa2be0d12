//! Brings a campaign's database to the present format. A released step never changes.

mod format_2;

use anyhow::{Result, ensure};
use rusqlite::{Connection, Transaction, TransactionBehavior};

/// The one at place n takes format n to format n + 1.
const STEPS: [fn(&Connection) -> Result<()>; 2] =
    [|database| Ok(database.execute_batch(include_str!("format-1.sql"))?), format_2::migrate];

fn format(database: &Connection) -> Result<usize> {
    let format = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(format <= STEPS.len(), "a newer firstbug wrote it (format {format}): upgrade firstbug");
    Ok(format)
}

pub fn is_needed(database: &Connection) -> Result<bool> {
    Ok(format(database)? < STEPS.len())
}

/// In one transaction and with no other file touched, so a kill leaves the old format whole.
pub fn migrate(database: &Connection) -> Result<()> {
    let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
    STEPS[format(database)?..].iter().try_for_each(|step| step(database))?;
    database.pragma_update(None, "user_version", STEPS.len())?;
    Ok(transaction.commit()?)
}
