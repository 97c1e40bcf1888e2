"""Lecture 12: pick a flower, and see its audit."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lecturekit import datasets
from lecturekit.explain.model_calls import Predict
from lecturekit.plots.detectors import plot_scores
from lecturekit.plots.points import mark_point
from lecturekit.plots.regions import shade_regions
from lecturekit.plots.style import GREY, INK, RED
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.trust.audit_findings import FINE, UNKNOWN, WARNING
from lecturekit.trust.audit_report import Report
from lecturekit.trust.auditing import MIN_ROWS, Auditor
from lecturekit.widgets.core import Data, Scene, as_shown, last_class, panels, takes_table


@takes_table(datasets.iris_petals, "optional", rows=(MIN_ROWS, 1000))
def audit_explorer(data: Data, model: Any = None) -> Scene:
    """Show the audit of a prediction for any row. The default model is a tree on the irises."""
    plane, card = panels(2)
    f, title = _tree(data, plane) if model is None else _given(data, model, plane)
    X = pd.DataFrame(data.X, columns=data.names)
    card.set(xlim=(0, 1), ylim=(11, -1))
    card.set_axis_off()
    card.text(0.02, 0, "The prediction", size=14, weight="bold")
    card.text(0.02, 3, "The explanation", size=14, weight="bold")
    auditors = {kind: Auditor(f, X, neighborhood=kind) for kind in ("gaussian", "real")}

    def draw(length: float, width: float, neighborhood: str) -> str:
        report = auditors[neighborhood]([length, width])
        queries = np.asarray(report.explanation.queries)[:300]
        plane.scatter(queries[:, 0], queries[:, 1], 5, INK, linewidths=0)
        mark_point([length, width], ax=plane)
        card.set_title(title(report.prediction), parse_math=False)
        _write(report, card)
        return f"{report.on_prediction} {report.on_explanation}"

    kinds = [("Gaussian", "gaussian"), ("real rows", "real")]
    return Scene(
        [plane, card],
        draw,
        drag={plane: ("length", "width")},
        **data.point_sliders(
            length=("petal length (cm)", 1, 7, 3, 0.1), width=("petal width (cm)", 0.1, 2.6, 2, 0.1)
        ),
        neighborhood=w.Dropdown(options=kinds, description="LIME's samples"),
    )


def _tree(data: Data, plane: Axes) -> tuple[Predict, Callable[[float], str]]:
    """Draw a small tree. Return its probability of the last class, and a function for the title."""
    last = last_class(data)
    tree = DecisionTreeClassifier(max_depth=2).fit(data.X, data.y)
    shade_regions(tree, ax=data.frame(data.plot(plane), (0.7, 7.3), (-0.1, 2.8)))
    title = f"probability of {last}: "
    return lambda Z: tree.predict_proba(np.asarray(Z))[:, -1], lambda p: f"{title}{p:.0%}"


def _given(data: Data, model: Any, plane: Axes) -> tuple[Predict, Callable[[float], str]]:
    f = as_shown(data, model)
    limits = f(data.X).min(), f(data.X).max()
    data.label(plot_scores(f, data.X, threshold=sum(limits) / 2, limits=limits, ax=plane))
    return f, "prediction: {:.3g}".format


def _write(report: Report, ax: Axes) -> None:
    """Write each check's question on the card, with its result below it."""
    for line, (question, result, status, _) in zip([1, 4, 6, 8, 10], report.findings, strict=True):
        sign, color = {FINE: ("✓", INK), WARNING: ("⚠", RED)}.get(status, ("–", GREY))
        result = result.replace("ω̂", r"$\hat\omega$") if status != UNKNOWN else status
        ax.text(0.02, line, sign, size=16, color=color)
        ax.text(0.09, line, question, size=13)
        ax.text(0.09, line + 0.85, result, size=13, weight="bold", color=color)
