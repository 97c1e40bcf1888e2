"""Lecture 07: widgets for LIME's kernel width, and for the samples of each method."""

from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.spatial import KDTree

from lecturekit.datasets import penguins
from lecturekit.explain import Lime, Shapley, counterfactual, ice
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.explanations import plot_boundary, plot_explanations, plot_lime, plot_surface
from lecturekit.plots.points import limits_of, mark_point, on_grid
from lecturekit.plots.style import GREEN, GREY, INK, RED
from lecturekit.widgets.core import Data, Scene, black_box, panels, slider, takes_table


def _bills_and_flippers() -> tuple[pd.DataFrame, pd.Series]:
    """Return two measurements of the penguins, and whether each penguin is a Chinstrap."""
    table, species = penguins()
    X = table[["bill_length_mm", "flipper_length_mm"]].dropna()
    X.columns = ["bill length", "flipper length"]
    return X, species[X.index] == "Chinstrap"


takes_model = takes_table(_bills_and_flippers, "optional", rows=(10, 500))


def show_model(data: Data, model: Any, reach: float, ax: Axes) -> Predict:
    """Standardise the rows, draw them over the model's predictions, and return the model."""
    data.standardise()
    f = black_box(data, model)
    plot_surface(f, data.X, reach=data.either(reach, np.abs(data.limits(0.15)).max()), ax=ax)
    data.label(ax)
    return f


def star_sliders(data: Data, reach: float) -> dict[str, Any]:
    """Return the sliders for the row that is explained, which start at lecture 07's row."""
    x1 = ("bill length", -reach, reach, 0.5, 0.1)
    x2 = ("flipper length", -reach, reach, -0.6, 0.1)
    return data.point_sliders(x1=x1, x2=x2)


@takes_model
def kernel_width_explorer(data: Data, model: Any = None) -> Scene:
    """Show LIME's weights and slopes for one row at a chosen kernel width (default: penguins)."""
    plane, bars = panels(2)
    f, X = show_model(data, model, 3, plane), data.X
    grid = on_grid(f, limits_of(plane), (120, 120))

    def draw(width: float, x1: float, x2: float) -> str:
        explanation = Lime(f, X, 2000, kernel_width=width)([x1, x2])
        explanation.feature_names = data.source_names()
        plot_lime(explanation, ax=plane)
        # The samples cover the background, so draw the rows and the boundary again.
        plane.scatter(X[:, 0], X[:, 1], 20, GREY, edgecolors="white", linewidths=0.5)
        plot_boundary(grid, ax=plane)
        plot_explanations({"LIME": explanation}, r"slope $\beta_j$", ax=bars)
        bars.set_xlim(-1.5, 1.5)
        weights, (first, second) = explanation.weights, explanation.values
        plane.set_title(f"σ = {width:.2f}")
        return (
            f"Slopes {first:+.2f} and {second:+.2f}, fidelity R² = {explanation.fidelity:.2f}. "
            f"Samples with a weight above 0.1: {np.sum(weights > 0.1)} of 2000."
        )

    width = slider("kernel width σ", 0.05, 3, 1.05, 0.05)
    star = star_sliders(data, 2)
    return Scene([plane, bars], draw, drag={plane: ("x1", "x2")}, width=width, **star)


@takes_model
def queries_explorer(data: Data, model: Any = None) -> Scene:
    """Show the samples that one method uses to explain a point (default: penguins)."""
    plane, spread = panels(2)
    f, X = show_model(data, model, 3.5, plane), data.X
    spread.set(xlim=(0, 2), ylim=(0, 100))
    spread.set(xlabel="distance to the nearest row\n(last bar: 2 or more)", ylabel="samples (%)")
    rows, edges = KDTree(X), np.linspace(0, 2, 21)
    cut = 0.5 if f(X).min() <= 0.5 < f(X).max() else f(X).mean()  # so that both sides exist
    methods = {
        "ICE": lambda x: ice(f, [x], 0, np.linspace(X[:, 0].min(), X[:, 0].max(), 50)),
        "counterfactual": lambda x: counterfactual(lambda Z: f(Z) > cut, x, X, f([x])[0] <= cut),
        "LIME": Lime(f, X, 500),
        "Shapley": Shapley(f, X[:50]),
    }

    def draw(method: str, x1: float, x2: float, limit: float) -> str:
        Z = methods[method]([x1, x2]).queries  # type: ignore[operator]
        distances = rows.query(Z)[0]
        far = distances > limit
        plane.scatter(Z[~far, 0], Z[~far, 1], 12, GREEN, linewidths=0)
        plane.scatter(Z[far, 0], Z[far, 1], 16, RED, marker="x", linewidths=1)
        mark_point([x1, x2], ax=plane)
        shares = 100 * np.histogram(distances.clip(max=2), edges)[0] / len(Z)
        colors = np.where(edges[:-1] + 0.05 < limit, GREEN, RED).tolist()
        spread.bar(edges[:-1], shares, 0.09, align="edge", color=colors)
        spread.axvline(limit, color=INK, linestyle="--", linewidth=1)
        plane.set_title(method)
        return (
            f"{method} uses {len(Z)} samples. "
            f"{far.mean():.0%} of them are more than {limit:g} from every real row."
        )

    return Scene(
        [plane, spread],
        draw,
        drag={plane: ("x1", "x2"), spread: ("limit", "")},
        method=w.Dropdown(options=list(methods), value="LIME", description="method"),
        **star_sliders(data, 3),
        limit=slider("distance limit", 0.1, 1.9, 0.3, 0.1),
    )
