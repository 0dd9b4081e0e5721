#!/bin/sh
# Usage: build.sh PROGRAM   Links Debian's Polly 14 with the shared isl in place of its own copy.
# "scripts/packages.sh test polly" installs what it needs.
set -eu
program=${1:?"usage: $0 PROGRAM"}
libraries=$(llvm-config-14 --libdir)

# The shared LLVM has Polly and an isl inside, so the static one is needed.
# shellcheck disable=SC2046
g++ $(llvm-config-14 --cxxflags) "$(dirname "$0")/driver.cc" -fuse-ld=lld -L"$libraries" -lPolly \
    $(llvm-config-14 --link-static --libs passes irreader bitwriter native nvptx) \
    -lisl -lz -ltinfo -o "$program"
