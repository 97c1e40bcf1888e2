"""What a live figure shows: Axes, the function that draws on them, and its controls.

Drawing ticks, labels and legends takes most of a figure's time. So they are drawn once and kept
as a background, and a move paints only what `draw` adds on top of it.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as w
import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lecturekit.plots.style import STYLE, use_style

Touch = Callable[[np.ndarray, bool], None]  # gets a point of an Axes, and whether it is a new press


def panels(count: int = 1, size: tuple[float, float] = (11, 4.4), **options: Any) -> list[Axes]:
    """Return the side-by-side Axes of a new figure, made without pyplot.

    `options` are passed to `subplots`.
    """
    use_style()
    return list(Figure(figsize=size).subplots(1, count, squeeze=False, **options)[0])


class Scene:
    """A widget's content. `draw` gets the controls' values by name, and returns a line of summary.

    It adds artists and titles to `axes`. What it adds lasts until the next move; what was there
    before stays underneath. Limits, ticks and axis labels stay as the first call leaves them,
    except on the Axes listed in `rescaled`, which are cleared and drawn whole each time.

    `drag` says what a mouse or finger does in an Axes. It either names the two sliders that
    follow it across and up, with "" for none, or is a function that gets each point.
    """

    def __init__(
        self,
        axes: Sequence[Axes],
        draw: Callable[..., str],
        *,
        rescaled: Sequence[Axes] = (),
        drag: Mapping[Axes, tuple[str, str] | Touch] | None = None,
        **controls: w.ValueWidget,
    ) -> None:
        self.controls, self.drag = controls, dict(drag or {})
        self._draw, self._rescaled = draw, list(rescaled)
        self._fixed = [ax for ax in axes if ax not in rescaled]
        self._scenery = {artist for ax in self._fixed for artist in ax.get_children()}
        self._canvas = FigureCanvasAgg(axes[0].get_figure(root=True))  # type: ignore[arg-type]
        self._figure = self._canvas.figure
        self._dpi, self._density = self._figure.dpi, 0.0
        self.width = round(self._figure.bbox.width)
        with mpl.rc_context(STYLE):
            self._call_draw()
            self._figure.draw_without_rendering()
        self._figure.set_layout_engine("none")
        self._limits = [(ax.get_xlim(), ax.get_ylim()) for ax in self._fixed]

    def paint(self, density: float) -> tuple[bytes, str]:
        """Return a PNG that is `density` times `width` pixels wide, and the summary."""
        with mpl.rc_context(STYLE):
            self._erase()
            if density != self._density:
                self._keep_background(density)
            summary = self._call_draw()
            self._canvas.restore_region(self._background)
            for ax, (xlim, ylim) in zip(self._fixed, self._limits, strict=True):
                ax.set(xlim=xlim, ylim=ylim)
                for artist in [*sorted(self._added(ax), key=Artist.get_zorder), ax.title]:
                    ax.draw_artist(artist)
            for ax in self._rescaled:
                self._figure.draw_artist(ax)
        png = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", compress_level=1)
        return png.getvalue(), summary

    def _keep_background(self, density: float) -> None:
        self._density = density
        self._figure.set_dpi(self._dpi * density)
        for ax in self._rescaled:
            ax.set_animated(True)
        titles = [ax.title.get_text() for ax in self._fixed]
        for ax in self._fixed:
            ax.title.set_text("")
        self._canvas.draw()
        for ax, title in zip(self._fixed, titles, strict=True):
            ax.title.set_text(title)
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)

    def _call_draw(self) -> str:
        return self._draw(**{name: c.value for name, c in self.controls.items()})

    def _added(self, ax: Axes) -> list[Artist]:
        return [artist for artist in ax.get_children() if artist not in self._scenery]

    def _erase(self) -> None:
        for ax in self._rescaled:
            ax.clear()
        for ax in self._fixed:
            for artist in self._added(ax):
                artist.remove()
            ax.containers.clear()
            ax.set_prop_cycle(None)
