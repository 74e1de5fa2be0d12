//! Which other versions of the compiler fail too.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::failure::{Answer, Failure};
use crate::compilers::family::Checks;
use crate::compilers::{Configuration, Toolchain, discover, resolve};
use crate::oracle::Verdict;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub version: String,
    pub answer: Answer,
}

fn sort_key(version: &str) -> Vec<u32> {
    version.split(' ').next().unwrap_or_default().split('.').map(|part| part.parse().unwrap_or(0)).collect()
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
        let argv = [compiler, &original.flags_for_another_compiler()].concat();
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

    let mut tried: Vec<(Configuration, Answer)> = failing.iter().map(|one| (one.clone(), Answer::Fails)).collect();
    tried.sort_by_key(|(one, _)| build_name(one));
    tried.dedup_by_key(|(one, _)| build_name(one));
    for compiler in &compilers {
        let Some(first) = with_compiler(runner, campaign, &failing[..1], compiler, memory)?.pop() else { continue };
        if tried.iter().any(|(known, _)| build_name(known) == build_name(&first)) {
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
        if answer == Answer::Works && failure.kind() == Verdict::Crash {
            answer = with_internal_checks(runner, failure, &first)?;
        }
        tried.push((first, answer));
    }
    let row = |(one, answer): &(Configuration, Answer)| {
        let has_twin = tried.iter().filter(|(other, _)| other.version_number() == one.version_number()).count() > 1;
        Version { version: if has_twin { build_name(one) } else { one.version_number().into() }, answer: *answer }
    };
    let mut versions: Vec<Version> = tried.iter().map(row).collect();
    versions.sort_by_key(|one| sort_key(&one.version));
    Ok(versions)
}

/// Its version's number, with the commit or the date by which builds of a development version differ.
fn build_name(configuration: &Configuration) -> String {
    let mark = capture(pattern!(r"[ (+g-]([0-9a-f]{7,12})[0-9a-f]*(?:[ )-]|$)"), &configuration.version);
    format!("{}{}", configuration.version_number(), mark.map_or(String::new(), |mark| format!(" ({mark})")))
}

/// A compiler that does not check itself may have the fault too, and not crash on it.
fn with_internal_checks(runner: &mut Runner, failure: &Failure, working: &Configuration) -> Result<Answer> {
    let mut is_checked = |compiler: &Configuration| -> Result<bool> {
        let banner = failure.subject().build_step(runner, compiler, [&compiler.argv[..], &["-v".into()]].concat())?;
        Ok(compiler.rules().checks_itself(&banner.log()))
    };
    let (rules, log) = (working.rules(), failure.seen().trial.last().log());
    match rules.checks_needed(&log, is_checked(failure.failing())?) {
        Checks::None => Ok(Answer::Works),
        _ if is_checked(working)? => Ok(Answer::Works),
        Checks::Flag(flag) => Ok(failure.ask(runner, &working.with(&[flag]))?.0),
        Checks::BuiltIn => Ok(Answer::Unknown),
    }
}

/// Whether some version has one failure and not the other.
pub fn conflict(ours: &[Version], theirs: &[Version]) -> bool {
    let is_opposite = |one: &Version, other: &Version| {
        one.version == other.version
            && one.answer != other.answer
            && ![one.answer, other.answer].contains(&Answer::Unknown)
    };
    ours.iter().any(|one| theirs.iter().any(|other| is_opposite(one, other)))
}

/// The last version that works before the newest that fails. Builds with one number have no known order.
pub fn last_good(versions: &[Version]) -> Option<&Version> {
    let newest = sort_key(&versions.iter().rfind(|one| one.answer == Answer::Fails)?.version);
    versions.iter().rfind(|one| one.answer == Answer::Works && sort_key(&one.version) < newest)
}

/// The first version that works after the newest that fails.
pub fn fixed_in(versions: &[Version]) -> Option<&Version> {
    let newest = sort_key(&versions.iter().rfind(|one| one.answer == Answer::Fails)?.version);
    versions.iter().find(|one| one.answer == Answer::Works && sort_key(&one.version) > newest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bug_that_came_back_is_a_regression_since_the_last_version_that_works() {
        let rows = [("16.0.6", Answer::Fails), ("19.1.7", Answer::Works), ("20.0.0git", Answer::Fails)];
        let versions = rows.map(|(version, answer)| Version { version: version.into(), answer });
        assert_eq!((last_good(&versions), fixed_in(&versions)), (Some(&versions[1]), None));
        assert_eq!((last_good(&versions[..2]), fixed_in(&versions[..2])), (None, Some(&versions[1])));
    }
}
