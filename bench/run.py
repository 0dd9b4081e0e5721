#!/usr/bin/env python3
"""Measures polyloom beside isl, input by input; prints a table and writes a plot.

"generate" is the call that builds the AST. "text" adds the context, reading, printing and
freeing. "accesses" is generation with a callback that builds three accesses at every leaf.
Times are the best CPU time of several runs; memory is the peak of the whole process.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from families import FAMILIES
from plot import scatter

OWN_INPUTS = Path(__file__).resolve().parent.parent / "test/inputs/hard"
MEMORY_CAP = 2 << 30
TIMES = ["generate", "text", "accesses"]

Figures = dict[str, float]  # by column; one is absent where the library gave no answer


@dataclass
class Row:
    path: Path
    isl: Figures
    loom: Figures

    def gain(self, column: str) -> float | None:
        return self.isl[column] / self.loom[column] if column in self.isl and column in self.loom else None


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def output(command: Sequence[str | Path], limit: float) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit, preexec_fn=cap_memory)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout


def measure(client: Path, path: Path, accesses: list[str], seconds: float, limit: float) -> Figures:
    command: list[str | Path] = [client, path, str(seconds)]
    plain = output(command, limit)
    if plain is None:
        return {}
    figures = dict(zip(["generate", "text", "memory"], map(float, plain.split())))
    with_callback = output([*command, *accesses], limit) if accesses else None
    if with_callback is not None:
        figures["accesses"] = float(with_callback.split()[0])
    return {column: figure for column, figure in figures.items() if figure > 0}


def write_families(folder: Path, scale: int) -> None:
    folder.mkdir()
    for family, usual in FAMILIES.items():
        n = usual * scale
        (folder / f"{family.__name__}-{n}.st").write_text("\n".join(family(n)) + "\n")


def inputs_in(path: Path) -> list[Path]:
    found = sorted(p for p in path.rglob("*") if p.suffix in (".st", ".in")) if path.is_dir() else [path]
    if not found or not path.exists():
        sys.exit(f"{path}: no inputs there")
    return found


def cell(value: float | None, form: str, scale: float = 1) -> str:
    return "-" if value is None else form.format(value * scale)


def print_line(name: str, cells: Sequence[str]) -> None:
    print(f"| {name:30} |" + "".join(f" {c:>12} |" for c in cells), flush=True)


def print_heading(name: str, columns: Sequence[str]) -> None:
    print_line(name, columns)
    print_line("-" * 30, ["-" * 11 + ":"] * len(columns))


def print_row(row: Row) -> None:
    both = (row.isl, row.loom)
    times = [cell(figures.get("generate"), "{:.3f}", 1e3) for figures in both]
    gains = [cell(row.gain(column), "{:.1f}x") for column in TIMES]
    memory = [cell(figures.get("memory"), "{:.1f}", 1 / 1024) for figures in both]
    print_line(row.path.stem, times + gains + memory)


def print_summary(name: str, rows: Sequence[Row]) -> None:
    """Inputs on which either library gave no answer are counted, and left out of the means."""
    gains = {c: [g for row in rows if (g := row.gain(c))] for c in [*TIMES, "memory"]}
    means = [cell(statistics.geometric_mean(g) if g else None, "{:.1f}x") for g in gains.values()]
    worst = cell(min(gains["generate"], default=None), "{:.1f}x")
    silent = [str(sum(not row.isl for row in rows)), str(sum(not row.loom for row in rows))]
    print_line(f"{name} ({len(rows)})", [*means, worst, *silent])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="inputs or folders; the project's own if none")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with the built clients")
    parser.add_argument("--plot", type=Path, help="by default results.svg, beside the clients")
    parser.add_argument("--seconds", type=float, default=0.05, help="time spent repeating each measurement")
    parser.add_argument("--limit", type=float, default=20, help="seconds after which there is no answer")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the size of the families")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    programs = args.programs.resolve()
    groups: dict[Path, list[Row]] = {}
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        families = Path(scratch) / "families"
        write_families(families, args.scale)
        paths = {folder: inputs_in(folder) for folder in args.paths or [OWN_INPUTS, families]}
        print_heading("input", ["isl ms", "polyloom ms", *TIMES, "isl MiB", "polyloom MiB"])
        for folder, files in paths.items():
            for path in files:
                accesses = (output([programs / "accesses", path], args.limit) or "").splitlines()
                isl, loom = (
                    measure(programs / client, path, accesses, args.seconds, args.limit)
                    for client in ("isl_client", "loom_client")
                )
                groups.setdefault(folder, []).append(Row(path, isl, loom))
                print_row(groups[folder][-1])
                if not loom or (accesses and "accesses" not in loom):
                    failed.append(path.name)

    rows = [row for group in groups.values() for row in group]
    print("\nisl's figure over polyloom's, as geometric means; and the inputs without an answer:\n")
    print_heading("inputs", [*TIMES, "memory", "worst", "isl", "polyloom"])
    for folder, group in groups.items():
        print_summary(folder.name, group)
    if len(groups) > 1:
        print_summary("all", rows)

    plot = args.plot or args.programs / "results.svg"
    series = {c: [(r.path.name, r.isl[c], r.loom[c]) for r in rows if r.gain(c)] for c in ("generate", "accesses")}
    plot.write_text(scatter(series), encoding="utf-8")
    print(f"\nThe plot is {plot}.")
    if failed:
        print("polyloom gave no answer on:", *failed, file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
