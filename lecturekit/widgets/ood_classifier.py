"""Lecture 08: a widget for the classifier of real against made-up rows."""

from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np

from lecturekit import datasets
from lecturekit.plots.detectors import draw_histograms, draw_scores, histograms_legend, score_grid
from lecturekit.plots.points import xy
from lecturekit.plots.style import INK, RED
from lecturekit.trust import OODClassifier
from lecturekit.trust.ood_classifier import SAMPLERS
from lecturekit.widgets.core import Data, Scene, panels, slider, takes_table


@takes_table(partial(datasets.moons, 1000, 0.1), "unused", rows=(20, 1000))
def sampler_explorer(data: Data) -> Scene:
    """Show which rows are flagged, for each sampler of made-up rows and each threshold."""
    X, held_out = np.array_split(data.shuffled(), 2)
    learnt = {name: _learn(name, X, held_out) for name in SAMPLERS}
    plane, ax = panels(2, width_ratios=[5, 4])
    data.label(plane).set_title("P(real): darker is higher")
    ax.set(xlim=(0, 1), ylim=(0, data.either(0.75, 1.2)), xlabel="P(real)", ylabel="share of rows")
    ax.set_title("Left of the line is flagged")
    histograms_legend("new made-up rows", ax=ax)

    def draw(sampler: str, threshold: float) -> str:
        grid, real, fake = learnt[sampler]
        draw_scores(grid, threshold, (0, 1), ax=plane)
        plane.scatter(*xy(X), s=7, c=INK, linewidths=0)
        draw_histograms(real, fake, 20, (0, 1), ax=ax)
        ax.axvline(threshold, ymax=0.8, color=RED)
        return (
            f"Flagged: {np.mean(real < threshold):.0%} of new real rows, "
            f"{np.mean(fake < threshold):.0%} of new made-up rows, "
            f"{np.mean(grid[2] < threshold):.0%} of the map."
        )

    return Scene(
        [plane, ax],
        draw,
        drag={ax: ("threshold", "")},
        sampler=w.Dropdown(options=list(SAMPLERS), description="sampler"),
        threshold=slider("threshold", 0.05, 0.95, 0.5, 0.05),
    )


def _learn(sampler: str, X: np.ndarray, held_out: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
    """Fit a detector. Return its scores on a grid, on new real rows and on new made-up rows."""
    score = OODClassifier(sampler).fit(X).score_samples
    fake = SAMPLERS[sampler](held_out, np.random.RandomState(1))
    return score_grid(score, X), score(held_out), score(fake)
