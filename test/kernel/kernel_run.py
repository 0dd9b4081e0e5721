#!/usr/bin/env python3
"""Compiles the code for kernels under ASan and UBSan, and runs it. Starts in the build folder.

KERNEL_SEEDS=FIRST:END chooses other random kernels.
"""

import os
import random
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from kernel_suite import BASE_FLAGS, Kernel, build, own_kernels, run

DRIVER = Path("polyloom").resolve()
# A prototype with a size of 0 breaks C's rule for array bounds before any of our code runs.
SANITIZE = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize=vla-bound", "-fno-sanitize-recover=all"]
SANITIZE += ["-DLOOM_MIN_PARALLEL_WORK=0"]  # threads start at the smallest sizes too
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
SKIPPED = 77


def sizes_around_tiles(kernel):
    tiles = {int(size) for size in re.findall(r"/(\d+)\)", kernel.section("schedule"))}
    largest = max(tiles)
    edges = sorted({0, 1, 2, 3, *(tile + step for tile in tiles for step in (-1, 0, 1)), 2 * largest + 1})
    names = [argument.name for argument in kernel.arguments if argument.is_size]
    rng = random.Random(0)
    cases = [[size] * len(names) for size in [*edges, 2 * largest + 35]]
    cases += [[rng.choice(edges) for _ in names] for _ in range(8)]
    most_steps = 17 if largest < 256 else 300
    return [[min(size, most_steps) if name == "steps" else size for name, size in zip(names, case)] for case in cases]


class RandomKernel:
    """Two statements with bodies of every kind, and plain C that searches each time for its instance."""

    LEVELS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/", "%"]]
    ARRAYS = {"I": True, "L": True, "F": False, "D": False}  # whether of integers
    BOUND = 20000  # on any element

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        head = f"void random{seed}(int n, float x, int I[99], long L[99], float F[99][99], double D[99][99])"
        maps = ["i, j", "j, i", "i + j, j", "-i, j + 1", "i, i - j", "2 * i, j", "i - n, 3 * j"]
        conditions = ["1", "j <= i", "i + j >= 1", "(i + 8) % 2 == 0"]
        self.statements = [(name, self.body(), rng.choice(maps), rng.choice(conditions)) for name in "ST"]
        domain = "; ".join(f"{s}[i, j] : -3 <= i, j < n and {c.replace('==', '=') if c != '1' else 'true'}" for s, _, _, c in self.statements)
        self.kernel = Kernel(
            f"function: {head}\nstatements:\n"
            + "".join(f'  {s}[i, j]: "{body}"\n' for s, body, _, _ in self.statements)
            + f'schedule:\n  domain: "[n] -> {{ {domain} }}"\n  child:\n'
            + f'    schedule: "[n] -> {{ {"; ".join(f"{s}[i, j] -> [{m}]" for s, _, m, _ in self.statements)} }}"\n'
            + '    child: {sequence: [{filter: "{ S[i, j] }"}, {filter: "{ T[i, j] }"}]}\n'
        )
        searches = "".join(
            f"for (long i = -3; i < n; i++) for (long j = -3; j < n; j++)\n"
            f"  if ({c} && a == {m.replace(',', ' && b ==')}) {{ {body} }}\n"
            for _, body, m, c in self.statements
        )
        self.plain = f"#include <math.h>\n{head} {{\nfor (int a = -15; a < 15; a++) for (int b = -15; b < 15; b++) {{\n{searches}}}}}\n"

    def subscript(self, usual):
        plain = self.rng.choice([usual] * 5 + ["i - j", "2 * j - n", f"-{usual}", "1"])
        forms = [f"({plain}) / 2", f"({plain}) / -3", f"({plain} - 1) % 3", f"({plain}) / 2 % -2", f"(i < j ? {plain} : 2)", f"{plain} + !j"]
        return f"[{self.rng.choice([plain] * 6 + forms)} + {self.rng.choice([40, 40, 41])}]"

    def element(self, array):
        return array + self.subscript("i") + ("" if self.ARRAYS[array] else self.subscript("j"))

    def expression(self, depth, level=0):
        """Its text, whether it is an integer, and a bound on its magnitude. It binds at least as tightly as level."""
        rng = self.rng
        kind = rng.choice(["leaf", "binary", "binary", "binary", "prefix", "call", "choice"]) if depth else "leaf"
        own = 8
        if kind == "leaf":
            array = rng.choice(list(self.ARRAYS))
            scalars = [(text, True, 16) for text in ["i", "j", "n", "7", "010", "0xb", "3L"]]
            scalars += [(text, False, 16) for text in ["x", ".1", "0.3f", "1e-1", "2."]]
            return rng.choice([rng.choice(scalars), (self.element(array), self.ARRAYS[array], self.BOUND)])
        if kind == "prefix":
            own, prefix = 7, rng.choice(["-", "+", "!", "(int)", "(long)", "(float)", "(double)"])
            text, is_integer, bound = self.expression(depth - 1, 7)
            result = f"{prefix} {text}", prefix in ("!", "(int)", "(long)") or (is_integer and prefix in "+-"), bound
        elif kind == "call":
            (a, _, x), (b, _, y) = self.expression(depth - 1), self.expression(depth - 1)
            f = rng.choice(["", "f"])
            calls = [f"sqrt{f}(fabs{f}({a}))", f"exp{f}(fmin{f}({a}, 0))", f"log{f}(fmax{f}({a}, 1))", f"pow{f}(2, fmin({a}, fmin({b}, 0)))"]
            result = rng.choice(calls), False, max(x, y, 1)
        elif kind == "choice":
            test, a, b = self.expression(depth - 1, 1), self.expression(depth - 1), self.expression(depth - 1)
            own, result = 0, (f"{test[0]} ? {a[0]} : {b[0]}", a[1] and b[1], max(a[2], b[2]))
        else:
            own = rng.choice([1, 2, 3, 4, 5, 5, 5, 6, 6, 6])
            symbol = rng.choice(self.LEVELS[own - 1])
            a, b = self.expression(depth - 1, own), self.expression(depth - 1, own + 1)
            if symbol in ("/", "%"):
                b = rng.choice([("3", True, 3), ("-7", True, 7)])
            bound = a[2] * b[2] if symbol == "*" else a[2] + b[2]
            if bound > 2**30 or (symbol == "%" and not a[1]):
                return self.expression(depth, level)
            result = f"{a[0]} {symbol} {b[0]}", own < 5 or (a[1] and b[1]), bound
        return (f"({result[0]})", *result[1:]) if own < level else result

    def body(self):
        assignments = []
        for _ in range(self.rng.randint(1, 2)):
            array = self.rng.choice(list(self.ARRAYS))
            value = self.expression(3)[0]
            operator = self.rng.choice(["=", "=", "+=", "-=", "*=", "/="])
            value = {"*=": f"({value}) > 1 ? 0.9 : -1", "/=": f"({value}) > 1 ? 2 : -1"}.get(operator, f"fmin(fmax({value}, -40), 40)")
            assignments.append(f"{self.element(array)} {operator} {value};")
        return " ".join(assignments)


class Run(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compare(self, kernels, variants, sizes_of):
        sources = {k.name: [plain, *(k.translate(DRIVER, *flags.split()) for flags in variants)] for k, plain in kernels}
        runner = build(self.folder, [k for k, _ in kernels], sources, SANITIZE)
        lines = [f"{k.name} 1 {' '.join(map(str, sizes))}\n" for k, _ in kernels for sizes in sizes_of(k)]
        self.assertEqual(len(run([runner], "".join(lines), **THREADS).splitlines()), len(lines))

    def program(self, text, main, *flags):
        """main is compiled apart, so that the generated file has to stand on its own."""
        (self.folder / "kernel.c").write_text(Kernel(text).translate(DRIVER, *flags))
        (self.folder / "main.c").write_text(f"#include <stdio.h>\n#include <stdlib.h>\n{main}\n")
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
        compiler = [*shlex.split(os.environ.get("CC", "cc")), *BASE_FLAGS, *strict, *SANITIZE]
        run([*compiler, self.folder / "kernel.c", self.folder / "main.c", "-lm", "-o", self.folder / "program"])
        return self.folder / "program"

    def test_benchmark_kernels(self):
        kernels = own_kernels()
        self.assertGreaterEqual(len(kernels), 12)
        variants = ["--target=c", "--target=openmp --isolate-full-tiles", "--target=c --tile=8 --unroll=2"]
        self.compare(kernels, variants, sizes_around_tiles)

    def test_random_kernels(self):
        kernels = [RandomKernel(seed) for seed in range(*map(int, os.environ.get("KERNEL_SEEDS", "0:30").split(":")))]
        self.compare([(k.kernel, k.plain) for k in kernels], ["--target=c --unroll=2", "--target=openmp"], lambda _: [[-3], [0], [5]])

    def test_every_kind_of_node(self):
        text = """
function: void nodes(int n, double A[n + 1][4], double Row[4], long Count[1])
statements:
  Load[i, j]: Row[j] = A[i][j];
  Use[i, j]: A[i + 1][j] += Row[3 - j] * j;
  Tick[]: Count[0] *= 2; Count[0] -= n;
  Never[]: Count[0] = 0;
schedule:
  domain: "[n] -> { Step[i] : 0 <= i < n; Never[] : false }"
  child:
    context: "[n] -> { : n < 20 }"
    child:
      schedule: "{ Step[i] -> [i]; Never[] -> [0] }"
      child:
        extension: "[n] -> { [i] -> Load[i, 0:3] : 0 <= i < n; [i] -> Tick[] : 0 <= i < n }"
        child:
          sequence:
          - filter: "{ Load[i, j]; Never[] }"
            child: {mark: "ends in \\\\"}
          - filter: "{ Step[i] }"
            child: {contraction: "{ Use[i, j] -> Step[i] }", expansion: "{ Step[i] -> Use[i, 0:3] }"}
          - filter: "{ Tick[] }"
            child: {guard: "[n] -> { : n > 2 }"}
"""
        plain = """void nodes(int n, double A[n + 1][4], double Row[4], long Count[1]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 4; j++) Row[j] = A[i][j];
    for (int j = 0; j < 4; j++) A[i + 1][j] += Row[3 - j] * j;
    if (n > 2) Count[0] = 2 * Count[0] - n;
  }
}
"""
        variants = ["--target=c", "--target=openmp --explain"]
        self.compare([(Kernel(text), plain)], variants, lambda _: [[0], [2], [19]])

    def test_a_wrong_result_is_noticed(self):
        kernel, plain = next(pair for pair in own_kernels() if pair[0].name == "syrk")
        with self.assertRaisesRegex(RuntimeError, "syrk 1 3 3: variant 1 differs"):
            self.compare([(kernel, plain.replace("j <= i", "j < i"))], ["--target=c"], lambda _: [[3, 3]])

    def test_names_are_not_captured(self):
        text = """
function: void min(long c0, int c1, int abort, int int64_t, int SIZE_MAX, int min_loops, int loom_max, double exp, int floord[], const int *max, float unused)
statements:
  c2[i, min]: floord[2 * i + min] = c1 + abort + int64_t + SIZE_MAX + min_loops + loom_max + sqrt(exp) + max[min] + i;
schedule:
  domain: "[c0] -> { c2[i, j] : 0 <= i < c0 and 0 <= j < 2 }"
  child: {schedule: "{ c2[i, j] -> [i, j] }", permutable: 1}
"""
        main = """void min(long, int, int, int, int, int, int, double, int *, const int *, float);
int main(void) {
  int out[6];
  min(3, 10, 20, 40, 80, 160, 320, 100, out, (int[]){1000, 2000}, 0);
  for (int i = 0; i < 6; i++) printf("%d ", out[i]);
}"""
        program = self.program(text, main, "--target=openmp", "--tile=2")
        self.assertEqual(run([program], **THREADS), "1640 2640 1641 2641 1642 2642 ")

    def test_extreme_arguments(self):
        text = """
function: void f(TYPE n, long A[8])
statements:
  S[i, j]: A[(j - 3 * n) / 2 + 4 * (i - n + 1)] = j - i;
schedule:
  domain: "[n] -> { S[i, j] : n - 1 <= i <= n and 3n <= j < 3n + 8 and (j - n) % 2 = 0 }"
  child: {schedule: "{ S[i, j] -> [i, j] }", permutable: 1}
"""
        main = """void f(TYPE, long *);
int main(int argc, char **argv) {
  long A[8];
  f((TYPE)atol(argv[argc - 1]), A);
  for (int i = 0; i < 8; i++) printf("%ld ", A[i]);
}"""
        for type, limit in [("int", 2**31), ("long", 2**54)]:
            program = self.program(text.replace("TYPE", type), main.replace("TYPE", type), "--target=openmp", "--tile=4")
            for n in [-limit, limit - 1]:
                expected = [3 * n + 2 * k - i for i in (n - 1, n) for k in range(4)]
                self.assertEqual(list(map(int, run([program, str(n)], **THREADS).split())), expected)
        self.assertEqual(subprocess.run([program, str(2**62)]).returncode, -signal.SIGABRT)


def is_default_build():
    """The code is the same in every build, and slow to compile."""
    return not re.search("-fsanitize|NUM_SMALL_BITS", os.environ.get("CFLAGS", "") + os.environ.get("CPPFLAGS", ""))


if __name__ == "__main__":
    if not is_default_build():
        sys.exit(SKIPPED)
    unittest.main()
