"""Lectures 01 and 02: widgets for reading a tree, and for impurity."""

import numpy as np

from lecturekit.datasets import iris_petals
from lecturekit.impurity import entropy, gini
from lecturekit.plots.points import mark_point
from lecturekit.plots.regions import shade_regions
from lecturekit.plots.style import INK, class_style
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.widgets.core import Data, Scene, move, panels, slider, takes_table

PETAL = ["length", "width"]


@takes_table(iris_petals)
def depth_explorer(data: Data) -> Scene:
    """Show a tree and its regions at each depth. The default table is the irises."""
    X, y = data.X, data.y
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    data.plot(plane).legend_.set_loc(data.either("lower right", "best"))  # type: ignore[union-attr]
    deepest = data.either(5, max(2, DecisionTreeClassifier(max_depth=10).fit(X, y).get_depth()))

    def draw(depth: int) -> str:
        tree = DecisionTreeClassifier(max_depth=depth).fit(X, y)
        shade_regions(tree, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=data.either(PETAL, data.names))
        correct = f"{np.sum(tree.predict(X) == y)} of {len(y)} rows correct"
        return f"depth {depth}: {tree.get_n_leaves()} leaves, {correct}"

    return Scene([plane, diagram], draw, depth=slider("max depth", 1, deepest, 2))


@takes_table(iris_petals)
def flower_explorer(data: Data) -> Scene:
    """Show one row in the plane, and its path through a tree. The default table is the irises."""
    tree = DecisionTreeClassifier(max_depth=2).fit(data.X, data.y)
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    shade_regions(tree, ax=data.frame(data.plot(plane), (0.3, 7.7), (-0.1, 3.2)))

    def draw(length: float, width: float) -> str:
        flower = [length, width]
        mark_point(flower, ax=plane)
        plot_tree(tree, ax=diagram, feature_names=data.either(PETAL, data.names), x=flower)
        probabilities = zip(tree.classes_, tree.predict_proba([flower])[0], strict=True)
        place = data.either(f"{length:.1f} × {width:.1f} cm", f"({length:.12g}, {width:.12g})")
        return f"{place}: " + ", ".join(f"{k} {p:.1%}" for k, p in probabilities)

    sliders = data.point_sliders(
        length=("petal length (cm)", 0.5, 7.5, 3.0, 0.1),
        width=("petal width (cm)", 0.1, 3.0, 2.0, 0.1),
    )
    return Scene([plane, diagram], draw, drag={plane: ("length", "width")}, **sliders)


@takes_table(iris_petals, roles=())
def impurity_explorer(data: Data) -> Scene:
    """Show a node's class counts, Gini impurity and entropy. The default table is the irises."""
    classes, totals = np.unique(data.y, return_counts=True)
    names, K, top = list(map(str, classes)), len(classes), int(totals.max())
    node, meter = panels(2, (11, 4))
    node.set_xticks(range(K), names, parse_math=False, rotation=30 if K > 4 else 0)
    node.set(xlim=(-0.6, K - 0.4), ylim=(0, 1.12 * top))
    node.set_ylabel("rows in the node")
    meter.set_xticks(range(2), ["Gini", "entropy (bits)"])
    meter.set(xlim=(-0.6, 1.6), ylim=(0, 1.15 * np.log2(K)), ylabel="impurity")
    most = [gini([1] * K), entropy([1] * K)]
    meter.bar(range(2), most, 0.6, fill=False, linestyle="--", label=f"maximum for {K} classes")
    meter.legend(loc="upper left")
    starts = data.either([0, 49, 5], totals.tolist())
    keys = data.either(names, [f"class {name}" for name in names])
    sliders = {
        key: slider(name, 0, top, n) for key, name, n in zip(keys, names, starts, strict=True)
    }

    def draw(**rows: int) -> str:
        counts = list(rows.values())
        G, H = gini(counts), entropy(counts)
        colors = [class_style(k)["color"] for k in range(K)]
        node.bar_label(node.bar(range(K), counts, 0.7, color=colors))
        meter.bar_label(meter.bar(range(2), [G, H], 0.6, color=INK, alpha=0.7), fmt="%.3f")
        note = "" if any(counts) else " (an empty node counts as pure)"
        return f"{counts}: Gini {G:.3f}, entropy {H:.3f} bits{note}"

    held = [keys[0]]

    def pull_bar(point: np.ndarray, pressed: bool) -> None:
        if pressed:
            held[0] = keys[np.abs(np.arange(K) - point[0]).argmin()]
        move(sliders[held[0]], point[1])

    return Scene([node, meter], draw, drag={node: pull_bar}, **sliders)
