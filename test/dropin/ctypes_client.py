"""Usage: ctypes_client.py LIBRARY PART   Calls isl in the way of isl's own Python interface.

That interface loads the library by name, and copies each argument that a function takes.
"""

import ctypes
import sys

library = ctypes.cdll.LoadLibrary(sys.argv[1])


def isl(name, *arguments):
    function = getattr(library, "isl_" + name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def show(kind, value):
    print(ctypes.string_at(isl(f"ast_{kind}_to_C_str", value)).decode())


ctx = isl("ctx_alloc")
line = b"[n] -> { S[i] : 0 <= i < n }"


def tree():
    build = isl("ast_build_alloc", ctx)
    schedule = isl("schedule_from_domain", isl("union_set_read_from_str", ctx, line))
    show("node", isl("ast_build_node_from_schedule", build, schedule))


def schedule_map(build=None):
    build = build or isl("ast_build_from_context", isl("set_read_from_str", ctx, b"{ : }"))
    schedule = isl("union_map_read_from_str", ctx, line.replace(b"] :", b"] -> [i] :"))
    show("node", isl("ast_build_node_from_schedule_map", build, schedule))


def callback():
    keep = ctypes.CFUNCTYPE(*[ctypes.c_void_p] * 4)(lambda node, build, user: node)
    schedule_map(isl("ast_build_set_at_each_domain", isl("ast_build_copy", isl("ast_build_alloc", ctx)), keep, None))


def expression():
    build = isl("ast_build_from_context", isl("set_read_from_str", ctx, b"[n] -> { : }"))
    show("expr", isl("ast_build_expr_from_pw_aff", build, isl("pw_aff_read_from_str", ctx, b"[n] -> { [n + 1] }")))


def by_hand():
    one = isl("ast_expr_from_val", isl("val_one", ctx))
    show("expr", isl("ast_expr_add", isl("ast_expr_copy", one), one))


def sets():
    print(ctypes.string_at(isl("union_set_to_str", isl("union_set_read_from_str", ctx, line))).decode())


globals()[sys.argv[2]]()
