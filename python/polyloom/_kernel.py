"""Kernels: statement bodies with a schedule."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from ._compiled import CompiledKernel
from ._context import Context, Handle, choose, encode, read_source, words
from ._errors import Error, InvalidError
from ._native import ffi, lib
from ._options import new_context
from ._schedule import Schedule
from ._sets import Map

HostTarget = Literal["c", "openmp"]
Dependence = Literal["flow", "anti", "output", "value"]

_KERNEL_KEY = re.compile(rb"""^[\s{"'\xef\xbb\xbf]*(function|statements)["']?\s*:""", re.MULTILINE)
_C_BODY = re.compile(rb"\)\s*(/[/*][^{]*)?\{")


class _CSource(Handle, c_type="c_source"):
    __slots__ = ()


def _read_region(context: Context, text: bytes, file: Any, region: int | None, flags: Iterable[str]) -> "Kernel":
    if not hasattr(lib, "loom_c_source_read"):
        raise Error("this polyloom cannot read C files: it was built without libclang (Debian: libclang-19-dev)")
    argv = [ffi.new("char[]", encode(flag)) for flag in flags]
    source = context.call(_CSource, lib.loom_c_source_read, context.ctx, text, len(text), file, argv, len(argv))
    n = source._get(int, lib.loom_c_source_n_regions)
    if n != 1 if region is None else not 0 <= region < n:
        raise InvalidError(f"the file has {n} regions; choose one with region=, which counts from 0")
    return source._ask(Kernel, lib.loom_c_source_get_kernel, region or 0)


class Kernel(Handle, c_type="kernel"):
    """A C prototype, a body for each statement, and a schedule.

    It is immutable. Each method that changes the order returns a new kernel, or raises `InvalidError`
    with a pair of instances that would be reversed. `str` gives a kernel file.
    """

    __slots__ = ()

    def __new__(cls, source: object) -> "Kernel":
        return cls.read(source)

    @staticmethod
    def read(
        source: object,
        *,
        file: str | None = None,
        region: int | None = None,
        flags: Iterable[str] = (),
        **options: bool | int | str,
    ) -> "Kernel":
        """Reads a kernel file, one C function, or a C file with `#pragma scop` and `#pragma endscop`.

        Args:
            source: Text, or a `pathlib.Path`.
            file: Names the text in messages.
            region: Which region of a C file, from 0, if there are several.
            flags: For a C file, such as `["-DN=100", "-Iinclude"]`.
            options: Shape the loops, as in `generate`.
        """
        context = new_context(options)
        text, name = read_source(source, file)
        flags = words(flags, "flags")
        is_c = not _KERNEL_KEY.search(text)
        if is_c and b"endscop" in text:
            return _read_region(context, text, name, region, flags)
        if flags or region is not None:
            raise ValueError("flags and region are for a C file with #pragma scop")
        reader = lib.loom_kernel_read_function if is_c and _C_BODY.search(text) else lib.loom_kernel_read
        return context.call(Kernel, reader, context.ctx, text, len(text), name)

    def __str__(self) -> str:
        return self._ask(str, lib.loom_kernel_to_str)

    def __repr__(self) -> str:
        return f"<Kernel {self._signature()['name']}>"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Kernel, (str(self),)

    def _signature(self) -> Any:
        return json.loads(self._ask(str, lib.loom_kernel_signature_to_json))

    @property
    def schedule(self) -> Schedule:
        """The tree."""
        return self._ask(Schedule, lib.loom_kernel_get_schedule)

    @property
    def reads(self) -> Map:
        """From the instances to the elements that they may read."""
        return self._ask(Map, lib.loom_kernel_get_reads)

    @property
    def writes(self) -> Map:
        """From the instances to the elements that they write."""
        return self._ask(Map, lib.loom_kernel_get_writes)

    def dependences(self, *kinds: Dependence) -> Map:
        """From instances to later ones that depend on them: by default "flow", "anti" and "output".

        "value" is flow with no other write to the element in between.
        """
        flags = {choose("loom_dependence_", kind, "a dependence") for kind in kinds or ("flow", "anti", "output")}
        return self._ask(Map, lib.loom_kernel_get_dependences, sum(flags))

    def with_schedule(self, schedule: object) -> "Kernel":
        """The kernel under another tree, which must compute the same."""
        return self._derive(Kernel, lib.loom_kernel_set_schedule, Schedule._given_to(self, schedule))

    def transform(self, script: str) -> "Kernel":
        """The kernel after steps on named loops, such as `"interchange j k; tile i j by 32"`."""
        text = encode(script)
        return self._derive(Kernel, lib.loom_kernel_transform, text, len(text), b"<script>")

    def reassociate(self, allowed: bool = True) -> "Kernel":
        """A kernel whose floating-point reductions may be reordered, which changes their rounding."""
        return self._derive(Kernel, lib.loom_kernel_set_reassociate, allowed)

    def optimize(
        self,
        target: str = "openmp",
        *,
        l1_bytes: int = 0,
        l2_bytes: int = 0,
        vector_bytes: int = 0,
        vector_registers: int = 0,
    ) -> "Kernel":
        """A kernel that computes the same bits, in an order that is fast for "c", "openmp" or "cuda".

        The sizes describe a CPU; 0 stands for a usual value.
        """
        if target == "cuda":
            return self._derive(Kernel, lib.loom_kernel_optimize_for_device)
        machine = ffi.new("struct loom_machine *", [l1_bytes, l2_bytes, vector_bytes, vector_registers])
        return self._derive(Kernel, lib.loom_kernel_optimize, choose("loom_target_", target, "the target"), machine)

    def to_source(self, target: str = "c", *, explain: bool = False) -> str:
        """A file that defines the function, for a target such as "c", "openmp", "openacc" or "cuda".

        With `explain`, a comment above each loop says that it is parallel, or why it is not.
        """
        flags = lib.loom_source_explain if explain else 0
        return self._ask(str, lib.loom_kernel_to_source, choose("loom_target_", target, "the target"), flags)

    def compile(
        self, target: HostTarget = "c", *, compiler: str | None = None, flags: Sequence[str] | None = None
    ) -> CompiledKernel:
        """The function, compiled and loaded.

        Args:
            target: "c" or "openmp".
            compiler: A command; by default that of the variable CC, or else cc.
            flags: In place of `-O3 -march=native -ffp-contract=off`.
        """
        if target not in ("c", "openmp"):
            raise ValueError(f"only the targets c and openmp can be called from Python, not {target!r}")
        flags = None if flags is None else words(flags, "flags")
        return CompiledKernel(self.to_source(target), self._signature(), target == "openmp", compiler, flags)
