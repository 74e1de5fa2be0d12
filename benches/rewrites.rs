//! Shows that the rewrites keep each checksum: `cargo bench --bench rewrites -- CAMPAIGN [PROGRAMS]`.
//!
//! A campaign of `payoff` has the checksums of its rewritten programs. This makes each again without its rewrites, and
//! runs it under the campaign's reference.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use firstbug::execute::{Goal, Subject};
use firstbug::generate::{self, rewrites};
use firstbug::model::Origin;
use firstbug::process::{Crew, scratch, warden};
use firstbug::store::Store;

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().filter(|word| word != "--bench").collect();
    if words[0] == warden::NAME {
        warden::serve(Path::new(&words[1]));
        return Ok(());
    }
    let store = Store::open(words.get(1).context("name a campaign")?.as_ref())?;
    let (setup, mut records) = (store.setup()?, store.records()?);
    records.retain(|record| record.known.is_some() && record.origin.recipe().and_then(rewrites::as_command).is_some());
    records.truncate(words.get(2).map_or(Ok(usize::MAX), |most| most.parse())?);
    let mut crew = Crew::start(&scratch::temporary_folder(), std::thread::available_parallelism()?.into())?;
    let generator = generate::reopen(&setup.config, &setup.identity, crew.lead())?;
    let toolchain = &setup.toolchain;
    let differing = crew.map(&records, |runner, record| {
        let mut recipe = record.origin.recipe().cloned().unwrap_or_default();
        recipe.settings.retain(|setting| ![rewrites::EXTERNAL, rewrites::OPAQUE].contains(&setting.as_str()));
        let program = generator.fetch(runner, &Origin::Recipe(recipe.into()))?.map_err(anyhow::Error::msg)?;
        let subject = Subject { toolchain, program: &program };
        let seen = subject.observe(
            runner,
            &toolchain.reference_for(0),
            Goal::Run(subject.patient_limit(toolchain.limits.run())),
        )?;
        Ok((seen.reading.behaviour() != record.known).then(|| record.origin.name()))
    })?;
    let differing: Vec<String> = differing.into_iter().flatten().collect();
    ensure!(differing.is_empty(), "these do something else without their rewrites: {differing:?}");
    println!("{} programs have the same checksum with and without their rewrites.", records.len());
    Ok(())
}
