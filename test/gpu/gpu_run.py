#!/usr/bin/env python3
"""Runs mapped kernels on stand-ins for a GPU, and compiles them with nvcc. Starts in the build folder.

GPU_SEEDS=FIRST:END chooses other random regions. GPU_FULL=1 takes everything to every device.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
from devices import C_FLAGS, DEVICES, HERE, NVCC, NVPTX, ON_CPU
from kernel_run import DRIVER, SKIPPED, Kernel, is_default_build, run
from regions import LANGUAGE, SHAPES, program, random_region
from spirv_kernels import one_statement

FULL = bool(os.environ.get("GPU_FULL"))
RANDOM = [random_region(seed) for seed in range(*map(int, os.environ.get("GPU_SEEDS", "0:12").split(":")))]
KERNELS = {path.stem: Kernel(path.read_text()) for path in sorted((HERE.parents[1] / "bench/gpu/kernels").glob("*.yaml"))}
READS_C = subprocess.run([DRIVER, "--target=c"], input="void f(int *A) {\n#pragma scop\nA[0] = 1;\n#pragma endscop\n}\n", text=True, capture_output=True).returncode == 0
ODD_SIZES = ["--optimize", "--group=12,3", "--block=2,3", "--strip=5"]


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


@unittest.skipUnless(READS_C, "the driver cannot read C")
class Regions(InFolder):
    def compare(self, name, regions, *flags, sizes=None):
        device = DEVICES[name]
        if not device.is_there:
            self.skipTest(f"{name} is missing")
        source = self.folder / "original.c"
        source.write_text(program(regions, sizes or [(0, 3), (1, 1), (37, 21)] + [(131, 70)] * (name != "oclgrind")))
        run(["gcc", *C_FLAGS, source, "-lm", "-o", self.folder / "original"])
        self.assertEqual(device.execute(device.build(source, *flags)), run([self.folder / "original"]))

    def test_cuda(self):
        self.compare("cuda", SHAPES + LANGUAGE + RANDOM, "--optimize")

    def test_lavapipe(self):
        self.compare("lavapipe", SHAPES + LANGUAGE + RANDOM[:3], "--optimize")

    def test_pocl(self):
        self.compare("pocl", SHAPES[1:3] + LANGUAGE[:2], "--optimize")

    def test_oclgrind(self):
        self.compare("oclgrind", SHAPES + LANGUAGE + RANDOM[:4], *ODD_SIZES)

    def test_openmp(self):
        self.compare("openmp", SHAPES + LANGUAGE + RANDOM)

    def test_openacc(self):
        self.compare("openacc", SHAPES + LANGUAGE + RANDOM)

    @unittest.skipUnless(NVPTX.exists(), "GCC's back end for nvptx is missing")
    def test_directives_compile_for_nvptx(self):
        source, output, binary = (self.folder / name for name in ("original.c", "offloaded.c", "offloaded"))
        source.write_text(program(SHAPES + LANGUAGE + RANDOM[:3], [(1, 1)]))
        back_end = [f"-B{next(NVPTX.glob('lib/gcc/*/*'))}", "-foffload=nvptx-none", "-foffload-options=-lm -misa=sm_80"]
        for target, flag in [("openmp-target", "-fopenmp"), ("openacc", "-fopenacc")]:
            run([DRIVER, f"--target={target}", source, "-o", output])
            run(["gcc", flag, *back_end, output, "-lm", "-o", binary], PATH=f"{NVPTX}/bin:/usr/bin:/bin")
            self.assertIn(b".entry", binary.read_bytes(), target)

    def test_grids_beyond_the_limits(self):
        region = ("wide", {"A": ("unsigned", 1)}, "for (int i = 3; i < n; i++) A[i] += i;")
        for name, flags in [("cuda", []), ("lavapipe", ["--optimize"])]:
            self.compare(name, [region], "--group=1", *flags, sizes=[(65535 + 99, 0)])

    @unittest.skipUnless(FULL, "GPU_FULL is not set")
    def test_everything(self):
        for name, device in DEVICES.items():
            for flags in [[], ["--optimize"], ODD_SIZES][: 1 if device.target in ("openacc", "openmp-target") else 3]:
                with self.subTest(device=name, flags=flags):
                    self.compare(name, SHAPES + LANGUAGE + RANDOM, *flags)

    def test_a_missing_barrier_would_be_noticed(self):
        if not DEVICES["oclgrind"].is_there:
            self.skipTest("Oclgrind is missing")
        device, source = DEVICES["oclgrind"], self.folder / "original.c"
        source.write_text(program(SHAPES[1:2], [(9, 9)]))
        built = device.build(source, "--optimize")
        built.write_bytes(built.read_bytes().replace(b"barrier(CLK_LOCAL", b"(void) (CLK_LOCAL"))
        with self.assertRaisesRegex(AssertionError, "data race"):
            device.execute(built)


class Mapping(unittest.TestCase):
    def notes(self, kernel, *flags):
        return "\n".join(re.findall(r"^// +(.*)", kernel.translate(DRIVER, "--target=vulkan", "--explain", *flags), re.M))

    def test_the_grid_ignores_the_order_of_the_loops(self):
        head, body, domain = "void f(int n, float C[n][n], float A[n][n])", "C[i][j] += A[i][k] * A[k][j];", "S[i, j, k] : 0 <= i, j, k < n"
        for order in ["[i, k, j]", "[k, j, i]", "[floor(k/8), floor(i/8), k, i, j]"]:
            notes = self.notes(one_statement(head, body, domain, order))
            self.assertEqual(notes, "dispatch_0 runs S\nj runs along x, with 32 threads in a group\ni runs along y, with 4 threads in a group")

    def test_what_optimize_chooses(self):
        for name, wanted in {
            "sgemm": r"A\[128\]\[17\] is in shared.*\nB\[16\]\[128\] is in shared",
            "symmetrize": r"A\[32\]\[33\] is in shared memory, since it is read across rows",
            "lu": "runs U; the host loops over k\n",
            "power": "32 threads share each reduction into y",
        }.items():
            self.assertRegex(self.notes(KERNELS[name], "--optimize", "--reassociate"), wanted)
        self.assertNotIn("shared", self.notes(KERNELS["jacobi"], "--optimize"))
        self.assertNotIn("share each reduction", self.notes(KERNELS["power"], "--optimize"))

    def test_small_integers_take_a_word_of_shared_memory(self):
        head = "void f(int n, int C[n][n], unsigned char A[n][2 * n], unsigned char B[n][2 * n])"
        kernel = one_statement(head, "C[i][j] += A[i][2 * k + 1] * B[k][2 * j];", "S[i, j, k] : 0 <= i, j, k < n")
        shapes = re.findall(r"\[(\d+)\]\[(\d+)\] is in shared", self.notes(kernel, "--optimize", "--strip=32"))
        self.assertEqual(len(shapes), 2)
        self.assertLessEqual(sum(4 * int(rows) * int(columns) for rows, columns in shapes), 32768)

    def test_sizes(self):
        self.assertRegex(self.notes(KERNELS["sgemm"], *ODD_SIZES), r"12 threads in a group and 2 points(.*\n)+A\[9\]\[5\]")
        for flags, message in [
            ("--target=cuda --group=64,32", "a group has from 1 to 1024 threads"),
            ("--target=cuda --optimize --block=32,32", "a block has from 1 to 256 points"),
            ("--target=cuda --group=1,1,1,1", "at most 3 sizes"),
            ("--target=cuda --block=2", "need --optimize"),
            ("--target=c --group=2", "needs a target that runs on a device"),
        ]:
            with self.assertRaisesRegex(RuntimeError, message):
                KERNELS["sgemm"].translate(DRIVER, *flags.split())
        with self.assertRaisesRegex(RuntimeError, "at most 64 threads along z"):
            KERNELS["heat"].translate(DRIVER, "--target=cuda", "--group=1,1,128")


class IntricateTiles(InFolder):
    """Diamond tiles of a stencil, whose inner loops are not legal without them."""

    HEAD = "void f(int steps, int n, unsigned A[2][n][n][n])"
    BODY = "A[(t + 1) % 2][i][j][k] += " + " + ".join(f"A[t % 2]{'[i][j][k]'.replace(x, f'{x} {sign} 1')}" for x in "ijk" for sign in "+-") + ";"

    def check(self, time_in_tile, name):
        """Returns the code and the warnings."""
        device = DEVICES[name]
        if not device.is_there:
            self.skipTest(f"{name} is missing")
        order = f"[floor((t - i)/8) + floor((t + i)/8), floor((t + i)/8), floor((t + j)/8), floor((t + k)/16), {time_in_tile}]"
        (self.folder / "f.yaml").write_text(
            f'function: {self.HEAD}\nstatements:\n  S[t, i, j, k]: "{self.BODY}"\nschedule:\n'
            f'  domain: "[steps, n] -> {{ S[t, i, j, k] : 0 <= t < steps and 0 < i, j, k < n - 1 }}"\n'
            f'  child: {{schedule: "{{ S[t, i, j, k] -> {order} }}"}}\n'
        )
        done = subprocess.run([DRIVER, f"--target={device.target}", "--explain", self.folder / "f.yaml"], capture_output=True, text=True, check=True)
        inner = "".join(f"for (int {x} = 1; {x} < n - 1; {x}++) " for x in "ijk")
        (self.folder / "main.c").write_text(f"""{done.stdout}
#include <string.h>
int main(void) {{
  enum {{ steps = 11, n = 19 }};
  static unsigned A[2][n][n][n], B[2][n][n][n];
  for (int i = 0; i < n * n * n; i++) A[0][i / n / n][i / n % n][i % n] = i * i;
  f(steps, n, memcpy(B, A, sizeof A));
  for (int t = 0; t < steps; t++) {inner}{self.BODY}
  return memcmp(A, B, sizeof A) != 0;
}}
""")
        run([device.compiler, *C_FLAGS, self.folder / "main.c", *device.flags, "-o", self.folder / "main"])
        device.execute(self.folder / "main")
        return done.stdout, done.stderr

    def test_the_coordinates_replace_them(self):
        code, warnings = self.check("t - 8 * floor((t + i)/8)", "openacc")
        self.assertIn("collapse(3)", code)
        self.assertEqual(warnings, "")

    def test_statements_then_run_as_they_are_written(self):
        times = {"T": "2t", "S": "2t + 1"}
        order = "; ".join(f"{x}[t, i] -> [floor(({t} - i)/8), floor(({t} + i)/8), ({t} + i) % 8, ({t} - i) % 8]" for x, t in times.items())
        domain = "; ".join(f"{x}[t, i] : 0 <= t < n and 0 < i < n - 1" for x in times)
        kernel = Kernel(f"""function: void f(int n, int A[n], int B[n])
statements:
  T[t, i]: A[i] = B[i - 1] + B[i + 1];
  S[t, i]: B[i] = A[i - 1] + A[i + 1];
schedule:
  domain: "[n] -> {{ {domain} }}"
  child: {{schedule: "{{ {order} }}"}}
""")
        self.assertEqual(re.findall(r"runs (\w); the host loops over t\n", kernel.translate(DRIVER, "--target=cuda")), ["T", "S"])

    def test_one_thread_is_the_last_resort(self):
        # A tile that holds t = 999 and t = 1000 runs them backwards, so no simpler order will do.
        code, warnings = self.check("t % 1000", "lavapipe")
        self.assertIn("one thread runs it", code)
        self.assertRegex(warnings, r"f.yaml:\d+:\d+: warning: the schedule is too intricate")


class Cuda(InFolder):
    @unittest.skipUnless(NVCC.exists(), "nvcc is missing")
    def test_nvcc_spills_nothing(self):
        kernels = KERNELS.values() if FULL else [KERNELS[name] for name in ("sgemm", "power", "symmetrize")]
        source = self.folder / "all.cu"
        source.write_text("".join(kernel.translate(DRIVER, "--target=cuda", "--optimize", "--reassociate") for kernel in kernels))
        done = subprocess.run([NVCC, "-arch=sm_90", "-Xptxas=-v", "-Werror=all-warnings", "-c" if FULL else "-cubin", source], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(set(re.findall(r"(\d+) bytes (?:stack frame|spill)", done.stderr)), {"0"})

    @unittest.skipUnless(shutil.which("g++"), "g++ is missing")
    def test_sections_device_arrays_and_failures(self):
        (self.folder / "kernel.cu").write_text(Kernel((HERE / "sections.yaml").read_text()).translate(DRIVER, "--target=cuda"))
        (self.folder / "main.cu").write_text(f'#include "{HERE}/sections.cu"\n')
        run([ON_CPU, "-O1", self.folder / "kernel.cu", self.folder / "main.cu", "-o", self.folder / "sections"])
        self.assertEqual(run([self.folder / "sections", "600"]), "right\nright\n")
        outcomes = [run([self.folder / "sections", "3"], ON_CPU_FAIL=str(k)).splitlines() for k in range(2, 40)]
        self.assertEqual(outcomes[-1], ["right"] * 2)
        for lines in outcomes:
            self.assertIn("right", lines)
            self.assertNotIn("wrong", lines)
        failed = {line.split(" failed: as the test asks")[0] for lines in outcomes for line in lines}
        self.assertLessEqual({"cudaMalloc", "cudaMallocHost", "cudaMemcpyAsync", "cudaStreamSynchronize", "a launch"}, failed)


class Runtimes(InFolder):
    MAIN = """#include <polyloom/runtime.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  const int steps = atoi(argv[argc - 2]), n = atoi(argv[argc - 1]);
  for (int call = 0; call < 2; call++) {
    int *A = calloc(2 * n + 2, sizeof *A), right = 0;
    for (int i = 0; i < 2 * n + 2; i++) A[i] = i;
    f(steps, n, A, (int[2]){0});
    for (int i = 0; i < 2 * n + 2; i++) right += A[i] == i + (i > 1 && !loom_API_error()) * steps;
    printf("%d %s\\n", right == 2 * n + 2, loom_API_error() ? loom_API_error() : loom_API_device());
  }
}
"""
    KERNEL = Kernel("""function: void f(int steps, int n, int A[2 * n + 2], int B[2])
statements:
  S[t, i]: A[i] += B[0];
  T[t]: B[0] = A[2] > 0;
schedule:
  domain: "[steps, n] -> { S[t, i] : 0 <= t < steps and 2 <= i < 2n + 2; T[t] : 0 <= t < steps }"
  child: {schedule: "{ S[t, i] -> [t, i]; T[t] -> [t, 0] }"}
""")

    def build(self, name, *extra):
        device = DEVICES[name]
        if not device.is_there:
            self.skipTest(f"{name} is missing")
        (self.folder / "main.c").write_text(self.KERNEL.translate(DRIVER, f"--target={device.target}") + self.MAIN.replace("API", device.target))
        run(["gcc", *C_FLAGS, self.folder / "main.c", *extra, *device.flags, "-o", self.folder / "main"])
        return lambda *arguments, **changes: device.execute(self.folder / "main", *arguments, **changes).splitlines()

    def test_vulkan(self):
        execute = self.build("lavapipe", HERE / "mock_vulkan.c")
        *calls, report = execute("600", "1", VK_INSTANCE_LAYERS="")
        self.assertEqual([line.split()[:2] for line in calls], [["1", "llvmpipe"]] * 2)
        n_cached, longest_batch = map(int, report.split())
        self.assertEqual(n_cached, 2, "each array has one staging buffer, which is cached and serves both calls")
        self.assertLessEqual(longest_batch, 256)
        first, second, _ = execute("9", "1", MOCK_LOST="3", VK_INSTANCE_LAYERS="")
        self.assertRegex(f"{first}\n{second}", "^1 .*the device is lost\n1 llvmpipe")
        self.assertEqual([line[:2] for line in execute("1", "4500000", VK_INSTANCE_LAYERS="")[:2]], ["1 "] * 2)

    def test_a_gpu_without_spirv_comes_before_a_cpu_with_it(self):
        execute = self.build("pocl", HERE / "mock_opencl.c", "-Wl,--no-as-needed", "-lOpenCL")
        self.assertEqual(execute("2", "5", POCL_DEVICES="cpu cpu", POLYLOOM_OPENCL=""), ["1 OpenCL 1.2 GPU"] * 2)


if __name__ == "__main__":
    if not is_default_build():
        sys.exit(SKIPPED)
    unittest.main()
