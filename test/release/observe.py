"""What a user can observe of a build. freeze.py records it for a release, and check.py compares."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CC = shlex.split(os.environ.get("CC", "cc"))
APIS = ["vulkan", "opencl"]


def run(*command, env=None, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, env={**os.environ, **(env or {})}, timeout=300)
    assert done.returncode == 0, f"{shlex.join(map(str, command))}: {done.returncode}\n{done.stdout[-3000:]}{done.stderr}"
    return done.stdout


def exports(library):
    """The version of each function, or "" if it has none."""
    return dict(re.findall(r" T ([^_]\w+)@*(\S*)", run("nm", "-D", "--defined-only", library)))


def soname(library):
    return re.search(r"SONAME\s+(\S+)", run("objdump", "-p", library))[1]


def flags(driver):
    return sorted(set(re.findall(r"(?<![\w-])--?(?:\[no-\])?[a-z][\w-]*", run(driver, "--help"))))


def compile_and_run(work, code, *arguments, env=None):
    run(*CC, "-xc", "-", "-xnone", *arguments, "-o", work / "program", text=code)
    return run(work / "program", env=env)


def trace(driver, work, schedule, parameters):
    """The number of instances, and a digest of them in their order."""
    text = compile_and_run(work, run(driver, "--program", *parameters, schedule))
    return f"{len(text.splitlines())} {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def keys(value, owner):
    """Each key in JSON, behind the type of its node or the key that holds its object."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, owner)
    elif isinstance(value, dict):
        if "op" in value:
            owner = "expression"
        elif value.get("type") in ("for", "if", "block", "mark", "user"):
            owner = value["type"]
        for key, item in value.items():
            yield f"{owner}.{key}"
            yield from keys(item, key)


def json_keys(driver, work, frozen):
    kernels = sorted(frozen.glob("*/*.yaml"))
    # The second keeps a loop and a block on the host, however the first is mapped.
    modules = [frozen / "kernels/kernel.yaml", frozen.parents[2] / "bench/gpu/kernels/lu.yaml"]
    outputs = {
        "ast": run(driver, "--json", *sorted(frozen.glob("schedules/*"))),
        "plan": run(driver, "--data-plan", *kernels),
        **{api: "".join(run(driver, f"--target={api}", f"--spirv-module={work}/module", path) for path in modules) for api in APIS},
    }
    return {name: sorted(set(keys([json.loads(line) for line in text.splitlines()], "top"))) for name, text in outputs.items()}
