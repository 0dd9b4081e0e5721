#!/bin/sh
# Copies what is installed to another prefix, and builds and runs a CMake client against that.
set -eu
if ! command -v cmake >/dev/null || ! command -v c++ >/dev/null; then
    echo "$0: skipped, since it needs cmake and a C++ compiler" >&2
    exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
moved="$work/another prefix"
lib="$moved/$(realpath --relative-to="${prefix:?}" "${libdir:?}")"
include="$moved/$(realpath --relative-to="$prefix" "${includedir:?}")"
mkdir -p "$lib/cmake" "$include"
cp -P "$libdir"/libpolyloom.* "$lib"
cp -r "$libdir/cmake/polyloom" "$lib/cmake"
cp -r "$includedir/polyloom" "$include"
cp -r "$(dirname "$0")" "$work/client"
chmod -R u+w "$work"

# Each type that C frees has a handle.
grep -oh 'loom_[a-z_]*_free(LOOM_TAKE' "$include"/polyloom/*.h | sed 's/^loom_\(.*\)_free.*/\1/' |
    while read -r type; do
        grep -Eq "^(class|using) $type " "$include/polyloom/polyloom.hpp" ||
            { echo "polyloom.hpp has no handle for loom_$type" >&2 && exit 1; }
    done

# The leak checker finds a handle that is not freed, also after an exception.
for static in OFF ON; do
    [ $static = OFF ] || [ -f "$lib/libpolyloom.a" ] || continue
    cmake -S "$work/client" -B "$work/build" -DCMAKE_PREFIX_PATH="$moved" \
        -DCMAKE_EXE_LINKER_FLAGS=-fsanitize=leak -Dpolyloom_USE_STATIC=$static >/dev/null
    cmake --build "$work/build" >/dev/null
    if grep -rF -e "$libdir/libpolyloom" -e "-I$includedir" "$work/build/CMakeFiles/client.dir" --include='*.txt' --include='*.make'; then
        echo "the client uses the old prefix" >&2 && exit 1
    fi
    "$work/build/client"
done
