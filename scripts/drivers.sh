#!/bin/sh
# Installs islpy, and the drivers on which the tests run SPIR-V without a GPU, if they are missing.
# They are conda-forge's: Debian's lavapipe cuts long loops short, and its PoCL takes no SPIR-V.
# islpy brings isl 0.27, for the tests of the notation and of the drop-in.
# nvcc compiles the CUDA in the tests.
set -eu
folder=${POLYLOOM_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/polyloom/drivers}

# Each has an environment of its own, since their dependencies conflict.
for package in mesa-lavapipe pocl-cpu islpy cuda-nvcc-impl; do
    [ ! -e "$folder/$package/installed" ] || continue
    if ! command -v micromamba >/dev/null; then
        echo "$0: micromamba is missing, so the tests that need $package will be skipped" >&2
        continue
    fi
    micromamba create -qy -p "$folder/$package" -c conda-forge "$package"
    touch "$folder/$package/installed"
done

# GCC's back end for NVIDIA is only unpacked: once installed, gcc -fopenacc would use it for everything.
if [ ! -e "$folder/nvptx/installed" ]; then
    mkdir -p "$folder/nvptx"
    cd "$folder/nvptx"
    if apt-get download -qq "gcc-$(gcc -dumpversion)-offload-nvptx" nvptx-tools; then
        for archive in *.deb; do
            dpkg-deb -x "$archive" . && rm "$archive"
        done
        touch installed
    else
        echo "$0: GCC's back end for nvptx is missing, so the test that needs it will be skipped" >&2
    fi
fi
