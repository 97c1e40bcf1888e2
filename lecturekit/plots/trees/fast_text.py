"""Text that draws quickly, so that a tree can follow a slider. Lengths are in ems.

matplotlib shapes and renders every line afresh, which takes most of a diagram's time. Here each
word's outline is made once, and a label is drawn as one shape.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

LINE, PADDING = 1.22, 0.8  # a line's height; what a box adds to its text's width and height


class Label(Text):
    """Centred text in an optional box, drawn from cached outlines in the default font."""

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        center = self.get_transform().transform(self.get_position())
        em = renderer.points_to_pixels(self.get_fontsize())
        ems = Affine2D().scale(em).translate(*center)
        if box := self.get_bbox_patch():
            width, height = np.subtract(text_size(self.get_text()), 0.6)  # it pads itself by 0.3
            box.set_bounds(-width / 2, -height / 2, width, height)
            box.set_mutation_scale(1)
            box.set_transform(ems)
            box.draw(renderer)
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        renderer.draw_path(pen, _outline(self.get_text()), ems, to_rgba(self.get_color()))
        pen.restore()


def text_size(label: str) -> tuple[float, float]:
    """Return the width and height of the box around `label`."""
    lines = label.split("\n")
    return max(map(_width, lines)) + PADDING, len(lines) * LINE + PADDING


def _outline(label: str) -> Path:
    lines, vertices, codes = label.split("\n"), [], []
    for i, line in enumerate(lines):
        across, up = -_width(line) / 2, ((len(lines) - 1) / 2 - i) * LINE - 0.33
        for word in line.split(" "):
            points, strokes = _word(word)
            vertices.append(points + (across, up))
            codes.append(strokes)
            across += _width(word + " ")
    return Path(np.concatenate(vertices), np.concatenate(codes))


@lru_cache(maxsize=4096)
def _word(word: str) -> tuple[np.ndarray, np.ndarray]:
    points, strokes = text_to_path.get_text_path(FontProperties(), word)
    return np.reshape(points, (-1, 2)) / text_to_path.FONT_SCALE, np.array(strokes, np.uint8)


def _width(text: str) -> float:
    return sum(map(_advance, text))


@cache
def _advance(character: str) -> float:
    framed, frame = (
        text_to_path.get_text_width_height_descent(text, FontProperties(size=100), False)[0]
        for text in (f"|{character}|", "||")
    )
    return (framed - frame) / 100
