#!/usr/bin/env python3
"""Searches the tile sizes of gemm.yaml, and keeps the fastest kernel. Needs NumPy and tqdm."""

import argparse
import itertools
import random
import timeit
from pathlib import Path

import numpy as np
from tqdm import tqdm

import polyloom


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=600, help="of the matrices")
    parser.add_argument("--tiles", default="8,32,128,512", help="the sizes to combine")
    parser.add_argument("--trials", type=int, default=24, help="how many combinations to try")
    parser.add_argument("--target", choices=["c", "openmp"], default="c")
    parser.add_argument("-o", "--output", type=Path, default=Path("tuned.yaml"), help="the kernel file to write")
    arguments = parser.parse_args()

    n = arguments.size
    A, B = np.random.default_rng(0).random((2, n, n))
    plain = polyloom.Kernel.read(Path(__file__).with_name("gemm.yaml"))

    def measure(kernel: polyloom.Kernel) -> tuple[float, bytes]:
        """The best time, and the result."""
        gemm, C = kernel.compile(arguments.target), np.zeros((n, n))
        return min(timeit.repeat(lambda: gemm(n, n, 1.0, C, A, B), number=1, repeat=3)), C.tobytes()

    plain_seconds, expected = measure(plain)
    best, best_seconds, best_script = plain, plain_seconds, "no tiles"
    candidates = list(itertools.product(arguments.tiles.split(","), repeat=3))
    random.Random(0).shuffle(candidates)
    progress = tqdm(candidates[: arguments.trials], unit="kernel")
    for sizes in progress:
        script = f"tile i k j by {' '.join(sizes)}"
        kernel = plain.transform(script)
        seconds, result = measure(kernel)
        if result != expected:
            raise SystemExit(f"'{script}' has changed the result")
        if seconds < best_seconds:
            best, best_seconds, best_script = kernel, seconds, script
        progress.set_postfix_str(f"best {1e3 * best_seconds:.1f} ms")

    arguments.output.write_text(str(best), encoding="utf-8")
    print(f"The fastest is '{best_script}': {1e3 * best_seconds:.1f} ms, against {1e3 * plain_seconds:.1f} ms.")
    print(f"It is in {arguments.output}.")


if __name__ == "__main__":
    main()
