//! The generators that share one campaign.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::{Fetched, Generator, Identity, KINDS, Kind, command, corpus, csmith, mutate, native};
use crate::case::Origin;
use crate::compilers::Toolchain;
use crate::config::{CommandLine, Config};
use crate::process::Runner;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Never empty.
pub struct Generators(Vec<(&'static Kind, Box<dyn Generator>)>);

/// Those that a user can name.
fn named_kinds() -> impl Iterator<Item = &'static Kind> {
    KINDS.into_iter().filter(|kind| ![corpus::KIND.name, command::KIND.name].contains(&kind.name))
}

/// In the order of [`KINDS`]. `None` if the text is no list of names, and so must be a command.
fn listed(text: &str) -> Option<Vec<&'static Kind>> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_lowercase()).collect();
    let kinds: Vec<_> = named_kinds().filter(|kind| names.iter().any(|name| name == kind.name)).collect();
    names.iter().all(|name| kinds.iter().any(|kind| kind.name == name)).then_some(kinds)
}

/// A campaign from before there was a choice names none, and has Csmith.
fn chosen(config: &Config) -> Result<Vec<&'static Kind>> {
    let kinds = match (&config.corpus, &config.generator) {
        (Some(_), _) => vec![&corpus::KIND],
        (None, None) => vec![&csmith::KIND],
        (None, Some(line)) => match listed(&line.text) {
            Some(kinds) => kinds,
            None if line.text.contains(command::SEED) => vec![&command::KIND],
            None => bail!(
                "the generator `{}` takes no seed: write {} where it goes, or choose from {}",
                line.text,
                command::SEED,
                Vec::from_iter(named_kinds().map(|kind| kind.name)).join(", ")
            ),
        },
    };
    let has = |kind: &Kind| kinds.iter().any(|chosen| chosen.name == kind.name);
    ensure!(
        has(&mutate::KIND) || config.mutate.is_empty(),
        "--mutate needs its generator: add `mutate` to --generator"
    );
    Ok(kinds)
}

/// Names the generators where the user has not. A campaign that is resumed keeps those that it had.
pub fn choose_by_default(config: &mut Config, earlier: Option<&Config>) {
    if config.generator.is_some() || config.corpus.is_some() {
        return;
    }
    let own =
        earlier.filter(|earlier| earlier.corpus.is_none() && earlier.mutate.is_empty() == config.mutate.is_empty());
    let kinds = match own.map(chosen) {
        Some(Ok(kinds)) if kinds[0].name != command::KIND.name => kinds,
        _ => {
            let is_for_csmith = config.seeds.is_some() || !config.csmith.args.is_empty();
            let (native, mutate) =
                ((!is_for_csmith).then_some(&native::KIND), (!config.mutate.is_empty()).then_some(&mutate::KIND));
            [native, Some(&csmith::KIND), mutate].into_iter().flatten().collect()
        }
    };
    config.generator = Some(CommandLine::here(Vec::from_iter(kinds.iter().map(|kind| kind.name)).join(",")));
}

impl Generators {
    pub fn open(config: &Config, runner: &mut Runner) -> Result<Self> {
        let open = |kind: &'static Kind| Ok((kind, (kind.open)(config, runner)?));
        chosen(config)?.into_iter().map(open).collect::<Result<_>>().map(Self)
    }

    /// Those of a stored campaign, if they still give the same programs.
    pub fn reopen(config: &Config, identity: &Identity, runner: &mut Runner) -> Result<Self> {
        let generators = Self::open(config, runner)?;
        for (name, now) in generators.identity() {
            let earlier = identity.get(&name).unwrap_or(&now);
            ensure!(
                *earlier == now,
                "cannot get the campaign's programs again ({name}: was {earlier}; now {now}): restore that"
            );
        }
        Ok(generators)
    }

    /// Each with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &dyn Generator)> {
        self.0.iter().map(|(kind, generator)| (kind.name, &**generator))
    }

    pub fn of(&self, origin: &Origin) -> Result<&dyn Generator> {
        let own = self.iter().find(|(name, _)| *name == origin.generator).map(|(_, generator)| generator);
        own.with_context(|| format!("the campaign has no generator `{}`", origin.generator))
    }

    /// `None` if there is no end.
    pub fn size(&self) -> Option<u64> {
        self.iter().try_fold(0, |size: u64, (_, generator)| Some(size.saturating_add(generator.size()?)))
    }

    /// They take turns.
    pub fn origin(&self, index: u64) -> Origin {
        let count = self.0.len() as u64;
        self.origin_from((index % count) as usize, index / count)
    }

    /// From the generator at this place among them.
    pub fn origin_from(&self, place: usize, index: u64) -> Origin {
        let origin = self.0[place].1.origin(index);
        // They may have the same seeds.
        let name = if self.0.len() > 1 { format!("{}-{}", origin.generator, origin.name) } else { origin.name };
        Origin { name, version: self.0[place].1.properties().is_built_in.then(|| VERSION.into()), ..origin }
    }

    pub fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        if let Some(version) = origin.version.as_ref().filter(|version| *version != VERSION) {
            return Ok(Err(format!("only firstbug {version} can generate it again").into()));
        }
        self.of(origin)?.fetch(runner, origin)
    }

    pub fn headers(&self) -> BTreeSet<String> {
        self.iter().flat_map(|(_, generator)| generator.headers()).collect()
    }

    pub fn identity(&self) -> Identity {
        let mut all = Identity::new();
        for (key, value) in self.iter().flat_map(|(_, generator)| generator.identity()) {
            let joined = all.remove(&key).filter(|other| *other != value).map(|other| format!("{other} and {value}"));
            all.insert(key, joined.unwrap_or(value));
        }
        all
    }

    pub fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, runner: &mut Runner) -> Result<()> {
        self.0.iter_mut().try_for_each(|(_, generator)| generator.settle(config, toolchain, runner))
    }

    pub fn news(&self) -> Vec<String> {
        self.iter().flat_map(|(_, generator)| generator.news()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn default_for(change: impl Fn(&mut Config), earlier: Option<&Config>) -> String {
        let mut config = Config::default();
        change(&mut config);
        choose_by_default(&mut config, earlier);
        config.generator.unwrap().text
    }

    #[test]
    fn the_default_follows_the_other_settings_and_an_old_campaign_keeps_csmith() {
        assert_eq!(default_for(|_| (), None), "native,csmith");
        assert_eq!(default_for(|config| config.mutate = vec!["tests".into()], None), "native,csmith,mutate");
        assert_eq!(default_for(|config| config.seeds = "1-5".parse().ok(), None), "csmith");
        assert_eq!(default_for(|config| config.csmith.args = "--no-unions".into(), None), "csmith");
        assert_eq!(default_for(|_| (), Some(&Config::default())), "csmith");
    }
}
