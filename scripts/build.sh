#!/bin/sh
# Usage: build.sh FOLDER [CONFIGURE ARGUMENT]...   Configures and builds in FOLDER.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
folder=${1:?"usage: $0 FOLDER [CONFIGURE ARGUMENT]..."}
shift

[ -x "$source/configure" ] || (cd "$source" && mkdir -p build-aux && autoreconf -i)
mkdir -p "$folder"
cd "$folder"
# configure is found by a relative path where it can be, since make cannot take a space in one.
"$(realpath --relative-to=. "$source")/configure" -q "$@"
make -s -j"$(nproc)"
