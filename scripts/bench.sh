#!/usr/bin/env bash
# Runs one benchmark beside its peers, after installing them. Run nothing else meanwhile.
#
#   scripts/bench.sh payoff PART FLAGS | driver PART | events | campaign [4|10] | orders CAMPAIGN | selection CAMPAIGN | reduction
#   scripts/bench.sh soak [MINUTES] | kills | scale [commands|merge] | interpreter torture FOLDER | interpreter csmith N
#   scripts/bench.sh identity | mutate FOLDER | native sanitize|speed [TESTS]
#
# docs/payoff.md, native.md, mutate.md, interpreter.md and performance.md say what each measures.
# Files go to target/bench.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
name=${1:?name a benchmark: the top of this script lists them}
shift

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang libclang-rt-14-dev tcc gcc-h8300-hms cvise time
case $name in
  orders | selection) python=$("$root/scripts/python.sh" numpy scipy pandas fpsample highspy) ;;
  *) python=$("$root/scripts/python.sh" pip) ;;
esac
if [ "${1:-}" = held-out ]; then
  "$root/scripts/install.sh" clang-13 clang-16 clang-19
  PATH=$PATH:$("$root/scripts/conda.sh" clangdev=5)
fi
cargo build --release --locked --manifest-path "$root/Cargo.toml"
if [ "$name" = payoff ] || [ "$name" = driver ]; then
  case ${1:-} in
    tuning) ground=$root/configs/proving-ground.toml seed=0 ;;
    held-out) ground=$root/configs/held-out-ground.toml seed=1 ;;
    *) echo "name a part: tuning or held-out" >&2 && exit 2 ;;
  esac
  [ "$name" = driver ] || exec "$root/target/release/firstbug" trials "$root/target/bench/payoff-$1" \
    --config "$ground" --rng-seed "$seed" "${@:2}" -- --generator csmith
  set -- "$ground" "${@:2}"
fi
exec "$python/python" "$root/scripts/bench_$name.py" "$@"
