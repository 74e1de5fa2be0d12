use std::path::PathBuf;

use anyhow::Result;

use super::flags::ViewFlags;
use super::{print, progress_bar, status, tell};
use crate::bugs::read_known_bugs;
use crate::display::counted;
use crate::store::Folder;
use crate::{campaign, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// A new folder, or one that was merged into before
    dir: PathBuf,
    /// The campaigns to join. They stay as they are, and may still be running
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// Also write JUnit XML here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.view.load()?;
    let (known, junit) = (read_known_bugs(&config)?, arguments.junit.or(config.junit));
    junit.as_deref().map_or(Ok(()), report::ensure_junit_has_room)?;
    let (folder, bar) = (Folder::claim(&arguments.dir, None)?, progress_bar("Merging", arguments.shards.len()));
    let (store, added) =
        campaign::merge(&folder, &arguments.shards, &|line| bar.suspend(|| tell(line)), &|| bar.inc(1))?;
    bar.finish_and_clear();
    tell(&format!("Added {}.", counted(added as usize, "new result")));
    known.map_or(Ok(()), |known| store.set_known_bugs(&known))?;
    print(status::summary(&arguments.dir, &report::write(&store, junit.as_deref(), Some(&folder.scratch()))?))
}
