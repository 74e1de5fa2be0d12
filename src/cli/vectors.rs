use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::flags::{SettingFlags, use_cores};
use super::{print, source};
use crate::config::Features;
use crate::generate::c_files;
use crate::suite::{self, Needs};

#[derive(clap::Args)]
pub struct Arguments {
    /// C files, or folders to search for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// What to count [default: plain]
    #[arg(long, ignore_case = true)]
    features: Option<Features>,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config =
        arguments.settings.load(|config| config.order.features = arguments.features.or(config.order.features))?;
    use_cores(&config)?;
    let mut paths = Vec::new();
    for path in arguments.paths {
        if path.is_dir() {
            paths.extend(c_files(&path)?.iter().map(|name| path.join(name)));
        } else {
            paths.push(path);
        }
    }
    let mut seen = HashSet::new();
    let mut files: Vec<_> = paths.into_iter().map(|path| (path.clone(), path.to_string_lossy().into_owned())).collect();
    files.retain(|(_, name)| seen.insert(name.clone()));
    let mut csv = Vec::new();
    suite::write_vectors(&source::of_files(&files, Needs::VECTORS, config.order.features)?, &mut csv)?;
    print(csv)
}
