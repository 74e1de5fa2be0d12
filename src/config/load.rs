//! Reads settings from TOML files and from `--set`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Table, Value};

use super::Config;
use crate::files::read_text;

pub fn parse_toml<Parsed: DeserializeOwned>(path: &Path) -> Result<Parsed> {
    toml::from_str(&read_text(path)?).with_context(|| format!("cannot use {}", path.display()))
}

/// `settings` with the keys of `overrides` changed, at any depth.
pub fn with_overrides<Settings: Serialize + DeserializeOwned>(
    settings: &Settings,
    overrides: &Table,
) -> Result<Settings> {
    fn merge(into: &mut Table, from: &Table) {
        for (key, value) in from {
            match (into.get_mut(key), value) {
                (Some(Value::Table(into)), Value::Table(from)) => merge(into, from),
                _ => drop(into.insert(key.clone(), value.clone())),
            }
        }
    }
    let mut table = Table::try_from(settings)?;
    merge(&mut table, overrides);
    Ok(table.try_into()?)
}

/// A list of paths, or one alone.
pub(super) fn one_or_many<'de, From: Deserializer<'de>>(from: From) -> Result<Vec<PathBuf>, From::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path, or a list of paths")]
    enum Paths {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    Ok(match Paths::deserialize(from)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    })
}

impl Config {
    /// Paths in the file are relative to its folder.
    pub fn from_file(path: &Path) -> Result<Self> {
        let mut config: Self = parse_toml(path)?;
        let base = std::path::absolute(path)?.with_file_name("");
        let paths = [
            &mut config.corpus,
            &mut config.scratch,
            &mut config.known_bugs,
            &mut config.junit,
            &mut config.csmith.include,
            &mut config.bisect.repository,
            &mut config.bisect.builds,
        ];
        for path in paths.into_iter().flatten().chain(&mut config.mutate) {
            *path = base.join(&path);
        }
        if let Some(program) = config.csmith.path.as_mut().filter(|program| program.components().count() > 1) {
            *program = base.join(&program);
        }
        for command in
            config.triage.versions.iter_mut().filter(|command| command.contains('/') && base.join(command).is_file())
        {
            *command = shlex::try_quote(&base.join(&command).to_string_lossy())?.into_owned();
        }
        config.rebase(&base);
        Ok(config)
    }

    fn rebase(&mut self, base: &Path) {
        self.base = base.into();
        for command in [&mut self.generator, &mut self.on_bug].into_iter().flatten() {
            command.base = base.into();
        }
        for compiler in &mut self.compiler {
            compiler.base = base.into();
        }
    }

    /// Applies one `KEY=VALUE`. The value is TOML, or else a bare string.
    pub fn set(&self, assignment: &str) -> Result<Self> {
        let apply = || -> Result<Self> {
            let (key, value) = assignment.split_once('=').context("write it as KEY=VALUE")?;
            let quoted = |_| format!("{key} = {}", Value::from(value)).parse();
            with_overrides(self, &assignment.parse::<Table>().or_else(quoted)?)
        };
        let mut config = apply().with_context(|| format!("cannot use --set {assignment}"))?;
        config.rebase(&self.base);
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_changes_one_nested_key() {
        let config = Config::default().set("order.cuckoo.nests=7").unwrap().set("limits.compile=5s").unwrap();
        assert_eq!((config.order.cuckoo.nests, config.order.cuckoo.generations), (7, 50));
        assert_eq!(config.limits.compile.as_secs(), 5);
        assert!(format!("{:#}", config.set("order.nest=7").unwrap_err()).contains("unknown field `nest`"));
    }
}
