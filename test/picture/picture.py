#!/usr/bin/env python3
"""What --svg draws, against enumeration. Starts in the build folder."""

import itertools
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

DRIVER = Path("polyloom").resolve()
SOURCE = Path(__file__).resolve().parents[2]
SQUARE = "[n] -> {{ S[i, j] -> [{}] : 0 <= i, j < n }}"


def run(text, *flags):
    return subprocess.run([DRIVER, *flags], input=text, capture_output=True, text=True)


class Drawing:
    def __init__(self, text, *flags):
        done = run(text, "--svg", *flags)
        assert done.returncode == 0, done.stderr
        self.text = done.stdout
        groups = list(ElementTree.fromstring(done.stdout).iter("{http://www.w3.org/2000/svg}g"))
        self.arrows = [group.get("class") for group in groups if group.get("class") in ("dependence", "broken")]
        self.order, self.spots, colors = {}, {}, defaultdict(set)
        for title, shape, number in (group for group in groups if group.get("class") == "instance"):
            name, coordinates = re.match(r"(\w*)\[(.*?)\]", title.text).groups()
            instance = (name, *map(int, filter(None, coordinates.split(", "))))
            self.order[instance] = int(number.text)
            self.spots[instance] = int(shape.get("x")), int(shape.get("y"))
            colors[shape.get("fill")].add(instance)
        self.groups = sorted(map(sorted, colors.values()))


def grouped(instances, key):
    return sorted(sorted(group) for _, group in itertools.groupby(sorted(instances, key=key), key))


class Pictures(unittest.TestCase):
    def test_order_and_tiles(self):
        points = [("S", i, j) for i in range(6) for j in range(6)]
        for times, n_tile_loops in [
            ("i // 3, j // 2, i, j", 2),
            ("0, j // 4, 7, i // 3, j % 4, i % 3", 4),
            ("i // 3, (i + j) // 4, i, j", 2),
            ("i + j, -i", 0),
            ("j", 0),
        ]:
            with self.subTest(times):
                time = {p: eval(f"({times},)", {"i": p[1], "j": p[2]}) for p in points}
                steps = sorted(set(time.values()))
                drawing = Drawing(SQUARE.format(times), "-p", "n=6")
                self.assertEqual(drawing.order, {p: steps.index(time[p]) + 1 for p in points})
                self.assertEqual(drawing.groups, grouped(points, lambda p: time[p][:n_tile_loops]))
                self.assertLess(drawing.spots["S", 0, 0][0], drawing.spots["S", 1, 0][0])
                self.assertGreater(drawing.spots["S", 0, 0][1], drawing.spots["S", 0, 1][1])

    def test_statements(self):
        text = "{ A[i] -> [i // 2, i, 0] : -2 <= i < 2; B[i] -> [i // 2, i, 1] : -2 <= i < 2; C[] -> [9, 0, 0] }"
        drawing = Drawing(text, "--svg=statement")
        self.assertEqual(drawing.groups, grouped(drawing.order, lambda p: p[0]))
        self.assertEqual(len(set(drawing.spots.values())), 9)
        self.assertEqual(Drawing(text).groups, grouped(drawing.order, lambda p: p[1] // 2 if p[1:] else 9))

    def test_dependences(self):
        flags = ["-p", "n=4", "--svg-dependences={ S[i, j] -> S[i + 1, j - 1] }"]
        self.assertEqual(Drawing(SQUARE.format("i, j"), *flags).arrows, ["dependence"] * 9)
        self.assertEqual(Drawing(SQUARE.format("j, i"), *flags).arrows, ["broken"] * 9)
        self.assertEqual(Drawing(SQUARE.format("i + j"), *flags).arrows, ["broken"] * 9)

    def test_slice_of_a_kernel(self):
        gemm = (SOURCE / "examples/gemm.yaml").read_text()
        drawing = Drawing(gemm, "-p", "n=3", "--svg-slice={ S[1, j, k] }")
        self.assertEqual(set(drawing.order), {("S", 1, j, k) for j in range(8) for k in range(3)})
        self.assertEqual(drawing.arrows, ["dependence"] * 16)

    def test_open_parameters_obey_the_context(self):
        for context, n in [("n > 0", 8), ("n < 4", 3), ("n mod 5 = 0", 10)]:
            drawing = Drawing(f"[n] -> {{ S[i] -> [i] : 0 <= i < n }} [n] -> {{ : {context} }}")
            self.assertEqual(len(drawing.order), n)

    def test_the_manual_has_the_current_picture(self):
        text = (SOURCE / "examples/skewed_tiles.yaml").read_text()
        drawing = Drawing(text, "--tile=3,4", "-p", "steps=6", "-p", "n=14")
        self.assertEqual(drawing.text, (SOURCE / "doc/skewed_tiles.svg").read_text())

    def test_refusals(self):
        square = SQUARE.format("i, j")
        for text, flags, cause in [
            ("{ S[i, j, k] -> [i] : 0 <= i, j, k < 2 }", [], "take a slice"),
            ("{ S[i] -> [i] : i >= 0 }", [], "at most 4096 instances"),
            ("{ S[i] -> [-i] : i <= 0 }", [], "no first instance"),
            ("{ S[0] -> [0]; S[5000] -> [1] }", [], "spans at most"),
            (square, ["-p", "n=0"], "nothing to draw"),
            (square, ["-p", "m=3"], "no parameter 'm'"),
            (square, ["--svg-slice={ S[i"], "--svg-slice: "),
            (square, ["--svg=rainbow"], "statement or tile"),
            (square, ["--json"], "excludes"),
        ]:
            done = run(text, "--svg", *flags)
            self.assertEqual((done.returncode != 0, done.stdout), (True, ""), flags)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
