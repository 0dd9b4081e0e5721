#!/usr/bin/env python3
"""The driver's flags for kernels; parallelism and tiling against brute force. Starts in the build folder."""

import itertools
import math
import random
import re
import subprocess
import unittest
from pathlib import Path

DRIVER = Path("polyloom").resolve()
SQUARE = "[n] -> { S[i, j] : 0 < i, j < n }"


def kernel(body, members="i, j", domain=SQUARE, head="S[i, j]"):
    return f"""function: void f(int n, double A[n][n], double V[n])
statements:
  {head}: "{body}"
schedule:
  domain: "{domain}"
  child:
    schedule: "{{ {head} -> [{members}] }}"
    permutable: 1
"""


def call(text, *flags):
    return subprocess.run([DRIVER, *flags], input=text.encode(), capture_output=True)


def output(text, *flags):
    done = call(text, *flags)
    # Only the loops matter here, so the kernels take no care of bounds or ties.
    others = re.sub(rb".*warning: (an access is outside|the schedule leaves).*\n", b"", done.stderr)
    assert (done.returncode, others) == (0, b""), done.stderr.decode() + text
    return done.stdout.decode()


def directives(text, *flags):
    """For each loop, what follows "omp" above it."""
    code = re.sub(r" if\(parallel: .*", "", output(text, "--target=openmp", *flags))
    return re.findall(r"(?:#pragma omp (.*)\n)? *for \(", code)


class Flags(unittest.TestCase):
    def refused(self, pattern, text, *flags, status=1):
        done = call(text, *flags)
        self.assertRegex(done.stderr.decode(), pattern)
        self.assertEqual((done.returncode, done.stdout), (status, b""))

    def test_directives(self):
        self.assertEqual(directives(kernel("A[i][j] = 0")), ["parallel for", "simd"])
        cube = "[n] -> { S[i, j, k] : 0 <= i, j, k < n }"
        self.assertEqual(directives(kernel("A[i][j] += V[k]", "i, j, k", cube, "S[i, j, k]")), ["parallel for collapse(2)", "", ""])
        self.assertEqual(directives(kernel("V[i] += A[i][j]")), ["parallel for", ""])
        self.assertEqual(directives(kernel("V[j] += A[i][j]")), ["", "parallel for simd", "simd"])
        self.assertEqual(directives(kernel("V[0] += A[i][j]")), ["", ""])
        triangle = kernel("A[i][j] = 0", domain="[n] -> { S[i, j] : 0 <= j <= i < n }")
        self.assertEqual(directives(triangle), ["parallel for schedule(dynamic)", "simd"])
        tiles = ["parallel for collapse(2)", "", "", "simd"]
        self.assertEqual(directives(kernel("A[i][j] = 0"), "--tile=8", "--no-atomic-upper-bound"), tiles)
        self.assertNotIn("pragma", output(triangle, "--target=c"))

    def test_threads_start_only_for_enough_work(self):
        strip = kernel("V[j] += A[i][j]", domain="[n] -> { S[i, j] : 0 <= i < n and 0 <= j < n, 1024 }")
        self.assertEqual(directives(strip), ["", "simd"])
        self.assertEqual(directives(strip.replace("1024", "1000000")), ["", "parallel for simd", "simd"])
        test = r"2.0 \* \(double\)n >= LOOM_MIN_PARALLEL_WORK"
        self.assertRegex(output(strip.replace(", 1024", ""), "--target=openmp"), rf"if \({test}\) {{\n *#pragma omp parallel for")
        self.assertRegex(output(kernel("V[i] += A[i][0]", "i", "[n] -> { S[i] : 0 <= i < n }", "S[i]"), "--target=openmp"), rf"simd if\(parallel: {test}")

    def test_no_threads_start_in_a_hot_loop(self):
        cube = "[n] -> { S[i, j, k] : 0 <= i, j, k < n }"
        self.assertEqual(directives(kernel("V[k] += A[i][j]", "i, j, k", cube, "S[i, j, k]")), ["", "", "simd"])

    def test_an_affine_condition_limits_a_read(self):
        self.assertEqual(directives(kernel("A[i][j] = i < 0 ? A[i - 1][j - 1] : 0"))[0], "parallel for")
        self.assertEqual(directives(kernel("A[i][j] = V[i] < 0 ? A[i - 1][j - 1] : 0"))[0], "")

    def test_statements_that_come_in_below_a_loop_count(self):
        head = 'function: void f(int n, double A[n][4])\nstatements:\n  S[i, j]: {}\nschedule:\n  domain: "[n] -> {{ G[i] : 0 < i < n }}"\n'
        below = 'contraction: "{ S[i, j] -> G[i] }", expansion: "{ G[i] -> S[i, 0:3] }"'
        tree = '  child: {schedule: "{ G[i] -> [i] }", child: {' + below + "}}\n"
        self.assertEqual(directives(head.format("A[i][j] = A[i - 1][j]") + tree), ["", "simd"])
        self.assertEqual(directives(head.format("A[i][0] += A[i][j]") + tree), ["parallel for", ""])
        extended = kernel("A[i][j] = 0", "i").replace("schedule:\n", "  T[]: V[0] += 1\nschedule:\n", 1)
        extended += '    child: {extension: "[n] -> { [i] -> T[] : 0 < i < n }"}\n'
        self.assertIn("c0 is not parallel: T[] writes V[0] and T[] writes it", output(extended, "--target=c", "--explain"))

    def test_explanations(self):
        comments = re.findall("// (.*)", output(kernel("A[i][j] = A[i - 1][j]"), "--target=c", "--explain"))
        conflict = "S[1, 1] writes A[1][1] and S[2, 1] reads it, with n = 3"
        self.assertEqual(comments, [f"c0 is not parallel: {conflict}", "c1 is parallel"])

    def test_subscripts_are_simplified_in_place(self):
        even = kernel("A[i / 2][(i + j) % 2] = V[i > 0 ? i : n]", "i/2", "[n] -> { S[i, j] : 0 < i < n and j = 1 and i % 2 = 0 }")
        self.assertIn("A[c0][1] = V[2 * c0];", output(even, "--target=c"))

    def test_tile_sizes_and_unrolling(self):
        code = output(kernel("A[i][j] = 0"), "--target=c", "--tile=4,16", "--isolate-full-tiles", "--unroll=4")
        self.assertIn("c2 <= 4 * c0 + 3;", code)
        self.assertRegex(code, r"c3 <= 4 \* c1 \+ 3; c3 \+= 1\) {\n( *A\[c2\]\[4 \* c3.*\] = 0;\n){4} *}")
        fixed = kernel("A[i][j] = 0").replace("permutable: 1", "permutable: 0")
        self.assertEqual(call(fixed, "--target=c", "--tile=4").stdout.decode(), output(fixed, "--target=c"))

    def test_files_as_people_save_them(self):
        clean = kernel("A[i][j] = 1; V[i] = 2;")
        function, rest = clean.split("\n", 1)
        body = '"A[i][j] = 1; V[i] = 2;"'
        for text in [
            "\ufeff# caf\u00e9\n" + clean.replace("\n", "\r\n").rstrip(),
            rest + function + ";  # last\n",
            clean.replace("n, double A", "n, /* square */\n\tdouble A"),
            clean.replace(body, "|\n    A[i][j] = 1; // x = 1\n    V[i] = 2;"),
            clean.replace(body, "'{ A[i][j]=1; V[i]=2 }'"),
        ]:
            self.assertEqual(output(text, "--target=c"), output(clean, "--target=c"))

    def test_mistakes(self):
        good = kernel("A[i][j] = 0")
        self.refused("<stdin>:1:1: .*kernel file, which needs a target", good)
        self.refused("<stdin>:1:1: unknown key 'domain'", f'domain: "{SQUARE}"', "--target=c")
        self.refused("<stdin>:7:5: member 0 .* not defined", kernel("A[i][j] = 0", "(i : i > 2)"), "--target=c")
        self.refused("--target is c, openmp", good, "--target=metal", status=2)
        self.refused("exclude each other", good, "--target=c", "--json", status=2)
        self.refused("prototype gives", good, "--target=c", "--parameter-width=20", status=2)
        self.refused("need --target", good, "--tile=2", status=2)
        for flag in ["--tile=0", "--tile=4,", "--tile=4x", "--unroll=-1"]:
            self.refused("needs a positive integer", good, "--target=c", flag, status=2)


def evaluate(text, i, j):
    """Gives / and % C's meaning."""
    text = re.sub(r"\(([^()]*)\) / (-?\d)", r"trunc((\1) / \2)", text)
    return int(eval(re.sub(r"\(([^()]*)\) % (-?\d)", r"fmod(\1, \2)", text), {**vars(math), "i": i, "j": j}))


class RandomNest:
    """One statement on a box, with its conflicts by enumeration."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.accesses = [(self.subscript("i"), self.subscript("j")) for _ in range(2)]
        self.body = " = ".join(f"A[{row}][{column}]" for row, column in self.accesses)
        low, high = rng.randint(-4, -1), rng.randint(1, 3)
        self.domain = f"{{ S[i, j] : {low} <= i, j <= {high} }}"
        points = list(itertools.product(range(low, high + 1), repeat=2))
        self.touched = {p: [tuple(evaluate(s, *p) for s in access) for access in self.accesses] for p in points}
        self.conflicts = [
            (a, b)
            for (a, x), (b, y) in itertools.permutations(self.touched.items(), 2)
            if x[0] in y or y[0] in x
        ]

    def subscript(self, usual):
        rng = self.rng
        plain = rng.choice([usual] * 6 + ["i + j", "2 * i - j", f"2 * {usual}", f"-{usual}", "0"]) + f" + {rng.choice([0, 0, 1, -1, 5])}"
        return rng.choice([plain] * 4 + [f"({plain}) / {rng.choice([2, -3])}", f"({plain}) % {rng.choice([3, -4])}"])

    def history(self, order):
        """The writer of what each instance reads, and of each element in the end."""
        sources, last = {}, {}
        for point in order:
            sources[point] = last.get(self.touched[point][1])
            last[self.touched[point][0]] = point
        return sources, last

    def pair_in(self, message):
        found = re.search(r"S\[(.*?)\] (\w+) A\[(.*?)\]\[(.*?)\] and S\[(.*?)\] (\w+) it", message)
        a, b, element = eval(found[1]), eval(found[5]), (int(found[3]), int(found[4]))
        assert self.touched[a][found[2] == "reads"] == element == self.touched[b][found[6] == "reads"], message
        return a, b


class BruteForce(unittest.TestCase):
    def test_parallel_loops(self):
        seen = set()
        for seed in range(60):
            nest = RandomNest(seed)
            comments = re.findall(r"// c\d is (.*)", output(kernel(nest.body, domain=nest.domain), "--target=c", "--explain"))
            self.assertEqual(len(comments), 2)
            for depth, comment in enumerate(comments):
                carried = [(a, b) for a, b in nest.conflicts if a[:depth] == b[:depth] and a[depth] < b[depth]]
                self.assertEqual(comment == "parallel", not carried, nest.body)
                if carried:
                    self.assertIn(nest.pair_in(comment), carried)
                seen.add((depth, bool(carried)))
        self.assertEqual(len(seen), 4)

    def test_tiling(self):
        seen = set()
        for seed in range(60):
            nest = RandomNest(1000 + seed)
            members = nest.rng.choice(["i, j", "j, -i", "i, i + j", "i + j, j"])
            sizes = [nest.rng.randint(1, 4) for _ in range(2)]
            time = {p: [evaluate(member, *p) for member in members.split(",")] for p in nest.touched}
            tile = {p: [value // size for value, size in zip(time[p], sizes)] for p in time}
            reversed_pairs = [(a, b) for a, b in nest.conflicts if time[a] < time[b] and tile[a] > tile[b]]
            done = call(kernel(nest.body, members, nest.domain), "--target=c", "--tile={},{}".format(*sizes))
            is_same = nest.history(sorted(time, key=time.get)) == nest.history(sorted(time, key=lambda p: (tile[p], time[p])))
            self.assertEqual(done.returncode, int(not is_same), (nest.body, members, sizes, done.stderr))
            if not is_same:
                self.assertIn(nest.pair_in(done.stderr.decode().splitlines()[-1]), reversed_pairs)
            seen.add(done.returncode)
        self.assertEqual(seen, {0, 1})


if __name__ == "__main__":
    unittest.main()
