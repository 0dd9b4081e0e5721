"""The options that shape generated code."""

from collections.abc import Mapping
from typing import Any

from ._context import Context, choose, encode
from ._native import lib

_SWITCHES = (
    "atomic_upper_bound prefer_pdiv detect_min_max exploit_nested_bounds group_coscheduled "
    "scale_strides allow_else allow_or"
).split()


def _setting(name: str, value: Any) -> tuple[Any, object]:
    if name in _SWITCHES:
        return getattr(lib, f"loom_options_set_ast_build_{name}"), bool(value)
    match name:
        case "favor":
            return lib.loom_options_set_ast_build_favor, choose("loom_favor_", value, "favor")
        case "separation_bounds" if value in ("explicit", "implicit"):
            return lib.loom_options_set_ast_build_separation_bounds, value == "implicit"
        case "separation_bounds":
            raise ValueError(f"separation_bounds is explicit or implicit, not {value!r}")
        case "iterator_type":
            return lib.loom_options_set_ast_iterator_type, encode(value)
        case "parameter_width":
            return lib.loom_options_set_ast_parameter_width, value
        case "braces":
            return lib.loom_options_set_ast_always_print_block, bool(value)
    raise TypeError(f"there is no option {name!r}")


def new_context(options: Mapping[str, object], warns: bool = True) -> Context:
    context = Context(warns)
    lib.loom_options_set_ast_print_outermost_block(context.ctx, 0)
    for name, value in options.items():
        setter, setting = _setting(name, value)
        context.call(int, setter, context.ctx, setting, is_quick=True)
    return context
