"""Schedule trees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

from ._context import Context, Give, Id, choose, name_of
from ._native import lib
from ._sets import Function, Map, Set, Value

LoopType = Literal["default", "atomic", "unroll", "separate"]


class Schedule(Value, c_type="schedule"):
    """A node of a schedule tree, with all below it. `Schedule(text)` reads isl's YAML form.

    A node has no parent. A path, which has the position of the child at each step down, leads from
    the top to any node: `tree[0, 1]` reads it, and `tree.replace((0, 1), node)` gives a changed tree.
    No method here looks at dependences; `Kernel.with_schedule` does.
    """

    __slots__ = ()

    @staticmethod
    def _above(function: Any, kind: type[Value], value: object, child: object) -> "Schedule":
        context = Context.of_thread()
        if child is None:
            child = context.call(Schedule, lib.loom_schedule_leaf, context.ctx)
        return context.call(
            Schedule, function, Give(kind._within(context, value)), Give(Schedule._within(context, child))
        )

    @staticmethod
    def domain(instances: object, child: "Schedule | None" = None) -> "Schedule":
        """The root of a tree, which runs a set of instances."""
        return Schedule._above(lib.loom_schedule_domain, Set, instances, child)

    @staticmethod
    def band(members: object, child: "Schedule | None" = None) -> "Schedule":
        """A loop for each output of a function."""
        return Schedule._above(lib.loom_schedule_band, Function, members, child)

    @staticmethod
    def filter(instances: object, child: "Schedule | None" = None) -> "Schedule":
        """A node that lets only a set of instances through."""
        return Schedule._above(lib.loom_schedule_filter, Set, instances, child)

    @staticmethod
    def sequence(*filters: "Schedule") -> "Schedule":
        """A node that runs its children, which are filters, one after the other."""
        context = Context.of_thread()
        children = [Schedule._within(context, child) for child in filters]
        return context.call(Schedule, lib.loom_schedule_sequence, context.ctx, Give(children), len(children))

    @staticmethod
    def compute(
        domain: object, dependences: object, *, distribute: bool = False, skew: bool = True, wavefronts: bool = False
    ) -> "Schedule":
        """Finds a tree of permutable bands in which each dependence's source runs before its sink."""
        flags = (
            distribute * lib.loom_scheduler_distribute
            + (not skew) * lib.loom_scheduler_no_skewing
            + wavefronts * lib.loom_scheduler_wavefronts
        )
        instances = Set._within(Context.of_thread(), domain)
        return instances._derive(Schedule, lib.loom_schedule_compute, Map._given_to(instances, dependences), flags)

    @property
    def kind(self) -> str:
        """The type of the top node, such as "domain", "band" or "leaf"."""
        return name_of("enum loom_schedule_type", "loom_schedule_node_", self._get(int, lib.loom_schedule_get_type))

    @property
    def children(self) -> tuple["Schedule", ...]:
        """The nodes directly below."""
        return tuple(self[k] for k in range(self._get(int, lib.loom_schedule_n_children)))

    @property
    def value(self) -> Set | Map | Function | str | None:
        """What the node holds: the members of a band, the name of a mark, or its set or map."""
        match self.kind:
            case "band":
                return self._get(Function, lib.loom_schedule_band_get_members)
            case "mark":
                return self._get(Id, lib.loom_schedule_get_mark).name
            case "extension" | "expansion":
                return self._get(Map, lib.loom_schedule_get_map)
            case "domain" | "filter" | "context" | "guard":
                return self._get(Set, lib.loom_schedule_get_set)
        return None

    def __getitem__(self, path: int | Sequence[int]) -> "Schedule":
        steps = [path] if isinstance(path, int) else list(path)
        return self._get(Schedule, lib.loom_schedule_get_at, steps, len(steps))

    def __iter__(self) -> Iterator["Schedule"]:
        return iter(self.children)

    def walk(self) -> Iterator[tuple[tuple[int, ...], "Schedule"]]:
        """Each node with its path, parents first."""
        yield (), self
        for position, child in enumerate(self.children):
            for path, node in child.walk():
                yield (position, *path), node

    def replace(self, path: int | Sequence[int], new: "Schedule | Callable[[Schedule], Schedule]") -> "Schedule":
        """The tree with another node at path. A function gets the old node, and returns the new."""
        steps = [path] if isinstance(path, int) else list(path)
        node = self._given_to(self, new(self[steps]) if callable(new) else new)
        return self._derive(Schedule, lib.loom_schedule_set_at, steps, len(steps), node)

    def marked(self, name: str) -> "Schedule":
        """A mark above this node."""
        return self._context.call(Schedule, lib.loom_schedule_mark, Give(Id.named(self._context, name)), Give(self))

    def validate(self) -> None:
        """Raises `InvalidError` for mistakes such as filters that overlap or lose instances."""
        self._ask(int, lib.loom_schedule_validate)

    def to_map(self) -> Map:
        """From each instance of a whole tree to its time."""
        return self._ask(Map, lib.loom_schedule_to_map)

    def isolate_full_tiles(self) -> "Schedule":
        """The whole tree, with separate loops of constant length for the tiles that are full."""
        return self._derive(Schedule, lib.loom_schedule_isolate_full_tiles)

    @property
    def permutable(self) -> bool:
        """Whether this band says that its members may be interchanged and tiled."""
        return self._get(bool, lib.loom_schedule_band_get_permutable)

    @property
    def coincident(self) -> tuple[bool, ...]:
        """For each member of this band, whether it is said to be parallel."""
        n = self._get(int, lib.loom_schedule_band_n_member)
        return tuple(self._get(bool, lib.loom_schedule_band_get_coincident, k) for k in range(n))

    def with_flags(self, *, permutable: bool | None = None, coincident: Iterable[bool] = ()) -> "Schedule":
        """This band, with other flags."""
        band = self
        if permutable is not None:
            band = band._derive(Schedule, lib.loom_schedule_band_set_permutable, permutable)
        for member, flag in enumerate(coincident):
            band = band._derive(Schedule, lib.loom_schedule_band_set_coincident, member, flag)
        return band

    def with_loop_type(self, member: int, loop_type: LoopType, *, isolated: bool = False) -> "Schedule":
        """This band, with a loop type for one member: in the isolated part, or outside it."""
        setter = lib.loom_schedule_band_set_isolate_loop_type if isolated else lib.loom_schedule_band_set_loop_type
        return self._derive(Schedule, setter, member, choose("loom_ast_loop_", loop_type, "a loop type"))

    def isolate(self, part: object) -> "Schedule":
        """This band, with separate code for `{ [outer members] -> [its own members] }`."""
        return self._derive(Schedule, lib.loom_schedule_band_set_isolate, Map._given_to(self, part))

    def tile(self, *sizes: int) -> "Schedule":
        """A band of tiles above this band. There is one size for each member."""
        return self._derive(Schedule, lib.loom_schedule_band_tile, sizes, len(sizes))

    def interchange(self, *order: int) -> "Schedule":
        """This band, in which member k is the former member order[k]."""
        return self._derive(Schedule, lib.loom_schedule_band_interchange, order, len(order))

    def scale(self, *factors: int) -> "Schedule":
        """This band, with each member multiplied. A negative factor reverses its loop."""
        return self._derive(Schedule, lib.loom_schedule_band_scale, factors, len(factors))

    def shift(self, amounts: object) -> "Schedule":
        """This band, with a function added to its members."""
        return self._derive(Schedule, lib.loom_schedule_band_shift, Function._given_to(self, amounts))

    def split(self, position: int) -> "Schedule":
        """A band of the members before position, above a band of the others."""
        return self._derive(Schedule, lib.loom_schedule_band_split, position)
