"""Lecture 11: widgets for one row's ω̂, and for a map of every row's ω̂."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from lecturekit.explain import Lime, Shapley
from lecturekit.explain.explanation import Explanation
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.explanations import plot_boundary, plot_explanations
from lecturekit.plots.omega import OMEGA_LIMIT, omega_scale, plot_omegas
from lecturekit.plots.points import limits_of, mark_point, on_grid, xy
from lecturekit.plots.style import BLUE, GREY, INK, PINK
from lecturekit.trust.omega import omega_hat, omega_hat_all
from lecturekit.widgets.core import MODELS, Data, Scene, black_box, panels, slider
from lecturekit.widgets.explanations import show_model, star_sliders, takes_model


@takes_model
def neighbor_explorer(data: Data, model: Any = None) -> Scene:
    """Show LIME for a point and for its worst neighbour, which sets ω̂ (default: penguins)."""
    plane, lens, bars = panels(3, (11, 4), width_ratios=[4, 3, 4])
    f, X = show_model(data, model, 2.6, plane), data.X
    lens.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal", title="The circle, enlarged")
    lens.set_axis_off()
    lens.add_patch(Circle((0, 0), 1, fill=False, color=INK, linewidth=1.5))

    @lru_cache(maxsize=1000)
    def lime(samples: int, fresh: bool, row: tuple[float, float]) -> Explanation:
        # A fresh seed comes from the row itself, so that changing ε changes no explanation.
        seed = np.random.default_rng(np.array(row, dtype=float).view(np.uint64)) if fresh else 0
        return Lime(f, X, samples, seed)(row)

    def draw(x1: float, x2: float, eps: float, samples: int, fresh: bool) -> str:
        explain = partial(lime, samples, fresh)
        x = (x1, x2)
        result = omega_hat(lambda row: explain(tuple(row)), x, X, eps)
        plane.add_patch(Circle(x, eps, fill=False, color=INK, linewidth=1.5))
        plane.plot(*x, "*", color=INK, markersize=9)
        _enlarge((X - x) / eps, lens)
        explain(x).feature_names = data.source_names()
        shown = {"star": explain(x)}
        summary = f"No row lies within ε = {eps:.2f}, so there is no ω̂."
        if result.neighbor is not None:
            lens.plot(*(result.neighbor - x) / eps, "D", color=PINK, mec=INK, ms=10, zorder=6)
            shown["diamond"] = explain(tuple(result.neighbor))
            d = np.linalg.norm(result.neighbor - x)
            summary = (
                f"ω̂ = {result.value:.2f}: a change of {result.value * d:.3f} over a distance of "
                f"{d:.3f}. Neighbours within ε: {result.n_neighbors}."
            )
        plot_explanations(shown, r"LIME's slope $\beta_j$", ax=bars)
        bars.set_xlim(-0.8, 0.8)
        return summary

    counts = [20, 50, 100, 200, 500, 1000, 2000]
    return Scene(
        [plane, lens, bars],
        draw,
        drag={plane: ("x1", "x2")},
        **star_sliders(data, 2),
        eps=slider("ε", 0.05, 0.6, 0.3, 0.05),
        samples=w.SelectionSlider(options=counts, value=500, description="samples N"),
        fresh=w.Checkbox(False, description="fresh samples for each row", indent=False),
    )


def _enlarge(offsets: np.ndarray, ax: Axes) -> None:
    """Draw the chosen point and the rows within ε of it, in units of ε."""
    ax.scatter(*xy(offsets[np.linalg.norm(offsets, axis=1) <= 1]), s=45, color=GREY)
    mark_point([0, 0], ax=ax)


@takes_model
def omega_map_explorer(data: Data, model: Any = None) -> Scene:
    """Show every row's ω̂ for a model and an explainer, on a map and as a histogram."""
    data.standardise()
    X, names = data.X, MODELS if model is None else ["given model"]
    models = {name: black_box(data, model, name) for name in names}
    plane, counts = panels(2, width_ratios=[3, 2], gridspec_kw={"wspace": 0.08})
    data.frame(plane, (-2.4, 3.1), (-2.3, 2.4))
    plane.figure.colorbar(omega_scale(), ax=plane, label=r"$\hat\omega$", extend="max")
    grids = {name: on_grid(f, limits_of(plane), (90, 90)) for name, f in models.items()}

    def draw(model: str, method: str, eps: float) -> str:
        omegas = omega_hat_all(_explained(models[model], method, X.tobytes()), X, eps)
        plot_boundary(grids[model], ax=plane)
        plot_omegas(X, omegas, ax=plane)
        known = omegas[~np.isnan(omegas)]
        heights, edges = np.histogram(known.clip(max=OMEGA_LIMIT), 30, (0, OMEGA_LIMIT))
        counts.stairs(heights, edges, fill=True, color=BLUE)
        counts.set(xlim=(0, OMEGA_LIMIT), ylabel="rows")
        counts.set_xlabel(rf"$\hat\omega$ (last bar: {OMEGA_LIMIT} or more)")
        plane.set_title(f"{method} on the {model}")
        if not len(known):
            return f"No row has a neighbour within ε = {eps:.2f}, so there is no ω̂."
        return (
            f"ω̂ has median {np.median(known):.2f} and maximum {known.max():.1f}. "
            f"Rows with no neighbour (crosses): {len(X) - len(known)} of {len(X)}."
        )

    return Scene(
        [plane, counts],
        draw,
        rescaled=[counts],
        model=w.Dropdown(options=names, index=len(names) // 2, description="model"),
        method=w.Dropdown(options=["LIME", "Shapley"], value="Shapley", description="explainer"),
        eps=slider("ε", 0.1, 0.6, 0.3, 0.05),
    )


@lru_cache(maxsize=6)
def _explained(f: Predict, method: str, rows: bytes) -> Callable[[np.ndarray], np.ndarray]:
    """Explain every row once, and return a function that looks a row's explanation up."""
    X = np.frombuffer(rows).reshape(-1, 2)
    explain = Lime(f, X, 500) if method == "LIME" else Shapley(f, X[:50])
    known = {x.tobytes(): explain(x).values for x in X}
    return lambda x: known[x.tobytes()]
