"""Contexts, and the objects that live in them.

The library lets one thread at a time use a context, so each has a lock. Every AST and every
kernel has a context of its own; sets and schedules are made in one that belongs to their thread.
An operand from another context is copied over before any lock is taken. So a thread holds two locks
only in a callback, which runs under the lock of its AST.
"""

import inspect
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, NoReturn, TypeVar

from ._errors import BudgetError, Error, InputWarning, InvalidError, LimitError, ParseError
from ._native import ffi, lib

T = TypeVar("T")
H = TypeVar("H", bound="Handle")

_EXCEPTIONS: dict[int, type[Exception]] = {
    lib.loom_error_alloc: MemoryError,
    lib.loom_error_syntax: ParseError,
    lib.loom_error_invalid: InvalidError,
    lib.loom_error_limit: LimitError,
    lib.loom_error_overflow: LimitError,
    lib.loom_error_steps: BudgetError,
    lib.loom_error_memory: BudgetError,
    # After a SIGINT whose handler has raised nothing.
    lib.loom_error_cancelled: InterruptedError,
}
_REFERENCE = ffi.typeof("struct reference *")
_UNLIMITED = (0, 0)
_budget = ContextVar("budget", default=_UNLIMITED)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.context: Context | None = None
        self.raised: BaseException | None = None  # by a callback, while the library unwinds
        self.warnings: dict[str, None] = {}


_thread = _PerThread()


@contextmanager
def budget(steps: int | None = None, memory: int | None = None) -> Iterator[None]:
    """Makes each call in the block raise `BudgetError` beyond so many steps of work, or bytes.

    Steps are the same on every machine. The block covers this thread or task alone, and what it
    leaves out stays as in the block around it.
    """
    if any(limit is not None and not 0 < limit < 2**64 for limit in (steps, memory)):
        raise ValueError("a budget must be positive, and fit 64 bits")
    outer = _budget.get()
    token = _budget.set((steps or outer[0], memory or outer[1]))
    try:
        yield
    finally:
        _budget.reset(token)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ParseError("the text holds a NUL character")
    return text.encode(errors="surrogateescape")


def decode(pointer: Any) -> str:
    text: bytes = ffi.string(pointer)
    return text.decode(errors="surrogateescape")


def words(given: Iterable[str], what: str) -> list[str]:
    """Refuses a lone string, which would pass for a list of its letters."""
    if isinstance(given, str):
        raise TypeError(f"{what} must be a list of strings, such as {given.split()}")
    return list(given)


def read_source(source: object, file: str | None) -> tuple[bytes, Any]:
    """The text of a string, a path or any object that prints as one, and its name for messages."""
    if isinstance(source, os.PathLike):
        file = file or os.fsdecode(source)
        with open(source, "rb") as stream:
            source = stream.read()
    text = source if isinstance(source, bytes) else str(source).encode(errors="surrogateescape")
    return text, encode(file) if file else ffi.NULL


def choose(prefix: str, name: str, what: str) -> Any:
    """The library's enumerator with this name."""
    value = getattr(lib, prefix + name.replace("-", "_"), None)
    if isinstance(value, int) and value >= 0:
        return value
    names = [key.removeprefix(prefix).replace("_", "-") for key in dir(lib) if key.startswith(prefix)]
    raise ValueError(f"{what} is one of {', '.join(n for n in names if n != 'error')}, not {name!r}")


def name_of(enumeration: str, prefix: str, value: int) -> str:
    return str(ffi.typeof(enumeration).elements[value]).removeprefix(prefix)


def _keep_exception(kind: object, exception: BaseException, traceback: Any) -> None:
    _thread.raised = _thread.raised or exception.with_traceback(traceback)


def callback(error: object = None) -> Callable[[T], T]:
    """Defines a function for the library to call. If it raises, the library gets `error`."""
    define: Callable[[T], T] = ffi.def_extern(error=error, onerror=_keep_exception)
    return define


@callback()
def on_warning(place: Any, cause: Any, user: Any) -> None:
    _thread.warnings[f"{decode(place)}: {decode(cause)}" if place else decode(cause)] = None


def _warn(messages: dict[str, None]) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(InputWarning(message), stacklevel=level)


def _new_reference() -> Any:
    return ffi.gc(ffi.new(_REFERENCE), lib.reference_drop)


class Context:
    """A context of the library."""

    def __init__(self, warns: bool = True) -> None:
        self.lock = threading.RLock()
        self.is_busy = False
        self.kept: list[object] = []  # what the library points to: annotations and callbacks
        self.budget = _UNLIMITED
        self.reference = _new_reference()
        lib.reference_to_new_context(self.reference)
        if not self.ctx:
            raise MemoryError
        if warns:
            lib.loom_ctx_set_warning_handler(self.ctx, lib.on_warning, ffi.NULL)

    @property
    def ctx(self) -> Any:
        return self.reference.pointer

    @staticmethod
    def of_thread() -> "Context":
        if not _thread.context:
            _thread.context = Context()
        return _thread.context

    def run(self, work: Callable[..., T], *args: object, is_quick: bool = False) -> T:
        """Calls work with the context to itself. Unless it is quick, Ctrl-C stops it."""
        with self.lock:
            if self.is_busy:
                return work(*args)
            is_watched = not is_quick and threading.get_ident() == threading.main_thread().ident
            try:
                self.is_busy = True
                lib.reference_sweep(self.reference)
                self._apply(_budget.get())
                if is_watched:
                    lib.interrupt_watch(self.ctx)
                result = work(*args)
            finally:
                # A KeyboardInterrupt may come after any call, so the order matters.
                self.is_busy = False
                raised, _thread.raised = _thread.raised, None
                messages, _thread.warnings = _thread.warnings, {}
                if is_watched:
                    lib.interrupt_unwatch(self.ctx)
        if raised:
            raise raised
        if messages:
            _warn(messages)
        return result

    def _apply(self, limits: tuple[int, int]) -> None:
        if limits is not _UNLIMITED or self.budget is not _UNLIMITED:
            self.budget = limits
            lib.loom_ctx_reset_steps(self.ctx)
            lib.loom_ctx_set_max_steps(self.ctx, limits[0])
            lib.loom_ctx_set_max_memory(self.ctx, limits[1])

    def fail(self) -> NoReturn:
        """Raises what made the last call fail."""
        kind = _EXCEPTIONS.get(lib.loom_ctx_last_error(self.ctx), Error)
        message = lib.loom_ctx_last_error_msg(self.ctx)
        text = decode(message) if message else "the library failed and gave no cause"
        lib.loom_ctx_reset_error(self.ctx)
        raised, _thread.raised = _thread.raised, None
        raise raised or kind(text)

    def receive(self, kind: type[T], value: Any) -> T:
        """Takes a result of the library: a handle, text for free(), a truth value or a count."""
        result: Any
        if kind is bool or kind is int:
            result = self.fail() if value < 0 else bool(value) if kind is bool else value
        elif not value:
            self.fail()
        elif kind is str:
            result = decode(value)
            lib.free(value)
        else:
            assert issubclass(kind, Handle)
            result = object.__new__(kind._class_of(value))
            result._context, result._reference = self, _new_reference()
            lib.reference_to_object(result._reference, self.reference, value, kind._c_free)
            if not result._pointer:
                raise MemoryError
        received: T = result
        return received

    def call(self, kind: type[T], function: Any, *args: object, is_quick: bool = False) -> T:
        """Calls the library, which borrows the handles in args, except for those in a `Give`."""

        def work() -> T:
            raw = [arg._unwrap() if isinstance(arg, (Handle, Give)) else arg for arg in args]
            return self.receive(kind, function(*raw))

        return self.run(work, is_quick=is_quick)

    def wrap_callback(self, function: object) -> Any:
        """A pointer for `open_callback`, which must be kept while the library may hand it back."""
        return ffi.new_handle((weakref.ref(self), function))


def open_callback(user: Any) -> tuple[Context, Any]:
    context, function = ffi.from_handle(user)
    return context(), function


class Handle:
    """One reference to an immutable object of the library."""

    __slots__ = ("_context", "_reference")
    _context: Context
    _reference: Any
    _c_copy: ClassVar[Any]
    _c_free: ClassVar[Any]

    def __init_subclass__(cls, c_type: str | None = None) -> None:
        if c_type and hasattr(lib, f"loom_{c_type}_free"):
            cls._c_copy = getattr(lib, f"loom_{c_type}_copy", None)
            cls._c_free = ffi.cast("void *(*)(void *)", ffi.addressof(lib, f"loom_{c_type}_free"))

    @property
    def _pointer(self) -> Any:
        return self._reference.pointer

    def __copy__(self: H) -> H:
        return self

    def __deepcopy__(self: H, memo: object) -> H:
        return self

    @classmethod
    def _class_of(cls, pointer: Any) -> type["Handle"]:
        return cls

    def _unwrap(self) -> Any:
        return self._pointer

    def _get(self, kind: type[T], function: Any, *args: object) -> T:
        """A part of this object."""
        return self._context.call(kind, function, self, *args, is_quick=True)

    def _ask(self, kind: type[T], function: Any, *args: object) -> T:
        """Calls a function that borrows this object."""
        return self._context.call(kind, function, self, *args)

    def _derive(self, kind: type[T], function: Any, *args: object) -> T:
        """Calls a function that takes this object."""
        return self._context.call(kind, function, Give(self), *args)


class Give:
    """An argument that the library takes. Given a list, it takes each entry of an array."""

    __slots__ = ("given",)

    def __init__(self, given: Any) -> None:
        self.given = given

    def _unwrap(self) -> Any:
        if isinstance(self.given, list):
            return [each._c_copy(each._pointer) for each in self.given]
        return self.given._c_copy(self.given._pointer)


class Id(Handle, c_type="id"):
    __slots__ = ()

    @classmethod
    def named(cls, context: Context, name: str) -> "Id":
        return context.call(cls, lib.loom_id_alloc, context.ctx, encode(name), ffi.NULL, is_quick=True)

    @classmethod
    def holding(cls, context: Context, value: object) -> "Id":
        """An id for any object. Its pointer counts the entries of `Context.kept`."""
        with context.lock:
            context.kept.append(value)
            number = ffi.cast("void *", len(context.kept))
        name = encode(value) if isinstance(value, str) else ffi.NULL
        return context.call(cls, lib.loom_id_alloc, context.ctx, name, number, is_quick=True)

    @property
    def name(self) -> str:
        name = lib.loom_id_get_name(self._pointer)
        return decode(name) if name else ""

    @property
    def held(self) -> Any:
        return self._context.kept[int(ffi.cast("size_t", lib.loom_id_get_user(self._pointer))) - 1]
