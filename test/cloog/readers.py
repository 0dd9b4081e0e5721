#!/usr/bin/env python3
"""The driver on .cloog, OpenScop, .jscop and AKG files."""

import sys
import unittest

sys.dont_write_bytecode = True

from problems import Problem, Statement, box, random_problem
from running import DRIVER, INPUTS, MORE_SEEDS, Case

TRIANGLE, PRODUCT, FUSED, SPLIT = ((INPUTS / name).read_text() for name in
                                   ("triangle.cloog", "product.scop", "fused.jscop", "split.st"))


class Meaning(Case):
    def listing(self, text, *params):
        return self.run_c(self.code(DRIVER, text, "--program", *params)).replace(", ", ",").split()

    def test_random_problems_in_each_format(self):
        cases = []
        for seed in range(40 * MORE_SEEDS):
            problem = random_problem(seed)
            text = [problem.as_cloog(), problem.as_openscop()][seed % 2]
            if seed % 3 == 0:
                text = self.code(DRIVER, text, "--to-isl")
            cases.append((problem, self.code(DRIVER, text, "--iterator-type=int")))
        declarations = "#undef floord\n#define floord(n,d) ((n)/(d)-((n)%(d)<0))"
        for (problem, code), events in zip(cases, self.trace_c(cases, declarations, encloses=True)):
            with self.subTest(problem.as_cloog() + code):
                self.check_order(problem, events)

    def test_a_shallow_statement_keeps_its_place_in_the_file(self):
        def shallow(first, last):
            return Statement(1, [box(1, (first, last))], [])

        deep = Statement(2, [box(2, (0, 0), (0, 1))], [])
        orders = [([shallow(0, 0), deep, deep, shallow(0, 0)], [1, 2, 3, 2, 3, 4]),
                  ([deep, shallow(0, 0), deep], [1, 1, 2, 3, 3]),
                  ([deep, shallow(1, 1), deep], [1, 3, 1, 3, 2])]
        cases = [(p, self.code(DRIVER, p.as_cloog())) for p in (Problem(s) for s, _ in orders)]
        for (_, numbers), events in zip(orders, self.trace_c(cases, "")):
            self.assertEqual([number for number, _ in events], numbers)

    def test_samples(self):
        self.assertEqual(self.listing(TRIANGLE, "-pn=3"),
                         "S1(0) S2(0,0) S1(1) S2(1,0) S1(2) S2(2,0) S2(2,2)".split())
        self.assertEqual(self.listing(PRODUCT, "-pN=2"), "S1(0) S2(0,0) S2(0,1) S1(1) S2(1,0) S2(1,1)".split())
        self.assertEqual(self.listing(FUSED, "-pn=2"),
                         "Stmt_a(1) Stmt_b(1,0) Stmt_b(1,1) Stmt_a(0) Stmt_b(0,0) Stmt_b(0,1)".split())
        self.assertEqual(self.listing(SPLIT), "A(0) B(0) A(1) B(1) A(2)".split())

    def test_a_relation_runs_an_instance_once_for_each_time(self):
        text = "c\n0 2\n0\n1\n{ [i] : 0 <= i <= 2 }\n0 0 0\n0\n1\n{ [i] -> [t] : i <= t <= 1 }\n"
        self.assertEqual(self.listing(text), "S1(0) S1(0) S1(1)".split())

    def test_saved_otherwise(self):
        for text in TRIANGLE, PRODUCT, FUSED, SPLIT:
            wanted = self.code(DRIVER, text)
            for variant in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.rstrip(),
                            text.replace("\n", " \t\n\n"), self.code(DRIVER, text, "--to-isl")):
                self.assertEqual(self.code(DRIVER, variant), wanted, variant)

    def test_what_cloog_lets_pass(self):
        wanted = self.code(DRIVER, TRIANGLE)
        for old, new in [("\nc\n", "\nFortran, it says\n"), ("1\ni j", "Names:\n2\ni j k"), ("1\nt u\n", ""),
                         ("t u\n", "t u\n<irregular>\n7 x\n"), ("[n] -> { [i, j]", "[m] -> {\n[i, j]"),
                         ("1 3\n1 1 0\n", "[p] -> { : p >= 0 }\n")]:
            self.assertIn(old, TRIANGLE)
            self.assertEqual(self.code(DRIVER, TRIANGLE.replace(old, new)), wanted, new)

    def test_nothing_to_run(self):
        for text in "c\n0 2\n0\n0\n", TRIANGLE.replace("1 1 0\n", "1 0 -1\n"):
            self.assertEqual(self.code(DRIVER, text).split(), [])

    def test_large_numbers_and_many_default_names(self):
        text = self.code(DRIVER, f"c\n0 18\n0\n1\n1 18\n1 {'0 ' * 15}1 -{10**30}\n0 0 0\n0\n", "--to-isl")
        self.assertIn("[M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z, M15, M16]", text)
        self.assertIn(f"M16 >= {10**30}", text)


class Mistakes(Case):
    def test_each_has_a_line_and_a_cause(self):
        for text, old, new, line, cause in [
            (TRIANGLE, "1 -1  1 -1", "1 -1  1", 16, "the row has 3 numbers, but the header in line 13 gives 4"),
            (TRIANGLE, "1 -1  1 -1", "2 -1  1 -1", 16, "starts with 0 for an equality"),
            (TRIANGLE, "1 -1  1 -1", "1 -1  0.5 -1", 16, "expected an integer"),
            (TRIANGLE, "1 -1  1 -1", "1 \u22121  1 -1", 16, "minus sign"),
            (TRIANGLE, "\n2 4\n", "\n1 4\n", 16, "0 0 0 that ends statement 1"),
            (TRIANGLE, "\n2 4\n", "\n2000000000 4\n", 17, "the row has 3 numbers"),
            (TRIANGLE, "\n2 4\n", "\n0 2000000000\n", 13, "the number of columns must be from 0"),
            (TRIANGLE, "\n2 4\n", "\n0 2\n", 13, "too few"),
            (TRIANGLE, "4 6 2 0 1 1", "4 6 2 0 2 1", 19, "OUT + IN + LOCAL + PARAMS + 2 is 7"),
            (TRIANGLE, "4 6 2 0 1 1", "4 6 2 0 0 2", 19, "2 parameters, but the context has 1"),
            (TRIANGLE, "2 # statements", "2000000000", 28, "expected a matrix header"),
            (TRIANGLE, "\ni j\n", "\ni\n", 28, "the names of 2 iterators, found 1"),
            (TRIANGLE, "\ni j\n", "\ni, j\n", 28, "must be identifiers"),
            (TRIANGLE, "2 # scatterings", "1", 30, "1 scatterings for 2 statements"),
            (TRIANGLE, "[i + j, 1]", "[i + j]", 36, "has 1 dimensions, and the first has 2"),
            (TRIANGLE, "[i, j] -> [i + j, 1]", "[i] -> [i, 1]", 36, "1 inputs, but the statement has 2"),
            (TRIANGLE, "i + j", "i + k", 36, "'k'"),
            (TRIANGLE, TRIANGLE[TRIANGLE.index("1\ni j"):], "", 27, "ends too early"),
            ("c\n0 4\n1\nn n\n0\n", "", "", 4, "two parameters have the name 'n'"),
            ("c\n0 2\n0\n1\n1 3\n1 -1 0\n0 0 0\n0\n", "", "", 5, "no lower bound"),
            (PRODUCT, "</OpenScop>", "", 80, "ends too early"),
            (PRODUCT, "</body>", "", 56, "no </body>"),
            (PRODUCT, "WRITE", "WRITES", 24, "found 'WRITES'"),
            (PRODUCT, "2\ni j\n", "3\ni j k\n", 57, "the body has 3 iterators"),
            (PRODUCT, "t1\n2\n", "t1\n2000000000\n", 68, "the number of statements in a loop"),
            (FUSED, '"context"', '"contexts"', 1, "needs the key 'context'"),
            (FUSED, '"schedule" : "[n] -> { Stmt_b', '"x" : "', 12, "no 'schedule'"),
            (FUSED, "Stmt_a[i0] -> s", "Stmt_a[i0, j] -> s", 10, "which has 1 dimensions"),
            (FUSED, "i0 < n }", "i0 < m }", 8, "'m'"),
            (FUSED, '"%entry---%exit",', '"x"', 5, "expected ','"),
            (SPLIT, "i < 2", "i < < 2", 2, "expected"),
        ]:
            with self.subTest(new or cause):
                self.assertIn(old, text)
                done = self.call(DRIVER, self.write(text.replace(old, new)), "--max-memory=16M", status=1)
                self.assertRegex(done.stderr, rf"^input:{line}:\d+: ")
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
