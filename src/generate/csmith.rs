//! Programs from Csmith.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::seeds::Seeds;
use super::{Fetched, Generator, rewrites};
use crate::config::{Config, Limits};
use crate::model::{Origin, Program, Recipe, Sizes};
use crate::process::{Ending, Job, Outcome, Runner, is_fault};
use crate::toolchain::{discover, shell_words};

const TABLE: &str = "probabilities";

pub struct Csmith {
    program: String,
    version: String,
    arguments: Vec<String>,
    sizes: Sizes,
    seeds: Seeds,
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
        let mut csmith = Self {
            program: program.to_string_lossy().into_owned(),
            version: String::new(),
            arguments,
            sizes: config.csmith.sizes.unwrap_or(Sizes::X86_64),
            seeds: Seeds::of(config),
            limits: config.limits.clone(),
        };
        let version = csmith.run(runner, &["--version"], "", csmith.limits.generate)?.stdout;
        csmith.version = version.split_whitespace().collect::<Vec<_>>().join(" ");
        let options = ["--seed", "1"].into_iter().chain(csmith.arguments.iter().map(String::as_str));
        let smallest = ["--max-funcs", "1", "--max-block-depth", "1", "--max-expr-complexity", "1"];
        let tiny = csmith.run(runner, &options.chain(smallest).collect::<Vec<_>>(), "", csmith.limits.generate)?;
        ensure!(
            tiny.succeeded() && tiny.stdout.contains("#include"),
            "csmith writes no program with the options `{}`. Check them against `csmith --help`: {}",
            config.csmith.args,
            tiny.complaint()
        );
        Ok(csmith)
    }

    fn run(&self, runner: &mut Runner, arguments: &[&str], table: &str, limit: Duration) -> Result<Outcome> {
        // Csmith takes the target's sizes from this file in its working folder.
        let sizes = format!("integer size = {}\npointer size = {}\n", self.sizes.int, self.sizes.pointer);
        runner.start_afresh_with("platform.info", sizes.as_bytes())?;
        let mut argv: Vec<String> =
            [self.program.as_str()].iter().chain(arguments).map(|word| (*word).into()).collect();
        if !table.is_empty() {
            runner.add_file(TABLE, table.as_bytes())?;
            argv.extend(["--probability-configuration", TABLE].map(String::from));
        }
        runner.run(&Job::new(argv, limit, self.limits.memory()).keeping_all_output())
    }

    fn generate(&self, runner: &mut Runner, recipe: &Recipe) -> Result<Outcome> {
        let seed = recipe.seed.to_string();
        let ours = ["--seed", &seed].into_iter().chain(recipe.options());
        let arguments: Vec<&str> = ours.chain(self.arguments.iter().map(String::as_str)).collect();
        let table: String = recipe.table().flat_map(|line| [line, "\n"]).collect();
        self.run(runner, &arguments, &table, self.limits.generate.min(runner.time_left()))
    }
}

impl Generator for Csmith {
    fn size(&self) -> Option<u64> {
        self.seeds.size()
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::Seed(self.seeds.at(index))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let seed = origin.seed().with_context(|| format!("`{}` is not one of Csmith's programs", origin.name()))?;
        let plain = Recipe { seed, ..Recipe::default() };
        let recipe = origin.recipe().unwrap_or(&plain);
        let mut outcome = self.generate(runner, recipe)?;
        if matches!(outcome.ending, Ending::Signal(signal) if !is_fault(signal)) {
            outcome = self.generate(runner, recipe)?;
        }
        if !outcome.succeeded() {
            return Ok(Err(format!("the generator failed: {}", outcome.ending)));
        }
        let text = rewrites::apply(recipe, outcome.stdout);
        Ok(Ok(Program { text: text.into_bytes(), ..Program::default() }))
    }

    fn includes_csmith_header(&self) -> bool {
        true
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn identity(&self) -> BTreeMap<String, String> {
        BTreeMap::from([
            ("programs".into(), "Csmith".into()),
            ("seeds".into(), self.seeds.describe()),
            ("version of csmith".into(), self.version.clone()),
            ("csmith.args".into(), shell_words(&self.arguments)),
            ("csmith.sizes".into(), format!("int {}, pointer {}", self.sizes.int, self.sizes.pointer)),
        ])
    }
}
