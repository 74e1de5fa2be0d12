//! Writes `reproduce.sh`, which needs a POSIX shell and the compilers, and not firstbug.

use std::path::PathBuf;

use super::Reproducer;
use crate::compilers::{Configuration, SOURCE, shell_words};
use crate::oracle::{TrialResult, Verdict};

/// What `program.c` must print, and then a line with its exit status.
pub const EXPECTED: &str = "expected.txt";
/// For a bug that shows only sometimes.
const FLAKY_TRIES: usize = 30;

pub fn reproduce(reproducer: &Reproducer<'_>) -> String {
    let Reproducer { subject, evidence, finding } = *reproducer;
    let id = finding.failing[0];
    let (failing, seen) = (&subject.toolchain[id], &evidence.first[&id]);
    let compile_limit = subject.settings.compile.as_secs_f64().ceil();
    let include = [&[PathBuf::from("include")], &subject.case.include[..]].concat();
    let units = subject.case.units;
    let limited = |argv: &Vec<String>| format!("limited {compile_limit} {}", shell_words(argv));
    let compile = |build: &Configuration| {
        build.compile_commands(&include, SOURCE, units).iter().map(limited).collect::<Vec<_>>().join(" &&\n    ")
    };
    let link = |build: &Configuration| {
        let with = |linker| limited(&build.link_command(linker, units));
        match build.runs.as_ref().and_then(|runs| runs.linker.as_deref()) {
            Some(linker) => format!("{{ {} || {}; }}", with(Some(linker)), with(None)),
            None => with(None),
        }
    };
    let links = seen.trial.link.is_some();
    let build = |build: &Configuration| {
        if links { format!("{} &&\n    {}", compile(build), link(build)) } else { compile(build) }
    };

    let test = match (finding.signature.kind, &finding.right) {
        (Verdict::WrongCode, Some((right, _))) => {
            let limit = subject.patient_limit(evidence.slowest_run());
            let run = |of: &Configuration, file: &str| {
                let run = format!("limited {} {}", limit.as_secs_f64().ceil(), shell_words(&of.run_command()));
                format!(
                    "  {} || return 1\n  {{ {run}; echo \"exit status $?\"; }} | head -c 67108864 >{file}\n",
                    build(of)
                )
            };
            // The build that is right today may share the bug tomorrow, so it serves only where no output is on file.
            let expected = format!("  if [ ! -f expected ]; then\n{}  fi\n", run(right, "expected"));
            format!("{expected}{}  ! diff expected actual", run(failing, "actual"))
        }
        (kind, _) => {
            let valid = match kind {
                Verdict::Rejects => format!("  {} || return 1\n", build(&subject.toolchain.reference_for(id))),
                _ => String::new(),
            };
            let symptom = match (kind, seen.result.pattern()) {
                _ if seen.result == TrialResult::OutOfMemory => {
                    "[ $status -gt 128 ] || grep -q -i -E 'memory|bad_alloc' log".into()
                }
                (Verdict::CompileHang, _) => "[ $status -gt 128 ] || grep -q -E 'Killed|CPU time limit' log".into(),
                (Verdict::Crash, "") => "[ $status -gt 128 ]".into(),
                (_, "") => "true".into(),
                (_, pattern) => format!("grep -q -F -e {} log", shell_words(&[pattern])),
            };
            let build = build(failing);
            format!(
                "{valid}  {{ {build}; }} >log 2>&1\n  status=$?\n  cat log\n  [ $status -ne 0 ] && {{ {symptom}; }}"
            )
        }
    };
    // Sanitizers and emulators reserve far more addresses than they use.
    let reserves = failing.is_sanitized() || failing.is_emulated();
    let memory = if reserves { String::new() } else { format!(" ulimit -v {};", subject.settings.memory >> 9) };
    let tries = if finding.rate.0 == finding.rate.1 { 2 } else { FLAKY_TRIES };
    let beside = subject.case.headers.iter().map(|header| format!(" \"$here\"/{}", shell_words(&[&header.name])));
    let beside: String = beside.collect();
    let title = crate::display::printable(&finding.signature.title());
    format!(
        r#"#!/bin/sh
# {title}
# Exits 0 while the bug is there. Give it another file, such as reduced.c, to try that instead.
# shellcheck disable=SC3045 # every sh on Linux has these limits
here=$(dirname "$0")
# The first of these places that lets a file run.
for place in "${{TMPDIR:-/tmp}}" /var/tmp "$HOME" "$here"; do
  work=$(mktemp -d "$place/reproduce.XXXXXX" 2>/dev/null) || continue
  work=$(cd "$work" && pwd) && touch "$work/runs" && chmod +x "$work/runs" && [ -x "$work/runs" ] && break
  rm -rf "$work"
done
[ -d "$work" ] || {{ echo "Set TMPDIR to a folder that programs can run in." >&2; exit 2; }}
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || [ ! -f "$here/{EXPECTED}" ] || cp "$here/{EXPECTED}" "$work/expected"
cp "${{1:-$here/program.c}}" "$work/program.c" && cp -R "$here/include"{beside} "$work" && cd "$work" || exit 2
export LC_ALL=C TMPDIR="$work"

limited() (ulimit -c 0; ulimit -t "$1";{memory} shift; exec "$@" </dev/null)

shows_bug() {{
{test}
}}

for _ in $(seq {tries}); do
  if shows_bug; then
    echo "The bug is there."
    exit 0
  fi
done
echo "The bug did not show."
exit 1
"#
    )
}
