"""Receive the mouse's or finger's position, and the screen's pixel density, from the browser."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import ipywidgets as w
from anywidget import AnyWidget
from traitlets import Float, Int, List, Unicode

from lecturekit.widgets.core.controls import move
from lecturekit.widgets.core.scene import Scene

Step = tuple[int, float, float, bool]  # which area; across and up, from 0 to 1; a new press?


class Pointer(AnyWidget):
    """An invisible widget that reports the pointer's moves over the picture beside it."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    areas: List = List().tag(sync=True)  # left, bottom, width, height, as shares of the picture
    width = Int().tag(sync=True)
    density = Float(1).tag(sync=True)
    # The browser needs these two to save the current picture in the notebook's file.
    figure = Unicode().tag(sync=True)  # the id of the widget that holds the picture
    summary = Unicode().tag(sync=True)

    def watch(self, scene: Scene) -> None:
        self.width = scene.width
        self.areas = [list(map(float, ax.get_position().bounds)) for ax in scene.drag]


def follow(scene: Scene, steps: Sequence[Step]) -> None:
    """Apply each step of the pointer to the scene, as its `drag` says."""
    with ExitStack() as stack:
        for control in scene.controls.values():
            if getattr(control, "continuous_update", False):
                stack.enter_context(_quiet(control))
        for step in steps:
            _take(scene, *step)


@contextmanager
def _quiet(slider: w.ValueWidget) -> Iterator[None]:
    """Send only a slider's last value to the browser, and stop the browser from echoing it.

    The echo has a rounding error, and can arrive late enough to undo the next move.
    """
    slider.continuous_update = False
    try:
        with slider.hold_sync():
            yield
    finally:
        slider.continuous_update = True


def _take(scene: Scene, area: int, across: float, up: float, pressed: bool) -> None:
    ax, action = list(scene.drag.items())[area]
    point = (ax.transAxes - ax.transData).transform((across, up))
    if callable(action):
        action(point, pressed)
    else:
        for name, value in zip(action, point.tolist(), strict=True):
            if name:
                move(scene.controls[name], value)
