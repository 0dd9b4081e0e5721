"""Memory, threads and Ctrl-C."""

import ctypes
import gc
import os
import random
import signal
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import polyloom
from polyloom import Kernel, Map, Set, generate
from test_kernels import ROW_SUMS


class MallocInfo(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2)]


MALLOC_INFO = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))


def footprint():
    """The bytes that are resident, those that malloc has handed out, and Python's blocks."""
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    return np.array([resident, MALLOC_INFO().in_use, sys.getallocatedblocks()])


def endless():
    """A question that takes hours: whether 40 numbers have a subset with five given sums."""
    rng, names = random.Random(1), [f"x{k}" for k in range(40)]
    rows = [[rng.randrange(100) for _ in names] for _ in range(5)]
    sums = [" + ".join(f"{a}{x}" for a, x in zip(row, names)) + f" = {sum(row) // 2}" for row in rows]
    with polyloom.budget(steps=10**11):
        return bool(Set(f"{{ [{', '.join(x + ' = 0:1' for x in names)}] : {' and '.join(sums)} }}"))


class Process(unittest.TestCase):
    def test_a_hundred_thousand_calls_do_not_grow_it(self):
        kept, kernel = Set("{ S[i] : i >= 0 }"), Kernel.read(ROW_SUMS)
        f, y, A = kernel.compile(flags=["-O0"]), np.zeros(1), np.zeros((1, 2))

        def fail(node, build):
            raise KeyError

        def calls(k):
            """Ten of them, with names and numbers that have not been seen before."""
            text = f"[n{k}] -> {{ S{k}[i] -> [i] : 0 <= i < n{k} }}"
            ast = generate(text, before_each_for=lambda build: build)
            ast.body.args, ast.to_c(statement=str), kernel.schedule
            str(kept & f"{{ S[i{k}] : i{k} < {k} }}")
            f(1, y, A)
            self.assertRaises(polyloom.ParseError, Map, f"{{ T{k}[")
            self.assertRaises(KeyError, generate, text, at_each_domain=fail)

        for k in range(1000):
            calls(k)
        before = footprint()
        for k in range(1000, 11_000):
            calls(k)
        # The least leak in each round would be 320 KB of malloc's, or 10,000 blocks.
        growth = footprint() - before
        np.testing.assert_array_less(growth, [4_000_000, 100_000, 1000])

    def test_threads_share_objects(self):
        kernel = Kernel.read(ROW_SUMS)
        source = kernel.to_source("openmp")
        shared = [Set(f"{{ S[{k}] }}") for k in range(8)]
        carried = Map("{ S[i] -> S[i + 1] }")

        def work(k):
            for turn in range(30):
                shared[k] = Set(f"{{ S[{k}] }}")
                other = (k + turn) % 8
                self.assertEqual(shared[other] | shared[k], Set(f"{{ S[{k}]; S[{other}] }}"))
                ast = generate(f"{{ S[i] -> [i] : 0 <= i < {k + 2} }}", before_each_for=lambda b: b.loop_carries(carried))
                self.assertEqual((ast.trip_count, ast.annotation), (k + 2, True))
                self.assertRaisesRegex(polyloom.ParseError, f"'m{k}'", Set, f"{{ S[i] : i < m{k} }}")
            self.assertEqual(kernel.to_source("openmp"), source)

        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-6)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))

    def interrupt_soon(self, handler, seconds):
        """The timer runs only if the GIL is free."""
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handler))
        timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT))
        timer.start()
        self.addCleanup(timer.join)

    def test_ctrl_c_stops_a_call(self):
        for handler, exception in [(signal.default_int_handler, KeyboardInterrupt), (lambda *_: None, InterruptedError)]:
            with self.assertRaises(exception):
                self.interrupt_soon(handler, 0.5)
                endless()
            self.assertTrue(Set("{ S[i] : 0 < 2i < 3 }").lexmin())

    def test_ctrl_c_at_any_moment_leaves_objects_usable(self):
        line = Set("{ S[i] : i > 0 }")
        for k in range(100):
            with self.assertRaises(KeyboardInterrupt):
                self.interrupt_soon(signal.default_int_handler, 0.001 + k / 1e5)
                for _ in range(100_000):
                    line.lexmin()
            with ThreadPoolExecutor(1) as pool:
                self.assertEqual(pool.submit(line.lexmin).result(), line.lexmin())
