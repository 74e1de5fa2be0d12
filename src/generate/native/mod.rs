//! Our own generator. It writes small tests as syntax trees, interprets each, repairs what is undefined or endless on
//! the path that runs, and packs many into one program that checks itself. `docs/native.md` describes it.

mod build;
mod draw;
mod driver;
mod features;
mod inputs;
mod literals;
mod open_constants;
mod pack;
mod platforms;
mod policy;
mod repair;
mod subtest;
mod trip_limits;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::seeds::Seeds;
use super::{Fetched, Generator, Identity, Kind, Properties};
use crate::case::{Origin, TestCase};
use crate::compilers::{Toolchain, shell_words};
use crate::config::{Abi, Config, NativeSettings};
use crate::oracle::Reason;
use crate::process::Runner;

pub const KIND: Kind = Kind {
    name: "native",
    open: |config, _| Ok(Box::new(Native { seeds: Seeds::of(config), settings: config.native.clone() })),
    provenance: |config, _, origin| {
        let version = origin.version.as_deref().unwrap_or_default();
        let seed = origin.seed.unwrap_or_default();
        format!("a program from `firstbug generate --seed {seed}{}`, version {version}", flags_for(&config.native))
    },
    runtime: None,
};

struct Native {
    seeds: Seeds,
    settings: NativeSettings,
}

/// The flags of `generate` that give these settings, each after a space.
fn flags_for(settings: &NativeSettings) -> String {
    let mut words = Vec::new();
    if settings.tests != NativeSettings::default().tests {
        words.extend(["--tests".into(), settings.tests.to_string()]);
    }
    if let Some(theme) = settings.theme.and_then(|theme| theme.to_possible_value()) {
        words.extend(["--theme".into(), theme.get_name().into()]);
    }
    if settings.abis.iter().any(|abi| *abi != Abi::default())
        && let Ok(abis) = toml::Value::try_from(&settings.abis)
    {
        words.extend(["--set".into(), format!("native.abis={abis}")]);
    }
    words.iter().map(|word| format!(" {}", shell_words(&[word]))).collect()
}

/// Reads what [`crate::compilers::PROBE_PROGRAM`] printed.
fn probed_abi(printed: &str) -> Option<Abi> {
    let numbers: Vec<u8> = printed.split(' ').filter_map(|word| word.parse().ok()).collect();
    let &[int, _, long, _, _, _, _, signed_char, signed_bit_fields, first_byte] = &numbers[..] else { return None };
    let (signed_char, signed_bit_fields, little_endian) = (signed_char == 1, signed_bit_fields == 1, first_byte == 1);
    Some(Abi { int, long, signed_char, signed_bit_fields, little_endian }).filter(Abi::is_modelled)
}

impl Generator for Native {
    fn size(&self) -> Option<u64> {
        self.seeds.size()
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::seeded(KIND.name, self.seeds.at(index))
    }

    fn fetch(&self, _: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let seed = origin.seed.with_context(|| format!("`{}` has no seed", origin.name))?;
        // A fault of ours on one seed must not end the campaign.
        let text = catch_unwind(|| pack::generate(seed, &self.settings));
        let failed = |_| Reason { summary: "the generator failed: it panicked".into(), quote: None };
        Ok(text.map(|text| TestCase::new(origin.clone(), text)).map_err(failed))
    }

    fn properties(&self) -> Properties {
        // The interpreter's limit on steps keeps each test under a millisecond.
        let run_limit = Duration::from_millis(self.settings.tests.max(500).into());
        Properties { is_costly: true, is_built_in: true, run_limit: Some(run_limit), ..Properties::default() }
    }

    fn headers(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    fn identity(&self) -> Identity {
        Identity::from([
            ("programs".into(), format!("native{}", flags_for(&self.settings))),
            ("seeds".into(), self.seeds.describe()),
        ])
    }

    fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, _: &mut Runner) -> Result<()> {
        let abis = &mut self.settings.abis;
        for configuration in &toolchain.configurations {
            let Some(runs) = &configuration.runs else { continue };
            let abi = probed_abi(&runs.abi);
            ensure!(
                abi.is_some(),
                "the native generator needs an `int` of 2 or 4 bytes and a `long` of 4 or 8, which `{}` lacks: make it \
                 compile-only, or choose another generator",
                configuration.label
            );
            abis.extend(abi.filter(|abi| !abis.contains(abi)));
        }
        config.native.abis.clone_from(abis);
        Ok(())
    }
}
