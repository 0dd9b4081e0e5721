#!/usr/bin/env python3
"""Measures generation from Python beside islpy, from the text of a schedule to the text of its C code.

Run it in an environment that has both packages. Times are the best CPU time of several runs.
"""

import argparse
import re
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import islpy as isl

import polyloom

OWN_INPUTS = Path(__file__).resolve().parent.parent / "test/inputs/hard"


def from_tree(text: str) -> str:
    tree = isl.Schedule.read_from_str(isl.DEFAULT_CONTEXT, text)
    return str(isl.AstBuild.alloc(isl.DEFAULT_CONTEXT).node_from_schedule(tree).to_C_str())


def from_map(schedule: str, context: str, options: str) -> str:
    build = isl.AstBuild.from_context(isl.Set(context)).set_options(isl.UnionMap(options))
    return str(build.node_from_schedule_map(isl.UnionMap(schedule)).to_C_str())


def with_polyloom(text: str, validate: bool) -> str:
    return polyloom.generate(text, validate=validate).to_c()


def best_time(work: Callable[[], str], seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, default=[OWN_INPUTS], help="files, or folders of them")
    parser.add_argument("--seconds", type=float, default=0.02, help="how long to repeat each measurement")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", polyloom.InputWarning)

    paths = [p for given in arguments.inputs for p in [given, *sorted(given.rglob("*"))] if p.suffix in (".st", ".in")]
    gains: list[tuple[float, float]] = []
    print(f"{'input':40} {'islpy ms':>10} {'polyloom ms':>12} {'gain':>7} {'unvalidated':>12}")
    for path in paths:
        text = re.sub(r"(?m)^\s*#.*$", "", path.read_text(encoding="utf-8"))
        # islpy reads the three parts of a schedule map one by one.
        peer = partial(from_tree, text) if path.suffix == ".st" else partial(from_map, *re.findall(r"[^}]*\}", text))
        try:
            checked, plain = (best_time(partial(with_polyloom, text, v), arguments.seconds) for v in (True, False))
            theirs = best_time(peer, arguments.seconds)
        except (isl.Error, polyloom.Error, TypeError) as error:
            print(f"{path.name:40} left out: {type(error).__module__}: {str(error).splitlines()[0]}")
            continue
        gains.append((theirs / checked, theirs / plain))
        print(f"{path.name:40} {1e3 * theirs:10.2f} {1e3 * checked:12.3f} {gains[-1][0]:7.1f} {gains[-1][1]:12.1f}")
    means = [statistics.geometric_mean(column) for column in zip(*gains)]
    print(f"{f'geometric mean of {len(gains)}':64} {means[0]:7.1f} {means[1]:12.1f}")


if __name__ == "__main__":
    main()
