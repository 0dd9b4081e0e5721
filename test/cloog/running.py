"""Runs the three programs under test, and the code that they print."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from problems import PARAMS

INPUTS = Path(__file__).resolve().parent / "inputs"
DRIVER, COMMAND, CLIENT = (str(Path(p).resolve()) for p in ("polyloom", "polyloom-cloog", "test/cloog/pluto_client"))
CC = shlex.split(os.environ.get("CC", "cc"))
MORE_SEEDS = int(os.environ.get("CLOOG_SEEDS", 1))

# As in Pluto's older releases, floord gives a double; and statements do not parenthesise.
PRELUDE = """#include <math.h>
#include <stdio.h>
#define floord(n,d) floor(((double)(n))/((double)(d)))
#define min(x,y) ((x) < (y)? (x) : (y))
#define max(x,y) ((x) > (y)? (x) : (y))
"""


def events_of(line):
    return [(int(number), tuple(map(int, point))) for number, *point in map(str.split, line.split(";")[:-1])]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command, status=0, stdin=None):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, input=stdin, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stderr}")
        return done

    def write(self, text, name="input"):
        (self.folder / name).write_bytes(text.encode())
        return name

    def code(self, program, text, *flags):
        return self.call(program, self.write(text), *flags).stdout

    def run_c(self, source, *flags):
        self.call(*CC, "-Werror=implicit-function-declaration", self.write(source, "code.c"), "-o", "code", "-lm", *flags)
        return self.call("./code").stdout

    def trace_c(self, cases, declarations, encloses=False):
        """Takes pairs of a problem and its code, and gives the list of (number, point) that each runs."""
        source = PRELUDE
        for k, (problem, code) in enumerate(cases):
            for number, statement in enumerate(problem.statements, 1):
                names = "abc"[:statement.depth]
                values = "".join(f", {x}" if encloses else f", 6 * {x} / 6" for x in names)
                source += (f"#undef S{number}\n#define S{number}({','.join(names)}) "
                           f'printf("{number}{" %d" * len(names)};"{values})\n')
            source += f"static void case{k}(int M, int N) {{\n{declarations}\n{code}\nputs(\"\");\n}}\n"
        calls = "".join(f"case{k}({PARAMS['M']}, {PARAMS['N']});" for k in range(len(cases)))
        lines = self.run_c(f"{source}int main(void) {{ {calls} return 0; }}\n", "-Werror=format").splitlines()
        self.assertEqual(len(lines), len(cases))
        return list(map(events_of, lines))

    def trace_fortran(self, cases):
        source = ""
        for k, (problem, code) in enumerate(cases):
            for number, statement in enumerate(problem.statements, 1):
                names = ["xa", "xb", "xc"][:statement.depth]
                values = "".join(f",6*{x}/6" for x in names)
                source += (f"#undef S{number}\n#define S{number}({','.join(names)}) "
                           f"CALL visit({len(names) + 1},(/{number}{values}/))\n")
            source += f"SUBROUTINE case{k}(M, N)\nIMPLICIT NONE\nINTEGER M,N,i,j,k,t1,t2,t3\n{code}PRINT *\nEND\n"
        source += "SUBROUTINE visit(n, a)\nINTEGER a(n)\nWRITE(*,'(*(I0,1X))',ADVANCE='no') a\nWRITE(*,'(A)',ADVANCE='no') ';'\nEND\n"
        source += "".join(f"CALL case{k}({PARAMS['M']}, {PARAMS['N']})\n" for k in range(len(cases))) + "END\n"
        self.call("gfortran", "-std=f2008", "-ffree-line-length-none", self.write(source, "code.F90"), "-o", "code")
        lines = self.call("./code").stdout.splitlines()
        self.assertEqual(len(lines), len(cases))
        return list(map(events_of, lines))

    def check_order(self, problem, events):
        """CLooG's order without a last depth."""
        self.assertEqual(sorted(events), sorted(problem.in_file_order()))
        timed = [(problem.statements[number - 1].time(point), point, number) for number, point in events]
        depths = {s.depth for s in problem.statements}
        shared = [(time, point[:min(depths)]) for time, point, _ in timed]
        self.assertEqual(shared, sorted(shared))
        for number in range(1, len(problem.statements) + 1):
            own = [event for event in timed if event[2] == number]
            self.assertEqual(own, sorted(own))
        if len(depths) == 1:
            self.assertEqual(timed, sorted(timed))
