#!/bin/bash
# Installs the packages, and checks the source without running it.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh build c-input runtime test lint

# What a release left behind stays as it was. The others are inputs of the driver.
files() {
    git ls-files --cached --others --exclude-standard -- "$@" ':!test/release/[0-9]*' ':!bench/programs/*.c' ':!examples/smooth.c'
}
llvm=$(printf '%s\n' /usr/lib/llvm-*/include/clang-c | sort -V | tail -n 1)
flags=(-std=gnu11 -Ilib -Iinclude -Itest -Icloog/include -Itools -Icfront/include -isystem "${llvm%/*}" -DHAVE_C_SOURCE -D_GNU_SOURCE '-D'{PACKAGE_VERSION,SOURCE_DIR,BUILD_DIR}'=""')
warnings=(-Wall -Wextra -Wconversion -Werror)
cores=$(nproc)

echo "== clang-format"
files '*.c' '*.h' '*.hpp' 'test/cpp/*.cpp' | xargs clang-format --dry-run -Werror

echo "== clang-tidy"
files '*.c' | xargs -P "$cores" -I{} clang-tidy --quiet {} -- "${flags[@]}" -fno-caret-diagnostics

echo "== Compilers"
# gcc finds some faults only while it optimizes.
files '*.c' | xargs -P "$cores" -n 1 gcc "${flags[@]}" "${warnings[@]}" -O2 -S -o - >/dev/null
files '*.c' | xargs -P "$cores" -n 16 clang "${flags[@]}" "${warnings[@]}" -fsyntax-only
for header in include/polyloom/*.h; do
    gcc -Iinclude "${warnings[@]}" -pedantic -fsyntax-only -std=c99 -x c "$header"
    g++ -Iinclude "${warnings[@]}" -pedantic -fsyntax-only -std=c++11 -x c++ "$header"
done
clang++ -Iinclude "${warnings[@]}" -pedantic -fsyntax-only -std=c++20 test/cpp/client.cpp

echo "== mypy"
files '*.py' ':!test/' | xargs mypy --strict --ignore-missing-imports --cache-dir=/dev/null

echo "== shellcheck"
files '*.sh' .ci/run | xargs shellcheck

echo "== Include order"
scripts/check_layers.py
