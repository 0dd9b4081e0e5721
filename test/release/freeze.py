#!/usr/bin/env python3
"""Usage: freeze.py COMMIT [BUILT]   Remakes the folder that check.py needs for a release.

BUILT is a copy of that commit, built in its folder build. Without it, one is made.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
import observe
from observe import APIS, CC, HERE, run

# Each orders all of its instances, so that it has one right trace.
SCHEDULES = """examples/*.st examples/*.in test/inputs/hard/diamond_1d.st test/inputs/hard/piecewise_schedule.in
    test/inputs/hard/overlapping_options.in test/inputs/hard/two_level_isolate.st test/inputs/hard/nested_floor_mod.in
    test/inputs/hard/single_iteration_marks.st test/inputs/hard/disequalities.in""".split()


def copy(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def parameters(schedule):
    lists = re.findall(r"\[([\w, ]+)\] -> \{", schedule.read_text())
    return [f"-p{name}={37 - 3 * k}" for k, name in enumerate(sorted(set(re.findall(r"\w+", " ".join(lists)))))]


def freeze(commit, source, work):
    driver, libraries = source / "build/polyloom", source / "build/.libs"
    frozen = HERE / run(driver, "--version").split()[-1]
    shutil.rmtree(frozen, ignore_errors=True)
    copy(source.glob("include/polyloom/*.h"), frozen / "include/polyloom")
    copy(source.glob("examples/*.c"), frozen / "examples")
    script = next(source.glob("test/**/examples.sh"))
    copy([script], frozen / script.parent.relative_to(source))
    copy([*source.glob("examples/*.yaml"), *source.glob("test/**/places.yaml"), HERE / "kernel.yaml"], frozen / "kernels")
    copy([*(file for pattern in SCHEDULES for file in source.glob(pattern)), HERE / "nodes.st"], frozen / "schedules")

    run(*CC, HERE / "rewrite.c", f"-I{source}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lpolyloom", "-o", work / "rewrite")
    for tree in sorted(frozen.glob("schedules/*.st")):
        tree.with_suffix(".written.st").write_text(run(work / "rewrite", tree.read_text()))
    (frozen / "host").mkdir()
    for api in APIS:
        run(driver, f"--target={api}", HERE / "kernel.yaml", "-o", frozen / f"host/{api}.c")

    facts = {
        "commit": commit,
        "libraries": {
            file.name: {"soname": observe.soname(file), "functions": " ".join(sorted(observe.exports(file)))}
            for file in sorted(libraries.glob("*.so"))
        },
        "flags": " ".join(observe.flags(driver)),
        "keys": {name: " ".join(keys) for name, keys in observe.json_keys(driver, work, frozen).items()},
        "schedules": {
            file.name: {"parameters": " ".join(parameters(file)), "trace": observe.trace(driver, work, file, parameters(file))}
            for file in sorted(frozen.glob("schedules/*"))
        },
        "kernel": observe.compile_and_run(work, run(driver, "--target=c", HERE / "kernel.yaml"), HERE / "call.c"),
    }
    (frozen / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


def main(commit, built=None):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source = Path(built).resolve() if built else work / "source"
        if not built:
            run("git", "-C", HERE.parents[1], "archive", "--prefix=source/", "-o", work / "source.tar", commit)
            run("tar", "-C", work, "-xf", work / "source.tar")
            run(source / "scripts/build.sh", source / "build", "--disable-static", "CFLAGS=-O0")
        freeze(commit, source, work)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
