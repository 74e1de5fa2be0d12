//! Looks for compilers on this machine.

use std::collections::BTreeMap;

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
