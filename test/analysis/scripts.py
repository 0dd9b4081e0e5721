#!/usr/bin/env python3
"""Scripts of transformations: the order that each step gives, its messages, and random ones on random C.

Starts in the build folder. SCRIPT_SEEDS=FIRST:END chooses other random programs.
"""

import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("front", "kernel")]
from kernel_run import DRIVER, SANITIZE, SKIPPED, THREADS, is_default_build, run
from random_program import Region, check, program

N = 5
PAIRS = list(itertools.product(range(N), repeat=2))


def kernel(statements, members, head="int n, double A[n][n], double B[n][n], double V[n], double s[1], int count[1]"):
    bodies = "".join(f'  {name}[i, j]: "{body}"\n' for name, body in statements.items())
    domain = "; ".join(f"{name}[i, j] : 0 <= i, j < n" for name in statements)
    band = "; ".join(f"{name}[i, j] -> [{times}]" for name, times in zip(statements, members))
    return f'function: void f({head})\nstatements:\n{bodies}schedule:\n  domain: "[n] -> {{ {domain} }}"\n  child: {{schedule: "{{ {band} }}"}}\n'


FUSED, SIBLINGS, APART = ["i, j, 0", "i, j, 1"], ["i, 0, j", "i, 1, j"], ["0, i, j", "1, i, j"]
FREE = {"S": "A[i][j] = 1", "T": "B[i][j] = 2"}


def call(text, *flags):
    return subprocess.run([DRIVER, *flags], input=text, capture_output=True, text=True)


def code_of(text, script, target="c"):
    done = call(text, f"--target={target}", f"--transform={script}")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


class Steps(unittest.TestCase):
    # The time of the instance (i, j) of the first or the second statement.
    ORDERS = [
        (FUSED, "interchange i j", lambda s, i, j: (j, i, s)),
        (FUSED, "tile i j by 2 3", lambda s, i, j: (i // 2, j // 3, i, j, s)),
        (FUSED, "tile(j, i, 2)  # as a call", lambda s, i, j: (j // 2, i // 2, i, j, s)),
        (FUSED, "tile j 4\ntile j 2; interchange i j_tile2", lambda s, i, j: (j // 2, j // 4, i, j, s)),
        (FUSED, "skew j by 2 * i; interchange i j", lambda s, i, j: (j + 2 * i, i, s)),
        (FUSED, "shift j by -1 only T", lambda s, i, j: (i, j - s, s)),
        (FUSED, "shift i by n - 2 only S", lambda s, i, j: (i + (N - 2) * (1 - s), j, s)),
        (FUSED, "reverse j", lambda s, i, j: (i, -j, s)),
        (FUSED, "distribute j; reverse T.j", lambda s, i, j: (i, s, -j if s else j)),
        (FUSED, "distribute j after S; distribute i", lambda s, i, j: (s, i, j)),
        (FUSED, "peel i first 2; reverse i", lambda s, i, j: (i >= 2, i if i < 2 else -i, j, s)),
        (FUSED, "peel j last; reverse j", lambda s, i, j: (i, j == N - 1, -j, s)),
        (FUSED, "unroll j by 2", lambda s, i, j: (i, j, s)),
        (FUSED, "tile j 2; unroll j", lambda s, i, j: (i, j, s)),
        (FUSED, "unroll-and-jam i by 2", lambda s, i, j: (i // 2, j, i, s)),
        (SIBLINGS, "interchange S.i j", lambda s, i, j: (s, i, j) if s else (s, j, i)),
        (SIBLINGS, "tile T.i j 2", lambda s, i, j: (s, i // 2, j // 2, i, j) if s else (s, i, j)),
        (SIBLINGS, "tile i j 2", lambda s, i, j: (s, i // 2, j // 2, i, j)),
        (APART, "fuse S.i T.i", lambda s, i, j: (i, s, j)),
        (APART, "shift T.i by 1; fuse S.i T.i; fuse S.j T.j", lambda s, i, j: (i + s, j, s)),
        (APART, "interchange T.i j", lambda s, i, j: (s, j, i) if s else (s, i, j)),
    ]

    def test_each_step_gives_its_order(self):
        units, calls = [], []
        for number, (members, script, _) in enumerate(self.ORDERS):
            code = re.sub(r"\bf(?=_loops|\()", f"f{number}", code_of(kernel(FREE, members), script))
            units.append(re.sub(r"([AB])\[(.*)\]\[(.*)\] = \d;", r'''printf("%d %d %d,", '\1' - 'A', (int)(\2), (int)(\3));''', code))
            calls.append(f'f{number}({N}, 0, 0, 0, 0, 0); puts("");')
        with tempfile.TemporaryDirectory() as folder:
            source = f"#include <stdio.h>\n{''.join(units)}int main(void) {{ {' '.join(calls)} }}"
            run(["cc", "-w", "-x", "c", "-", "-o", f"{folder}/orders"], source)
            lines = run([f"{folder}/orders"]).splitlines()
        for (_, script, time), line in zip(self.ORDERS, lines, strict=True):
            expected = sorted(((s, i, j) for s in range(2) for i, j in PAIRS), key=lambda instance: time(*instance))
            self.assertEqual([tuple(map(int, item.split())) for item in line.split(",")[:-1]], expected, script)

    def test_full_strips_have_no_tests(self):
        code = code_of(kernel({"S": "A[i][j] = 1"}, ["i, j"]), "unroll-and-jam i by 3")
        self.assertRegex(code, r"for \(.*\) \{\n( *A\[3 \* c0( \+ \d)?\]\[c\d\] = 1;\n){3} *\}")

    def test_names_outlast_a_printed_kernel(self):
        first = call(kernel(FREE, FUSED), "--to-kernel", "--transform=skew j by i; tile i j 4; parallel i_tile").stdout
        self.assertEqual(code_of(first, "interchange i j", "openmp"), code_of(kernel(FREE, FUSED), "skew j by i; tile i j 4; parallel i_tile; interchange i j", "openmp"))
        self.assertIn("S[i_tile, j_tile, i, j]", call(first, "--target=c", "--transform=reverse x").stderr)

    def test_a_script_in_the_file(self):
        text = kernel(FREE, FUSED) + "transform: |\n  interchange i j\n  reverse k\n"
        self.assertRegex(call(text, "--target=c").stderr, "^<stdin>:10:11: there is no loop 'k'")
        self.assertEqual(call(text.replace("reverse k", ""), "--target=c").stdout, code_of(kernel(FREE, FUSED), "interchange i j"))

    def test_a_whole_tree(self):
        text = kernel({"S": "V[i] = V[i] / 2 + A[i][j]"}, ["i, j"])
        with tempfile.NamedTemporaryFile("w", suffix=".st") as tree:
            for members, status in [("j, i", 0), ("i, -j", 1)]:
                Path(tree.name).write_text(kernel({"S": ""}, [members]).split("schedule:\n")[1])
                done = call(text, "--target=c", f"--schedule={tree.name}")
                self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn("the new schedule would reverse a dependence: S[0, 0] writes V[0] and S[0, 1] writes it", done.stderr)
        self.assertIn("cannot read", call(text, "--target=c", f"--schedule={tree.name}").stderr)


class Messages(unittest.TestCase):
    WAVE = kernel({"S": "A[i][j] = i > 0 && j < n - 1 ? A[i - 1][j + 1] : 0"}, ["i, j"])
    SUM = kernel({"S": "s[0] += A[i][j]"}, ["i, j"])
    REFUSALS = [
        (WAVE, "interchange i j", r"1:1: interchange would reverse a dependence: S\[0, 1\] writes A\[0\]\[1\] and S\[1, 0\] reads it, with n = 2"),
        (WAVE, "reverse j;\n tile i j 4; reverse j_tile", r"2:14: reverse would reverse a dependence: S\["),
        (WAVE, "parallel i", r"1:1: parallel would let iterations of 'i' overtake each other: S\[0, 1\] writes"),
        (WAVE, "simd j; skew i by j", r"1:9: skew would "),
        (SUM, "parallel i", "the step 'reassociate' allows that"),
        (kernel({"S": "V[j] = A[i][j]", "T": "B[i][j] = V[j]"}, FUSED), "distribute j; distribute i", r"1:15: distribute would reverse a dependence: T\[0, 0\] reads V\[0\] and S\[1, 0\] writes"),
        (kernel(FREE, APART), "reverse i", "1:9: 2 loops are called 'i'; say which, as in S.i or T.i"),
        (kernel(FREE, APART), "reverse U.i", r"1:9: there is no statement 'U' among S\[i, j\], T\[i, j\]"),
        (kernel(FREE, APART), "interchange S.i k", "1:17: there is no loop 'k' in that nest"),
        (kernel(FREE, APART), "fuse S.j T.j", "1:1: the two loops do not have the same loops around them"),
        (kernel({**FREE, "U": "V[i] = 0"}, [*APART, "2, i, j"]), "fuse S.i U.i", "the statement 'T' stands between"),
        (kernel({"S": "s[0] = A[i][j]", "T": "B[i][j] = s[0]"}, ["i, 0, j", "i, 1, j"]), "interchange T.i j", "1:1: interchange would reverse a dependence"),
        (SUM, "unroll j", "no constant bounds the length of the loop 'j'"),
        (kernel(FREE, FUSED), "unroll j 2; interchange j j_unrolled", "1:13: interchange would leave an unrolled loop around 'T' with no constant"),
        (SUM, "tile i i 4", "1:8: the loop 'i' is named twice"),
        (SUM, "tile i 4 4", "1:10: there are more sizes than loops"),
        (SUM, "tile i 0", "1:8: expected a size from 1"),
        (SUM, "tile i 99999999999999999999", "1:8: expected a size from 1"),
        (SUM, "skew i by i", "1:11: a loop cannot move by its own value"),
        (SUM, "shift i by x", "1:12: 'x' is neither a loop around the statement 'S' nor an integer parameter"),
        (SUM, "peel i first 65", "at most 64 iterations"),
        (SUM, "swap i j", "1:1: expected interchange, tile"),
        (SUM, "reverse", "expected a loop such as i or S.i, found the end"),
    ]

    def test_refusals(self):
        for text, script, pattern in self.REFUSALS:
            done = call(text, "--target=openmp", f"--transform={script}")
            self.assertEqual((done.returncode, done.stdout), (1, ""), script)
            self.assertRegex(done.stderr, pattern)

    def test_a_step_that_does_nothing_says_so(self):
        idle = ["interchange i i", "tile i 1", "shift i by 0", "skew j by i - i", "fuse i i", "distribute i", "distribute j after T",
                "unroll j by 1", "unroll-and-jam i by 1", "simd j; simd j", "simd i; parallel j", "peel i; reverse i_first", "parallel i"]
        for script in idle:
            done = call(kernel(FREE, FUSED), "--target=c", f"--transform={script}")
            verb = script.split("; ")[-1].split()[0]
            self.assertRegex(done.stderr, rf"^--transform:1:\d+: warning: {verb} does nothing here: .*\n$", script)
            self.assertEqual(done.returncode, 0)

    def warnings(self, statements, members):
        done = call(kernel(statements, members), "--target=c")
        self.assertEqual(done.returncode, 0, done.stderr)
        return re.findall("<stdin>:3:3: warning: (.*)", done.stderr)

    def test_accesses_out_of_bounds(self):
        outside = "an access is outside the array "
        self.assertEqual(self.warnings({"S": "A[i][j + 1] = V[i - 1]"}, ["i, j"]),
                         [outside + "'A': S[0, 7] writes A[0][8], with n = 8", outside + "'V': S[0, 0] reads V[-1], with n = 8"])
        self.assertEqual(len(self.warnings({"S": "A[i][j] = V[2 * i]"}, ["i, j"])), 1)
        # Each of these is right in some calls.
        for value in ["i > 0 ? V[i - 1] : 0", "s[0] > 0 ? V[i - 1] : 0", "s[i]", "V[count[0]]"]:
            self.assertEqual(self.warnings({"S": f"A[i][j] = {value}"}, ["i, j"]), [], value)

    def test_unordered_conflicts(self):
        (warning,) = self.warnings({"S": "V[i] = A[i][j]"}, ["i"])
        self.assertRegex(warning, r"leaves two conflicting instances in no order: S\[0, (.)\] writes V\[0\] and S\[0, (?!\1).\] writes it, with n = 2")
        self.assertEqual(len(self.warnings({"S": "A[i][j] = 0", "T": "B[i][j] = A[i][j]"}, ["i, j", "i, j"])), 1)
        for body in ["A[i][j] += V[i]", "count[0] += i"]:
            self.assertEqual(self.warnings({"S": body}, ["i"]), [], body)


class Threads(unittest.TestCase):
    SOURCE = r"""
#include <stdio.h>
static double A[40][40], B[40][40], row[40];
int main(void)
{
    int n = 37, histogram[8] = {0}, most = 0;
    long total = 0;
    double last = 0, sum = 0;
    for (int k = 0; k < 1600; k++)
        A[k / 40][k % 40] = k % 13;
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            row[j] = A[i][j] + A[j][i];
        for (int j = 0; j < n; j++) {
            last = row[n - 1 - j];
            B[i][j] = last * last;
        }
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const int value = (int)B[i][j];
            total += value;
            histogram[value % 8]++;
            if (value > most)
                most = value;
        }
    for (int i = 0; i < n; i++)
        sum += B[i][i];
#pragma endscop
    printf("%g %g %g %ld %d %d %g %g\n", row[3], last, B[5][7], total, histogram[1], most, sum, row[39]);
}
"""

    def test_private_data_and_reductions(self):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "source.c")
            source.write_text(self.SOURCE)
            versions = [self.SOURCE, *(run([DRIVER, "--target=openmp", *flags, source]) for flags in ([], ["--reassociate"]))]
            outputs = set()
            for code in versions:
                run(["cc", "-fopenmp", "-Wall", "-Wextra", "-Wno-unknown-pragmas", "-Werror", *SANITIZE, "-x", "c", "-", "-o", f"{folder}/program"], code)
                outputs.add(run([f"{folder}/program"], **THREADS))
        self.assertEqual(len(outputs), 1, outputs)
        clauses = [[sorted(re.findall(r"reduction\((.*?)\)", line)) for line in re.findall("#pragma omp parallel.*", code)] for code in versions[1:]]
        integers = ["+: histogram[0:8]", "+: total[0:1]", "max: most[0:1]"]
        self.assertEqual([own[0] for own in clauses], [[], []])
        self.assertEqual([list(filter(None, own)) for own in clauses], [[integers], [integers, ["+: sum[0:1]"]]])

    # The macros have names that generated code might use.
    CORNERS = r"""
#include <stdio.h>
#include <stdlib.h>
#define count 40
#define each 2
static int X[count][count];
static void f(int n, int m, int wanted, int histogram[restrict 8], int sums[restrict 64], int *restrict row)
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            row[j] = X[i][j];
        for (int j = 0; j < m; j++)
            X[i][j] = row[m - 1 - j] * each;
        if (wanted > 0)
            histogram[X[i][0] & 7]++;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            sums[j] += X[i][j];
#pragma endscop
}
int main(void)
{
    int histogram[8] = {0}, row[5], *volatile sums = calloc(5, sizeof *sums);
    for (int k = 0; k < count * count; k++)
        X[k / count][k % count] = k % 13;
    f(count, 5, 1, histogram, sums, row);
    f(count, 5, 0, NULL, sums, row);
    printf("%d %d %d %d\n", histogram[2], sums[4], row[1], X[7][3]);
    free(sums);
}
"""

    def test_arrays_that_are_missing_or_short_and_memory_for_each_thread(self):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "source.c")
            source.write_text(self.CORNERS)
            code = run([DRIVER, "--target=openmp", source])
            outputs = set()
            for version in self.CORNERS, code:
                run(["cc", "-fopenmp", "-Wall", "-Wextra", "-Wno-unknown-pragmas", "-Werror", *SANITIZE, "-x", "c", "-", "-o", f"{folder}/program"], version)
                outputs.add(run([f"{folder}/program"], **THREADS))
        self.assertEqual(len(outputs), 1, outputs)
        self.assertEqual(re.findall(r"reduction\((.*?)\)", code), ["+: histogram[0:8]"])
        self.assertRegex(code, r"#pragma omp parallel\n *{\n.*loom_allocate.*\n *#pragma omp for")

    def test_clang_sees_no_pragma_that_it_warns_of(self):
        code = re.sub("#include.*", "", code_of(kernel(FREE, FUSED), "simd j"))
        self.assertIn("ivdep", run(["cc", "-E", "-U__clang__", "-x", "c", "-"], code))
        self.assertNotIn("ivdep", run(["cc", "-E", "-w", "-D__clang__", "-x", "c", "-"], code))


def random_step(rng, nests):
    name, loops = rng.choice(nests)
    a, b = (f"{name}.{rng.choice(loops)}" for _ in range(2))
    other, others = rng.choice(nests)
    size = rng.randint(2, 3)
    return rng.choice([
        f"interchange {a} {b}", f"tile {a} {b} by {size}", f"tile {a} by {size}", f"skew {a} by {b}", f"shift {a} by {rng.choice([1, -1])} only {name}",
        f"reverse {a}", f"fuse {a} {other}.{rng.choice(others)}", f"distribute {a}", f"peel {a} {rng.choice(['first', 'last'])}",
        f"unroll {a} by 2", f"unroll-and-jam {a} by 2", f"parallel {a}", f"simd {a}",
    ])


def with_random_script(region, verdicts):
    """Tries steps on the region's kernel file, and writes those that are accepted into the region."""
    rng = random.Random(region.seed)
    text = call(program([region]), "--to-kernel").stdout
    # A kernel file numbers an iterator that has the name of an argument.
    as_in_c = lambda step: re.sub(r"(\.[a-z]+)_\d", r"\1", step)
    steps = []
    for _ in range(12):
        listing = call(text, "--to-kernel", f"--transform={'; '.join([*steps, 'reverse nothing'])}").stderr.partition("their loops are")[2]
        nests = [(name, loops.split(", ")) for name, loops in re.findall(r"(\w+)\[([\w, ]+)\]", listing)]
        if not nests or len(steps) == 3:
            break
        step = random_step(rng, nests)
        done = call(text, "--to-kernel", f"--transform={'; '.join([*steps, step])}")
        assert done.returncode == 0 or re.search(r"--transform:1:\d+: ", done.stderr), (region.seed, step, done.stderr)
        verdicts.add("illegal" if " would " in done.stderr else step.split()[0] if done.returncode == 0 else "unsuited")
        steps += [step] * (done.returncode == 0 and "does nothing" not in done.stderr)
    region.text = region.text.replace("#pragma scop\n", "#pragma scop\n" + "".join(f"#pragma polyloom {as_in_c(step)}\n" for step in steps))
    return region


class RandomPrograms(unittest.TestCase):
    def test_random_scripts_keep_the_results(self):
        first, end = map(int, os.environ.get("SCRIPT_SEEDS", "0:20").split(":"))
        verdicts = set()
        for start in range(first, end, 20):
            regions = [with_random_script(Region(5000 + seed), verdicts) for seed in range(start, min(start + 20, end))]
            refused = check(regions, ["--target=openmp"], ["-O1"])
            self.assertEqual([seed for seed in refused if "#pragma polyloom" in next(r.text for r in regions if r.seed == seed)], [], refused)
        self.assertGreaterEqual(verdicts, {"illegal", "tile", "reverse", "peel", "unroll"})


if __name__ == "__main__":
    if not is_default_build() or "without libclang" in call("#pragma scop\n#pragma endscop\n", "--target=c").stderr:
        sys.exit(SKIPPED)
    unittest.main()
