#!/usr/bin/env bash
# Installs the committed firstbug in each of the three ways, and runs a campaign with each as `nobody`, outside the
# checkout. Needs root. The .deb is removed again.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

campaign() {
  local home
  home=$(mktemp -d "$work/my home.XXXX") && chown nobody "$home"
  (cd "$home" && setpriv --reuid=nobody --regid=nogroup --clear-groups env -i HOME="$home" PATH=/usr/bin:/bin "$1" run --count 3)
  test -s "$home/firstbug-out/report.html"
}

deb=$(scripts/package.sh)
apt-get install -y -qq --no-install-recommends "$deb" >/dev/null
campaign /usr/bin/firstbug
dpkg --listfiles firstbug | grep -E 'firstbug-run.1.gz|completions/firstbug'
dpkg --remove firstbug

cargo package --locked --no-verify
tar -x -f target/package/firstbug-*.crate -C "$work"
cargo install --locked --target-dir target --root "$work/from-package" --path "$work"/firstbug-*/
campaign "$work/from-package/bin/firstbug"

cargo install --locked --target-dir target --root "$work/from-git" --git "file://$root" firstbug
campaign "$work/from-git/bin/firstbug"
echo "All three ran a campaign."
