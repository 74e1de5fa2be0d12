//! Every setting, its default and its limits. `docs/configuration.md` describes them.

mod load;
mod native;
mod order;
mod seeds;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use load::{parse_toml, with_overrides};
pub use native::{Abi, NativeSettings, Theme};
pub use order::{BudgetRule, CuckooSettings, Distance, Features, GeneticSettings, OrderSettings, PayoffSettings};
pub use seeds::{Seed, SeedRange, Shard};

pub const DEFAULT_FILE: &str = "firstbug.toml";
/// The lock of a campaign's folder, which also marks it as one.
pub const CAMPAIGN_LOCK: &str = "firstbug.lock";
pub const DEFAULT_LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];
const MOST_JOBS: usize = 1024;
const LONGEST_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub seeds: Option<SeedRange>,
    pub corpus: Option<PathBuf>,
    /// Folders of C files to make mutants of.
    #[serde(deserialize_with = "load::one_or_many")]
    pub mutate: Vec<PathBuf>,
    /// Generators' names with commas between them, or a command that writes programs.
    pub generator: Option<CommandLine>,
    pub shard: Option<Shard>,
    pub count: Option<u64>,
    #[serde(with = "humantime_serde")]
    pub time: Option<Duration>,
    #[serde(with = "humantime_serde")]
    pub cpu_time: Option<Duration>,
    pub first_bug: bool,
    pub jobs: Option<usize>,
    pub rng_seed: Option<u64>,
    pub compile_only: bool,
    /// Gives a program that never ends to every configuration, to compile. The default depends on where programs come
    /// from.
    pub compile_endless: Option<bool>,
    /// Host compilers to use as reference and second opinion, in place of those on PATH.
    pub references: Vec<String>,
    pub scratch: Option<PathBuf>,
    /// A file of bugs that are filed already.
    pub known_bugs: Option<PathBuf>,
    /// A command to run on each new bug.
    pub on_bug: Option<CommandLine>,
    /// Where to keep a JUnit report.
    pub junit: Option<PathBuf>,
    pub compiler: Vec<Compiler>,
    pub csmith: CsmithSettings,
    pub native: NativeSettings,
    pub limits: Limits,
    pub batches: Batches,
    pub order: OrderSettings,
    pub payoff: PayoffSettings,
    pub coverage: CoverageSettings,
    pub triage: TriageSettings,
    pub bisect: BisectSettings,
    /// The campaign's folder, while it runs.
    #[serde(skip)]
    pub campaign: Option<PathBuf>,
    /// The folder that relative paths in commands start from.
    #[serde(skip)]
    pub base: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Compiler {
    pub command: String,
    /// One configuration for each, added to the command.
    #[serde(default)]
    pub levels: Vec<String>,
    #[serde(default)]
    pub compile_only: bool,
    pub emulator: Option<String>,
    /// Links with the compiler's own driver even where the host's would do.
    #[serde(default)]
    pub own_linker: bool,
    /// The folder that relative paths in the command start from. Empty: the working folder.
    #[serde(skip)]
    pub base: PathBuf,
}

/// A command as the user wrote it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CommandLine {
    pub text: String,
    /// The folder that its relative paths start from. Empty: the working folder.
    #[serde(skip)]
    pub base: PathBuf,
}

impl CommandLine {
    pub fn here(text: String) -> Self {
        Self { text, base: PathBuf::new() }
    }
}

impl Compiler {
    pub fn new(command: &str) -> Self {
        Self { command: command.into(), ..Self::default() }
    }
}

/// Bytes in an `int` and in a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    pub int: u8,
    pub pointer: u8,
}

impl Sizes {
    pub const X86_64: Self = Self { int: 4, pointer: 8 };
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CsmithSettings {
    pub path: Option<PathBuf>,
    pub include: Option<PathBuf>,
    pub args: String,
    pub sizes: Option<Sizes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    #[serde(with = "humantime_serde")]
    pub compile: Duration,
    /// How long the reference's binary may run. The default depends on where programs come from.
    #[serde(with = "humantime_serde")]
    pub run: Option<Duration>,
    #[serde(with = "humantime_serde")]
    pub generate: Duration,
    pub memory_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { compile: Duration::from_secs(60), run: None, generate: Duration::from_secs(30), memory_mb: 4096 }
    }
}

impl Limits {
    const RUN: Duration = Duration::from_secs(5);

    pub fn run(&self) -> Duration {
        self.run.unwrap_or(Self::RUN)
    }

    pub fn memory(&self) -> u64 {
        u64::from(self.memory_mb) << 20
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Batches {
    pub first: u32,
    pub largest: u32,
    /// Generates the whole suite and orders it as one batch, as the text-vector paper does.
    pub whole_suite: bool,
}

impl Default for Batches {
    fn default() -> Self {
        Self { first: 2, largest: 256, whole_suite: false }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CoverageSettings {
    /// Whether `run` collects optimiser events as it goes.
    pub collect: bool,
    /// From every optimising configuration, and not only from each compiler's highest level.
    pub every_configuration: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TriageSettings {
    /// The most of a campaign's CPU time that `run` spends on triage.
    pub share: f64,
    /// CPU time for each bug.
    #[serde(with = "humantime_serde")]
    pub time_limit: Duration,
    pub reduce: bool,
    /// C-Vise, or anything with its command line, such as C-Reduce.
    pub reducer: String,
    /// Gives C-Vise its own, slower list of passes.
    pub all_passes: bool,
    /// More compilers to try each bug on, beside the campaign's and those on PATH.
    pub versions: Vec<String>,
}

impl Default for TriageSettings {
    fn default() -> Self {
        let time_limit = Duration::from_secs(20 * 60);
        Self { share: 0.2, time_limit, reduce: true, reducer: "cvise".into(), all_passes: false, versions: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BisectSettings {
    /// The compiler's git repository, which is only read.
    pub repository: Option<PathBuf>,
    /// A shell command that builds the commit in its working folder, and installs it in `$PREFIX`.
    pub build: Option<String>,
    /// A folder of ready builds, in place of these two.
    pub builds: Option<PathBuf>,
    /// The compiler's path within a build.
    pub compiler: Option<PathBuf>,
    /// How much of what was built is kept for the next bug.
    pub keep_mb: u64,
}

impl Default for BisectSettings {
    fn default() -> Self {
        Self { repository: None, build: None, builds: None, compiler: None, keep_mb: 20_000 }
    }
}

impl Config {
    pub fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn is_open_ended(&self) -> bool {
        self.seeds.is_none() && self.corpus.is_none()
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(self.jobs.is_none_or(|jobs| (1..=MOST_JOBS).contains(&jobs)), "jobs must be from 1 to {MOST_JOBS}");
        ensure!(self.seeds.is_none() || self.corpus.is_none(), "seeds and corpus exclude each other: give one");
        ensure!(self.generator.is_none() || self.corpus.is_none(), "generator and corpus exclude each other: give one");
        ensure!(self.mutate.is_empty() || self.corpus.is_none(), "mutate and corpus exclude each other: give one");
        let limits = &self.limits;
        for (name, limit) in [("compile", limits.compile), ("run", limits.run()), ("generate", limits.generate)] {
            ensure!(!limit.is_zero() && limit <= LONGEST_LIMIT, "the {name} limit must be above 0s and at most a week");
        }
        ensure!(limits.memory_mb >= 16, "limits.memory-mb must be at least 16");
        let batches = &self.batches;
        ensure!(batches.first >= 1 && batches.largest >= 1, "batches.first and batches.largest must be at least 1");
        ensure!(
            !batches.whole_suite || self.seeds.is_some() || self.corpus.is_some() || self.count.is_some(),
            "batches.whole-suite needs a suite with an end: give --seeds, --count or --corpus"
        );
        ensure!(
            self.csmith.sizes.is_none_or(|sizes| [sizes.int, sizes.pointer].iter().all(|size| (2..=8).contains(size))),
            "csmith.sizes are bytes, from 2 to 8"
        );
        ensure!((0.0..=0.9).contains(&self.triage.share), "triage.share must be from 0 to 0.9");
        ensure!(self.triage.time_limit <= LONGEST_LIMIT, "triage.time-limit must be at most a week");
        ensure!(!self.triage.reducer.trim().is_empty(), "triage.reducer is empty: name cvise or creduce");
        self.native.validate()?;
        self.order.validate()
    }
}
