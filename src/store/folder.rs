//! The right to write to a campaign's folder.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Store;
use crate::config::CAMPAIGN_LOCK;
use crate::process::scratch;

/// The kernel drops the lock however the process ends.
pub struct Folder {
    path: PathBuf,
    /// Where jobs run: the folder's own scratch folder, or the user's choice.
    workspace: PathBuf,
    made_here: bool,
    _lock: File,
}

/// Held for as long as the file is open.
pub(super) fn lock(folder: &Path) -> Result<File> {
    let lock = File::options().create(true).append(true).open(folder.join(CAMPAIGN_LOCK));
    let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => {
            bail!("another firstbug is already running in {}: wait for it, or name another folder", folder.display())
        }
        Err(TryLockError::Error(error)) => Err(error).context(format!("cannot lock {}", folder.display())),
    }
}

impl Folder {
    /// Makes the folder if need be. One that holds anything but a campaign is refused.
    pub fn claim(path: &Path, scratch: Option<&Path>) -> Result<Self> {
        let made_here = !path.exists();
        fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))?;
        let is_empty = fs::read_dir(path)?.flatten().all(|entry| entry.file_name() == "lost+found");
        ensure!(
            is_empty || path.join(CAMPAIGN_LOCK).exists() || Store::exists(path),
            "{} holds other files and no campaign: name a new or empty folder",
            path.display()
        );
        let lock = lock(path)?;
        let own = path.canonicalize()?.join("scratch");
        // The same name on every start, so that what a killed run left is found.
        let elsewhere = |scratch: &Path| {
            scratch.join(format!("firstbug-{:016x}", xxhash_rust::xxh3::xxh3_64(own.as_os_str().as_encoded_bytes())))
        };
        let fallback = (!scratch::lets_programs_run(path)).then(scratch::temporary_folder);
        let workspace = scratch.or(fallback.as_deref()).map_or_else(|| own.clone(), elsewhere);
        let folder = Self { path: path.into(), workspace, made_here, _lock: lock };
        folder.clear_scratch();
        for scratch in [&own, &folder.workspace] {
            fs::create_dir_all(scratch).with_context(|| format!("cannot make the folder {}", scratch.display()))?;
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// On the campaign's own file system, for drafts that are renamed into place.
    pub fn scratch(&self) -> PathBuf {
        self.path.join("scratch")
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    fn clear_scratch(&self) {
        // The helpers of a killed run may be removing their parts at the same moment.
        let _ = fs::remove_dir_all(self.scratch());
        let _ = fs::remove_dir_all(&self.workspace);
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.clear_scratch();
        // A start that failed leaves nothing behind.
        if !Store::exists(&self.path) {
            let _ = fs::remove_file(self.path.join(CAMPAIGN_LOCK));
            if self.made_here {
                let _ = fs::remove_dir(&self.path);
            }
        }
    }
}
