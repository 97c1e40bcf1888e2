"""Live figures for reading a tree, and for impurity."""

import numpy as np

from lecturekit.datasets import iris_petals
from lecturekit.impurity import entropy, gini
from lecturekit.plots.points import mark_point, plot_points
from lecturekit.plots.regions import shade_regions
from lecturekit.plots.style import COLORS, INK
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.widgets.base import LiveFigure, panels, slider

PETAL = ["length", "width"]


def depth_explorer() -> LiveFigure:
    """The iris tree and its regions, at each depth."""
    X, y = iris_petals()
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    plot_points(X, y, ax=plane).legend(loc="lower right", handletextpad=0.1)
    table, species = X.to_numpy(), y.to_numpy(dtype=str)

    def draw(depth: int) -> str:
        tree = DecisionTreeClassifier(max_depth=depth).fit(table, species)
        shade_regions(tree, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=PETAL)
        right = np.sum(tree.predict(table) == species)
        return f"depth {depth}: {tree.get_n_leaves()} leaves, {right} of {len(y)} flowers right"

    return LiveFigure([plane, diagram], draw, depth=slider("max depth", 1, 5, 2))


def flower_explorer() -> LiveFigure:
    """One flower's place in the plane, and its path through the iris tree."""
    X, y = iris_petals()
    tree = DecisionTreeClassifier(max_depth=2).fit(X.to_numpy(), y)
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    plane.set(xlim=(0.3, 7.7), ylim=(-0.1, 3.2))
    shade_regions(tree, ax=plot_points(X, y, ax=plane))

    def draw(length: float, width: float) -> str:
        flower = [length, width]
        mark_point(flower, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=PETAL, x=flower)
        shares = zip(tree.classes_, tree.predict_proba([flower])[0], strict=True)
        return f"{length:.1f} × {width:.1f} cm: " + ", ".join(f"{k} {p:.1%}" for k, p in shares)

    return LiveFigure(
        [plane, diagram],
        draw,
        drag={plane: ("length", "width")},
        length=slider("petal length (cm)", 0.5, 7.5, 3.0, 0.1),
        width=slider("petal width (cm)", 0.1, 3.0, 2.0, 0.1),
    )


def impurity_explorer() -> LiveFigure:
    """Three class counts, and their Gini impurity and entropy beside the most that each can be."""
    species = ["setosa", "versicolor", "virginica"]
    node, meter = panels(2, (11, 4))
    node.set_xticks(range(3), species)
    node.set(xlim=(-0.6, 2.6), ylim=(0, 56), ylabel="flowers in the node")
    meter.set_xticks(range(2), ["Gini", "entropy (bits)"])
    meter.set(xlim=(-0.6, 1.6), ylim=(0, 1.8), ylabel="impurity")
    most = [gini([1, 1, 1]), entropy([1, 1, 1])]
    meter.bar(range(2), most, 0.6, fill=False, linestyle="--", label="most for 3 classes")
    meter.legend(loc="upper left")

    def draw(**flowers: int) -> str:
        counts = list(flowers.values())
        G, H = gini(counts), entropy(counts)
        node.bar_label(node.bar(range(3), counts, 0.7, color=COLORS[:3]))
        meter.bar_label(meter.bar(range(2), [G, H], 0.6, color=INK, alpha=0.7), fmt="%.3f")
        note = "" if any(counts) else " (an empty node counts as pure)"
        return f"{counts}: Gini {G:.3f}, entropy {H:.3f} bits{note}"

    sliders = {name: slider(name, 0, 50, n) for name, n in zip(species, [0, 49, 5], strict=True)}
    return LiveFigure([node, meter], draw, rescaled=(), **sliders)
