#!/usr/bin/env python3
"""polyloom-cloog: its flags, and its C and Fortran against enumeration."""

import re
import shutil
import sys
import unittest

sys.dont_write_bytecode = True

from problems import Problem, Statement, box, random_problem, unit
from running import COMMAND, INPUTS, MORE_SEEDS, Case

TRIANGLE, PRODUCT = ((INPUTS / name).read_text() for name in ("triangle.cloog", "product.scop"))
DECLARATIONS = "int t1, t2, t3, i, j, k;"
OVERLAP = Problem([Statement(2, [box(2, (0, 5), (0, 2))], [(unit(2, 0), 1)]),
                   Statement(2, [box(2, (3, 9), (0, (1, 0, 0)))], [(unit(2, 0), 1)])])


class Loops(Case):
    # The flags, and whether ties then run in file order.
    FLAGS = [([], False), (["-f", "-1"], True), (["-f", "2"], True), (["-l", "0"], True),
             (["-first-unroll", "2"], False), (["-l", "9", "-strides", "1", "-backtrack", "-q"], False)]

    def check_random(self, seeds, language, trace):
        cases = [(p, self.code(COMMAND, p.as_cloog(language), *self.FLAGS[k % len(self.FLAGS)][0]))
                 for k, p in enumerate(map(random_problem, seeds))]
        for k, ((problem, code), events) in enumerate(zip(cases, trace(cases))):
            with self.subTest(f"{self.FLAGS[k % len(self.FLAGS)][0]}\n{problem.as_cloog()}{code}"):
                self.assertNotRegex(code, r"(?i)\belse\b|\|\||\bint i\b")
                if self.FLAGS[k % len(self.FLAGS)][1]:
                    self.assertEqual(events, problem.in_file_order())
                else:
                    self.check_order(problem, events)
        return "".join(code for _, code in cases)

    def test_c(self):
        code = self.check_random(range(1000, 1000 + 60 * MORE_SEEDS), "c", lambda c: self.trace_c(c, DECLARATIONS))
        for feature in "floord(", "+=", "%", "&&", "min(":
            self.assertIn(feature, code)

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is missing")
    def test_fortran(self):
        code = self.check_random(range(2000, 2000 + 48 * MORE_SEEDS), "f", self.trace_fortran)
        for feature in "MODULO(", "MOD(", ".AND.", "MIN(":
            self.assertIn(feature, code)
        self.assertNotIn("REAL", code)

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is missing")
    def test_fortran_with_long_lines_large_values_and_names_that_differ_in_case(self):
        n = "N" * 50
        text = (f"f\n0 4\n1\nI {n}\n1\n[I, n] -> {{ [i] : 3i >= I and 3i <= I + 4 and 5i <= n and 7i <= n + I + 2 and 2i <= n - I }}\n"
                "0 0 0\n0\n")
        code = self.code(COMMAND, text)
        self.assertIn("&\n", code)
        self.write(f"#define S1(x) PRINT *, x\nINTEGER :: I = -2000000011, {n} = 7\n{code}END\n", "code.F90")
        self.call("gfortran", "-std=f2008", "-fimplicit-none", "code.F90", "-o", "code")
        self.assertEqual(self.call("./code").stdout.split(), ["-666666670", "-666666669"])

    def test_first_depth(self):
        loops = {depth: len(re.findall(r"for \(t1=", self.code(COMMAND, OVERLAP.as_cloog(), "-f", depth))) for depth in (1, 2)}
        self.assertEqual(loops, {1: 3, 2: 1})

    def test_last_depth_past_the_scattering(self):
        problem = Problem([Statement(2, [box(2, (0, 1), (0, 1))], [])] * 2)
        traces = self.trace_c([(problem, self.code(COMMAND, problem.as_cloog(), "-l", depth)) for depth in (0, 1, 2)], DECLARATIONS)
        self.assertEqual(["".join(str(n) for n, _ in t) for t in traces], ["11112222", "11221122", "12121212"])

    def test_unrolls_only_what_has_a_constant_bound(self):
        problem = Problem([Statement(2, [box(2, (0, 1), (0, (1, 0, 0)))], []), ])
        self.assertEqual(re.findall(r"for \((\w)", self.code(COMMAND, problem.as_cloog(), "-first-unroll", 1)), ["j", "j"])
        self.assertEqual(re.findall(r"for \((\w)", self.code(COMMAND, problem.as_cloog(), "-first-unroll", 2)), ["i", "j"])

    def test_a_loop_without_end(self):
        done = self.call(COMMAND, "stdin", stdin="c\n0 2\n0\n1\n1 3\n1 1 0\n0 0 0\n0\n")
        self.assertIn("for (i=0;;i++) {\n  S1(i);\n}\n", done.stdout)
        self.assertIn("never ends", done.stderr)


class Wrappers(Case):
    def test_compilable(self):
        self.assertEqual(self.run_c(self.code(COMMAND, TRIANGLE, "-compilable", 2)),
                         "S1 0\nS2 0 0\nS1 1\nS2 1 0\nNumber of integral points: 4.\n")
        self.assertEqual(self.run_c(self.code(COMMAND, "c\n0 2\n0\n1\n0 2\n0 0 0\n0\n", "-compilable", 1)),
                         "Number of integral points: 1.\n")

    def test_a_parameter_with_the_name_of_an_iterator(self):
        text = "c\n0 3\n1\ni\n1\n[n] -> { [i] : 0 <= i < n }\n0 0 0\n0\n"
        self.assertEqual(self.run_c(self.code(COMMAND, text, "-compilable", 2)), "S1 0\nS1 1\nNumber of integral points: 2.\n")

    def test_callable(self):
        caller = '#include <stdio.h>\nvoid hash(int n) { printf("%d ", n); }\nint main(void) { test(2); return 0; }\n'
        self.assertEqual(self.run_c(self.code(COMMAND, TRIANGLE, "-callable", 1) + caller), "1 0 2 0 0 1 1 2 1 0 ")
        empty = TRIANGLE.replace("1 1 0\n", "1 0 -1\n")
        self.assertEqual(self.run_c(self.code(COMMAND, empty, "-callable", 1) + caller), "0 ")


class OpenScop(Case):
    # The second body has its own t3, which the loop of that name must not hide.
    BEFORE = "#include <stdio.h>\n#define TWICE(x) 2 * x\nint main(void) {\nint N = 3, y[3], t3 = 10, ij = 1; struct { int i; } s = {100};\n"
    AFTER = 'printf("%d %d %d", y[0], y[1], y[2]); return 0; }\n'
    RESULT = "179 179 179"

    def test_bodies_and_marks(self):
        code = self.code(COMMAND, PRODUCT, "-openscop")
        self.assertRegex(code, r"ubp=.*;\n#pragma omp parallel for private\(lbv,ubv,t2\)\n *for \(t1=lbp;t1<=ubp;t1\+\+\)")
        self.assertRegex(code, r"#pragma ivdep\n#pragma vector always\n *for \(\w+=lbv;")
        self.assertIn('s.i + sizeof "i # i" + 1e1; /* i */', code)
        self.assertEqual(self.run_c(self.BEFORE + code + self.AFTER), self.RESULT)

    def test_a_directive_of_the_users(self):
        code = self.code(COMMAND, PRODUCT.replace("lbv, ubvt2\n1\n", "(null)\n9\nomp for nowait\n"))
        self.assertIn("#pragma omp for nowait private(lbv,ubv)\n", code)

    def test_marked_loops_inside_each_other(self):
        code = self.code(COMMAND, PRODUCT.replace("ubvt2\n1\n", "ubv\n4\n"))
        self.assertEqual(code.count("ivdep"), 2)
        self.assertEqual(self.run_c(self.BEFORE + code + self.AFTER), self.RESULT)

    def test_coordinates(self):
        text = PRODUCT.replace("</OpenScop>", "<coordinates>\nthe source.c\n5 9\n7 4\n2\n</coordinates>\n</OpenScop>")
        done = self.call(COMMAND, self.write(text))
        self.assertIn("warning: cannot use the source.c", done.stderr)
        self.assertEqual(done.stdout, self.code(COMMAND, PRODUCT))
        self.write(f"{self.BEFORE}int t1; old\nold\nold{self.AFTER}", "the source.c")
        code = self.code(COMMAND, text)
        self.assertTrue(code.startswith(self.BEFORE + "int t1; \n") and code.endswith("}\n" + self.AFTER), code)
        self.assertEqual(self.run_c(code), self.RESULT)

    def test_lines_that_are_left_out_are_reported(self):
        done = self.call(COMMAND, self.write(PRODUCT.replace("unknown>", "annotation>")))
        self.assertRegex(done.stderr, r"^input:52:1: warning: <annotation>")
        done = self.call(COMMAND, self.write(PRODUCT * 2))
        self.assertRegex(done.stderr, r"^input:81:1: warning: only the first scop")
        self.assertEqual(self.call(COMMAND, self.write(PRODUCT)).stderr, "")


class CommandLine(Case):
    def test_files(self):
        self.write(TRIANGLE, "a*")
        wanted = self.call(COMMAND, "a*", "-o", "stdout").stdout
        self.assertTrue(wanted.startswith("/* Generated from a_ "))
        self.assertEqual(self.call(COMMAND, "-o", "out.c", "a*").stdout, "")
        self.call(COMMAND, "-o", "out.c", self.write("c\n0 1\n"), status=1)
        self.assertEqual((self.folder / "out.c").read_text(), wanted)
        self.assertIn("also the input", self.call(COMMAND, "-o", "a*", "a*", status=1).stderr)

    def test_unknown_options_only_warn(self):
        done = self.call(COMMAND, "-cpp", 1, "-csp", 1, "-noscalars", self.write(TRIANGLE))
        self.assertEqual(done.stdout, self.code(COMMAND, TRIANGLE))
        self.assertEqual(re.findall(r"warning.* (-\w+)", done.stderr), ["-cpp", "-csp", "-noscalars"])

    def test_errors(self):
        self.write(TRIANGLE)
        self.write(f"c\n0 2\n0\n1\n1 3\n0 1 -{10**30}\n0 0 0\n0\n", "wide")
        for words, cause in [([], "no input"), (["input", "input"], "one input"), (["input", "-f"], "needs an integer"),
                             (["-l", "input"], "needs an integer"), (["absent"], "absent: No such file"),
                             (["-openscop", "input"], "<OpenScop>"), (["wide"], "64 bits")]:
            done = self.call(COMMAND, *words, status=1)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_the_manual_has_every_flag(self):
        manual = (INPUTS.parents[2] / "doc/polyloom-cloog.1").read_text().replace("\\-", "-")
        flags = re.findall(r"(?<!\w)--?[a-z][a-z-]*", self.call(COMMAND, "-h").stdout)
        self.assertGreater(len(flags), 15)
        self.assertEqual([flag for flag in flags if not re.search(rf"{flag}\b", manual)], [])


if __name__ == "__main__":
    unittest.main()
