#!/usr/bin/env python3
"""Runs a client of isl, and GCC, with and without the drop-in. Starts in the build folder."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parent / "kernels.c"
DROP_IN = Path(".libs/libpolyloom-isl.so").resolve()
PRELOAD = {"LD_PRELOAD": str(DROP_IN), "LD_LIBRARY_PATH": str(DROP_IN.parent)}
PROGRAM = r"""
#include <stdio.h>
#define trace(name, ...) show(name, (long[]){0, __VA_ARGS__}, sizeof (long[]){0, __VA_ARGS__} / sizeof(long))
static void show(const char *name, const long *values, size_t n)
{
    printf("%s", name);
    for (size_t i = 1; i < n; i++)
        printf(" %ld", values[i]);
    puts("");
}
int main(void)
{
    for (long n = -2; n < 12; n++)
        for (long m = -3; m < 8; m += 2) {
            trace("for", n, m);
CODE
        }
}
"""


def run(*command, env=None):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **(env or {})}, timeout=300)
    assert done.returncode == 0 and not done.stderr, f"{command}: {done.returncode}\n{done.stderr}"
    return done


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assertSameLines(self, ours, theirs):
        for number, pair in enumerate(zip(ours.splitlines(), theirs.splitlines()), 1):
            self.assertEqual(*pair, f"line {number}")
        self.assertEqual(len(ours), len(theirs))
        self.assertGreater(len(ours), 100)


class Client(InFolder):
    def compare(self, part, meaning=lambda text: text):
        # isl itself leaks on some of its errors.
        theirs = meaning(run("test/dropin/isl_client", part, env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout)
        linked = run("test/dropin/linked_client", part).stdout
        self.assertSameLines(meaning(linked), theirs)
        if DROP_IN.exists():
            self.assertSameLines(run("test/dropin/isl_client", part, env=PRELOAD).stdout, linked)

    def trace(self, code):
        (self.folder / "code.c").write_text(PROGRAM.replace("CODE", code))
        run("gcc", "-Werror", self.folder / "code.c", "-o", self.folder / "code")
        return run(self.folder / "code").stdout

    def test_ppcg(self):
        self.compare("ppcg", self.trace)

    def test_polly(self):
        self.compare("polly", self.trace)

    def test_every_form(self):
        self.compare("forms", self.trace)

    def test_objects(self):
        self.compare("objects")

    def test_mistakes(self):
        self.compare("mistakes")

    def test_beyond_isl(self):
        run("test/dropin/beyond_client")


def has_graphite():
    return not subprocess.run(["gcc", "-O2", "-fgraphite-identity", "-xc", "-S", "-o-", "-"],
                              input=b"int f(void) { return 0; }", capture_output=True).returncode


@unittest.skipUnless(DROP_IN.exists(), "there is no shared library")
class Exports(unittest.TestCase):
    def test_all_of_the_ast_layer_and_no_more(self):
        headers = "".join(f"#include <isl/{name}.h>\n" for name in ("ast", "ast_build", "id_to_ast_expr"))
        text = subprocess.run(["gcc", *os.environ.get("ISL_CFLAGS", "").split(), "-E", "-P", "-"],
                              input=headers, capture_output=True, text=True, check=True).stdout
        layer = r"isl_(?:printer_print_)?(?:id_to_)?ast_\w+"
        declared = set(re.findall(rf"\b({layer})\s*\((?!\*)", text))
        exported = set(re.findall(r" [A-Z] ([^_]\w+)", run("nm", "-D", "--defined-only", DROP_IN).stdout))
        self.assertGreater(len(declared), 150)
        self.assertEqual(declared - exported, set())
        self.assertEqual({name for name in exported if not re.fullmatch(layer, name)}, {"dlopen"})
        self.assertEqual(re.findall(rf"\b{layer}", run("nm", "-D", "-u", DROP_IN).stdout), [])


@unittest.skipUnless(DROP_IN.exists() and has_graphite(), "needs the shared library, and a gcc with Graphite")
class Gcc(InFolder):
    def build(self, name, *flags, env=None):
        program = self.folder / name
        run("gcc", *flags, KERNELS, "-o", program, env=env)
        return run(program).stdout

    def optimize(self, *flags):
        """Checks the results, and gives the functions whose loops GCC took from the drop-in."""
        dump = self.folder / "dump"
        env = {**PRELOAD, "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(self.folder / "bindings")}
        results = self.build("kernels", "-O2", *flags, f"-fdump-tree-graphite-all={dump}", env=env)
        self.assertSameLines(results, self.build("reference", "-O0"))
        log = "".join(path.read_text() for path in self.folder.glob("bindings.*"))
        self.assertEqual(re.findall(r"cc1 .* to \S*/(\S+) .*`isl_ast_build_node_from_schedule'", log), [DROP_IN.name])
        functions = dump.read_text().split(";; Function ")[1:]
        return {text.split()[0] for text in functions
                if re.search(r"AST generated by isl:[^\0]*for \(int c\d", text) and "code generation error" not in text}

    def all_kernels(self):
        return set(re.findall(r"^KERNEL (\w+)", KERNELS.read_text(), re.M))

    def test_identity(self):
        self.assertLessEqual(self.all_kernels(), self.optimize("-fgraphite-identity"))

    def test_nest_optimize(self):
        self.assertLessEqual(self.all_kernels(), self.optimize("-floop-nest-optimize"))

    def test_parallelize(self):
        flags = ["-floop-parallelize-all", "-ftree-parallelize-loops=2", "--param=parloops-min-per-thread=2"]
        self.assertLessEqual(self.all_kernels(), self.optimize(*flags))
        self.assertIn("GOMP_parallel", run("nm", "-D", self.folder / "kernels").stdout)

    def test_a_spent_quota_leaves_the_loops_alone(self):
        done = self.optimize("-fgraphite-identity", "--param=max-isl-operations=1")
        self.assertEqual(done, set())
        self.assertIn("AST generation timed out", (self.folder / "dump").read_text())


if __name__ == "__main__":
    unittest.main()
