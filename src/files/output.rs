//! Writes results whole, and never over a file of the user's.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::content_hash;

/// A reader sees the old file or the new one, whole. The draft is made in `drafts`, or else beside the file.
pub fn replace(path: &Path, content: &[u8], drafts: Option<&Path>) -> Result<()> {
    let write = || -> Result<()> {
        let folder = std::path::absolute(path)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        // A device or a pipe is written to, and never replaced.
        if path.symlink_metadata().is_ok_and(|file| !file.is_file()) {
            return Ok(fs::write(path, content)?);
        }
        let readable = PermissionsExt::from_mode(0o666);
        let mut draft = tempfile::Builder::new().permissions(readable).tempfile_in(drafts.unwrap_or(&folder))?;
        draft.write_all(content)?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses a file that has content, unless `mark` near its start shows it to be one of ours.
pub fn ensure_replaceable(path: &Path, mark: &str) -> Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        let read = fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    ensure!(
        start.is_empty() || memchr::memmem::find(&start, mark.as_bytes()).is_some(),
        "firstbug did not write {}, and will not overwrite it: move it away, or name another place",
        path.display()
    );
    Ok(())
}

/// A folder that one command writes its results into. A hidden list there has the hash of each file that the command
/// wrote, and only a file that still has that hash is ever replaced or removed.
pub struct OutputFolder {
    path: PathBuf,
    list: PathBuf,
    /// Each file's name within the folder, and its hash.
    written: BTreeSet<(String, u64)>,
}

impl OutputFolder {
    /// Refuses the folder at once if one of the `planned` files is in the way.
    pub fn open<Name: AsRef<str>>(path: &Path, command: &str, planned: &[Name]) -> Result<Self> {
        let list = path.join(format!(".firstbug-{command}"));
        let entry = |line: &str| {
            let (hash, name) = line.split_once(' ')?;
            let stays_inside = Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)));
            stays_inside.then_some((name.to_owned(), u64::from_str_radix(hash, 16).ok()?))
        };
        let written = fs::read_to_string(&list).unwrap_or_default().lines().filter_map(entry).collect();
        let folder = Self { path: path.into(), list, written };
        planned.iter().try_for_each(|name| folder.ensure_free(name.as_ref()))?;
        Ok(folder)
    }

    fn is_ours(&self, name: &str) -> bool {
        content_hash(&self.path.join(name)).is_ok_and(|hash| self.written.contains(&(name.into(), hash)))
    }

    fn ensure_free(&self, name: &str) -> Result<()> {
        let file = self.path.join(name);
        ensure!(
            file.symlink_metadata().is_err() || self.is_ours(name),
            "{} is not as this command wrote it, and will not be overwritten: move it away, or name a new or empty folder",
            file.display()
        );
        Ok(())
    }

    /// `fill` writes into an empty folder. Its files then replace all that the command wrote here before.
    pub fn write<Done>(self, fill: impl FnOnce(&Path) -> Result<Done>) -> Result<Done> {
        let cannot_write = || format!("cannot write to {}", self.path.display());
        let drafts = fs::create_dir_all(&self.path).and_then(|()| TempDir::with_prefix_in(".draft", &self.path));
        let drafts = drafts.with_context(cannot_write)?;
        let done = fill(drafts.path())?;
        let mut new = BTreeSet::new();
        for entry in WalkDir::new(&drafts) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&drafts)?.to_string_lossy().into_owned();
                let hash = content_hash(entry.path())?;
                // The same content loses nothing, whoever wrote it.
                if content_hash(&self.path.join(&name)).ok() != Some(hash) {
                    self.ensure_free(&name)?;
                }
                new.insert((name, hash));
            }
        }
        self.install(drafts.path(), &new).with_context(cannot_write)?;
        Ok(done)
    }

    fn install(&self, drafts: &Path, new: &BTreeSet<(String, u64)>) -> Result<()> {
        let write_list = |files: &BTreeSet<(String, u64)>| {
            let lines: String = files.iter().map(|(name, hash)| format!("{hash:016x} {name}\n")).collect();
            replace(&self.list, lines.as_bytes(), Some(drafts))
        };
        // Until every file is in place, either version of it is ours.
        write_list(&(&self.written | new))?;
        for (name, _) in &self.written {
            if !drafts.join(name).exists() && self.is_ours(name) {
                fs::remove_file(self.path.join(name))?;
            }
        }
        for (name, _) in new {
            fs::create_dir_all(self.path.join(name).with_file_name(""))?;
            fs::rename(drafts.join(name), self.path.join(name))?;
        }
        write_list(new)
    }
}
