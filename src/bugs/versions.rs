//! Which other versions of the compiler fail too.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::failure::{Answer, Failure};
use crate::compilers::{Configuration, Toolchain, discover, resolve};
use crate::process::Runner;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub version: String,
    pub answer: Answer,
}

fn sort_key(version: &str) -> Vec<u32> {
    version.split('.').map(|part| part.parse().unwrap_or(0)).collect()
}

/// The failing configurations with another compiler in place of theirs, as far as it is of their family and target.
pub fn with_compiler(
    runner: &mut Runner,
    toolchain: &Toolchain,
    failing: &[Configuration],
    compiler: &[String],
    memory: u64,
) -> Result<Vec<Configuration>> {
    let mut others: Vec<Configuration> = Vec::new();
    for original in failing {
        let argv = [compiler, &original.argv[1..]].concat();
        if others.iter().all(|other| other.argv != argv) {
            let other = toolchain.variant(runner, original, &argv, memory)?;
            others
                .extend(other.filter(|other| {
                    other.family == original.family && other.architecture() == original.architecture()
                }));
        }
    }
    Ok(others)
}

/// The oldest first. A version fails if it does under the flags of any failing configuration or at -O3, as a fault
/// often needs another level in another version.
pub fn survey(
    runner: &mut Runner,
    failure: &Failure,
    campaign: &Toolchain,
    configured: &[String],
) -> Result<Vec<Version>> {
    let failing: Vec<Configuration> = failure.finding.failing.iter().map(|id| failure.toolchain[*id].clone()).collect();
    let memory = failure.settings.memory;
    let name = failing[0].argv[0]
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|last: char| last.is_ascii_digit() || ".-".contains(last));
    let named = [name, &failing[0].family].into_iter().flat_map(discover::numbered).chain(configured.iter().cloned());
    let mut compilers: Vec<Vec<String>> = named.filter_map(|command| resolve(&command, "".as_ref()).ok()).collect();
    compilers.extend(
        campaign.configurations.iter().filter(|one| one.family == failing[0].family).map(|one| one.argv[..1].to_vec()),
    );
    compilers.sort();
    compilers.dedup();

    let mut versions: Vec<Version> =
        failing.iter().map(|one| Version { version: one.version_number().into(), answer: Answer::Fails }).collect();
    for compiler in compilers.iter().filter(|compiler| failing.iter().all(|one| one.argv[0] != compiler[0])) {
        let Some(first) = with_compiler(runner, campaign, &failing[..1], compiler, memory)?.pop() else { continue };
        if versions.iter().any(|known| known.version == first.version_number()) {
            continue;
        }
        let mut answer = failure.ask(runner, &first)?.0;
        for original in &failing[1..] {
            if answer != Answer::Fails
                && let Some(other) =
                    with_compiler(runner, campaign, std::slice::from_ref(original), compiler, memory)?.pop()
                && failure.ask(runner, &other)?.0 == Answer::Fails
            {
                answer = Answer::Fails;
            }
        }
        if answer == Answer::Works
            && !["-O0", "-O3"].contains(&first.level())
            && failure.ask(runner, &first.with(&["-O3"]))?.0 == Answer::Fails
        {
            answer = Answer::Fails;
        }
        versions.push(Version { version: first.version_number().into(), answer });
    }
    versions.sort_by_key(|one| sort_key(&one.version));
    versions.dedup();
    Ok(versions)
}

/// The last version that works before the first that fails.
pub fn last_good(versions: &[Version]) -> Option<&Version> {
    versions.iter().take_while(|one| one.answer != Answer::Fails).filter(|one| one.answer == Answer::Works).last()
}

/// The first version that works after the last that fails.
pub fn fixed_in(versions: &[Version]) -> Option<&Version> {
    versions.iter().rev().take_while(|one| one.answer != Answer::Fails).filter(|one| one.answer == Answer::Works).last()
}
