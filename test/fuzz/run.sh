#!/bin/sh
# Usage: run.sh TARGET SECONDS   Builds a target with clang in fuzz/, and runs it.
# Inputs that reach new code stay in fuzz/TARGET-corpus/, and faults in fuzz/TARGET-findings/.
set -eu
target=${1:?"usage: $0 parsers|formats|generation SECONDS"}
seconds=${2:?"usage: $0 parsers|formats|generation SECONDS"}
source=$(cd "$(dirname "$0")/../.." && pwd)

"$source/scripts/packages.sh" build clang
"$source/scripts/build.sh" fuzz --disable-shared --disable-unit-tests CC=clang \
    CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
cd fuzz
make -s "test/fuzz/$target"
mkdir -p "$target-corpus" "$target-findings" seeds
cp "$source"/examples/*.in "$source"/examples/*.st "$source"/test/inputs/*/* \
    "$source"/test/cloog/inputs/* seeds/
# Each quoted part of a tree is a set, a map or a function.
sed -n 's/^[^#"]*"\(.*\)"$/\1/p' seeds/*.st | sort -u | split -l 1 - seeds/part-

# With a child process for each job, a finding does not end the run.
"test/fuzz/$target" -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 \
    -max_total_time="$seconds" -timeout=60 -max_len=2048 -dict="$source/test/fuzz/words.dict" \
    -artifact_prefix="$target-findings/" "$target-corpus" seeds
if find "$target-findings" -type f ! -name 'slow-unit-*' | grep .; then
    echo "To see a fault, run fuzz/test/fuzz/$target on its file." >&2
    exit 1
fi
