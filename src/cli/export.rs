use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::tell;
use crate::model::counted;
use crate::store::Store;
use crate::suite::{self, Needs};

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    dir: PathBuf,
    /// The folder to write; an earlier export there is replaced
    suite: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let suite =
        Store::open(&arguments.dir)?.suite(Needs { texts: false, vectors: true, coverage: true, ..Needs::OUTCOMES })?;
    ensure!(
        !suite.coverage.names.is_empty() || !arguments.suite.join("coverage.csv").exists(),
        "{} holds the coverage.csv of another suite: remove it, or name a new folder",
        arguments.suite.display()
    );
    suite::write(&suite, &arguments.suite)?;
    let (tests, faults) = (counted(suite.len(), "test"), counted(suite.faults.names.len(), "fault"));
    tell(&format!("Wrote {tests} and {faults} to {}.", arguments.suite.display()));
    Ok(())
}
