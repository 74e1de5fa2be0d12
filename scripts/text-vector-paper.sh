#!/usr/bin/env bash
# The text-vector paper's whole protocol: generate a suite, run all of it, and replay it under every order.
#
#   scripts/text-vector-paper.sh OUT [PROGRAMS] [flags for `firstbug run`, such as --cc or --config]
#
# With no flags the compilers are the proving ground. The same command resumes it.
set -euo pipefail
root=$(dirname "$0")/..
out=${1:?name a folder for the results}
programs=${2:-3000}
shift $(($# < 2 ? $# : 2))

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang libclang-rt-14-dev
if [ $# -eq 0 ]; then
  "$root/scripts/install.sh" tcc gcc-h8300-hms
  set -- --config "$root/configs/proving-ground.toml"
fi
firstbug() { cargo run --quiet --release --locked --manifest-path "$root/Cargo.toml" -- "$@"; }

# Exit status 1 says that bugs were found, which is the point.
firstbug run "$out/campaign" --seeds "1-$programs" --by original --features rich --no-triage "$@" || [ $? -eq 1 ]
firstbug compare "$out/campaign" --plan "$root/configs/text-vector-paper.toml" --out "$out/results"
