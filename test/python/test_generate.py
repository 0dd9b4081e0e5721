"""Generation, ASTs, callbacks, sets and trees."""

import copy
import gc
import json
import pickle
import tempfile
import unittest
import warnings
import weakref
from pathlib import Path

import polyloom
from polyloom import Block, For, Function, If, Map, Mark, Op, Schedule, Set, Statement, generate

TRIANGLE = "[n] -> { S[i, j] -> [i, j] : 0 <= j <= i < n }"
TREE = """
domain: "[n] -> { S[i, j] : 0 <= i, j < n }"
child:
  mark: here
  child:
    schedule: "{ S[i, j] -> [i, j] }"
    permutable: 1
    coincident: [0, 1]
"""
OPERATORS = {
    "add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b, "minus": lambda a: -a,
    "min": min, "max": max, "and": lambda a, b: a and b, "or": lambda a, b: a or b,
    "le": lambda a, b: a <= b, "lt": lambda a, b: a < b, "ge": lambda a, b: a >= b, "gt": lambda a, b: a > b,
    "eq": lambda a, b: a == b, "div": lambda a, b: a // b, "fdiv_q": lambda a, b: a // b,
    "pdiv_q": lambda a, b: a // b, "pdiv_r": lambda a, b: a % b, "zdiv_r": lambda a, b: a % b,
}  # fmt: skip


def value(expr, names):
    match expr:
        case Op(op, args):
            return OPERATORS[op](*(value(arg, names) for arg in args))
        case str():
            return names[expr]
    return expr


def run(node, **names):
    """The instances, in the order of the code."""
    match node:
        case For(iterator, init, cond, inc, body):
            names[iterator] = value(init, names)
            while value(cond, names):
                yield from run(body, **names)
                names[iterator] += inc
        case If(cond, then, otherwise):
            if taken := then if value(cond, names) else otherwise:
                yield from run(taken, **names)
        case Block() | Mark():
            for child in node.children:
                yield from run(child, **names)
        case Statement(name, args):
            yield name, *(value(arg, names) for arg in args)


def square(n):
    return [("S", i, j) for i in range(n) for j in range(n)]


class Generation(unittest.TestCase):
    def test_code(self):
        self.assertEqual(
            generate(TRIANGLE).to_c(),
            "for (int c0 = 0; c0 < n; c0 += 1)\n  for (int c1 = 0; c1 <= c0; c1 += 1)\n    S(c0, c1);\n",
        )

    def test_every_form_of_input(self):
        class LikeIslpy:
            def __str__(self):
                return TRIANGLE

        expected = generate(TRIANGLE)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "t.in")
            path.write_text("\ufeff" + TRIANGLE + "\r\n", encoding="utf-8")
            for form in (path, LikeIslpy(), Map(TRIANGLE), TRIANGLE.encode()):
                self.assertEqual(generate(form), expected)
        self.assertEqual(list(run(generate(Schedule(TREE)), n=3)), square(3))

    def test_walking_runs_the_instances(self):
        ast = generate("[n] -> { A[i] -> [i, 0] : 0 <= i < n; B[i] -> [i, 1] : 2 <= i < 9 and i mod 3 = 0 }")
        for n in range(12):
            wanted = [("A", i) for i in range(n)] + [("B", 3), ("B", 6)]
            self.assertEqual(list(run(ast, n=n)), sorted(wanted, key=lambda p: p[::-1]))

    def test_nodes(self):
        ast = generate(TREE, context="[n] -> { : n = 5 }", iterators=["x", "y"])
        self.assertEqual([type(node) for node in ast.walk()], [Mark, For, For, Statement])
        outer, inner = ast.node, ast.node.body
        self.assertEqual((ast.name, outer.iterator, outer.coincident, inner.coincident), ("here", "x", False, True))
        self.assertEqual((outer.trip_count, outer.lower_bounds, outer.upper_bounds), (5, (0,), (4,)))
        self.assertIsNone(generate(TRIANGLE).trip_count)
        self.assertEqual(ast.to_dict()["node"]["body"]["body"]["expr"], {"op": "call", "args": ["S", "x", "y"]})
        self.assertEqual(json.loads(ast.to_json()), ast.to_dict())
        self.assertEqual(eval(repr(ast)), ast)
        self.assertEqual(len({ast, copy.deepcopy(ast), eval(repr(ast))}), 1)
        self.assertEqual(generate(f"{{ S[{10**30}] -> [0] }}").args, (10**30,))

    def test_printing(self):
        ast = generate("[n, m] -> { S[i] -> [i] : 0 <= i < n, m }")
        self.assertRegex(ast.to_c(macros=True), r"^#define min")
        self.assertIn("\n  A[c0] = 0;\n", ast.to_c(statement=lambda s: f"A[{s.args[0]}] = 0;"))

    def test_options(self):
        text = "[n, m] -> { S[i] -> [i] : 0 <= i < n, m }"
        self.assertNotIn("min", generate(text, atomic_upper_bound=False).to_c())
        self.assertIn("for (long c0", generate(text, iterator_type="long", favor="size").to_c())
        self.assertIn("min", generate(text).to_c())
        unrolled = generate("{ S[i] -> [i] : 0 <= i < 2 }", loop_types="{ [i] -> unroll[0] }")
        self.assertEqual(unrolled.to_c(), "S(0);\nS(1);\n")
        self.assertRaisesRegex(TypeError, "no option 'colour'", generate, text, colour=1)
        self.assertRaisesRegex(ValueError, "size", generate, text, favor="luck")
        self.assertRaises(polyloom.InvalidError, generate, text, parameter_width=99)

    def test_errors_have_their_place(self):
        with self.assertRaises(polyloom.ParseError) as caught:
            generate("\n{ S[i] -> [i] : i < m }", file="a:b.in")
        for error in (caught.exception, pickle.loads(pickle.dumps(caught.exception))):
            self.assertEqual((error.file, error.line, error.column), ("a:b.in", 2, 21))
            self.assertIn("'m'", error.cause)
        with self.assertRaises(ValueError) as caught:
            Set("{ S[i] : ? }")
        self.assertEqual((caught.exception.line, caught.exception.column), (1, 10))
        self.assertRaises(polyloom.InvalidError, generate, "{ S[i] -> [i] : i < 0 }")
        self.assertRaises(polyloom.ParseError, Set, "{ }\0junk")

    def test_warnings(self):
        nothing = "{ S[i] -> [i] : 3 < i < 2 }"
        with self.assertWarns(polyloom.InputWarning) as caught:
            generate(nothing)
        self.assertEqual((caught.warning.line, caught.filename), (1, __file__))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertRaises(polyloom.InputWarning, generate, nothing)
            self.assertEqual(generate(nothing, validate=False), Block([]))

    def test_budgets(self):
        for limit in ({"steps": 3}, {"memory": 100}):
            with polyloom.budget(**limit):
                self.assertRaises(polyloom.BudgetError, generate, TREE)
                self.assertRaises(polyloom.BudgetError, lambda: Map(TRIANGLE).lexmin())
        with polyloom.budget(steps=10_000):
            for _ in range(1000):
                Map(TRIANGLE).lexmin()
        self.assertTrue(Map(TRIANGLE).lexmin())


class Callbacks(unittest.TestCase):
    def test_annotations_and_accesses(self):
        carried, marks = Map("{ S[i, j] -> S[i + 1, j] }"), []
        ast = generate(
            TREE,
            before_each_mark=lambda name, build: marks.append(name),
            after_each_mark=lambda mark, build: mark.node,
            before_each_for=lambda build: {"parallel": not build.loop_carries(carried), "in": build.iterators},
            after_each_for=lambda loop, build: Mark("simd", loop) if loop.annotation["parallel"] else None,
            at_each_domain=lambda node, build: Statement("load", [build.access("{ S[i, j] -> A[j, i + 1] }")]),
        )
        self.assertEqual((marks, ast.annotation), (["here"], {"parallel": False, "in": ("c0",)}))
        self.assertEqual(ast.body.node.body.args, (Op("access", ("A", "c1", Op("add", ("c0", 1)))),))

    def test_nodes_from_elsewhere(self):
        prologue = generate("{ P[k] -> [k] : 0 <= k < 2 }", iterators=["k"])
        ast = generate(TREE, at_each_domain=lambda node, build: Block([prologue, If(Op("lt", ("n", 2)), node)]))
        self.assertEqual(list(run(ast, n=1)), [("P", 0), ("P", 1), ("S", 0, 0)])

    def test_nested_generation(self):
        def leaf(build):
            inner = build.schedule.wrap().unwrap().reverse().wrap()
            return build.generate(inner.apply("{ [[t] -> S[i, j]] -> [S[i, j] -> [[t] -> [-j]]] }").unwrap())

        ast = generate("{ S[i, j] -> [i] : 0 <= i, j < 2 }", create_leaf=leaf)
        self.assertEqual(list(run(ast)), [("S", 0, 1), ("S", 0, 0), ("S", 1, 1), ("S", 1, 0)])

    def test_a_build_outlives_the_generation(self):
        builds = []
        generate(TRIANGLE, at_each_domain=lambda node, build: builds.append(build))
        gc.collect()
        self.assertEqual(builds[0].condition("{ [i, j] : j <= i }"), 1)
        self.assertEqual(builds[0].value("{ [i, j] -> [min(i, j)] }"), "c1")

    def test_an_exception_comes_out_as_itself(self):
        for exception in (KeyError("mine"), KeyboardInterrupt(), SystemExit(3)):

            def fail(*args):
                raise exception

            names = "at_each_domain before_each_for after_each_for before_each_mark after_each_mark create_leaf"
            attempts = [lambda name=name: generate(TREE, **{name: fail}) for name in names.split()]
            attempts.append(lambda: generate(TREE).to_c(statement=fail))
            attempts.append(lambda: generate(TREE, create_leaf=lambda b: generate(TREE, at_each_domain=fail)))
            for attempt in attempts:
                with self.assertRaises(BaseException) as caught:
                    attempt()
                self.assertIs(caught.exception, exception)
        self.assertRaises(TypeError, generate, TREE, at_each_domain=lambda node, build: 3)

    def test_a_callback_may_recover(self):
        def callback(node, build):
            self.assertRaises(polyloom.ParseError, build.access, "{")
            self.assertIsNone(node.annotation)

        self.assertEqual(generate(TREE, at_each_domain=callback), generate(TREE))

    def test_cycles_are_collected(self):
        class Note:
            pass

        ast = generate(TRIANGLE, before_each_for=lambda build: Note())
        ast.annotation.loop = ast
        note = weakref.ref(ast.annotation)
        del ast
        gc.collect()
        self.assertIsNone(note())


class Values(unittest.TestCase):
    def test_sets(self):
        line, even = Set("{ S[row] : 0 <= row < 6 }"), "{ S[i] : i mod 2 = 0 }"
        self.assertEqual(line & even, Set("{ S[0]; S[2]; S[4] }"))
        self.assertEqual((line - even).lexmax() | "{ T[] }", Set("{ S[5]; T[] }"))
        self.assertTrue(line & even < line <= line and not line < line and not line >= even)
        self.assertFalse(line - line)
        self.assertIn("S[row]", repr(line & even))
        self.assertEqual(pickle.loads(pickle.dumps(line)), line)
        self.assertEqual(Map(TRIANGLE).domain().project_out(0).project_out("n"), Set("{ S[j] : j >= 0 }"))
        self.assertEqual(Map(TRIANGLE).range().params(), Set("[n] -> { : n > 0 }"))
        self.assertRaises(polyloom.ParseError, lambda: line | Map(TRIANGLE))

    def test_equality_with_text(self):
        self.assertTrue(Set("{ S[0:1] }") == "{ S[0]; S[1] }" and Function("{ [i] -> [2i] }") == "{ [j] -> [j + j] }")
        for other in ("{ S[0] }", "{ S[0] -> S[1] }", "a mark", None):
            self.assertTrue(Set("{ S[0:1] }") != other)

    def test_maps(self):
        step = Function("{ [i] -> [i + 2] }")
        self.assertEqual(step.to_map().then(step).deltas(), Set("{ [4] }"))
        self.assertEqual(step.after(step), Function("{ [i] -> [i + 4] }"))
        self.assertEqual(step.to_map().intersect_range("{ [2] }").reverse(), Map("{ [2] -> [0] }"))

    def test_editing_at_a_path(self):
        tree = Schedule(TREE)
        kinds = {node.kind: path for path, node in tree.walk()}
        self.assertEqual(kinds, {"domain": (), "mark": (0,), "band": (0, 0), "leaf": (0, 0, 0)})
        self.assertEqual((tree[0].value, tree[0, 0].permutable, tree[0, 0].coincident), ("here", True, (False, True)))
        tiled = tree.replace(kinds["band"], lambda band: band.interchange(1, 0).tile(2, 3))
        tiled = tiled.replace((0, 0, 0), tiled[0, 0, 0].with_loop_type(1, "unroll"))
        order = sorted(square(5), key=lambda p: (p[2] // 2, p[1] // 3, p[2], p[1]))
        self.assertEqual(list(run(generate(tiled, isolate_full_tiles=True), n=5)), order)
        self.assertEqual(list(run(generate(tree), n=5)), square(5))
        self.assertRaises(polyloom.InvalidError, tree.replace, (0, 1), tree)

    def test_building_and_computing_trees(self):
        down = Schedule.filter("{ B[i] }", Schedule.band("{ B[i] -> [i] }").scale(-1).marked("m"))
        tree = Schedule.domain("{ A[]; B[0:1] }", Schedule.sequence(down, Schedule.filter("{ A[] }")))
        self.assertEqual(list(run(generate(tree))), [("B", 1), ("B", 0), ("A",)])
        found = Schedule.compute("{ S[0:2] }", "{ S[i] -> S[i - 1] }")
        self.assertEqual(list(run(generate(found))), [("S", 2), ("S", 1), ("S", 0)])

    def test_picture(self):
        drawn = polyloom.picture(TRIANGLE, {"n": 3}, dependences="{ S[i, j] -> S[i - 1, j] }")._repr_svg_()
        self.assertEqual((drawn.count("class='instance'"), drawn.count("class='broken'")), (6, 3))
        self.assertRaisesRegex(ValueError, "no parameter 'm'", polyloom.picture, TRIANGLE, {"m": 3})
