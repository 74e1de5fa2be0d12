//! Gets a campaign ready: probes the tools, and holds a resumed campaign to what it was started with.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::RwLock;

use anyhow::{Result, bail, ensure};

use super::worker::Campaign;
use crate::config::{Config, Features, Limits};
use crate::execute::Shortcut;
use crate::generate::{self, Corpus, Generator};
use crate::process::Crew;
use crate::store::{Folder, Setup, Store};
use crate::toolchain::Toolchain;
use crate::triage::buckets::read_known_bugs;
use crate::{coverage, orders, vectors};

pub fn prepare(folder: &Folder, mut config: Config) -> Result<(Store, Campaign, Crew)> {
    let order = orders::chosen(&config.order)?;
    ensure!(
        order.works_live(),
        "`{}` needs to know how the tests turn out, so it can only replay a campaign: use it with `order` or `compare`",
        order.name
    );
    let known_bugs = read_known_bugs(config.known_bugs.as_deref())?;
    let resumed = Store::exists(folder.path()).then(|| Store::open(folder.path())).transpose()?;
    let earlier = resumed.as_ref().map(Store::setup).transpose()?;
    // Two open-ended campaigns should not test the same programs.
    let is_open_ended = config.seeds.is_none() && config.corpus.is_none();
    let new_seed = if is_open_ended { u64::from(RandomState::new().hash_one(0) as u32) } else { 0 };
    config.rng_seed = config.rng_seed.or(earlier.as_ref().and_then(|setup| setup.config.rng_seed)).or(Some(new_seed));
    let needs_csmith_header = match &config.corpus {
        Some(corpus) => Corpus::open(corpus)?.includes_csmith_header(),
        None => true,
    };
    match &mut config.corpus {
        Some(corpus) => *corpus = corpus.canonicalize()?,
        None => config.limits.run = config.limits.run.or(Some(Limits::GENERATED_RUN)),
    }

    let mut crew = Crew::start(folder.workspace(), config.jobs())?;
    let toolchain = Toolchain::set_up(&config, needs_csmith_header, &mut crew)?;
    ensure!(
        !config.coverage.collect || !coverage::sources(&toolchain).is_empty(),
        "coverage comes from an optimising GCC (5 or later) or Clang (4 or later): add one, such as --cc 'gcc -O2'"
    );
    config.csmith.sizes = config.csmith.sizes.or(Some(toolchain.sizes()));
    let generator = generate::open(&config, crew.lead())?;
    let shortcut = if needs_csmith_header { Shortcut::new(crew.lead(), &toolchain)? } else { None };
    let features = config.order.features.unwrap_or(Features::Plain);
    let identity = identity(&config, &toolchain, &*generator)?;
    let setup = Setup { identity, config, toolchain, columns: vectors::columns(features) };
    let store = match resumed.zip(earlier) {
        Some((store, earlier)) => {
            refuse_changes(folder, &earlier.identity, &setup.identity)?;
            store
        }
        None => Store::create(folder, &setup)?,
    };
    store.set_known_bugs(&known_bugs)?;
    let confirmed = RwLock::new(store.signatures()?.into_iter().collect());
    let pool = folder.workspace().join("pool");
    std::fs::create_dir_all(&pool)?;
    Ok((
        store,
        Campaign { setup, generator, order, shortcut, features, pool, drafts: folder.scratch(), confirmed },
        crew,
    ))
}

/// Everything that bears on a verdict or a position.
fn identity(config: &Config, toolchain: &Toolchain, generator: &dyn Generator) -> Result<BTreeMap<String, String>> {
    let mut identity = generator.identity();
    let mut labels = Vec::new();
    for configuration in &toolchain.configurations {
        let label = &configuration.label;
        let how = match &configuration.runs {
            None => " (compile only)".into(),
            Some(runs) if runs.emulator.is_empty() => String::new(),
            Some(runs) => format!(" (under {})", runs.emulator.join(" ")),
        };
        labels.push(format!("`{label}`{how}"));
        let program = label.split_whitespace().next().unwrap_or_default();
        let versions = identity.entry(format!("version of {program}")).or_default();
        if !versions.contains(&configuration.version) {
            *versions += &configuration.version;
        }
    }
    identity.insert("compiler configurations".into(), labels.join(", "));
    identity.insert("rng-seed".into(), config.rng_seed.unwrap_or_default().to_string());
    identity.insert("compile-endless".into(), config.compile_endless.to_string());
    identity.insert("coverage.every-configuration".into(), config.coverage.every_configuration.to_string());
    let settings = serde_json::to_value(config)?;
    for (section, keys) in [
        ("limits", &["compile", "run", "generate", "memory-mb"][..]),
        ("batches", &["first", "largest", "whole-suite"]),
        ("order", &["by", "distance", "pca", "variance", "features", "beam-width", "beam-samples"]),
    ] {
        for key in keys {
            identity.insert(format!("{section}.{key}"), settings[section][key].to_string().replace('"', ""));
        }
    }
    Ok(identity)
}

fn refuse_changes(folder: &Folder, earlier: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Result<()> {
    // A key on one side only follows from another that differs, or is one that this version added.
    let keys: BTreeSet<&String> =
        earlier.keys().filter(|key| now.get(*key).is_some_and(|now| *now != earlier[*key])).collect();
    if keys.is_empty() {
        return Ok(());
    }
    let show = |value: &String| if value.is_empty() { "none".to_owned() } else { value.clone() };
    let changes: String =
        keys.iter().map(|key| format!("\n  {key}: was {}; now {}", show(&earlier[*key]), show(&now[*key]))).collect();
    bail!(
        "cannot resume the campaign in {}, as this has changed:{changes}\nRestore it, or start a new campaign in another folder.",
        folder.path().display()
    )
}
