//! Reads GCC's internal compiler errors.

use super::backtrace::{self, Frame};
use super::{Diagnostic, generalise};
use crate::pattern;
use crate::pattern::capture;

pub fn read(log: &str) -> Option<Diagnostic> {
    // Anchored, so that the same words in an #error or a quoted source line do not count.
    let Some(message) = capture(pattern!(r"(?mi-u)^(?:[!-~]+ )?internal (?:compiler )?error: ([ -~]*)"), log) else {
        return crash_after_an_error(log);
    };
    let pass = capture(pattern!(r"(?m)^during [A-Z]+ pass: ([^ \n]+)"), log).map(|pass| format!(" during {pass}"));
    if let Some(verifier) = capture(pattern!(r"^[`']?(verify_\w+)'? failed"), message) {
        let what = first_error(log).map_or(String::new(), |error| format!(": {}", generalise(error)));
        let text = format!("ICE: {verifier} failed{}{what}", pass.unwrap_or_default());
        return Some(Diagnostic { text, pattern: verifier.into(), in_back_end: false });
    }
    if let Some(found) = pattern!(r"(?:^|[ ,])in ([^ ,]+), at (?:[^ ]*/)?([^ /]+):[0-9]+").captures(message) {
        // The line and the file's ending change between versions, and the function does not.
        let (function, file) = (&found[1], &found[2]);
        let mut text = format!("ICE in {function}");
        if file.ends_with(".h") {
            // Every pass calls what is in a header.
            let caller = faulting_function(log).filter(|caller| !caller.ends_with(function));
            let whence = caller.map(|caller| format!(" from {caller}")).or(pass);
            text += &format!(" of {file}{}", whence.unwrap_or_default());
        } else if pattern!("^(?:extract_(?:constrain_)?insn|final_scan_insn)").is_match(function) {
            text.extend(operation(log).map(|operation| format!(" for {operation}")));
        }
        text.extend(
            capture(pattern!(r"^(.*check: .*) in [^ ]+, at "), message).map(|check| format!(": {}", generalise(check))),
        );
        let in_back_end = message.contains("config/") || shows_an_insn(log);
        return Some(Diagnostic { text, pattern: format!("in {function}, at"), in_back_end });
    }
    let signals = pattern!("^(Segmentation fault|Aborted|Illegal instruction|Floating point exception|Bus error)");
    let Some(signal) = capture(signals, message) else {
        let plain = Diagnostic::plain(message, false);
        return Some(Diagnostic { text: format!("ICE: {}", plain.text), ..plain });
    };
    let place = faulting_function(log).map(|function| format!(" in {function}")).or(pass);
    Some(Diagnostic {
        text: format!("ICE: {signal}{}", place.unwrap_or_default()),
        pattern: signal.into(),
        in_back_end: false,
    })
}

fn first_error(log: &str) -> Option<&str> {
    capture(pattern!("(?m)^(?:[!-~]+ )?error: (.*)"), log)
}

fn shows_an_insn(log: &str) -> bool {
    pattern!(r"\((?:call_|jump_|debug_)?insn").is_match(log)
}

/// What the instruction that the back end could not handle does: the source of its first `set`.
fn operation(log: &str) -> Option<&str> {
    let start = pattern!(r"\((?:call_|jump_)?insn").find(log)?;
    if start.as_str().contains("call") {
        return Some("call");
    }
    let insn = &log[start.start()..];
    let destination = insn.split_once("(set ")?.1;
    let mut depth = 0;
    let end = destination.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })?;
    let source = capture(pattern!(r"^\)\s*\(([a-z_]+)"), &destination[end..])?;
    Some(capture(pattern!(r"\] (UNSPECV?_\w+)"), insn).filter(|_| source.starts_with("unspec")).unwrap_or(source))
}

/// Stripped builds print no frames of their own.
fn faulting_function(log: &str) -> Option<String> {
    let frames = pattern!(r"(?m)^0x[0-9a-f]+ (.*)(?:\n\t(.*))?").captures_iter(log).filter_map(|found| {
        Some(Frame { signature: found.get(1)?.as_str(), place: found.get(2).map_or("", |place| place.as_str()) })
    });
    let is_plumbing = pattern!(
        "^(?:crash_signal|internal_error|diagnostic|fancy_abort|_|gimple_bb$|gimple_code$|vec::|wi::|hash_table::|(?:is|as)_a|dyn_cast)\
         |_check[0-9]?(?:_failed.*)?$"
    );
    backtrace::faulting_function(frames, is_plumbing)
}

/// A release build does not call it an internal error if it crashes after any error, also after one of its own
/// verifiers' or its back end's.
fn crash_after_an_error(log: &str) -> Option<Diagnostic> {
    if let Some(error) = capture(pattern!(r"error: (.*)\n(?:.*\n){0,3}.*this is the insn:"), log) {
        return Some(Diagnostic::plain(error, true));
    }
    const CONFUSED: &str = "confused by earlier errors";
    pattern!("(?m)^[!-~]+ confused by earlier errors, bailing out").find(log)?;
    let error = first_error(log).unwrap_or_default();
    let text = format!("ICE after an error: {}", generalise(error));
    Some(Diagnostic { text, pattern: CONFUSED.into(), in_back_end: shows_an_insn(log) })
}
