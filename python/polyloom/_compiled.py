"""Compiling a kernel, and checking the arguments of each call."""

import ctypes
import functools
import inspect
import itertools
import keyword
import numbers
import operator
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._errors import CompileError
from ._native import ffi
from ._sets import Set

# Without fused multiply-adds, every order of the loops gives the same bits.
_FLAGS = ("-O3", "-march=native", "-ffp-contract=off")
_TYPES: dict[str, Any] = {
    "_Bool": ctypes.c_bool,
    "char": ctypes.c_byte,
    "signed char": ctypes.c_byte,
    "unsigned char": ctypes.c_ubyte,
    "short": ctypes.c_short,
    "unsigned short": ctypes.c_ushort,
    "int": ctypes.c_int,
    "unsigned": ctypes.c_uint,
    "long": ctypes.c_long,
    "unsigned long": ctypes.c_ulong,
    "long long": ctypes.c_longlong,
    "unsigned long long": ctypes.c_ulonglong,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
_KINDS = {"bool": "?", "int": "bhilq", "uint": "BHILQ", "float": "efd"}
_NATIVE_ORDER = "@=^" + ("<" if sys.byteorder == "little" else ">")


def _dtype(code: str, size: int) -> str:
    """NumPy's name for a format of the buffer protocol."""
    letter = code.lstrip(_NATIVE_ORDER)
    kind = next((kind for kind, letters in _KINDS.items() if len(letter) == 1 and letter in letters), None)
    return f"the format {code!r}" if kind is None else kind if kind == "bool" else f"{kind}{8 * size}"


@dataclass(frozen=True)
class _Argument:
    """An entry of the kernel's signature."""

    name: str
    c_name: str
    type: str
    sizes: list[str | None]
    value: str | None = None
    written: bool = False
    touched: str = ""
    small: bool = False
    row_pointers: bool = False
    file_scope: bool = False

    @functools.cached_property
    def dtype(self) -> str:
        code = _TYPES[self.type]._type_
        return _dtype(code, struct.calcsize(code))

    @property
    def is_integer(self) -> bool:
        return not self.sizes and not self.dtype.startswith("float")

    def check_scalar(self, value: Any) -> int | float:
        if not self.is_integer:
            if not isinstance(value, numbers.Real):
                raise TypeError(f"{self.name} must be a real number, not {type(value).__name__}")
            return float(value)
        if not isinstance(value, numbers.Integral):
            raise TypeError(f"{self.name} must be an integer, not {type(value).__name__}")
        number = operator.index(value)
        if _TYPES[self.type](number).value != number:
            raise OverflowError(f"{self.name} = {number} does not fit the type {self.type}")
        return number

    def check_array(self, value: Any) -> tuple[memoryview, int]:
        """Also gives the address. While the view lives, the array cannot move."""
        try:
            view = memoryview(value)
        except (TypeError, ValueError):
            raise TypeError(f"{self.name} must be an array of {self.dtype}, not {type(value).__name__}") from None
        if (found := _dtype(view.format, view.itemsize)) != self.dtype:
            raise TypeError(f"{self.name} must be an array of {self.dtype}, not of {found}")
        if view.ndim != len(self.sizes):
            raise ValueError(f"{self.name} must have {len(self.sizes)} dimensions, not {view.ndim}")
        if not view.c_contiguous:
            raise ValueError(f"{self.name} must be contiguous, row by row; see numpy.ascontiguousarray")
        if self.written and view.readonly:
            raise ValueError(f"{self.name} is read-only, but the kernel writes it")
        if self.small and view.nbytes // view.itemsize >= 2**31:
            raise ValueError(f"{self.name} is too large for subscripts that the kernel computes in int")
        address = int(ffi.cast("uintptr_t", ffi.from_buffer(view)))
        if view.nbytes and address % view.itemsize:
            raise ValueError(f"{self.name} is not aligned")
        return view, address


def _sizes_source(arguments: Sequence[_Argument]) -> str:
    """C that completes an array of the integer arguments, and appends the sizes that are declared."""
    integers = [argument for argument in arguments if argument.is_integer]
    order = sorted(range(len(integers)), key=lambda k: integers[k].value is not None)
    sizes = [size for argument in arguments for size in argument.sizes if size]
    lines = ["#include <stdint.h>", "#define floord(n, d) ((n) / (d) - ((n) % (d) < 0))"]
    lines += [f"#undef {integer.c_name}" for integer in integers if integer.c_name != "defined"]
    lines.append("void loom_python_sizes(int64_t *loom_at) {")
    lines += [f"int64_t {integers[k].c_name} = loom_at[{k}] = {integers[k].value or f'loom_at[{k}]'};" for k in order]
    lines += [f"loom_at[{k}] = {size};" for k, size in enumerate(sizes, len(integers))]
    return "\n".join([*lines, "}\n"])


def _load(sources: dict[str, str], compiler: list[str], flags: list[str]) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory(prefix="polyloom") as folder:
        paths = [Path(folder, name) for name in sources]
        for path, source in zip(paths, sources.values()):
            path.write_text(source, encoding="utf-8")
        library = os.path.join(folder, "kernel.so")
        # Libraries among the flags must follow the sources.
        command = [*compiler, *map(str, paths), *flags, "-lm", "-o", library]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode:
                raise CompileError(f"{shlex.join(command)} failed:\n{done.stderr}")
            return ctypes.CDLL(library)
        except OSError as error:
            raise CompileError(f"cannot compile and load the kernel: {error}") from error


class CompiledKernel:
    """A kernel as a function, from `Kernel.compile`. `source` is its C code.

    It takes the arguments of the C prototype, by position or by name, and changes the arrays in place.
    An array is any object with the buffer protocol, such as NumPy's. Nothing is converted or copied:
    a wrong type raises `TypeError`; a wrong shape or layout, or an overlap, raises `ValueError`.
    Subscripts that are not affine, and accesses under a condition on data, are as unchecked as in C.
    """

    def __init__(
        self, source: str, signature: Any, uses_openmp: bool, compiler: str | None, flags: Sequence[str] | None
    ) -> None:
        self.source = source
        self.__name__: str = signature["name"]
        self._all = [_Argument(**argument) for argument in signature["arguments"]]
        self._passed = [argument for argument in self._all if argument.value is None]
        self._context: str = signature["context"]
        for argument in self._all:
            if argument.file_scope:
                raise ValueError(f"the array {argument.name} is at file scope; make it an argument")
        names = [a.name + "_" * keyword.iskeyword(a.name) for a in self._passed]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

        words = [*(_FLAGS if flags is None else flags), *["-fopenmp"] * uses_openmp, "-shared", "-fPIC"]
        library = _load(
            {"kernel.c": source, "sizes.c": _sizes_source(self._all)},
            shlex.split(compiler or os.environ.get("CC") or "cc"),
            words,
        )
        self._function, self._find_sizes = library[self.__name__], library.loom_python_sizes
        self._function.argtypes = [ctypes.c_void_p if a.sizes else _TYPES[a.type] for a in self._passed]
        self._function.restype = self._find_sizes.restype = None
        self._checked: set[object] = set()

    def __repr__(self) -> str:
        return f"<CompiledKernel {self.__name__}{self.__signature__}>"

    def _check_sizes(self, given: dict[str, int], shapes: dict[str, tuple[int, ...]]) -> None:
        integers = [argument for argument in self._all if argument.is_integer]
        n_sizes = sum(len(argument.sizes) for argument in self._all)
        found = (ctypes.c_int64 * (len(integers) + n_sizes))(*(given.get(a.name, 0) for a in integers))
        self._find_sizes(found)
        values = [given.get(argument.name, value) for argument, value in zip(integers, found)]
        setting = ", ".join(f"{name} = {value}" for name, value in given.items())
        setting = setting and f", for {setting}"

        # The sets list the integer arguments in their order, but spell a keyword of theirs otherwise.
        names = re.findall(r"\w+", self._context.partition("{")[0])
        point = Set(f"[{', '.join(f'{name} = {value}' for name, value in zip(names, values))}] -> {{ : }}")
        if not point <= self._context:
            raise ValueError(f"the kernel assumes {self._context}, which fails{setting}")
        limit = re.search(r"\|\| value >= (\d+)\)\n *abort", self.source)
        for argument, value in zip(integers, values):
            if limit and f"_check({argument.c_name});" in self.source and not -int(limit[1]) <= value < int(limit[1]):
                raise OverflowError(f"{argument.name} = {value} might make the loops overflow")

        sizes = iter(found[len(integers) :])
        for array in (argument for argument in self._all if argument.sizes):
            shape = shapes[array.name]
            wanted = tuple(max(next(sizes), 0) if size else actual for size, actual in zip(array.sizes, shape))
            if shape != wanted:
                raise ValueError(f"{array.name} must have the shape {wanted}, not {shape}{setting}")
            box = f"{{ {array.name}[{', '.join(f'0:{size - 1}' for size in shape)}] }}"
            if (Set(array.touched) & point) - box:
                raise ValueError(f"the kernel would reach outside {array.name}, which has the shape {shape}{setting}")

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        if kwargs or len(args) != len(self._passed):
            args = self.__signature__.bind(*args, **kwargs).args
        values: list[object] = []
        integers: dict[str, int] = {}
        arrays: list[tuple[_Argument, memoryview, int]] = []
        for argument, value in zip(self._passed, args):
            if argument.sizes:
                view, address = argument.check_array(value)
                arrays.append((argument, view, address))
                values.append(_row_pointers(view, address) if argument.row_pointers else address)
                continue
            number = argument.check_scalar(value)
            values.append(number)
            if isinstance(number, int):
                integers[argument.name] = number

        shapes = {argument.name: view.shape or () for argument, view, _ in arrays}
        key = (*integers.values(), *shapes.values())
        if key not in self._checked:
            self._check_sizes(integers, shapes)
            if len(self._checked) >= 256:
                self._checked.clear()
            self._checked.add(key)
        for (a, a_view, a_start), (b, b_view, b_start) in itertools.combinations(arrays, 2):
            if (a.written or b.written) and max(a_start, b_start) < min(a_start + a_view.nbytes, b_start + b_view.nbytes):
                raise ValueError(f"{a.name} and {b.name} overlap, and the kernel writes {(a if a.written else b).name}")
        self._function(*values)


def _row_pointers(view: memoryview, address: int) -> object:
    rows, columns = view.shape or ()
    return (ctypes.c_void_p * rows)(*(address + row * columns * view.itemsize for row in range(rows)))
