"""Integer sets, relations and functions."""

from typing import Any, ClassVar, TypeVar

from ._context import Context, Give, Handle, Id, encode
from ._errors import ParseError
from ._native import lib

V = TypeVar("V", bound="Value")
R = TypeVar("R", bound="_Relation")


class Value(Handle):
    """What is read from text, and prints as text that reads back the same."""

    __slots__ = ()
    _c_prefix: ClassVar[str]

    def __init_subclass__(cls, c_type: str | None = None) -> None:
        super().__init_subclass__(c_type)
        if c_type:
            cls._c_prefix = f"loom_{c_type}_"

    def __new__(cls: type[V], text: object) -> V:
        return text if isinstance(text, cls) else cls._within(Context.of_thread(), text)

    @classmethod
    def _c(cls, name: str) -> Any:
        return getattr(lib, cls._c_prefix + name)

    @classmethod
    def _within(cls: type[V], context: Context, value: object) -> V:
        if isinstance(value, cls) and value._context is context:
            return value
        return context.call(cls, cls._c("read_from_str"), context.ctx, encode(str(value)))

    @classmethod
    def _given_to(cls, user: Handle, value: object) -> Give:
        return Give(cls._within(user._context, value))

    def _equals(self, other: object) -> bool:
        """Text that stands for no value of this kind is merely unequal."""
        if not isinstance(other, (type(self), str)) and not type(other).__module__.startswith("islpy"):
            return NotImplemented
        try:
            value = self._within(self._context, other)
        except ParseError:
            return False
        return self._ask(bool, self._c("is_equal"), value)

    def __str__(self) -> str:
        return self._ask(str, self._c("to_str"))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (str(self),)


class _Relation(Value):
    __slots__ = ()

    def _with(self: R, name: str, other: object) -> R:
        return self._derive(type(self), self._c(name), self._given_to(self, other))

    def __or__(self: R, other: object) -> R:
        """The union."""
        return self._with("union", other)

    def __and__(self: R, other: object) -> R:
        """The intersection."""
        return self._with("intersect", other)

    def __sub__(self: R, other: object) -> R:
        """The difference."""
        return self._with("subtract", other)

    def __eq__(self, other: object) -> bool:
        """Whether both have the same points, however they are written."""
        return self._equals(other)

    def __le__(self, other: object) -> bool:
        """Whether this is a subset."""
        return self._ask(bool, self._c("is_subset"), self._within(self._context, other))

    def __ge__(self, other: object) -> bool:
        return self._within(self._context, other) <= self

    def __lt__(self, other: object) -> bool:
        return self <= other and not self >= other

    def __gt__(self, other: object) -> bool:
        return self >= other and not self <= other

    def __bool__(self) -> bool:
        """Whether there is a point, for some values of the parameters."""
        return not self._ask(bool, self._c("is_empty"))

    def coalesce(self: R) -> R:
        """The same points, in a description that is usually shorter."""
        return self._derive(type(self), self._c("coalesce"))

    def gist(self: R, context: object) -> R:
        """A shorter description that has the same points within context."""
        return self._with("gist", context)

    def lexmin(self: R) -> R:
        """The first point of each tuple, or the first output of each input."""
        return self._derive(type(self), self._c("lexmin"))

    def lexmax(self: R) -> R:
        """The last point of each tuple, or the last output of each input."""
        return self._derive(type(self), self._c("lexmax"))

    def lex_lt(self, other: object) -> "Map":
        """From each point to the later points of other; for maps, inputs compare by their outputs."""
        return self._derive(Map, self._c("lex_lt"), self._given_to(self, other))


class Set(_Relation, c_type="set"):
    """Integer points, as in `Set("[n] -> { S[i] : 0 <= i < n }")`, or values of parameters.

    It has the operators of `frozenset`. An operand may also be text, or an object of islpy.
    """

    __slots__ = ()

    def apply(self, relation: object) -> "Set":
        """The image under a map."""
        return self._derive(Set, lib.loom_set_apply, Map._given_to(self, relation))

    def params(self) -> "Set":
        """The values of the parameters for which there is a point."""
        return self._derive(Set, lib.loom_set_params)

    def project_out(self, what: int | str, count: int = 1) -> "Set":
        """Without the parameter of this name, or without count coordinates from this position on."""
        if isinstance(what, str):
            return self._derive(Set, lib.loom_set_project_out_param, Give(Id.named(self._context, what)))
        return self._derive(Set, lib.loom_set_project_out, what, count)

    def unwrap(self) -> "Map":
        """The points `[a -> b]`, as pairs."""
        return self._derive(Map, lib.loom_set_unwrap)


class Map(_Relation, c_type="union_map"):
    """Pairs of points, as in `Map("{ S[i, j] -> [i + j, i] }")`. It has the operators of `Set`."""

    __slots__ = ()

    def domain(self) -> Set:
        """The inputs."""
        return self._derive(Set, lib.loom_union_map_domain)

    def range(self) -> Set:
        """The outputs."""
        return self._derive(Set, lib.loom_union_map_range)

    def reverse(self) -> "Map":
        """From the outputs to the inputs."""
        return self._derive(Map, lib.loom_union_map_reverse)

    def then(self, other: object) -> "Map":
        """First this map, and then the other."""
        return self._with("apply_range", other)

    def intersect_domain(self, points: object) -> "Map":
        """The pairs whose input is in a set, which may also be one of parameter values."""
        return self._derive(Map, lib.loom_union_map_intersect_domain, Set._given_to(self, points))

    def intersect_range(self, points: object) -> "Map":
        """The pairs whose output is in a set."""
        return self._derive(Map, lib.loom_union_map_intersect_range, Set._given_to(self, points))

    def deltas(self) -> Set:
        """The outputs minus the inputs."""
        return self._derive(Set, lib.loom_union_map_deltas)

    def wrap(self) -> Set:
        """The pairs, as points `[a -> b]`."""
        return self._derive(Set, lib.loom_union_map_wrap)


class Function(Value, c_type="pw_aff"):
    """A tuple of piecewise quasi-affine functions, as in `Function("{ S[i] -> A[i mod 2] }")`."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return self._equals(other)

    def after(self, inner: object) -> "Function":
        """First inner, and then this function."""
        return self._derive(Function, lib.loom_pw_aff_pullback, self._given_to(self, inner))

    def to_map(self) -> Map:
        """The pairs of an input and its value."""
        return self._derive(Map, lib.loom_union_map_from_pw_aff)
