"""Generation, and its callbacks."""

from collections.abc import Callable, Iterable
from typing import Any

from ._ast import Expr, Node, Op
from ._context import Context, Give, Handle, Id, callback, open_callback, read_source, words
from ._native import ffi, lib
from ._options import new_context
from ._schedule import Schedule
from ._sets import Function, Map, Set

NodeCallback = Callable[[Any, "Build"], Node | None]


class _Ids(Handle, c_type="id_list"):
    __slots__ = ()


class Build(Handle, c_type="ast_build"):
    """What a callback knows about its place in the code.

    Its schedule space is an unnamed tuple with one coordinate for each loop around.
    """

    __slots__ = ()

    @property
    def iterators(self) -> tuple[str, ...]:
        """The iterator for each coordinate of the schedule space."""
        ids = self._ask(_Ids, lib.loom_ast_build_get_iterators)
        return tuple(ids._get(Id, lib.loom_id_list_get_at, k).name for k in range(ids._get(int, lib.loom_id_list_size)))

    @property
    def schedule(self) -> Map:
        """From the instances that run here to the schedule space."""
        return self._ask(Map, lib.loom_ast_build_get_schedule)

    @property
    def instance(self) -> Function:
        """In `at_each_domain`: from the schedule space to the instance that runs."""
        return self._ask(Function, lib.loom_ast_build_get_instance)

    def loop_carries(self, dependences: object) -> bool:
        """In a loop's callbacks: whether a map relates instances of two of its iterations."""
        return self._ask(bool, lib.loom_ast_build_loop_carries, Map._within(self._context, dependences))

    def condition(self, points: object) -> Expr:
        """A test for a set over the parameters or the schedule space, simplified for this place."""
        return self._ask(Op, lib.loom_ast_build_expr_from_set, Set._given_to(self, points))._value()

    def value(self, function: object) -> Expr:
        """The value of a function of the parameters or the schedule space, which has one output."""
        return self._ask(Op, lib.loom_ast_build_expr_from_pw_aff, Function._given_to(self, function))._value()

    def access(self, function: object) -> Expr:
        """In `at_each_domain`: the element for a function such as `{ S[i, j] -> A[j, i + 1] }`."""
        element = Function._within(self._context, function).after(self.instance)
        return self._ask(Op, lib.loom_ast_build_access_from_pw_multi_aff, Give(element))._value()

    def generate(self, schedule: object) -> Node:
        """In `create_leaf`: more loops, for a tree or a map to `[schedule space -> new dimensions]`."""
        if isinstance(schedule, Schedule):
            return self._ask(Node, lib.loom_ast_build_node_from_schedule, Schedule._given_to(self, schedule))
        return self._ask(Node, lib.loom_ast_build_node_from_schedule_map, Map._given_to(self, schedule))


def _borrow(context: Context, build: Any) -> Build:
    return context.receive(Build, lib.loom_ast_build_copy(build))


@callback()
def on_node(pointer: Any, build: Any, user: Any) -> Any:
    context, function = open_callback(user)
    node = context.receive(Node, pointer)
    result = function(node, _borrow(context, build))
    return Give(node if result is None else Node._within(context, result))._unwrap()


@callback()
def on_loop(build: Any, user: Any) -> Any:
    context, function = open_callback(user)
    return Give(Id.holding(context, function(_borrow(context, build))))._unwrap()


@callback(error=lib.loom_stat_error)
def on_mark(mark: Any, build: Any, user: Any) -> Any:
    context, function = open_callback(user)
    function(context.receive(Id, lib.loom_id_copy(mark)).name, _borrow(context, build))
    return lib.loom_stat_ok


@callback()
def on_leaf(build: Any, user: Any) -> Any:
    context, function = open_callback(user)
    return Give(Node._within(context, function(context.receive(Build, build))))._unwrap()


class Input:
    """A tree, or a schedule map with its context and options."""

    __slots__ = ("tree", "map", "assumed", "options")

    def __init__(self, context: Context, text: bytes, file: Any) -> None:
        """Only while the context runs."""
        tree, schedule = ffi.new("loom_schedule **"), ffi.new("loom_union_map *[2]")
        assumed = ffi.new("loom_set **")
        context.receive(int, lib.loom_read_input(context.ctx, text, len(text), file, tree, schedule, assumed, schedule + 1))
        self.tree = context.receive(Schedule, tree[0]) if tree[0] else None
        if self.tree is None:
            self.map, self.options = context.receive(Map, schedule[0]), context.receive(Map, schedule[1])
            self.assumed = context.receive(Set, assumed[0])

    def validate(self) -> None:
        if self.tree is None:
            self.map._ask(int, lib.loom_schedule_map_validate, self.assumed, self.options)
        else:
            self.tree.validate()

    def to_map(self) -> Map:
        return self.map.intersect_domain(self.assumed.params()) if self.tree is None else self.tree.to_map()


def generate(
    schedule: object,
    *,
    context: object = None,
    loop_types: object = None,
    iterators: Iterable[str] = (),
    file: str | None = None,
    validate: bool = True,
    isolate_full_tiles: bool = False,
    at_each_domain: NodeCallback | None = None,
    before_each_for: Callable[[Build], object] | None = None,
    after_each_for: NodeCallback | None = None,
    before_each_mark: Callable[[str, Build], object] | None = None,
    after_each_mark: NodeCallback | None = None,
    create_leaf: Callable[[Build], Node] | None = None,
    **options: bool | int | str,
) -> Node:
    """The loops that run a schedule.

    Args:
        schedule: A tree, a schedule map (perhaps followed by a context and options), or the contents of a
            .cloog, OpenScop or .jscop file. It may be text, a `pathlib.Path`, or an object that prints as one
            of these, as `Schedule`, `Map` and the objects of islpy do.
        context: A set of parameter values that the code may assume.
        loop_types: For a schedule map, a map such as `{ [i, j] -> unroll[1] }`.
        iterators: Names for the outermost dimensions.
        file: Names the text in messages.
        validate: Whether to look for mistakes in the schedule, and to warn of doubtful input.
        isolate_full_tiles: Whether the full tiles of a tree get loops of constant length.
        at_each_domain: Gets each `Statement` and its `Build`, and returns a replacement or None.
        after_each_for: The same for each finished `For`.
        after_each_mark: The same for each finished `Mark`.
        before_each_for: Runs before the body of a loop. Its result is the loop's `annotation`.
        before_each_mark: Gets the name of each mark, before the code below it is made.
        create_leaf: Makes the code of each leaf in place of the generator.
        options: The driver's flags for the shape of the code, such as `allow_else=False` or `favor="size"`.

    An exception in a callback ends the generation, and comes out as itself.
    """
    home = new_context(options, warns=validate)
    text, name = read_source(schedule, file)
    iterators = words(iterators, "iterators")
    assumed = None if context is None else Set._within(home, context)
    types = None if loop_types is None else Map._within(home, loop_types)
    callbacks = (
        (at_each_domain, lib.loom_ast_build_set_at_each_domain, lib.on_node),
        (before_each_for, lib.loom_ast_build_set_before_each_for, lib.on_loop),
        (after_each_for, lib.loom_ast_build_set_after_each_for, lib.on_node),
        (before_each_mark, lib.loom_ast_build_set_before_each_mark, lib.on_mark),
        (after_each_mark, lib.loom_ast_build_set_after_each_mark, lib.on_node),
        (create_leaf, lib.loom_ast_build_set_create_leaf, lib.on_leaf),
    )

    def configure(build: Build) -> Build:
        if assumed is not None:
            build = build._derive(Build, lib.loom_ast_build_restrict, Give(assumed))
        if iterators:
            ids = home.call(_Ids, lib.loom_id_list_alloc, home.ctx, 0)
            for iterator in iterators:
                ids = ids._derive(_Ids, lib.loom_id_list_add, Give(Id.named(home, iterator)))
            build = build._derive(Build, lib.loom_ast_build_set_iterators, Give(ids))
        for function, setter, trampoline in callbacks:
            if function is not None:
                home.kept.append(home.wrap_callback(function))
                build = build._derive(Build, setter, trampoline, home.kept[-1])
        return build

    def work() -> Node:
        read = Input(home, text, name)
        if read.tree is None and isolate_full_tiles:
            raise ValueError("isolate_full_tiles needs a schedule tree, not a schedule map")
        if types is not None:
            if read.tree is not None:
                raise ValueError("loop_types is for a schedule map; in a tree, each band has its own")
            read.options |= types
        if validate:
            read.validate()
        if read.tree is not None:
            build = configure(home.receive(Build, lib.loom_ast_build_alloc(home.ctx)))
            tree = Give(read.tree.isolate_full_tiles() if isolate_full_tiles else read.tree)
            return home.receive(Node, lib.loom_ast_build_node_from_schedule(build._pointer, tree._unwrap()))
        start = lib.loom_ast_build_from_context(Give(read.assumed)._unwrap())
        build = configure(home.receive(Build, lib.loom_ast_build_set_options(start, Give(read.options)._unwrap())))
        return home.receive(Node, lib.loom_ast_build_node_from_schedule_map(build._pointer, Give(read.map)._unwrap()))

    return home.run(work)
