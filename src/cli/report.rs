use std::path::PathBuf;

use anyhow::Result;

use super::flags::ViewFlags;
use super::print;
use crate::bugs::read_known_bugs;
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
    #[command(flatten)]
    view: ViewFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.view.load()?;
    let store = Store::open(&arguments.dir)?.with_known_bugs(read_known_bugs(&config)?);
    report::write(&store, arguments.junit.or(config.junit).as_deref(), None)?;
    print(format!("{}\n", arguments.dir.join(report::PAGE).display()))
}
