"""The base class of every widget: controls above a picture that is redrawn when they change."""

import base64
import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
from matplotlib.axes import Axes

from lecturekit.widgets.core.pointer import Pointer, Step, follow
from lecturekit.widgets.core.scene import Scene


class LiveFigure(w.VBox):
    """Shows the `Scene` of these arguments, and paints it again whenever a control moves.

    `controls` has the controls by name, `image.value` is the picture as a PNG, and `summary` is
    the line of numbers below it.
    """

    def __init__(self, axes: Sequence[Axes], draw: Callable[..., str], **options: Any) -> None:
        self._assemble()
        self._show(Scene(axes, draw, **options))

    def _assemble(self) -> None:
        self.menus: dict[str, w.Dropdown] = {}  # which choose the features on the axes
        self._holding = False
        self._row = w.HBox(layout={"flex_flow": "row wrap"})
        self.image = w.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self._caption = w.HTML()
        self._pointer = Pointer()
        self._pointer.on_msg(self._follow)
        self._pointer.observe(self._refresh, "density")
        super().__init__([self._row, self.image, self._caption, self._pointer])
        self._pointer.figure = self.model_id

    def _show(self, scene: Scene, note: str = "") -> None:
        """Display a scene, with the menus before its controls and `note` below its summary."""
        self._scene, self._note, self.controls = scene, note, {**self.menus, **scene.controls}
        for control in self.controls.values():
            control.style.description_width = "initial"
            control.layout.margin = "2px 20px 2px 6px"
            control.layout.width = control.layout.width or (
                "360px" if hasattr(control, "readout") else "auto"
            )
        for control in scene.controls.values():
            control.observe(self._refresh, "value")
        self._row.children = list(self.controls.values())
        self.image.layout.width = f"{scene.width}px"
        self._refresh()
        self._pointer.watch(scene)

    def _refresh(self, _change: object = None) -> None:
        if self._holding:
            return
        self.image.value, numbers = self._scene.paint(self._pointer.density)
        self.summary = f"{numbers} [{self._note}]" if self._note else numbers
        self._pointer.summary = self.summary
        self._caption.value = (
            f'<div style="font-size: 1.25em; line-height: 1.4">{html.escape(numbers)}</div>'
            f'<div style="line-height: 1.4">{html.escape(self._note)}</div>'
        )

    @contextmanager
    def painting_once(self) -> Iterator[None]:
        """Paint only at the end of the block, however many controls move inside it."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
            self._refresh()

    def _follow(self, _pointer: Pointer, steps: list[Step], _buffers: object) -> None:
        try:
            with self.painting_once():
                follow(self._scene, steps)
        finally:
            self._pointer.send("ready")

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Add a picture and the summary to the live view, for readers who have no kernel."""
        picture = base64.b64encode(self.image.value).decode()
        live = super()._repr_mimebundle_(**kwargs)
        return {**live, "image/png": picture, "text/plain": self.summary}
