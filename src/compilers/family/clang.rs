//! Clang and LLVM.

use super::{Checks, Diagnostic, EventRecord, Family, Isolation};
use crate::pattern;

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
        super::clang_crash::read(log)
    }

    fn checks_itself(&self, banner: &str) -> bool {
        banner.contains("+assertions") || banner.contains("with assertions")
    }

    fn checks_needed(&self, log: &str, _: bool) -> Checks {
        let is_a_check = pattern!("Assertion [`']|UNREACHABLE executed|Broken (?:function|module)|machine code errors");
        if is_a_check.is_match(log) { Checks::BuiltIn } else { Checks::None }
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
