#!/usr/bin/env bash
# Installs what is missing, builds firstbug, runs a campaign until its first bug, and shows that bug's report.
# With arguments, it only gives them to `firstbug run`.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang
# Each version of Clang has a package of its own with the sanitizers' libraries. One that was built elsewhere brings them.
if ! compgen -G "$(clang -print-runtime-dir)/libclang_rt.asan*" >/dev/null; then
  version=$(clang -dumpversion)
  "$root/scripts/install.sh" "libclang-rt-${version%%.*}-dev"
fi
cargo build --release --locked --manifest-path "$root/Cargo.toml"
firstbug() { cargo run --quiet --release --locked --manifest-path "$root/Cargo.toml" -- "$@"; }
if [ $# -gt 0 ]; then
  firstbug run "$@"
  exit
fi

# A run that finds a bug exits with 1.
status=0
firstbug run firstbug-out --first-bug --time 15m || status=$?
[ "$status" -eq 1 ] || exit "$status"
firstbug triage firstbug-out
for report in firstbug-out/bugs/*/report.md; do
  printf '\n==> %s\n\n' "$report"
  cat "$report"
done
