//! Programs from any other generator, such as YARPGen, given as a command.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::seeds::Seeds;
use super::{Fetched, Generator, c_files, includes_csmith_header, read_program};
use crate::config::{CommandLine, Config, Limits};
use crate::model::{Origin, Program, Seed};
use crate::pattern;
use crate::process::{Job, Runner};
use crate::toolchain::resolve;
use crate::vectors::count_tokens;

const SEED: &str = "{seed}";

pub struct Command {
    label: String,
    argv: Vec<String>,
    /// Of its executable, as not every generator tells its version.
    fingerprint: u64,
    seeds: Seeds,
    limits: Limits,
    includes_csmith_header: bool,
}

impl Command {
    pub fn open(line: &CommandLine, config: &Config, runner: &mut Runner) -> Result<Self> {
        let label = &line.text;
        ensure!(label.contains(SEED), "the generator `{label}` takes no seed: write {SEED} where it goes");
        let argv = resolve(label, &line.base)?;
        let executable = std::fs::read(&argv[0]).with_context(|| format!("cannot read {}", argv[0]))?;
        let mut command = Self {
            label: label.into(),
            argv,
            fingerprint: xxhash_rust::xxh3::xxh3_64(&executable),
            seeds: Seeds::of(config),
            limits: config.limits.clone(),
            includes_csmith_header: false,
        };
        let (seed, first) = command.sample(runner)?;
        // By its tokens, as a comment may hold the date.
        ensure!(
            command.generate(runner, seed)?.is_ok_and(|again| count_tokens(&again.text) == count_tokens(&first.text)),
            "the generator `{label}` writes two programs for one seed: pass {SEED} to the option that seeds it"
        );
        command.includes_csmith_header = includes_csmith_header(&first);
        Ok(command)
    }

    /// A generator may fail on some seeds, but not on all of the first few.
    fn sample(&self, runner: &mut Runner) -> Result<(Seed, Program)> {
        let mut complaint = String::new();
        for seed in 1..=3 {
            match self.attempt(runner, seed)? {
                (Ok(program), _) => return Ok((seed, program)),
                (Err(_), said) => complaint = said,
            }
        }
        bail!(
            "the generator `{}` gives no program. It must print one, or write .c files into its working folder: {complaint}",
            self.label
        )
    }

    /// With what it said.
    fn attempt(&self, runner: &mut Runner, seed: Seed) -> Result<(Fetched, String)> {
        runner.start_afresh()?;
        let argv = self.argv.iter().map(|word| word.replace(SEED, &seed.to_string())).collect();
        let outcome = runner.run(&Job::new(argv, self.limits.generate, self.limits.memory()).keeping_all_output())?;
        let complaint = outcome.complaint();
        if !outcome.succeeded() {
            runner.ensure_disk_has_room()?;
            return Ok((Err(format!("the generator failed: {}", outcome.ending)), complaint));
        }
        let folder = runner.scratch();
        let mut units = Vec::new();
        for name in c_files(folder)? {
            units.push(with_headers(&folder.join(name), folder, &mut Vec::new())?);
        }
        let text = if units.is_empty() { Ok(outcome.stdout) } else { Program::join_units(units) };
        let text = text.and_then(|text| if text.trim().is_empty() { Err("it wrote nothing".into()) } else { Ok(text) });
        let program = text.map(|text| Program { text: text.into_bytes(), ..Program::default() });
        Ok((program.map_err(|why| format!("the generator failed: {why}")), complaint))
    }

    fn generate(&self, runner: &mut Runner, seed: Seed) -> Result<Fetched> {
        Ok(self.attempt(runner, seed)?.0)
    }
}

/// The file's text, with each header that the generator wrote in place of its first `#include`.
fn with_headers(file: &Path, folder: &Path, included: &mut Vec<std::path::PathBuf>) -> Result<String> {
    let mut text = String::new();
    for line in String::from_utf8_lossy(&read_program(file)?.text).lines() {
        let name = crate::model::capture(pattern!(r#"^\s*#\s*include\s*"([^"]+)""#), line);
        let places = name.into_iter().flat_map(|name| [file.with_file_name(name), folder.join(name)]);
        match places.filter_map(|place| place.canonicalize().ok()).next() {
            Some(header) if included.contains(&header) => {}
            Some(header) => {
                included.push(header.clone());
                text += &with_headers(&header, folder, included)?;
            }
            None if line.trim() == "#pragma once" => {}
            None => text.extend([line, "\n"]),
        }
    }
    Ok(text)
}

impl Generator for Command {
    fn size(&self) -> Option<u64> {
        self.seeds.size()
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::Seed(self.seeds.at(index))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        self.generate(runner, origin.seed().with_context(|| format!("`{}` has no seed", origin.name()))?)
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn includes_csmith_header(&self) -> bool {
        self.includes_csmith_header
    }

    fn identity(&self) -> BTreeMap<String, String> {
        // By their files' names, which are the same from any folder.
        let named: Vec<&str> = self.argv.iter().map(|word| word.rsplit('/').next().unwrap_or(word)).collect();
        BTreeMap::from([
            ("programs".into(), format!("`{}`", named.join(" "))),
            ("seeds".into(), self.seeds.describe()),
            ("the generator's executable".into(), format!("hash {:016x}", self.fingerprint)),
        ])
    }
}
