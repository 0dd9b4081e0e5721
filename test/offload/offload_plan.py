#!/usr/bin/env python3
"""Data plans against enumeration, and the directives of the offload targets. Starts in the build folder.

OFFLOAD_SEEDS=FIRST:END chooses other random kernels.
"""

import itertools
import math
import os
import re
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
from plans import DRIVER, Kernel, RandomSections, evaluate, nests, plan_of

BOX = "0 <= i < n and 0 <= j < m"
PLACES = Kernel((Path(__file__).resolve().parent / "places.yaml").read_text())


def section(array, **values):
    return [tuple(evaluate(axis[key]["ast"], values) for key in ("offset", "count", "stride")) for axis in array["dimensions"]]


def directives(kernel, target, *flags):
    text = re.sub(r" \\\n *", " ", kernel.translate(DRIVER, f"--target={target}", *flags))
    return re.findall(r"#pragma (?:omp|acc) (.*)", text)


class Plan(unittest.TestCase):
    def check_array(self, array, accesses, values):
        """Returns whether the array has to go to the device."""
        touched = {element for element, _ in accesses}
        written = {element for element, is_write in accesses if is_write}
        axes = [range(offset, offset + count * stride, stride) for offset, count, stride in section(array, **values)]
        size, bytes_to, bytes_from, is_whole = (evaluate(array[key]["ast"], values) for key in ("size", "bytes_to", "bytes_from", "moves_whole"))
        if not touched:
            self.assertEqual([size, bytes_to, bytes_from, *map(len, axes)], [0] * (3 + len(axes)))
            return False
        for axis, subscripts, bounds in zip(axes, zip(*touched), array["dimensions"]):
            self.assertEqual((axis[0], axis[-1]), (min(subscripts), max(subscripts)))
            self.assertEqual(evaluate(bounds["last"]["ast"], values), axis[-1])
            self.assertLessEqual(set(subscripts), set(axis))
        width = 4 if array["element_type"] in ("int", "float") else 8
        extents = [evaluate(bounds["extent"]["ast"], values) for bounds in array["dimensions"]]
        begin = [evaluate(tree, values) for tree in array["begin"]["ast"]["args"][0]["args"][1:]]
        start, low, high = (width * sum(x * math.prod(extents[k + 1 :]) for k, x in enumerate(element)) for element in (begin, min(touched), max(touched)))
        self.assertTrue(0 <= start <= low and high < start + size <= width * math.prod(extents))
        count = math.prod(map(len, axes))
        moved = size if is_whole else width * count
        self.assertTrue(size == width * count or not array["contiguous"])
        self.assertEqual([bytes_to, bytes_from], [moved * (word in array["map_type"]) for word in ("to", "from")])
        first_uses = dict(reversed(accesses))
        return not all(first_uses.values()) or width * len(written) < moved

    def test_random_plans_are_exact(self):
        # The last two have holes that take long to describe.
        for seed in [*range(*map(int, os.environ.get("OFFLOAD_SEEDS", "0:40").split(":"))), 282, 461]:
            case = RandomSections(seed)
            needs = {name: set() for name in "ABCD"}
            with self.subTest(case.kernel.text):
                for n, m in [*itertools.product([-1, 0, 1, 2, 5], [0, 1, 3]), (4, 2), (2, 7), (3, 7), (4, 20), (6, 6), (7, 4), (7, 7)]:
                    accesses = list(case.accesses(n, m))
                    for name, array in plan_of(case.kernel).items():
                        own = [access[1:] for access in accesses if access[0] == name]
                        needs[name] |= {"to"} if self.check_array(array, own, {"n": n, "m": m}) else set()
                        needs[name] |= {"from" for _, is_write in own if is_write}
                for name, array in plan_of(case.kernel).items():
                    self.assertEqual(array["map_type"], "".join(sorted(needs[name], reverse=True)) or "none", name)

    def test_map_types(self):
        cases = {
            "from": [["A[i][j] = 1; B[i][j] = A[i][j];"], ["A[i][j] = 1;", "A[i][j] += 1;"], ["A[i][j] = j > 0 ? A[i][j - 1] : 0;"]],
            "tofrom": [["B[i][j] = A[i][j]; A[i][j] = 1;"], ["A[i][j] = A[i][j];"], ["A[i][j] = j < m - 1 ? A[i][j + 1] : 0;"], ["A[i][i] = 1;"]],
            "to": [["B[i][j] = A[i][j];"]],
            "none": [["B[i][j] = 1;"], ["B[i][j] = i < 0 ? A[i][j] : 1;"]],
        }
        for expected, programs in cases.items():
            for bodies in programs:
                kernel = nests("f", "double A[n][m], double B[n][m]", *((BOX, body) for body in bodies))
                self.assertEqual(plan_of(kernel)["A"]["map_type"], expected, bodies)

    def test_a_read_under_a_condition_on_data_stays_within_the_array(self):
        kernel = nests("f", "double A[n], double B[n][m]", (BOX, "B[i][j] = B[i][j] > 0 ? A[i - 1] + A[i + 1] : 0;"))
        self.assertEqual(section(plan_of(kernel)["A"], n=9, m=1), [(0, 9, 1)])

    def test_a_section_with_long_holes_covers_them(self):
        kernel = nests("f", "double A[m]", ("n <= i < m and i >= 0 and i % 1000 < 500 and j = 0", "A[i] = 1;"))
        for n, m in [(600, 2700), (0, 10), (999, 1001), (510, 990)]:
            [(offset, count, stride)] = section(plan_of(kernel)["A"], n=n, m=m)
            touched = {i for i in range(n, m) if i % 1000 < 500}
            self.assertTrue(touched <= set(range(offset, offset + count, stride)) <= set(range(m)))

    def test_ends_with_many_cases(self):
        body = "B[i][j] = " + " + ".join(f"A[3 * i + 3 * {name}]" for name in "abcde")
        array = plan_of(nests("f", "int a, int b, int c, int d, int e, float *A, float B[n][m]", (BOX, body)))["A"]
        for shifts in itertools.permutations([-4, 0, 0, 1, 7]):
            self.assertEqual(section(array, n=2, m=1, **dict(zip("abcde", shifts))), [(-12, 13, 3)])
        self.assertEqual(section(array, n=0, m=1, **dict(zip("abcde", shifts))), [(0, 0, 3)])

    def test_types_and_pointers(self):
        kernel = nests("f", "long k, const float *A, int B[][m]", (f"{BOX} and i >= 2", "B[4 * i][j] = A[i + k];"))
        a, b = plan_of(kernel).values()
        self.assertEqual([a["declared_type"], a["element_type"], b["declared_type"]], ["const float *", "float", "int [][m]"])
        self.assertEqual([a["dimensions"][0]["offset"]["type"], b["dimensions"][1]["count"]["type"]], ["long", "int"])
        self.assertEqual([a["base"]["c"], a["contiguous"], b["contiguous"]], ["A", True, False])
        self.assertEqual(section(b, n=5, m=3), [(8, 3, 4), (0, 3, 1)])
        self.assertIn("(int64_t)", b["size"]["c"])

    def test_places(self):
        found = {name: (a["map_type"], a["device_pointer"], a["attach"]) for name, a in plan_of(PLACES).items()}
        expected = {"R": ("tofrom", False, True), "Q": ("to", False, True), "D": ("none", True, False)}
        expected |= {"P": ("present", False, False), "Kept": ("present", False, False), "Moved": ("tofrom", False, False)}
        self.assertEqual(found, expected)

    def test_mistakes_in_arrays(self):
        mistakes = [
            ("  R[n][m]: host\n", "", r"2:\d+: 'R' has row pointers, so its shape must be stated"),
            ("R[n][m]:", "R[n]:", "4:3: 'R' has row pointers, so it needs two sizes"),
            ("R[n][m]:", "R:", "4:3: 'R' has row pointers, so it needs two sizes"),
            ("R[n][m]:", "R[n][n * m]:", r"4:\d+: the size is not affine"),
            ("D: device", "D[n][m]: device", "6:4: only an array of row pointers"),
            ("D: device", "D: gpu", "6:6: expected host, device or present"),
            ("D: device", "n: device", "6:3: the function has no array argument 'n'"),
            ("D: device", "P: device", "7:3: the array 'P' appears twice"),
            ("Kept[8][8]:", "Kept[n][8]:", "8:3: 'Kept' is at file scope, so it needs positive constant sizes"),
            ("Kept[8][8]:", "Kept[8][0]:", "8:3: 'Kept' is at file scope"),
            ("Kept[8][8]:", "**Kept:", "8:3: 'Kept' is at file scope"),
            ("Kept[8][8]:", "places[8]:", "8:3: 'places' is already the name of a function"),
            ("Kept[8][8]:", "D[8]:", "8:10: two arguments have the name 'D'"),
        ]
        for old, new, message in mistakes:
            with self.subTest(new), self.assertRaisesRegex(RuntimeError, message):
                Kernel(PLACES.text.replace(old, new)).translate(DRIVER, "--data-plan")

    def test_an_endless_section_is_refused(self):
        with self.assertRaisesRegex(RuntimeError, "infinitely many elements of 'A'"):
            plan_of(nests("f", "double *A", ("i >= 0 and j = 0", "A[i] = 0;")))


class Directives(unittest.TestCase):
    def test_parallel_and_sequential_parts(self):
        kernel = nests("f", "double A[8][9], double s[1]", ("0 <= i < 8 and 0 <= j < 9", "A[i][j] = i;"), ("0 <= i, j < 8", "s[0] += A[i][j];"))
        a, s = "A[0:8][0:9]", "s[0:1]"
        openmp = [f"target data map(from: {a}) map(tofrom: {s})", f"target teams distribute parallel for collapse(2) map(alloc: {a})"]
        self.assertEqual(directives(kernel, "openmp-target"), [*openmp, f"target map(alloc: {a}) map(alloc: {s})"])
        openacc = [f"data copyout({a}) copy({s})", f"parallel loop gang vector collapse(2) present({a})"]
        self.assertEqual(directives(kernel, "openacc"), [*openacc, f"parallel num_gangs(1) present({a}) present({s})"])

    def test_long_sizes_leave_the_nest_whole(self):
        kernel = nests("f", "double A[n][m]", ("0 < i < n - 1 and 0 < j < m - 1", "A[i][j] = i;"))
        kernel = Kernel(kernel.text.replace("int n, int m", "long n, long m"))
        self.assertIn("collapse(2)", " ".join(directives(kernel, "openmp-target")))

    def test_arrays_that_are_on_the_device(self):
        openacc = directives(PLACES, "openacc")
        self.assertEqual(openacc[0], "declare create(Kept)")
        self.assertRegex(openacc[1], r"^data create\(R.* deviceptr\(D\) present\(P.* present\(Kept.* copy\(Moved")
        self.assertEqual(directives(PLACES, "openmp-target")[0], "declare target(Kept)")


if __name__ == "__main__":
    unittest.main()
