"""Reads data plans, and makes kernels whose accesses are easy to list."""

import functools
import itertools
import json
import operator
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from kernel_suite import Kernel

DRIVER = Path("polyloom").resolve()
OPERATORS = {
    **{name: getattr(operator, name) for name in "add sub mul eq le lt ge gt".split()},
    **dict.fromkeys(["div", "fdiv_q", "pdiv_q"], operator.floordiv),
    **dict.fromkeys(["pdiv_r", "zdiv_r"], operator.mod),
    **dict.fromkeys(["and", "and_then"], lambda a, b: a and b),
    **dict.fromkeys(["or", "or_else"], lambda a, b: a or b),
    **dict.fromkeys(["cond", "select"], lambda test, a, b: a if test else b),
    "minus": operator.neg,
    "min": min,
    "max": max,
}


def evaluate(tree, values):
    if isinstance(tree, dict):
        return OPERATORS[tree["op"]](*(evaluate(arg, values) for arg in tree["args"]))
    return values[tree] if isinstance(tree, str) else tree


@functools.cache
def plan_of(kernel):
    return {array["name"]: array for array in json.loads(kernel.translate(DRIVER, "--data-plan"))["arrays"]}


def planned_bytes(kernel, sizes):
    """To the device, and from it."""
    values = dict(zip((argument.name for argument in kernel.arguments if argument.is_size), sizes))
    return [sum(evaluate(array[key]["ast"], values) for array in plan_of(kernel).values()) for key in ("bytes_to", "bytes_from")]


def nests(name, arrays, *statements):
    """Loop nests over i and j, one after the other. Each statement is a domain and a body."""
    text = f"function: void {name}(int n, int m, {arrays})\nstatements:\n"
    text += "".join(f'  S{k}[i, j]: "{body}"\n' for k, (_, body) in enumerate(statements))
    domain = "; ".join(f"S{k}[i, j] : {domain}" for k, (domain, _) in enumerate(statements))
    text += f'schedule:\n  domain: "[n, m] -> {{ {domain} }}"\n  child:\n    sequence:\n'
    for k in range(len(statements)):
        text += f'    - filter: "{{ S{k}[i, j] }}"\n      child: {{schedule: "{{ S{k}[i, j] -> [i, j] }}"}}\n'
    return Kernel(text)


def with_plain_c(name, arrays, *statements):
    """The same, with its reference. Domains lie in the n by m box, and are C but for their "and" and " = "."""
    plain = f"void {name}(int n, int m, {arrays}) {{\n"
    for domain, body in statements:
        condition = domain.replace(" and ", " && ").replace(" = ", " == ")
        plain += f"for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) if ({condition}) {{ {body} }}\n"
    boxed = [(f"0 <= i < n and 0 <= j < m and {domain}", body) for domain, body in statements]
    return nests(name, arrays, *boxed), plain + "}\n"


class RandomSections:
    """Strides, offsets, triangles and overwritten arrays. n may go up to 7, and m to 20."""

    ARRAYS = "double A[96], float B[n][m], long C[96][96], int D[2][n][m]"
    CONDITIONS = ["0 <= i"] * 4 + ["j <= i", "i >= 2 and j >= 2", "i % 2 = 1", "(j + n) % 3 = 0", "i + j >= m", "i = 1", "j <= m - 2", "n >= 4"]
    FREE = ["i", "j", "2 * i", "4 * j + 1", "i + j", "n - i", "(i + m) / 2", "i % 3", "1", "5 * i + j % 2", "5 * i + j", "n + 2", "3 * i + m"]

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.names = rng.sample("ABCD", rng.randint(1, 3))
        # Each is a condition, a target, whether the target is read, and the other reads.
        self.statements = [
            (rng.choice(self.CONDITIONS), self.element(), rng.random() < 0.2, [self.element() for _ in range(rng.choice([0, 0, 1, 2]))])
            for _ in range(rng.randint(1, 3))
        ]
        bodies = [
            (condition, f"{self.text(target)} {'+=' if adds else '='} (i + 3 * j{''.join(' + ' + self.text(read) for read in reads)}) / 4;")
            for condition, target, adds, reads in self.statements
        ]
        self.kernel, self.plain = with_plain_c(f"sections{seed}", self.ARRAYS, *bodies)

    def element(self):
        choice, name = self.rng.choice, self.rng.choice(self.names)
        box = [choice(["i"] * 4 + ["i / 2", "n - 1 - i", "0"]), choice(["j"] * 5 + ["m - 1", "j / 2 * 2"])]
        free = [choice(self.FREE), choice(self.FREE)]
        return name, {"A": free[:1], "B": box, "C": free, "D": [choice(["0", "1", "i % 2"]), *box]}[name]

    @staticmethod
    def text(element):
        return element[0] + "".join(f"[{subscript}]" for subscript in element[1])

    def accesses(self, n, m):
        """In their order: the array, the subscripts, and whether it is a write."""
        for condition, target, adds, reads in self.statements:
            for i, j in itertools.product(range(n), range(m)):
                values = {"n": n, "m": m, "i": i, "j": j}
                if not eval(compiled(condition), values):
                    continue
                for k, (name, subscripts) in enumerate([*reads, *[target] * (1 + adds)]):
                    yield name, eval(compiled(", ".join(subscripts) + ","), values), k == len(reads) + adds


@functools.cache
def compiled(text):
    return compile(text.replace("/", "//").replace(" = ", " == "), "", "eval")
