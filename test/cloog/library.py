#!/usr/bin/env python3
"""The library, called as Pluto calls it."""

import itertools
import re
import subprocess
import sys
import unittest

sys.dont_write_bytecode = True

from problems import Problem, Statement, box, random_band, random_problem, unit
from running import CC, CLIENT, MORE_SEEDS, PRELUDE, Case

# All that Pluto declares.
DECLARATIONS = "int t1, t2, t3, t4, t5, t6, t7, lbp, ubp, lbv, ubv;"


def identity(depth, *bounds):
    return Statement(depth, [box(depth, *bounds)], [(unit(depth, k), 1) for k in range(depth)])


def tiled_product():
    """As Pluto writes C = 0; C += A B: tile indices are iterators too, and all scatterings are equalities."""
    def statement(first, times):
        n = len(first) // 2
        rows = []
        for k in range(n):
            point = [int(j == n + k) - 4 * (j == k) for j in range(2 * n)]
            rows += [unit(2 * n, n + k), unit(2 * n, n + k, -1, m=1, constant=-1), [*point, 0, 0, 0], [*(-c for c in point), 0, 0, 3]]
        return Statement(2 * n, [rows], [(unit(2 * n, first.index(t)) if t in first else unit(2 * n, -1, constant=int(t)), 1) for t in times])

    problem = Problem([identity(1, (0, 0))] * 2)
    problem.statements = [statement("IJij", "0IJ0i0j"), statement("IJKijk", "1IJKikj")]
    problem.length, problem.names = 7, [f"t{k}" for k in range(1, 8)]
    return problem.as_cloog()


class Pluto(Case):
    def client(self, problem, *steps, first=1):
        depths = ",".join([f"{first},{problem.length}"] * len(problem.statements))
        return self.code(CLIENT, problem.as_cloog(), "depths", depths, *steps)

    def test_random_problems_run_their_ties_in_file_order(self):
        problems = [p for p in map(random_problem, range(3000, 3000 + 50 * MORE_SEEDS)) if p.length]
        cases = [(p, self.client(p, "vector", "t2:1,2", "omp", "t1:1,2,3", "lbv,ubv", first=k % 4 + 1))
                 for k, p in enumerate(problems)]
        for (problem, code), events in zip(cases, self.trace_c(cases, DECLARATIONS)):
            self.assertEqual(events, problem.in_file_order(), problem.as_cloog() + code)

    def test_each_nest_takes_the_largest_first_depth_of_its_statements(self):
        def at(nest, first, last):
            return Statement(1, [box(1, (first, last))], [(unit(1, -1, constant=nest), 1), (unit(1, 0), 1)])

        text = Problem([at(0, 0, 5), at(0, 3, 9), at(1, 0, 5), at(1, 3, 9)]).as_cloog()
        code = self.code(CLIENT, text, "depths", "1,2,-1,2,1,2,3,2", "exact", "t2:1,2", "exact", "t2:1", "vector", "t2:1,2",
                         "exact", "t2:3,4", "exact", "t2:3", "exact", "t1:1,2")
        self.assertEqual(re.findall(r"(\d) loops, of statements 1 2 3 4 ", code), ["1", "1", "3", "1", "0", "0"])

    def test_jam_has_the_promised_form(self):
        problem = Problem([identity(2, (0, (1, 0, -1)), (0, 1))] * 2)
        code = self.client(problem, "jam", "t1:1,2", 2)
        self.assertIn("for (;t1<=M-1;t1++)", code)
        wanted = [(s, (i, j)) for block in ([0, 1], [2, 3], [4]) for j in (0, 1) for i in block for s in (1, 2)]
        self.assertEqual(self.trace_c([(problem, code)], DECLARATIONS), [wanted])

    def test_no_jam_where_the_variable_is_in_an_inner_bound(self):
        triangle = identity(2, (0, 9), (0, 9))
        triangle.parts[0].append([1, -1, 0, 0, 0])
        self.assertNotIn("+=", self.client(Problem([triangle]), "jam", "t1:1", 2))

    def test_jam_keeps_every_dependence_that_a_permutable_band_allows(self):
        marks = [["jam", "t1:1,2,3", 2], ["jam", "t1:1,2,3", 2, "jam", "t2:1,2,3", 3], ["jam", "t2:1,2,3", 2, "vector", "t2:1,2,3"],
                 ["jam", "t1:1,2,3", 3, "omp", "t1:1,2,3", "t2"], ["jam", "t2:1,2,3", 2, "jam", "t3:1,2,3", 2]]
        problems = list(map(random_band, range(25 * MORE_SEEDS)))
        # S1 ends at the j where S2 starts, so S1(i + 1, 2) may need S2(i, 2).
        touching = Problem([identity(2, (0, 5), (0, 2)), identity(2, (0, 5), (2, 4))])
        cases = [(p, self.client(p, *marks[k % 5], first=k % 3 + 1)) for k, p in enumerate(problems)]
        cases.append((touching, self.client(touching, *marks[0])))
        n_reordered = 0
        for (problem, code), events in zip(cases, self.trace_c(cases, DECLARATIONS)):
            self.assertEqual(sorted(events), sorted(problem.in_file_order()), code)
            n_reordered += events != problem.in_file_order()
            timed = [(problem.statements[number - 1].time(point), number) for number, point in events]
            for early, late in itertools.combinations(timed, 2):
                if late < early and all(a <= b for a, b in zip(late[0], early[0])):
                    self.fail(f"{late} runs after {early}\n{problem.as_cloog()}{code}")
        self.assertGreater(n_reordered, len(cases) // 3)

    def test_jam_gives_a_parallel_loop_one_value_of_the_jammed_variable(self):
        # With A[i][j][k] = A[i - 1][j][k - 1], only the k loop of one i is parallel.
        problem = Problem([identity(3, (0, 2), (0, 1), (0, 1))])
        code = self.client(problem, "omp", "t3:1", "lbv,ubv", "jam", "t1:1", 2)
        wanted = [(1, (i, j, k)) for block in ([0, 1], [2]) for j in (0, 1) for i in block for k in (0, 1)]
        self.assertEqual(self.trace_c([(problem, code)], DECLARATIONS), [wanted])
        self.assertEqual(code.count("#pragma omp"), 3)

    def test_a_loop_runs_over_its_dimension_while_the_outer_ones_are_fixed(self):
        """Otherwise a mark on its name would say nothing true of it."""
        problems = [p for p in map(random_problem, range(4000, 4000 + 20 * MORE_SEEDS)) if p.length]
        problems += map(random_band, range(100, 100 + 6 * MORE_SEEDS))

        def watched(code):
            """Each test of the loop over tK prints the event 10K, with tK, the step and whether the loop goes on."""
            return re.sub(r"(for \([^;]*;)t(\d)<=([^;]*);(t\d\+=(\d+))", r'\1(printf("10\2 %d \5 %d;", t\2, t\2<=\3), t\2<=\3);\4',
                          code.replace("++)", "+=1)"))

        cases = [(p, watched(self.client(p, first=k % 4 + 1))) for k, p in enumerate(problems)]
        n_checked = 0
        for (problem, code), events in zip(cases, self.trace_c(cases, DECLARATIONS)):
            values, outer = {}, {}  # of the running loops, by dimension
            for number, point in events:
                if number < 100:
                    time = problem.statements[number - 1].time(point)
                    for k, covered in values.items():
                        self.assertEqual(time[:k], outer.setdefault(k, time[:k]), problem.as_cloog() + code)
                        self.assertIn(time[k], covered, problem.as_cloog() + code)
                        n_checked += k > 0
                elif point[2]:
                    values[number - 101] = range(point[0], point[0] + point[1])
                else:
                    values.pop(number - 101, None)
                    outer.pop(number - 101, None)
        self.assertGreater(n_checked, 1000)

    def test_a_tiled_product_on_threads(self):
        probe = subprocess.run([*CC, "-fopenmp", self.write("int main(void) { return 0; }", "p.c")], cwd=self.folder, capture_output=True)
        if probe.returncode:
            self.skipTest("the compiler has no OpenMP")
        # The first list lacks variables, and the third loop is both parallel and jammed.
        for marks in (["omp", "t2:1,2", "lbv,ubv,t3"], ["omp", "t2:1,2", "lbv,ubv,t3,t4,t5,t6,t7"], ["omp", "t5:1,2", "t6,t7"]):
            code = self.code(CLIENT, tiled_product(), "depths", "4,7,5,7", *marks, "vector", "t7:1,2", "jam", "t5:1,2", 3, "jam", "t6:2", 2)
            self.assertIn("(t5+2),t7,(t6+1)", code)
            for private in re.findall(r"private\((.*)\)", code)[-1:]:
                self.assertLessEqual({"lbv", "ubv", "t6", "t7"}, set(private.split(",")))
            output = self.run_c(PRELUDE + f"""
                #define S1(I,J,i,j) c[i][j] = i;
                #define S2(I,J,K,i,j,k) c[i][j] = c[i][j] * 3 + i * j + k;
                unsigned c[23][23];
                int main(void) {{
                    int M = 23, wrong = 0; {DECLARATIONS}
                    \n{code}
                    for (unsigned i = 0; i < 23; i++)
                        for (unsigned j = 0; j < 23; j++) {{
                            unsigned sum = i;
                            for (unsigned k = 0; k < 23; k++)
                                sum = sum * 3 + i * j + k;
                            wrong += sum != c[i][j];
                        }}
                    return printf("%d wrong", wrong) < 0;
                }}""", "-fopenmp")
            self.assertEqual(output, "0 wrong")

    def test_a_failure_stops_the_compiler_with_the_cause(self):
        for text, cause in [("c\n0 2\n0\n1\n1 3\n1 1\n", "a file of Pluto's:6:1: the row has 2 numbers"), ("", "empty"),
                            ("c\n0 2\n0\n1\n1 3\n1 -1 0\n0 0 0\n0\n", "no lower bound")]:
            done = self.call(CLIENT, self.write(text), "jam", "t1:1", 2)
            self.assertRegex(done.stdout, rf'\n#error "polyloom-cloog: .*{cause}.*"\n$')
            self.assertEqual(done.stderr, "")


if __name__ == "__main__":
    unittest.main()
