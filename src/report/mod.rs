//! Pages, tables and plots for people to read, and JUnit XML for their CI.

mod document;
mod health;
mod html;
mod junit;
mod morning;
pub mod plot;
mod table;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::store::Store;

pub use document::{Block, Document};
pub use table::{Cell, Table};

pub const PAGE: &str = "report.html";

/// Writes the campaign's page, and its JUnit XML if that is asked for. The campaign may be running.
pub fn write(store: &Store, junit: Option<&Path>) -> Result<()> {
    let (status, setup, page) = store.consistently(|| {
        let (status, setup) = (store.status()?, store.setup()?);
        let page = morning::page(store, &status, &setup)?;
        Ok((status, setup, page))
    })?;
    replace(&store.folder().join(PAGE), &page)?;
    junit.map_or(Ok(()), |path| replace(path, &junit::xml(&status, &setup)?))
}

/// A reader sees the old file or the new one, whole.
fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        let folder = std::path::absolute(path)?.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        // A device or a pipe is written to, and never replaced.
        if path.symlink_metadata().is_ok_and(|file| !file.is_file()) {
            return Ok(std::fs::write(path, text)?);
        }
        // A running campaign clears its scratch folder, so a kill leaves no draft behind.
        let place = Some(folder.join("scratch")).filter(|_| Store::exists(&folder)).filter(|place| place.is_dir());
        let mut draft = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(place.unwrap_or(folder))?;
        draft.write_all(text.as_bytes())?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
