use std::path::PathBuf;

use anyhow::Result;

use super::print;
use crate::report;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    #[arg(default_value = "firstbug-out")]
    dir: PathBuf,
    /// Also write JUnit XML here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    report::write(&Store::open(&arguments.dir)?, arguments.junit.as_deref())?;
    print(format!("{}\n", arguments.dir.join(report::PAGE).display()))
}
