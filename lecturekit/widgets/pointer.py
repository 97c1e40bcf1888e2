"""The link to the browser: where a mouse or finger goes, and how dense the screen is."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from anywidget import AnyWidget
from matplotlib.axes import Axes
from traitlets import Float, Int, List

from lecturekit.widgets.controls import move
from lecturekit.widgets.scene import Scene

Step = tuple[int, float, float, bool]  # which area; across and up, from 0 to 1; a new press?


class Pointer(AnyWidget):
    """Invisible. It watches the picture that is its sibling, and sends lists of steps."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    areas: List = List().tag(sync=True)  # left, bottom, width, height, as shares of the picture
    width = Int().tag(sync=True)
    density = Float(1).tag(sync=True)

    def watch(self, scene: Scene) -> None:
        self.width = scene.width
        self.areas = [list(map(float, ax.get_position().bounds)) for ax in scene.drag]


def follow(scene: Scene, steps: Sequence[Step]) -> None:
    """Do what the scene's `drag` says, for each step."""
    for area, across, up, pressed in steps:
        ax, action = list(scene.drag.items())[area]
        point = _point(ax, across, up)
        if callable(action):
            action(point, pressed)
        else:
            for name, value in zip(action, point.tolist(), strict=True):
                if name:
                    move(scene.controls[name], value)


def _point(ax: Axes, across: float, up: float) -> np.ndarray:
    return (ax.transAxes - ax.transData).transform((across, up))
