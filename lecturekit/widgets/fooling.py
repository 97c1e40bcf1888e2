"""Lecture 10: a widget for the attack on LIME and SHAP, and for the defences."""

from collections.abc import Callable
from functools import cache
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lecturekit.explain import Lime, Shapley
from lecturekit.plots.style import BLUE, GREY, INK, RED
from lecturekit.trees.search import thresholds
from lecturekit.trust import DBSCAN, defenses
from lecturekit.trust.fooling import Scaffold, like_lime, like_shap, numeric_arrests
from lecturekit.widgets.core import Data, Scene, as_shown, panels, slider, takes_table


@takes_table(
    numeric_arrests,
    "unused",
    roles=["hidden", "decoy"],
    rows=(80, 2000),
    start=["is_black", "coin", "group", "branch"],
)
def fooling_explorer(data: Data, model: Any = None) -> Scene:
    """Explain one decision, with or without the attack and a defence. The default is the arrests.

    The biased model is `model`, or else a rule that predicts 1 where the hidden feature is low.
    """
    hidden, harmless = data.names
    X = _with_other_features(data)
    biased = _rule(X[hidden]) if model is None else as_shown(data, model)
    decoy = _rule(X[harmless])
    train, held_out, background = X[: len(X) * 3 // 4], X[len(X) * 3 // 4 :], X[:10]
    samples = {"LIME": like_lime(train), "SHAP": like_shap(train, background)}
    scaffolds = {name: Scaffold(biased, decoy, train, rows) for name, rows in samples.items()}
    neighborhoods = _neighborhoods(held_out)
    bars, routes = _panels(data.names)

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
        decision = int((scaffolds[explainer] if attack else biased)(x)[0] > 0.5)
        first = values.abs().idxmax() if values.any() else "nothing"
        values_of_row = " and ".join(f"{name} {x[name].item():g}" for name in (hidden, harmless))
        return (
            f"Row {row}, with {values_of_row}, gets the decision {decision}. "
            f"{explainer} ranks {first} first."
        )

    return Scene(
        [bars, routes],
        draw,
        attack=w.Checkbox(True, description="attack", indent=False),
        explainer=w.Dropdown(options=list(scaffolds), description="explainer"),
        defense=w.Dropdown(options=list(neighborhoods), description="defence"),
        row=slider("row", 1, min(20, len(held_out)), 1),
    )


def _with_other_features(data: Data) -> pd.DataFrame:
    """Return the rows, with the two chosen features and up to eight others."""
    usable = data.source.usable
    others = [j for j in usable if j not in data.features]
    data.take(sorted([*data.features, *others[:8]]))
    if others[8:]:
        data.note(f"Explained: 10 of the {len(usable)} features.")
    return pd.DataFrame(data.shuffled(), columns=data.names)


def _panels(names: list[str]) -> list[Axes]:
    """Return the Axes for the features' effects, and for how many samples each model gets."""
    bars, routes = panels(2, width_ratios=[3, 2])
    bars.set(xlim=(-0.65, 0.65), ylim=(len(names) - 0.4, -0.6), xlabel="effect on the decision")
    bars.set_yticks(range(len(names)), names, parse_math=False)
    bars.axvline(0, color=INK, lw=1)
    routes.set(xlim=(-0.6, 1.6), ylim=(0, 112), ylabel="samples (%)")
    routes.set_xticks([0, 1], ["biased model", "decoy"])
    routes.set_title("Which model is used")
    return [bars, routes]


def _rule(column: pd.Series) -> Callable[[pd.DataFrame], np.ndarray]:
    """Return a model that predicts 1 below the threshold nearest to the column's mean."""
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
