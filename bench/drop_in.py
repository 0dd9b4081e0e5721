#!/usr/bin/env python3
"""Measures one client of isl with and without the drop-in preloaded, conversion included.

The columns are those of run.py. Reading the input is isl's work on both sides.
"""

import argparse
import os
import statistics
import sys
from pathlib import Path

from run import OWN_INPUTS, TIMES, Figures, Row, cell, inputs_in, measure, output, print_heading, print_line


def measure_preloaded(args: argparse.Namespace, path: Path, accesses: list[str]) -> Figures:
    library = args.library.resolve()
    environment = dict(os.environ)
    os.environ.update(LD_PRELOAD=str(library), LD_LIBRARY_PATH=str(library.parent))
    figures = measure(args.programs / "isl_client", path, accesses, args.seconds, args.limit)
    os.environ.clear()
    os.environ.update(environment)
    return figures


def summarize(name: str, rows: list[Row]) -> None:
    gains = [[gain for row in rows if (gain := row.gain(column))] for column in TIMES]
    means = [statistics.geometric_mean(column) if column else None for column in gains]
    print_line(f"{name} ({len(rows)})", [cell(v, "{:.1f}x") for v in [*means, min(gains[0], default=None)]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[OWN_INPUTS], help="inputs or folders")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with the built clients")
    parser.add_argument("--library", type=Path, required=True, help="libpolyloom-isl.so")
    parser.add_argument("--seconds", type=float, default=0.03, help="time spent repeating each measurement")
    parser.add_argument("--limit", type=float, default=20, help="seconds after which there is no answer")
    args = parser.parse_args()

    print("isl's time over the drop-in's, as geometric means:\n")
    print_heading("inputs", [*TIMES, "worst"])
    rows: list[Row] = []
    failed = []
    for folder in args.paths:
        first = len(rows)
        for path in inputs_in(folder):
            accesses = (output([args.programs / "accesses", path], args.limit) or "").splitlines()
            plain = measure(args.programs / "isl_client", path, accesses, args.seconds, args.limit)
            rows.append(Row(path, plain, measure_preloaded(args, path, accesses)))
            if plain.keys() - rows[-1].loom.keys():
                failed.append(path.name)
        summarize(folder.name, rows[first:])
    if len(args.paths) > 1:
        summarize("all", rows)
    if failed:
        print("Only isl gave an answer on:", *failed, file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
