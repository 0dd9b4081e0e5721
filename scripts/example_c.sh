#!/bin/sh
# Installs the packages, builds the driver as build/polyloom with C input, and rewrites an example.
set -eu
cd "$(dirname "$0")/.."
scripts/packages.sh build c-input >&2
scripts/build.sh build --with-libclang >&2
build/polyloom --target=c --transform='interchange x y' examples/smooth.c
