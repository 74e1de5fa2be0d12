#!/usr/bin/env bash
# Installs what is missing, builds firstbug and runs a short campaign. Arguments go to `firstbug run`.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev clang
# Each version of Clang has a package of its own with the sanitizers' libraries. One that was built elsewhere brings them.
if ! compgen -G "$(clang -print-runtime-dir)/libclang_rt.asan*" >/dev/null; then
  version=$(clang -dumpversion)
  "$root/scripts/install.sh" "libclang-rt-${version%%.*}-dev"
fi
cargo build --release --locked --manifest-path "$root/Cargo.toml"
[ $# -gt 0 ] || set -- firstbug-out --count 20
exec cargo run --quiet --release --locked --manifest-path "$root/Cargo.toml" -- run "$@"
