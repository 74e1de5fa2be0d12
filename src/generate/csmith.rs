//! Programs from Csmith.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rand::RngExt;

use super::{Fetched, Generator};
use crate::config::{Config, Limits};
use crate::model::{self, Origin, Program, Seed, SeedRange, Sizes};
use crate::process::{Ending, Job, Outcome, Runner, is_fault};
use crate::toolchain::{discover, shell_words};

/// The stream of the campaign's seed that picks Csmith's first seed. Batches use those from 0.
const SEED_STREAM: u64 = u64::MAX;

pub struct Csmith {
    program: String,
    version: String,
    arguments: Vec<String>,
    sizes: Sizes,
    seeds: Option<SeedRange>,
    first_seed: Seed,
    limits: Limits,
}

impl Csmith {
    pub fn open(config: &Config, runner: &mut Runner) -> Result<Self> {
        let program = discover::csmith_program(&config.csmith).context(
            "cannot find csmith: install it (apt install csmith libcsmith-dev), set csmith.path in the config, or use --corpus",
        )?;
        let arguments = shlex::split(&config.csmith.args).context("--csmith-args has an unclosed quote")?;
        if let Some(flag) = arguments.iter().find(|word| ["-s", "--seed", "-o", "--output"].contains(&word.as_str())) {
            bail!(
                "leave {flag} out of --csmith-args: firstbug sets the seed (see --seeds) and takes the output itself"
            );
        }
        let drawn = model::rng(config.rng_seed.unwrap_or_default(), SEED_STREAM).random();
        let mut csmith = Self {
            program: program.to_string_lossy().into_owned(),
            version: String::new(),
            arguments,
            sizes: config.csmith.sizes.unwrap_or(Sizes::X86_64),
            seeds: config.seeds,
            first_seed: config.seeds.map_or(drawn, |seeds| seeds.first),
            limits: config.limits.clone(),
        };
        csmith.version = csmith.run(runner, &["--version"])?.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        let tiny = csmith.generate(
            runner,
            1,
            &["--max-funcs", "1", "--max-block-depth", "1", "--max-expr-complexity", "1"],
        )?;
        ensure!(
            tiny.succeeded() && tiny.stdout.contains("#include"),
            "csmith writes no program with the options `{}`. Check them against `csmith --help`: {}",
            config.csmith.args,
            tiny.complaint()
        );
        Ok(csmith)
    }

    fn run(&self, runner: &mut Runner, arguments: &[&str]) -> Result<Outcome> {
        // Csmith takes the target's sizes from this file in its working folder.
        let sizes = format!("integer size = {}\npointer size = {}\n", self.sizes.int, self.sizes.pointer);
        runner.start_afresh_with("platform.info", sizes.as_bytes())?;
        let argv = [self.program.as_str()].iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        runner.run(&Job::new(argv, self.limits.generate, self.limits.memory()).keeping_all_output())
    }

    fn generate(&self, runner: &mut Runner, seed: Seed, more: &[&str]) -> Result<Outcome> {
        let seed = seed.to_string();
        let arguments: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
        self.run(runner, &[&["--seed", &seed], &arguments[..], more].concat())
    }
}

impl Generator for Csmith {
    fn size(&self) -> Option<u64> {
        self.seeds.map(|seeds| u64::from(seeds.last - seeds.first) + 1)
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::Seed(self.first_seed.wrapping_add(index as Seed))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let Origin::Seed(seed) = *origin else { bail!("`{}` is not one of Csmith's programs", origin.name()) };
        let mut outcome = self.generate(runner, seed, &[])?;
        if matches!(outcome.ending, Ending::Signal(signal) if !is_fault(signal)) {
            outcome = self.generate(runner, seed, &[])?;
        }
        Ok(match outcome.ending {
            Ending::Exit(0) => Ok(Program { text: outcome.stdout.into_bytes(), ..Program::default() }),
            ending => Err(format!("the generator failed: {ending}")),
        })
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn identity(&self) -> BTreeMap<String, String> {
        let programs = self.seeds.map_or("Csmith, open-ended".into(), |seeds| format!("seeds {}", String::from(seeds)));
        BTreeMap::from([
            ("programs".into(), programs),
            ("version of csmith".into(), self.version.clone()),
            ("csmith.args".into(), shell_words(&self.arguments)),
            ("csmith.sizes".into(), format!("int {}, pointer {}", self.sizes.int, self.sizes.pointer)),
        ])
    }
}
