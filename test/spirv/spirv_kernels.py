"""Kernels for the tests of SPIR-V, each with its plain C."""

import random
import re

from kernel_run import RandomKernel
from kernel_suite import Kernel


def one_statement(head, body, domain, schedule=None):
    parameters = ", ".join(re.findall(r"\b(?:int|long) (\w+)[,)]", head))
    instance = domain.split(" :")[0]
    return Kernel(
        f'function: {head}\nstatements:\n  {instance}: "{body}"\nschedule:\n  domain: "[{parameters}] -> {{ {domain} }}"\n'
        f'  child: {{schedule: "[{parameters}] -> {{ {instance} -> {schedule or instance[1:]} }}", permutable: 1}}\n'
    )


class RandomBodies(RandomKernel):
    """Without the functions that a device may round in its own way."""

    def body(self):
        return super().body().replace("exp", "fabs").replace("log", "sqrt").replace("pow", "fmin")


def random_bodies(seed):
    made = RandomBodies(seed)
    return made.kernel, made.plain


def random_grid(seed):
    """A time loop around two parallel statements, on skewed, strided and triangular shapes."""
    rng = random.Random(seed)
    names = "ijkl"[: 1 + seed % 4]
    head = f"void grid{seed}(int n, long m, int P{'[n + 9]' * len(names)}, long Q{'[n + 9]' * len(names)})"
    own = "".join(f"[{x} + 4]" for x in names)
    near = "".join(f"[{rng.choice(names)} + {rng.randint(3, 5)}]" for _ in names)
    weights = " + ".join(f"{3 + 4 * k} * {x}" for k, x in enumerate(names))
    bodies = {"S": f"P{own} += (Q{near} + {weights} - t) % 17;", "T": f"Q{own} -= P{near} / 3 + m;"}

    def condition():
        a, b = rng.sample([*names, "t", "m"], 2)
        return rng.choice([f"{a} <= {b} + 1", f"{a} + {b} >= 1", f"3 * {a} <= 2 * {b} + n", f"({a} + {b} + 30) % {rng.randint(2, 3)} == 0"])

    def members():
        order = rng.sample(names, len(names))
        skews = [rng.choice(["", "", " + n", *(f" - {outer}" for outer in ["t", *order[:k]])]) for k in range(len(order))]
        return ", ".join(f"{rng.choice([1, 1, -1, 3])} * {x}{skew}" for x, skew in zip(order, skews))

    conditions = {s: " && ".join(condition() for _ in range(rng.randint(1, 2))) for s in bodies}
    instances = {s: f"{s}[t, {', '.join(names)}]" for s in bodies}
    domain = "; ".join(f"{instances[s]} : 0 <= t < 3 and -3 <= {', '.join(names)} < n and {conditions[s]}" for s in bodies)
    text = (
        f"function: {head}\nstatements:\n"
        + "".join(f"  {instances[s]}: {bodies[s]}\n" for s in bodies)
        + f'schedule:\n  domain: "[n, m] -> {{ {domain.replace("==", "=").replace("&&", "and")} }}"\n  child:\n'
        + f'    schedule: "{{ {instances["S"]} -> [t]; {instances["T"]} -> [t] }}"\n    child:\n      sequence:\n'
        + "".join(
            f'      - filter: "{{ {instances[s]} }}"\n'
            f'        child: {{schedule: "[n] -> {{ {instances[s]} -> [{members()}] }}", permutable: 1}}\n'
            for s in bodies
        )
    )
    loops = "".join(f"for (long {x} = -3; {x} < n; {x}++) " for x in names)
    nests = "".join(f"{loops}if ({conditions[s]}) {bodies[s]}\n" for s in bodies)
    return Kernel(text), f"{head} {{\nfor (long t = 0; t < 3; t++) {{\n{nests}}}}}\n"
