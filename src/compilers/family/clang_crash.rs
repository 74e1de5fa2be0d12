//! Reads the crashes of Clang and LLVM.

use super::backtrace::{self, Frame};
use super::{Diagnostic, generalise};
use crate::display::printable;
use crate::pattern;
use crate::pattern::capture;

pub fn read(log: &str) -> Option<Diagnostic> {
    if let Some(found) = pattern!("(?m)^(?:fatal error: error in backend|LLVM ERROR): (.*)").captures(log) {
        let (before, message) = (&log[..found.get_match().start()], &found[1]);
        return Some(verifier_error(before, message).unwrap_or_else(|| back_end_error(message)));
    }
    // The innermost pass, in the words of the old pass manager or the new.
    let pass = pattern!(r#"Running pass ['"]([^'"<]+)"#)
        .captures_iter(log)
        .last()
        .map(|found| format!(" in pass {}", &found[1]));
    let function = || faulting_function(log).map(|function| format!(" in {function}"));
    if let Some(found) = pattern!("(?m)^[^ ]+ ([^ ]+):[0-9]+: .*Assertion [`'](.*)' failed").captures(log) {
        // Every pass calls what is in a header, and the IR's own classes.
        let place = match &found[1] {
            header if header.ends_with(".h") => function().or(pass),
            file => pass.filter(|_| file.contains("/IR/") || file.contains("/Support/")),
        };
        let text = format!("Assertion `{:.160}' failed{}", printable(&found[2]), place.unwrap_or_default());
        return Some(Diagnostic { text, pattern: found[2].into(), in_back_end: false });
    }
    if let Some(found) = pattern!(r"(?m)^(?:(.*)\n)?UNREACHABLE executed at (?:[^ ]*/)?([^ /:]+):").captures(log) {
        let reason = found.get(1).map_or(String::new(), |reason| format!(": {}", generalise(reason.as_str())));
        let text = format!("UNREACHABLE executed in {}{reason}", &found[2]);
        return Some(Diagnostic { text, pattern: "UNREACHABLE executed".into(), in_back_end: false });
    }
    let died = pattern!("(?m)^(?:Stack dump:|[^ ]+: error: .*command failed due to signal)").find(log)?;
    let text = format!("crash{}", function().or(pass).unwrap_or_default());
    let pattern = if died.as_str().starts_with("Stack") { "Stack dump:" } else { "command failed due to signal" };
    Some(Diagnostic { text, pattern: pattern.into(), in_back_end: log.contains("\tCode generation") })
}

/// A verifier's last words are the same for every fault. What it found stands `before` them.
fn verifier_error(before: &str, message: &str) -> Option<Diagnostic> {
    if message.contains("machine code errors") {
        let what = capture(pattern!(r"(?m)^\*\*\* (Bad machine code: .*) \*\*\*"), before)?;
        let pass =
            capture(pattern!("(?m)^# After (.*)"), before).map_or(String::new(), |pass| format!(" after {pass}"));
        return Some(Diagnostic {
            text: format!("{}{pass}", generalise(what)),
            pattern: what.into(),
            in_back_end: true,
        });
    }
    let broken = capture(pattern!("^(Broken (?:function|module) found)"), message)?;
    let is_a_finding = |line: &&str| line.starts_with(char::is_uppercase) && !line.starts_with("BISECT:");
    let what = before.lines().find(is_a_finding).map_or(String::new(), |line| format!(": {}", generalise(line)));
    let pass =
        capture(pattern!(r#"after pass "([^"]+)""#), message).map_or(String::new(), |pass| format!(" after {pass}"));
    Some(Diagnostic { text: format!("{broken}{pass}{what}"), pattern: broken.into(), in_back_end: false })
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
fn faulting_function(log: &str) -> Option<String> {
    let frames =
        pattern!(r"(?m)^ *#[0-9]+ 0x[0-9a-f]+ (.*?)( [^ ]+:[0-9]+:[0-9]+)?$").captures_iter(log).filter_map(|found| {
            Some(Frame { signature: found.get(1)?.as_str(), place: found.get(2).map_or("", |place| place.as_str()) })
        });
    let is_plumbing = pattern!(
        "^(?:llvm::sys::|llvm::CrashRecovery|CrashRecovery|llvm::report_fatal|SignalHandler|PrintStackTrace|_|raise|gsignal|abort\
         |pthread_kill|llvm::(?:(?:dyn_)?cast|isa|SmallVector|ArrayRef|DenseMap|APInt::))"
    );
    // A pass manager's frame means that the frames above it had no names.
    let is_driver = pattern!("PassManager|FunctionPass::run|PassAdaptor|PassModel");
    backtrace::faulting_function(frames, is_plumbing).filter(|function| !is_driver.is_match(function))
}
