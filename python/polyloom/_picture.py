"""Pictures of small schedules."""

import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ._context import Context, choose, read_source
from ._generate import Input
from ._kernel import Kernel
from ._native import lib
from ._sets import Map


@dataclass(frozen=True)
class Picture:
    """An SVG image, which a notebook shows."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the image to a file."""
        Path(path).write_text(self.svg, encoding="utf-8", errors="replace")


def picture(
    schedule: object,
    params: Mapping[str, int] | None = None,
    *,
    slice: object = None,
    dependences: object = None,
    color: Literal["automatic", "statement", "tile"] = "automatic",
) -> Picture:
    """The instances of a small schedule, numbered in their order.

    Args:
        schedule: A `Kernel`, or any input of `generate`.
        params: Values for the parameters. One that is left out gets 8, if it may.
        slice: A set of the instances to draw. At most two coordinates of a statement may vary.
        dependences: A map for the arrows; for a kernel, by default its flow of values.
        color: By default by tile, or else by statement.
    """
    if isinstance(schedule, Kernel):
        times = schedule.schedule.to_map()
        dependences = schedule.dependences("value") if dependences is None else dependences
    else:
        context = Context()
        times = context.run(Input, context, *read_source(schedule, None)).to_map()
    declared = str(times).partition("{")[0].strip("[]-> ").split(", ")
    for name, value in (params or {}).items():
        if name not in declared:
            raise ValueError(f"the schedule has no parameter {name!r}")
        times = times.intersect_domain(f"[{name} = {operator.index(value)}] -> {{ : }}")
    if slice is not None:
        times = times.intersect_domain(slice)
    arrows = Map._within(times._context, "{ }" if dependences is None else dependences)
    return Picture(times._ask(str, lib.loom_union_map_to_svg, arrows, choose("loom_coloring_", color, "color")))
