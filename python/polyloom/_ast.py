"""Loop ASTs. The nodes are immutable, and are read from the library as they are visited."""

import json
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, TypeVar, Union

from ._context import Context, Give, Handle, Id, callback, choose, encode, name_of, open_callback
from ._native import lib
from ._options import new_context

T = TypeVar("T")
Expr = Union[int, str, "Op"]
"""An expression: a number, a name, or an operator with its arguments."""


class _Val(Handle, c_type="val"):
    __slots__ = ()

    def __int__(self) -> int:
        return int(self._get(str, lib.loom_val_to_str))


class _Exprs(Handle, c_type="ast_expr_list"):
    __slots__ = ()

    def values(self) -> tuple[Expr, ...]:
        n = self._get(int, lib.loom_ast_expr_list_size)
        return tuple(self._get(Op, lib.loom_ast_expr_list_get_at, k)._value() for k in range(n))


class _Nodes(Handle, c_type="ast_node_list"):
    __slots__ = ()


class _Printer(Handle, c_type="printer"):
    __slots__ = ()


def _context_of(*parts: object) -> Context:
    contexts = [part._context for part in parts if isinstance(part, Handle)]
    return contexts[0] if contexts else new_context({})


def _optional(owner: Handle, kind: type[T], getter: Any) -> T | None:
    """For the getters that return NULL, without an error, if there is no such part."""
    context = owner._context

    def work() -> T | None:
        lib.loom_ctx_reset_error(context.ctx)
        pointer = getter(owner._pointer)
        return context.receive(kind, pointer) if pointer or lib.loom_ctx_last_error(context.ctx) else None

    return context.run(work, is_quick=True)


class _Tree(Handle):
    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]] = ()

    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"

    def __eq__(self, other: object) -> bool:
        """Compares structure."""
        return isinstance(other, _Tree) and type(other) is type(self) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())


class Op(_Tree, c_type="ast_expr"):
    """An operator and its arguments, as in `Op("add", ("n", 1))`.

    The names are those of the JSON form. "call" and "access" have the function or array first.
    """

    __slots__ = ()
    __match_args__ = ("op", "args")

    def __new__(cls, op: str, args: Iterable[Expr]) -> "Op":
        args = tuple(args)
        return cls._make(_context_of(*args), op, args)

    @staticmethod
    def _make(context: Context, op: str, args: tuple[Expr, ...]) -> "Op":
        kind = choose("loom_ast_expr_op_", op, "an operator")
        given = Give([Op._within(context, arg) for arg in args])
        return context.call(Op, lib.loom_ast_expr_alloc_op, context.ctx, kind, len(args), given, is_quick=True)

    @staticmethod
    def _within(context: Context, expr: Expr) -> "Op":
        """Inside the package, a number or a name is held as an Op too."""
        if isinstance(expr, Op):
            return expr if expr._context is context else Op._make(context, expr.op, expr.args)
        if isinstance(expr, str):
            return Id.named(context, expr)._derive(Op, lib.loom_ast_expr_from_id)
        digits = b"%d" % operator.index(expr)
        return context.call(_Val, lib.loom_val_read_from_str, context.ctx, digits)._derive(
            Op, lib.loom_ast_expr_from_val
        )

    def _value(self) -> Expr:
        kind = lib.loom_ast_expr_get_type(self._pointer)
        if kind == lib.loom_ast_expr_int:
            return int(self._get(_Val, lib.loom_ast_expr_int_get_val))
        return self._get(Id, lib.loom_ast_expr_id_get_id).name if kind == lib.loom_ast_expr_id else self

    @property
    def op(self) -> str:
        """The name of the operator, such as "add", "le", "min" or "fdiv_q"."""
        kind = lib.loom_ast_expr_op_get_type(self._pointer)
        return name_of("enum loom_ast_expr_op_type", "loom_ast_expr_op_", kind)

    @property
    def args(self) -> tuple[Expr, ...]:
        """The arguments."""
        n = lib.loom_ast_expr_op_get_n_arg(self._pointer)
        return tuple(self._get(Op, lib.loom_ast_expr_op_get_arg, k)._value() for k in range(n))

    def to_c(self) -> str:
        """As C, which is also what `str` gives."""
        return self._get(str, lib.loom_ast_expr_to_C_str)

    __str__ = to_c


@callback()
def on_statement(printer: Any, options: Any, node: Any, user: Any) -> Any:
    lib.loom_ast_print_options_free(options)
    try:
        context, function = open_callback(user)
        text = function(context.receive(Node, lib.loom_ast_node_copy(node)))
        if not isinstance(text, str):
            raise TypeError(f"the function for statements must return text, not {type(text).__name__}")
        lines = encode(text).splitlines()
    except BaseException:
        lib.loom_printer_free(printer)
        raise
    for line in lines:
        printer = lib.loom_printer_end_line(lib.loom_printer_print_str(lib.loom_printer_start_line(printer), line))
    return printer


class Node(_Tree, c_type="ast_node"):
    """A `For`, `If`, `Block`, `Mark` or `Statement`. Each can be matched, and built, by its fields."""

    __slots__ = ()

    @classmethod
    def _class_of(cls, pointer: Any) -> type["Node"]:
        return _CLASSES[lib.loom_ast_node_get_type(pointer)]

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> Any:
        raise NotImplementedError

    @staticmethod
    def _within(context: Context, node: object) -> "Node":
        if not isinstance(node, Node):
            raise TypeError(f"expected a node of an AST, not {type(node).__name__}")
        if node._context is context:
            return node
        copy: Node = node._make(context, *node._fields())
        return copy if node.annotation is None else copy.annotated(node.annotation)

    def _expr(self, getter: Any) -> Expr:
        return self._get(Op, getter)._value()

    @property
    def children(self) -> tuple["Node", ...]:
        """The nodes directly below."""
        return ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the code."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    @property
    def annotation(self) -> Any:
        """What `before_each_for` returned or `annotated` was given, or None."""
        holder = _optional(self, Id, lib.loom_ast_node_get_annotation)
        return holder.held if holder else None

    def annotated(self, annotation: object) -> "Node":
        """This node, with any object attached."""
        return self._derive(Node, lib.loom_ast_node_set_annotation, Give(Id.holding(self._context, annotation)))

    def to_c(self, *, macros: bool = False, statement: Callable[["Statement"], str] | None = None) -> str:
        """As C that does not overflow, which is also what `str` gives.

        With `macros`, the definitions of min, max and floord come first, as far as they are used.
        `statement` returns the text that is to stand for a statement: one C statement, on any lines.
        """
        context = self._context
        if not macros and not statement:
            return self._get(str, lib.loom_ast_node_to_C_str)

        def work() -> str:
            printer = lib.loom_printer_to_str(context.ctx)
            if macros:
                printer = lib.loom_ast_node_print_macros(self._pointer, printer)
            hooks = lib.loom_ast_print_options_alloc(context.ctx)
            if statement:
                hooks = lib.loom_ast_print_options_set_print_user(hooks, lib.on_statement, user)
            done = context.receive(_Printer, lib.loom_ast_node_print(self._pointer, printer, hooks))
            return done._get(str, lib.loom_printer_get_str)

        user = context.wrap_callback(statement)
        return context.run(work)

    def __str__(self) -> str:
        return self.to_c()

    def to_json(self) -> str:
        """As one line of JSON, in the format of the driver's `--json`."""
        return self._get(str, lib.loom_ast_node_to_json)

    def to_dict(self) -> dict[str, Any]:
        """The same as plain data, which can be pickled."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data


class For(Node):
    """`for (iterator = init; cond; iterator += inc) body`"""

    __slots__ = ()
    __match_args__ = ("iterator", "init", "cond", "inc", "body")

    def __new__(cls, iterator: str, init: Expr, cond: Expr, inc: Expr, body: Node) -> "For":
        return cls._make(_context_of(body), iterator, init, cond, inc, body)

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> "For":
        iterator, *exprs, body = fields
        parts = [Id.named(context, iterator), *(Op._within(context, e) for e in exprs), Node._within(context, body)]
        return context.call(For, lib.loom_ast_node_alloc_for, *map(Give, parts))

    @property
    def iterator(self) -> str:
        """The name of the iterator."""
        return str(self._expr(lib.loom_ast_node_for_get_iterator))

    @property
    def init(self) -> Expr:
        """The first value."""
        return self._expr(lib.loom_ast_node_for_get_init)

    @property
    def cond(self) -> Expr:
        """The condition under which the loop goes on."""
        return self._expr(lib.loom_ast_node_for_get_cond)

    @property
    def inc(self) -> Expr:
        """The stride."""
        return self._expr(lib.loom_ast_node_for_get_inc)

    @property
    def body(self) -> Node:
        """What each iteration runs."""
        return self._get(Node, lib.loom_ast_node_for_get_body)

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.body,)

    @property
    def lower_bounds(self) -> tuple[Expr, ...]:
        """The loop starts at the greatest of these."""
        return self._get(_Exprs, lib.loom_ast_node_for_get_lower_bounds).values()

    @property
    def upper_bounds(self) -> tuple[Expr, ...]:
        """The loop runs while the iterator is at most each of these."""
        return self._get(_Exprs, lib.loom_ast_node_for_get_upper_bounds).values()

    @property
    def trip_count(self) -> int | None:
        """The number of iterations, if it is known to be constant."""
        count = _optional(self, _Val, lib.loom_ast_node_for_get_trip_count)
        return int(count) if count else None

    @property
    def coincident(self) -> bool:
        """Whether the schedule says that this loop is parallel."""
        return self._get(bool, lib.loom_ast_node_for_is_coincident)


class If(Node):
    """`if (cond) then else otherwise`"""

    __slots__ = ()
    __match_args__ = ("cond", "then", "otherwise")

    def __new__(cls, cond: Expr, then: Node, otherwise: Node | None = None) -> "If":
        return cls._make(_context_of(then), cond, then, otherwise)

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> "If":
        cond, then, otherwise = fields
        parts = [Give(Op._within(context, cond)), Give(Node._within(context, then))]
        if otherwise is None:
            return context.call(If, lib.loom_ast_node_alloc_if, *parts)
        return context.call(If, lib.loom_ast_node_alloc_if_else, *parts, Give(Node._within(context, otherwise)))

    @property
    def cond(self) -> Expr:
        """The condition."""
        return self._expr(lib.loom_ast_node_if_get_cond)

    @property
    def then(self) -> Node:
        """What runs if it holds."""
        return self._get(Node, lib.loom_ast_node_if_get_then_node)

    @property
    def otherwise(self) -> Node | None:
        """What runs if it does not, or None."""
        return _optional(self, Node, lib.loom_ast_node_if_get_else_node)

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(node for node in (self.then, self.otherwise) if node)


class Block(Node):
    """Nodes that run one after the other."""

    __slots__ = ()
    __match_args__ = ("children",)

    def __new__(cls, children: Iterable[Node]) -> "Block":
        children = tuple(children)
        return cls._make(_context_of(*children), children)

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> "Block":
        nodes = context.call(_Nodes, lib.loom_ast_node_list_alloc, context.ctx, len(fields[0]))
        for child in fields[0]:
            nodes = nodes._derive(_Nodes, lib.loom_ast_node_list_add, Give(Node._within(context, child)))
        return nodes._derive(Block, lib.loom_ast_node_block_from_children)

    @property
    def children(self) -> tuple[Node, ...]:
        nodes = self._get(_Nodes, lib.loom_ast_node_block_get_children)
        n = nodes._get(int, lib.loom_ast_node_list_size)
        return tuple(nodes._get(Node, lib.loom_ast_node_list_get_at, k) for k in range(n))


class Mark(Node):
    """A node with the name of a mark of the schedule. C has the name as a comment."""

    __slots__ = ()
    __match_args__ = ("name", "node")

    def __new__(cls, name: str, node: Node) -> "Mark":
        return cls._make(_context_of(node), name, node)

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> "Mark":
        name, node = fields
        return Id.named(context, name)._derive(Mark, lib.loom_ast_node_alloc_mark, Give(Node._within(context, node)))

    @property
    def name(self) -> str:
        """The name of the mark."""
        return self._get(Id, lib.loom_ast_node_mark_get_id).name

    @property
    def node(self) -> Node:
        """What is marked."""
        return self._get(Node, lib.loom_ast_node_mark_get_node)

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.node,)


class Statement(Node):
    """`name(args);`, which runs one instance."""

    __slots__ = ()
    __match_args__ = ("name", "args")

    def __new__(cls, name: str, args: Iterable[Expr] = ()) -> "Statement":
        args = tuple(args)
        return cls._make(_context_of(*args), name, args)

    @classmethod
    def _make(cls, context: Context, *fields: Any) -> "Statement":
        name, args = fields
        return Op._make(context, "call", (name, *args))._derive(Statement, lib.loom_ast_node_user_from_expr)

    @property
    def name(self) -> str:
        """The name of the statement, which is "" if it has none."""
        call = self._get(Op, lib.loom_ast_node_user_get_expr)
        return str(call._get(Op, lib.loom_ast_expr_op_get_arg, 0)._value())

    @property
    def args(self) -> tuple[Expr, ...]:
        """The coordinates of the instance."""
        return self._get(Op, lib.loom_ast_node_user_get_expr).args[1:]


_CLASSES: dict[int, type[Node]] = {
    lib.loom_ast_node_for: For,
    lib.loom_ast_node_if: If,
    lib.loom_ast_node_block: Block,
    lib.loom_ast_node_mark: Mark,
    lib.loom_ast_node_user: Statement,
}
