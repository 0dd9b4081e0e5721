"""Loops from polyhedral schedules, and kernels that run on NumPy arrays.

    ast = polyloom.generate("[n] -> { S[i, j] -> [i, j] : 0 <= j <= i < n }")
    print(ast.to_c())

    f = polyloom.Kernel.read(text).optimize().compile("openmp")
    f(n, y, A)

All objects are immutable, and any thread may use them.
"""

from ._ast import Block, Expr, For, If, Mark, Node, Op, Statement
from ._compiled import CompiledKernel
from ._context import budget
from ._context import decode as _decode
from ._errors import BudgetError, CompileError, Error, InputWarning, InvalidError, LimitError, ParseError
from ._generate import Build, generate
from ._kernel import Kernel
from ._native import lib as _lib
from ._picture import Picture, picture
from ._schedule import Schedule
from ._sets import Function, Map, Set

__version__: str = _decode(_lib.loom_version())
__all__ = [
    "Block",
    "BudgetError",
    "Build",
    "CompileError",
    "CompiledKernel",
    "Error",
    "Expr",
    "For",
    "Function",
    "If",
    "InputWarning",
    "InvalidError",
    "Kernel",
    "LimitError",
    "Map",
    "Mark",
    "Node",
    "Op",
    "ParseError",
    "Picture",
    "Schedule",
    "Set",
    "Statement",
    "budget",
    "generate",
    "picture",
]

# Tracebacks and pickles then have the public names.
for _name in __all__:
    if _name != "Expr":
        globals()[_name].__module__ = __name__
