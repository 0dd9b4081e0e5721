#!/bin/sh
# Installs the Python package in each of four ways, outside the checkout, and tests what is installed.
# PYTHON must have the build requirements, NumPy, tqdm and the module build: no index is asked.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
python=${PYTHON:-/usr/bin/python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# So the library is compiled once, and quickly.
export CC="ccache ${CC:-cc}" CFLAGS='-O0 -g0' CCACHE_DIR="${CCACHE_DIR:-$work/cache}"
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# A copy with the changes that are not committed, and without what has been built.
mkdir checkout
(cd "$root" && git ls-files -z --cached --others --exclude-standard |
    tar -c --null --ignore-failed-read -T -) | tar -x -C checkout
git -C checkout init -q
git -C checkout add -A
git -C checkout -c user.name=test -c user.email=test@localhost commit -qm test

# One path for all the environments, since it is among the flags that ccache compares.
pip_into() {
    way=$1
    shift
    echo "== pip install from $way"
    "$python" -m venv --system-site-packages --without-pip --clear env
    env/bin/python -m pip install -q --no-index --no-build-isolation --no-cache-dir "$@"
    env/bin/python - <<'END'
import sys, polyloom
from importlib import metadata, resources
assert polyloom.__file__.startswith(sys.prefix)
assert polyloom.__version__ == metadata.version("polyloom")
assert (resources.files(polyloom) / "py.typed").is_file()
assert polyloom.generate("{ S[7] -> [0] }").to_c() == "S(7);\n"
assert "libpolyloom" not in open("/proc/self/maps").read()
END
}

run_tests() {
    env -u CC -u CFLAGS env/bin/python -m unittest discover -s "$root/test/python" "$@"
}

pip_into git "git+file://$work/checkout"
(cd checkout && "$python" -m build --no-isolation --sdist --outdir ../dist >../log 2>&1) || { cat log && exit 1; }
# This one also shows that libclang is optional.
(export POLYLOOM_LIBCLANG=no && pip_into sdist dist/*.tar.gz)
run_tests -k test_a_c_function
pip_into folder ./checkout
env/bin/python -m pip wheel -q --no-index --no-build-isolation --no-deps --no-cache-dir -w dist dist/*.tar.gz
rm -rf checkout
pip_into wheel dist/*.whl
run_tests
