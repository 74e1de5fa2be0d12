#!/usr/bin/env bash
# Runs one benchmark beside its peers, after installing them. Run nothing else meanwhile.
#
#   scripts/bench.sh campaign | orders CAMPAIGN | selection CAMPAIGN | reduction
#
# docs/performance.md says what each measures. Files go to target/bench.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
name=${1:?name a benchmark: campaign, orders, selection or reduction}
shift

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang libclang-rt-14-dev gcc-h8300-hms cvise time
case $name in
  orders | selection) python=$("$root/scripts/python.sh" numpy scipy pandas fpsample highspy) ;;
  *) python=$("$root/scripts/python.sh" pip) ;;
esac
cargo build --release --locked --manifest-path "$root/Cargo.toml"
exec "$python/python" "$root/scripts/bench_$name.py" "$@"
