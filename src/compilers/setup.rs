//! Builds a [`Toolchain`] from the settings: probes everything, groups by ABI and adds the references.

use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result, ensure};

use super::{Configuration, ConfigurationId, Group, Prelude, Prober, Toolchain, discover, resolve, shell_words};
use crate::config::{Compiler, Config, DEFAULT_LEVELS};
use crate::process::{Cancelled, OutOfTime, Runner, RunnerPool};

const MOST_CONFIGURATIONS: usize = 1000;
const INSTALL: &str = "install GCC and Clang (apt install gcc clang)";

/// One entry for each configuration that the user asked for.
fn wanted(config: &Config) -> Result<Vec<Compiler>> {
    let mut compilers = config.compiler.clone();
    if compilers.is_empty() {
        let levels = DEFAULT_LEVELS.map(String::from).to_vec();
        let at_all_levels = |name: String| Compiler { levels: levels.clone(), ..Compiler::new(&name) };
        compilers = discover::default_compilers().into_iter().map(at_all_levels).collect();
        ensure!(!compilers.is_empty(), "found no compiler on PATH: {INSTALL}, or name one with --cc");
    }
    let mut wanted: Vec<Compiler> = Vec::new();
    for compiler in compilers {
        let mut commands: Vec<String> =
            compiler.levels.iter().map(|level| format!("{} {level}", compiler.command)).collect();
        if commands.is_empty() {
            commands.push(compiler.command.clone());
        }
        for command in commands {
            if wanted.iter().all(|earlier| earlier.command != command) {
                let compile_only = compiler.compile_only || config.compile_only;
                wanted.push(Compiler { command, compile_only, levels: Vec::new(), ..compiler.clone() });
            }
            ensure!(
                wanted.len() <= MOST_CONFIGURATIONS,
                "a campaign takes at most {MOST_CONFIGURATIONS} configurations"
            );
        }
    }
    Ok(wanted)
}

impl Toolchain {
    pub fn set_up(config: &Config, prelude: Prelude, runners: &mut RunnerPool) -> Result<Self> {
        let wanted = wanted(config)?;
        let named_hosts = !config.references.is_empty();
        let hosts = if named_hosts { config.references.clone() } else { discover::default_compilers() };
        let prober = Prober {
            prelude,
            linker: hosts.first().map(|host| resolve(host, &config.base)).transpose()?,
            memory: config.limits.memory(),
        };
        let hosts = hosts.iter().map(|host| Compiler { base: config.base.clone(), ..Compiler::new(host) });
        let all: Vec<(Compiler, bool)> = wanted
            .iter()
            .map(|compiler| (compiler.clone(), true))
            .chain(hosts.map(|host| (host, named_hosts)))
            .collect();
        let probed = runners.map(&all, |runner, (compiler, required)| match prober.probe(runner, compiler) {
            // A broken compiler that nobody asked for is only left out.
            Err(error) if !required && !error.is::<Cancelled>() => Ok(None),
            other => other.map(Some),
        })?;
        let mut configurations: Vec<Configuration> = probed.into_iter().flatten().collect();
        let hosts = configurations.split_off(wanted.len());
        let mut toolchain = Self {
            configurations,
            groups: Vec::new(),
            hosts: hosts.into_iter().map(|host| Configuration { under_test: false, ..host }).collect(),
            include: prober.prelude.include,
            sanitizers: Arc::default(),
            targets: Arc::default(),
            variants: Arc::default(),
        };
        toolchain.hosts.first().with_context(|| {
            format!("found no working host compiler to serve as the reference: {INSTALL}, or set `references`")
        })?;
        toolchain.form_groups();
        Ok(toolchain)
    }

    /// With only these configurations under test.
    pub fn narrowed(&self, configurations: Vec<Configuration>) -> Self {
        let configurations = configurations.into_iter().map(|one| Configuration { under_test: true, ..one }).collect();
        let mut narrowed = Self { configurations, groups: Vec::new(), ..self.clone() };
        narrowed.form_groups();
        narrowed
    }

    /// With the witnesses as members, so that a reference which is itself wrong meets some build that disagrees.
    /// A group of another ABI gets its own compiler at -O2, and the first of `campaign`'s other members.
    pub fn with_witnesses(mut self, campaign: &Self) -> Self {
        for number in 0..self.groups.len() {
            let group = &self.groups[number];
            let reference = &self[group.reference()];
            let witnesses = if group.native {
                self.witnesses(group)
            } else {
                let is_peer = |one: &&Configuration| one.abi() == reference.abi() && one.argv[0] != reference.argv[0];
                [reference.with(&["-O2"])]
                    .into_iter()
                    .chain(campaign.configurations.iter().find(is_peer).cloned())
                    .collect()
            };
            for witness in witnesses {
                if self.configurations.iter().all(|one| one.argv != witness.argv) {
                    self.groups[number].members.push(ConfigurationId(self.configurations.len()));
                    self.configurations.push(Configuration { under_test: false, ..witness });
                }
            }
        }
        self
    }

    /// Another command, used in the same way as `like`. `None` if it fails its probe.
    pub fn variant(
        &self,
        runner: &mut Runner,
        like: &Configuration,
        argv: &[String],
        memory: u64,
    ) -> Result<Option<Configuration>> {
        let compiler = Compiler {
            compile_only: like.runs.is_none(),
            emulator: like
                .runs
                .as_ref()
                .filter(|runs| !runs.emulator.is_empty())
                .map(|runs| shell_words(&runs.emulator)),
            ..Compiler::new(&shell_words(argv))
        };
        let key = (compiler.command.clone(), compiler.emulator.clone(), compiler.compile_only);
        let variants = || self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(probed) = variants().get(&key) {
            return Ok(probed.clone());
        }
        let prober = Prober { prelude: Prelude::default(), linker: Some(self.hosts[0].argv.clone()), memory };
        let probed = match prober.probe(runner, &compiler) {
            Err(error) if !error.is::<Cancelled>() && !error.is::<OutOfTime>() => None,
            probed => Some(probed?),
        };
        // Random flags make ever new commands.
        if variants().len() < MOST_CONFIGURATIONS {
            variants().insert(key, probed.clone());
        }
        Ok(probed)
    }

    fn form_groups(&mut self) {
        let abis: Vec<Option<String>> = self.configurations.iter().map(Configuration::abi).collect();
        for (first, abi) in abis.iter().enumerate() {
            if abi.is_none() || abis[..first].contains(abi) {
                continue;
            }
            let mut members: Vec<usize> = (first..abis.len()).filter(|index| abis[*index] == *abi).collect();
            let source_flags = self.configurations[first].source_flags();
            let plain = |host: &Configuration| host.with(&["-O0"]).with(&source_flags);
            let native = plain(&self.hosts[0]).abi() == *abi;
            let given = if native {
                // Only a host compiler with no flags of its own is trusted that far.
                let is_host = |member: &&usize, host: &Configuration| {
                    let member = &self.configurations[**member];
                    member.argv[0] == host.argv[0]
                        && member.level() == "-O0"
                        && member.argv.len() <= plain(host).argv.len()
                };
                self.hosts.iter().find_map(|host| members.iter().find(|member| is_host(member, host)))
            } else {
                members.iter().find(|member| self.configurations[**member].level() == "-O0")
            };
            let reference = given.copied().unwrap_or(self.configurations.len());
            if given.is_none() {
                let added = if native { plain(&self.hosts[0]) } else { self.configurations[first].with(&["-O0"]) };
                self.configurations.push(Configuration { under_test: false, ..added });
            }
            members.retain(|member| *member != reference);
            members.insert(0, reference);
            self.groups.push(Group { members: members.into_iter().map(ConfigurationId).collect(), native });
        }
    }
}
