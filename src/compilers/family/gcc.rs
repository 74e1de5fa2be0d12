//! GCC, from 3.4 on.

use super::{Checks, Diagnostic, EventRecord, Family, Isolation};
use crate::pattern;
use crate::pattern::capture;

const CHECKING: &str = "-fchecking";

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

    fn preprocessing_flags(&self, major_version: u32) -> &'static [&'static str] {
        if major_version >= 5 { &["-ftrack-macro-expansion=0"] } else { &[] }
    }

    fn crash(&self, log: &str) -> Option<Diagnostic> {
        super::gcc_crash::read(log)
    }

    fn checks_itself(&self, banner: &str) -> bool {
        match capture(pattern!("--enable-checking(=[^ ]*|)"), banner) {
            Some(level) => !["=release", "=no", "=none"].contains(&level),
            None => banner.contains("(experimental)") && !banner.contains("--disable-checking"),
        }
    }

    fn checks_needed(&self, log: &str, checks_itself: bool) -> Checks {
        if pattern!("error: .?verif|error: in verify_").is_match(log) {
            Checks::Flag(CHECKING)
        } else if checks_itself && pattern!("error: (?:.* check: |in [^ ]+, at )").is_match(log) {
            // An assertion's message does not say whether a release build has it.
            Checks::BuiltIn
        } else {
            Checks::None
        }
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

    fn checking_flag(&self) -> Option<&'static str> {
        Some(CHECKING)
    }

    fn exact_float_flags(&self) -> &'static [&'static str] {
        &["-fno-fast-math", "-ffp-contract=off", "-ffloat-store"]
    }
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
