use std::path::PathBuf;

use anyhow::Result;

use super::flags::BuildFlag;
use super::tell;
use crate::display::counted;
use crate::files::OutputFolder;
use crate::suite::{self, Needs};

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    dir: PathBuf,
    /// The folder to write; an earlier export there is replaced
    suite: PathBuf,
    #[command(flatten)]
    build: BuildFlag,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (store, out) =
        (arguments.build.open(&arguments.dir)?, OutputFolder::open(&arguments.suite, "export", &suite::FILES)?);
    let suite = store.suite(Needs { texts: false, vectors: true, coverage: true, ..Needs::OUTCOMES })?;
    out.write(|drafts| suite::write(&suite, drafts))?;
    let (tests, faults) = (counted(suite.len(), "test"), counted(suite.faults.names.len(), "fault"));
    tell(&format!("Wrote {tests} and {faults} to {}.", arguments.suite.display()));
    Ok(())
}
