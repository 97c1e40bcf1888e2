"""The classifier of real against made-up rows, and the scaffold that misuses one, live."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from lecturekit import datasets
from lecturekit.explain import Lime, Shapley
from lecturekit.plots.clusters import xy
from lecturekit.plots.detectors import draw_scores, score_grid
from lecturekit.plots.style import BLUE, GREY, INK, ORANGE, RED
from lecturekit.trees.search import thresholds
from lecturekit.trust import DBSCAN, OODClassifier, defenses
from lecturekit.trust.fooling import Scaffold, like_lime, like_shap
from lecturekit.trust.ood_classifier import SAMPLERS
from lecturekit.widgets.black_boxes import as_shown
from lecturekit.widgets.controls import slider
from lecturekit.widgets.data import Data
from lecturekit.widgets.own_tables import takes_table
from lecturekit.widgets.scene import Scene, panels


@takes_table(partial(datasets.moons, 1000, 0.1), "unused", rows=(20, 1000))
def sampler_explorer(data: Data) -> Scene:
    """Choose how outliers are made up and where the threshold lies, and see what is flagged."""
    X, held_out = np.array_split(data.shuffled(), 2)
    learnt = {name: _learn(name, X, held_out) for name in SAMPLERS}
    plane, ax = panels(2, width_ratios=[5, 4])
    data.label(plane).set_title("P(real): darker is higher")
    ax.set(xlim=(0, 1), ylim=(0, data.either(0.75, 1.2)), xlabel="P(real)", ylabel="share of rows")
    ax.set_title("Left of the line is flagged")
    ax.fill([], [], color=BLUE, alpha=0.6, label="new real rows")
    ax.fill([], [], color=ORANGE, alpha=0.6, label="new made-up rows")
    ax.legend(loc="upper right")

    def draw(sampler: str, threshold: float) -> str:
        grid, real, fake = learnt[sampler]
        draw_scores(grid, threshold, (0, 1), ax=plane)
        plane.scatter(*xy(X), s=7, c=INK, linewidths=0)
        for scores, color in ((real, BLUE), (fake, ORANGE)):
            counts, edges = np.histogram(scores, 20, (0, 1))
            ax.stairs(counts / len(scores), edges, fill=True, color=color, alpha=0.6)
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
    """A detector's scores on a grid, on new real rows, and on new rows from its own sampler."""
    score = OODClassifier(sampler).fit(X).score_samples
    fake = SAMPLERS[sampler](held_out, np.random.RandomState(1))
    return score_grid(score, X), score(held_out), score(fake)


@takes_table(
    datasets.loans, "unused", roles=["hidden", "decoy"], rows=(80, 2000), start=["group", "branch"]
)
def fooling_explorer(data: Data, model: Any = None) -> Scene:
    """Explain one decision, with or without the scaffold and a defence. By default about a loan.

    The biased model is `model`, or else a rule that approves low values of the hidden feature.
    """
    hidden, harmless = data.names
    usable = data.source.usable
    others = [j for j in usable if j not in data.features]
    data.take(sorted([*data.features, *others[:8]]))
    if others[8:]:
        data.note(f"Explained: 10 of the {len(usable)} features.")
    X = pd.DataFrame(data.shuffled(), columns=data.names)
    biased = _rule(X[hidden]) if model is None else as_shown(data, model)
    decoy, D = _rule(X[harmless]), X.shape[1]
    train, held_out, background = X[: len(X) * 3 // 4], X[len(X) * 3 // 4 :], X[:10]
    samples = {"LIME": like_lime(train), "SHAP": like_shap(train, background)}
    scaffolds = {name: Scaffold(biased, decoy, train, rows) for name, rows in samples.items()}
    neighborhoods = _neighborhoods(held_out)
    bars, routes = panels(2, width_ratios=[3, 2])
    bars.set(xlim=(-0.65, 0.65), ylim=(D - 0.4, -0.6), xlabel="effect on approval")
    bars.set_yticks(range(D), X.columns, parse_math=False)
    bars.axvline(0, color=INK, lw=1)
    routes.set(xlim=(-0.6, 1.6), ylim=(0, 112), ylabel="share of the queries (%)")
    routes.set_xticks([0, 1], ["biased model", "decoy"])
    routes.set_title("Who answers the explainer")

    @cache
    def explain(attack: bool, explainer: str, defense: str, row: int) -> tuple[pd.Series, float]:
        model, x = scaffolds[explainer] if attack else biased, held_out.iloc[row]
        g: Any
        if explainer == "LIME":
            g = Lime(model, held_out, 1000, neighborhood=neighborhoods[defense])(x)
        else:
            g = Shapley(model, held_out[-10:] if defense == "real rows" else background)(x)
        flagged = scaffolds[explainer].detector.predict(g.queries) == -1 if attack else 0
        return g.to_series(), float(np.mean(flagged))

    def draw(attack: bool, explainer: str, defense: str, row: int) -> str:
        values, diverted = explain(attack, explainer, defense, row - 1)
        colors = [{hidden: RED, harmless: BLUE}.get(name, GREY) for name in values.index]
        bars.barh(range(len(values)), values, color=colors)
        idle = explainer == "SHAP" and defense not in ("none", "real rows")
        bars.set_title(f"{explainer}, defence: {defense}{' (LIME only)' if idle else ''}")
        shares = routes.bar([0, 1], [100 * (1 - diverted), 100 * diverted], color=[RED, BLUE])
        routes.bar_label(shares, fmt="{:.0f}%")
        x = held_out[row - 1 : row]
        approved = (scaffolds[explainer] if attack else biased)(x)[0] > 0.5
        first = values.abs().idxmax() if values.any() else "nothing"
        one, other = (f"{name} {x[name].item():g}" for name in (hidden, harmless))
        who = data.either(f"Applicant {row}, of {one} at", f"Row {row}, with {one} and")
        verdict = "approved" if approved else "refused"
        return f"{who} {other}, is {verdict}. {explainer} ranks {first} first."

    return Scene(
        [bars, routes],
        draw,
        attack=w.Checkbox(True, description="attack", indent=False),
        explainer=w.Dropdown(options=list(scaffolds), description="explainer"),
        defense=w.Dropdown(options=list(neighborhoods), description="defence"),
        row=slider(data.either("applicant", "row"), 1, min(20, len(held_out)), 1),
    )


def _rule(column: pd.Series) -> Callable[[pd.DataFrame], np.ndarray]:
    """Approve (1) the values below the gap that is nearest to the column's mean."""
    cuts = thresholds(column.to_numpy())
    cut = cuts[np.abs(cuts - column.mean()).argmin()]
    return lambda Z: np.where(Z[column.name] < cut, 1, 0)


def _neighborhoods(X: pd.DataFrame) -> dict[str, Any]:
    return {
        "none": "gaussian",
        "filter with DBSCAN": defenses.filtered(DBSCAN(0.15, 18, "gower").fit(X)),
        "half the noise": defenses.shrunk(0.5),
        "round and clip": defenses.rounded(X),
        "resample each feature": defenses.resampled(X),
        "real rows": "real",
    }
