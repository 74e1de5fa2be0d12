//! Looks for Csmith and its headers on this machine.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::config::CsmithSettings;

pub fn program(settings: &CsmithSettings) -> Option<PathBuf> {
    let at_home = || which::which(PathBuf::from(std::env::var_os("CSMITH_HOME")?).join("src/csmith")).ok();
    let found = match &settings.path {
        Some(path) => which::which(path).ok(),
        None => which::which("csmith").ok().or_else(at_home),
    };
    std::path::absolute(found?).ok()
}

/// The folder of `csmith.h`: beside the program, in a source tree, or the system's.
pub fn include(settings: &CsmithSettings) -> Result<Option<PathBuf>> {
    if let Some(folder) = &settings.include {
        ensure!(folder.join("csmith.h").is_file(), "csmith.include is {}, which has no csmith.h", folder.display());
        return Ok(Some(std::path::absolute(folder)?));
    }
    let prefix = program(settings).and_then(|program| Some(program.canonicalize().ok()?.parent()?.parent()?.into()));
    let prefixes = prefix.into_iter().chain(std::env::var_os("CSMITH_HOME").map(PathBuf::from));
    let mut folders = prefixes.chain(["/usr/local".into(), "/usr".into()]).flat_map(|prefix: PathBuf| {
        ["include/csmith", "include/csmith-2.3.0", "include/csmith-2.4.0", "include", "runtime"]
            .map(|end| prefix.join(end))
    });
    Ok(folders.find(|folder| folder.join("csmith.h").is_file()))
}
