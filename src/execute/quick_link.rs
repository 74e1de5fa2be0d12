//! Links with gold alone, and not through the compiler's driver, its plug-in and its libraries.

use anyhow::Result;

use super::{Goal, Subject, TrialSettings};
use crate::compilers::{BINARY, MATHS_LIBRARY, OBJECT, Toolchain};
use crate::process::Runner;

/// The host's usual link command and the quick one, if that works. A link that fails is tried again by the driver.
pub fn find(
    runner: &mut Runner,
    toolchain: &Toolchain,
    settings: TrialSettings,
) -> Result<Option<(Vec<String>, Vec<String>)>> {
    let with_linker = toolchain.configurations.iter().find_map(|one| Some((one, one.runs.as_ref()?.linker.as_ref()?)));
    let (Some((configuration, usual)), Ok(gold)) = (with_linker, which::which("ld.gold")) else { return Ok(None) };
    let subject = Subject::probe(toolchain, settings);
    subject.observe(runner, configuration, Goal::Compile)?;
    let dry_run = [configuration.link_command(Some(usual), 1), vec!["-###".into()]].concat();
    let log = subject.build_step(runner, configuration, dry_run)?.stderr;
    let Some(words) = log.lines().rfind(|line| line.contains("crt1.o")).and_then(shlex::split) else { return Ok(None) };

    let needless = ["-plugin", "--build-id", "--eh-frame-hdr", "-lgcc_s", "--push-state", "--pop-state"];
    let is_needed = |word: &String| {
        !(needless.iter().any(|start| word.starts_with(start))
            || word.ends_with("_plugin.so")
            || ["-o", BINARY, OBJECT, MATHS_LIBRARY].contains(&word.as_str()))
    };
    let quick: Vec<String> =
        [gold.to_string_lossy().into_owned()].into_iter().chain(words.into_iter().skip(1).filter(is_needed)).collect();
    let works = subject.build_step(runner, configuration, configuration.link_command(Some(&quick), 1))?.succeeded()
        && subject.run(runner, configuration, settings.run)?.succeeded();
    Ok(works.then(|| (usual.clone(), quick)))
}
