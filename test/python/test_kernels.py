"""Kernels, compiled and called on NumPy arrays."""

import inspect
import pickle
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

import polyloom
from polyloom import Kernel

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUICK = ["-O0"]
ROW_SUMS = """
function: void sums(int n, double y[n], const double A[n][n + 1])
statements:
  S[i, j]: y[i] += A[i][j];
schedule:
  domain: "[n] -> { S[i, j] : 0 <= i < n and 0 <= j <= n }"
  child:
    schedule: "{ S[i, j] -> [i, j] }"
"""
C_FILE = """
#include <stddef.h>
void shift(int n, double A[N], double *B) {
#pragma scop
  for (int i = 1; i < n; i++)
    A[i] = A[i - 1] + B[i];
#pragma endscop
}
"""


def numbers(*shape):
    return np.arange(np.prod(shape), dtype=float).reshape(shape)


def loop(prototype, body, domain="0 <= i < n", params="n", more=""):
    return Kernel.read(
        f'function: {prototype}\nstatements:\n  S[i]: "{body}"\n{more}\n'
        f'schedule:\n  domain: "[{params}] -> {{ S[i] : {domain} }}"\n  child:\n    schedule: "{{ S[i] -> [i] }}"\n'
    ).compile(flags=QUICK)


class Kernels(unittest.TestCase):
    def test_every_route_computes_the_same(self):
        kernel = Kernel.read(ROW_SUMS)
        tiled = kernel.schedule.replace(0, lambda band: band.tile(4, 4))
        routes = [kernel.optimize(), kernel.transform("interchange i j"), kernel.with_schedule(tiled)]
        for changed in [*routes, pickle.loads(pickle.dumps(routes[0]))]:
            f = changed.compile("openmp")
            for n in (0, 37):
                y, A = np.ones(n), numbers(n, n + 1)
                f(n, y, A)
                np.testing.assert_array_equal(y, 1 + A.sum(axis=1))

    def test_analysis(self):
        kernel = Kernel.read(ROW_SUMS)
        self.assertEqual(kernel.dependences("value").deltas(), polyloom.Set("[n] -> { S[0, 1] : n > 0 }"))
        self.assertTrue(kernel.dependences() > kernel.dependences("value") and kernel.writes < kernel.reads)
        self.assertRaisesRegex(polyloom.InvalidError, "writes y", kernel.transform, "reverse j")
        self.assertIn("__global__", kernel.optimize("cuda").to_source("cuda"))
        self.assertEqual(polyloom.picture(kernel, {"n": 2}).svg.count("class='dependence'"), 4)
        with self.assertRaises(polyloom.Error) as caught:
            Kernel.read(ROW_SUMS.replace("A[i][j]", "Z[i][j]"), file="k.yaml")
        self.assertEqual((caught.exception.file, caught.exception.line), ("k.yaml", 4))

    def test_arguments_are_checked(self):
        f = Kernel.read(ROW_SUMS).compile(flags=QUICK)
        self.assertEqual(str(inspect.signature(f)), "(n, y, A)")
        y, A = np.zeros(3), numbers(3, 4)
        frozen = np.frombuffer(bytes(24))
        for args, kind, cause in [
            ((3, y), TypeError, "'A'"),
            ((3.0, y, A), TypeError, "n must be an integer"),
            ((2**32 + 3, y, A), OverflowError, "does not fit"),
            ((3, [0.0] * 3, A), TypeError, "not list"),
            ((3, y.astype(np.float32), A), TypeError, "float64, not of float32"),
            ((3, y.astype(np.int64), A), TypeError, "not of int64"),
            ((3, y.astype(y.dtype.newbyteorder()), A), TypeError, "format"),
            ((4, y, A), ValueError, r"y must have the shape \(4,\), not \(3,\), for n = 4"),
            ((3, y, numbers(4, 3)), ValueError, "A must have the shape"),
            ((3, y, A.ravel()), ValueError, "2 dimensions"),
            ((3, y, np.asfortranarray(A)), ValueError, "contiguous"),
            ((3, np.zeros(6)[::2], A), ValueError, "contiguous"),
            ((3, np.frombuffer(bytearray(25), offset=1), A), ValueError, "aligned"),
            ((3, frozen, A), ValueError, "read-only"),
            ((3, A.ravel()[9:], A), ValueError, "y and A overlap"),
        ]:
            with self.subTest(cause):
                self.assertRaisesRegex(kind, cause, f, *args)
        self.assertFalse(y.any())
        both = np.ones(15)
        f(np.int16(3), A=both[3:].reshape(3, 4), y=both[:3])
        np.testing.assert_array_equal(both[:4], [5, 5, 5, 1])

    def test_open_sizes_and_keywords(self):
        f = loop("void f(int n, unsigned min, float in, float *A, float B[], float C[])", "A[2 * i + min] = in * B[i] + C[i];")
        A, B = np.zeros(6, np.float32), np.ones(3, np.float32)
        f(3, 1, 2, A, B, B)
        np.testing.assert_array_equal(A, [0, 3, 0, 3, 0, 3])
        self.assertRaisesRegex(ValueError, "outside A", f, 3, 2, 2, A, B, B)
        self.assertRaises(OverflowError, f, 3, -1, 2, A, B, B)

    def test_row_pointers_and_gathers(self):
        f = loop("void f(int n, double **R, int at[n], double B[])", "R[i][1] = B[at[i]];", more="arrays:\n  R[n][2]: host")
        R = np.zeros((2, 2))
        f(2, R, np.array([2, 0], np.int32), numbers(3) + 1)
        np.testing.assert_array_equal(R, [[0, 3], [0, 1]])

    def test_affine_subscripts_are_checked_beside_others(self):
        f = loop("void f(int n, double A[][2], int at[n], double B[])", "A[i][at[i]] = B[at[i]];")
        A, at, B = np.zeros((2, 2)), np.array([1, 0], np.int32), numbers(2) + 1
        self.assertRaisesRegex(ValueError, "outside A", f, 2, A[:1], at, B)
        self.assertRaisesRegex(ValueError, "outside B", f, 2, A, at, B[:0])
        f(2, A, at, B)
        np.testing.assert_array_equal(A, [[0, 2], [1, 0]])

    def test_a_string_is_no_list(self):
        self.assertRaisesRegex(TypeError, "flags must be a list", Kernel.read, C_FILE, flags="-DN=4")
        self.assertRaisesRegex(TypeError, "flags must be a list", Kernel.read(ROW_SUMS).compile, flags="-O2")
        self.assertRaisesRegex(TypeError, "iterators must be a list", polyloom.generate, "{ }", iterators="row")

    def test_assumptions_are_checked(self):
        text = ROW_SUMS.replace("  child:\n", '  child:\n   context: "[n] -> { : n mod 2 = 0 }"\n   child:\n')
        self.assertRaisesRegex(ValueError, "assumes", Kernel.read(text).compile(flags=QUICK), 1, numbers(1), numbers(1, 2))
        # Here the C code would abort.
        f = loop("void f(long n, long m, long A[1])", "A[0] += 1;", "3m <= i < 5n", "n, m")
        self.assertRaisesRegex(OverflowError, "overflow", f, 2**62, 2**62, np.zeros(1, int))

    def test_a_c_function(self):
        f = Kernel.read("void f(int n, int m, int *A) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i * m + j] = i; }")
        A = np.zeros((2, 3), np.int32)
        f.compile(flags=QUICK)(2, 3, A)
        np.testing.assert_array_equal(A, [[0, 0, 0], [1, 1, 1]])

    def test_a_c_file(self):
        try:
            kernel = Kernel.read(C_FILE, flags=["-DN=4"])
        except polyloom.Error as error:
            if "without libclang" not in str(error):
                raise
            self.skipTest(str(error))
        A = np.zeros(4)
        kernel.optimize().compile(flags=QUICK)(n=4, A=A, B=np.ones(4))
        np.testing.assert_array_equal(A, [0, 1, 2, 3])
        self.assertRaisesRegex(polyloom.Error, "N", Kernel.read, C_FILE)

    def test_a_compiler_that_fails(self):
        kernel = Kernel.read(ROW_SUMS)
        self.assertRaises(polyloom.CompileError, kernel.compile, compiler="no-such-compiler")
        self.assertRaisesRegex(polyloom.CompileError, "no-such-flag", kernel.compile, flags=["--no-such-flag"])

    def test_the_autotuner(self):
        with tempfile.TemporaryDirectory() as folder:
            best = Path(folder, "best.yaml")
            command = [sys.executable, EXAMPLES / "autotune.py", "--size=20", "--tiles=4,8", "--trials=2", "-o", best]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            self.assertIn("100%", done.stderr)
            self.assertRegex(done.stdout, "fastest")
            self.assertEqual(Kernel.read(best).writes, Kernel.read(EXAMPLES / "gemm.yaml").writes)
