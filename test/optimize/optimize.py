#!/usr/bin/env python3
"""--optimize: what it chooses, what it says, and that the bits stay. Starts in the build folder.

OPTIMIZE_SEEDS=FIRST:END chooses other random programs.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "test" / folder) for folder in ("front", "kernel")]
from kernel_run import DRIVER, SKIPPED, is_default_build
from random_nests import SMALL_MACHINE, Nests
from random_program import Region, check

PROGRAMS = ROOT / "bench" / "programs"
GEMM = ROOT / "bench" / "kernels" / "gemm.yaml"
KEPT = "the order stays as it was"


def call(*arguments, text=None):
    return subprocess.run([DRIVER, *arguments], input=text, capture_output=True, text=True)


def code_of(path, *flags):
    done = call("--target=c", "--optimize", "--explain", *flags, path)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def seeds(usual):
    return range(*map(int, os.environ.get("OPTIMIZE_SEEDS", usual).split(":")))


class Choices(unittest.TestCase):
    NOTES = {
        "matmul": ["blocks of 4 x 16 sums", "j is the vector loop", "B is packed"],
        "blur": ["x is the vector loop", "4 iterations of y run side by side"],
        "sharpen": ["the borders of x are split off"],
        "wave": ["t is cut into time tiles"],
        "convolution": ["f is the vector loop", "weight is packed"],
        "cholesky": ["blocks of 4 x 16 sums", "A is packed"],
        "embedding": ["sum is expanded", "j is the vector loop"],
        "floyd-warshall": ["to is split", "to is the vector loop"],
        "gauss-seidel": ["waits for another through u", "8 iterations of i run side by side within j"],
        "jacobi-2d": ["t is cut into time tiles", "i is skewed"],
        "n-body": ["since it calls sqrt"],
        "pooling": ["the borders of x are split off"],
        "recursive-filter": ["s1 is expanded", "y is moved outward"],
        "rna-folding": ["j is the vector loop"],
    }

    def test_each_kind_of_nest_gets_its_steps(self):
        for name, notes in self.NOTES.items():
            code = code_of(PROGRAMS / f"{name}.c")
            for note in notes:
                self.assertIn(note, code, name)

    def test_what_is_good_stays(self):
        text = "void f(int n, float A[n][n]) {\n#pragma scop\nfor (int y = 0; y < n; y++) for (int x = 0; x < n; x++) A[y][x] *= 2;\n#pragma endscop\n}\n"
        code = call("--target=c", "--optimize", "--explain", text=text).stdout
        self.assertEqual(re.findall(r"\(line \d+\): (.*)", code), ["x is the vector loop"])

    def test_threads_get_a_wavefront(self):
        code = code_of(PROGRAMS / "jacobi-2d.c", "--target=openmp")
        self.assertIn("the tiles of t and i run as a wavefront", code)
        self.assertIn("#pragma omp parallel for", code)

    def test_sizes_follow_the_machine(self):
        self.assertIn("blocks of 4 x 16 sums stay in registers for 256 steps", code_of(GEMM))
        self.assertIn("blocks of 2 x 8 sums stay in registers for 128 steps", code_of(GEMM, "--caches=8K", "--vectors=16,16"))

    def test_the_choice_can_be_printed_and_read_back(self):
        printed = call("--target=c", "--optimize", "--to-kernel", GEMM).stdout
        self.assertEqual(call("--target=c", text=printed).stdout, call("--target=c", "--optimize", GEMM).stdout)

    def test_a_spent_budget_keeps_the_order(self):
        for steps in (2**k for k in range(8, 24)):
            done = call("--target=c", "--optimize", "--explain", f"--max-steps={steps}", PROGRAMS / "lu.c")
            if f"{KEPT}: the optimizer has spent its budget" in done.stdout:
                self.assertNotIn("A_block", done.stdout)
                return
        self.fail("no budget lets the code be written, but not optimized")

    def test_a_temporary_does_not_outgrow_the_data(self):
        for size in ("n", "100000"):
            text = (f"void f(int n, int p, double x[restrict], double out[restrict]) {{\n#pragma scop\n"
                    f"for (int i = 0; i < {size}; i++) for (int j = 0; j < {size}; j++) {{ double s = 0; "
                    "for (int k = 0; k < p; k++) s += x[i + k] * x[j + k]; out[0] = out[0] / 2 + s; }\n#pragma endscop\n}\n")
            code = call("--target=openmp", "--optimize", "--explain", text=text).stdout
            self.assertIn(f"{KEPT}: 's' would need more memory than the arrays", code)

    def test_wrong_flags(self):
        for flags, message in [
            (["--optimize"], "--optimize needs --target"),
            (["--target=c", "--caches=1K"], "need --optimize"),
            (["--target=c", "--optimize", "--caches=1K,2K,3K"], "at most two numbers"),
            (["--target=c", "--optimize", "--vectors=1"], "the bytes of a vector must be from 8 to 256, and not 1"),
        ]:
            done = call(*flags, GEMM)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)


class Bits(unittest.TestCase):
    def agree(self, regions, target):
        for start in range(0, len(regions), 20):
            check(regions[start : start + 20], [f"--target={target}", *SMALL_MACHINE])

    def test_regular_nests(self):
        self.agree([Nests(seed) for seed in seeds("0:12")], "c")

    def test_regular_nests_on_threads(self):
        self.agree([Nests(1000 + seed) for seed in seeds("0:12")], "openmp")

    def test_blocks_inside_skewed_time_tiles(self):
        plane = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)"
        body = (f"for (int t = 0; t < p; t++) {{ for (int k = 0; k < 9; k++) {plane} "
                "B[i + 1][j + 4] += (A[i][j] + A[i + 2][j + 1]) * C[k][j] / 128; "
                f"{plane} A[i + 1][j] = B[i + 1][j + 4] / 2; }}")
        self.assertFalse(check([Nests(0, body)], ["--target=c", *SMALL_MACHINE, "--vectors=16,64"]))

    def test_any_program_on_threads(self):
        self.agree([Region(2000 + seed) for seed in seeds("0:10")], "openmp")

    def test_reassociated_sums_stay_within_rounding(self):
        source = """
#include <stdio.h>
static double A[37][41], x[41], y[37], total;
int main(void) {
    for (int i = 0; i < 37 * 41; i++) A[i / 41][i % 41] = 1.0 / (1 + i % 13), x[i % 41] = 0.1 * (i % 7);
#pragma scop
    for (int j = 0; j < 41; j++) for (int i = 0; i < 37; i++) { y[i] += A[i][j] * x[j]; total += A[i][j]; }
#pragma endscop
    for (int i = 0; i < 37; i++) printf("%.17g %.17g\\n", y[i], total);
}"""
        self.within_rounding(source, 74)

    def test_reassociated_nests_stay_within_rounding(self):
        regions = [Nests(seed, Nests(3000 + seed).product()) for seed in seeds("0:8")]
        calls = "".join(f"fill(); run{region.seed}(5, 6, 2, 9, 0); show();\n" for region in regions)
        source = f"""
#include <math.h>
#include <stdio.h>
#define SIDE 64
static double reals[3][SIDE * SIDE];
static float singles[SIDE * SIDE];
static int integers[1][SIDE];
static void fill(void) {{ for (int k = 0; k < 3 * SIDE * SIDE; k++) reals[k % 3][k / 3] = singles[k / 3] = 1 + 1.0f / (1 + k % 13); }}
static void show(void) {{ for (int k = 0; k < SIDE * SIDE; k++) printf("%.17g ", reals[2][k]); }}
{"".join(region.text for region in regions)}
int main(void) {{ {calls} }}"""
        self.within_rounding(source, 64 * 64 * len(regions), *SMALL_MACHINE[1:])

    def within_rounding(self, source, n_results, *flags):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sums.c")
            path.write_text(source)
            done = call("--target=openmp", "--optimize", "--reassociate", *flags, path)
            self.assertEqual(done.returncode, 0, done.stderr)
            results = []
            for text in (source, done.stdout):
                path.write_text(text)
                subprocess.run(["gcc", "-O1", "-fopenmp", "-DLOOM_MIN_PARALLEL_WORK=0", path, "-o", path.with_suffix(""), "-lm"], check=True)
                threads = {**os.environ, "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
                results.append([float(word) for word in subprocess.check_output([path.with_suffix("")], env=threads).split()])
        self.assertEqual(len(results[1]), n_results)
        for expected, found in zip(*results):
            self.assertAlmostEqual(found, expected, delta=1e-12 * max(1, abs(expected)))


if __name__ == "__main__":
    if not is_default_build() or "without libclang" in call("--target=c", text="#pragma scop\n#pragma endscop\n").stderr:
        print("skipped: this needs the default build, with libclang")
        sys.exit(SKIPPED)
    unittest.main()
