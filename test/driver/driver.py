#!/usr/bin/env python3
"""Runs the driver as its users do. Starts in the build folder."""

import json
import os
import re
import resource
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
DRIVER = Path("polyloom").resolve()
EXAMPLES = SOURCE / "examples"
LINE = "[n] -> { S[i] -> [i] : 0 <= i < n }\n"
LINE_CODE = "for (int c0 = 0; c0 < n; c0 += 1)\n  S(c0);\n"
BROKEN = "[n] -> { S[i] -> [i : 0 <= i < n }\n"


class Driver(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def call(self, *args, text="", **more):
        more.setdefault("stdout", subprocess.PIPE)
        return subprocess.run([DRIVER, *args], input=text, text=True, stderr=subprocess.PIPE, cwd=self.folder, **more)

    def output(self, *args, text=""):
        done = self.call(*args, text=text)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def refused(self, pattern, *args, status=1, **more):
        done = self.call(*args, **more)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual((done.returncode, done.stdout or ""), (status, ""))

    def instances(self, *args, text=""):
        self.output("--program", "-o", "program.c", *args, text=text)
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run([*compiler, "-std=c99", "-pedantic", "-Wall", "-Werror", "program.c"], cwd=self.folder, check=True)
        return subprocess.run([self.folder / "a.out"], text=True, capture_output=True, check=True).stdout.splitlines()

    def test_files_and_standard_input_agree(self):
        self.assertEqual(self.output(text=LINE), LINE_CODE)
        self.assertEqual(self.output("-", "-o", "-", text=LINE), LINE_CODE)
        self.assertEqual(self.output(self.file("a b.in", LINE)), LINE_CODE)
        self.assertEqual(self.output("--iterator-type=long", text=LINE), LINE_CODE.replace("int", "long"))

    def test_types_follow_the_parameters(self):
        closed = LINE.replace("< n", "<= n")
        self.assertIn("for (int64_t c0", self.output(text=closed))
        self.assertIn("for (int c0", self.output("--parameter-width=31", text=closed))
        self.assertIn("for (__int128_t c0", self.output("--parameter-width=64", text=closed))
        self.refused("may not fit 64 bits.*context: .*n <= ", text=LINE.replace("< n", "<= 9000000000000n"))
        self.refused("2 to 64", "--parameter-width=65", text=closed, status=2)
        window = "[n] -> { S[i] -> [i] : n <= i <= n + 1 }"
        for n in (2**31 - 1, 2**40, -2**62, 2**63 - 2):
            self.assertEqual(self.instances(f"-pn={n}", text=window), [f"S({n})", f"S({n + 1})"])

    def test_full_tiles_can_be_isolated(self):
        matmul = EXAMPLES / "matmul.st"
        self.assertNotEqual(self.output("--isolate-full-tiles", matmul), self.output(matmul))
        self.assertTrue(self.instances("--isolate-full-tiles", "-pn=34", matmul) == self.instances("-pn=34", matmul))
        self.refused("needs a schedule tree", "--isolate-full-tiles", text=LINE)

    def test_output_is_a_list_of_statements(self):
        self.assertEqual(self.output(text="{ A[] -> [0]; B[] -> [1] }"), "A();\nB();\n")
        nothing = self.call(text="{ A[i] -> [i] : 0 < i < 1 }")
        self.assertEqual((nothing.returncode, nothing.stdout), (0, ""))

    def test_examples_run_their_instances(self):
        self.assertEqual(self.instances("-pn=2", EXAMPLES / "triangle.in"), ["S(0, 0)", "S(1, 0)", "S(1, 1)"])
        self.assertEqual(self.instances("-pn=11", EXAMPLES / "unrolled.st"), [f"S({i})" for i in range(11)])
        cells = sorted((i // 32, j // 32, i, j) for i in range(34) for j in range(34))
        self.assertTrue(self.instances("-pn=34", EXAMPLES / "matmul.st") == [
            call for *_, i, j in cells for call in [f"Init({i}, {j})", *(f"Update({i}, {j}, {k})" for k in range(34))]])
        self.assertEqual(self.instances("-pn=3", "-pm=4", EXAMPLES / "wavefront.in"), [
            call for d in range(6)
            for call in [f"Cell({i}, {d - i})" for i in range(3) if 0 <= d - i < 4] + [f"Save({d})"] * (d % 3 == 0)])

    def test_program_takes_any_names_and_arities(self):
        text = ("[int, EOF, unused] -> { printf[] -> [0, 0]; [i] -> [1, i] : int <= i <= EOF; [] -> [2, 0];"
                " for[1, 2, 3] -> [3, 0]; printf[5000000000] -> [4, 0] }")
        self.assertEqual(self.instances("-pint=-1", "--param", "EOF=0", "-punused=1", text=text),
                         ["printf()", "(-1)", "(0)", "()", "for(1, 2, 3)", "printf(5000000000)"])

    def test_program_checks_parameters(self):
        self.refused("parameter 'n' needs a value", "--program", text=LINE)
        self.refused("no parameter 'm'", "--program", "-pn=1", "-pm=1", text=LINE)
        self.refused("outside the context", "--program", "-pn=-1", EXAMPLES / "triangle.in")
        tree = 'domain: "[n] -> { S[] : n > 0 }"\nchild:\n  context: "[n] -> { [] : n > 5 }"\n'
        self.refused("outside the context", "--program", "-pn=0", text=tree)
        self.assertEqual(self.instances("-pn=6", text=tree), ["S()"])

    def test_json_describes_loops(self):
        tree = 'domain: "{ S[i] : 0 <= i < 8 }"\nchild:\n  schedule: "[{ S[i] -> [i] }]"\n  coincident: [1]\n'
        loop = json.loads(self.output("--json", text=tree))
        facts = ["type", "lower_bounds", "upper_bounds", "inc", "trip_count", "band_member", "coincident"]
        self.assertEqual([loop[fact] for fact in facts], ["for", [0], [7], 1, 8, 0, True])
        self.assertEqual(loop["body"], {"type": "user", "expr": {"op": "call", "args": ["S", "c0"]}})

    def test_many_inputs_keep_their_order(self):
        names = [self.file(f"{i}.in", LINE.replace("S", f"S{i}")) for i in range(40)]
        expected = "".join(f"// {i}.in\n" + LINE_CODE.replace("S", f"S{i}") for i in range(40))
        self.assertEqual(self.output("-j1", *names), expected)
        self.assertEqual(self.output("--jobs=7", *names), expected)
        self.assertEqual(len([json.loads(line) for line in self.output("--json", *names).splitlines()]), 40)
        self.assertIn("// a\\x0ab\n", self.output(self.file("a\nb", LINE), names[0]))
        self.refused(r"(?s)^x.in:1:\d+: .*\nmissing: cannot read", *names, self.file("x.in", BROKEN), "missing")

    def test_switches_reach_the_generator(self):
        for flag, text, sign in [
            ("atomic-upper-bound", "[m, n] -> { S[i] -> [i] : 0 <= i <= m and i <= n }", "min("),
            ("prefer-pdiv", "[n] -> { S[i] -> [i] : 0 <= 2i <= n } [n] -> { : n >= 0 } { }", "/ 2"),
            ("allow-else", "[n] -> { A[] -> [0] : n > 0; B[] -> [1] : n <= 0 }", "else"),
            ("allow-or", "[m, n] -> { A[] -> [0] : n > 0 or m > 0 }", "||"),
        ]:
            with self.subTest(flag):
                self.assertIn(sign, self.output(f"--no-{flag}", f"--{flag}", text=text))
                self.assertNotIn(sign, self.output(f"--no-{flag}", text=text))

    def test_favor_reaches_the_generator(self):
        text = "[n, p] -> { A[i] -> [i, 0] : 0 <= i < n; B[i] -> [i, 1] : 0 <= i < n and p > 0 }"
        self.assertEqual(self.output("--favor=size", text=text).count("for ("), 1)
        self.assertEqual(self.output("--favor=speed", text=text).count("for ("), 2)

    def test_validation_is_on_by_default(self):
        tree = ('domain: "{ S[i] : 0 <= i < 4 }"\nchild:\n  sequence:\n'
                '  - filter: "{ S[i] : i < 1 }"\n  - filter: "{ S[i] : i > 2 }"\n')
        self.refused(r"^<stdin>:\d+", text=tree)
        self.assertEqual(self.output("--no-validate", text=tree), "S(0);\nS(3);\n")

    def test_invalid_inputs_are_refused_with_place_and_cause(self):
        causes = {
            "band_misses_statement.st": "4.*leaves out the statement 'B'",
            "band_new_parameter.st": "4.*the parameter 'p'",
            "band_partial.st": r"4.*not defined for the statement 'S' at S\[4\]",
            "context_not_parameters.in": "3.*the context has a tuple",
            "filters_not_covering.st": r"4.*S\[3\] would never run",
            "isolate_wrong_arity.st": "5.*isolate option has 2 dimensions",
            "non_affine.in": "2.*not affine",
            "option_misspelled.st": "4.*unknown option 'unrol'",
            "sequence_child_not_filter.st": "5.*must be a filter",
            "syntax_missing_bracket.in": "2.*expected ',' or ']'",
            "unbounded_below.in": "2.*around S, has no lower bound",
            "undeclared_parameter.in": "2.*unknown name 'n'",
            "unknown_key.st": "4.*unknown key 'shedule'",
            "unroll_huge.in": "2.*limit of 65536",
            "unroll_parametric.in": "2.*no constant bound",
        }
        for name, cause in causes.items():
            with self.subTest(name):
                path = SOURCE / "test" / "inputs" / "invalid" / name
                self.refused(f"^{re.escape(str(path))}:{cause}", path)

    def test_files_as_people_save_them(self):
        for name in ["matmul.st", "triangle.in", "unrolled.st", "wavefront.in"]:
            lines = (EXAMPLES / name).read_text().splitlines()
            saved = "\ufeff" + "\t # caf\u00e9 \u2264\r\n\t\r\n".join(lines)
            (self.folder / name).write_bytes(saved.encode())
            self.assertEqual(self.output(name), self.output(EXAMPLES / name))

    def test_an_endless_loop_earns_a_warning(self):
        done = self.call(text="{ S[i] -> [i] : i >= 0 }")
        self.assertEqual((done.returncode, done.stdout), (0, "for (int64_t c0 = 0; 1; c0 += 1)\n  S(c0);\n"))
        self.assertRegex(done.stderr, "warning: the loop over c0 has no upper bound.*: S has infinitely many")

    def test_points_of_different_lengths_earn_a_warning(self):
        done = self.call(text="{ A[] -> [0]; B[i] -> [1, i] : 0 <= i < 3 }")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "warning: .* with 1 and with 2 coordinates")

    def test_budgets(self):
        example = EXAMPLES / "matmul.st"
        self.refused("matmul.st.*10 steps", "--max-steps=10", example)
        self.refused("matmul.st.*2048 bytes", "--max-memory=2K", example)
        self.assertEqual(self.output("--max-steps=10000000000", "--max-memory=1G", example), self.output(example))

    def test_unreadable_inputs(self):
        self.refused("cannot read: Is a directory", ".")
        self.refused("NUL", text=LINE + "# \0\n[n] -> { : n > 0 }")
        (self.folder / "wide.in").write_text(LINE, encoding="utf-16")
        self.refused("UTF-16", "wide.in")

    def test_a_failed_run_keeps_the_output_file(self):
        out = self.folder / self.file("out.c", "old")
        self.refused("<stdin>:1:", "-o", out, text=BROKEN)
        self.refused("cannot write .*out.c: File too large", "-o", out, text=LINE,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8)))
        self.refused("also an input", "-o", out, "out.c", status=2)
        self.assertEqual((out.read_text(), os.listdir(self.folder)), ("old", ["out.c"]))

    def test_the_output_file_keeps_its_mode_and_links(self):
        out = self.folder / self.file("out.c", "old")
        out.chmod(0o640)
        (self.folder / "link.c").symlink_to("out.c")
        self.assertEqual(self.output("-o", "link.c", text=LINE), "")
        self.assertEqual((out.read_text(), out.stat().st_mode & 0o777), (LINE_CODE, 0o640))

    def test_a_failed_write_is_an_error(self):
        self.refused("cannot write nowhere/out.c", "-o", "nowhere/out.c", text=LINE)
        with open(self.folder / self.file("read-only", "")) as unwritable:
            self.refused("cannot write standard output", text=LINE, stdout=unwritable)
            self.refused("cannot write standard output", "--help", stdout=unwritable)

    def test_mistakes_on_the_command_line(self):
        for pattern, *args in [
            ("--bogus", "--bogus"), ("positive integer", "--max-steps=-1"), ("positive integer", "-j0"),
            ("K, M or G", "--max-memory=1KB"), ("64 bits", "--max-memory=99999999999G"),
            ("NAME=VALUE", "--program", "-pn"), ("integer", "--program", "-pn=1.5"), ("needs --program", "-pn=1"),
            ("twice", "--program", "-pn=1", "-pn=2"), ("exclude", "--json", "--program"),
            ("one input", "--program", "a", "b"), ("only once", "-", "-"), ("explicit or", "--separation-bounds=x"),
            ("size, speed", "--favor=x"),
        ]:
            with self.subTest(args):
                self.refused(pattern, *args, status=2)

    def test_every_flag_is_documented(self):
        self.assertRegex(self.output("--version"), r"^polyloom \d+\.\d+\.\d+\n$")
        flags = set(re.findall(r"--(?:\[no-\])?([a-z][a-z-]+)", self.output("--help")))
        self.assertGreater(len(flags), 15)
        for page in ["driver.md", "polyloom.1"]:
            text = (SOURCE / "doc" / page).read_text().replace("\\-", "-")
            self.assertEqual({flag for flag in flags if f"--{flag}" not in text}, set())


if __name__ == "__main__":
    unittest.main()
