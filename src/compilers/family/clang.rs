//! Clang and LLVM.

use super::{Diagnostic, EventRecord, Family, Isolation, generalise};
use crate::pattern;
use crate::pattern::capture;

pub struct Clang;

impl Family for Clang {
    fn name(&self) -> &'static str {
        "clang"
    }

    fn recognises(&self, banner: &str) -> bool {
        banner.contains("clang version") || banner.contains("LLVM version")
    }

    fn quiet_flags(&self, major_version: u32) -> Vec<&'static str> {
        let mut flags = vec!["-w", "-fno-crash-diagnostics"];
        if major_version >= 15 {
            flags.extend([
                "-Wno-incompatible-pointer-types",
                "-Wno-int-conversion",
                "-Wno-implicit-function-declaration",
                "-Wno-implicit-int",
            ]);
        }
        flags
    }

    fn crash(&self, log: &str) -> Option<Diagnostic> {
        if let Some(message) = capture(pattern!("(?m)^(?:fatal error: error in backend|LLVM ERROR): (.*)"), log) {
            return Some(back_end_error(message));
        }
        if let Some(condition) = capture(pattern!("(?m)^[^ ]+ [^ ]+:[0-9]+: .*Assertion [`'](.*)' failed"), log) {
            let text = format!("Assertion `{:.160}' failed", crate::display::printable(condition));
            return Some(Diagnostic { text, pattern: condition.into(), in_back_end: false });
        }
        if let Some(found) = pattern!(r"(?m)^(?:(.*)\n)?UNREACHABLE executed at (?:[^ ]*/)?([^ /:]+):").captures(log) {
            let reason = found.get(1).map_or(String::new(), |reason| format!(": {}", generalise(reason.as_str())));
            let text = format!("UNREACHABLE executed in {}{reason}", &found[2]);
            return Some(Diagnostic { text, pattern: "UNREACHABLE executed".into(), in_back_end: false });
        }
        let died = pattern!("(?m)^(?:Stack dump:|[^ ]+: error: .*command failed due to signal)").find(log)?;
        // The innermost pass, in the words of the old pass manager or the new.
        let pass = pattern!(r#"Running pass ['"]([^'"<]+)"#).captures_iter(log).last().map(|found| found[1].to_owned());
        let text = match (&pass, faulting_function(log)) {
            (_, Some(function)) => format!("crash in {function}"),
            (Some(pass), None) => format!("crash in pass {pass}"),
            (None, None) => "crash".into(),
        };
        let pattern = if died.as_str().starts_with("Stack") { "Stack dump:" } else { "command failed due to signal" };
        Some(Diagnostic { text, pattern: pattern.into(), in_back_end: log.contains("\tCode generation") })
    }

    fn sanitizers(&self) -> &'static [&'static [&'static str]] {
        &[
            &[
                "-fsanitize=address,undefined -fno-sanitize-recover=all -ftrivial-auto-var-init=pattern",
                "-fsanitize=address,undefined -fno-sanitize-recover=all",
            ],
            &["-fsanitize=memory -fsanitize-memory-param-retval", "-fsanitize=memory"],
        ]
    }

    fn undefined_behaviour_checks(&self, strict: bool) -> Option<&'static str> {
        Some(if strict {
            "-Wno-everything -Werror=unsequenced -Werror=main-return-type -Werror=uninitialized \
             -Werror=sometimes-uninitialized -Werror=return-type -Werror=implicit-function-declaration \
             -Werror=implicit-int -Werror=int-conversion -Werror=format -Werror=incompatible-pointer-types -ferror-limit=0 \
             -Werror=return-stack-address -Werror=incompatible-library-redeclaration -Werror=tentative-definition-array \
             -Werror=zero-length-array -Werror=gnu-empty-struct -Werror=excess-initializers -Werror=strict-prototypes"
        } else {
            "-Wno-everything -Werror=unsequenced -Werror=main-return-type"
        })
    }

    fn isolation(&self, major_version: u32) -> Option<Isolation> {
        (major_version >= 4).then_some(Isolation::BisectLimit)
    }

    fn event_record(&self, major_version: u32) -> Option<EventRecord> {
        (major_version >= 4).then_some(EventRecord {
            flag: "-fsave-optimization-record",
            ending: ".opt.yaml",
            read: remarks,
        })
    }

    fn optimisation_flags(&self) -> &'static str {
        "-fno-inline -funroll-loops -fno-unroll-loops -fvectorize -fno-vectorize -fslp-vectorize -fno-slp-vectorize \
         -fno-jump-tables -fwrapv -fno-strict-aliasing -fno-builtin -fno-optimize-sibling-calls \
         -fno-omit-frame-pointer -fno-delete-null-pointer-checks -ffine-grained-bitfield-accesses"
    }

    fn exact_float_flags(&self) -> &'static [&'static str] {
        &["-fno-fast-math", "-ffp-contract=off"]
    }
}

/// Keeps the operation that the back end could not handle, and drops its operands.
fn back_end_error(message: &str) -> Diagnostic {
    let named = |text: String, pattern: &str| Diagnostic { text, pattern: pattern.into(), in_back_end: true };
    if let Some(node) = message.strip_prefix("Cannot select: ") {
        if let Some(operation) = capture(pattern!("^[^=]*= ([A-Za-z0-9_:]+)"), node) {
            let widening = capture(pattern!(", ((?:[sz]|any)ext from [a-z0-9]+)"), node);
            let text = format!("Cannot select {operation}{}", widening.map_or(String::new(), |how| format!(", {how}")));
            return named(text, &format!("= {operation}"));
        }
        if let Some(intrinsic) = capture(pattern!("^intrinsic %([A-Za-z0-9_.]+)"), node) {
            return named(format!("Cannot select intrinsic {intrinsic}"), intrinsic);
        }
    }
    // The head of a message says what went wrong, and what follows the colon says where.
    let (head, rest) = message.split_once(": ").unwrap_or((message, ""));
    match capture(pattern!("(?:^|= )(?:[a-z]+ )*(G_[A-Z0-9_]+)"), rest) {
        Some(operation) => named(format!("{}: {operation}", generalise(head)), operation),
        None => Diagnostic::plain(head, true),
    }
}

/// The first named frame below the signal handler.
fn faulting_function(log: &str) -> Option<&str> {
    let frames = pattern!(r"(?m)^ *#[0-9]+ 0x[0-9a-f]+ (?:\(anonymous namespace\)::)?([A-Za-z_][A-Za-z0-9_:~]*)");
    let is_plumbing = pattern!(
        "^(?:llvm::sys::|llvm::CrashRecovery|CrashRecovery|llvm::report_fatal|SignalHandler|PrintStackTrace|_|raise|gsignal|abort|pthread_kill)"
    );
    let mut functions = frames.captures_iter(log).filter_map(|frame| Some(frame.get(1)?.as_str()));
    // A pass manager's frame means that the frames above it had no names.
    let is_driver = pattern!("PassManager|FunctionPass::run|PassAdaptor");
    functions.find(|function| !is_plumbing.is_match(function)).filter(|function| !is_driver.is_match(function))
}

/// Each YAML document starts with the remark's kind, pass and name, a line each.
fn remarks(record: &str) -> Vec<(String, u64)> {
    let event = |remark: &str| {
        let mut lines = remark.lines();
        let kind = lines.next()?;
        let mut field = |key: &str| Some(lines.next()?.strip_prefix(key)?.trim().trim_matches('\''));
        Some((format!("{}:{kind} {}", field("Pass:")?, field("Name:")?), 1))
    };
    record.split("--- !").filter_map(event).collect()
}
