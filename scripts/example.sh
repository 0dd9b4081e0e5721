#!/bin/sh
# Installs the packages, builds the driver as build/polyloom, and generates code for an example.
set -eu
cd "$(dirname "$0")/.."
scripts/packages.sh build >&2
scripts/build.sh build >&2
build/polyloom examples/matmul.st
