#!/usr/bin/env bash
# Prints the bin folder of an environment under target/ that has one package from conda-forge. Needs micromamba.
set -euo pipefail
package=${1:?name a package, such as clangdev=5}
environment=$(cd "$(dirname "$0")/.." && pwd)/target/conda/${package//[^a-z0-9.]/-}

if [ ! -d "$environment/bin" ]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, to get $package from conda-forge." >&2; exit 2; }
  micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge "$package" >&2
fi
echo "$environment/bin"
