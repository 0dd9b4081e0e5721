#!/bin/sh
# Usage: packages.sh GROUP...   Installs what is missing of the Debian packages for build, runtime, test, bindings, spirv, c-input, clang, offload, polly or lint.
set -eu

wanted=
for group; do
    case $group in
    build) wanted="$wanted gcc libc6-dev binutils make autoconf automake libtool pkg-config libgmp-dev libyaml-dev spirv-headers" ;;
    test) wanted="$wanted g++ gfortran python3 check libisl-dev abigail-tools" ;;
    bindings) wanted="$wanted cmake ccache git python3-dev python3-venv python3-pip python3-setuptools python3-wheel python3-build python3-cffi python3-numpy python3-tqdm" ;;
    runtime) wanted="$wanted libvulkan-dev ocl-icd-opencl-dev" ;;
    spirv) wanted="$wanted spirv-tools glslang-tools vulkan-validationlayers llvm-spirv-14 oclgrind" ;;
    c-input) wanted="$wanted libclang-19-dev" ;;
    clang) wanted="$wanted clang libclang-rt-dev" ;;
    polly) wanted="$wanted clang-14 libpolly-14-dev llvm-14-dev lld zlib1g-dev libncurses-dev" ;;
    offload) wanted="$wanted clang libclang-rt-dev libomp-dev" ;;
    lint) wanted="$wanted git clang clang-format clang-tidy mypy shellcheck" ;;
    *) echo "$0: there is no group '$group'" >&2 && exit 2 ;;
    esac
done

if ! command -v dpkg-query >/dev/null; then
    echo "$0: this is not Debian, so going on without installing:$wanted" >&2
    exit 0
fi
set --
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
as_root apt-get update -q
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
