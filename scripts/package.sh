#!/usr/bin/env bash
# Builds target/debian/firstbug_VERSION_ARCH.deb, and prints its path. MAINTAINER fills in that field.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh dpkg-dev
cargo build --release --locked
version=$(target/release/firstbug --version | cut -d ' ' -f 2)
tree=target/debian/tree
rm -rf "$tree"
umask 022

install -D --strip target/release/firstbug "$tree/usr/bin/firstbug"
share=$tree/usr/share
mkdir -p "$tree/DEBIAN" "$share"/{doc/firstbug,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
target/release/firstbug man --out "$share/man/man1"
gzip -9n "$share"/man/man1/*
target/release/firstbug completions bash >"$share/bash-completion/completions/firstbug"
target/release/firstbug completions zsh >"$share/zsh/vendor-completions/_firstbug"
target/release/firstbug completions fish >"$share/fish/vendor_completions.d/firstbug.fish"
cp -R README.md CHANGELOG.md docs configs "$share/doc/firstbug"
cp LICENSE "$share/doc/firstbug/copyright"

# dpkg-shlibdeps wants to be in a source package.
mkdir -p target/debian/source/debian && touch target/debian/source/debian/control
libraries=$(cd target/debian/source && dpkg-shlibdeps -O ../tree/usr/bin/firstbug 2>/dev/null)
cat >"$tree/DEBIAN/control" <<END
Package: firstbug
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-The firstbug developers}
Installed-Size: $(du -sk "$tree" | cut -f 1)
Depends: ${libraries#*=}, csmith, libcsmith-dev, gcc, libc6-dev, clang
Recommends: cvise, libclang-rt-dev
Section: devel
Priority: optional
Description: compiler-fuzzing campaign runner
 Generates C programs with Csmith, runs them through GCC and Clang, and reduces
 and writes up the bugs that they show.
END
dpkg-deb --root-owner-group --build "$tree" target/debian >&2
echo "$PWD/target/debian/firstbug_${version}_$(dpkg --print-architecture).deb"
