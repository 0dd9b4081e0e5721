"""The plots of the benchmarks, as SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

Point = tuple[str, float, float]  # the input, isl's seconds, polyloom's seconds

SIDE, MARGIN = 520, 70
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]


def duration(exponent: int) -> str:
    unit = max(min(exponent // 3, 0), -3)
    return f"{10 ** (exponent - 3 * unit):g} {['s', 'ms', 'µs', 'ns'][-unit]}"


def text(x: float, y: float, words: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>'


def line(start: tuple[float, float], end: tuple[float, float], colour: str) -> str:
    return f'<path d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}" stroke="{colour}"/>'


def page(width: int, height: int, title: str) -> list[str]:
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(width / 2, MARGIN / 2, title),
    ]


def bars(title: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    """A group of bars for each row. They start at the ratio 1, on a logarithmic scale."""
    logs = [0, *(math.log2(ratio) for row in rows.values() for ratio in row.values())]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1
    labels = list(next(iter(rows.values())))
    thickness, top = 8, MARGIN + 10
    pitch = thickness * (len(labels) + 1)
    bottom = top + pitch * len(rows)

    def place(exponent: float) -> float:
        return 2 * MARGIN + (exponent - low) * SIDE / (high - low)

    parts = page(SIDE + 3 * MARGIN, bottom + MARGIN // 2, title)
    for exponent in range(low, high + 1):
        x = place(exponent)
        parts += [line((x, top), (x, bottom), "#e4e4e4" if exponent else "#888"), text(x, bottom + 18, f"{2**exponent:g}×")]
    for k, (label, colour) in enumerate(zip(labels, COLOURS)):
        parts.append(text(2 * MARGIN + k * SIDE / len(labels), top - 16, f"■ {label}", f'fill="{colour}"'))
    for position, (name, row) in enumerate(rows.items()):
        y = top + pitch * position
        parts.append(text(2 * MARGIN - 10, y + pitch / 2 + 4, name, 'text-anchor="end"'))
        for k, (ratio, colour) in enumerate(zip(row.values(), COLOURS)):
            left, right = sorted([place(0), place(math.log2(ratio))])
            parts.append(
                f'<rect x="{left:.1f}" y="{y + thickness * (k + 0.5):.1f}" width="{max(right - left, 1):.1f}" '
                f'height="{thickness - 1}" fill="{colour}"><title>{ratio:.2f}×</title></rect>'
            )
    return "\n".join([*parts, "</svg>\n"])


def scatter(series: Mapping[str, Sequence[Point]]) -> str:
    """polyloom's times against isl's, on logarithmic scales."""
    logs = [math.log10(t) for points in series.values() for point in points for t in point[1:]]
    low = math.floor(min(logs, default=-3))
    high = max(math.ceil(max(logs, default=0)), low + 1)

    def place(isl: float, loom: float) -> tuple[float, float]:
        scale = SIDE / (high - low)
        return MARGIN + (isl - low) * scale, MARGIN + (high - loom) * scale

    size, middle = SIDE + 2 * MARGIN, MARGIN + SIDE / 2
    parts = [
        *page(size, size, "CPU time for each input"),
        text(middle, size - 20, "isl"),
        text(-middle, 16, "polyloom", 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    for exponent in range(low, high + 1):
        x, y = place(exponent, exponent)
        parts += [
            line(place(exponent, low), place(exponent, high), "#e4e4e4"),
            line(place(low, exponent), place(high, exponent), "#e4e4e4"),
            text(x, MARGIN + SIDE + 20, duration(exponent)),
            text(MARGIN - 6, y + 4, duration(exponent), 'text-anchor="end"'),
        ]
    for gain in range(min(3, high - low)):
        x, y = place(high, high - gain)
        parts += [line(place(low + gain, low), (x, y), "#888"), text(x + 6, y + 4, f"{10**gain}×", "")]
    for row, ((label, points), colour) in enumerate(zip(series.items(), COLOURS)):
        parts.append(text(MARGIN + 12, MARGIN + 22 + 18 * row, f"● {label}", f'fill="{colour}"'))
        for name, isl, loom in points:
            x, y = place(math.log10(isl), math.log10(loom))
            parts.append(
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}" fill-opacity="0.6">'
                f"<title>{escape(name)}</title></circle>"
            )
    return "\n".join([*parts, "</svg>\n"])
