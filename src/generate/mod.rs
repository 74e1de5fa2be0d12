//! Where programs come from. A new generator is one file and one arm in [`open`].

mod checksums;
mod command;
mod corpus;
mod csmith;
pub mod rewrites;
mod seeds;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::config::Config;
use crate::model::{Origin, Program};
use crate::process::Runner;

pub use checksums::{CHECKSUMS, Checksums};
pub use corpus::{c_files, copy_headers, includes_csmith_header, read_program};

/// A program, or why there is none.
pub type Fetched = Result<Program, String>;

pub trait Generator: Send + Sync {
    /// How many programs it has. `None` if there is no end.
    fn size(&self) -> Option<u64>;

    fn origin(&self, index: u64) -> Origin;

    /// The same origin always gives the same text.
    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched>;

    /// Whether a program costs time to make, so that it is made in batches and kept until it has run.
    fn is_costly(&self) -> bool;

    /// Whether its programs need Csmith's headers.
    fn includes_csmith_header(&self) -> bool;

    /// What must not change while a campaign lasts, by name.
    fn identity(&self) -> BTreeMap<String, String>;
}

/// Finds the generator that the settings ask for, and shows that it works.
pub fn open(config: &Config, runner: &mut Runner) -> Result<Box<dyn Generator>> {
    Ok(match (&config.corpus, &config.generator) {
        (Some(folder), _) => Box::new(corpus::Corpus::open(folder, config.shard.unwrap_or_default())?),
        (_, Some(command)) => Box::new(command::Command::open(command, config, runner)?),
        _ => Box::new(csmith::Csmith::open(config, runner)?),
    })
}

/// The generator of a stored campaign, if it still gives the same programs.
pub fn reopen(config: &Config, identity: &BTreeMap<String, String>, runner: &mut Runner) -> Result<Box<dyn Generator>> {
    let generator = open(config, runner)?;
    for (name, now) in generator.identity() {
        let earlier = identity.get(&name).unwrap_or(&now);
        ensure!(
            *earlier == now,
            "cannot get the campaign's programs again ({name}: was {earlier}; now {now}): restore that"
        );
    }
    Ok(generator)
}
