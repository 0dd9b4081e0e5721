#!/usr/bin/env python3
"""Reads random texts with polyloom and with isl 0.27, and compares. Starts in the build folder.

The grammar of isl changed after 0.25, so this loads the isl that comes with islpy.
NOTATION_SEEDS=FIRST:END chooses other texts.
"""

import collections
import ctypes
import os
import random
import re
import sys
import unittest
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
DRIVERS = Path(os.environ.get("POLYLOOM_DRIVERS") or CACHE / "polyloom" / "drivers")
ISL = DRIVERS / "islpy/lib/libisl.so"
POLYLOOM = Path(".libs/libpolyloom.so").resolve()
SEEDS = range(*map(int, os.environ.get("NOTATION_SEEDS", "0:600").split(":")))
ISL_OPERATIONS = 100000
SKIPPED = 77


class Library:
    """library.name(...) calls a function, by default one that returns a pointer."""

    def __init__(self, path, prefix):
        self.library, self.prefix = ctypes.CDLL(str(path)), prefix
        self.ctx = self.ctx_alloc()

    def __getattr__(self, name):
        def call(*arguments, gives=ctypes.c_void_p):
            function = getattr(self.library, self.prefix + name)
            function.restype = gives
            result = function(*(each.encode() if isinstance(each, str) else each for each in arguments))
            return result and (ctypes.c_void_p(result) if gives is ctypes.c_void_p else result.decode() if gives is ctypes.c_char_p else result)

        return call


class Writer:
    """Makes lists of tokens. Operators are strung together with no regard for precedence."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.n_names = 0
        self.operators = 0.25

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, probability):
        return self.rng.random() < probability

    def several(self, make, separator, most=2):
        tokens = make()
        for _ in range(self.rng.randrange(most)):
            tokens += [separator() if callable(separator) else separator, *make()]
        return tokens

    def number(self, least=0):
        return ["2", "^", self.pick("1", "2")] if self.chance(0.05) else [str(self.rng.randint(least, 7))]

    def new_name(self):
        self.n_names += 1
        return self.pick("v", "_", "Q") + str(self.n_names) + self.pick("", "", "'")

    def primary(self, names, depth):
        if depth <= 0 or self.chance(0.7):
            return ["NaN"] if self.chance(0.01) else [self.rng.choice(names)] if self.chance(0.7) else self.number()
        inner = lambda: self.sum(names, depth - 1)
        return self.pick(
            lambda: ["(", *inner(), ")"],
            lambda: ["(", *self.number(), ")"],
            lambda: ["[", *inner(), "]"],
            lambda: [self.pick("floor", "ceil"), "(", *inner(), ")"],
            lambda: [self.pick("floord", "ceild"), "(", *inner(), ",", *self.number(1), ")"],
            lambda: [self.pick("min", "max"), "(", *self.several(inner, ",", 3), ")"],
        )()

    def factor(self, names, depth):
        tokens = []
        while self.chance(0.25):
            tokens += [*self.number(), *self.pick([], ["*"], ["*"], ["*", "-"])]
        primary = self.primary(names, depth)
        tokens += ["*"] * (bool(tokens) and tokens[-1].isdigit() and primary[0] not in names) + primary
        while self.chance(self.operators):
            operator = self.pick("*", "*", "/", "//", "mod", "%")
            tokens += [operator, *["-"] * (operator == "*" and self.chance(0.3)), *self.number(1)]
        return tokens

    def sum(self, names, depth):
        return self.several(lambda: ["-"] * self.pick(0, 0, 0, 0, 0, 0, 1, 1, 2) + self.factor(names, depth), lambda: self.pick("+", "-"))

    def comparison(self, names, depth):
        value = lambda: self.sum(names, depth)
        operator = lambda: self.pick("<", "<=", "=", "!=", ">=", ">")
        if self.chance(0.1):
            return [*value(), ",", *value(), self.pick("<<", "<<=", ">>", ">>="), *value(), ",", *value()]
        side = lambda: self.several(value, ",", 2 if self.chance(0.2) else 1)
        return [*side(), operator(), *self.several(side, operator, 2 if self.chance(0.3) else 1)]

    def exists(self, names, depth):
        names, head = list(names), []
        for _ in range(self.pick(1, 1, 2)):
            name = self.new_name()
            head += [",", name, *(["=", *self.sum(names, 1)] if self.chance(0.4) else [])]
            names += [name] * 2
        tokens = [*head[1:], ":", *self.condition(names, depth - 1)]
        return ["exists", *(["(", *tokens, ")"] if self.chance(0.5) else tokens)]

    def conjunct(self, names, depth):
        if depth <= 0 or self.chance(0.6):
            return [self.pick("true", "false")] if self.chance(0.04) else self.comparison(names, depth)
        return self.pick(
            lambda: ["(", *self.condition(names, depth - 1), ")"],
            lambda: ["(", "(", *self.sum(names, 0), ")", *self.pick([], ["mod", "3"], ["//", "2"], ["*", "2"]), "<=", *self.sum(names, 0), ")"],
            lambda: [self.pick("not", "!"), *self.conjunct(names, depth - 1)],
            lambda: self.exists(names, depth),
        )()

    def condition(self, names, depth):
        connective = lambda: self.pick("and", "&&", "&", "/\\", "or", "||", "|", "\\/", "implies")
        return self.several(lambda: self.conjunct(names, depth), connective, 2 + self.chance(0.2))

    def value(self, names):
        value = lambda: self.sum(names, 1)
        return self.pick(
            value,
            value,
            lambda: [*self.comparison(names, 0), "?", *value(), ":", *value()],
            lambda: ["(", *self.several(lambda: [*value(), ":", *self.comparison(names, 0)], ";"), ")"],
        )()

    def entry(self, names):
        bound = lambda: self.sum(names, 0) if self.chance(0.8) else []
        name = self.new_name()
        tokens = [name]
        if self.chance(0.3):
            definition = self.value(names) if self.chance(0.6) else [*bound(), ":", *bound()]
            tokens = self.pick(["*"], definition, definition, [name, "=", *definition])
        names += [name] * (tokens[0] == name)
        return tokens

    def tuple(self, names, depth=1):
        nested = depth and self.chance(0.1)
        if nested:
            inside = [*self.tuple(names, 0), "->", *self.tuple(names, 0)]
        else:
            inside = [] if self.chance(0.1) else self.several(lambda: self.entry(names), ",")
        return [*self.pick([], ["S"], ["T_1"]), "[", *inside, "]"]

    def part(self, is_map):
        names = ["n"]
        tokens = self.tuple(names) + (["->", *self.tuple(names)] if is_map else [])
        return tokens + ([":", *self.condition(names, 1)] if self.chance(0.6) else [])

    def relation(self, is_map):
        parameters = ["n", *(["=", "-", "3", ":", "9"] if self.chance(0.1) else [])]
        return ["[", *parameters, "]", "->", "{", *self.several(lambda: self.part(is_map), ";", 1 + self.chance(0.2)), "}"]

    def expression(self):
        self.operators = 0.5
        return ["[", "n", "]", "->", "{", "[", "i", ",", *self.sum(["i", "i", "n"], 1), "]", "}"]

    def members(self):
        piece = lambda: ["S", "[", "i", "]", "->", "[", "(", *self.sum(["i", "n"], 1), ")", "]", *([":", *self.condition(["i", "n"], 0)] if self.chance(0.3) else [])]
        return ["[", "n", "]", "->", "[", *self.several(lambda: ["{", *self.several(piece, ";", 1 + self.chance(0.1)), "}"], ","), "]"]

    def spell(self, tokens, is_quoted=False):
        """Now and then with one token lost, doubled or moved, to reach texts that nobody means."""
        tokens = list(tokens)
        if self.chance(0.15):
            k, other = (self.rng.randrange(5, len(tokens) - 1) for _ in range(2))
            tokens[k:k + 1] = self.pick([], [tokens[k]] * 2, [tokens[other]], [tokens[other], tokens[k]])
        text = ""
        for token in tokens:
            token = token.upper() if token.isalpha() and len(token) > 1 and self.chance(0.05) else token
            gap = self.pick("", " ")
            if self.chance(0.01):
                gap = self.pick(" \\\n", " \\\n  ", *([] if is_quoted else ["\n", "\t", " # ] }\n"]))
            would_merge = re.fullmatch(r"[A-Za-z_]\w|\w\d|\d_|[-<>=!&|/\\][<>=&|/\\]", text[-1:] + token[0]) or re.search(r"[A-Za-z_]\d+$", text)
            text += (gap or " " * bool(would_merge)) + token
        return text

    def tree(self):
        domain = self.spell(["[", "n", "]", "->", "{", "S", "[", "i", "]", ":", *self.condition(["i", "n"], 0), "}"], True)
        members = self.spell(self.members(), True)
        colon = self.pick(":", ": ", " : ")
        if self.chance(0.5):
            return f'{{domain{colon}"{domain}",child{colon}{{schedule{colon}"{members}",permutable{colon}1}}}}'
        return f'domain{colon}"{domain}"\nchild:\n  schedule{colon}"{members}"\n  coincident{colon}[1]\n'


class SameAsIsl(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.isl, cls.loom = Library(ISL, "isl_"), Library(POLYLOOM, "loom_")
        cls.isl.options_set_on_error(cls.isl.ctx, 1)
        cls.isl.ctx_set_max_operations(cls.isl.ctx, ctypes.c_ulong(ISL_OPERATIONS))
        cls.loom.ctx_set_max_steps(cls.loom.ctx, ctypes.c_uint64(10**7))
        cls.warnings = []
        cls.handler = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p)(lambda _, cause, __: cls.warnings.append(cause.decode()))
        cls.loom.ctx_set_warning_handler(cls.loom.ctx, cls.handler, None)

    def meaning(self, kind, text):
        """isl's relations for the text, or None. It prints its syntax errors whatever it is told."""
        isl = self.isl
        isl.ctx_reset_operations(isl.ctx)
        saved = os.dup(2)
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        read = getattr(isl, f"{kind}_read_from_str")(isl.ctx, text)
        os.dup2(saved, 2)
        os.close(saved)
        if not read or kind != "schedule":
            return read and [isl.union_map_from_range(read) if kind == "union_set" else read]
        band = isl.schedule_node_child(isl.schedule_get_root(read), 0)
        members = isl.schedule_node_band_get_partial_schedule(band)
        n = isl.multi_union_pw_aff_size(members, gives=ctypes.c_int)
        graphs = [isl.union_map_from_union_pw_aff(isl.multi_union_pw_aff_get_at(members, k)) for k in range(n)]
        return [isl.union_map_from_range(isl.schedule_get_domain(read)), *graphs]

    def outcome(self, kind, text):
        loom, name = self.loom, kind.replace("union_set", "set")
        theirs = self.meaning(kind, text)
        self.warnings.clear()
        loom.ctx_reset_steps(loom.ctx)
        read = getattr(loom, f"{name}_read_from_str")(loom.ctx, text)
        printed = getattr(loom, f"{name}_to_str")(read, gives=ctypes.c_char_p)
        getattr(loom, f"{name}_free")(read)
        if not theirs:
            return "isl refuses"
        if not printed:
            return "we refuse: " + re.sub(r"^\S+ |\n[^\0]*", "", loom.ctx_last_error_msg(loom.ctx, gives=ctypes.c_char_p))
        if any(re.search("min and max of fractions|to the whole sum", warning) for warning in self.warnings):
            return "warned"
        if re.search(r"'(\s|\\|#.*)*\[", text):
            return "a tuple is renamed in print"
        ours = self.meaning(kind, printed)
        verdicts = {self.isl.union_map_is_equal(*pair, gives=ctypes.c_int) for pair in zip(ours, theirs, strict=True)} if ours else {-1}
        return "differs" if 0 in verdicts else "too hard for isl" if -1 in verdicts else "same"

    def compare(self, kind, make):
        texts = collections.defaultdict(list)
        for seed in SEEDS:
            text = make(Writer(seed))
            texts[self.outcome(kind, text)].append(text)
        for outcome, some in sorted(texts.items()):
            print(f"{self.id().split('.')[-1]}: {len(some)} {outcome}, such as {min(some, key=len)!r}")
        self.assertFalse(texts["differs"], "\n" + "\n".join(map(repr, sorted(texts["differs"], key=len)[:8])))
        refused = sum(len(some) for outcome, some in texts.items() if outcome.startswith("we refuse"))
        self.assertGreater(len(texts["same"]), max(len(SEEDS) // 5, 10 * refused))

    def test_expressions(self):
        self.compare("union_set", lambda writer: writer.spell(writer.expression()))

    def test_sets(self):
        self.compare("union_set", lambda writer: writer.spell(writer.relation(False)))

    def test_maps(self):
        self.compare("union_map", lambda writer: writer.spell(writer.relation(True)))

    def test_trees(self):
        self.compare("schedule", Writer.tree)


if __name__ == "__main__":
    if not (ISL.exists() and POLYLOOM.exists()):
        print("skipped: this needs the shared library, and islpy from scripts/drivers.sh")
        sys.exit(SKIPPED)
    unittest.main()
