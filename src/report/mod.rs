//! Pages, tables and plots for people to read, and JUnit XML for their CI.

mod document;
mod health;
mod html;
mod junit;
pub mod plot;
mod summary;
mod table;

use std::path::Path;

use anyhow::Result;

use crate::files::{ensure_replaceable, replace};
use crate::store::{Status, Store};

pub use document::{Block, Document};
pub use table::{Cell, Table};

pub const PAGE: &str = "report.html";

/// Writes the campaign's page, and its JUnit XML if that is asked for, and gives the status that they show. The campaign
/// may be running. `drafts` is a folder on its file system that is cleared after a kill.
pub fn write(store: &Store, junit: Option<&Path>, drafts: Option<&Path>) -> Result<Status> {
    let (status, build, page) = store.consistently(|| {
        let (status, build) = (store.status()?, store.build()?);
        let page = summary::page(store, &status, &store.setup()?, &build)?;
        Ok((status, build, page))
    })?;
    replace(&store.folder().join(PAGE), page.as_bytes(), drafts)?;
    junit.map_or(Ok(()), |path| write_junit(path, &junit::xml(&status, &build.toolchain)?))?;
    Ok(status)
}

/// For a campaign that could not run, so that CI does not show an earlier result.
pub fn write_junit_error(path: &Path, error: &anyhow::Error) -> Result<()> {
    write_junit(path, &junit::xml_of_error(&format!("{error:#}"))?)
}

/// Refuses a path that has a file of the user's.
pub fn ensure_junit_has_room(path: &Path) -> Result<()> {
    ensure_replaceable(path, r#"<testsuites name="firstbug""#)
}

fn write_junit(path: &Path, xml: &str) -> Result<()> {
    ensure_junit_has_room(path)?;
    replace(path, xml.as_bytes(), None)
}
