//! Finds a stored toolchain's compilers again, after a rebuild or on another machine.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Configuration, Prelude, Toolchain, resolve, shell_words};
use crate::config::{Compiler, Config};
use crate::process::RunnerPool;

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Where it was; else what its label means here; else a compiler of that name among `named`, or on PATH.
fn find(stored: &Configuration, named: &[Compiler]) -> Option<String> {
    let name = file_name(&stored.argv[0]);
    let programs = named.iter().filter_map(|one| resolve(&one.command, &one.base).ok()?.into_iter().next());
    let renamed = programs.filter(|program| file_name(program) == name).chain([name.to_owned()]);
    let moved = renamed.map(|program| shell_words(&[&[program], &stored.argv[1..]].concat()));
    let mut commands = [shell_words(&stored.argv), stored.label.clone()].into_iter().chain(moved);
    commands.find(|command| resolve(command, Path::new("")).is_ok())
}

impl Toolchain {
    /// The same configurations, probed as they are now. `config` is the campaign's, and `named` are compilers that the
    /// user has pointed to.
    pub fn found_again(
        &self,
        config: &Config,
        named: &[Compiler],
        prelude: Prelude,
        runners: &mut RunnerPool,
    ) -> Result<Self> {
        let compiler = |stored: &Configuration| {
            let command = find(stored, named).with_context(|| {
                let name = file_name(&stored.argv[0]);
                format!(
                    "cannot find `{}` on this machine: put `{name}` on PATH, or name it in a --config file",
                    stored.label
                )
            })?;
            let runs = stored.runs.as_ref();
            Ok(Compiler {
                compile_only: runs.is_none(),
                emulator: runs.filter(|_| stored.is_emulated()).map(|runs| shell_words(&runs.emulator)),
                own_linker: runs.is_some_and(|runs| runs.linker.is_none()),
                ..Compiler::new(&command)
            })
        };
        let under_test = self.configurations.iter().filter(|one| one.under_test);
        let config = Config {
            compiler: under_test.map(compiler).collect::<Result<_>>()?,
            references: self.hosts.iter().filter_map(|host| find(host, named)).collect(),
            ..config.clone()
        };
        let mut found = Self::set_up(&config, prelude, runners)?;
        ensure!(
            found.configurations.len() >= self.configurations.len(),
            "the campaign's compilers no longer have the same references here: restore the host compilers"
        );
        let stored =
            self.configurations.iter().zip(&mut found.configurations).chain(self.hosts.iter().zip(&mut found.hosts));
        for (stored, found) in stored.filter(|(stored, found)| stored.family == found.family) {
            found.label.clone_from(&stored.label);
        }
        Ok(found)
    }
}
