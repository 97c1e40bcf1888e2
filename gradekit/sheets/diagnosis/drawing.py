"""Draw trees, groups of points and curves as SVG, on white so that they suit any theme.

The two pictures of a case use the same scales. The first difference has a thick outline.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from typing import Any

from gradekit.sheets.diagnosis.forms import Path, children, cut
from gradekit.sheets.inputs import show

INK, FAINT, BLUE, MARK = "#222", "#777", "#0072B2", "#D55E00"
SIGNS = [*zip("●▲■◆▼★", [BLUE, "#B87A00", "#009E73", "#CC79A7", "#56B4E9", INK], strict=True)]
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 340, 240, 56, 326, 32, 196  # of a plot
LETTER, LINE = 5.6, 14  # the width and the height of text in a node
MOST_LEAVES = 4
Point = tuple[float, float]


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def _svg(title: str, width: float, height: float, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}" text-anchor="middle">'
        f'<rect width="100%" height="100%" rx="6" fill="white" stroke="#bbb"/>'
        + _text(10, 19, title, 'font-size="14" font-weight="bold" text-anchor="start"')
        + "".join(parts)
        + "</svg>"
    )


def tree(title: str, root: dict[str, Any], marked: Path, entry: Any, whole: bool) -> str:
    """Draw a tree. Unless it is drawn `whole`, only the path to the marked node is expanded."""
    parts, columns, ends = list[str](), count(), list[float]()
    box = _widest(root) * LETTER + 16

    def draw(node: dict[str, Any], at: Path, y: float) -> float:
        own = _lines(node)
        height, is_open = LINE * max(len(own), 1) + 8, whole or at == marked[: len(at)]
        below = [*children(node).items()][: MOST_LEAVES * is_open]
        xs = [draw(child, (*at, key), y + height + 28) for key, child in below]
        x = sum(xs) / len(xs) if xs else (next(columns) + 0.5) * (box + 8) + 6
        for (key, _), to in zip(below, xs, strict=True):
            parts.append(f'<path d="M{x} {y + height}L{to} {y + height + 28}" stroke="{FAINT}"/>')
            side = f'text-anchor="{"end" if to < x else "start"}" font-size="11" fill="#555"'
            parts.append(
                _text((x + to) / 2 + math.copysign(9, to - x), y + height + 13, _name(key), side)
            )
        frame = f'"{MARK}" stroke-width="3"' if at == marked else f'"{FAINT}"'
        size = f'x="{x - box / 2}" y="{y}" width="{box}" height="{height}"'
        parts.append(f'<rect {size} rx="5" fill="#f4f4f4" stroke={frame}/>')
        for row, (key, words) in enumerate(own.items(), 1):
            bold = 'font-weight="bold"' * (at == marked and key == entry)
            parts.append(_text(x, y + LINE * row, words, f'font-size="11" {bold}'))
        if children(node) and not below:
            parts.append(_text(x, y + height + 16, "⋮"))
        ends.append(y + height + 22)
        return x

    draw(root, (), 32)
    return _svg(title, max(next(columns) * (box + 8) + 12, 8 * len(title) + 20), max(ends), parts)


def _lines(node: dict[str, Any]) -> dict[str, str]:
    own = [key for key in node if key not in children(node)][:5]
    return {key: cut(f"{_name(key)}: {show(node[key], 4)}", 24) for key in own}


def _widest(node: dict[str, Any]) -> int:
    return max([8, *map(len, _lines(node).values()), *map(_widest, children(node).values())])


def _name(key: str) -> str:
    return repr(key)[1:-1][:20]  # repr escapes the characters that XML does not allow


class Plot:
    """Axes that hold all of `points` that are finite."""

    def __init__(self, points: Sequence[Point], x_label: str, y_label: str) -> None:
        self.labels = x_label, y_label
        sides = ([p[k] for p in points if _is_finite(p[k])] or [0] for k in (0, 1))
        self.ranges = [(min(side), max(side)) for side in sides]
        self.ticks = [*self.ranges]  # two on each axis

    def line(self, title: str, points: Sequence[Point], marked: Point, dots: bool = True) -> str:
        placed = [self._at(point) for point in points if all(map(_is_finite, point))]
        way = " ".join(f"{x:.0f},{y:.0f}" for x, y in placed)
        parts = [f'<polyline points="{way}" fill="none" stroke="{BLUE}" stroke-width="2"/>']
        parts += [
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.5" fill="{BLUE}"/>' for x, y in placed * dots
        ]
        return _svg(title, WIDTH, HEIGHT, [*self._axes(), *parts, self._ring(marked)])

    def groups(
        self,
        title: str,
        points: Sequence[Point],
        labels: Sequence[Any],
        signs: dict[Any, Any],
        first: int,
    ) -> str:
        """`signs` has a sign and a colour for each label. A legend stands on the right."""
        parts = [*self._axes(), self._ring(points[first])]
        for k in [*range(len(points)), first]:  # no other point may hide it
            (x, y), (sign, color) = self._at(points[k]), signs[labels[k]]
            halo = 'stroke="white" stroke-width="3" paint-order="stroke"'
            parts.append(_text(x, y + 6, sign, f'font-size="18" fill="{color}" {halo}'))
        for row, (label, (sign, color)) in enumerate(signs.items(), 1):
            parts.append(_text(WIDTH + 2, TOP + 18 * row, sign, f'font-size="18" fill="{color}"'))
            parts.append(
                _text(WIDTH + 14, TOP + 18 * row, cut(show(label), 9), 'text-anchor="start"')
            )
        return _svg(title, WIDTH + 80, HEIGHT, parts)

    def _at(self, point: Point) -> Point:
        x, y = (
            (value - low) / (high - low) if high > low else 0.5
            for value, (low, high) in zip(point, self.ranges, strict=True)
        )
        return LEFT + 16 + x * (RIGHT - LEFT - 32), BOTTOM - 16 - y * (BOTTOM - TOP - 32)

    def _ring(self, point: Point) -> str:
        """Circle the point. If it has no height, draw a dashed vertical line instead."""
        outline = f'fill="none" stroke="{MARK}" stroke-width="3"'
        x, y = self._at(point)
        if all(map(_is_finite, point)):
            return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="12" {outline}/>'
        dashed = f'<path d="M{x:.0f} {TOP}V{BOTTOM}" stroke-dasharray="5" {outline}/>'
        return dashed * _is_finite(point[0])

    def _axes(self) -> Iterator[str]:
        yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="{FAINT}"/>'
        for corner in dict.fromkeys(zip(*self.ticks, strict=True)):
            x, y = self._at(corner)
            yield f'<path d="M{x:.0f} {BOTTOM}v4" stroke="{FAINT}"/>'
            yield _text(x, BOTTOM + 16, f"{corner[0]:.4g}")
            if self.labels[1]:
                yield f'<path d="M{LEFT} {y:.0f}h-4" stroke="{FAINT}"/>'
                yield _text(LEFT - 6, y + 4, f"{corner[1]:.3g}", 'text-anchor="end"')
        yield _text((LEFT + RIGHT) / 2, BOTTOM + 34, self.labels[0])
        yield _text(-(TOP + BOTTOM) / 2, 16, self.labels[1], 'transform="rotate(-90)"')


def _is_finite(number: float) -> bool:
    return abs(number) < 1e300
