//! Reads one trial: tells a compiler's failure from the program's and from the machine's.

use super::{Trial, TrialResult};
use crate::case::Behaviour;
use crate::compilers::Configuration;
use crate::compilers::family::Diagnostic;
use crate::config::Sizes;
use crate::display::{printable, without_paths};
use crate::pattern;
use crate::pattern::capture;
use crate::process::{Ending, Outcome, is_fault, signal_name};

pub fn read(trial: &Trial, configuration: &Configuration) -> TrialResult {
    if !trial.compile.succeeded() {
        return read_failure(&trial.compile, configuration);
    }
    if !trial.produced {
        return TrialResult::Disturbed("a compiler succeeded but wrote no output".into());
    }
    match (&trial.link, &trial.run) {
        (_, Some(run)) => read_run(run),
        (Some(link), None) if !link.succeeded() => match read_failure(link, configuration) {
            TrialResult::Refused(diagnostic) => TrialResult::Unlinkable(diagnostic),
            other => other,
        },
        _ => TrialResult::Compiled,
    }
}

pub fn read_run(run: &Outcome) -> TrialResult {
    match run.ending {
        Ending::Exit(status) => TrialResult::Ran(Behaviour::Ended { status, output: run.stdout_hash }),
        Ending::Signal(signal) if is_fault(signal) => TrialResult::Ran(Behaviour::Crashed { signal }),
        Ending::CpuLimit | Ending::OutputLimit => TrialResult::Ran(Behaviour::Endless),
        ending => TrialResult::Disturbed(format!("a binary was stopped: {ending}")),
    }
}

pub fn shows_full_disk(outcome: &Outcome) -> bool {
    !outcome.succeeded()
        && ["No space left on device", "quota exceeded"].iter().any(|words| outcome.stderr.contains(words))
}

fn read_failure(outcome: &Outcome, configuration: &Configuration) -> TrialResult {
    let disturbed = |how: &str| TrialResult::Disturbed(format!("a compiler was stopped: {how}"));
    let signal = match outcome.ending {
        Ending::CpuLimit => return TrialResult::Hung,
        Ending::MemoryLimit => return TrialResult::OutOfMemory,
        Ending::Signal(signal) => Some(signal),
        // A wrapper script passes a signal on as an exit status.
        Ending::Exit(status @ 129..=159) => Some(status - 128),
        Ending::Exit(126 | 127) => return disturbed("part of it could not be started"),
        Ending::Exit(_) => None,
        ending => return disturbed(&ending.to_string()),
    };
    if let Some(signal) = signal.filter(|signal| !is_fault(*signal)) {
        return disturbed(&signal_name(signal));
    }
    let log = outcome.log();
    // No machine has a terabyte to give at once: the size itself is the fault.
    if pattern!("out of memory allocating [0-9]{13,} bytes").is_match(&log) {
        let text = "asks for an impossible amount of memory".into();
        return TrialResult::Crashed(Diagnostic {
            text,
            pattern: "out of memory allocating".into(),
            in_back_end: false,
        });
    }
    if let Some(trouble) = machine_trouble(&log) {
        return disturbed(trouble);
    }
    if let Some(excuse) = too_wide_for_target(&log, configuration) {
        return TrialResult::Excused(excuse);
    }
    if let Some(diagnostic) = configuration.rules().crash(&log) {
        return TrialResult::Crashed(diagnostic);
    }
    if let Some(signal) = signal {
        let text = format!("died of {}", signal_name(signal));
        return TrialResult::Crashed(Diagnostic { text, pattern: String::new(), in_back_end: false });
    }
    if pattern!("undefined (?:reference to|symbol:) .?__mulo[sdt]i4").is_match(&log) {
        return TrialResult::Excused("it needs a helper that only compiler-rt has");
    }
    let first_error = capture(pattern!("(?m)(?:^| )(?:fatal )?[Ee]rror: (.*)"), &log)
        .or_else(|| capture(pattern!("(undefined reference|multiple definition|sorry, unimplemented.*)"), &log));
    let linker_error = capture(pattern!("(undefined reference|multiple definition)"), &log);
    match linker_error.or(first_error) {
        Some(message) => excuse(message).map_or_else(|| TrialResult::Refused(refusal(message)), TrialResult::Excused),
        None => TrialResult::Refused(Diagnostic {
            text: outcome.ending.to_string(),
            pattern: String::new(),
            in_back_end: false,
        }),
    }
}

/// The line of a failed job's log that says most about why it failed.
pub fn explaining_line(outcome: &Outcome) -> Option<String> {
    let log = Some(&outcome.stderr).filter(|_| !outcome.succeeded())?;
    let telling = [
        pattern!("(?:undefined reference to|undefined symbol|multiple definition of|duplicate symbol).*"),
        pattern!(
            "(?m)^(?:[^ ]+ )?(?:internal compiler|fatal|runtime)? ?[Ee]rror:.*|LLVM ERROR.*|ERROR: [A-Za-z]+Sanitizer.*"
        ),
        pattern!(r"\S.*"),
    ];
    let line = telling.iter().find_map(|pattern| pattern.find(log))?.as_str();
    Some(format!("{:.300}", printable(&without_paths(line.trim()))))
}

fn refusal(message: &str) -> Diagnostic {
    // Which token the parser met instead depends on the program.
    Diagnostic::plain(&pattern!(r#" \(got ".*"\)| before .*"#).replace(message, ""), false)
}

fn machine_trouble(log: &str) -> Option<&str> {
    let trouble = pattern!(
        "(out of memory|virtual memory exhausted|[Cc]annot allocate memory|std::bad_alloc|No space left on device\
         |quota exceeded|Input/output error|Too many open files|Resource temporarily unavailable|Stale file handle\
         |error while loading shared libraries|cannot execute [`']|error trying to exec|File size limit exceeded\
         |CPU time limit exceeded|(?:Killed|Terminated|Interrupt|Hangup)(?: signal terminated| \\(program)\
         |unable to execute command: (?:Killed|Terminated|Interrupt|Hangup)|terminated with signal (?:1|2|9|15) )"
    );
    // A crash report quotes source lines and command lines, which may say anything.
    let is_quote = pattern!(r"^ *[0-9]* +\| |^[0-9]+\.\t|error: #error");
    log.lines().filter(|line| !is_quote.is_match(line)).find_map(|line| capture(trouble, line))
}

fn too_wide_for_target(log: &str, configuration: &Configuration) -> Option<&'static str> {
    let too_wide = pattern!(
        "error: .*(?:exceeds its type|exceeds (?:the )?(?:width|size) of its type|(?:array|variable|type|constant|object).* too large\
         |size of .* exceeds maximum object size)"
    );
    (configuration.sizes != Sizes::X86_64 && too_wide.is_match(log)).then_some("it is too wide for the target's sizes")
}

fn excuse(message: &str) -> Option<&'static str> {
    if pattern!(r"\[-W[^\]]*\]$").is_match(message) {
        Some("a compiler treats a warning as an error")
    } else if pattern!("No such file or directory|file not found|include file .* not found").is_match(message) {
        Some("a header that it includes is missing")
    } else if pattern!("sorry, unimplemented|(?:not supported|unsupported) (?:on|for|by) ").is_match(message) {
        Some("it uses a feature that the target does not support")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file of `tests/logs` is a log under four lines: the family, the target, the exit status (or minus
    /// the signal) and the title that it must get.
    #[test]
    fn real_logs_get_their_titles() {
        let files: Vec<_> =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/logs")).unwrap().flatten().collect();
        assert!(files.len() >= 20);
        for file in files {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let [family, target, status, title, log] = text.splitn(5, '\n').collect::<Vec<_>>()[..] else {
                panic!("{file:?}")
            };
            let status: i32 = status.parse().unwrap();
            let ending = if status < 0 { Ending::Signal(-status) } else { Ending::Exit(status) };
            let compile =
                Outcome { ending, cpu: Default::default(), stdout: String::new(), stderr: log.into(), stdout_hash: 0 };
            let configuration = Configuration { target: target.into(), ..crate::testing::configuration(family, "-O2") };
            let result = read(&Trial { compile, produced: false, link: None, run: None }, &configuration);
            assert_eq!(
                result.signature(&configuration).map_or(result.status().to_string(), |signature| signature.title()),
                title,
                "{file:?}"
            );
            assert!(log.contains(result.pattern()), "{file:?}");
        }
    }
}
