#!/usr/bin/env python3
"""Inputs that are accepted with a warning, and their near misses. Starts in the build folder."""

import subprocess
import tempfile
import unittest
from pathlib import Path

DRIVER = Path("polyloom").resolve()
LINE = "[n] -> { S[i] -> [i] : 0 <= i < n }\n"
BAND = 'domain: "[n] -> { S[i] : 0 <= i < n }"\nchild:\n  schedule: "[{ S[i] -> [(i)] }]"\n'
TILES = BAND.replace("(i)] }", "floor(i/4)] }, { S[i] -> [i mod 4] }") + '  options: "{ [isolate[] -> unroll[1]] }"'
KERNEL = """function: void f(int A[8])
statements:
  S[i]: A[i] = 1;
schedule:
  domain: "{ S[i] : 0 <= i < 8 }"
"""
KERNEL_BAND = KERNEL + '  child:\n    schedule: "{ S[i] -> [i] }"\n'

# The text, the flags, and how the one line of warning starts after "<stdin>".
CASES = [
    ("{ S[i] -> [i] : 3 < i < 2 }", "", ":1:1: warning: the schedule has no instance"),
    ("{ S[i] -> [i] : 0 < 3i < 3 }", "", ":1:1: warning: the schedule has no instance"),
    (LINE + "{ }\n{ }", "", ":2:1: warning: the context never holds"),
    (LINE + "[n] -> { : n < 1 }", "", ":2:1: warning: the schedule has no instance where the context holds"),
    (LINE + "[n] -> { : n < 2 }", "", None),
    ('domain: "{ S[i] : false }"', "", ":1:1: warning: the domain has no instance"),
    ('domain: "{ }"\nchild: { extension: "{ [] -> E[] }" }', "", None),
    ("{ S[i] -> [0, i/2] : 0 <= i < 4 }", "", ":1:15: warning: this is not an integer for some instances of the statement 'S'"),
    ("{ S[i] -> [i/2] : 0 <= i < 4 and i mod 2 = 0 }", "", None),
    (LINE + "{ [i] -> unroll[1] }", "", ":2:1: warning: the option 'unroll' has no effect: it names none"),
    (LINE + "{ [i, j] -> atomic[0] }", "", ":2:1: warning: the option 'atomic' has no effect: it is for points"),
    (LINE + "{ [i] -> separate[x] }", "", None),
    (BAND + '  options: "{ unroll[3] }"', "", ":4:12: warning: the option 'unroll' has no effect"),
    (BAND + '  options: "{ atomic[x] }"', "", None),
    (TILES, "", ":3:3: warning: the option [isolate[] -> unroll[...]] has no effect"),
    (TILES, "--isolate-full-tiles", None),
    (LINE.replace("< n", "< n/2 and i < n/3"), "", ":1:31: warning: as in isl, a < b means a <= b - 1"),
    (LINE.replace("< n", "<= n/2"), "", None),
    (LINE.replace("< n", "<= min(n/2, 7)"), "", ":1:34: warning: min and max of fractions"),
    (LINE.replace("< n", "< n and i/2 << 9"), "", ":1:43: warning: as in isl, a lexicographic"),
    *[(LINE.replace("< n", f"< {text}"), "", f":1:{33 + text.index('//' if '//' in text else 'mod')}: warning: the signs and factors")
      for text in ["- 7 // 2 + n", "3 * -7 // 2 + n", "2n * 3 mod 4", "2n / 3 // 4", "(2) * 3 // 4", "- 2n * 3 / 3 mod 4"]],
    *[(LINE.replace("< n", f"< {text}"), "", None) for text in ["-7 // 2 + n", "n - 7 // 2", "- 2n mod 3 + 9", "(2n * 3) mod 4", "n * 3 mod 4"]],
    (LINE.replace("< n", "< n and (1 + i * 3 mod 4 < n)"), "", ":1:50: warning: isl would apply this operator to the whole sum"),
    (BAND + '  child: { mark: "a\\tb" }', "", ":4:20: warning: a backslash in a mark"),
    (BAND + "  child: { mark: 'a\\tb' }", "", None),
    ("{ S[nan] -> [0]; T[] -> [1] }", "", ":1:5: warning: NaN is an undefined value"),
    ("# C:\\\n" + BAND, "", ":1:5: warning: the comment ends in a backslash"),
    ("# C:\\\n#\n" + LINE, "", None),
    ("{ S[i] -> [i] : i < 3 /\\\n 1 <= i }", "", ":1:24: warning: this may be 'and', or a division"),
    ('domain: "{ S[8\\/2] }"', "", ":1:9: warning: \\/ cannot be 'or'"),
    (KERNEL_BAND, "--target=c --tile=4", ": warning: --tile has no effect"),
    (KERNEL_BAND + "    permutable: 1", "--target=c --tile=4 --unroll=2", None),
    (KERNEL_BAND + "    permutable: 1", "--target=cuda --tile=4", ": warning: --tile has no effect: the mapping"),
    (KERNEL_BAND, "--target=vulkan --unroll=2", ": warning: --unroll has no effect: the mapping"),
    (KERNEL_BAND, "--target=openmp-target --isolate-full-tiles", ": warning: --isolate-full-tiles has no effect"),
    (KERNEL_BAND, "--target=openacc --optimize", ": warning: --optimize has no effect"),
    (KERNEL_BAND, "--target=opencl --optimize", None),
    (KERNEL, "--target=c --unroll=2", ": warning: --unroll has no effect"),
    (KERNEL.replace(" f(", " main("), "--target=c", ":1:11: warning: C gives the name 'main' a meaning"),
    (KERNEL.replace(" f(", " abort("), "--target=c", ":1:11: warning: C gives the name 'abort' a meaning"),
    (KERNEL, "--target=vulkan --spirv-capabilities=Int64,Flaot64", ": warning: the capability 'Flaot64' is unknown"),
    (KERNEL, "--target=vulkan --spirv-extensions=Int64", ": warning: the extension 'Int64' is unknown"),
    (KERNEL, "--target=vulkan --spirv-capabilities=Shader,Float64 --spirv-extensions=SPV_KHR_physical_storage_buffer", None),
]


def call(*arguments, text, **more):
    more.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([DRIVER, *arguments], input=text, text=True, stderr=subprocess.PIPE, **more)


class Warnings(unittest.TestCase):
    def test_each_has_place_and_cause_and_comes_once(self):
        for text, flags, start in CASES:
            with self.subTest(text=text, flags=flags):
                done = call(*flags.split(), text=text)
                self.assertEqual(done.returncode, 0, done.stderr)
                expected = ["<stdin>" + start] if start else []
                self.assertEqual([line[: len(start or line) + 7] for line in done.stderr.splitlines()], expected)

    def test_a_time_that_is_a_fraction_keeps_its_meaning(self):
        self.assertEqual(call(text="{ S[i] -> [i/2] : 0 < i < 4 }").stdout, "S(2);\n")

    def test_an_operator_after_a_parenthesis_keeps_to_its_term(self):
        self.assertEqual(call(text="{ S[i] -> [i] : 0 <= i < 4 and (2 + i * 3 mod 4 = 5) }").stdout, "S(1);\n")


class ModuleAndOutput(unittest.TestCase):
    def test_neither_is_replaced_if_the_other_fails(self):
        with tempfile.TemporaryDirectory() as name, open("/dev/full", "w") as full:
            folder = Path(name)
            (folder / "kept").write_text("old")
            for bad in ["missing/file", ".", "/dev/full", "x" * 300]:
                for module, output in [("kept", bad), (bad, "kept"), ("new", bad), ("kept", "-")]:
                    with self.subTest(module=module, output=output):
                        done = call("--target=vulkan", f"--spirv-module={module}", "-o", output, text=KERNEL, cwd=folder, stdout=full)
                        self.assertEqual(done.returncode, 1)
                        self.assertIn("cannot write", done.stderr)
                        self.assertEqual({file.name: file.read_bytes() for file in folder.iterdir()}, {"kept": b"old"})


if __name__ == "__main__":
    unittest.main()
