//! Gets a campaign ready: probes the tools, and holds a resumed campaign to what it was started with.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::RwLock;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::on_bug::OnBugHook;
use super::scheduling::Scheduling;
use super::shared::Campaign;
use crate::bugs::{Causes, read_known_bugs};
use crate::compilers::{Contents, Toolchain};
use crate::config::{Compiler, Config, Features};
use crate::execute::{FastPath, Subject, TrialSettings};
use crate::generate::runtime::{self, Simplifier};
use crate::generate::{self, Generator, Generators, Identity};
use crate::process::RunnerPool;
use crate::store::{Build, Folder, Setup, Store};
use crate::{coverage, orders, vectors};

pub struct Prepared {
    pub store: Store,
    pub campaign: Campaign,
    pub runners: RunnerPool,
    pub on_bug: Option<OnBugHook>,
    /// CPU time that has gone into trying the stored bugs.
    pub replaying: Duration,
}

pub fn prepare(folder: &Folder, mut config: Config) -> Result<Prepared> {
    config.order.by.get_or_insert_with(|| orders::PAYOFF.into());
    let order = orders::chosen(&config.order)?;
    ensure!(
        order.works_live(),
        "`{}` needs to know how the tests turn out, so it can only replay a campaign: use it with `order` or `compare`",
        order.name
    );
    let known_bugs = read_known_bugs(&config)?.unwrap_or_default();
    let resumed = Store::exists(folder.path()).then(|| Store::open_claimed(folder)).transpose()?;
    ensure!(
        !resumed.as_ref().map_or(Ok(false), Store::is_merged)?,
        "{} holds merged campaigns, which cannot run on: resume their shards, and merge them again",
        folder.path().display()
    );
    let on_bug = config.on_bug.as_ref().map(|command| OnBugHook::start(command, folder.workspace())).transpose()?;
    let earlier = resumed.as_ref().map(Store::setup).transpose()?;
    // Two open-ended campaigns should not test the same programs.
    let new_seed = if config.is_open_ended() { u64::from(RandomState::new().hash_one(0) as u32) } else { 0 };
    config.rng_seed = config.rng_seed.or(earlier.as_ref().and_then(|setup| setup.config.rng_seed)).or(Some(new_seed));

    let mut runners = RunnerPool::start(folder.workspace(), config.jobs())?;
    generate::choose_by_default(&mut config, earlier.as_ref().map(|setup| &setup.config));
    let mut generators = Generators::open(&config, runners.first())?;
    let (own_settings, headers) = (settle_limits(&mut config, &generators), generators.headers());
    let toolchain = Toolchain::set_up(&config, runtime::prelude(&config, &headers)?, &mut runners)?;
    ensure!(
        !config.coverage.collect || !coverage::sources(&toolchain).is_empty(),
        "coverage comes from an optimising GCC (5 or later) or Clang (4 or later): add one, such as --cc 'gcc -O2'"
    );
    generators.settle(&mut config, &toolchain, runners.first())?;
    let (settings, features) = (TrialSettings::of(&config), config.order.features.unwrap_or(Features::Plain));
    let fast_path = FastPath::new(runners.first(), &toolchain, settings)?;
    let identity = identity(&config, &toolchain, &generators)?;
    let setup = Setup { identity, config, columns: vectors::columns(features), size: generators.size() };
    let contents = Contents::of(&toolchain, &mut runners, settings.memory)?;
    let probed = Build::first(toolchain.clone(), contents.hash.clone());
    let store = match resumed.zip(earlier) {
        Some((store, earlier)) => {
            let changes = differences(&earlier.identity, &setup.identity, |was, now| format!("was {was}; now {now}"));
            ensure!(
                changes.is_empty(),
                "cannot resume the campaign in {}, as this has changed:{changes}\nRestore it, or start a new campaign in another folder.",
                folder.path().display()
            );
            // A later firstbug may hold it to more than the one that started it.
            if earlier.identity != setup.identity {
                store.set_setup(&Setup { identity: setup.identity.clone(), size: setup.size, ..earlier })?;
            }
            store.go_on_with(probed).map(|()| store)?
        }
        None => Store::create(folder, &setup, Some(&probed))?,
    };
    store.set_known_bugs(&known_bugs)?;
    let probe = Subject::probe(&toolchain, settings);
    let schedule = || Scheduling::new(&setup.config, &generators, probe, store.scheduler_state()?, &mut runners);
    let scheduling = (order.name == orders::PAYOFF && setup.config.is_open_ended()).then(schedule).transpose()?;
    let pool = folder.workspace().join("pool");
    // An earlier build in this run may have left its programs there.
    let _ = std::fs::remove_dir_all(&pool);
    std::fs::create_dir_all(&pool)?;
    let campaign = Campaign {
        simplifier: Simplifier::new(&toolchain, &headers),
        build: Build { toolchain, ..store.build()? },
        contents,
        drafts: folder.scratch(),
        confirmed: RwLock::new(store.signatures()?.into_iter().collect()),
        causes: Causes::new(store.causes()?),
        identifying: RwLock::default(),
        setup,
        settings: own_settings,
        generators,
        order,
        fast_path,
        scheduling,
        features,
        pool,
    };
    Ok(Prepared { store, campaign, runners, on_bug, replaying: Duration::ZERO })
}

/// Gives each generator's programs their own defaults, and the campaign's settings those that suit them all.
fn settle_limits(config: &mut Config, generators: &Generators) -> BTreeMap<&'static str, TrialSettings> {
    let own = |(name, generator): (&'static str, &dyn Generator)| {
        let (properties, usual) = (generator.properties(), TrialSettings::of(config));
        let run = config.limits.run.or(properties.run_limit).unwrap_or(usual.run);
        (
            name,
            TrialSettings {
                run,
                compile_endless: config.compile_endless.unwrap_or(!properties.leaves_endless),
                ..usual
            },
        )
    };
    let settings: BTreeMap<_, _> = generators.iter().map(own).collect();
    if generators.iter().all(|(_, generator)| generator.properties().run_limit.is_some()) {
        config.limits.run = settings.values().map(|own| own.run).max();
    }
    config.compile_endless = Some(settings.values().any(|own| own.compile_endless));
    settings
}

/// Everything that bears on a verdict or a position, but for the build of the compilers.
fn identity(config: &Config, toolchain: &Toolchain, generators: &Generators) -> Result<Identity> {
    let mut identity = generators.identity();
    let mut labels = Vec::new();
    for configuration in &toolchain.configurations {
        let label = &configuration.label;
        let how = match &configuration.runs {
            None => " (compile only)".into(),
            Some(runs) if runs.emulator.is_empty() => String::new(),
            Some(runs) => format!(" (under {})", runs.emulator.join(" ")),
        };
        labels.push(format!("`{label}`{how}"));
    }
    identity.insert("compiler configurations".into(), labels.join(", "));
    identity.insert("rng-seed".into(), config.rng_seed.unwrap_or_default().to_string());
    identity.insert("shard".into(), config.shard.unwrap_or_default().to_string());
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

/// A stored build, with its compilers as and where they are now. `named` are compilers that the user has pointed to.
pub fn present_compilers(setup: &Setup, stored: &Build, named: &[Compiler], runners: &mut RunnerPool) -> Result<Build> {
    let prelude = runtime::prelude(&setup.config, &Default::default())?;
    Ok(Build { toolchain: stored.toolchain.found_again(&setup.config, named, prelude, runners)?, ..stored.clone() })
}
