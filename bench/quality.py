#!/usr/bin/env python3
"""Compares the size and the cost of polyloom's code with those of isl's.

Size is the number of tokens, without braces, parentheses and type names. Cost is the number of
comparisons executed over a sample of parameter values. Both outputs must make the same calls.
isl's code and all counts are cached, so a second run costs little more than polyloom's generation.
"""

import argparse
import hashlib
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import realistic
from run import OWN_INPUTS, inputs_in, output, print_heading, print_line

TOKEN = re.compile(r"\w+|[<>=!+-]=|&&|\|\||\+\+|[^\s(){}]")
TYPE_NAMES = {"int", "long", "const", "int32_t", "int64_t", "__int128"}
MAX_CALLS, MAX_COMPARISONS = 60000, 50000000  # where run_code stops
SLACK = 10  # added to both sides of a ratio, for the sake of tiny outputs


@dataclass
class Run:
    calls: int
    comparisons: int
    checksum: int


@dataclass
class Row:
    path: Path
    size: float
    cost: float
    agrees: bool


def size(code: str) -> int:
    return sum(token not in TYPE_NAMES for token in TOKEN.findall(re.sub(r"//.*", "", code)))


class Bench:
    def __init__(self, programs: Path, driver: list[str], limit: float) -> None:
        self.programs, self.driver, self.limit = programs, driver, limit
        self.cache = programs / "quality-cache"
        self.cache.mkdir(exist_ok=True)

    def entry(self, *texts: str) -> Path:
        return self.cache / hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]

    def isl_code(self, path: Path) -> str:
        """Empty if isl gives no answer."""
        entry = self.entry("isl", path.read_text())
        if not entry.exists():
            entry.write_text(output([self.programs / "isl_code", path], self.limit) or "")
        return entry.read_text()

    def runs(self, code: str, samples: list[str]) -> list[Run]:
        entry = self.entry(code, *samples)
        if not entry.exists():
            with tempfile.NamedTemporaryFile("w") as file:
                file.write(code + "\n")
                file.flush()
                entry.write_bytes(subprocess.check_output([self.programs / "run_code", file.name, *samples]))
        return [Run(*map(int, line.split())) for line in entry.read_text().splitlines()]

    def compare(self, path: Path) -> Row | None:
        theirs = self.isl_code(path)
        samples = re.findall(r"(?m)^//((?: \w+=-?\d+)*)$", theirs)
        if not samples:
            return None
        ours = subprocess.run([*self.driver, path], capture_output=True, text=True, check=True).stdout
        pairs = list(zip(self.runs(ours, samples), self.runs(theirs, samples)))
        whole = [(a, b) for a, b in pairs if b.calls < MAX_CALLS]
        counted = whole or pairs[:1]
        cost = (sum(a.comparisons for a, _ in counted) + SLACK) / (sum(b.comparisons for _, b in counted) + SLACK)
        # The instances of an extension node may also run in idle iterations.
        agrees = "extension" in path.read_text() or all(
            a.checksum == b.checksum for a, b in whole if max(a.comparisons, b.comparisons) < MAX_COMPARISONS
        )
        return Row(path, (size(ours) + SLACK) / (size(theirs) + SLACK), cost, agrees)


def print_summary(name: str, rows: Sequence[Row]) -> None:
    cells = []
    for ratios in ([row.size for row in rows], [row.cost for row in rows]):
        cells += [f"{statistics.geometric_mean(ratios):.3f}", f"{max(ratios):.2f}"]
    print_line(f"{name} ({len(rows)})", cells)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="inputs or folders; the project's own if none")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with isl_code and run_code")
    parser.add_argument("--driver", type=shlex.split, required=True, help="polyloom, with any flags")
    parser.add_argument("--seeds", type=int, nargs=2, default=[300000, 440], metavar=("FIRST", "COUNT"),
                        help="the realistic schedules among the project's own inputs")
    parser.add_argument("--above", type=float, default=1.3, help="lists the inputs with a higher ratio")
    parser.add_argument("--limit", type=float, default=60, help="seconds after which isl has no answer")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    bench = Bench(args.programs.resolve(), args.driver, args.limit)
    with tempfile.TemporaryDirectory() as scratch:
        seeded = Path(scratch) / "realistic"
        realistic.write(seeded, *args.seeds)
        folders = args.paths or [OWN_INPUTS, OWN_INPUTS.parent / "loose", seeded]
        groups = {f: [row for path in inputs_in(f) if (row := bench.compare(path))] for f in folders}
    rows = [row for group in groups.values() for row in group]
    print_heading("input", ["size", "cost"])
    for row in sorted(rows, key=lambda row: -max(row.size, row.cost)):
        if max(row.size, row.cost) > args.above:
            print_line(row.path.stem, [f"{row.size:.2f}", f"{row.cost:.2f}"])
    print("\npolyloom's figure over isl's, as geometric means and for the worst input:\n")
    print_heading("inputs", ["size", "worst", "cost", "worst"])
    for folder, group in groups.items():
        if group:
            print_summary(folder.name, group)
    wrong = [row.path.name for row in rows if not row.agrees]
    if wrong:
        print("The calls differ from isl's on:", *wrong, file=sys.stderr)
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
