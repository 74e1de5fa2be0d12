use std::path::PathBuf;

use anyhow::Result;

use super::{print, progress_bar, status, tell};
use crate::model::counted;
use crate::store::Store;
use crate::{campaign, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// A new folder, or one that was merged into before
    dir: PathBuf,
    /// The campaigns to join. They stay as they are, and may still be running
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let bar = progress_bar("Merging", arguments.shards.len());
    let added = campaign::merge(&arguments.dir, &arguments.shards, &|line| bar.suspend(|| tell(line)), &|| bar.inc(1))?;
    bar.finish_and_clear();
    tell(&format!("Added {}.", counted(added as usize, "new result")));
    let store = Store::open(&arguments.dir)?;
    report::write(&store, None)?;
    print(status::summary(&arguments.dir, &store.status()?))
}
