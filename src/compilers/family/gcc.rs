//! GCC, from 3.4 on.

use super::{Diagnostic, EventRecord, Family, Isolation};
use crate::pattern;
use crate::pattern::capture;

pub struct Gcc;

impl Family for Gcc {
    fn name(&self) -> &'static str {
        "gcc"
    }

    fn recognises(&self, banner: &str) -> bool {
        banner.contains("Free Software Foundation") || banner.contains("(GCC)") || banner.starts_with("gcc")
    }

    fn quiet_flags(&self, major_version: u32) -> Vec<&'static str> {
        // GCC 14 made errors of incompatible pointer types, which generators write.
        if major_version >= 14 { vec!["-w", "-fpermissive"] } else { vec!["-w"] }
    }

    fn crash(&self, log: &str) -> Option<Diagnostic> {
        // Anchored, so that the same words in an #error or a quoted source line do not count.
        let Some(message) = capture(pattern!(r"(?mi-u)^(?:[!-~]+ )?internal (?:compiler )?error: ([ -~]*)"), log)
        else {
            return crash_after_an_error(log);
        };
        if let Some(function) = capture(pattern!(r"(?:^|[ ,])in ([^ ,]+), at [^ ]+:[0-9]+"), message) {
            // The line and the file's ending change between versions, and the function does not.
            let check = capture(pattern!(r"^(.*check: .*) in [^ ]+, at "), message);
            return Some(Diagnostic {
                text: check.map_or(format!("ICE in {function}"), |check| {
                    format!("ICE in {function}: {}", super::generalise(check))
                }),
                pattern: format!("in {function}, at"),
                in_back_end: message.contains("config/") || log.contains("(insn"),
            });
        }
        let Some(signal) = capture(
            pattern!("^(Segmentation fault|Aborted|Illegal instruction|Floating point exception|Bus error)"),
            message,
        ) else {
            let plain = Diagnostic::plain(message, false);
            return Some(Diagnostic { text: format!("ICE: {}", plain.text), ..plain });
        };
        let pass = capture(pattern!(r"(?m)^during [A-Z]+ pass: ([^ \n]+)"), log).map(|pass| format!(" during {pass}"));
        let place = faulting_function(log).map(|function| format!(" in {function}")).or(pass);
        let text = format!("ICE: {signal}{}", place.unwrap_or_default());
        Some(Diagnostic { text, pattern: signal.into(), in_back_end: false })
    }

    fn sanitizers(&self) -> &'static [&'static [&'static str]] {
        &[&[
            "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -ftrivial-auto-var-init=pattern",
            "-fsanitize=address,undefined -fno-sanitize-recover=all",
        ]]
    }

    fn undefined_behaviour_checks(&self, strict: bool) -> Option<&'static str> {
        // Its other warnings come from the optimiser under test, and can be as wrong as the code.
        strict.then_some(
            "-Werror=return-type -Werror=implicit-function-declaration -Werror=implicit-int -Werror=int-conversion \
             -Werror=main -Werror=pointer-arith -Werror=format -Werror=builtin-declaration-mismatch",
        )
    }

    fn isolation(&self, major_version: u32) -> Option<Isolation> {
        (major_version >= 5).then_some(Isolation::DisablePasses)
    }

    fn event_record(&self, major_version: u32) -> Option<EventRecord> {
        (major_version >= 5).then_some(EventRecord {
            flag: "-fdump-statistics",
            ending: ".statistics",
            read: statistics,
        })
    }

    fn optimisation_flags(&self) -> &'static str {
        "-fno-inline -finline-functions -funroll-loops -funroll-all-loops -fpeel-loops -funswitch-loops -fsplit-loops \
         -floop-interchange -floop-unroll-and-jam -ftree-vectorize -fno-vect-cost-model -ftree-loop-distribution \
         -fipa-pta -fipa-cp-clone -ftracer -fgcse-sm -fgcse-las -fmodulo-sched -frename-registers -fweb -fwrapv \
         -fno-strict-aliasing -fno-tree-ccp -fno-tree-fre -fno-tree-dce -fno-tree-dse -fno-tree-pre -fno-tree-vrp \
         -fno-tree-sra -fno-tree-ch -fno-tree-forwprop -fno-tree-dominator-opts -fno-tree-copy-prop -fno-tree-ter \
         -fno-tree-loop-im -fno-ivopts -fno-guess-branch-probability -fno-omit-frame-pointer"
    }

    fn exact_float_flags(&self) -> &'static [&'static str] {
        &["-fno-fast-math", "-ffp-contract=off", "-ffloat-store"]
    }
}

/// A release build does not call it an internal error if it crashes after any error, also after one of its own
/// verifiers' or its back end's.
fn crash_after_an_error(log: &str) -> Option<Diagnostic> {
    if let Some(error) = capture(pattern!(r"error: (.*)\n(?:.*\n){0,3}.*this is the insn:"), log) {
        return Some(Diagnostic::plain(error, true));
    }
    const CONFUSED: &str = "confused by earlier errors";
    pattern!("(?m)^[!-~]+ confused by earlier errors, bailing out").find(log)?;
    let error = capture(pattern!("(?m)^(?:[!-~]+ )?error: (.*)"), log).unwrap_or_default();
    let text = format!("ICE after an error: {}", super::generalise(error));
    Some(Diagnostic { text, pattern: CONFUSED.into(), in_back_end: log.contains("(insn") })
}

/// The first frame of the backtrace that is the compiler's own work. Stripped builds have none.
fn faulting_function(log: &str) -> Option<&str> {
    let frames = pattern!(r"(?m)^0x[0-9a-f]+ ([A-Za-z_][A-Za-z0-9_:]*)").captures_iter(log);
    let is_plumbing =
        pattern!("^(?:crash_signal|internal_error|diagnostic|fancy_abort|_|contains_struct_check|tree_check)");
    frames.filter_map(|frame| Some(frame.get(1)?.as_str())).find(|function| !is_plumbing.is_match(function))
}

/// Lines such as `39 ccp "Constants propagated" "func_9" 1`.
fn statistics(dump: &str) -> Vec<(String, u64)> {
    let event = |line: &str| {
        let mut parts = line.split('"');
        let pass = parts.next()?.split_once(' ')?.1.trim();
        // A histogram has a line for each value. Those are one kind of event.
        let counter = parts.next()?.split(" == ").next()?;
        Some((format!("{pass}:{counter}"), parts.next_back()?.trim().parse().ok()?))
    };
    dump.lines().filter_map(event).collect()
}
