#!/usr/bin/env python3
"""Compares the code that Pluto would get from polyloom with what it gets from CLooG.

The folder has the files NAME.cloog that Pluto writes. The table is tab-separated, with a heading
and a row for each file:

  name        NAME
  depths      the first and last depth that Pluto passes for each statement, as in "4,7 5,7"
  cloog_size  the tokens of CLooG's code, without braces and parentheses; "-" if there is none
  cloog_cost  the comparisons that it executes over the samples; "-" likewise
  samples     parameter values, as in "N=5 M=7;N=40 M=2"; without this column there is no cost
"""

import argparse
import csv
import re
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from quality import size
from run import cell, print_heading, print_line


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def comparisons(run_code: Path, code: str, samples: list[str]) -> int:
    # run_code reads the driver's spelling: assignments are declarations, and steps have a size.
    code = re.sub(r"(?m)(for \(|^ *)(?=\w+ ?=)", r"\1int ", code).replace("++)", "+=1)")
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(code)
        file.flush()
        counts = subprocess.check_output([run_code, file.name, *samples], text=True)
    return sum(int(line.split()[1]) for line in counts.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--table", type=Path, help="by default cloog.tsv in the folder")
    parser.add_argument("--build", type=Path, required=True, help="has test/cloog/pluto_client and bench/run_code")
    args = parser.parse_args()
    table = (args.table or args.folder / "cloog.tsv").read_text().splitlines()
    figures: dict[str, list[float]] = {"size": [], "cost": [], "seconds": []}
    print_heading("input", list(figures))
    for row in csv.DictReader(table, delimiter="\t"):
        start = children_seconds()
        code = subprocess.check_output([args.build / "test/cloog/pluto_client", args.folder / f"{row['name']}.cloog",
                                        "depths", row["depths"].replace(" ", ",")], text=True)
        own = {"seconds": children_seconds() - start}
        if "#error" in code:
            raise SystemExit(f"{row['name']}: {code.strip()}")
        if row["cloog_size"].isdigit():
            own["size"] = size(code) / int(row["cloog_size"])
        if row["cloog_cost"].isdigit() and "samples" in row:
            own["cost"] = comparisons(args.build / "bench/run_code", code, row["samples"].split(";")) / int(row["cloog_cost"])
        print_line(row["name"], [cell(own.get(column), "{:.3f}") for column in figures])
        for column, value in own.items():
            figures[column].append(value)
    ratios = [figures["size"], figures["cost"]]
    print_line("geometric mean", [*(cell(statistics.geometric_mean(r) if r else None, "{:.3f}") for r in ratios), ""])
    print_line("worst", [cell(max(values, default=None), "{:.3f}") for values in figures.values()])


if __name__ == "__main__":
    main()
