use anyhow::{Result, anyhow, ensure};

use super::flags::SettingFlags;
use super::print;
use crate::config::{CommandLine, Seed, SeedRange, Theme};
use crate::generate::Generators;
use crate::process::{Runner, scratch};

const NATIVE: &str = "native";

#[derive(clap::Args)]
pub struct Arguments {
    /// The same seed and settings give the same program
    #[arg(long, value_name = "N")]
    seed: Seed,
    /// native, csmith, or a command with {seed} in it [default: native]
    #[arg(long, value_name = "NAME")]
    generator: Option<String>,
    /// How many tests a native program holds [default: 100]
    #[arg(long, value_name = "N")]
    tests: Option<u32>,
    /// What every native test is mostly made of [default: each draws its own]
    #[arg(long, ignore_case = true)]
    theme: Option<Theme>,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { seed, generator, tests, theme, settings } = arguments;
    let mut config = settings.load(|config| {
        config.native.tests = tests.unwrap_or(config.native.tests);
        config.native.theme = theme.or(config.native.theme);
        (config.seeds, config.corpus, config.shard) = (Some(SeedRange { first: seed, last: seed }), None, None);
    })?;
    let named = generator.map(CommandLine::here).or(config.generator.take());
    let named = named.unwrap_or_else(|| CommandLine::here(NATIVE.into()));
    ensure!(
        named.text == NATIVE || tests.is_none() && theme.is_none(),
        "--tests and --theme apply only to the native generator: leave them out"
    );
    config.generator = Some(named);

    let mut runner = Runner::start(&scratch::temporary_folder())?;
    let generator = Generators::open(&config, &mut runner)?;
    let fetched = generator.fetch(&mut runner, &generator.origin(0))?;
    print(fetched.map_err(|reason| anyhow!("seed {seed} gives no program, so try another: {reason}"))?.source)
}
