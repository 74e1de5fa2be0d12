//! Shows that the rewrites keep each checksum: `cargo bench --bench rewrites -- CAMPAIGN [PROGRAMS]`.
//!
//! A campaign of `payoff` has the checksums of its rewritten programs. This makes each again without its rewrites, and
//! runs it under the campaign's reference.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use firstbug::compilers::ConfigurationId;
use firstbug::execute::{Goal, Subject, TrialSettings};
use firstbug::generate::{self, csmith::rewrites};
use firstbug::process::{RunnerPool, scratch, supervisor};
use firstbug::store::Store;

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().filter(|word| word != "--bench").collect();
    if words[0] == supervisor::NAME {
        supervisor::serve(Path::new(&words[1]));
        return Ok(());
    }
    let store = Store::open(words.get(1).context("name a campaign")?.as_ref())?;
    let (setup, mut records) = (store.setup()?, store.records()?);
    records.retain(|record| record.known.is_some() && rewrites::as_command(&record.origin.settings).is_some());
    records.truncate(words.get(2).map_or(Ok(usize::MAX), |most| most.parse())?);
    let mut runners = RunnerPool::start(&scratch::temporary_folder(), std::thread::available_parallelism()?.into())?;
    let generator = generate::Generators::reopen(&setup.config, &setup.identity, runners.first())?;
    let (toolchain, settings) = (&store.build()?.toolchain, TrialSettings::of(&setup.config));
    let differing = runners.map(&records, |runner, record| {
        let mut origin = record.origin.clone();
        origin.settings.retain(|name, _| ![rewrites::EXTERNAL, rewrites::OPAQUE].contains(&name.as_str()));
        let case = generator.fetch(runner, &origin)?.map_err(|why| anyhow::anyhow!("{why}"))?;
        let subject = Subject { toolchain, case: &case, settings };
        let goal = Goal::Run(subject.patient_limit(settings.run));
        let seen = subject.observe(runner, &toolchain.reference_for(ConfigurationId(0)), goal)?;
        Ok((seen.result.behaviour() != record.known).then_some(origin.name))
    })?;
    let differing: Vec<String> = differing.into_iter().flatten().collect();
    ensure!(differing.is_empty(), "these do something else without their rewrites: {differing:?}");
    println!("{} programs have the same checksum with and without their rewrites.", records.len());
    Ok(())
}
