//! Flags that several commands share, and how each changes the settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use crate::config::{Compiler, Config, DEFAULT_FILE, Distance, Features};
use crate::coverage;
use crate::store::Store;

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// A TOML file of settings; flags win over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Any one setting, such as order.beam-width=5; repeats
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Cores to use [default: all that this process may use]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
}

impl SettingFlags {
    /// For commands that run compilers, which also read `./firstbug.toml`.
    pub fn load_with_default_file(&self, flags: impl FnOnce(&mut Config)) -> Result<Config> {
        let file = self.config.as_deref().or(Some(Path::new(DEFAULT_FILE)).filter(|file| file.exists()));
        self.apply(file.map(Config::from_file).transpose()?.unwrap_or_default(), flags)
    }

    pub fn load(&self, flags: impl FnOnce(&mut Config)) -> Result<Config> {
        self.apply(self.config.as_deref().map(Config::from_file).transpose()?.unwrap_or_default(), flags)
    }

    fn apply(&self, mut config: Config, flags: impl FnOnce(&mut Config)) -> Result<Config> {
        for assignment in &self.set {
            config = config.set(assignment)?;
        }
        config.jobs = self.jobs.or(config.jobs);
        flags(&mut config);
        config.validate()?;
        Ok(config)
    }
}

/// Sizes the thread pool of the commands that compute.
pub fn use_cores(config: &Config) -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(config.jobs()).build_global()?)
}

#[derive(Args)]
#[command(next_help_heading = "Compilers")]
pub struct CompilerFlags {
    /// One compiler configuration, such as 'gcc -O2'; repeats [default: GCC and Clang at -O0 to -O3 and -Os]
    #[arg(long, value_name = "COMMAND")]
    pub cc: Vec<String>,
    /// Stop at assembly and judge the compile alone
    #[arg(long)]
    compile_only: bool,
    /// The CPU time that one compile may take [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    compile_limit: Option<Duration>,
}

impl CompilerFlags {
    pub fn apply(&self, config: &mut Config) {
        if !self.cc.is_empty() {
            config.compiler = self.cc.iter().map(|command| Compiler::new(command)).collect();
        }
        config.compile_only |= self.compile_only;
        config.limits.compile = self.compile_limit.unwrap_or(config.limits.compile);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct KnownBugsFlag {
    /// Ids or titles of bugs that are filed already, one a line: they are counted, but fail no run and get no triage
    #[arg(long, value_name = "FILE")]
    known_bugs: Option<PathBuf>,
}

impl KnownBugsFlag {
    pub fn apply(&self, config: &mut Config) {
        config.known_bugs = self.known_bugs.clone().or(config.known_bugs.take());
    }
}

/// `compare` takes a comma list for the first three.
#[derive(Args)]
#[command(next_help_heading = "Order")]
pub struct OrderFlags {
    /// payoff, tb-g, tb-ar, tb-s, iarp, random, original, reverse; in replays also cuckoo, genetic, total, additional,
    /// per-second and the oracle fault-aware [default: payoff for run, tb-ar for order, per-second for distil]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub by: Vec<String>,
    /// [default: manhattan]
    #[arg(long, ignore_case = true, value_delimiter = ',')]
    pub distance: Vec<Distance>,
    /// What the vectors count [default: plain, or all that stored vectors have]
    #[arg(long, ignore_case = true, value_delimiter = ',')]
    pub features: Vec<Features>,
    /// Measure distances without reducing the dimensions first
    #[arg(long)]
    no_pca: bool,
    /// The same seed gives the same order, for any --jobs
    #[arg(long, value_name = "N")]
    rng_seed: Option<u64>,
}

impl OrderFlags {
    pub fn ensure_one_order(&self) -> Result<()> {
        let longest = self.by.len().max(self.distance.len()).max(self.features.len());
        ensure!(longest <= 1, "give one value each for --by, --distance and --features: only `compare` takes lists");
        Ok(())
    }

    /// Lists are left to the caller.
    pub fn apply(&self, config: &mut Config) {
        let order = &mut config.order;
        if let [by] = &self.by[..] {
            order.by = Some(by.trim().to_lowercase());
        }
        if let [distance] = self.distance[..] {
            order.distance = distance;
        }
        if let [features] = self.features[..] {
            order.features = Some(features);
        }
        order.pca &= !self.no_pca;
        config.rng_seed = self.rng_seed.or(config.rng_seed);
    }
}

#[derive(Default, Args)]
#[command(next_help_heading = "Coverage")]
pub struct CoverageFlags {
    /// Take coverage from the lcov tracefiles here, TEST.info for each test
    #[arg(long, value_name = "FOLDER")]
    pub lcov: Option<PathBuf>,
    /// What counts as a unit in them [default: function]
    #[arg(long, value_name = "LEVEL", requires = "lcov", ignore_case = true)]
    pub lcov_level: Option<coverage::Level>,
}

#[derive(Clone, Copy, Default, Args)]
#[command(next_help_heading = "Builds")]
pub struct BuildFlag {
    /// Take the results of this build of the campaign's compilers, counted from 1 [default: the latest that has any]
    #[arg(long, value_name = "N")]
    pub build: Option<usize>,
}

impl BuildFlag {
    pub fn open(self, campaign: &Path) -> Result<Store> {
        Store::open(campaign)?.viewing(self.build)
    }
}

/// For the commands that order tests which have run already.
#[derive(Args)]
pub struct ReplayFlags {
    #[command(flatten)]
    pub build: BuildFlag,
    #[command(flatten)]
    pub coverage: CoverageFlags,
    #[command(flatten)]
    pub order: OrderFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
}

/// For the commands that show a campaign's bugs without running it.
#[derive(Args)]
pub struct ViewFlags {
    #[command(flatten)]
    known: KnownBugsFlag,
    #[command(flatten)]
    settings: SettingFlags,
}

impl ViewFlags {
    pub fn load(&self) -> Result<Config> {
        self.settings.load(|config| self.known.apply(config))
    }
}
