#!/usr/bin/env bash
# Runs a campaign of 100 programs, or of so many, on conda-forge's oldest and newest GCC and Clang. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh csmith libcsmith-dev gcc libc6-dev clang libclang-rt-14-dev
cargo build --release --locked
flags=()
# Clang before 5 needs a package that conda-forge does not have.
for entry in gcc_impl_linux-64=7.3:'*-gcc' gcc_impl_linux-64:'*-gcc' clangdev=5:clang clang:clang; do
  compiler=$(find "$(scripts/conda.sh "${entry%:*}")" -name "${entry#*:}" -print -quit)
  flags+=(--cc "${compiler@Q} -O1" --cc "${compiler@Q} -O3")
done
rm -rf target/bench/conda
target/release/firstbug run target/bench/conda --count "${1:-100}" "${flags[@]}"
