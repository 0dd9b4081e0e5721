"""C programs whose regions meet each part of the mapping. They print a line for each result."""

import random
from pathlib import Path

HEADER = f'#include <math.h>\n#include "{Path(__file__).resolve().parent}/check.h"\n'


def loops(bounds):
    return "".join(f"for (int {x} = {low}; {x} < {high}; {x}{step}) " for x, low, high, step in bounds)


def program(regions, sizes):
    """A region is (name, {array: (type, rank)}, body). Each axis has 2 * max(n, m) + 8 elements."""
    text, calls = HEADER, ""
    for name, arrays, body in regions:
        declared = "".join(f", {type} {array}[restrict e]{'[e]' * (rank - 1)}" for array, (type, rank) in arrays.items())
        text += f"static void {name}(int n, int m, int e{declared})\n{{\n#pragma scop\n{body}\n#pragma endscop\n}}\n"
        deep = max(rank for _, rank in arrays.values()) > 2 or body.count("for") > 4
        counts = {array: "*".join(["(size_t)e"] * rank) for array, (_, rank) in arrays.items()}
        calls += f"{{ const int n = sizes[s][0] / {1 + 3 * deep}, m = sizes[s][1] / {1 + deep}, e = 2 * (n > m ? n : m) + 8;\n"
        for array, (type, _) in arrays.items():
            calls += f"void *{array} = malloc({counts[array]} * sizeof({type})); FILL({type}, {array}, {counts[array]});\n"
        calls += f"{name}(n, m, e, {', '.join(arrays)});\n"
        for array, (type, _) in arrays.items():
            calls += f'show("{name} {array}", {array}, {counts[array]} * sizeof({type})); free({array});\n'
        calls += "}\n"
    table = ", ".join(f"{{{n}, {m}}}" for n, m in sizes)
    return text + f"int main(void)\n{{\nconst int sizes[][2] = {{{table}}};\nfor (int s = 0; s < {len(sizes)}; s++) {{\n{calls}}}\n}}\n"


def random_region(seed):
    """A reduction over skewed, strided and triangular shapes, with statements before and after it."""
    rng = random.Random(seed)
    outer, inner = "ijl"[: rng.choice([0, 1, 1, 2, 2, 2, 3])], rng.choice(["", "k", "k", "k", "kp", "pk"])
    inner = inner if outer else "k"
    type = rng.choice(["unsigned", "unsigned", "unsigned long", "unsigned char", "float"])
    bounds, seen = [], []
    for x in outer + inner:
        low, high = rng.choice(["0", "0", "1", *seen[-1:]]), rng.choice(["n", "n", "m", *(f"{y} + 1" for y in seen[:1])])
        bounds.append((x, *(("0", "3") if x == "p" else (low, high)), rng.choice(["++"] * 7 + [" += 2"])))
        seen += [x] * (x != "p")

    arrays = {"R": (type, max(len(outer), 1))}
    result = "R" + ("".join(f"[{x}]" for x in rng.sample(outer, len(outer))) or "[0]")

    def read(name):
        axes = rng.sample(outer, min(len(outer), rng.choice([1, 1, 2]))) + list(inner.replace("p", ""))
        axes = [rng.choice([x] * 5 + [f"{x} + 2", f"2 * {x}", *[f"{x} + p"] * 3 * ("p" in inner)]) for x in rng.sample(axes, len(axes))]
        arrays[name] = (type, len(axes))
        return name + "".join(f"[{x}]" for x in axes)

    value = f"{read('A')} {rng.choice('*+')} {read('B')}"
    target = rng.choice([result, "own"])
    updates = [f"{target} += {value};"] * 3 + [f"{target} -= {value};", f"if ({value} > {target}) {target} = {value};"]
    update = rng.choice(updates + [f"{target} ^= {value};"] * (type != "float"))
    if rng.random() < 0.2:
        update = f"if ({rng.choice(seen)} != {rng.choice(seen + ['3'])} + 1) {{ {update} }}"
    before = f"{type} own = {result};" if target == "own" else rng.choice(["", f"{result} = 5;"])
    after = f"{result} = own + 1;" if target == "own" else rng.choice(["", f"{result} *= 3;"])
    body = f"{loops(bounds[: len(outer)])}{{ {before} {loops(bounds[len(outer) :])}{{ {update} }} {after} }}"
    if rng.random() < 0.3:
        body = f"for (int t = 0; t < 2; t++) {{ {body} for (int i = 0; i < n; i++) A{'[i]' * arrays['A'][1]} = R{'[i]' * arrays['R'][1]} + t; }}"
    return f"region{seed}", arrays, body


I, IJ = loops([("i", 0, "n", "++")]), loops([("i", 0, "n", "++"), ("j", 0, "m", "++")])
U1, U2 = ("unsigned", 1), ("unsigned", 2)

SHAPES = [
    ("product", {"C": ("float", 2), "A": ("float", 2), "B": ("float", 2)}, I + "for (int k = 0; k < m; k++) for (int j = 0; j < n; j++) C[i][j] += A[i][k] * B[k][j];"),
    ("transposed", {"A": U2, "B": U2}, IJ + "B[i][j] = A[i][j] + 3 * A[j][i];"),
    ("by_rows", {"y": U1, "A": U2, "x": U1}, IJ + "y[i] += A[i][j] * x[j];"),
    ("by_columns", {"y": U1, "A": U2}, IJ + "y[j] = A[i][j] < y[j] ? A[i][j] : y[j];"),
    ("wave", {"A": U2}, IJ + "A[i + 1][j + 1] += A[i][j + 1] + A[i + 1][j];"),
    ("band", {"A": U2}, I + "for (int j = i; j < i + 3; j++) A[i][j] += j;"),
    ("scratch", {"A": U1}, "for (int t = 0; t < 2; t++) { unsigned next[n + 1], first = A[0] + 1; " + I + "next[i] = A[i] + A[i + 1] + first; " + I + "A[i] = next[i]; }"),
]

LANGUAGE = [
    (
        "narrow",
        {"a": ("signed char", 1), "b": ("unsigned short", 1), "c": ("_Bool", 1), "d": ("long long", 1), "u": U1},
        I + "{ a[i] += b[i] >> 3; b[i] <<= i % 5; c[i] += a[i] & 2; d[i] = (d[i] * 5000000000LL) >> (u[i] & 7); u[i] = ~u[i] / 7 % 1000 ^ (unsigned short)a[i]; }",
    ),
    (
        "mixed",
        {"x": ("float", 1), "y": ("double", 1), "u": U1, "w": ("unsigned long", 1)},
        I + "{ y[i] = sqrt(fabsf(x[i])) + y[i] / 7 + u[i] + fmin(x[i], INFINITY); x[i] = roundf(x[i] / 2) + floorf(x[i] / 8) + isnan(x[i]);"
        " w[i] = (w[i] > u[i]) + labs((long)w[i]) + lrint(y[i]); }",
    ),
    ("gather", {"A": U1, "at": ("unsigned char", 1), "B": U1}, I + "if (A[i] % 3) B[i] = A[at[i] % 8] + A[(i + 1) % n];"),
    ("histogram", {"count": U1, "A": U1}, I + "count[A[i] % 8] += 1;"),
    ("window", {"A": U2, "B": U2}, IJ + "{ unsigned w[3]; for (int k = 0; k < 3; k++) w[k] = A[i + k][j]; B[i][j] = w[A[i][j] % 3] - w[1]; }"),
    ("names", {"class": U1, "kernel": U1, "threadIdx": U1}, "for (int local = 0; local < n; local++) class[local] = kernel[local] + threadIdx[local];"),
]
