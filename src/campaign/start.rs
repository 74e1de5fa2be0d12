//! Gets a campaign ready: probes the tools, and holds a resumed campaign to what it was started with.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::RwLock;

use anyhow::{Context, Result, ensure};

use super::steering::Steering;
use super::worker::Campaign;
use crate::config::{Config, Features, Limits};
use crate::execute::Shortcut;
use crate::generate::{self, Generator};
use crate::process::Crew;
use crate::store::{Folder, Setup, Store};
use crate::toolchain::{Toolchain, resolve, shell_words};
use crate::triage::buckets::read_known_bugs;
use crate::{coverage, orders, vectors};

type Identity = BTreeMap<String, String>;

pub fn prepare(folder: &Folder, mut config: Config) -> Result<(Store, Campaign, Crew)> {
    config.order.by.get_or_insert_with(|| orders::PAYOFF.into());
    let order = orders::chosen(&config.order)?;
    ensure!(
        order.works_live(),
        "`{}` needs to know how the tests turn out, so it can only replay a campaign: use it with `order` or `compare`",
        order.name
    );
    let known_bugs = read_known_bugs(config.known_bugs.as_deref())?;
    let resumed = Store::exists(folder.path()).then(|| Store::open(folder.path())).transpose()?;
    ensure!(
        !resumed.as_ref().map_or(Ok(false), Store::is_merged)?,
        "{} holds merged campaigns, which cannot run on: resume their shards, and merge them again",
        folder.path().display()
    );
    if let Some(command) = &config.on_bug {
        resolve(&command.text, &command.base).context("cannot use the on-bug command")?;
    }
    let earlier = resumed.as_ref().map(Store::setup).transpose()?;
    // Two open-ended campaigns should not test the same programs.
    let new_seed = if config.is_open_ended() { u64::from(RandomState::new().hash_one(0) as u32) } else { 0 };
    config.rng_seed = config.rng_seed.or(earlier.as_ref().and_then(|setup| setup.config.rng_seed)).or(Some(new_seed));
    if config.uses_csmith() {
        config.limits.run = config.limits.run.or(Some(Limits::GENERATED_RUN));
        config.csmith.args = with_absolute_files(&config.csmith.args, &std::env::current_dir()?.join(&config.base));
    }

    let mut crew = Crew::start(folder.workspace(), config.jobs())?;
    // Csmith needs the targets' sizes, and the probes need to know whether any other's programs use its header.
    let other = (!config.uses_csmith()).then(|| generate::open(&config, crew.lead())).transpose()?;
    let needs_csmith_header = other.as_ref().is_none_or(|other| other.includes_csmith_header());
    let toolchain = Toolchain::set_up(&config, needs_csmith_header, &mut crew)?;
    ensure!(
        !config.coverage.collect || !coverage::sources(&toolchain).is_empty(),
        "coverage comes from an optimising GCC (5 or later) or Clang (4 or later): add one, such as --cc 'gcc -O2'"
    );
    config.csmith.sizes = config.csmith.sizes.or(Some(toolchain.sizes()));
    let generator = other.map_or_else(|| generate::open(&config, crew.lead()), Ok)?;
    let shortcut = Shortcut::new(crew.lead(), &toolchain, needs_csmith_header)?;
    // Other commands get programs again, from any working folder.
    if let Some(generator) = &mut config.generator {
        generator.text = shell_words(&resolve(&generator.text, &generator.base)?);
    }
    config.corpus = config.corpus.map(|corpus| corpus.canonicalize()).transpose()?;
    let features = config.order.features.unwrap_or(Features::Plain);
    let identity = identity(&config, &toolchain, &*generator)?;
    let setup = Setup { identity, config, toolchain, columns: vectors::columns(features) };
    let store = match resumed.zip(earlier) {
        Some((store, earlier)) => {
            let changes = differences(&earlier.identity, &setup.identity, |was, now| format!("was {was}; now {now}"));
            ensure!(
                changes.is_empty(),
                "cannot resume the campaign in {}, as this has changed:{changes}\nRestore it, or start a new campaign in another folder.",
                folder.path().display()
            );
            store
        }
        None => Store::create(folder, &setup, false)?,
    };
    store.set_known_bugs(&known_bugs)?;
    let steers = order.name == orders::PAYOFF && setup.config.is_open_ended();
    let steering = steers.then(|| Steering::new(&setup, store.experience()?, &mut crew)).transpose()?;
    let confirmed = RwLock::new(store.signatures()?.into_iter().collect());
    let pool = folder.workspace().join("pool");
    std::fs::create_dir_all(&pool)?;
    Ok((
        store,
        Campaign { setup, generator, order, shortcut, steering, features, pool, drafts: folder.scratch(), confirmed },
        crew,
    ))
}

/// Csmith runs in a scratch folder, and may be given a file such as a probability table.
fn with_absolute_files(arguments: &str, base: &Path) -> String {
    let Some(words) = shlex::split(arguments) else { return arguments.into() };
    let absolute =
        |word: String| if base.join(&word).is_file() { base.join(word).to_string_lossy().into_owned() } else { word };
    shell_words(&words.into_iter().map(absolute).collect::<Vec<_>>())
}

/// Everything that bears on a verdict or a position.
fn identity(config: &Config, toolchain: &Toolchain, generator: &dyn Generator) -> Result<Identity> {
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
    identity.insert("shard".into(), config.shard.unwrap_or_default().into());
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

/// A line for each value that differs. A key on one side only follows from another that differs, or is one that a
/// later version added.
pub(super) fn differences(one: &Identity, other: &Identity, contrast: impl Fn(&str, &str) -> String) -> String {
    let differing =
        one.iter().filter_map(|(key, value)| Some((key, value, other.get(key).filter(|other| *other != value)?)));
    let show = |value: &String| if value.is_empty() { "none".to_owned() } else { value.clone() };
    differing.map(|(key, one, other)| format!("\n  {key}: {}", contrast(&show(one), &show(other)))).collect()
}
