"""Writes seeded schedules like those that optimizers make: FOLDER FIRST_SEED COUNT.

Each is a well-known loop nest under a composition of transformations; the file's name says which
family. A context keeps the sizes small, so that listing all instances is quick.
"""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

# For each statement, by name, the value of one band member.
Member = dict[str, str]


@dataclass
class Statement:
    name: str
    iterators: str  # one letter for each coordinate
    domain: str
    time: list[str]  # its place in the loops, before tiling

    @property
    def instance(self) -> str:
        return f"{self.name}[{', '.join(self.iterators)}]"


@dataclass
class Band:
    members: list[Member]
    options: list[str] = field(default_factory=list)


@dataclass
class Program:
    """Nested bands over all statements, and then the statements in sequence."""

    statements: list[Statement]
    bands: list[Band]
    sizes: list[str]  # parameters that the context bounds by `limit`
    limit: int
    ranges: dict[str, tuple[int, int]] = field(default_factory=dict)  # the other parameters
    facts: list[str] = field(default_factory=list)  # further constraints of the context
    mapped: str = ""  # a filter on all statements, with {name} for each key of `mapping`
    mapping: dict[str, Member] = field(default_factory=dict)

    def condition(self, statement: Statement) -> str:
        values = {key: member[statement.name] for key, member in self.mapping.items()}
        return statement.domain + (" and " + self.mapped.format(**values) if self.mapped else "")


# Statements as (iterators, domain, time), in the order of the source.
Nest = list[tuple[str, str, str]]
ALGEBRA: list[Nest] = [
    [("ij", "0 <= i < N and 0 <= j < M", "i, j")],
    [("ij", "0 <= j <= i and i < N", "i, j")],
    [("ij", "0 <= i < N and 0 <= j < M and i - 3 <= j <= i + 4", "i, j")],
    [("i", "0 <= i < N", "i, 0"), ("ij", "0 <= i < N and 0 <= j < M", "i, j"), ("i", "0 <= i < N", "i, M")],
    [("ij", "0 <= j < i and i < N", "i, j"), ("i", "0 <= i < N", "i, i")],
    [("ijk", "0 <= i < N and 0 <= j < M and 0 <= k < N", "i, j, k")],
    [("ij", "0 <= i < N and 0 <= j < M", "i, j, 0"), ("ijk", "0 <= i < N and 0 <= j < M and 0 <= k < N", "i, j, k")],
    [("ij", "0 <= j <= i and i < N", "i, j, 0"), ("ijk", "0 <= j <= i and i < N and 0 <= k < M", "i, j, k")],
    [("kj", "0 <= k < j and j < N", "k, k, j"), ("kij", "0 <= k < i and i < N and k < j < N", "k, i, j")],
    [("ijk", "0 <= k < j and j <= i < N", "i, j, k"), ("ij", "0 <= j < i and i < N", "i, j, j"),
     ("i", "0 <= i < N", "i, i, i")],
    [("ijk", "0 <= i < N and 0 <= j < M and 0 <= k < 3 and 1 <= i + k <= N", "i, j, k")],
]
STENCILS: list[Nest] = [
    [("ti", "0 <= t < M and 1 <= i < N - 1", "t, t + i")],
    [("ti", "0 <= t < M and 1 <= i < N - 1", "t, 2*t + i"), ("ti", "0 <= t < M and 1 <= i < N - 1", "t, 2*t + i + 1")],
    [("tij", "0 <= t < M and 1 <= i < N - 1 and 1 <= j < N - 1", "t, t + i, 2*t + i + j")],
    [("tij", "0 <= t < M and 1 <= i < N - 1 and 1 <= j < N - 1", "t, 2*t + i, 2*t + j"),
     ("tij", "0 <= t < M and 1 <= i < N - 1 and 1 <= j < N - 1", "t, 2*t + i + 1, 2*t + j + 1")],
    [("tj", "0 <= t < M and 0 <= j < N", "t, t, t + j"),
     ("tij", "0 <= t < M and 1 <= i < N and 0 <= j < N", "t, t + i, t + j"),
     ("tij", "0 <= t < M and 0 <= i < N - 1 and 0 <= j < N - 1", "t, t + i + 1, t + j + 1")],
]
LIMITS = {1: 200, 2: 36, 3: 13}


def floor(value: str, divisor: int) -> str:
    return f"floord({value}, {divisor})"


def mod(value: str, divisor: int) -> str:
    return f"(({value}) mod {divisor})"


def each(member: Member, function: Callable[[str], str]) -> Member:
    return {name: function(value) for name, value in member.items()}


def start(statements: list[Statement]) -> tuple[Program, list[Member]]:
    """A program without bands, and the members that run it in its original order."""
    depth = len(statements[0].time)
    sizes = [p for p in "NM" if any(p in s.domain for s in statements)]
    members = [{s.name: s.time[k] for s in statements} for k in range(depth)]
    return Program(statements, [], sizes, LIMITS[depth]), members


def pick(rng: random.Random, nests: list[Nest]) -> tuple[Program, list[Member]]:
    nest = rng.choice(nests)
    return start([Statement(f"S{k}", its, domain, time.split(", ")) for k, (its, domain, time) in enumerate(nest)])


def reshape(rng: random.Random, members: list[Member]) -> list[Member]:
    """Perhaps interchanges, reverses and skews."""
    members = rng.sample(members, len(members)) if rng.random() < 0.4 else list(members)
    if rng.random() < 0.25:
        k = rng.randrange(len(members))
        members[k] = each(members[k], lambda e: f"-({e})")
    if len(members) > 1 and rng.random() < 0.2:
        a, b = rng.sample(range(len(members)), 2)
        factor = rng.choice([1, 1, 2, -1])
        members[b] = {s: f"{e} + {factor}*({members[a][s]})" for s, e in members[b].items()}
    return members


def loop_types(rng: random.Random, n: int) -> list[str]:
    kind = rng.choice(["", "", "", "atomic", "separate"])
    return [f"{kind}[{k}]" for k in range(n) if kind and rng.random() < 0.7]


def tile(rng: random.Random, members: list[Member], levels: int) -> list[Band]:
    """Tile bands and then the point band, in any of the forms that compilers use."""
    sizes = [[rng.choice([2, 3, 3, 4, 5, 7]) for _ in members]]
    for _ in range(levels - 1):
        nested = rng.random() < 0.6
        sizes.insert(0, [s * rng.choice([2, 3]) if nested else s + rng.randint(2, 6) for s in sizes[0]])
    scaled, shifted = rng.random() < 0.4, rng.random() < 0.4
    bands = []
    for level in sizes:
        bands.append(Band([{s: f"{size if scaled else 1}*{floor(e, size)}" for s, e in member.items()}
                           for member, size in zip(members, level)]))
        if shifted:
            members = [{s: mod(e, size) for s, e in member.items()} for member, size in zip(members, level)]
    outer = bands[0].members
    if len(outer) > 1 and not scaled and rng.random() < 0.2:  # a wavefront of tiles
        outer[0] = {s: f"{e} + {outer[1][s]}" for s, e in outer[0].items()}
    return [*bands, Band(members, loop_types(rng, len(members)) if levels == 1 else [])]


def tiled(rng: random.Random) -> Program:
    program, members = pick(rng, ALGEBRA)
    program.bands = tile(rng, reshape(rng, members), rng.choice([1, 2, 2, 3] if len(members) == 2 else [1, 1, 2]))
    return program


def skewed(rng: random.Random) -> Program:
    program, members = pick(rng, STENCILS)
    program.bands = tile(rng, members, rng.choice([1, 2, 2, 3]) if len(members) == 2 else 1)
    return program


def diamond(rng: random.Random) -> Program:
    flat, size, n = rng.random() < 0.6, rng.choice([3, 4, 5, 7, 8]), rng.choice([1, 1, 2])
    domain = "0 <= t < M and 1 <= i < N - 1" + ("" if flat else " and 1 <= j < N - 1")
    its = "ti" if flat else "tij"
    program, members = start([Statement(f"S{k}", its, domain, [f"{n}*t + {k}", *its[1:]]) for k in range(n)])
    time = members[0]
    left, right = (each(time, lambda t: floor(f"{t} {sign} i", size)) for sign in "-+")
    tiles = [{s: f"{left[s]} + {right[s]}" for s in time}, rng.choice([left, right])]
    if not flat and rng.random() < 0.6:
        tiles.append(each(time, lambda t: floor(f"{t} + j", size + 1)))
    program.bands = [Band(tiles), Band(members, loop_types(rng, len(members)))]
    return program


def hexagonal(rng: random.Random) -> Program:
    """Hybrid hexagonal tiling: each phase is a statement, so the rows are shifted by half a tile."""
    height, width = rng.randint(1, 3), rng.randint(0, 4)
    rows, columns = 2 * height + 2, 2 * width + 2 * height + 2
    statements = []
    for phase in range(2):
        t, i = (f"t + {height + 1}", f"i + {height + width + 1}") if phase == 0 else ("t", "i")
        a, b = mod(t, rows), mod(i, columns)
        inside = (f"{a} - {b} <= {height + 1} and {a} + {b} <= {3 * height + 1 + width} and "
                  f"{a} + {b} >= {height} and {b} - {a} <= {width + height}")
        time = [floor(t, rows), str(phase), floor(i, columns), *rng.choice([(a, b), ("t", "i")])]
        statements.append(Statement(f"S{phase}", "ti", f"0 <= t < M and 1 <= i < N - 1 and {inside}", time))
    members = [{s.name: s.time[k] for s in statements} for k in range(5)]
    return Program(statements, [Band(members[:3]), Band(members[3:], loop_types(rng, 2))], ["N", "M"], LIMITS[2])


def fused(rng: random.Random) -> Program:
    """A pipeline of stages with shrinking domains, fused with shifts."""
    n, its = rng.choice([2, 3, 4, 6, 13, 15]), rng.choice(["i", "ij", "ij"])
    its = "i" if n > 6 and rng.random() < 0.6 else its
    margins, statements = [0] * len(its), []
    for k in range(n):
        margins = [m + rng.choice([0, 0, 1, 1, 2] if n < 7 else [0, 0, 0, 1]) for m in margins]
        domain = " and ".join(f"{m} <= {i} < {p} - {m}" for i, p, m in zip(its, "NM", margins))
        statements.append(Statement(f"S{k}", its, domain, [f"{i} + {m}" for i, m in zip(its, margins)]))
    program, members = start(statements)
    program.limit = 60 if len(its) == 1 else 24
    program.bands = tile(rng, members, 1) if n < 7 and rng.random() < 0.5 else [Band(members)]
    return program


def switched(rng: random.Random) -> Program:
    """Statements under flags and under conditions on the outer loop."""
    conditions = ["P >= 1", "Q >= 1", "P = 0", "P >= 1 and Q >= 2", "i >= 1 and i < N - 1", "i = 0", "j >= 1",
                  "i >= P and i < N - Q", "(P >= 2 or Q = 0)", f"{mod('i', 2)} = 0", "j < M - 1", "P != Q"]
    statements = [Statement(f"S{k}", "ij", " and ".join(["0 <= i < N and 0 <= j < M", *rng.sample(conditions, rng.randint(0, 2))]),
                            ["i", "j"]) for k in range(rng.randint(2, 6))]
    program, members = start(statements)
    program.limit, program.ranges = 20, {"P": (0, 3), "Q": (0, 3)}
    program.bands = tile(rng, members, 1) if rng.random() < 0.3 else [Band(members)]
    return program


def jammed(rng: random.Random) -> Program:
    """Strip-mines up to two loops, and unrolls the strips innermost."""
    program, members = pick(rng, ALGEBRA + STENCILS[:2])
    factors = {k: rng.choice([2, 2, 3, 4]) for k in rng.sample(range(len(members)), rng.randint(1, 2))}
    outer = [each(m, lambda e: floor(e, factors[k])) if k in factors else m for k, m in enumerate(members)]
    shifted = rng.random() < 0.5
    inner = [each(members[k], lambda e: mod(e, factors[k]) if shifted else e) for k in sorted(factors)]
    options = []
    if 0 in factors and rng.random() < 0.6:
        names = ", ".join(f"c{k}" for k in range(len(members)))
        options = [f"isolate[[] -> [{names}]] : 0 <= {factors[0]}*c0 <= N - {factors[0]}"]
    program.bands = [Band(outer, options), Band(inner, [f"unroll[{k}]" for k in range(len(inner))])]
    return program


def gpu(rng: random.Random) -> Program:
    """Tiles go to blocks and points to threads, both cyclically."""
    program, members = pick(rng, ALGEBRA)
    sizes = [rng.choice([4, 5, 6, 8]) for _ in members]
    tiles = [each(m, lambda e: floor(e, size)) for m, size in zip(members, sizes)]
    points = [each(m, lambda e: mod(e, size)) for m, size in zip(members, sizes)]
    filters = []
    for k in range(rng.randint(1, 2)):
        for name, member, count in ((f"B{k}", tiles[k], rng.choice([2, 3, 4])), (f"T{k}", points[k], rng.choice([2, 3, 4]))):
            program.ranges[name], program.mapping[name] = (0, count - 1), member
            filters.append(f"{mod(f'{{{name}}} - {name}', count)} = 0")
    program.mapped, program.limit = " and ".join(filters), LIMITS[len(members)] + 8
    unrolled = [f"unroll[{rng.randrange(len(filters) // 2)}]"] if rng.random() < 0.25 else loop_types(rng, len(members))
    program.bands = [Band(tiles), Band(points, unrolled)]
    return program


def flattened(rng: random.Random) -> Program:
    """Two loops folded into one dimension. With three, isl's code overflows."""
    program, members = pick(rng, ALGEBRA + STENCILS[:2])
    members = reshape(rng, members)
    factor, spacing = rng.choice([500, 501, 512, 1000, 1024]), rng.choice([1, 1, len(program.statements)])
    flat = {s: f"{spacing}*({factor}*({e}) + {members[1][s]}) + {k % spacing}" for k, (s, e) in enumerate(members[0].items())}
    program.bands = [Band([flat, *members[2:]])]
    return program


def strided(rng: random.Random) -> Program:
    """Up- and downsampling, and red-black sweeps: statements on shifted or different strides."""
    step, its, mixed = rng.choice([2, 2, 3, 4, 6]), rng.choice(["i", "ij"]), rng.random() < 0.3
    statements = []
    for k in range(rng.randint(2, 4)):
        domain = " and ".join(f"{rng.choice([0, 0, 1])} <= {i} < {p} - {rng.choice([0, 0, 1])}" for i, p in zip(its, "NM"))
        if rng.random() < 0.2:
            domain += f" and {mod(' + '.join(its), 2)} = {k % 2}"
        time = [f"{rng.choice([1, 2, step]) if mixed else step}*{i} + {rng.randint(0, step)}" for i in its]
        statements.append(Statement(f"S{k}", its, domain, time))
    program, members = start(statements)
    program.limit = 24
    program.bands = tile(rng, members, 1) if rng.random() < 0.25 else [Band(members, loop_types(rng, len(its)))]
    return program


def clipped(rng: random.Random) -> Program:
    """A window inside many boxes: dozens of pairs of bounds, and perhaps a long context."""
    n = rng.randint(5, 7)
    bounds = [f"{rng.choice(['', '', 'i - '])}A{k} <= j < {rng.choice(['N - ', 'N - ', 'i + 4 + '])}Z{k}" for k in range(n)]
    domain = " and ".join(["0 <= i < N and 0 <= j < N", *bounds])
    program, members = start([Statement("S0", "ij", domain, ["i", "j"])])
    program.limit, program.ranges = 20, {f"{letter}{k}": (0, 3) for letter in "AZ" for k in range(n)}
    if rng.random() < 0.4:
        pairs = [(a, b) for a in program.ranges for b in program.ranges if a < b]
        program.facts = [f"{a} + {b} <= {rng.randint(4, 5)}" for a, b in rng.sample(pairs, 45)]
    program.bands = [Band(reshape(rng, members))]  # isl takes too long to tile these
    return program


FAMILIES = [tiled, skewed, diamond, hexagonal, fused, switched, jammed, gpu, flattened, strided, clipped]


def lines(program: Program, context: list[str]) -> Iterator[str]:
    params = f"[{', '.join([*program.sizes, *program.ranges])}] -> "
    ranges = [f"{low} <= {name} <= {high}" for name, (low, high) in program.ranges.items()]
    sets = "; ".join(f"{s.instance} : {program.condition(s)}" for s in program.statements)
    yield f'domain: "{params}{{ {sets} }}"'
    nodes = [[f'context: "{params}{{ [] : {" and ".join([*context, *ranges, *program.facts]) or "true"} }}"']]
    for band in program.bands:
        members = ("; ".join(f"{s.instance} -> [({m[s.name]})]" for s in program.statements) for m in band.members)
        nodes.append([f'schedule: "{params}[{", ".join(f"{{ {m} }}" for m in members)}]"', "permutable: 1"])
        if band.options:
            nodes[-1].append(f'options: "{params}{{ {"; ".join(band.options)} }}"')
    if len(program.statements) > 1:
        nodes.append(["sequence:", *(f'- filter: "{{ {s.instance} }}"' for s in program.statements)])
    for depth, node in enumerate(nodes):
        yield "  " * depth + "child:"
        yield from ("  " * (depth + 1) + line for line in node)


def make(seed: int) -> tuple[str, Program]:
    family = FAMILIES[seed % len(FAMILIES)]
    return family.__name__, family(random.Random(seed))


def text(program: Program) -> str:
    return "\n".join(lines(program, [f"{size} <= {program.limit}" for size in program.sizes])) + "\n"


def write(folder: Path, first: int, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        name, program = make(seed)
        (folder / f"{name}-{seed}.st").write_text(text(program))


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
