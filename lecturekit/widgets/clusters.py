"""DBSCAN, live: a cluster grows, ε and m move, a new flower is judged, dimensions are added."""

from functools import cache

import ipywidgets as w
import numpy as np
from matplotlib.patches import Circle

from lecturekit import datasets
from lecturekit.distances import Ruler
from lecturekit.plots.clusters import kinds_legend, plot_clusters, plot_k_distances, xy
from lecturekit.plots.points import mark_point
from lecturekit.plots.style import BLUE, GREY, INK, ORANGE, RED, class_style
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.trust import DBSCAN
from lecturekit.trust.ood_classifier import uniform
from lecturekit.trust.textbook import grow_clusters, within
from lecturekit.widgets.base import LiveFigure, panels, slider


def cluster_growth_explorer() -> LiveFigure:
    """Step through the visits to core points that grow two clusters, at ε = 0.3 and m = 4."""
    X, eps = np.vstack([datasets.moons(60, 0.05, 3)[0], [[-0.7, -0.4], [1.7, 0.95]]]), 0.3
    near = within(Ruler(X)(X), eps)
    core = near.sum(axis=1) >= 4
    visits = list(grow_clusters(near, core))
    (ax,) = panels(size=(9, 4.6))
    ax.scatter(*xy(X), s=60, c=np.where(core, GREY, "white"), edgecolors=GREY)
    ax.set(aspect="equal", xlim=(-1.5, 2.5), ylim=(-0.9, 1.4), xlabel="$x_1$", ylabel="$x_2$")
    ax.text(-1.45, -0.82, "filled: core point    hollow: not core", size=12)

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

    return LiveFigure([ax], draw, step=slider("visit", 1, len(visits), 6))


def dbscan_explorer() -> LiveFigure:
    """Move ε and m on noisy moons, beside the k-distance curve."""
    X = datasets.moons(300, 0.08)[0]
    plane, curve = panels(2, width_ratios=[3, 2])
    plane.set(xlim=(-1.5, 2.5), ylim=(-1.2, 1.5))
    curve.set(xlim=(0, len(X) + 5), ylim=(0, 0.55))
    kinds_legend(plane)

    def draw(eps: float, m: int) -> str:
        model = DBSCAN(round(eps, 2), m).fit(X)
        plot_clusters(X, model, ax=plane, legend=False)
        plot_k_distances(model, ax=curve)
        core, border, noise = (np.sum(model.kinds_ == k) for k in ("core", "border", "noise"))
        return f"Clusters: {model.labels_.max() + 1}. Core {core}, border {border}, noise {noise}."

    controls = {"eps": slider("radius ε", 0.02, 0.5, 0.08, 0.01), "m": slider("m", 1, 20, 4)}
    return LiveFigure([plane, curve], draw, **controls)


def new_flower_explorer() -> LiveFigure:
    """Place a flower among the irises, and ask both the tree and DBSCAN about it."""
    X, y = datasets.iris_petals()
    tree = DecisionTreeClassifier(max_depth=2).fit(X.to_numpy(), y)
    (ax,) = panels(size=(10, 4.6))
    ax.set(xlim=(0.3, 7.7), ylim=(-0.3, 3.1))
    kinds_legend(ax)

    def draw(length: float, width: float, eps: float, m: int) -> str:
        model, flower = DBSCAN(eps, m).fit(X), np.array([[length, width]])
        plot_clusters(X, model, ax=ax, legend=False)
        ax.add_patch(Circle((length, width), eps, fill=False, ec=INK, lw=1.6, zorder=4))
        mark_point(flower[0], ax=ax)
        cluster, shares = model.predict(flower)[0], tree.predict_proba(flower)[0]
        verdict = "out of distribution" if cluster < 0 else f"in distribution, cluster {cluster}"
        ax.set_title(verdict.capitalize())
        return (
            f"Tree: {tree.classes_[shares.argmax()]}, {shares.max():.0%}. DBSCAN: {verdict}. "
            f"Flowers of the data that are noise: {np.sum(model.labels_ < 0)}."
        )

    return LiveFigure(
        [ax],
        draw,
        length=slider("length (cm)", 0.5, 7.5, 3.0, 0.1),
        width=slider("width (cm)", 0.1, 2.9, 2.0, 0.1),
        eps=slider("radius ε (cm)", 0.05, 1.2, 0.35, 0.05),
        m=slider("m", 1, 30, 4),
    )


def dimension_explorer() -> LiveFigure:
    """Add features of pure noise to the moons, and see outliers sink into the crowd."""
    plane, ax = panels(2, width_ratios=[2, 3])
    train, _, outliers = _padded_moons()
    plane.scatter(*xy(train[:, :2]), s=14, c=BLUE, linewidths=0)
    plane.scatter(*xy(outliers[:, :2]), s=22, c=ORANGE, marker="x")
    plane.set(xlabel="$x_1$", ylabel="$x_2$", title="The first two features")
    ax.set(xlim=(0, 4), ylim=(0, 1.15), ylabel="share of rows")
    ax.set_xlabel("distance to nearest core point / ε, capped at 4")
    ax.axvline(1, color=RED, ls="--")
    ax.fill([], [], color=BLUE, alpha=0.6, label="new real rows")
    ax.fill([], [], color=ORANGE, alpha=0.6, label="outliers")
    ax.legend(loc="upper right")

    def draw(D: int) -> str:
        eps, real, odd = _gaps(D)
        for gaps, color in ((real, BLUE), (odd, ORANGE)):
            counts, edges = np.histogram(np.minimum(gaps / eps, 4), 32, (0, 4))
            ax.stairs(counts / len(gaps), edges, fill=True, color=color, alpha=0.6)
        ax.set_title(f"All {D} features: right of the line is flagged")
        return (
            f"D = {D}, ε = {eps:.2f}. Flagged: {np.mean(odd > eps):.0%} of the outliers, "
            f"{np.mean(real > eps):.0%} of the new real rows."
        )

    features = w.SelectionSlider(options=[2, 3, 4, 6, 10, 20, 50, 100], description="features D")
    return LiveFigure([plane, ax], draw, D=features)


@cache
def _padded_moons() -> list[np.ndarray]:
    """Training rows, new rows and outliers: two standardised features that matter, 98 of noise."""
    rng, X = np.random.RandomState(0), datasets.moons(600, 0.06)[0]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    outliers = uniform(X, rng)
    outliers = outliers[Ruler(X)(outliers).min(axis=1) > 0.4][:150]
    return [np.c_[part, rng.randn(len(part), 98)] for part in (X[:300], X[300:], outliers)]


@cache
def _gaps(D: int) -> tuple[float, np.ndarray, np.ndarray]:
    """The ε that makes 90% of the rows core at m = 4, and each new row's way to a core point."""
    train, real, outliers = (part[:, :D] for part in _padded_moons())
    radii = np.sort(Ruler(train)(train), axis=1)[:, 3]
    eps = float(np.quantile(radii, 0.9))
    to_cores = Ruler(train[within(radii, eps)])
    return eps, to_cores(real).min(axis=1), to_cores(outliers).min(axis=1)
