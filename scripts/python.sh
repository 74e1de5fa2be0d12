#!/usr/bin/env bash
# Prints the bin folder of a Python environment under target/ that has the named packages.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/target/python

if [ ! -x "$environment/bin/pip" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || "$root/scripts/install.sh" python3 python3-venv
  python3 -m venv "$environment"
fi
"$environment/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
echo "$environment/bin"
