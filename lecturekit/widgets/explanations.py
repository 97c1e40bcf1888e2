"""Lecture 07: widgets for LIME's kernel width, and for each method's queries."""

from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import KDTree
from sklearn.preprocessing import scale

from lecturekit.datasets import moons
from lecturekit.explain import Lime, Shapley, counterfactual, ice
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.explanations import plot_explanations, plot_lime, plot_surface
from lecturekit.plots.points import mark_point
from lecturekit.plots.style import GREEN, INK, RED
from lecturekit.widgets.core import Data, Scene, black_box, panels, slider, takes_table


def _standard_moons() -> tuple[np.ndarray, np.ndarray]:
    X, y = moons(300)
    return scale(X), y


takes_model = takes_table(_standard_moons, "optional", rows=(10, 500))


def show_model(data: Data, model: Any, reach: float, ax: Axes) -> Predict:
    """Standardise the rows, draw them over the model's predictions, and return the model."""
    data.standardise()
    f = black_box(data, model)
    plot_surface(f, data.X, reach=data.either(reach, np.abs(data.limits(0.15)).max()), ax=ax)
    data.label(ax)
    return f


def star_sliders(data: Data, reach: float) -> dict[str, Any]:
    x1, x2 = ("x₁", -reach, reach, 0.6, 0.1), ("x₂", -reach, reach, -0.4, 0.1)
    return data.point_sliders(x1=x1, x2=x2)


@takes_model
def kernel_width_explorer(data: Data, model: Any = None) -> Scene:
    """Show LIME's weights and slopes for one row as the kernel widens. The default is the moons."""
    plane, bars = panels(2)
    f, X = show_model(data, model, 3, plane), data.X

    def draw(width: float, x1: float, x2: float) -> str:
        explanation = Lime(f, X, 2000, kernel_width=width)([x1, x2])
        explanation.feature_names = data.source_names()
        plot_lime(explanation, ax=plane)
        plot_explanations({"LIME": explanation}, r"slope $\beta_j$", ax=bars)
        bars.set_xlim(-2, 2)
        weights, (first, second) = explanation.weights, explanation.values
        plane.set_title(f"σ = {width:.2f}")
        return (
            f"β = ({first:+.2f}, {second:+.2f}), R² = {explanation.fidelity:.2f}; the weights are "
            f"worth {weights.sum() ** 2 / (weights**2).sum():.0f} equal samples of 2000"
        )

    width = slider("kernel width σ", 0.05, 3, 1.05, 0.05)
    star = star_sliders(data, 2)
    return Scene([plane, bars], draw, drag={plane: ("x1", "x2")}, width=width, **star)


@takes_model
def queries_explorer(data: Data, model: Any = None) -> Scene:
    """Show one method's queries for one point, over the data. The default is the moons."""
    plane, spread = panels(2)
    f, X = show_model(data, model, 3.5, plane), data.X
    spread.set(xlim=(0, 2), ylim=(0, 100))
    spread.set(xlabel="distance to the nearest row (2 or more at the end)", ylabel="queries (%)")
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
            f"{method} asks at {len(Z)} points; {far.mean():.0%} are over {limit:g} from every row"
        )

    return Scene(
        [plane, spread],
        draw,
        drag={plane: ("x1", "x2"), spread: ("limit", "")},
        method=w.Dropdown(options=list(methods), value="LIME", description="method"),
        **star_sliders(data, 3),
        limit=slider("far means over", 0.1, 1.9, 0.3, 0.1),
    )
