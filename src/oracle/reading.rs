//! Reads one trial: tells a compiler's failure from the program's and from the machine's.

use super::{Reading, Trial};
use crate::model::{Behaviour, Sizes, capture};
use crate::pattern;
use crate::process::{Ending, Outcome, is_fault, signal_name};
use crate::toolchain::Configuration;
use crate::toolchain::family::Complaint;

pub fn read(trial: &Trial, configuration: &Configuration) -> Reading {
    if !trial.compile.succeeded() {
        return read_failure(&trial.compile, configuration);
    }
    if !trial.produced {
        return Reading::Disturbed("a compiler succeeded but wrote no output".into());
    }
    match (&trial.link, &trial.run) {
        (_, Some(run)) => read_run(run),
        (Some(link), None) if !link.succeeded() => match read_failure(link, configuration) {
            Reading::Refused(complaint) => Reading::Unlinkable(complaint),
            other => other,
        },
        _ => Reading::Compiled,
    }
}

pub fn read_run(run: &Outcome) -> Reading {
    match run.ending {
        Ending::Exit(status) => Reading::Ran(Behaviour::Ended { status, output: run.stdout_hash }),
        Ending::Signal(signal) if is_fault(signal) => Reading::Ran(Behaviour::Crashed { signal }),
        Ending::CpuLimit | Ending::OutputLimit => Reading::Ran(Behaviour::Endless),
        ending => Reading::Disturbed(format!("a binary was stopped: {ending}")),
    }
}

pub fn shows_full_disk(outcome: &Outcome) -> bool {
    !outcome.succeeded()
        && ["No space left on device", "quota exceeded"].iter().any(|words| outcome.stderr.contains(words))
}

fn read_failure(outcome: &Outcome, configuration: &Configuration) -> Reading {
    let disturbed = |how: &str| Reading::Disturbed(format!("a compiler was stopped: {how}"));
    let signal = match outcome.ending {
        Ending::CpuLimit => return Reading::Hung,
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
    if let Some(trouble) = machine_trouble(&log) {
        return disturbed(trouble);
    }
    if let Some(excuse) = too_wide_for_target(&log, configuration) {
        return Reading::Excused(excuse);
    }
    if let Some(complaint) = configuration.rules().crash(&log) {
        return Reading::Crashed(complaint);
    }
    if let Some(signal) = signal {
        let text = format!("died of {}", signal_name(signal));
        return Reading::Crashed(Complaint { text, needle: String::new(), in_back_end: false });
    }
    let first_error = capture(pattern!("(?m)(?:^| )(?:fatal )?[Ee]rror: (.*)"), &log)
        .or_else(|| capture(pattern!("(undefined reference|multiple definition|sorry, unimplemented.*)"), &log));
    let linker_error = capture(pattern!("(undefined reference|multiple definition)"), &log);
    match linker_error.or(first_error) {
        Some(message) => excuse(message).map_or_else(|| Reading::Refused(refusal(message)), Reading::Excused),
        None => {
            Reading::Refused(Complaint { text: outcome.ending.to_string(), needle: String::new(), in_back_end: false })
        }
    }
}

fn refusal(message: &str) -> Complaint {
    // Which token the parser met instead depends on the program.
    Complaint::plain(&pattern!(r#" \(got ".*"\)| before .*"#).replace(message, ""), false)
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

    /// Each file of `tests/logs` is a real log under four lines: the family, the target, the exit status (or minus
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
            let reading = read(&Trial { compile, produced: false, link: None, run: None }, &configuration);
            assert_eq!(
                reading.signature(&configuration).map_or(reading.upshot().to_string(), |signature| signature.title()),
                title,
                "{file:?}"
            );
            assert!(log.contains(reading.needle()), "{file:?}");
        }
    }
}
