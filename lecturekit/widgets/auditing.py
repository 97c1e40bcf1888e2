"""Lecture 12: pick a flower, and see its audit."""

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes

from lecturekit import datasets
from lecturekit.plots.points import mark_point
from lecturekit.plots.regions import plot_regions
from lecturekit.plots.style import GREY, INK, RED
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.trust.auditing import Auditor
from lecturekit.trust.findings import FINE, UNKNOWN, WARNING
from lecturekit.trust.report import Report
from lecturekit.widgets.base import LiveFigure, panels, slider


def audit_explorer() -> LiveFigure:
    """The iris tree's probability of virginica, audited for any flower."""
    X, y = datasets.iris_petals()
    tree = DecisionTreeClassifier(max_depth=2).fit(X, y)
    plane, card = panels(2)
    plane.set(xlim=(0.7, 7.3), ylim=(-0.1, 2.8))
    plot_regions(tree, X, y, ax=plane)
    card.set(xlim=(0, 1), ylim=(6.6, -0.7))
    card.set_axis_off()
    card.text(0.02, 0.2, "The prediction", size=14, weight="bold")
    card.text(0.02, 2.2, "The explanation", size=14, weight="bold")
    auditors = {
        kind: Auditor(lambda Z: tree.predict_proba(Z)[:, 2], X, neighborhood=kind)
        for kind in ("gaussian", "real")
    }

    def draw(length: float, width: float, neighborhood: str) -> str:
        report = auditors[neighborhood]([length, width])
        queries = np.asarray(report.explanation.queries)[:300]
        plane.scatter(queries[:, 0], queries[:, 1], 5, INK, linewidths=0)
        mark_point([length, width], ax=plane)
        _write(report, card)
        return f"{report.on_prediction} {report.on_explanation}"

    kinds = [("Gaussian", "gaussian"), ("real rows", "real")]
    return LiveFigure(
        [plane, card],
        draw,
        length=slider("petal length (cm)", 1, 7, 3, 0.1),
        width=slider("petal width (cm)", 0.1, 2.6, 2, 0.1),
        neighborhood=w.Dropdown(options=kinds, description="LIME's samples"),
    )


def _write(report: Report, ax: Axes) -> None:
    ax.set_title(f"probability of virginica: {report.prediction:.0%}")
    for line, (question, figure, status, _) in zip([1, 3, 4, 5, 6], report.findings, strict=True):
        sign, color = {FINE: ("✓", INK), WARNING: ("⚠", RED)}.get(status, ("–", GREY))
        figure = figure.replace("ω̂", r"$\hat\omega$") if status != UNKNOWN else status
        ax.text(0.02, line, sign, size=16, color=color)
        ax.text(0.09, line, question, size=13)
        ax.text(0.69, line, figure, size=13, weight="bold", color=color)
