#!/usr/bin/env python3
"""Random nests of the regular kinds that the optimizer blocks, jams, splits and tiles.

    random_nests.py FIRST:END [FLAG]...    from the build folder; the flags go to the driver
"""

import random
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "front"))
from random_program import check

# So small that sizes below 40 have several tiles, and full and partial blocks.
SMALL_MACHINE = ["--optimize", "--caches=256,1K", "--vectors=16"]


class Nests:
    """Like a Region of random_program. Subscripts stay within 0 to 63, and values stay finite."""

    def __init__(self, seed, body=None):
        self.seed, self.rng = seed, random.Random(seed)
        kinds = [self.product] * 4 + [self.window, self.stencil, self.stencil, self.rows, self.table]
        body = body or "\n".join(self.rng.choice(kinds)() for _ in range(self.rng.choice([1, 1, 2])))
        self.text = f"""
static void kernel{seed}(int n, int m, int p, double A[restrict][SIDE], double B[restrict][SIDE], double C[restrict][SIDE],
                     float *restrict V, int *restrict I)
{{
    double s, row[SIDE];
#pragma scop
{body}
#pragma endscop
}}
static void run{seed}(int n, int m, int p, int ld, int overlap)
{{
    kernel{seed}(n * n + overlap, m * m + p, ld * p + ld, (void *)reals[0], (void *)reals[1], (void *)reals[2], singles, integers[0]);
}}
"""

    def loop(self, name, *outer):
        rng = self.rng
        start, end = "0", rng.choice(["n", "m", "p", "n", "m", "11"])
        if outer and rng.random() < 0.35:
            other = rng.choice(outer)
            start, end = rng.choice([("0", other), ("0", f"{other} + 1"), (other, end), (f"{other} + 1", end)])
        if rng.random() < 0.12:
            return f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)"
        return f"for (int {name} = {start}; {name} < {end}; {name}{rng.choice(['++'] * 15 + [' += 2'])})"

    def element(self, arrays, *names):
        subscripts = self.rng.sample(names, 2) if self.rng.random() < 0.4 else names
        return self.rng.choice(arrays) + "".join(f"[{name} + {self.rng.choice([3] * 7 + [2, 4])}]" for name in subscripts)

    def product(self):
        rng = self.rng
        arrays = rng.choice(["AB", "AB", "ABC", "C"])
        a, b, c = self.element(arrays, "i", "k"), self.element(arrays, "k", "j"), self.element("C", "i", "j")
        term = rng.choice([f"{a} * {b}", f"{a} * V[k] * {b}", f"({a} - {b})", f"V[i + k] * {b}"]) + " / 4096"
        if rng.random() < 0.3:
            x, y, z = rng.sample("ijk", 3)
            return f"{self.loop(x)} {self.loop(y, x)} {self.loop(z, x, y)} {c} += {term};"
        total = rng.choice([c, "s", "row[j]"])
        update = rng.choice([f"{total} += {term};"] * 3 + [f"if ({term} > {total}) {total} = {term};", f"{{ double d = {term}; {total} -= d * d / 8; }}"])
        last = rng.choice([f"{c} = {total} / 2;", f"{c} += {total} / (1 + fabs(C[j + 3][j + 3]));", f"C[j + 3][i + 3] = {total};"])
        return f"{self.loop('i')} {self.loop('j', 'i')} {{ {total} = {rng.choice(['0', c])}; {self.loop('k', 'i', 'j')} {update} {last} }}"

    def window(self):
        rng = self.rng
        size, step = rng.choice([2, 3, "p % 4"]), rng.choice([1, 1, 2])
        y, x = f"{step} * y + u - 1", f"{step} * x + v - 1"
        inside = f"if ({y} >= 0 && {y} < n && {x} >= 0 && {x} < m)"
        if step == 1 and rng.random() < 0.4:
            y, x, inside = "y + u", "x + v", ""
        if rng.random() < 0.25:
            return (f"{self.loop('y')} {self.loop('x')} {{ s = x > 1 ? A[y][x - 2] : 0; for (int v = 0; v < {size}; v++) "
                    f"s += A[y == 0 ? n : y - 1][MAX(min({x}, m), 0)] / 4; {rng.choice('ABB')}[y][x] = s; }}")
        if rng.random() < 0.5:
            return (f"{self.loop('y')} {self.loop('x')} {{ s = 1; for (int u = 0; u < {size}; u++) for (int v = 0; v < 3; v++) "
                    f"{inside} s += A[{y}][{x}] * V[3 * u + v] / 16; {rng.choice('ABB')}[y][x] = s; }}")
        return (f"{self.loop('f')} {self.loop('x')} {self.loop('c')} for (int v = 0; v < {size}; v++) "
                f"if ({x} >= 0 && {x} < m) C[f][x] += A[c][{x}] * B[f][c + v] / 4096;")

    def stencil(self):
        rng = self.rng
        names = rng.choice(["j", "ij", "ij"])
        sweeps = []
        for target, source in rng.choice([["AB", "BA"], ["AB", "BA"], ["AA"], ["AB", "BC", "CA"]]):
            def near(reach):
                return ("[1]" if names == "j" else "") + "".join(f"[{x} + {3 + rng.randint(-reach, reach)}]" for x in names)
            loops = " ".join(f"for (int {x} = {rng.randint(0, 1)}; {x} < {end}; {x}++)" for x, end in zip(names, "nm"))
            sweeps.append(f"{loops} {target}{near(0)} = ({source}{near(1)} + {source}{near(2)} + {source}{near(1)}) / 3;")
        return f"{rng.choice(['for (int t = 0; t < p; t++)'] * 3 + [''])} {{ {' '.join(sweeps)} }}"

    def rows(self):
        rng = self.rng
        a, b = self.element("AB", "i", "j"), self.element("BC", "i", "j")
        steps = [f"s += {a} / 64;", f"{{ s = s / 2 + {a} / 4; {b} = s; }}", f"{b} = {a} - s / 4;", f"V[j] += {a} * s / 4096;", f"I[i] += (int){a} & 7;"]
        inner = " ".join(f"{self.loop('j', 'i')} {step}" for step in rng.sample(steps, rng.randint(1, 3)))
        return f"{self.loop('i')} {{ s = V[i + 64]; {inner} V[i + 128] = s; }}"

    def table(self):
        return self.rng.choice([
            f"{self.loop('k')} {self.loop('i')} {self.loop('j')} A[i][j] = (A[i][k] + A[k][j] + A[i][j]) / 3;",
            f"for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++) {{ s = 0; for (int k = i + 1; k < j; k++) "
            f"s = MAX(s, (A[i][k] + {self.element('AB', 'k', 'j').replace('+ 3', '')}) / 2); A[i][j] = s; }}",
            f"{self.loop('i')} {{ {self.loop('j', 'i')} V[i] -= {self.element('A', 'i', 'j')} * V[j] / 4096; V[i] /= 2; }}",
        ])


def main():
    first, end = map(int, sys.argv[1].split(":"))
    for start in range(first, end, 20):
        refused = check([Nests(seed) for seed in range(start, min(start + 20, end))], sys.argv[2:] or ["--target=c", *SMALL_MACHINE])
        assert not refused, refused
    print(f"{end - first} regions agree")


if __name__ == "__main__":
    main()
