#!/usr/bin/env python3
"""C files through the driver, and the language of kernel files. Starts in the build folder.

C_SEEDS=FIRST:END chooses other random programs.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import random_program
from random_program import DRIVER, SANITIZE, Region

IDIOMS = Path(__file__).with_name("idioms.c.txt").read_text(encoding="utf-8")
STRICT = ["-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas", "-Wno-unused-label", "-ffp-contract=off"]
SKIPPED = 77
HEAD = """int side(int); int puts(const char *); struct point { int x; } P[9]; volatile int V; long double L; int ***deep; struct { int bits : 3; } B;
int seen(int x) { V = x; return x; } int open_end(int x) { if (x) return 1; }
void f(int n, int m, double x, double *A, double M[9][9], int *I, int (*call)(int), double **R)
{
    int i = 0;
#pragma scop
"""

# A region, and the column and the cause of its refusal.
REFUSALS = [
    ("while (i < n) i++;", 1, "a while loop cannot be modelled"),
    ("do i++; while (i < n);", 1, "a do loop cannot be modelled"),
    ("switch (n) { case 1: i = 1; }", 1, "a switch cannot be modelled"),
    ("for (i = 0; i < n; i++) if (A[i]) break;", 35, "break cannot be modelled"),
    ("if (n) return;", 8, "return cannot be modelled"),
    ("goto out;", 1, "goto cannot be modelled"),
    ("in: i = 1; goto in;", 17, "a jump into the region"),
    ('__asm__("");', 1, "asm cannot be modelled"),
    ("A[0] = ({ 1; });", 8, "a statement in an expression"),
    ("A[0] = P[1].x;", 8, "a member of a struct that is no variable"),
    ("A[0] = B.bits;", 8, "a bit-field"),
    ("A[0] = open_end(n);", 8, "'open_end' may end without a value"),
    ('A[0] = "ab"[n];', 8, "a string cannot be modelled"),
    ("A[0] = (int[]){1, 2}[n];", 8, "a compound literal"),
    ("A[0] = _Generic(n, int: 1);", 8, "_Generic cannot be modelled"),
    ("A[0] = sizeof(int[n]);", 8, "the size of an array of variable length"),
    ("A[0] = n ?: 1;", 8, "this construct cannot be modelled"),
    ("A[0] = side(1);", 8, "'side' may have side effects"),
    ("A[0] = seen(1);", 8, "'seen' may have side effects"),
    ('puts("");', 1, "'puts' may have side effects"),
    ("A[0] = call(1);", 8, "a call through a pointer"),
    ("A[0] = V;", 8, "'V' is volatile"),
    ("A[0] = L;", 8, "the type long double is not supported"),
    ("A[0] = deep[0][0][0];", 8, "'deep' has the type int ***"),
    ("*A++ = 1;", 2, "this changes a pointer"),
    ("A = M[0];", 1, "this changes a pointer"),
    ("if (A) i = 1;", 5, "a pointer is used as a value"),
    ("((char *)A)[0] = 1;", 2, "it is not known which array"),
    ("double *p; p = A;", 9, "the pointer 'p' needs its one value"),
    ("float *p = A; p[0] = 1;", 8, "'p' has another type"),
    ("double *p = &M[0][0]; p[n] = 1;", 9, "'p' may run across the rows of 'M'"),
    ("static int s; s++;", 12, "'s' is static or extern"),
    ("extern int e; e++;", 12, "'e' is static or extern"),
    ("typedef int t;", 1, "declare this type or function before the region"),
    ("int w[2000] = {1};", 5, "at most 1024 elements"),
    ("int w[2][2] = {1, 2, 3, 4};", 16, "give each row its braces"),
    ("int w[4] = {[2] = 1};", 12, "this initializer cannot be modelled"),
    ("R[0][I[0]] = 1;", None, "it is not known how long the rows of 'R' are"),
    ("for (i = 0; i < n; i++) { double t[i + 1]; t[0] = 1; }", 36, "the size is not affine"),
    ("for (;;) i++;", 1, "the loop has no condition"),
    ("for (i = 0; i < n;) A[i] = 1;", 1, "the loop has no iterator"),
    ("for (; i < n; i++) A[i] = 1;", 1, "the first value of 'i' is not known"),
    ("for (i = I[m]; i < n; i++) A[i] = 1;", 10, "the loop's start is not affine: it reads an array"),
    ("for (i = 0; i < I[0]; i++) I[i] = 1;", 17, "the loop's condition is not affine: it reads an array"),
    ("for (i = 0; i * i < n; i++) A[i] = 1;", 13, "it multiplies two variables"),
    ("for (i = 0; i < x; i++) A[i] = 1;", 13, "it has a floating-point value"),
    ("for (i = 0; i < m; i++) m--;", 17, "it reads 'm', which the region changes"),
    ("for (i = 1; i < n; i *= 2) A[i] = 1;", 20, "the step of 'i' is not a constant"),
    ("for (i = 0; i < n; i += m) A[i] = 1;", 20, "the step of 'i' is not a constant"),
    ("for (i = 0; i < n; i++) A[i++] = 1;", 1, "the loop's body changes its iterator 'i'"),
    ("for (i = 0; i >= 0; i++) A[0] = 1;", 1, "the loop over 'i' never ends"),
    ("for (x = 0; x < 1; x += 0.5) A[0] = 1;", 1, "the iterator 'x' is not an integer"),
    ("for (i = 0; A[0]++ < n; i++) ;", 1, "the loop's condition has side effects"),
    ("for (i = 0; i < n; i++, A[i] = 1) ;", 25, "let the step come last"),
    ("#pragma omp for\nfor (i = 0; i < n; i++) A[i] = 1;", 1, "this OpenMP directive"),
    ("#pragma polyloom reverse i\nfor (i = 1; i < n; i++) A[i] = A[i - 1];", 18, "reverse"),
]

# A whole file, and the start of the message.
BAD_FILES = [
    ("void f(void) {\n#pragma scop\n}\n", "2:1: #pragma scop has no #pragma endscop"),
    ("void f(void) {\n #pragma endscop\n}\n", "2:2: #pragma endscop has no #pragma scop"),
    ("void f(void) {\n#pragma scop\n#pragma scop\n}\n", "3:1: the region that starts in line 2 has not ended"),
    ("#pragma scop\nint x;\n#pragma endscop\n", "1:1: the region does not lie within one function"),
    ("void f(int x) {\n#pragma scop\nif (x) {\n#pragma endscop\n}}\n", "3:1: this statement lies partly in the region"),
    ("void f(int x) {\nif (x)\n#pragma scop\nx++;\nx++;\n#pragma endscop\n}\n", "5:1: the region must consist of whole statements"),
    ("void f(int x) {\nfor (;;) {\n#pragma scop\ncontinue;\n#pragma endscop\n}}\n", "4:1: this continue leaves the region"),
    ("void f(int x) {\n#pragma scop\nint a[x];\n#pragma endscop\na[0] = 1; }\n", "3:5: 'a' is used after the region"),
    ("#pragma polyloom reverse i\n", "1:1: #pragma polyloom must stand inside a region"),
    ('#include "absent.h"\n', "1:10: 'absent.h' file not found"),
    ("void f(void) { /* é */ x = 1; }\n", "1:24: use of undeclared identifier 'x'"),
]

LANGUAGE = """
function: void f(size_t n, unsigned char shift, const uint8_t in[n + 1], const short at[], uint64_t seed, long long out[n], float *y, unsigned y1[4])
declare: |
  double half(double);
  int row[3], carry;
statements:
  Z[]: carry = 0
  R[i, k]: row[k] = in[(i + k) % n] << (shift & 3) | 'a';
  S[i]: |
    unsigned mixed = (unsigned)(seed >> 33) * 0x9E3779B1u + ~row[0];
    if (in[n - 1 - i] & 1) {
      out[i] = carry += row[1] ^ row[2];
      y1[mixed % 4]++;
    } else if (seed > 5)
      out[i] = mixed, carry--;
    y[at[i]] = fminf(hypotf(i, 1), INFINITY) + half(carry++) + abs(-3) + floord(i - 5, 2);
schedule:
  domain: "[n] -> { Z[]; R[i, k] : 0 <= i < n and 0 <= k < 3; S[i] : 0 <= i < n }"
  child:
    schedule: "{ Z[] -> [-1, 0]; R[i, k] -> [i, k]; S[i] -> [i, 3] }"
"""
LANGUAGE_MAIN = """
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
double half(double x) { return x / 2; }
#define floord(a, b) (long)floor((a) / (double)(b))
void f(size_t n, unsigned char shift, const uint8_t in[n + 1], const short at[], uint64_t seed, long long out[n], float *y, unsigned y1[4])
#ifdef PLAIN
{
    int row[3], carry = 0;
    for (long i = 0; i < (long)n; i++) {
        for (long k = 0; k < 3; k++)
            row[k] = in[(i + k) % n] << (shift & 3) | 'a';
        BODY
    }
}
#else
;
#endif
int main(void)
{
    const uint8_t in[] = {3, 200, 77, 8, 255, 0};
    long long out[5] = {0};
    float y[3] = {0};
    unsigned counts[4] = {0};
    f(5, 254, in, (short[]){2, 0, 1, 1, 0}, -77777777777, out, y, counts);
    for (int i = 0; i < 5; i++)
        printf("%lld %a %u\\n", out[i], y[i % 3], counts[i % 4]);
}
""".replace("BODY", LANGUAGE.split("S[i]: |")[1].split("schedule:")[0])


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, text, *flags, name="in.c"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return subprocess.run([DRIVER, *flags, name], capture_output=True, cwd=self.folder)

    def translate(self, text, *flags, name="in.c"):
        done = self.call(text, *flags, name=name)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return done.stdout.decode()

    def run_c(self, texts, *flags):
        paths = [self.folder / f"part{k}.c" for k in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_bytes(text.encode())
        subprocess.run([*shlex.split(os.environ.get("CC", "gcc")), *flags, *paths, "-o", self.folder / "run", "-lm"], check=True)
        return subprocess.run([self.folder / "run"], check=True, capture_output=True, text=True).stdout


class KernelFiles(Case):
    def test_the_language_is_that_of_c_and_reads_back(self):
        expected = self.run_c([LANGUAGE_MAIN], "-DPLAIN")
        printed = self.translate(LANGUAGE, "--to-kernel", name="k.yaml")
        self.assertEqual(self.translate(printed, "--to-kernel", name="k.yaml"), printed)
        code = self.translate(LANGUAGE, "--target=c", name="k.yaml")
        self.assertEqual(self.translate(printed, "--target=c", name="k.yaml"), code)
        self.assertEqual(self.run_c([LANGUAGE_MAIN, code], *SANITIZE), expected)

    def test_names_of_the_math_header_stay_free(self):
        kernel = 'function: void y1(int NAN, double M_PI[1])\nstatements:\n  S[]: M_PI[0] = sqrt(NAN);\nschedule: {domain: "{ S[] }"}'
        main = "void y1(int, double *); int main(void) { double x; y1(9, &x); return x != 3; }"
        self.run_c([main, self.translate(kernel, "--target=c", name="kernel.c")], "-fno-builtin")


def has_libclang():
    return b"without libclang" not in subprocess.run([DRIVER, "--target=c"], input=b"#pragma endscop", capture_output=True).stderr


@unittest.skipUnless(has_libclang(), "the driver is built without libclang")
class CFiles(Case):
    def test_idioms_keep_their_results_and_take_the_new_loops(self):
        expected = self.run_c([IDIOMS], "-DCOUNTED=0", *STRICT)
        for target, flags in ("c", SANITIZE), ("openmp", ["-fopenmp", "-DLOOM_MIN_PARALLEL_WORK=0"]):
            done = self.call(IDIOMS, f"--target={target}", "-DCOUNTED=1")
            self.assertEqual(done.returncode, 0, done.stderr.decode())
            self.assertEqual(re.findall(r"warning: (a value wraps|it is not known how far)", done.stderr.decode()), ["a value wraps", "it is not known how far"])
            counted = re.sub(r"(?m)^( +\w+_scop\d\(.*;)$", r"\1 n_fast++;", done.stdout.decode())
            self.assertEqual(self.run_c([counted], "-DCOUNTED=1", *STRICT, *flags), expected)

    def test_regions_print_as_kernel_files_that_read_back(self):
        region = "void f(int n, int m, float *restrict A) {\n#pragma scop\nrows: for (int i = 1; i < n; i++) {\nfloat t = 0;\n"
        region += "for (int j = 0; j < m; j++) if (j != i) add: t += A[(i - 1) * m + j];\nA[i * m] = t; }\n#pragma endscop\n}\n"
        printed = self.translate(region, "--to-kernel")
        for part in "float A[][m]", "float t;", "add[i, j]: |\n    t += A[i - 1][j];", "context: ", "add[i, j] -> [(j)]":
            self.assertIn(part, printed)
        self.assertEqual(self.translate(printed, "--to-kernel", name="k.yaml").split("schedule:")[0], printed.split("schedule:")[0])
        computed = self.translate(region.replace("* m", "* (m | 1)"), "--to-kernel")
        self.assertIn("float A[][amount]", self.translate(computed, "--to-kernel", name="k.yaml"))
        self.assertIn("choose one with --region", self.call(region + region.replace("f(", "g(", 1), "--to-kernel").stderr.decode())
        self.assertIn("g_scop1", self.translate(region + region.replace("f(", "g(", 1), "--to-kernel", "--region=2"))

    def test_separate_arrays_need_no_test_and_pragmas_transform(self):
        region = "float A[9][9], B[9][9];\nvoid f(void) {\n#pragma scop\n#pragma polyloom interchange \\\n i j // why\n"
        region += "for (int i = 0; i < N; i++) for (int j = 0; j < 9; j++) A[j][i] = B[j][i];\n#pragma endscop\n}\n"
        (self.folder / "sub").mkdir()
        (self.folder / "sub/size.h").write_text("#define N HALF * 2\n")
        code = self.translate('#include "size.h"\n' + region, "--target=c", "-I", "sub", "-DHALF=4")
        self.assertIn("A[c0][c1] = B[c0][c1]", code)
        self.assertIn("c1 <= 7", code)
        self.assertNotIn("applies", code)

    def test_cuda_code_goes_beside_the_output(self):
        region = "void f(int n, float *restrict A) {\n#pragma scop\nfor (int i = 0; i < n; i++) A[i] = 1;\n#pragma endscop\n}\n"
        self.assertIn(b"needs one input and -o OUT.c", self.call(region, "--target=cuda").stderr)
        self.translate(region + region.replace("f(", "g(", 1), "--target=cuda", "-o", "out.c")
        device = (self.folder / "out.cu").read_text()
        self.assertEqual(device.count('extern "C" void f_scop1(') + device.count('extern "C" void g_scop1('), 2)
        # These stand in for the device's functions, under the names that its file gives them.
        stand_ins = "".join(re.findall(r"#define \w+_scop1 .*\n", device)) + "void f_scop1(int n, float *A) { *A += n; } void g_scop1(int n, float *A) { *A *= n; }"
        main = "const char *error; const char *loom_cuda_error(void) { return error; }"
        main += "void f(int, float *), g(int, float *); int main(void) { float x = 1; f(2, &x); g(5, &x); if (x != 15) return 1; "
        main += 'error = "no device"; f(1, &x); return x != 1; }'
        self.run_c([(self.folder / "out.c").read_text(), stand_ins, main])

    def test_a_device_needs_the_size_of_what_is_gathered(self):
        region = "void f(int n, int *I, float *T, float *A) {\n#pragma scop\nfor (int i = 0; i < n; i++) A[i] = T[I[i]];\n#pragma endscop\n}\n"
        self.assertIn(b"how much of 'T' the device needs", self.call(region, "--target=openacc").stderr)
        self.translate(region.replace("*T", "T[n]"), "--target=openacc")

    def test_each_refusal_has_its_place_and_cause(self):
        functions = [HEAD.split("\n", 2)[2].replace("f(", f"f{k}(") + f"{region}\n#pragma endscop\nout: seen(0); }}\n" for k, (region, _, _) in enumerate(REFUSALS)]
        text = "\n".join(HEAD.split("\n")[:2]) + "\n" + "".join(functions)
        done = self.call(text, "--target=c", "--keep-refused")
        self.assertEqual((done.returncode, done.stdout.decode()), (0, text), done.stderr.decode())
        warnings = re.findall(r"in\.c:(\d+):(\d+): warning: (.*)", done.stderr.decode())
        lines = [number for number, line in enumerate(text.splitlines(), 2) if line == "#pragma scop"]
        self.assertEqual(len(warnings), len(REFUSALS), done.stderr.decode())
        for (region, column, cause), line, found in zip(REFUSALS, lines, warnings):
            with self.subTest(region):
                self.assertIn(cause, found[2])
                self.assertEqual(found[:2], (str(line), str(column)) if column else (str(line - 1), "1"))
        done = self.call(text, "--target=c", "-o", "out.c")
        self.assertEqual((done.returncode, done.stderr.decode()), (1, "in.c:7:1: a while loop cannot be modelled\n"))
        self.assertFalse((self.folder / "out.c").exists())

    def test_faulty_files(self):
        for text, message in BAD_FILES:
            with self.subTest(text):
                done = self.call(text, "--target=c")
                self.assertEqual(done.returncode, 1)
                self.assertTrue(done.stderr.decode().startswith("in.c:" + message), done.stderr.decode())

    def test_every_other_byte_stays(self):
        top = "\ufeff// größe\t×\r\n#include <stdio.h>\r\n\r\n".encode() + b"/* caf\xe9 */\r\n\r\n"
        head = "/* für alle */\r\nstatic void f(int n, int *A, int *B)\r\n{\r\n\t#  pragma\tscop  // →\r\n".encode()
        region = "\tfor (int i = 0; i < n; i++) /* ≤ */\r\n\t\tA[i] = \\\r\n B[i] + 1;\r\n".encode()
        tail = b"\t#pragma endscop \r\n}\r\n#if 0\r\n#pragma scop\r\n#endif\r\n/*\r\n#pragma scop\r\n*/\r\nint main(void) { int A[2] = {0}; f(1, A, A + 1); return A[0] != 1; }"
        code = self.call(top + head + region + tail, "--target=c").stdout
        self.assertTrue(code.startswith(top) and code.endswith(tail) and head in code and region in code, code)
        self.assertNotIn(b"\n", code.replace(b"\r\n", b""))
        self.run_c([code.replace(b"\xe9", b"e").decode()], *STRICT)
        plain = self.call((top + head + region + tail)[3:].replace(b"\r", b""), "--target=c").stdout
        self.assertEqual(plain, code[3:].replace(b"\r", b""))

    def test_random_programs(self):
        first, end = map(int, os.environ.get("C_SEEDS", "0:12").split(":"))
        for start in range(first, end, 24):
            seeds = range(start, min(start + 24, end))
            for target, part in ("c", seeds[::2]), ("openmp", seeds[1::2]):
                refused = random_program.check([Region(seed) for seed in part], [f"--target={target}"], SANITIZE if target == "c" else [])
                self.assertLessEqual(len(refused), len(part) // 4, refused)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
