#!/usr/bin/env python3
"""Checks and times --optimize on the C programs of bench/programs; prints a table and writes a plot.

The versions are the plain program under $CC, the plain program under Polly, and polyloom's output
for one thread and for several. All must write the same bytes. Times are the best of several rounds:
CPU time, except that OpenMP's is the elapsed time, which needs a quiet machine. The programs in
held-out were not used to tune the optimizer.
"""

import argparse
import hashlib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from plot import bars
from run import print_heading, print_line

FOLDER = Path(__file__).resolve().parent / "programs"
FLAGS = ["-O3", "-march=native", "-ffp-contract=off", f"-I{FOLDER}"]
POLLY = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]
VERSIONS = ["Polly", "polyloom", "OpenMP"]


def run(command: list[str | Path]) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{done.stderr.decode(errors='replace')}")
    return done


def build(source: Path, version: str, scratch: Path, args: argparse.Namespace) -> Path:
    compiler = [args.polly, *POLLY] if version == "Polly" else shlex.split(os.environ.get("CC", "gcc"))
    if version in ("polyloom", "OpenMP"):
        target = "openmp" if version == "OpenMP" else "c"
        run([args.driver.resolve(), f"--target={target}", "--optimize", f"-I{FOLDER}", source, "-o", scratch / "out.c"])
        source = scratch / "out.c"
    run([*compiler, *FLAGS, *["-fopenmp"] * (version == "OpenMP"), source, "-o", scratch / version, "-lm"])
    return scratch / version


def measure(source: Path, versions: list[str], args: argparse.Namespace) -> dict[str, float]:
    sizes = re.findall(r"=(\d+)", re.findall(r"^// sizes:(.*);", source.read_text(encoding="utf-8"), re.M)[0])
    times: dict[str, list[float]] = {version: [] for version in ["plain", *versions]}
    digests: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        programs = {version: build(source, version, Path(scratch), args) for version in times}
        for version in list(times) * args.rounds:
            done = run([programs[version], *sizes])
            digests[version] = hashlib.sha256(done.stdout).digest()
            if digests[version] != digests["plain"]:
                raise RuntimeError(f"{source.stem}: the version {version} writes other bytes")
            elapsed, cpu = re.findall(rb"(\S+) s elapsed, (\S+) s of CPU", done.stderr)[-1]
            times[version].append(float(elapsed if version == "OpenMP" else cpu))
    return {version: min(values) for version, values in times.items()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="programs; all if none")
    parser.add_argument("--driver", type=Path, required=True, help="the polyloom program")
    parser.add_argument("--plot", type=Path, default=Path("bench/programs.svg"), help="(default: %(default)s)")
    parser.add_argument("--polly", default="clang-19", help="a clang that has Polly (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each version runs")
    parser.add_argument("--without", action="append", default=[], choices=VERSIONS, help="leave a version out")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    sources = {path.stem: path for path in [*sorted(FOLDER.glob("*.c")), *sorted(FOLDER.glob("held-out/*.c"))]}
    if unknown := set(args.names) - set(sources):
        sys.exit(f"there is no program {', '.join(sorted(unknown))}")
    if not shutil.which(args.polly):
        print(f"Polly is skipped: {args.polly} is not installed.")
        args.without.append("Polly")
    versions = [version for version in VERSIONS if version not in args.without]
    gains: dict[str, dict[str, float]] = {}
    print("The time of each plain program, and that time over the time of each version.\n")
    print_heading("program", ["plain ms", *versions])
    for name in args.names or sources:
        times = measure(sources[name], versions, args)
        gains[name] = {version: times["plain"] / times[version] for version in versions}
        print_line(name, [f"{times['plain'] * 1e3:.0f}", *(f"{gain:.2f}x" for gain in gains[name].values())])
    held_out = [row for name, row in gains.items() if sources[name].parent != FOLDER]
    for label, rows in (("geometric mean", list(gains.values())), ("of the held-out", held_out)):
        if rows:
            print_line(label, ["", *(f"{statistics.geometric_mean(row[version] for row in rows):.2f}x" for version in versions)])
    print_line("worst", ["", *(f"{min(row[version] for row in gains.values()):.2f}x" for version in versions)])

    args.plot.parent.mkdir(parents=True, exist_ok=True)
    args.plot.write_text(bars("Speed relative to the plain program", gains), encoding="utf-8")
    print(f"\nThe plot is {args.plot}.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RuntimeError as error:
        sys.exit(str(error))
