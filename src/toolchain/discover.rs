//! Looks for compilers and for Csmith's headers on this machine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::config::CsmithSettings;

/// `gcc-12`, `gcc-11` and so on from PATH, the highest first.
pub fn numbered(name: &str) -> Vec<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let entries = std::env::split_paths(&path).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versions: BTreeMap<Vec<u32>, String> = entries
        .filter_map(|entry| {
            let file = entry.file_name().into_string().ok()?;
            let parts = file.strip_prefix(name)?.strip_prefix('-')?.split('.');
            let version = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
            entry.path().is_file().then_some((version, file))
        })
        .collect();
    versions.into_values().rev().collect()
}

/// GCC and Clang, as far as they are installed: the plain name, or else the highest version.
pub fn default_compilers() -> Vec<String> {
    let find =
        |name: &str| which::which(name).map(|_| name.to_owned()).ok().or_else(|| numbered(name).into_iter().next());
    ["gcc", "clang"].into_iter().filter_map(find).collect()
}

pub fn csmith_program(settings: &CsmithSettings) -> Option<PathBuf> {
    let at_home = || which::which(PathBuf::from(std::env::var_os("CSMITH_HOME")?).join("src/csmith")).ok();
    let found = match &settings.path {
        Some(path) => which::which(path).ok(),
        None => which::which("csmith").ok().or_else(at_home),
    };
    std::path::absolute(found?).ok()
}

/// The folder of `csmith.h`: beside the program, in a source tree, or the system's.
pub fn csmith_include(settings: &CsmithSettings) -> Result<Option<PathBuf>> {
    if let Some(folder) = &settings.include {
        ensure!(folder.join("csmith.h").is_file(), "csmith.include is {}, which has no csmith.h", folder.display());
        return Ok(Some(std::path::absolute(folder)?));
    }
    let prefix =
        csmith_program(settings).and_then(|program| Some(program.canonicalize().ok()?.parent()?.parent()?.into()));
    let prefixes = prefix.into_iter().chain(std::env::var_os("CSMITH_HOME").map(PathBuf::from));
    let mut folders = prefixes.chain(["/usr/local".into(), "/usr".into()]).flat_map(|prefix: PathBuf| {
        ["include/csmith", "include/csmith-2.3.0", "include/csmith-2.4.0", "include", "runtime"]
            .map(|end| prefix.join(end))
    });
    Ok(folders.find(|folder| folder.join("csmith.h").is_file()))
}
