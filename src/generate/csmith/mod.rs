//! Programs from Csmith.

mod discover;
pub mod rewrites;
mod settings;
mod slim_header;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::runtime::Runtime;
use super::seeds::Seeds;
use super::{Fetched, Generator, Identity, Kind, Knob, Properties, hash_of_files};
use crate::case::{Origin, TestCase};
use crate::compilers::{Toolchain, shell_words};
use crate::config::{Config, Limits, PayoffSettings, Sizes};
use crate::display::without_paths;
use crate::execute::{Subject, TrialSettings};
use crate::oracle::{Reason, explaining_line};
use crate::process::{Ending, Job, Outcome, Runner, is_fault};
use slim_header::SlimHeader;

const HEADER: &str = "csmith.h";
const TABLE: &str = "probabilities";
const VERSION: &str = "version of csmith";
/// Csmith's programs end within milliseconds or never.
const RUN_LIMIT: Duration = Duration::from_millis(150);

pub(super) const KIND: Kind = Kind {
    name: "csmith",
    open: |config, runner| Ok(Box::new(Csmith::open(config, runner)?)),
    provenance,
    runtime: Some(Runtime {
        header: HEADER,
        find: |config| discover::include(&config.csmith),
        cure: "install it (apt install libcsmith-dev), or set csmith.include in the config",
        probe: "#include \"csmith.h\"\nvoid uses_header(void) { platform_main_begin(); platform_main_end(0, 0); }\n",
        simplified: |toolchain| {
            let header = SlimHeader::new(toolchain)?;
            Some(Box::new(move |source| header.for_program(source)))
        },
    }),
};

struct Csmith {
    program: String,
    version: String,
    /// The user's options.
    arguments: Vec<String>,
    sizes: Sizes,
    seeds: Seeds,
    limits: Limits,
}

impl Csmith {
    fn open(config: &Config, runner: &mut Runner) -> Result<Self> {
        let program = discover::program(&config.csmith).context(
            "cannot find csmith: install it (apt install csmith libcsmith-dev), set csmith.path in the config, or use --corpus",
        )?;
        ensure!(
            config.seeds.is_none_or(|range| u32::try_from(range.last).is_ok()),
            "Csmith reads only 32 bits of a seed: give seeds of at most {}",
            u32::MAX
        );
        let arguments = shlex::split(&config.csmith.args).context("--csmith-args has an unclosed quote")?;
        if let Some(flag) = arguments.iter().find(|word| ["-s", "--seed", "-o", "--output"].contains(&word.as_str())) {
            bail!(
                "leave {flag} out of --csmith-args: firstbug sets the seed (see --seeds) and takes the output itself"
            );
        }
        // Csmith runs in a scratch folder, and may be given a file such as a probability table.
        let base = std::env::current_dir()?.join(&config.base);
        let absolute = |word: String| {
            if base.join(&word).is_file() { base.join(word).to_string_lossy().into_owned() } else { word }
        };
        let mut csmith = Self {
            program: program.to_string_lossy().into_owned(),
            version: String::new(),
            arguments: arguments.into_iter().map(absolute).collect(),
            sizes: config.csmith.sizes.unwrap_or(Sizes::X86_64),
            seeds: Seeds::of(config),
            limits: config.limits.clone(),
        };
        let version = csmith.run(runner, vec!["--version".into()], &[])?.stdout;
        csmith.version = version.split_whitespace().collect::<Vec<_>>().join(" ");
        let tiny = csmith.small_program(runner, 1, "--max-funcs 1 --max-block-depth 1 --max-expr-complexity 1")?;
        ensure!(
            tiny.succeeded() && tiny.stdout.contains("#include"),
            "csmith writes no program with the options `{}`. Check them against `csmith --help`: {}",
            config.csmith.args,
            tiny.summary()
        );
        Ok(csmith)
    }

    fn run(&self, runner: &mut Runner, mut argv: Vec<String>, probabilities: &[String]) -> Result<Outcome> {
        // Csmith takes the target's sizes from this file in its working folder.
        let sizes = format!("integer size = {}\npointer size = {}\n", self.sizes.int, self.sizes.pointer);
        runner.start_afresh_with("platform.info", sizes.as_bytes())?;
        argv.insert(0, self.program.clone());
        if !probabilities.is_empty() {
            runner.add_file(TABLE, (probabilities.join("\n") + "\n").as_bytes())?;
            argv.extend(["--probability-configuration", TABLE].map(String::from));
        }
        let limit = self.limits.generate.min(runner.time_left());
        runner.run(&Job::new(argv, limit, self.limits.memory()).keeping_all_output())
    }

    fn small_program(&self, runner: &mut Runner, seed: u32, limits: &str) -> Result<Outcome> {
        let ours = ["--seed".into(), seed.to_string()].into_iter();
        self.run(runner, ours.chain(self.arguments.clone()).chain(limits.split(' ').map(String::from)).collect(), &[])
    }

    /// Some of Csmith's options make it write C++, of which the odd program is C too.
    fn ensure_writes_c(&self, config: &Config, toolchain: &Toolchain, runner: &mut Runner) -> Result<()> {
        let Some(reference) = toolchain.ids().next().map(|id| toolchain.reference_for(id)) else { return Ok(()) };
        let mut refusals = Vec::new();
        for seed in 1..=3 {
            let sample = self.small_program(runner, seed, "--max-funcs 2 --max-block-depth 2")?;
            let case = TestCase::new(Origin::default(), sample.stdout);
            let subject = Subject { toolchain, case: &case, settings: TrialSettings::of(config) };
            refusals.extend(explaining_line(&subject.ask(runner, &reference, &["-fsyntax-only"])?));
            if seed == 2 && refusals.is_empty() {
                break;
            }
        }
        ensure!(
            refusals.len() < 2,
            "with the options `{}`, csmith writes programs that are not C. Leave out those that ask for C++. `{}` says: {}",
            config.csmith.args,
            reference.label,
            refusals[0]
        );
        Ok(())
    }
}

fn seed_and_options(origin: &Origin) -> Vec<String> {
    [vec!["--seed".into(), origin.seed.unwrap_or_default().to_string()], settings::options(&origin.settings)].concat()
}

fn provenance(config: &Config, identity: &Identity, origin: &Origin) -> String {
    let words = format!("csmith {} {}", seed_and_options(origin).join(" "), without_paths(&config.csmith.args));
    let (mut command, table) = (words.trim().to_owned(), settings::probabilities(&origin.settings));
    if !table.is_empty() {
        command =
            format!("printf '%s\\n' {} >{TABLE} && {command} --probability-configuration {TABLE}", shell_words(&table));
    }
    if let Some(filter) = rewrites::as_command(&origin.settings) {
        command = format!("{command} | {filter}");
    }
    let version = identity.get(VERSION).and_then(|version| version.split(' ').nth(1));
    format!("a program from Csmith {} (`{command}`)", version.unwrap_or_default())
}

impl Generator for Csmith {
    fn size(&self) -> Option<u64> {
        self.seeds.size()
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::seeded(KIND.name, self.seeds.at(index))
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let argv = [seed_and_options(origin), self.arguments.clone()].concat();
        let probabilities = settings::probabilities(&origin.settings);
        let mut outcome = self.run(runner, argv.clone(), &probabilities)?;
        if matches!(outcome.ending, Ending::Signal(signal) if !is_fault(signal)) {
            outcome = self.run(runner, argv, &probabilities)?;
        }
        Ok(if outcome.succeeded() {
            Ok(TestCase::new(origin.clone(), rewrites::apply(&origin.settings, outcome.stdout)))
        } else {
            Err(Reason {
                summary: format!("the generator failed: {}", outcome.ending),
                quote: explaining_line(&outcome),
            })
        })
    }

    fn properties(&self) -> Properties {
        let leaves_endless = self.size().is_none();
        Properties {
            is_costly: true,
            can_be_forecast: true,
            run_limit: Some(RUN_LIMIT),
            leaves_endless,
            is_built_in: false,
        }
    }

    fn headers(&self) -> BTreeSet<String> {
        BTreeSet::from([HEADER.into()])
    }

    fn identity(&self) -> Identity {
        Identity::from([
            ("programs".into(), "Csmith".into()),
            ("seeds".into(), self.seeds.describe()),
            (VERSION.into(), self.version.clone()),
            ("csmith.args".into(), shell_words(&self.arguments)),
            ("the hashes of the files in csmith.args".into(), hash_of_files(&self.arguments)),
            ("csmith.sizes".into(), format!("int {}, pointer {}", self.sizes.int, self.sizes.pointer)),
        ])
    }

    fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, runner: &mut Runner) -> Result<()> {
        self.sizes = *config.csmith.sizes.get_or_insert(toolchain.sizes());
        // Limits on a program's size cannot make it anything but C.
        if self.arguments.iter().any(|word| word.starts_with('-') && !word.starts_with("--max-")) {
            self.ensure_writes_c(config, toolchain, runner)?;
        }
        config.csmith.args = shell_words(&self.arguments);
        Ok(())
    }

    fn knobs(&self, levers: &PayoffSettings) -> Vec<Knob> {
        settings::open_to(levers, &self.arguments)
    }
}
