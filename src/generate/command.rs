//! Programs from any other generator, such as YARPGen, given as a command.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::seeds::Seeds;
use super::{Fetched, Generator, Identity, Kind, Properties, c_files, hash_of_files};
use crate::case::{Origin, TestCase, includes};
use crate::compilers::{Toolchain, portable, resolve, shell_words};
use crate::config::{Config, Limits, Seed};
use crate::lexer::lexemes;
use crate::oracle::{Reason, explaining_line};
use crate::process::{Job, Runner};

pub(super) const SEED: &str = "{seed}";

pub const KIND: Kind = Kind {
    name: "command",
    open: |config, runner| Ok(Box::new(Command::open(config, runner)?)),
    provenance: |config, _, origin| {
        let (line, seed) = (config.generator.as_ref().map_or("", |line| &line.text), origin.seed.unwrap_or_default());
        let words = shlex::split(&line.replace(SEED, &seed.to_string())).unwrap_or_default();
        format!("a program from `{}`", portable(&words))
    },
    runtime: None,
};

struct Command {
    label: String,
    argv: Vec<String>,
    seeds: Seeds,
    limits: Limits,
    /// The first program that it can write.
    sample: TestCase,
}

/// Of its tokens, as a comment may hold the date.
fn token_hash(source: &[u8]) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    lexemes(source).for_each(|(_, place)| hasher.update(&source[place]));
    hasher.digest()
}

impl Command {
    fn open(config: &Config, runner: &mut Runner) -> Result<Self> {
        let line = config.generator.as_ref().context("no generator is named")?;
        let label = &line.text;
        let argv = resolve(label, &line.base)?;
        let (seeds, limits) = (Seeds::of(config), config.limits.clone());
        let command = Self { label: label.into(), argv, seeds, limits, sample: TestCase::default() };
        let sample = command.first_program(runner)?;
        let again = command.fetch(runner, &sample.origin)?;
        ensure!(
            again.is_ok_and(|again| token_hash(&again.source) == token_hash(&sample.source)),
            "the generator `{label}` writes two programs for one seed: pass {SEED} to the option that seeds it"
        );
        Ok(Self { sample, ..command })
    }

    /// A generator may fail on some seeds, but not on all of the first few.
    fn first_program(&self, runner: &mut Runner) -> Result<TestCase> {
        let mut failure = String::new();
        for seed in 1..=3 {
            match self.fetch(runner, &Origin::seeded(KIND.name, seed))? {
                Ok(case) => return Ok(case),
                Err(reason) => failure = reason.to_string(),
            }
        }
        bail!(
            "the generator `{}` gives no program. It must print one, or write .c files into its working folder: {failure}",
            self.label
        )
    }

    fn source(&self, runner: &mut Runner, seed: Seed) -> Result<Result<String, Reason>> {
        runner.start_afresh()?;
        let argv = self.argv.iter().map(|word| word.replace(SEED, &seed.to_string())).collect();
        let outcome = runner.run(&Job::new(argv, self.limits.generate, self.limits.memory()).keeping_all_output())?;
        let quote = explaining_line(&outcome);
        let failed = |why: String| Reason { summary: format!("the generator failed: {why}"), quote };
        if !outcome.succeeded() {
            runner.ensure_disk_has_room()?;
            return Ok(Err(failed(outcome.ending.to_string())));
        }
        let folder = runner.scratch();
        let mut units = Vec::new();
        for name in c_files(folder)? {
            match with_headers(&folder.join(name), folder, &mut Vec::new()) {
                Ok(unit) => units.push(unit),
                Err(error) => return Ok(Err(failed(crate::display::without_paths(&error.to_string())))),
            }
        }
        let text = if units.is_empty() { Ok(outcome.stdout) } else { TestCase::join_units(units) };
        let text = text.and_then(|text| if text.trim().is_empty() { Err("it wrote nothing".into()) } else { Ok(text) });
        Ok(text.map_err(failed))
    }
}

/// The file's text, with each header that the generator wrote in place of its first `#include`.
fn with_headers(file: &Path, folder: &Path, included: &mut Vec<std::path::PathBuf>) -> Result<String> {
    let mut text = String::new();
    for line in String::from_utf8_lossy(&TestCase::read(Origin::default(), file)?.source).lines() {
        let name = includes(line.as_bytes()).find(|include| include.is_quoted).map(|include| include.name);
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
        Origin::seeded(KIND.name, self.seeds.at(index))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let seed = origin.seed.with_context(|| format!("`{}` has no seed", origin.name))?;
        Ok(self.source(runner, seed)?.map(|source| TestCase::new(origin.clone(), source)))
    }

    fn properties(&self) -> Properties {
        Properties { is_costly: true, ..Properties::default() }
    }

    fn headers(&self) -> BTreeSet<String> {
        self.sample.outside_headers()
    }

    fn identity(&self) -> Identity {
        // By their files' names, which are the same from any folder.
        let named: Vec<&str> = self.argv.iter().map(|word| word.rsplit('/').next().unwrap_or(word)).collect();
        Identity::from([
            ("programs".into(), format!("`{}`", named.join(" "))),
            ("seeds".into(), self.seeds.describe()),
            ("the generator's executable".into(), format!("hash {}", hash_of_files(&self.argv[..1]))),
            ("the hashes of the files in the generator's command".into(), hash_of_files(&self.argv[1..])),
            // This also shows a change in most of what it reads without naming it.
            ("the generator's first program".into(), format!("hash {:016x}", token_hash(&self.sample.source))),
        ])
    }

    fn settle(&mut self, config: &mut Config, _: &Toolchain, _: &mut Runner) -> Result<()> {
        config.generator.iter_mut().for_each(|line| line.text = shell_words(&self.argv));
        Ok(())
    }
}
