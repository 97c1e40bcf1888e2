"""Lecture 09: widgets for DBSCAN's clusters, its parameters, new rows and many dimensions."""

from functools import cache, partial

import ipywidgets as w
import numpy as np
from matplotlib.patches import Circle

from lecturekit import datasets
from lecturekit.distances import Ruler
from lecturekit.plots.dbscan import kinds_legend, plot_clusters, plot_k_distances
from lecturekit.plots.detectors import draw_histograms, histograms_legend
from lecturekit.plots.points import mark_point, xy
from lecturekit.plots.style import BLUE, GREY, INK, ORANGE, RED, class_style
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.trust import DBSCAN
from lecturekit.trust.ood_classifier import uniform
from lecturekit.trust.textbook import grow_clusters, within
from lecturekit.widgets.core import Data, Scene, panels, slider, slider_over, takes_table


def _moons_and_strays() -> tuple[np.ndarray, None]:
    return np.vstack([datasets.moons(60, 0.05, 3)[0], [[-0.7, -0.4], [1.7, 0.95]]]), None


def _radius(X: np.ndarray) -> float:
    """Return the ε that makes 90% of rows core at m = 4, or if that is 0, the least distance."""
    distances = np.sort(Ruler(X)(X), axis=1)
    return float(np.quantile(distances[:, 3], 0.9) or distances[distances > 0].min())


@takes_table(_moons_and_strays, "unused", rows=(4, 500))
def cluster_growth_explorer(data: Data) -> Scene:
    """Step through the visits to core points that grow the clusters, at m = 4."""
    data.standardise(always=False)
    X, eps = data.X, data.either(0.3, _radius(data.X))
    near = within(Ruler(X)(X), eps)
    core = near.sum(axis=1) >= 4
    visits = list(grow_clusters(near, core))
    (ax,) = panels(size=(9, 4.6))
    ax.scatter(*xy(X), s=60, c=np.where(core, GREY, "white"), edgecolors=GREY)
    data.frame(ax, (-1.5, 2.5), (-0.9, 1.4)).set_aspect("equal")
    ax.set_title(f"ε = {eps:.3g}. Filled: core point. Hollow: not core.")

    def draw(step: int) -> str:
        labels = np.full(len(X), -1)
        for point, cluster in visits[:step]:
            labels[near[point] & (labels < 0)] = cluster
        for k in range(cluster + 1):
            color, marker = class_style(k).values()
            fill = np.where(core[labels == k], color, "white")
            ax.scatter(
                *xy(X[labels == k]), s=90, c=fill, marker=marker, edgecolors=color, linewidths=2
            )
        ax.add_patch(Circle(X[point], eps, fill=False, ec=INK, lw=2))
        mark_point(X[point], ax=ax)
        queued = np.sum(core & (labels >= 0)) - step
        return (
            f"Visit {step} of {len(visits)}, in cluster {cluster}. Core points in the queue: "
            f"{queued}. Points not reached: {np.sum(labels < 0)}."
        )

    step = slider("visit", 1, len(visits), min(14, len(visits)))

    def visit_nearest(place: np.ndarray, _pressed: bool) -> None:
        step.value = 1 + np.linalg.norm(X[[i for i, _ in visits]] - place, axis=1).argmin()

    return Scene([ax], draw, drag={ax: visit_nearest}, step=step)


@takes_table(partial(datasets.moons, 300, 0.08), "unused")
def dbscan_explorer(data: Data) -> Scene:
    """Show the clusters and the k-distance curve as ε and m change. The default is noisy moons."""
    data.standardise(always=False)
    X, usual = data.X, _radius(data.X)
    radius = data.either(
        slider("radius ε", 0.02, 0.5, 0.08, 0.01),
        slider_over("radius ε", usual / 5, 4 * usual, usual / 2),
    )
    plane, curve = panels(2, width_ratios=[3, 2])
    data.frame(plane, (-1.5, 2.5), (-1.2, 1.5))
    curve.set(xlim=(0, 1.02 * len(X)), ylim=(0, 1.1 * radius.max))
    kinds_legend(plane)

    def draw(eps: float, m: int) -> str:
        model = DBSCAN(round(eps, 12), m).fit(X)
        plot_clusters(X, model, ax=plane, legend=False)
        data.label(plane)
        plot_k_distances(model, ax=curve)
        core, border, noise = (np.sum(model.kinds_ == k) for k in ("core", "border", "noise"))
        return f"Clusters: {model.labels_.max() + 1}. Core {core}, border {border}, noise {noise}."

    m = slider("m", 1, min(20, len(X)), 4)
    return Scene([plane, curve], draw, drag={curve: ("", "eps")}, eps=radius, m=m)


@takes_table(datasets.iris_petals)
def new_flower_explorer(data: Data) -> Scene:
    """Show what a tree and DBSCAN say about a new row. The default table is the irises."""
    data.standardise(always=False)
    X, usual = data.X, _radius(data.X)
    tree = DecisionTreeClassifier(max_depth=2).fit(X, data.y)
    (ax,) = panels(size=(10, 4.6))
    data.frame(ax, (0.3, 7.7), (-0.3, 3.1))
    kinds_legend(ax)

    def draw(length: float, width: float, eps: float, m: int) -> str:
        model, flower = DBSCAN(eps, m).fit(X), np.array([[length, width]])
        plot_clusters(X, model, ax=ax, legend=False)
        data.label(ax)
        ax.add_patch(Circle((length, width), eps, fill=False, ec=INK, lw=1.6, zorder=4))
        mark_point(flower[0], ax=ax)
        cluster, shares = model.predict(flower)[0], tree.predict_proba(flower)[0]
        verdict = "out of distribution" if cluster < 0 else f"in distribution, cluster {cluster}"
        ax.set_title(verdict.capitalize())
        return (
            f"Tree: {tree.classes_[shares.argmax()]}, {shares.max():.0%}. DBSCAN: {verdict}. "
            f"Rows of the data that are noise: {np.sum(model.labels_ < 0)}."
        )

    return Scene(
        [ax],
        draw,
        drag={ax: ("length", "width")},
        **data.point_sliders(
            length=("length (cm)", 0.5, 7.5, 3.0, 0.1), width=("width (cm)", 0.1, 2.9, 2.0, 0.1)
        ),
        eps=data.either(
            slider("radius ε (cm)", 0.05, 1.2, 0.35, 0.05),
            slider_over("radius ε", usual / 5, 5 * usual, 1.5 * usual),
        ),
        m=slider("m", 1, min(30, len(X)), 4),
    )


@takes_table(partial(datasets.moons, 600, 0.06), "unused", rows=(20, 600))
def dimension_explorer(data: Data) -> Scene:
    """Show how features of pure noise hide outliers. The default table is the moons."""
    data.standardise()
    plane, first, ax = panels(3)
    train, _, outliers = parts = _padded(data)
    distances_at = cache(lambda D: _distances_to_cores(*(part[:, :D] for part in parts)))
    plane.scatter(*xy(train[:, :2]), s=14, c=BLUE, linewidths=0)
    plane.scatter(*xy(outliers[:, :2]), s=22, c=ORANGE, marker="x")
    data.label(plane).set_title("The first two features")
    for panel in (first, ax):
        panel.set(xlim=(0, 4), ylim=(0, 1.2), xlabel="distance to nearest\ncore point ÷ ε")
    first.set_ylabel("share of rows")
    histograms_legend("outliers", ax=ax)

    def draw(D: int, line: float) -> str:
        for panel, count in (first, 2), (ax, D):
            eps, real, odd = distances_at(count)
            flagged = np.mean(odd > line * eps)
            panel.axvline(line, ymax=0.75, color=RED, ls="--")
            draw_histograms(real / eps, odd / eps, 32, (0, 4), ax=panel)
            panel.set_title(f"{count} features:\n{flagged:.0%} of outliers flagged")
        return (
            f"D = {D}, ε = {eps:.2f}. Flagged: {flagged:.0%} of the outliers, "
            f"{np.mean(real > line * eps):.0%} of the new real rows."
        )

    counts = [2, 3, 4, 6, 10, 20, 50, 100]
    features = w.SelectionSlider(options=counts, value=100, description="features D")
    line = slider("flag beyond (× ε)", 0.25, 3.75, 1, 0.05)
    return Scene([plane, first, ax], draw, drag={ax: ("line", "")}, D=features, line=line)


def _padded(data: Data) -> list[np.ndarray]:
    """Return training rows, new rows and outliers, each with 98 features of noise added."""
    rng = np.random.RandomState(0)
    outliers = uniform(np.resize(data.X, (600, 2)), rng)
    outliers = outliers[Ruler(data.X)(outliers).min(axis=1) > 0.4][:150]
    parts = [*np.array_split(data.shuffled(), 2), outliers]
    return [np.c_[part, rng.randn(len(part), 98)] for part in parts]


def _distances_to_cores(
    train: np.ndarray, real: np.ndarray, outliers: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return ε, and the distance to the nearest core point from each new row and each outlier."""
    eps = _radius(train)
    to_cores = Ruler(train[within(Ruler(train)(train), eps).sum(axis=1) >= 4])
    return eps, to_cores(real).min(axis=1), to_cores(outliers).min(axis=1)
