//! Writes `report.md`, with what the GCC and LLVM trackers ask for, and the preprocessed source beside it.

use std::path::Path;

use anyhow::{Context, Result};

use super::Diagnosis;
use super::case::{Answer, Case};
use super::versions::{self, Version};
use crate::generate::rewrites;
use crate::model::{Behaviour, Origin, Recipe, Verdict, capture, spoken};
use crate::oracle::Check;
use crate::pattern;
use crate::process::{Outcome, Runner};
use crate::store::{Member, Setup};
use crate::toolchain::{Configuration, shell_words};

const PREPROCESSED: &str = "preprocessed.i";
const LONGEST_INLINE_SOURCE: usize = 10_000;
const MOST_LOG_LINES: usize = 60;

/// Leaves of each absolute path only its last part. URLs stay.
fn without_paths(text: &str) -> String {
    pattern!(r#"(?m)(^|[\s='"`(,]|-[A-Za-z]+|file://)/(?:[^\s/'"`():,]+/)+"#).replace_all(text, "$1").into_owned()
}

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

/// Words for a reader on another machine: files by their last part, and no include folders, as the source needs none.
fn portable(argv: &[String]) -> String {
    let is_include = |word: &str| ["-I", "-isystem", "-idirafter", "-iquote"].iter().any(|flag| word.starts_with(flag));
    let is_kept = |(place, word): &(usize, &String)| {
        !(is_include(word) || (word.starts_with('/') && *place > 0 && is_include(&argv[place - 1])))
    };
    let words = argv
        .iter()
        .enumerate()
        .filter(is_kept)
        .map(|(_, word)| pattern!("^(-[A-Za-z-]+=?|@)?/.*/").replace(word, "$1").into_owned());
    shell_words(&words.collect::<Vec<_>>())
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
pub fn first_command(setup: &Setup, member: &Member) -> String {
    let failing = &setup.toolchain.for_program(&member.origin).configurations[member.failing[0]];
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

fn title(case: &Case, diagnosis: &Diagnosis) -> String {
    let (failing, text) = (case.failing(), &case.finding.signature.text);
    let (level, target) = (failing.level(), &failing.target);
    let pass = diagnosis.blame.as_ref().and_then(|blame| blame.pass.as_deref());
    let log = case.seen().trial.last().log();
    let what = match case.kind() {
        Verdict::WrongCode => format!("wrong code at {level} on {target}"),
        Verdict::CompileHang => format!("compile-time hog at {level} on {target}"),
        Verdict::Crash => match capture(pattern!("internal compiler error: (in [^ ]+, at [^ ]+)"), &log) {
            Some(place) => format!("ICE {} at {level} on {target}", place.trim_end()),
            None => format!("{text} at {level}"),
        },
        _ => text.clone(),
    };
    let versions = diagnosis.versions.as_deref().unwrap_or_default();
    match (failing.family.as_str(), pass) {
        // GCC's tracker starts a regression's title with the branches that have it, and LLVM's with the component.
        ("gcc", _) if versions::last_good(versions).is_some() => {
            let failing = versions.iter().filter(|one| one.answer == Answer::Fails);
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
            Answer::Unknown => "cannot tell: it fails in another way",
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

fn checks_section(runner: &mut Runner, case: &Case) -> Result<String> {
    let mut text = String::new();
    for dispute in case.examination.evidence.disputes.values() {
        for check in &dispute.checks {
            if let Check::Sanitizer { build, seen, .. } = check
                && seen.reading.behaviour().is_some_and(Behaviour::ended)
            {
                text += &format!("- Clean under `{}`.\n", portable(&build.argv));
            }
        }
        let agreeing = dispute.witnesses.iter().filter(|(_, reading)| reading.behaviour() == case.right);
        let names: Vec<String> =
            agreeing.map(|(one, _)| format!("{} {} at {}", one.family, one.version_number(), one.level())).collect();
        if !names.is_empty() {
            text += &format!("- These give the expected output: {}.\n", names.join(", "));
        }
    }
    for flag in ["-fno-strict-aliasing", "-fwrapv"] {
        text += &match case.ask_with(runner, &[flag])? {
            Answer::Fails => format!("- It still fails with `{flag}`.\n"),
            Answer::Works => format!(
                "- It goes away with `{flag}`, which changes the optimiser's course too. The checks above found nothing undefined.\n"
            ),
            Answer::Unknown => String::new(),
        };
    }
    Ok(text)
}

/// Where a program came from, with the command that makes it again.
pub fn provenance(setup: &Setup, origin: &Origin) -> String {
    let Some(seed) = origin.seed() else { return "a program from a corpus".into() };
    if let Some(generator) = &setup.config.generator {
        let words = shlex::split(&generator.text.replace("{seed}", &seed.to_string())).unwrap_or_default();
        return format!("a program from `{}`", portable(&words));
    }
    let (plain, seed) = (Recipe::default(), seed.to_string());
    let recipe = origin.recipe().unwrap_or(&plain);
    let table: Vec<&str> = recipe.table().collect();
    let mut words: Vec<&str> = ["csmith --seed", &seed].into_iter().chain(recipe.options()).collect();
    let arguments = without_paths(&setup.config.csmith.args);
    words.extend(Some(arguments.trim()).filter(|arguments| !arguments.is_empty()));
    let mut command = words.join(" ");
    if !table.is_empty() {
        command = format!(
            "printf '%s\\n' {} >probabilities && {command} --probability-configuration probabilities",
            shell_words(&table)
        );
    }
    if let Some(filter) = rewrites::as_command(recipe) {
        command = format!("{command} | {filter}");
    }
    let version = setup.identity.get("version of csmith").and_then(|version| version.split(' ').nth(1));
    format!("a program from Csmith {} (`{}`)", version.unwrap_or_default(), command)
}

/// `origin` says where the program came from, and `limit` is how long a hang was waited for. Gives its command.
pub fn write(
    runner: &mut Runner,
    case: &Case,
    diagnosis: &Diagnosis,
    origin: &str,
    limit: std::time::Duration,
    folder: &Path,
) -> Result<String> {
    let (subject, failing) = (case.subject(), case.failing());
    let source = String::from_utf8_lossy(&case.program.text);
    // Preprocessing would make one unit of several.
    let units = case.program.units();
    let preprocessed =
        subject.preprocessed(runner, failing)?.filter(|_| units == 1).unwrap_or_else(|| source.to_string());
    let is_inline = source.len() <= LONGEST_INLINE_SOURCE && !pattern!(r#"#\s*include\s*""#).is_match(&source);
    let file = match (is_inline, diagnosis.reduced_bytes) {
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
        crate::model::markdown_text(&without_paths(&title(case, diagnosis))).replace(r"\[", "[").replace(r"\]", "]")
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
    let (last, runs) = (case.seen().trial.last(), case.seen().trial.link.is_some());
    if let Some(right) = &case.finding.right {
        let expected = subject.observe(runner, right, case.goal())?;
        text += &format!(
            "\n## Actual output\n\n{}",
            fenced("console", &format!("{}\n{}", command(failing, file, units, runs), printed(last)))
        );
        text += &format!(
            "\n## Expected output\n\n{}",
            fenced("console", &format!("{}\n{}", command(right, file, units, runs), printed(expected.trial.last())))
        );
        text += &format!("\n## Checks for undefined behaviour\n\n{}", checks_section(runner, case)?);
    } else {
        let said = match case.kind() {
            Verdict::CompileHang => format!("(still compiling after {} of CPU time)", spoken(limit)),
            _ if last.log().is_empty() => format!("({})", last.ending),
            _ => shortened(&last.log()),
        };
        text += &format!(
            "\n## Actual result\n\n{}",
            fenced("console", &format!("{}\n{said}", command(failing, file, units, runs)))
        );
        text += "\n## Expected result\n\nThe program compiles. It is never run, so undefined behaviour at run time plays no part.\n";
    }
    if let (shown, tries) = case.finding.rate
        && shown < tries
    {
        text += &format!("\nThe failure is intermittent: it showed in {shown} of {tries} identical builds.\n");
    }
    if let Some(blame) = &diagnosis.blame {
        let pass = blame.pass.as_ref().map_or("Not isolated".into(), |pass| format!("`{pass}`"));
        text += &format!("\n## Pass\n\n{pass}. {}\n", blame.evidence);
    }
    if let Some(versions) = &diagnosis.versions {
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
    fn paths_go_and_urls_stay() {
        let log = "at (/home/me/lib/libLLVM.so+0x1) -I/tmp/x/inc --prefix=/opt/me/gcc see https://gcc.gnu.org/bugs/ config/h8300/h8300.c";
        assert_eq!(
            without_paths(log),
            "at (libLLVM.so+0x1) -Iinc --prefix=gcc see https://gcc.gnu.org/bugs/ config/h8300/h8300.c"
        );
        let argv =
            ["/my dir/bin/cc", "-O2", "-isystem", "/my dir/inc", "-I/x", "--sysroot=/my dir/root"].map(String::from);
        assert_eq!(portable(&argv), "cc -O2 --sysroot=root");
    }

    #[test]
    fn source_cannot_leave_its_fence() {
        assert_eq!(fenced("c", "/* ```` */"), "`````c\n/* ```` */\n`````\n");
    }
}
