#!/bin/sh
# Usage: test.sh [BUILD]...   Installs the packages, and runs the tests in each build, or in all:
#   default    as users build it, in build/
#   sanitized  under AddressSanitizer and UndefinedBehaviorSanitizer
#   gmp        with every integer of more than 4 bits on the GMP path
#   threads    built by clang, under ThreadSanitizer; its output must be the default build's
set -eu
cd "$(dirname "$0")/.."
scripts/packages.sh build c-input runtime spirv test
scripts/drivers.sh

check() {
    scripts/build.sh "$@" --enable-unit-tests
    make -s -C "$1" -j"$(nproc)" check VERBOSE=1
}

[ $# -gt 0 ] || set -- default sanitized gmp threads
for build; do
    echo "== Tests in the $build build"
    case $build in
    default)
        scripts/packages.sh offload polly
        check build
        scripts/packages.sh bindings
        test/python/run.sh
        ;;
    sanitized)
        check build-sanitized --disable-shared \
            CFLAGS='-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all'
        ;;
    gmp) check build-gmp --disable-shared CFLAGS=-O1 CPPFLAGS=-DNUM_SMALL_BITS=4 ;;
    threads)
        scripts/packages.sh clang
        scripts/build.sh build --enable-unit-tests
        scripts/build.sh build-threads --enable-unit-tests --disable-shared CC=clang \
            CFLAGS='-O1 -g1 -fsanitize=thread'
        for folder in build build-threads; do
            make -s -C $folder -j"$(nproc)" test/threads
            $folder/test/threads >$folder/threads.txt
        done
        cmp build/threads.txt build-threads/threads.txt
        ;;
    *) echo "$0: there is no build '$build'" >&2 && exit 2 ;;
    esac
done
echo "== All tests passed"
