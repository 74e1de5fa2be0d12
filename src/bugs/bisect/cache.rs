//! The compilers that bisections have built, kept for the next bug within a size limit.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

/// Written last, and again at each use. A build without it was cut short.
const COMPLETE: &str = ".complete";

pub struct Cache {
    pub folder: PathBuf,
    pub most_bytes: u64,
}

fn size_of(build: &Path) -> u64 {
    WalkDir::new(build).into_iter().flatten().filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}

impl Cache {
    /// The build of this name, which `make` installs into an empty folder if it is not here. `None` if that fails. It
    /// is made where it stays, as compilers remember where they were installed.
    pub fn get(&self, name: &str, make: impl FnOnce(&Path) -> Result<bool>) -> Result<Option<PathBuf>> {
        let build = self.folder.join(name);
        if !build.join(COMPLETE).exists() {
            let _ = fs::remove_dir_all(&build);
            fs::create_dir_all(&build)?;
            if !make(&build)? {
                return Ok(fs::remove_dir_all(&build).map(|()| None)?);
            }
        }
        fs::write(build.join(COMPLETE), name)?;
        Ok(Some(build))
    }

    /// Removes the builds that were used longest ago, until the rest fit.
    pub fn trim(&self) -> Result<()> {
        let last_use = |build: &PathBuf| build.join(COMPLETE).metadata().and_then(|file| file.modified()).ok();
        let mut builds: Vec<PathBuf> = self.folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
        builds.sort_by_cached_key(last_use);
        let mut bytes = 0;
        for build in builds.iter().rev() {
            bytes += size_of(build);
            if bytes > self.most_bytes || last_use(build).is_none() {
                fs::remove_dir_all(build)?;
            }
        }
        Ok(())
    }
}
