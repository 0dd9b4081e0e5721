#!/usr/bin/env python3
"""Checks SPIR-V modules and their descriptions without running them. Starts in the build folder.

SPIRV_FULL=1 takes every kernel to every target.
"""

import json
import operator
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kernel"))
from kernel_run import DRIVER, SKIPPED, Kernel, own_kernels, run
from spirv_kernels import one_statement, random_bodies, random_grid

FULL = bool(os.environ.get("SPIRV_FULL"))
# Each triple with its environment for spirv-val, which knows no OpenCL after 2.2.
TARGETS = {
    **{f"spirv1.{minor}-unknown-vulkan1.{api}": f"vulkan1.{api}" for minor, api in enumerate([0, 1, 1, 1, 2, 2, 3])},
    **{f"spirv64v1.{minor}-unknown-vulkan1.{api}": f"vulkan1.{api}" for minor, api in [(0, 2), (4, 2), (5, 2), (6, 3)]},
    **{f"spirv{bits}-unknown-opencl{api}": f"opencl{api}" for bits in (32, 64) for api in ("1.2", "2.0", "2.1")},
    **{f"spirv{bits}v1.{minor}-unknown-opencl": "opencl2.2" if minor < 3 else f"spv1.{minor}" for bits in (32, 64) for minor in range(1, 7)},
}
SCALE = one_statement("void f(int n, double unused, float A[n])", "A[i] = A[i] * 2 + i;", "S[i] : 0 < i < n - 1")


class Modules(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.module = Path(folder.name) / "module.spv"

    def translate(self, kernel, triple, *flags):
        api = "vulkan" if "vulkan" in triple else "opencl"
        return json.loads(kernel.translate(DRIVER, f"--target={api}", f"--spirv-triple={triple}", f"--spirv-module={self.module}", *flags))

    def validated(self, environment):
        run(["spirv-val", "--target-env", environment, self.module])
        text = run(["spirv-dis", "--raw-id", self.module])
        definitions = re.findall(r"= (Op(?:Type|Constant).*)", text)
        self.assertEqual(len(definitions), len(set(definitions)))
        for name in re.findall(r"(%\d+) = Op(?:Type|Constant|ExtInstImport|Variable)", text):
            self.assertGreater(len(re.findall(rf"{name}\b", text)), 1, f"{name} is not used")
        self.assertEqual("Capability Int64" in text, "OpTypeInt 64" in text)
        self.assertEqual("Capability Float64" in text, "OpTypeFloat 64" in text)
        return text

    def test_modules_are_valid(self):
        kernels = own_kernels() + [make(seed) for make in (random_bodies, random_grid) for seed in range(20 if FULL else 8)]
        for number, (kernel, _) in enumerate(kernels):
            for triple in TARGETS if FULL else list(TARGETS)[number % 14 :: 14]:
                with self.subTest(kernel=kernel.name, triple=triple):
                    self.translate(kernel, triple)
                    version = re.search(r"(1\.\d)-unknown", triple)
                    self.assertIn(f"; Version: {version[1] if version else '1.0'}", self.validated(TARGETS[triple]))

    def test_a_module_declares_just_what_it_uses(self):
        for triple, environment, flags, declared, bits in [
            ("spirv-unknown-vulkan", "vulkan1.0", ["--spirv-capabilities="], ["Shader"], 32),
            ("spirv32-unknown-opencl1.2-embedded", "opencl1.2embedded", [], ["Kernel", "Addresses"], 32),
            ("spirv64-unknown-opencl", "opencl1.2", [], ["Kernel", "Addresses", "Int64"], 32),
            ("spirv64-unknown-vulkan", "vulkan1.2", [], ["Shader", "PhysicalStorageBufferAddresses", "Int64"], 32),
        ]:
            self.assertEqual(self.translate(SCALE, triple, *flags)["parameter_bits"], bits)
            self.assertEqual(re.findall(r"Op(?:Capability|Extension|ExtInstImport) (\S+)", self.validated(environment)), declared)

    def test_empty_kernel(self):
        for triple in ["spirv1.0-unknown-vulkan1.0", "spirv64-unknown-opencl1.2"]:
            self.translate(one_statement("void f(int A[1])", "A[0] = 1;", "S[i] : false"), triple)
            self.validated(TARGETS[triple])

    def test_description(self):
        kernel = one_statement("void f(int n, float x, const float B[9], float A[n][n])", "A[i][j] = x * B[2];", "S[i, j] : 0 <= i, j < n")
        described = self.translate(kernel, "spirv-unknown-vulkan")
        arrays = [(a["name"], a["binding"], a["copy_in"], a["copy_out"]) for a in described["arrays"]]
        self.assertEqual(arrays, [("B", 1, True, False), ("A", 2, False, True)])
        [entry] = described["entry_points"]
        self.assertEqual(entry["group_size"], [32, 4, 1])
        self.assertEqual(entry["inputs"][0], {"type": "int", "value": "n", "offset": 0})
        self.assertIn(("float", "x"), [(i["type"], i["value"]) for i in entry["inputs"]])
        self.assertEqual(described["host"]["then"]["expr"], {"op": "call", "args": ["dispatch_0", "n", "n", 1]})
        [entry] = self.translate(kernel, "spirv64-unknown-opencl")["entry_points"]
        self.assertEqual([i["array"] for i in entry["inputs"] if "array" in i], ["B", "A"])

    def test_sequential_loops_around_the_grid_stay_on_the_host(self):
        head = "void f(int n, int A[n][n][n][n][n])"
        kernel = one_statement(head, "A[t + 1][i][j][k][l] = A[t][j][i][k][l];", "S[t, i, j, k, l] : 0 <= t, i, j, k, l < n - 1")
        described = self.translate(kernel, "spirv-unknown-vulkan")
        self.assertEqual([described["host"]["type"], described["host"]["body"]["type"]], ["for", "user"])
        self.assertEqual(described["entry_points"][0]["group_size"], [32, 4, 1])

    def test_the_grid_is_as_wide_as_the_widest_row(self):
        operators = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "minus": operator.neg, "fdiv_q": operator.floordiv, "pdiv_q": operator.floordiv, "min": min, "max": max}

        def value(expr):
            return operators[expr["op"]](*map(value, expr["args"])) if isinstance(expr, dict) else 100 if expr == "n" else expr

        for shape, width in [("0 <= j <= i", 101), ("i <= j <= n", 101), ("0 <= j <= i and j <= n - i", 51), ("0 <= j < n and j % 4 = 0", 25)]:
            kernel = one_statement("void f(int n, int A[n + 1][n + 1])", "A[i][j] = 1;", f"S[i, j] : 0 <= i <= n and {shape}")
            host = self.translate(kernel, "spirv-unknown-vulkan")["host"]["then"]
            self.assertEqual([value(count) for count in host["expr"]["args"][1:]], [width, 101, 1])

    def test_refusals(self):
        def single(type, value, domain="S[i] : 0 <= i < n"):
            return one_statement(f"void f(int n, {type} A[n])", f"A[i] = {value};", domain)

        vulkan = "--target=vulkan"
        self.module.write_text("as it was")
        for kernel, flags, message in [
            (single("double", "1"), f"{vulkan} --spirv-capabilities=Int64", r"<stdin>:3:\d+: .*'S' needs doubles.*Float64"),
            (single("float", "A[i] * 0.1"), "--target=opencl --spirv-triple=spirv32-x-opencl-embedded", "'S' needs doubles"),
            (single("long", "1"), f"{vulkan} --spirv-capabilities=Float64", "'S' needs 64-bit integers.*Int64"),
            (single("int", "1", "S[i] : 0 <= i < 5000000000"), f"{vulkan} --spirv-capabilities=", "'S' needs 64-bit integers for its loops"),
            (single("double", "exp(A[i])"), vulkan, "'S' needs a double exp, but GLSL.std.450 has only expf"),
            (SCALE, f"{vulkan} --spirv-triple=spirv64v1.4-x-vulkan --spirv-extensions=", "'S' needs .*SPV_KHR_physical_storage_buffer"),
            (SCALE, f"{vulkan} --spirv-triple=spirv64-x-opencl", "not for --target=vulkan"),
            (SCALE, f"{vulkan} --spirv-triple=x86_64-pc-linux", "must start like spirv-"),
            (Kernel(SCALE.text + "arrays: {A: device}"), vulkan, "'A' must be an argument in the host's memory"),
            (SCALE, "--target=c", "need --target=vulkan or --target=opencl"),
            (SCALE, f"{vulkan} -o {self.module}", "is also the output"),
            (SCALE, f"{vulkan} --spirv-module={self.module}.new -o {self.module.parent}/./{self.module.name}.new", "is also the output"),
            (SCALE, f"{vulkan} --spirv-module=-", "needs a file"),
            (SCALE, f"{vulkan} --spirv-module={self.module}/below", "cannot write .*: Not a directory"),
        ]:
            with self.subTest(flags=flags):
                command = [DRIVER, f"--spirv-module={self.module}", *flags.split()]
                done = subprocess.run(command, input=kernel.text, text=True, capture_output=True)
                self.assertIn(done.returncode, [1, 2])
                self.assertRegex(done.stderr, message)
                self.assertEqual((done.stdout, self.module.read_text()), ("", "as it was"))


if __name__ == "__main__":
    if not shutil.which("spirv-val"):
        sys.exit(SKIPPED)
    unittest.main()
