"""Lectures 15 and 16: what the correlation of two features does to importances and effects."""

from functools import cache
from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes

from lecturekit.datasets import correlated
from lecturekit.explain import ale, ice, permutation_importance
from lecturekit.plots.style import BLUE, GREEN, GREY, INK, RED
from lecturekit.trees import RandomForestRegressor
from lecturekit.widgets.core import LiveFigure, panels

MEASURES = ["impurity", "permutation", "refit", "within leaves"]


def correlation_slider() -> w.SelectionSlider:
    options = [(f"{value:g}", value) for value in (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)]
    return w.SelectionSlider(options=options, value=0.95, description="correlation of x₁ and x₂")


def frame(plane: Axes) -> None:
    plane.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5), xlabel="$x_1$", ylabel="$x_2$")
    plane.scatter([], [], 30, GREY, label="rows")
    plane.scatter([], [], 30, RED, marker="x", label="samples")
    plane.legend(loc="upper center", ncols=2, bbox_to_anchor=(0.5, 1.12), frameon=False)


def draw_rows(plane: Axes, X: np.ndarray, samples: np.ndarray) -> None:
    plane.scatter(X[:500, 0], X[:500, 1], 14, GREY, linewidths=0)
    plane.scatter(samples[:, 0], samples[:, 1], 16, RED, marker="x", linewidths=1)


def forest(X: np.ndarray, y: np.ndarray) -> RandomForestRegressor:
    return RandomForestRegressor(10, min_samples_leaf=3, random_state=0).fit(X, y)


@cache
def importances(correlation: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the test rows, a shuffled copy, and x₁'s importance ÷ x₃'s by each measure."""
    X, test = correlated(correlation, 1000), correlated(correlation, 1000, seed=1)
    y, test_y = X[:, 0] + X[:, 2], test[:, 0] + test[:, 2]
    model = forest(X, y)
    plain, within = (
        permutation_importance(model.predict, test, test_y, n_repeats=2, within=within)
        for within in (None, "tree")
    )
    refits = []
    for others in [1, 2], [0, 1]:
        errors = forest(X[:, others], y).predict(test[:, others]) - test_y
        refits.append(np.mean(errors**2) - plain.baseline)
    measured = model.feature_importances_, plain.values, refits, within.values
    return test, plain.shuffled(0), np.array([values[0] / values[-1] for values in measured])


def importance_explorer() -> LiveFigure:
    """Compare four measures of importance on generated rows with the target x₁ + x₃."""
    plane, bars = panels(2)
    frame(plane)
    bars.set_yticks(range(len(MEASURES)), MEASURES)
    bars.set(
        xlim=(-0.05, 1.5), ylim=(3.6, -0.6), xlabel="importance of $x_1$ ÷ importance of $x_3$"
    )
    bars.axvline(1, color=INK, linestyle="--", linewidth=1)

    def draw(correlation: float) -> str:
        rows, shuffled, ratios = importances(correlation)
        draw_rows(plane, rows, shuffled[:200])
        backing: dict[str, Any] = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        drawn = bars.barh(range(len(MEASURES)), ratios, 0.6, color=BLUE)
        bars.bar_label(drawn, fmt="%.1f", padding=4, bbox=backing)
        each = ", ".join(
            f"{name} {ratio:.1f}" for name, ratio in zip(MEASURES, ratios, strict=True)
        )
        return f"Correlation {correlation:g}. Importance of x₁ ÷ importance of x₃: {each}."

    return LiveFigure([plane, bars], draw, correlation=correlation_slider())


@cache
def effects(correlation: float) -> tuple[np.ndarray, Any, Any]:
    """Return the rows, and the ICE curves and ALE of x₁ in a forest that learns x₁ − x₂."""
    X = correlated(correlation, 2000)[:, :2]
    model = RandomForestRegressor(10, random_state=0).fit(X, X[:, 0] - X[:, 1])
    effect = ale(model.predict, X, 0)
    return X, ice(model.predict, X[:300], 0, effect.grid), effect


def effect_explorer() -> LiveFigure:
    """Compare partial dependence and ALE with the truth, on generated rows with target x₁ − x₂."""
    plane, lines = panels(2)
    frame(plane)
    lines.plot([-3, 3], [-3, 3], "--", color=INK, label="true effect")
    lines.plot([], [], color=GREEN, linewidth=3.5, label="partial dependence")
    lines.plot([], [], "o-", color=BLUE, label="ALE")
    lines.set(xlim=(-2, 2), ylim=(-2.2, 2.2), xlabel="$x_1$", ylabel="effect of $x_1$")
    lines.legend(loc="upper left")

    def draw(correlation: float, samples: str) -> str:
        X, curves, effect = effects(correlation)
        queries = effect.queries if samples == "ALE" else curves.queries
        draw_rows(plane, X, np.random.RandomState(0).permutation(queries)[:250])
        grid, mean = effect.grid, curves.values.mean(axis=0)
        mean = mean - np.interp(X[:, 0], grid, mean).mean()  # centred, as ALE is
        lines.plot(grid, mean, color=GREEN, linewidth=3.5)
        lines.plot(grid, effect.values, "o-", color=BLUE)
        partial, local = (np.ptp(np.interp([-1, 1], grid, one)) for one in (mean, effect.values))
        return (
            f"Correlation {correlation:g}. From x₁ = −1 to x₁ = 1, the true effect rises by 2, "
            f"partial dependence by {partial:.1f}, and ALE by {local:.1f}."
        )

    samples = w.Dropdown(options=["partial dependence", "ALE"], description="show the samples of")
    return LiveFigure([plane, lines], draw, correlation=correlation_slider(), samples=samples)
