"""Scheduling problems that can write themselves as files, and list their instances by brute force."""

import itertools
import random
from dataclasses import dataclass, field

PARAMS = {"M": 5, "N": 3}
REACH = range(-3, 12)  # holds every coordinate of every instance


def value(row, point):
    """A row has coefficients for the point and the parameters, and then a constant."""
    return sum(c * x for c, x in zip(row, [*point, *PARAMS.values(), 1]))


def matrix(header, rows):
    return "\n".join(" ".join(map(str, line)) for line in [[len(rows), *header], *rows]) + "\n"


@dataclass
class Statement:
    depth: int
    parts: list  # of lists of rows >= 0
    times: list  # of (row, divisor): floor(row / divisor)
    multiple: tuple = None  # (row, modulus), which holds in all parts

    def instances(self):
        for point in itertools.product(REACH, repeat=self.depth):
            if (any(all(value(row, point) >= 0 for row in part) for part in self.parts)
                    and not (self.multiple and value(self.multiple[0], point) % self.multiple[1])):
                yield point

    def time(self, point):
        return tuple(value(row, point) // divisor for row, divisor in self.times)

    def domain_text(self, is_long):
        d, n_local = self.depth, int(bool(self.multiple))
        header = [d + n_local + 4] + ([d, 0, n_local, 2] if is_long or n_local else [])
        lattice = [[0, *self.multiple[0][:d], self.multiple[1], *self.multiple[0][d:]]] if n_local else []
        return f"{len(self.parts)}\n" + "".join(
            matrix(header, [[1, *row[:d], *[0] * n_local, *row[d:]] for row in part] + lattice)
            for part in self.parts)

    def scattering_text(self, is_long):
        n, rows = len(self.times), []
        for k, (row, divisor) in enumerate(self.times):
            rest = [*(-divisor * (j == k) for j in range(n)), *row]
            rows.append([int(divisor > 1), *rest])
            if divisor > 1:
                rows.append([1, *(-c for c in rest[:-1]), divisor - 1 - rest[-1]])
        return matrix([n + self.depth + 4] + ([n, self.depth, 0, 2] if is_long else []), rows)


@dataclass
class Problem:
    statements: list
    events: list = field(init=False)  # (time, number, point)

    def __post_init__(self):
        self.events = [(s.time(point), number, point)
                       for number, s in enumerate(self.statements, 1) for point in s.instances()]
        self.length = len(self.statements[0].times)
        self.names = [f"t{k + 1}" for k in range(self.length)]

    def as_cloog(self, language="c"):
        text = f"{language}\n0 4\n0\n{len(self.statements)}\n"
        text += "".join(s.domain_text(False) + "0 0 0\n" for s in self.statements) + "0\n"
        if self.length:
            text += f"{len(self.statements)}\n" + "".join(s.scattering_text(False) for s in self.statements)
            text += f"{self.length}\n{' '.join(self.names)}\n"
        return text

    def as_openscop(self):
        text = f"<OpenScop>\nC\nCONTEXT\n0 4 0 0 0 2\n1\n<strings> M N </strings>\n{len(self.statements)}\n"
        for s in self.statements:
            text += f"2\nSCATTERING\n{s.scattering_text(True)}DOMAIN\n{s.domain_text(True)}0\n"
        return text + f"<scatnames>\n{' '.join(self.names)}\n</scatnames>\n</OpenScop>\n"

    def in_file_order(self):
        return [(number, point) for _, number, point in sorted(self.events)]


def unit(depth, k, factor=1, m=0, n=0, constant=0):
    return [*(factor * (j == k) for j in range(depth)), m, n, constant]


def box(depth, *bounds):
    """Each bound is (first, last); last is a number, or (M's factor, N's factor, constant)."""
    rows = []
    for k, (first, last) in enumerate(bounds):
        rows += [unit(depth, k, constant=-first), unit(depth, k, -1, *(last if isinstance(last, tuple) else (0, 0, last)))]
    return rows


def random_box(rng, depth):
    return box(depth, *((rng.randint(-2, 2), rng.choice([rng.randint(1, 4), (1, 0, -1), (0, 1, 1)]))
                        for _ in range(depth)))


def random_row(rng, depth):
    return [*(rng.choice([-2, -1, 0, 0, 1, 1, 3]) for _ in range(depth)), rng.choice([0, 0, 1]), 0, rng.randint(-2, 3)]


def random_problem(seed):
    rng = random.Random(seed)
    length, depth, statements = rng.choice([0, 1, 2, 2, 3]), rng.randint(1, 2), []
    for _ in range(rng.randint(1, 3)):
        own = depth if rng.random() < 0.8 else rng.randint(0, 3)
        parts = [random_box(rng, own) + [random_row(rng, own)] * (rng.random() < 0.4) for _ in range(rng.choice([1, 1, 2]))]
        times = [(random_row(rng, own), rng.choice([1, 1, 1, 3])) if rng.random() < 0.75
                 else (unit(own, -1, constant=rng.randint(0, 1)), 1) for _ in range(length)]
        statements.append(Statement(own, parts, times, (random_row(rng, own), rng.randint(2, 3)) if rng.random() < 0.25 else None))
    return Problem(statements)


def random_band(seed):
    """Three time dimensions, whose bounds often do not depend on each other, so that loops can be jammed."""
    rng = random.Random(seed)
    statements, step = [], rng.choice([1, 1, 2])
    outer = random_box(rng, 3)[:2]
    for _ in range(rng.randint(1, 3)):
        times = [(unit(3, k, step if k == 0 else 1, constant=rng.choice([0, 0, 0, step - 1 if k == 0 else 1])), 1) for k in range(3)]
        inner = random_box(rng, 3)[2:]
        if rng.random() < 0.3:  # meets the others in one point at the most
            inner[2:] = box(3, (0, 0), (0, 0), rng.choice([(-3, 0), (0, 0), (0, 2)]))[4:]
        statements.append(Statement(3, [outer + inner], times))
    return Problem(statements)
