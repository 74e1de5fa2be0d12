#!/usr/bin/env bash
# Runs one benchmark beside its peers, after installing them. Run nothing else meanwhile.
#
#   scripts/bench.sh payoff PART | events | campaign [4|10] | orders CAMPAIGN | selection CAMPAIGN | reduction
#   scripts/bench.sh soak [MINUTES] | kills | scale [commands|merge] | interpreter torture FOLDER | interpreter csmith N
#   scripts/bench.sh identity | mutate FOLDER
#
# docs/payoff.md, mutate.md, interpreter.md and performance.md say what each measures. Files go to target/bench.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
name=${1:?name a benchmark: the top of this script lists them}
shift

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang libclang-rt-14-dev tcc gcc-h8300-hms cvise time
case $name in
  orders | selection) python=$("$root/scripts/python.sh" numpy scipy pandas fpsample highspy) ;;
  payoff) python=$("$root/scripts/python.sh" numpy matplotlib) ;;
  *) python=$("$root/scripts/python.sh" pip) ;;
esac
if [ "$name ${1:-}" = "payoff held-out" ]; then
  "$root/scripts/install.sh" clang-13 clang-16 clang-19
  PATH=$PATH:$("$root/scripts/conda.sh" clangdev=5)
fi
cargo build --release --locked --manifest-path "$root/Cargo.toml"
exec "$python/python" "$root/scripts/bench_$name.py" "$@"
