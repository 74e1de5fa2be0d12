#!/usr/bin/env bash
# Installs all that the tests need on Debian 12, and runs every check.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh csmith libcsmith-dev gcc gcc-11 libc6-dev clang clang-16 clang-19 libclang-rt-14-dev tcc \
  gcc-h8300-hms gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user cvise git lcov shellcheck chromium libxml2-utils
# mypy needs NumPy's own types.
python=$(scripts/python.sh ruff==0.17.8 mypy==2.5.0 numpy==2.4.6)

cargo fmt --check
shellcheck .ci/run scripts/*.sh configs/*.sh
"$python/ruff" check scripts
"$python/ruff" format --check scripts
"$python/mypy" --config-file scripts/mypy.ini scripts
cargo clippy --locked --all-targets -- -D warnings
cargo test --locked
