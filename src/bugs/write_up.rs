//! Writes `report.md`, with what the GCC and LLVM trackers ask for, and the preprocessed source beside it.

use std::path::Path;

use anyhow::{Context, Result};

use super::diagnosis::Traits;
use super::failure::{Answer, Failure};
use super::versions::{self, Version};
use crate::case::TestCase;
use crate::compilers::{Configuration, Toolchain, portable, shell_words};
use crate::display::{spoken, without_paths};
use crate::oracle::{Check, TrialResult, Verdict};
use crate::pattern;
use crate::pattern::capture;
use crate::process::{Outcome, Runner};
use crate::store::Member;

const PREPROCESSED: &str = "preprocessed.i";
const LONGEST_INLINE_SOURCE: usize = 10_000;
const MOST_LOG_LINES: usize = 60;

/// A fence that nothing inside it can close.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(pattern!("`+").find_iter(text).map(|run| run.len() + 1).fold(3, usize::max));
    format!(
        "{fence}{language}\n{}\n{fence}\n",
        text.trim_end().replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), " ")
    )
}

fn shortened(log: &str) -> String {
    let lines: Vec<String> = log.lines().take(MOST_LOG_LINES).map(|line| format!("{line:.400}")).collect();
    without_paths(&lines.join("\n")) + if log.lines().count() > MOST_LOG_LINES { "\n…" } else { "" }
}

fn command(configuration: &Configuration, file: &str, units: usize, runs: bool) -> String {
    let stage = if runs { vec![file, "-o", "program", "-lm"] } else { vec![configuration.product().0, file] };
    let mut steps = vec![configuration.command(&[], &stage)];
    if units > 1 {
        steps = configuration.compile_commands(&[], file, units);
        steps.extend(runs.then(|| configuration.link_command(None, units)));
    }
    let build = steps.iter().map(|argv| portable(argv)).collect::<Vec<_>>().join(" && ");
    if runs { format!("$ {build} && {}", portable(&configuration.run_command())) } else { format!("$ {build}") }
}

/// The command that a program failed with in the campaign.
pub fn first_command(toolchain: &Toolchain, member: &Member) -> String {
    let failing = &toolchain.with_drawn(&member.origin.flags)[member.failing[0]];
    format!("$ {}", shell_words(&failing.compile_command(&["include".into()])))
}

fn printed(run: &Outcome) -> String {
    let output = shortened(&run.stdout);
    let ending = match run.ending {
        _ if run.succeeded() => String::new(),
        crate::process::Ending::CpuLimit => "(does not end)".into(),
        ending => format!("({ending})"),
    };
    format!("{output}\n{ending}").trim().to_owned()
}

fn title(failure: &Failure, traits: &Traits) -> String {
    let (failing, text) = (failure.failing(), &failure.finding.signature.text);
    let (level, target) = (failing.level(), &failing.target);
    let pass = traits.pass();
    let log = failure.seen().trial.last().log();
    let what = match failure.kind() {
        Verdict::WrongCode => format!("wrong code at {level} on {target}"),
        _ if failure.seen().result == TrialResult::OutOfMemory => format!("memory hog at {level} on {target}"),
        Verdict::CompileHang => format!("compile-time hog at {level} on {target}"),
        Verdict::Crash => match capture(pattern!("internal compiler error: (in [^ ]+, at [^ ]+)"), &log) {
            Some(place) => format!("ICE {} at {level} on {target}", place.trim_end()),
            None => format!("{text} at {level}"),
        },
        _ => text.clone(),
    };
    let what = if failure.finding.is_on_invalid_code { format!("{what}, on invalid code") } else { what };
    let versions = traits.versions.as_deref().unwrap_or_default();
    let good = versions::last_good(versions);
    match (failing.family.as_str(), pass) {
        // GCC's tracker starts a regression's title with the branches that have it, and LLVM's with the component.
        ("gcc", _) if good.is_some() => {
            let failing =
                versions.iter().skip_while(|one| Some(*one) != good).filter(|one| one.answer == Answer::Fails);
            let mut branches: Vec<&str> = failing.filter_map(|one| one.version.split('.').next()).collect();
            branches.dedup();
            format!("[{} Regression] {what}", branches.join("/"))
        }
        ("gcc", _) => what,
        ("clang", Some(pass)) if !pass.contains(' ') => format!("[{}] {what}", pass.trim_end_matches("Pass")),
        ("clang", _) => format!("[{}] {what}", failing.architecture()),
        (family, _) => format!("{family}: {what}"),
    }
}

fn versions_section(versions: &[Version]) -> String {
    let row = |one: &Version| {
        let answer = match one.answer {
            Answer::Fails => "fails",
            Answer::Works => "works",
            Answer::Unknown => "cannot tell: it fails in another way, or lacks the internal checks that show this",
        };
        format!("| {} | {answer} |\n", one.version)
    };
    let regression = match versions::last_good(versions) {
        Some(good) => format!("This is a regression: {} works.", good.version),
        None => "No older version that was tried works, so it is not known to be a regression.".into(),
    };
    let fixed = versions::fixed_in(versions)
        .map(|fixed| format!(" It does not show in {}, so it may be fixed already.", fixed.version));
    format!(
        "| Version | Result |\n|---|---|\n{}\n{regression}{}\n",
        versions.iter().map(row).collect::<String>(),
        fixed.unwrap_or_default()
    )
}

fn checks_section(runner: &mut Runner, failure: &Failure) -> Result<String> {
    let mut text = String::new();
    for interpretation in failure.evidence.interpreted.values() {
        text += &match interpretation.why_not_verified() {
            None => {
                "- firstbug's interpreter finds no undefined or unspecified behaviour, and gives the expected output.\n"
                    .into()
            }
            Some(why) => format!(
                "- The program was not verified by firstbug's interpreter ({}), so the expected output is that of other compilers.\n",
                crate::display::markdown_text(&why)
            ),
        };
    }
    for dispute in failure.evidence.disputes.values() {
        for check in &dispute.checks {
            if let Check::Sanitizer { build, seen, .. } = check
                && seen.result.ended()
                && seen.trial.last().stderr.is_empty()
            {
                text += &format!("- Clean under `{}`.\n", portable(&build.argv));
            }
        }
        let agreeing = dispute.witnesses.iter().filter(|(_, result)| result.behaviour() == failure.right());
        let names: Vec<String> =
            agreeing.map(|(one, _)| format!("{} {} at {}", one.family, one.version_number(), one.level())).collect();
        if !names.is_empty() {
            text += &format!("- These give the expected output: {}.\n", names.join(", "));
        }
    }
    for flag in ["-fno-strict-aliasing", "-fwrapv"] {
        text += &match failure.ask_with(runner, &[flag])? {
            Answer::Fails => format!("- It still fails with `{flag}`.\n"),
            Answer::Works => format!(
                "- It goes away with `{flag}`, which changes the optimiser's course too. The checks above found nothing undefined.\n"
            ),
            Answer::Unknown => String::new(),
        };
    }
    Ok(text)
}

/// `origin` says where the program came from, and `limit` is how long a hang was waited for. Gives its command.
pub fn write(
    runner: &mut Runner,
    failure: &Failure,
    traits: &Traits,
    origin: &str,
    limit: std::time::Duration,
    folder: &Path,
) -> Result<String> {
    let (subject, failing) = (failure.subject(), failure.failing());
    let source = String::from_utf8_lossy(&failure.case.source);
    let units = failure.case.units;
    let preprocessed =
        subject.preprocessed(runner, failing, &["-P"])?.ok().and_then(|units| TestCase::join_units(units).ok());
    let preprocessed = preprocessed.unwrap_or_else(|| source.to_string());
    let is_inline = source.len() <= LONGEST_INLINE_SOURCE && !pattern!(r#"#\s*include\s*""#).is_match(&source);
    let file = match (is_inline, traits.reduced_bytes) {
        (false, _) if units == 1 => PREPROCESSED,
        (_, Some(_)) => "reduced.c",
        (_, None) => "program.c",
    };
    let banner = subject.build_step(runner, failing, [&failing.argv[..], &["-v".to_owned()]].concat())?.log();
    let banner: Vec<&str> = banner
        .lines()
        .filter(|line| pattern!("^(?:Target|Configured with|Thread model)|version [0-9]").is_match(line))
        .collect();

    let mut text = format!(
        "# {}\n\n",
        crate::display::markdown_text(&without_paths(&title(failure, traits))).replace(r"\[", "[").replace(r"\]", "]")
    );
    text += &format!("Found by a fuzzer: firstbug, with {origin}.\n\n## Compiler\n\n");
    let summary = format!("{}\nTarget: {}", failing.version, failing.target);
    // GCC's tracker also wants the options that it was configured with.
    let compiler =
        if banner.iter().any(|line| line.starts_with("Configured with")) { banner.join("\n") } else { summary };
    text += &fenced("", &without_paths(&compiler));
    text += "\n## Source\n\n";
    if is_inline {
        text += &format!("`{file}`:\n\n{}\n", fenced("c", &source));
    }
    text += &if units == 1 {
        format!("The preprocessed source is attached as `{PREPROCESSED}`.\n")
    } else {
        format!("`{file}` is attached. It holds {units} translation units, which are compiled apart.\n")
    };
    let (last, runs) = (failure.seen().trial.last(), failure.seen().trial.link.is_some());
    if let Some((right, _)) = &failure.finding.right {
        let expected = subject.observe(runner, right, failure.goal())?;
        text += &format!(
            "\n## Actual output\n\n{}",
            fenced("console", &format!("{}\n{}", command(failing, file, units, runs), printed(last)))
        );
        text += &format!(
            "\n## Expected output\n\n{}",
            fenced("console", &format!("{}\n{}", command(right, file, units, runs), printed(expected.trial.last())))
        );
        text += &format!("\n## Checks for undefined behaviour\n\n{}", checks_section(runner, failure)?);
    } else {
        let said = match failure.kind() {
            _ if failure.seen().result == TrialResult::OutOfMemory => {
                format!("(stopped at {} MB of memory)", failure.settings.memory >> 20)
            }
            Verdict::CompileHang => format!("(still compiling after {} of CPU time)", spoken(limit)),
            _ if last.log().is_empty() => format!("({})", last.ending),
            _ => shortened(&last.log()),
        };
        text += &format!(
            "\n## Actual result\n\n{}",
            fenced("console", &format!("{}\n{said}", command(failing, file, units, runs)))
        );
        text += "\n## Expected result\n\n";
        text += if failure.finding.is_on_invalid_code {
            "The program is invalid, so the compiler reports an error, and does not crash.\n"
        } else {
            "The program compiles. It is never run, so undefined behaviour at run time plays no part.\n"
        };
    }
    if let (shown, tries) = failure.finding.rate
        && shown < tries
    {
        text += &format!("\nThe failure is intermittent: it showed in {shown} of {tries} identical builds.\n");
    }
    if let Some(blame) = &traits.blame {
        let pass = blame
            .pass
            .as_ref()
            .map_or("Not isolated".into(), |pass| format!("{}`{pass}`", if blame.is_guess { "Probably " } else { "" }));
        text += &format!("\n## Pass\n\n{pass}. {}\n", blame.evidence);
    }
    if let Some(versions) = &traits.versions {
        text += &format!("\n## Versions\n\n{}", versions_section(versions));
    }
    let written = std::fs::write(folder.join(PREPROCESSED), preprocessed)
        .and_then(|()| std::fs::write(folder.join("report.md"), text));
    written.with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(command(failing, file, units, runs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_cannot_leave_its_fence() {
        assert_eq!(fenced("c", "/* ```` */"), "`````c\n/* ```` */\n`````\n");
    }
}
