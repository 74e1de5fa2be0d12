//! Reads files as people save them, and writes only over files that firstbug wrote.

pub mod csv;
mod output;

use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use output::{OutputFolder, ensure_replaceable, replace};

/// A text file in UTF-8, or in whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed && !text.contains('\0'), "{} is not UTF-8 text: save it as UTF-8", path.display());
    Ok(text.into_owned())
}

pub fn content_hash(path: &Path) -> std::io::Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    std::io::copy(&mut std::fs::File::open(path)?, &mut hasher)?;
    Ok(hasher.digest())
}

/// Copies all that is below `from`, but for the entries with a name in `except`.
pub fn copy_folder(from: &Path, to: &Path, except: &[&str]) -> Result<()> {
    let is_wanted = |entry: &walkdir::DirEntry| except.iter().all(|name| entry.file_name() != *name);
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let place = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(place)?
        } else {
            std::fs::copy(entry.path(), place).map(drop)?
        }
    }
    Ok(())
}
