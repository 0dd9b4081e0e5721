#!/usr/bin/env python3
"""Counts the global loads of each instance, and the 32-byte sectors of each access of a warp.

Runs polyloom's CUDA and the hand-written versions on the tests' stand-in for CUDA, and checks
their results against the target c. Fails if a figure is over 1.25 times that of the hand version.
"""

import argparse
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent))
from kernel_suite import Kernel, run

NVCC = HERE.parents[1] / "test/gpu/on_cpu/nvcc"
WATCHED = ["-O0", "-fsanitize=kernel-address", "--param=asan-instrumentation-with-call-threshold=0", "--param=asan-stack=0", "--param=asan-globals=0"]
LIMIT = 1.25
# The sizes, and the instances that they give.
CASES: dict[str, tuple[dict[str, int], int]] = {
    "sgemm": ({"n": 256}, 256**3),
    "syrk": ({"n": 256, "m": 64}, 256 * 257 // 2 * 64),
    "conv": ({"b": 4, "c": 32, "n": 16}, 4 * 32 * 32 * 16 * 16 * 9),
    "jacobi": ({"steps": 1, "n": 256}, 2 * 254**2),
    "heat": ({"steps": 1, "n": 64}, 2 * 62**3),
    "lu": ({"n": 128}, sum(k + k * k for k in range(128))),
    "power": ({"steps": 1, "n": 512}, 2 * 512 * 514),
    "symmetrize": ({"steps": 1, "n": 256}, 2 * 256**2),
}


def main_program(kernel: Kernel, sizes: dict[str, int]) -> str:
    arrays = [argument for argument in kernel.arguments if argument.extents]
    types = ", ".join("void *" if argument.extents else argument.type for argument in kernel.arguments)
    lines = ["#include <math.h>", "#include <stdlib.h>", f"void {kernel.name}({types}), reference({types});", "int main(void) {"]
    lines += [f"const int {name} = {value};" for name, value in sizes.items()]
    each = {array.name: f"for (int e = 0; e < ({') * ('.join(array.extents)}); e++)" for array in arrays}
    for array in arrays:
        name, size = array.name, f"sizeof({array.type}[{']['.join(array.extents)}])"
        lines.append(f"{array.type} *{name} = malloc({size}), *{name}_wanted = malloc({size});")
        lines.append(f"{each[name]} {name}[e] = {name}_wanted[e] = drand48();")
    for function, suffix in [(kernel.name, ""), ("reference", "_wanted")]:
        lines.append(f"{function}({', '.join(a.name + suffix * bool(a.extents) for a in kernel.arguments)});")
    for array in arrays:
        name, tolerance = array.name, 1e-4 if array.type == "float" else 1e-11
        lines.append(f"{each[name]} if (!(fabs({name}[e] - {name}_wanted[e]) <= {tolerance} * fabs({name}_wanted[e]))) return 1;")
    return "\n".join([*lines, "}", ""])


def measure(folder: Path, source: Path, instances: int) -> tuple[float, float]:
    run([NVCC, *WATCHED, "-c", source, "-o", folder / "watched.o"])
    run(["g++", "-pthread", *(folder / f"{name}.o" for name in ("watch", "main", "plain", "watched")), "-o", folder / "run"])
    loads, accesses, sectors = map(int, run([folder / "run"]).split())
    return loads / instances, sectors / accesses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=lambda path: Path(path).resolve())
    parser.add_argument("kernels", nargs="*", default=list(CASES))
    arguments = parser.parse_args()
    worst = 0.0
    print("| Kernel | Loads for each instance | By hand | Sectors for each access | By hand |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run([NVCC, "-O1", "-c", HERE / "watch.cc", "-o", folder / "watch.o"])
        for name in arguments.kernels:
            kernel, (sizes, instances) = Kernel((HERE / "kernels" / f"{name}.yaml").read_text()), CASES[name]
            run(["gcc", "-c", "-xc", "-", "-o", folder / "main.o"], main_program(kernel, sizes))
            run(["gcc", "-O1", f"-D{name}=reference", "-c", "-xc", "-", "-o", folder / "plain.o"], kernel.translate(arguments.driver, "--target=c"))
            (folder / "own.cu").write_text(kernel.translate(arguments.driver, "--target=cuda", "--optimize", "--reassociate"))
            own, hand = (measure(folder, source, instances) for source in (folder / "own.cu", HERE / "hand" / f"{name}.cu"))
            print(f"| {name} | {own[0]:.4f} | {hand[0]:.4f} | {own[1]:.2f} | {hand[1]:.2f} |", flush=True)
            worst = max(worst, own[0] / hand[0], own[1] / hand[1])
    print(f"At worst {worst:.2f} times the hand version.")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
