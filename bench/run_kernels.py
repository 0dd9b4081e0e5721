#!/usr/bin/env python3
"""Checks and times the code for the kernels; prints a table and writes a plot.

The versions are the plain loops, isl's loops for the same tree, polyloom's, polyloom's with full
tiles isolated, and those with OpenMP. All get restrict arrays and the same compiler flags, take
turns, and must give the same bits. Times are the best of several rounds: CPU time, except that
OpenMP's is the elapsed time, which needs a quiet machine.
"""

import argparse
import os
import re
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from kernel_suite import Kernel, build, own_kernels, run
from plot import bars
from run import print_heading, print_line

VERSIONS = ["plain", "isl", "polyloom", "isolated", "OpenMP"]
DRIVER_FLAGS = [["--target=c"], ["--target=c", "--isolate-full-tiles"], ["--target=openmp", "--isolate-full-tiles"]]


def isl_source(kernel: Kernel, isl_loops: Path) -> str:
    """As isl's users write it: each body is a macro."""
    macros = {}
    entries = re.findall(r"^(\w+)\[(.*?)\]:(.*\n(?: .*\n)*)", kernel.section("statements") + "\n", re.M)
    for name, coordinates, body in entries:
        body = re.sub(rf"\b({coordinates.replace(', ', '|')})\b", r"(\1)", " ".join(body.split()).strip('"'))
        macros[name] = f"#define {name}({coordinates}) do {{ {body} }} while (0)\n"
    head = re.sub(r"(\w)\[", r"\1[restrict ", kernel.section("function"))
    loops = run([isl_loops], kernel.text)
    ending = "".join(f"#undef {name}\n" for name in macros)
    return f"#include <math.h>\n{''.join(macros.values())}{head}\n{{\n{loops}}}\n{ending}"


def measure(runner: Path, kernel: Kernel, rounds: int) -> dict[str, float]:
    given = dict(re.findall(r"(\w+)=(\d+)", re.findall(r"^# sizes:(.*)", kernel.text, re.M)[0]))
    sizes = [given[argument.name] for argument in kernel.arguments if argument.is_size]
    # Threads that spin while they wait would hold up each other whenever a core is busy.
    policy = os.environ.get("OMP_WAIT_POLICY", "passive")
    times = list(map(float, run([runner], f"{kernel.name} {rounds} {' '.join(sizes)}\n", OMP_WAIT_POLICY=policy).split()))
    return {version: times[2 * k + (version == "OpenMP")] for k, version in enumerate(VERSIONS)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="kernels of bench/kernels; all if none")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with isl_loops")
    parser.add_argument("--driver", type=Path, required=True, help="the polyloom program")
    parser.add_argument("--plot", type=Path, help="by default kernels.svg, beside isl_loops")
    parser.add_argument("--rounds", type=int, default=15, help="how often each version runs")
    # Where an inner loop happens to lie in memory would otherwise change any version by a fifth.
    parser.add_argument("--cflags", default="-O3 -march=native -falign-loops=64", help="for $CC (default: %(default)s)")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    chosen = [(kernel, plain) for kernel, plain in own_kernels() if kernel.name in (args.names or [kernel.name])]
    if unknown := set(args.names) - {kernel.name for kernel, _ in chosen}:
        sys.exit(f"there is no kernel {', '.join(sorted(unknown))}")
    sources = {
        kernel.name: [
            plain,
            isl_source(kernel, args.programs.resolve() / "isl_loops"),
            *(kernel.translate(args.driver.resolve(), *flags) for flags in DRIVER_FLAGS),
        ]
        for kernel, plain in chosen
    }
    compared = [version for version in VERSIONS if version != "isl"]
    gains: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        runner = build(Path(scratch), [kernel for kernel, _ in chosen], sources, shlex.split(args.cflags))
        print(f"Kernels compiled with {args.cflags}: the time, and then isl's time over that of each version.\n")
        print_heading("kernel", [f"{version} ms" for version in VERSIONS] + compared)
        for kernel, _ in chosen:
            times = measure(runner, kernel, args.rounds)
            gains[kernel.name] = {version: times["isl"] / times[version] for version in compared}
            cells = [f"{time * 1e3:.1f}" for time in times.values()]
            print_line(kernel.name, cells + [f"{gain:.2f}x" for gain in gains[kernel.name].values()])
    columns = [[row[version] for row in gains.values()] for version in compared]
    means, worst = [statistics.geometric_mean(column) for column in columns], [min(column) for column in columns]
    for name, figures in (("geometric mean", means), ("worst", worst)):
        print_line(name, [""] * len(VERSIONS) + [f"{figure:.2f}x" for figure in figures])

    plot = args.plot or args.programs / "kernels.svg"
    plot.write_text(bars("Speed relative to isl's loops for the same tree", gains), encoding="utf-8")
    print(f"\nThe plot is {plot}.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RuntimeError as error:
        sys.exit(str(error))
