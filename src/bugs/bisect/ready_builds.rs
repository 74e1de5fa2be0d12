//! Bisects a folder of builds, in the order of their names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Answer, Bisection, Change, Question, Suspect};
use crate::pattern;

/// Numbers count by their value, so that `r9` comes before `r10`.
fn sort_key(name: &str) -> String {
    pattern!("[0-9]+").replace_all(name, |number: &regex::Captures<'_>| format!("{:0>20}", &number[0])).into_owned()
}

/// `old` and `new` name the ends, which are otherwise the first and the last.
pub fn search_ready_builds(
    question: &mut Question<'_>,
    folder: &Path,
    [old, new]: [Option<&str>; 2],
) -> Result<Bisection> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?.flatten();
    let build =
        |entry: std::fs::DirEntry| Some((entry.file_name().into_string().ok()?, question.compiler_in(&entry.path())?));
    let mut builds: Vec<(String, PathBuf)> = entries.filter_map(build).collect();
    builds.sort_by_cached_key(|(name, _)| sort_key(name));
    ensure!(builds.len() >= 2, "{} has fewer than two builds: give --compiler the path within each", folder.display());
    let place = |name: Option<&str>, otherwise: usize| {
        let find = |name| {
            builds.iter().position(|(one, _)| one == name).with_context(|| format!("there is no build `{name}`"))
        };
        name.map_or(Ok(otherwise), find)
    };
    let (one, other) = (place(old, 0)?, place(new, builds.len() - 1)?);
    let (mut before, mut after) = (one.min(other), one.max(other));
    let mut ask = |place: usize| anyhow::Ok((&*builds[place].0, question.ask(&builds[place].0, &builds[place].1)?));
    let (change, mut skipped) = (Change::between(ask(before)?, ask(after)?)?, Vec::new());
    while let Some(next) = (before + 1..after)
        .filter(|place| !skipped.contains(place))
        .min_by_key(|place| (2 * place).abs_diff(before + after))
    {
        match ask(next)?.1 {
            Answer::Unknown => skipped.push(next),
            answer if answer == change.answer_after() => after = next,
            _ => before = next,
        }
    }
    let suspects = builds[before + 1..=after].iter().map(|(name, _)| Suspect { name: name.clone(), subject: None });
    Ok(Bisection { change, suspects: suspects.collect() })
}
