#!/usr/bin/env python3
"""Random C programs, whose output must stay the same when polyloom replaces their regions.

    random_program.py FIRST:END [FLAG]...    from the build folder; the flags go to the driver

Each seed is one function with one region. A file holds many, which saves compile time.
"""

import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

DRIVER = Path("polyloom").resolve()
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize=vla-bound", "-fno-sanitize-recover=all"]
PRELUDE = r"""
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define c1 (1)
#define SIDE 64
typedef uint8_t pixel;
enum { TWO = 2, MIDDLE = 24 };
static const int three = 3;
static inline long max(long a, long b) { return a > b ? a : b; }
__attribute__((const)) static double bend(double x, int k) { if (k & 1) x = -x; return x / 2; }
static short G[SIDE][SIDE];
static long total;
static double reals[3][SIDE * SIDE], *rows[SIDE];
static float singles[SIDE * SIDE];
static int integers[2][SIDE];
static pixel bytes[SIDE];
static uint64_t digest;

static void note(double value) { digest = digest * 1000003 + (uint64_t)(int64_t)(value * 1048576); }
static void mix(const void *data, size_t size)
{
    for (const uint64_t *word = data; size >= 8; size -= 8)
        digest = (digest ^ *word++) * 1099511628211u;
}
typedef void function(int, int, int, int, int);
__attribute__((no_sanitize_address, no_sanitize_undefined)) static void try(int seed, function *run)
{
    static const int cases[][5] = {{5, 4, 1, 8, 0}, {0, 3, 0, 4, 0}, {1, 1, 2, 1, 0}, {6, 6, 3, 6, 0}, {3, 0, 1, 7, 0},
                                   {4, 5, 2, 3, 0}, {4, 5, 0, 9, 1}, {5, 3, 1, 5, 2}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        for (int k = 0; k < SIDE * SIDE; k++) {
            reals[0][k] = k % 13 - 6.5, reals[1][k] = k % 7 * 0.3, reals[2][k] = 2 - k % 11 * 0.7;
            singles[k] = (float)(k % 17) / 3 - 2, G[k / SIDE][k % SIDE] = (short)(k % 23 - 9);
        }
        for (int k = 0; k < SIDE; k++) {
            integers[0][k] = k * 7 % 19 - 8, integers[1][k] = k * 5 % 12, bytes[k] = (pixel)(k * 37);
            rows[k] = reals[2] + (cases[c][4] == 2 ? k / 2 : k * 5 % SIDE) * SIDE;
        }
        digest = 0, total = 3;
        run(cases[c][0], cases[c][1], cases[c][2], cases[c][3], cases[c][4]);
        mix(reals, sizeof reals), mix(singles, sizeof singles), mix(G, sizeof G);
        mix(integers, sizeof integers), mix(bytes, sizeof bytes), note((double)total);
        printf("%d %zu %016llx\n", seed, c, (unsigned long long)digest);
        fflush(stdout);
    }
}
"""


class Region:
    """The text of one function, and the names in its region that a script may use.

    Iterators stay within -9 to 15, and stored values within 1000, so that nothing is undefined.
    """

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.seed = seed
        self.labels, self.nests = [], []  # a nest lists the iterators around a statement
        self.size_type = rng.choice(["int"] * 4 + ["unsigned", "size_t", "long", "uint8_t"])
        self.iterator_type = rng.choice(["int"] * 5 + [self.size_type] * 3 + ["long", "unsigned", "short"])
        self.is_unsigned = "u" in self.size_type + self.iterator_type or "size_t" in (self.size_type, self.iterator_type)
        self.declares = rng.random() < 0.5
        self.arrays = rng.sample(["A", "B", "F", "G", "I", "P", "R", "V"], rng.randint(2, 4))
        self.iterators, self.reals, self.integers, self.indices = [], ["s", "t"], ["k", "total"], []
        self.count = 0
        body = "".join(self.statement(0) for _ in range(rng.randint(1, 2)))
        restrict = rng.choice(["", "restrict "])
        before, after = rng.choice([("", "")] * 4 + [("for (int again = 0; again < 2; again++) {", "note(t); }"), ("if (m != 1) {", "}")])
        live = "".join(f" note((double){name} / 1024 / 1024 / 1024 / 1024 + (int8_t){name});" if name in "ijl" else f" note({name});"
                       for name in "stkijl" if rng.random() < 0.35)
        size = self.size_type
        self.text = f"""
static void kernel{seed}({size} n, {size} m, int p, {size} ld, double A[{restrict}][SIDE], double *{restrict}B, float *F,
                     int I[SIDE], const int X[SIDE], pixel P[SIDE], double **R)
{{
    {self.iterator_type} i = 1, j = 2, l = 3;
    double s = 0.5, t = 0, V[SIDE] = {{1, 2, 3}};
    int k = 1;
    {before}
#pragma scop
{body}#pragma endscop
    {after}
   {live} mix(V, sizeof V);
}}
static void run{seed}(int n, int m, int p, int ld, int overlap)
{{
    double *B = reals[overlap == 1 && {int(not restrict)} ? 0 : 1] + MIDDLE * SIDE + MIDDLE;
    kernel{seed}(n, m, p, ld, (void *)reals[0], B, singles + 2000, integers[0], integers[1], bytes, rows);
}}
"""

    def fresh(self, hint):
        self.count += 1
        return f"{hint}{self.count}"

    def index(self):
        rng = self.rng
        return rng.choice(self.iterators[-2:] * 3 + self.iterators + self.indices * 2) if self.iterators else rng.choice(["p", "1", "n"])

    def subscript(self):
        rng, a, b = self.rng, self.index(), self.index()
        usual = [f"{a} + MIDDLE"] * 8 + [f"{a} + {rng.randint(23, 25)}"] * 5
        rare = [f"MIDDLE + n - {a}", f"{a} + {b} + MIDDLE", f"2 * {a} + 20", f"({a} + 10) / 2", f"({a} + 9) % three", f"({a} + 12) >> 1",
                f"({a} + 10) & 3", "p", f"X[{a} + 10]", f"({a} + 10) % (p + 2)", f"(uint8_t)({a} + 250) % SIDE", f"{a} > 2 ? {a} - 3 : 0",
                f"abs((int){a} - 2)", f"min({a} + 10, 12)"]
        return rng.choice(usual * 2 + rare)

    def element(self):
        rng, array = self.rng, self.rng.choice(self.arrays)
        if array in "AG":
            return f"{array}[{self.subscript()}][{self.subscript()}]"
        if array == "R":
            return f"R[{self.index()} + MIDDLE][{self.index()} + {rng.randint(23, 25)}]"
        if array in "BF":
            a, b = (self.iterators[-2:] if len(self.iterators) > 1 and rng.random() < 0.8 else (self.index(), self.index()))
            if self.is_unsigned:  # a subscript that wraps around would lie far outside
                a, b = (x if x in self.iterators and x not in self.may_be_negative else "1" for x in (a, b))
            stride = random.Random(self.seed).choice(["ld", "ld", "m", "(m + 2)", "16"])
            forms = [f"{a} * {stride} + {b}"] * 6 + [f"({a} + 1) * {stride} + {b}", f"{b} + {stride} * {a} + {stride}", f"p * {stride} + {b}", b,
                                                     f"X[{a} + 10] * {stride} + {b}", f"{a} * {stride} + {b} + 1", f"X[{b} + 10]"]
            form = rng.choice(forms)
            return rng.choice([f"{array}[{form}]"] * 5 + [f"*({array} + ({form}))"])
        return f"{array}[{self.subscript()}]"

    @property
    def may_be_negative(self):
        return getattr(self, "negatives", set())

    def integer(self, depth=0):
        rng = self.rng
        if depth > 1 or rng.random() < 0.3:
            return rng.choice([*self.integers, f"(int){self.index()}", "p", "'a'", "TWO", f"X[{self.subscript()}]", f"(int){self.element()}"])
        a, b = self.integer(depth + 1), self.integer(depth + 1)
        return rng.choice([f"({a} + {b})", f"({a} - {b})", f"({a} * {b} % 100)", f"({a} ^ {b})", f"({a} & {b} | 1)", f"({a} >> 1)", f"(({a} & 7) << 2)",
                           f"(~{a})", f"({a} / 3)", f"(pixel){a}", f"(int)(({a} + 5u) % 7)", f"({self.condition(depth + 1)})", f"max({a}, {b})",
                           f"({self.condition(depth + 1)} ? {a} : {b})", f"(bool){a}"])

    def real(self, depth=0):
        rng = self.rng
        if depth > 1 or rng.random() < 0.25:
            return rng.choice([self.element(), self.element(), self.element(), rng.choice(self.reals), rng.choice(["0.1", "1.5f", "3", "0x1p-2"])])
        a, b = self.real(depth + 1), self.real(depth + 1)
        return rng.choice([f"({a} + {b}) / 2"] * 4 + [f"({a} - {b}) * 0.25f", f"fmin({a}, INFINITY) * sin({b})", f"sqrtf(fabsf({a}))", f"-{a}".replace("--", "- -"),
                           f"MAX({a}, {b})", f"bend({a}, {self.integer(2)})", f"({self.condition(depth + 1)} ? {a} : {b})", f"{self.integer(depth + 1)} / 4.0"])

    def affine_condition(self):
        rng, a, b = self.rng, self.index(), self.index()
        return rng.choice([f"{a} < {b}", f"{a} != {b}", f"{a} + {b} <= n", f"{a} % 2 == 0", f"{a} - 1 < m", f"p > 1", f"{a} & 1", f"!{a}",
                           f"{a} >= 1 && {a} - 1 < p", f"{a} == 0 || {b} == m - 1", f"{a} * {b} < 5"])

    def condition(self, depth=0):
        rng = self.rng
        data = f"{self.real(2)} {rng.choice(['<', '>', '>='])} {self.real(2)}"
        return rng.choice([data, data, self.affine_condition(), self.affine_condition(), f"({self.affine_condition()}) && {data}", f"{data} || ({self.affine_condition()})"])

    def assignment(self):
        rng = self.rng
        target = rng.choice([self.element()] * 4 + [rng.choice(self.reals), rng.choice(self.integers)])
        if target[0] in "GIP" or target in self.integers:
            value = f"{self.integer()} % 50"
            forms = [f"{target} = {value}"] * 4 + [f"{target} ^= {value}", f"{target} %= 7", f"{target} >>= 1", f"{target}++", f"--{target}", f"{target} += {self.integer()} % 2"]
        else:
            value = self.real()
            forms = [f"{target} = {value}"] * 5 + [f"{target} += sin({value})"] * 3 + [f"{target} *= 0.5", f"{target} /= 1 + fabs({value})"]
        if "k" not in target and "t" not in target and rng.random() < 0.2:
            other = self.element()
            forms = [f"t = {target} = (pixel)(int){other}", f"{target} = k++ & 15", f"t = {other}, {target} = (int)t & 7", f"{other} > 0 && ({target} = 1)",
                     f"k = {other} > 1 ? ({target} = 2) : k / 2"]
        return rng.choice(forms)

    def header(self, name):
        rng, outer = self.rng, self.iterators[-1] if self.iterators else "p"
        if outer in self.may_be_negative:
            outer = "p"
        end = rng.choice(["n", "n", "m", "m", "4", f"min(n, {outer} + 2)", f"{outer} % 4 + 1", "n / 2", "(m + 1) / 2", "n * m / 6", "max(p, 2)"])
        start = rng.choice(["0"] * 5 + ["1", f"min({outer}, 6)", f"{outer} % 2", "MAX(p, 1) - 1"])
        up = [f"{name} = {start}; {name} < {end}; {name}++"] * 8 + [
            f"{name} = {start}; {name} <= {end}; ++{name}", f"{name} = {start}; {name} < {end}; {name} += 2", f"{name} = 0; {name} != {end}; {name} = {name} + 1",
            f"{name} = {start}; {name} < n && m > {name}; {name}++", f"{name} = 0; {name} + 1 < {end}; {name} += three",
            f"{name} = {end}; {name} > 0; {name}--", f"{name} = {end}; {name}-- > 0;", f"{name} = 1; {name} < n - 1 && {name} < 7; {name}++"]
        if not self.is_unsigned:
            up += [f"{name} = {end} - 1; {name} >= 0; {name}--"] * 2 + [f"{name} = {end}; {name} >= -1; {name} -= 2", f"{name} = -2; {name} < {end} - 1; {name}++"]
        elif self.iterator_type == self.size_type != "uint8_t":
            up += [f"{name} = n - 1; {name} < n; {name}--"]
        return rng.choice(up)

    def block(self, depth, most=3):
        scope = list(self.reals), list(self.indices), list(self.integers)
        lines = "".join(self.statement(depth + 1) for _ in range(self.rng.randint(1, most)))
        self.reals, self.indices, self.integers = scope
        return f"{{\n{lines}{'    ' * (depth + 1)}}}"

    def label(self, hint):
        if self.rng.random() > 0.2:
            return ""
        self.labels.append(self.fresh(hint))
        return f"{self.labels[-1]}: "

    def loop(self, depth):
        name = "ijl"[len(self.iterators)]
        header = self.header(name)
        self.negatives = self.may_be_negative | {name} if "-1;" in header or "= -2" in header else self.may_be_negative - {name}
        self.iterators.append(name)
        text = f"{self.label('L')}for ({self.iterator_type + ' ' if self.declares else ''}{header}) {self.block(depth, 2 + (depth > 0))}"
        if not self.declares and "++" in header and self.rng.random() < 0.1:
            text += f" for (; {name} < m; {name}++) {self.block(depth, 1)}"
        self.iterators.pop()
        return text

    def statement(self, depth):
        rng, roll = self.rng, self.rng.random()
        if len(self.iterators) < 3 and depth < 4 and roll < [0.9, 0.5, 0.15][len(self.iterators)]:
            text = self.loop(depth)
        elif depth < 4 and (roll := rng.random()) < 0.2:
            text = f"if ({self.condition()}) {self.block(depth, 2)}" + (f" else {self.block(depth, 1)}" if rng.random() < 0.4 else "")
        elif self.iterators and 0.2 < roll < 0.25:
            text = f"if ({self.condition()}) continue;"
        elif depth and 0.25 < roll < 0.33:
            name = self.fresh("r")
            text = f"{rng.choice(['double', 'float'])} {name} = {self.real()};"
            self.reals.append(name)
        elif depth and 0.33 < roll < 0.38:
            name = self.fresh("x")
            text = f"int {name} = {rng.choice(self.iterators + ['p'])} + 1;" + rng.choice(["", f" if ({name} > 3) {name} = 3;"])
            self.indices.append(name)
        elif depth and 0.38 < roll < 0.41:
            name = self.fresh("w")
            text = f"double {name}[2] = {{{self.real(1)}}}; {name}[(p + 1) / 2 % 2] += 1;"
            self.reals += [f"{name}[0]", f"{name}[1]"]
        elif depth and 0.41 < roll < 0.44:
            name = self.fresh("row")
            text = f"double *{name} = A[{self.index()} + MIDDLE] + 9;"
            self.reals.append(f"{name}[{self.index()}]")
        else:
            self.nests.append(list(self.iterators))
            text = f"{self.label('T')}{self.assignment()};"
        return f"{'    ' * (depth + 1)}{text}\n"


def program(regions):
    calls = "".join(f"    try({region.seed}, run{region.seed});\n" for region in regions)
    return f"{PRELUDE}{''.join(region.text for region in regions)}\nint main(void)\n{{\n{calls}    return 0;\n}}\n"


def output_of(source, flags):
    compiler = [*shlex.split(os.environ.get("CC", "gcc")), "-w", "-ffp-contract=off", *flags]
    subprocess.run([*compiler, source, "-o", source.with_suffix(""), "-lm"], check=True)
    environment = {**os.environ, "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run([source.with_suffix("")], capture_output=True, text=True, env=environment, timeout=120)


def check(regions, flags=("--target=c",), compiler_flags=SANITIZE):
    """Raises AssertionError if the output changes. Returns the messages for the regions that are refused."""
    with tempfile.TemporaryDirectory() as folder:
        original, replaced = Path(folder, "original.c"), Path(folder, "replaced.c")
        original.write_text(program(regions))
        done = subprocess.run([DRIVER, "--keep-refused", *flags, original, "-o", replaced], capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, f"status {done.returncode}: {done.stderr[-2000:]}"
        expected = output_of(original, [])
        assert expected.returncode == 0, f"the original fails after '{expected.stdout[-30:]}'"
        threads = ["-fopenmp", "-DLOOM_MIN_PARALLEL_WORK=0"] if "--target=openmp" in flags else []
        found = output_of(replaced, [*compiler_flags, *threads])
        lines = found.stdout.splitlines()
        for number, line in enumerate(expected.stdout.splitlines()):
            if lines[number : number + 1] != [line]:
                seed, case, _ = line.split()
                text = next(region.text for region in regions if region.seed == int(seed))
                raise AssertionError(f"seed {seed} differs in case {case} under {shlex.join(flags)}:{text}{found.stderr[:1500]}")
        kept = set(re.findall(r"kernel(\d+)_scop1\(", replaced.read_text()))
        starts = [n for n, line in enumerate(original.read_text().splitlines(), 1) if line == "#pragma scop"]
        refusals = {}
        for place, cause in re.findall(r"original\.c:(\d+):\d+: warning: (.*)", done.stderr):
            refusals[regions[max(sum(start <= int(place) for start in starts) - 1, 0)].seed] = cause
        return {region.seed: refusals.get(region.seed, done.stderr) for region in regions if str(region.seed) not in kept}


def main():
    first, end = map(int, sys.argv[1].split(":"))
    for start in range(first, end, 25):
        refused = check([Region(seed) for seed in range(start, min(start + 25, end))], sys.argv[2:] or ["--target=c"])
        for seed, cause in refused.items():
            print(f"seed {seed} is refused: {cause}")
    print(f"{end - first} regions agree")


if __name__ == "__main__":
    main()
