#!/usr/bin/env python3
"""Runs islpy, a client of ctypes and Polly with the drop-in. Starts in the build folder."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
from run import DROP_IN, KERNELS, PRELOAD, InFolder, run

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
ISLPY = Path(os.environ.get("POLYLOOM_DRIVERS") or CACHE / "polyloom" / "drivers") / "islpy"
POLLY = Path("/usr/lib/llvm-14/lib/libPolly.a")
SKIPPED = 77


class Host(InFolder):
    def run_with_drop_in(self, function, *command, env=PRELOAD):
        """Fails unless the program has bound the function to the drop-in alone."""
        done = run(*command, env={**env, "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(self.folder / "bindings")})
        log = "".join(path.read_text() for path in self.folder.glob("bindings.*"))
        self.assertEqual(set(re.findall(rf" to \S*/([\w-]+)\.so.*`{function}'", log)), {"libpolyloom-isl"})
        return done.stdout


class Ctypes(InFolder):
    PARTS = {"tree": "S(c0);", "schedule_map": "S(c0);", "callback": "S(c0);", "expression": "n + 1", "by_hand": "1 + 1"}
    CLIENT = [sys.executable, HERE / "ctypes_client.py"]

    def test_preloading_replaces_what_is_looked_up_in_libisl(self):
        for part, code in self.PARTS.items():
            with self.subTest(part):
                ours = run(*self.CLIENT, "libisl.so.23", part, env=PRELOAD).stdout
                self.assertIn(code, ours)
                self.assertEqual(ours, run(*self.CLIENT, DROP_IN, part).stdout)

    def test_other_libraries_are_found_by_the_path_of_their_caller(self):
        (self.folder / "plugins").mkdir()
        (self.folder / "empty.c").write_text("int answer;\n")
        (self.folder / "main.c").write_text('#include <dlfcn.h>\nint main(void) { return !dlopen("libplugin.so", RTLD_NOW) || !dlopen(0, RTLD_NOW); }\n')
        run("gcc", "-shared", self.folder / "empty.c", "-o", self.folder / "plugins/libplugin.so")
        run("gcc", self.folder / "main.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins", "-ldl", "-o", self.folder / "main")
        run(self.folder / "main", env=PRELOAD)

    def test_the_drop_in_can_be_opened_in_place_of_libisl(self):
        for part, code in self.PARTS.items():
            self.assertIn(code, run(*self.CLIENT, DROP_IN, part).stdout)

    def test_sets_are_left_alone(self):
        self.assertIn("S[i]", run(*self.CLIENT, "libisl.so.23", "sets", env=PRELOAD).stdout)


@unittest.skipUnless((ISLPY / "installed").exists(), "islpy is missing; scripts/drivers.sh installs it")
class Islpy(Host):
    def check(self, *libraries):
        client = [ISLPY / "bin/python", "-B", HERE / "islpy_client.py"]
        ours = self.run_with_drop_in("isl_ast_build_node_from_schedule_map", *client, env={"LD_PRELOAD": " ".join(map(str, libraries))})
        self.assertSameLines(ours, run(*client).stdout)

    def test_it_keeps_its_own_isl(self):
        if "-rpath" in os.environ.get("ISL_LIBS", ""):
            self.skipTest("the drop-in is tied to the isl that it was configured with")
        self.check(DROP_IN)

    def test_its_isl_can_be_named(self):
        self.check(DROP_IN, ISLPY / "lib/libisl.so.23")


@unittest.skipUnless(POLLY.exists() and all(map(shutil.which, ["clang-14", "llvm-config-14", "ld.lld"])), "needs libpolly-14-dev, clang-14, llvm-14-dev and lld")
class Polly(Host):
    def test_relinked(self):
        run(HERE.parents[1] / "examples/polly/build.sh", self.folder / "polly")
        plain, optimized, program = (self.folder / name for name in ["plain.bc", "optimized.bc", "program"])
        run("clang-14", "-O3", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", KERNELS, "-o", plain)
        # Polly itself takes many seconds over some of the others.
        names = ["jacobi", "seidel", "strided", "triangular"]
        flags = f"-polly -polly-process-unprofitable -polly-codegen-verify -polly-only-func={','.join(names)}"
        command = f"'{self.folder}/polly' {flags} <'{plain}' >'{optimized}'"
        self.run_with_drop_in("isl_ast_build_node_from_schedule", "sh", "-c", command)
        code = run("clang-14", "-S", "-emit-llvm", "-fno-discard-value-names", optimized, "-o", "-").stdout
        rebuilt = [re.search(r"@(\w+)", function)[1] for function in code.split("\ndefine ") if "polly.loop_header" in function]
        self.assertEqual(sorted(rebuilt), names)
        run("clang-14", optimized, "-o", program)
        run("gcc", "-O1", KERNELS, "-o", self.folder / "reference")
        self.assertSameLines(run(program).stdout, run(self.folder / "reference").stdout)


if __name__ == "__main__":
    if not DROP_IN.exists():
        print("skipped: there is no shared library")
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
