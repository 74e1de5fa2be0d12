//! Collects optimiser events in a compile of their own, so that the compile which is judged never changes.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Covered;
use crate::compilers::{ConfigurationId, Toolchain};
use crate::execute::{Goal, Subject};
use crate::oracle::Step;
use crate::process::Runner;

/// The configurations that optimise and can report it, the highest level first.
pub fn sources(toolchain: &Toolchain) -> Vec<ConfigurationId> {
    let reports = |id: &ConfigurationId| {
        let one = &toolchain[*id];
        one.under_test && one.level() != "-O0" && one.rules().event_record(one.major_version()).is_some()
    };
    let mut sources: Vec<ConfigurationId> = toolchain.ids().filter(reports).collect();
    sources.sort_by_key(|id| ["-O3", "-O2"].iter().position(|level| *level == toolchain[*id].level()).unwrap_or(2));
    sources
}

/// From each compiler's first source that built the program, or from `every` one. `steps` say which did.
pub fn collect(runner: &mut Runner, subject: Subject<'_>, steps: &[Step], every: bool) -> Result<Covered> {
    let mut covered = Covered::default();
    let mut asked = Vec::new();
    for id in sources(subject.toolchain) {
        let configuration = &subject.toolchain[id];
        let built = steps.iter().any(|step| step.0 == id && step.built());
        let Some(record) = configuration.rules().event_record(configuration.major_version()) else { continue };
        if !built || (!every && asked.contains(&&configuration.argv[0])) {
            continue;
        }
        asked.push(&configuration.argv[0]);
        subject.observe(runner, &configuration.with(&[record.flag]), Goal::Compile)?;
        for file in std::fs::read_dir(runner.scratch())?.flatten() {
            if file.file_name().to_string_lossy().ends_with(record.ending) {
                let mut events = BTreeMap::new();
                for (event, count) in (record.read)(&String::from_utf8_lossy(&std::fs::read(file.path())?)) {
                    *events.entry(format!("{} {event}", configuration.family)).or_default() += count;
                }
                covered.add(events);
            }
        }
    }
    Ok(covered)
}
