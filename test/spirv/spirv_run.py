#!/usr/bin/env python3
"""Runs SPIR-V on lavapipe, PoCL and Oclgrind. Starts in the build folder.

SPIRV_FULL=1 runs every kernel on every device, and more random ones.
"""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kernel"))
from kernel_run import DRIVER, SKIPPED, Kernel, build, is_default_build, own_kernels, run
from spirv_kernels import one_statement, random_bodies, random_grid

FULL = bool(os.environ.get("SPIRV_FULL"))
TESTS = Path(__file__).resolve().parent
LIBRARIES = Path(".libs").resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
DRIVERS = Path(os.environ.get("POLYLOOM_DRIVERS") or CACHE / "polyloom" / "drivers")
LAVAPIPE = next(DRIVERS.glob("mesa-lavapipe/share/vulkan/icd.d/lvp*.json"), None)
POCL = DRIVERS / "pocl-cpu/etc/OpenCL/vendors"


class Device:
    """Any message from the validation layers or from Oclgrind fails a test."""

    launcher = []
    extra_sources = []

    def setUp(self):
        if not (LIBRARIES / f"libpolyloom-{self.api}.so").exists():
            self.skipTest(f"polyloom-{self.api} is not built")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.flags = ["-O0", f"-I{TESTS.parents[1]}/include", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES},--no-as-needed", f"-lpolyloom-{self.api}"]
        self.compiler = shlex.split(os.environ.get("CC", "cc"))
        for source in self.extra_sources:
            run([*self.compiler, "-c", source, "-o", self.folder / "extra.o"])
            self.flags += [f"-Wl,{self.folder}/extra.o", "-lOpenCL"]

    def execute(self, program, text="", **changes):
        environment = {**os.environ, **self.environment, "XDG_CACHE_HOME": str(self.folder), **changes}
        done = subprocess.run([*self.launcher, program], input=text, text=True, capture_output=True, env=environment, cwd=self.folder)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout[-2000:])
        return done.stdout

    def translate(self, kernel, number=0, *flags):
        triple = self.triples[number % len(self.triples)]
        return kernel.translate(DRIVER, f"--target={self.api}", f"--spirv-triple={triple}", *flags)

    def without_int64(self, number):
        """For every other kernel, unless the pointers need it."""
        return ["--spirv-capabilities=Float64"] * (number % 2 and "64" not in self.triples[number % len(self.triples)])

    def compare(self, kernels, sizes_of, flags_of=lambda number: []):
        error = f"loom_{self.api}_error()"
        checked = f"_end(); if ({error}) {{ __builtin_puts({error}); __builtin_exit(1); }}"
        sources = {
            kernel.name: [plain, self.translate(kernel, number, *flags_of(number)).replace("_end();", checked)]
            for number, (kernel, plain) in enumerate(kernels)
        }
        runner = build(self.folder, [kernel for kernel, _ in kernels], sources, self.flags)
        lines = [f"{kernel.name} 1 {' '.join(map(str, sizes))}\n" for kernel, _ in kernels for sizes in sizes_of(kernel)]
        self.assertRegex(self.execute(runner, "".join(lines)), rf"\A([\d. ]+\n){{{len(lines)}}}\Z")

    def program(self, code, main):
        """The generated file is compiled apart, so that it has to stand on its own."""
        (self.folder / "kernel.c").write_text(code)
        headers = "".join(f"#include <{name}.h>\n" for name in ["polyloom/runtime", "pthread", "stdio", "stdlib"])
        (self.folder / "main.c").write_text(headers + main.replace("API", self.api) + "\n")
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsanitize=undefined", "-pthread"]
        run([*self.compiler, *strict, self.folder / "kernel.c", self.folder / "main.c", *self.flags, "-o", self.folder / "program"])
        return self.folder / "program"

    def test_benchmark_kernels(self):
        def sizes_of(kernel):
            names = [argument.name for argument in kernel.arguments if argument.is_size]
            return [[min(n, self.most_steps) if name == "steps" else n + k * (n > 1) for k, name in enumerate(names)] for n in self.sizes]

        kernels = [pair for pair in own_kernels() if FULL or not self.sample or pair[0].name in self.sample]
        self.compare(kernels, sizes_of, self.without_int64)

    def test_random_bodies(self):
        self.compare([random_bodies(seed) for seed in range(30 if FULL else self.n_random)], lambda _: [[-3], [0], [5]])

    def test_random_grids(self):
        kernels = [random_grid(seed) for seed in range(30 if FULL else self.n_random)]
        self.compare(kernels, lambda _: [[-3, 0], [1, -2], [6, 3]])


class RealDevice(Device):
    def test_grids_beyond_the_limits_and_long_loops(self):
        wide = "void wide(int n, int A[n])"
        tall = "void tall(int n, int A[n][2])"
        chain = "void chain(int n, int A[n])"
        kernels = [
            (one_statement(wide, "A[i] += i;", "S[i] : 0 <= i < n"), f"{wide} {{ while (n--) A[n] += n; }}\n"),
            (one_statement(tall, "A[i][j] += i;", "S[i, j] : 0 <= i < n and 0 <= j < 2"), f"{tall} {{ while (n--) A[n][0] += n, A[n][1] += n; }}\n"),
            (one_statement(chain, "A[i] += A[i - 1];", "S[i] : 0 < i < n"), f"{chain} {{ for (int i = 1; i < n; i++) A[i] += A[i - 1]; }}\n"),
        ]
        self.compare(kernels, lambda kernel: [[64 * 65535 + 99 if kernel.name == "wide" else 4 * 65535 + 99]])

    def test_math_functions(self):
        body = "R[i][0] = expf(X[i]); R[i][1] = logf(fabsf(X[i]) + 2); R[i][2] = powf(X[i], Y[i]);"
        kernel = one_statement("void f(const float X[8], const float Y[8], float R[8][3])", body, "S[i] : 0 <= i < 8")
        cases = [(2, 0.5, 2**0.5), (-2, 3, -8), (-2, -2, 0.25), (0, 0, 1), (0, 2, 0), (0, -1, math.inf), (-2, 0.5, math.nan), (1, 9, 1)]
        xs, ys = (", ".join(str(case[k]) for case in cases) for k in (0, 1))
        main = f"""void f(const float *, const float *, float (*)[3]);
int main(void) {{
  float R[8][3];
  f((float[]){{{xs}}}, (float[]){{{ys}}}, R);
  for (int i = 0; i < 24; i++) printf("%.9g ", R[i / 3][i % 3]);
}}"""
        results = list(map(float, self.execute(self.program(self.translate(kernel), main)).split()))
        expected = [value for x, _, power in cases for value in (math.exp(x), math.log(abs(x) + 2), power)]
        for got, wanted in zip(results, expected, strict=True):
            self.assertTrue(math.isclose(got, wanted, rel_tol=1e-5) or (math.isnan(got) and math.isnan(wanted)), (got, wanted))

    def test_extreme_arguments(self):
        body = "A[(j - 3 * n) / 2 + 4 * (i - n + 1)] = j - i;"
        domain = "S[i, j] : n - 1 <= i <= n and 3n <= j < 3n + 8 and (j - n) % 2 = 0"
        for type, limit in [("int", 2**31), ("long", 2**47)][: 2 if FULL else 1]:
            typed = one_statement(f"void f({type} n, long A[8])", body, domain)
            main = f"""void f({type}, long *);
int main(void) {{
  long A[16];
  f({-limit}, A), f({limit - 1}, A + 8);
  for (int i = 0; i < 16; i++) printf("%ld ", A[i]);
}}"""
            output = self.execute(self.program(self.translate(typed), main))
            expected = [3 * n + 2 * k - i for n in (-limit, limit - 1) for i in (n - 1, n) for k in range(4)]
            self.assertEqual(list(map(int, output.split())), expected)

    def test_sections_threads_and_failures(self):
        kernel = Kernel("""
function: void min(long n, int uint32_t, int SIZE_MAX, int loom_module[][4], const int **rows)
arrays:
  rows[9][4]: host
statements:
  S[t, i, j]: loom_module[2 * i + 1][j] += rows[i][3 - j] * uint32_t + t % SIZE_MAX;
schedule:
  domain: "[n] -> { S[t, i, j] : 0 <= t < 3n + 1094 and 0 <= i < n and 1 <= j < 3 }"
  child: {schedule: "[n] -> { S[t, i, j] -> [t, i + 3n, j] }"}
""")
        main = """void min(long, int, int, int (*)[4], const int **);
static void *call(void *n) {
  static const int first[] = {1, 2, 3, 4}, second[] = {5, 6, 7, 8};
  int A[4][4] = {{9}, {9}, {0, 9}};
  min(*(long *)n, 10, 2, A, (const int *[]){first, second});
  const char *error = loom_API_error();
  printf("%d %d %d %d %d %s\\n", A[1][0], A[1][1], A[2][1], A[3][2], A[3][3], error ? error : "fine");
  return NULL;
}
int main(void) {
  pthread_t other;
  call(&(long){-0x7fffffffffffffff});
  if (pthread_create(&other, NULL, call, &(long){2})) return 1;
  call(&(long){2});
  pthread_join(other, NULL);
  loom_API_release();
  call(&(long){0});
  loom_API_release();
}"""
        program = self.program(self.translate(kernel), main)
        lines = self.execute(program).splitlines()
        self.assertRegex(lines[0], r"^9 0 9 0 0 n is -9223372036854775807, but the code holds only for values of \d+ bits$")
        self.assertEqual(lines[1:], ["9 33550 9 66550 0 fine"] * 2 + ["9 0 9 0 0 fine"])
        for line in self.execute(program, **{self.driver_variable: str(self.folder / "none")}).splitlines()[1:]:
            self.assertRegex(line, "^9 0 9 0 0 .*there is no (OpenCL )?driver")


@unittest.skipUnless(LAVAPIPE, "lavapipe is missing")
class Lavapipe(RealDevice, unittest.TestCase):
    api = "vulkan"
    triples = ["spirv-x-vulkan", "spirv-x-vulkan1.1", "spirv64-x-vulkan1.2", "spirv-x-vulkan1.3", "spirv64v1.3-x-vulkan"]
    driver_variable = "VK_ICD_FILENAMES"
    environment = {
        driver_variable: str(LAVAPIPE),
        # With 256 bits and no AVX-512, lavapipe does not round large doubles to the nearest integer.
        "LP_NATIVE_VECTOR_WIDTH": "128",
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    }
    sample, sizes, most_steps, n_random = None, [0, 1, 3, 33, 70], 17, 8

    def test_the_layers_would_speak(self):
        kernel = one_statement("void f(int A[2])", "A[i] = 1;", "S[i] : 0 <= i < 2")
        # The module is of a later version than any that Vulkan takes.
        code = self.translate(kernel).replace("0x00010000", "0x00010700", 1)
        program = self.program(code, "void f(int *); int main(void) { f((int[2]){0}); }")
        done = subprocess.run([program], env={**os.environ, **self.environment}, capture_output=True, text=True)
        self.assertIn("Validation Error", done.stdout)


@unittest.skipUnless(POCL.exists(), "PoCL is missing")
class Pocl(RealDevice, unittest.TestCase):
    api = "opencl"
    triples = ["spirv64-x-opencl", "spirv64v1.2-x-opencl", "spirv64v1.4-x-opencl"]
    driver_variable = "OCL_ICD_VENDORS"
    environment = {driver_variable: str(POCL), "POCL_WORK_GROUP_SPECIALIZATION": "0", "POLYLOOM_OPENCL": "spirv"}
    sample, sizes, most_steps, n_random = ["gemm", "jacobi_2d"], [0, 1, 3, 33, 70], 17, 2


@unittest.skipUnless(shutil.which("oclgrind") and shutil.which("llvm-spirv-14"), "Oclgrind is missing")
class Oclgrind(Device, unittest.TestCase):
    api = "opencl"
    triples = ["spirv32-x-opencl"]
    launcher = ["oclgrind", "--data-races", "--uniform-writes", "--check-api"]
    extra_sources = [TESTS / "spirv_oclgrind.c"]
    environment = {"POLYLOOM_OPENCL": "spirv"}
    sample, sizes, most_steps, n_random = ["cholesky", "fdtd_2d", "syrk"], [0, 3, 35 if FULL else 12], 3, 3

    def test_a_race_would_be_noticed(self):
        kernel = one_statement("void f(int n, int A[n][n])", "A[i][j] += 1;", "S[i, j] : 0 <= i < n and 0 <= j < n - 1")
        # With a row length of 0, all rows are one.
        code = re.sub(r"\(int32_t\)\((?!n\)).*\)\}\}", "0}}", self.translate(kernel))
        program = self.program(code, "void f(int, void *); int main(void) { f(2, (int[4]){0}); }")
        with self.assertRaisesRegex(AssertionError, "data race"):
            self.execute(program)


if __name__ == "__main__":
    if not is_default_build():
        sys.exit(SKIPPED)
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if len(result.skipped) == result.testsRun else 0)
