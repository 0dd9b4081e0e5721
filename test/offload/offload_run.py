#!/usr/bin/env python3
"""Runs the offload targets' code under ASan, with separate device memory. Starts in the build folder.

OFFLOAD_SEEDS=FIRST:END chooses other random kernels.
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kernel"))
from kernel_run import SKIPPED, RandomKernel, is_default_build
from kernel_suite import build, own_kernels, run
from plans import DRIVER, Kernel, RandomSections, planned_bytes, with_plain_c

HERE = Path(__file__).resolve().parent
SEEDS = range(*map(int, os.environ.get("OFFLOAD_SEEDS", "0:8").split(":")))
ENVIRONMENT = {
    "OMP_TARGET_OFFLOAD": "MANDATORY",
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "passive",
    "LIBOMPTARGET_INFO": "32",
    "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": "0",
    "ASAN_OPTIONS": "symbolize=0",
}
PAIR = "double A[n][m], const double B[n][m]"
# Each with the number of elements of one array that it touches, for n = 40 and m = 50.
SPARSE = [
    (with_plain_c("box", PAIR, ("3 <= i and i < 23 and 5 <= j and j < 15", "A[i][j] = B[i][j];")), 20 * 10),
    (with_plain_c("interior", PAIR, ("0 < i and i < n - 1 and 0 < j and j < m - 1", "A[i][j] = B[i][j];")), 38 * 48),
    (with_plain_c("rows", PAIR, ("i % 4 = 1", "A[i][j] = B[i][j];")), 10 * 50),
    (with_plain_c("column", PAIR, ("j = 2", "A[i][j] = B[i][j];")), 40),
]
DENSE = with_plain_c("dense", PAIR, ("0 <= i", "A[i][j] += B[i][j];"))
# Names that the directives and the locals use, and a long.
NAMES = with_plain_c("names", "long to_count0, double to[n][m], double min[n][m], int data[n]", ("0 < j", "to[i][j] = min[i][j] + data[i] + to_count0;"))


def bytes_moved(log):
    return [sum(map(int, re.findall(rf"Copying data from {way}.* Size=(\d+)", log))) for way in ("host", "device")]


def benchmark_sizes(kernel):
    names = [argument.name for argument in kernel.arguments if argument.is_size]
    tile = max(map(int, re.findall(r"/(\d+)\)", kernel.section("schedule"))))
    cases = [[size] * 3 for size in (0, 1, 3)] + [[0, 4, 5], [5, 4, 0], [min(tile, 64) + 3 + k for k in range(3)]]
    return [[min(size, 18) if name == "steps" else size for name, size in zip(names, case)] for case in cases]


class Offload:
    """One program holds all kernels, and some spoiled copies of them."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.benchmarks = own_kernels()
        cls.sections = [(case.kernel, case.plain) for case in map(RandomSections, SEEDS)]
        cls.bodies = [(case.kernel, case.plain) for case in map(RandomKernel, SEEDS[: len(SEEDS) // 2])]
        pairs = [*cls.benchmarks, *cls.sections, *cls.bodies, *(pair for pair, _ in SPARSE), DENSE, NAMES]
        kernels = [kernel for kernel, _ in pairs]
        sources = {kernel.name: [plain, kernel.translate(DRIVER, f"--target={cls.TARGET}")] for kernel, plain in pairs}
        for k, (name, pattern, replacement) in enumerate(cls.FAULTS):
            plain, code = sources[name]
            spoiled = re.sub(pattern, replacement, code)
            assert spoiled != code, pattern
            sources[f"fault{k}"] = [text.replace(name, f"fault{k}") for text in (plain, spoiled)]
            kernels.append(Kernel(next(kernel.text for kernel in kernels if kernel.name == name).replace(name, f"fault{k}")))
        sources["dense"][0] += cls.RUNTIME
        with mock.patch.dict(os.environ, CC=cls.COMPILER):
            cls.runner = build(cls.folder, kernels, sources, cls.FLAGS)

    def start(self, program, text=""):
        return subprocess.run([program], input=text, text=True, capture_output=True, env={**os.environ, **ENVIRONMENT})

    def compare(self, pairs, sizes_of):
        """Checks the results, and that the bytes moved are the plans'. Returns them."""
        cases = [(kernel, sizes) for kernel, _ in pairs for sizes in sizes_of(kernel)]
        done = self.start(self.runner, "".join(f"{kernel.name} 1 {' '.join(map(str, sizes))}\n" for kernel, sizes in cases))
        self.assertEqual((done.returncode, len(done.stdout.splitlines())), (0, len(cases)), re.sub(".*Copying data.*\n", "", done.stderr))
        self.assertEqual(bytes_moved(done.stderr), list(map(sum, zip(*(planned_bytes(*case) for case in cases)))))
        return bytes_moved(done.stderr)

    def test_benchmark_kernels(self):
        self.assertGreaterEqual(len(self.benchmarks), 12)
        self.compare(self.benchmarks, benchmark_sizes)

    def test_random_sections(self):
        self.compare(self.sections, lambda _: [[0, 0], [0, 3], [3, 0], [1, 1], [2, 5], [5, 2], [7, 7]])

    def test_random_bodies(self):
        self.compare(self.bodies, lambda _: [[-5], [-3], [0], [5]])

    def test_sparse_kernels_move_little(self):
        for pair, touched in SPARSE:
            for moved in self.compare([pair], lambda _: [[0, 0], [40, 50]]):
                self.assertTrue(8 * touched <= moved <= 1.1 * 8 * touched, (pair[0].name, moved))

    def test_small_sizes_and_awkward_names(self):
        self.compare([DENSE, NAMES, *(pair for pair, _ in SPARSE)], lambda _: [[0, 0, 1], [1, 1, 2], [2, 9, 3], [7, 8, 4], [4, 50, 5]])

    def test_wrong_clauses_are_caught(self):
        for k, fault in enumerate(self.FAULTS):
            done = self.start(self.runner, f"fault{k} 1 30 20\n")
            self.assertNotEqual(done.returncode, 0, fault)
            self.assertRegex(done.stderr, "differs from the reference|AddressSanitizer|present|ibomptarget (fatal )?error")

    def test_places(self):
        code = Kernel((HERE / "places.yaml").read_text()).translate(DRIVER, f"--target={self.TARGET}")
        (self.folder / "places.c").write_text(code)
        (self.folder / "main.c").write_text(f'#include "{HERE}/places.c"\n{self.RUNTIME}')
        strict = ["-Wall", "-Wextra", "-Werror"]
        run([self.COMPILER, *self.FLAGS, *strict, self.folder / "places.c", self.folder / "main.c", "-o", self.folder / "places"])
        done = self.start(self.folder / "places")
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)


SHORTENED = [
    ("dense", r"B\[0:B_count0\]", "B[0:B_count0 - 1]"),
    ("dense", r"A\[0:A_count0\]", "A[1:A_count0 - 1]"),
    ("box", r"#pragma .*update (to|device)\(B\[B_offset0 \+ .*", ""),
    ("box", r":A_count1\]", ":A_count1 - 1]"),
]


class OpenMP(Offload, unittest.TestCase):
    TARGET, COMPILER, RUNTIME = "openmp-target", "clang", ""
    FLAGS = ["-O0", "-fsanitize=address", "-fopenmp", f"-fopenmp-targets={platform.machine()}-pc-linux-gnu"]
    FAULTS = [*SHORTENED, ("dense", "tofrom:", "to:"), ("dense", "tofrom:", "from:"), ("dense", r"map\(to: B.*\)", "")]


class OpenACC(Offload, unittest.TestCase):
    TARGET, COMPILER, RUNTIME = "openacc", "gcc", f'#include "{HERE}/acc_runtime.c"\n'
    FLAGS = ["-O0", "-fsanitize=address", "-fopenacc", "-foffload=disable"]
    FAULTS = [*SHORTENED, ("dense", r"copy\(", "copyin("), ("dense", r"copy\(", "copyout("), ("dense", r"copyin\(B.*\)", "")]


class Host(unittest.TestCase):
    def test_places(self):
        code = Kernel((HERE / "places.yaml").read_text()).translate(DRIVER, "--target=c")
        with tempfile.TemporaryDirectory() as folder:
            run(["gcc", "-Wall", "-Wextra", "-Werror", HERE / "places.c", "-x", "c", "-", "-o", f"{folder}/places"], code)
            self.assertEqual(run([f"{folder}/places"]), "")


if __name__ == "__main__":
    if not is_default_build():
        sys.exit(SKIPPED)
    unittest.main()
