"""Lecture 03: a widget in which the user places a tree's splits, and compares them with CART's."""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import product
from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes

from lecturekit.impurity import gini, split_cost
from lecturekit.plots.points import limits_of
from lecturekit.plots.regions import boxes, shade_regions
from lecturekit.plots.style import RED
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier
from lecturekit.trees.search import thresholds
from lecturekit.trees.structure import LEAF, UNDEFINED, Tree
from lecturekit.widgets.core import Data, Scene, panels, takes_table

NONE = "no split"
REACH = 0.03  # a click this near a line, as a fraction of the picture, grabs it
Splits = Mapping[str, tuple[int, float]]  # a node's name, such as "left_right": (j, t)


def four_blocks() -> tuple[np.ndarray, np.ndarray]:
    """Generate two classes in four blocks, for which CART's first split is a poor choice."""
    X = np.array([(a, b) for a, b in product(range(1, 9), repeat=2) if (a > 2 or b < 5)])
    X = X[(X[:, 0] > 4) | (X[:, 1] > 2)]
    return X, ((X[:, 0] > 5) ^ (X[:, 1] > 4)).astype(int)


@takes_table(four_blocks, rows=(2, 500))
def build_explorer(data: Data, depth: int = 2) -> Scene:
    """Place the splits of a tree of this `depth`, see the cost of each, and compare with CART.

    By default on a table where CART's tree is not the best one.
    """
    if depth not in (1, 2, 3):
        raise ValueError(f"depth must be 1, 2 or 3, not {depth!r}.")
    X, y = data.X, data.y
    greedy = DecisionTreeClassifier(max_depth=depth).fit(X, y)
    plane, diagram = panels(2, (11, 4.6), width_ratios=[5, 6])
    data.frame(data.plot(plane, size=data.either(70, 36), legend=False), (0.3, 8.7), (0.3, 8.7))
    view = limits_of(plane)
    cuts = [thresholds(column) for column in X.T]
    short = data.names if max(map(len, data.names)) <= 3 else ["↔", "↕"]  # a readout is narrow
    asks = {f"{data.names[j]} ≤ {t}": (j, t) for j in (0, 1) for t in cuts[j].tolist()}
    options = [(NONE, NONE), *((f"{short[j]} ≤ {t:.5g}", ask) for ask, (j, t) in asks.items())]
    splits = _split_sliders(depth, options)
    splits["root"].index = data.either(len(cuts[0]), 1 + len(cuts[0]) // 2)
    tools = [f"split on {name}" for name in data.names] + ["remove a split"]
    chooser = w.ToggleButtons(options=tools, style={"button_width": "auto"})

    def by_hand() -> tuple[Any, list[str]]:
        tree, asked = copy(greedy), {n: asks[s.value] for n, s in splits.items() if s.value != NONE}
        tree.tree_, names = _nodes(X, y[:, None] == greedy.classes_, asked)
        return tree, names

    def draw(tool: str, cart: bool, **_splits: str) -> str:
        mine = by_hand()[0]
        shown = greedy if cart else mine
        shade_regions(shown, ax=plane)
        plot_tree(shown, ax=diagram, feature_names=data.names)
        _write_costs(shown.tree_, view, plane)
        plane.set_title("CART's tree" if cart else f"Click or drag to {tool}", parse_math=False)
        trees = {"Yours": mine, "CART": greedy} if cart else {"Yours": mine}
        return " ".join(f"{name}: {_score(tree, X, y)}." for name, tree in trees.items())

    held: list[Any] = []  # the node and the feature of the line that is being moved

    def touch(point: np.ndarray, pressed: bool) -> None:
        if pressed:
            cart.value = False
            tree, names = by_hand()
            node, j = _grabbed(tree.tree_, view, point, depth, tools.index(chooser.value))
            held[:] = names[node], j
        name, j = held
        if chooser.value == tools[2]:
            for below in splits:
                if name == "root" or below.startswith(name):
                    splits[below].value = NONE
        else:
            splits[name].index = 1 + j * len(cuts[0]) + np.abs(cuts[j] - point[j]).argmin()

    cart = w.Checkbox(False, description="show CART's tree", indent=False)
    return Scene([plane, diagram], draw, drag={plane: touch}, **splits, tool=chooser, cart=cart)


def _split_sliders(depth: int, options: list[tuple[str, str]]) -> dict[str, w.SelectionSlider]:
    """Return a slider for each node that may split, under a name such as "left_right"."""
    paths = (path for level in range(depth) for path in product(["left", "right"], repeat=level))
    look = {"options": options, "layout": {"width": "280px"}}
    names = ["_".join(path) or "root" for path in paths]
    return {name: w.SelectionSlider(description=name.replace("_", ", "), **look) for name in names}


def _nodes(X: np.ndarray, is_class: np.ndarray, asked: Splits) -> tuple[Tree, list[str]]:
    """Build the tree of these splits, and name its nodes. A split needs rows on both sides."""

    def visit(name: str, rows: np.ndarray) -> Iterator[tuple[str, int, float, np.ndarray]]:
        j, t = asked.get(name, (0, np.inf))
        left, right = rows & (X[:, j] <= t), rows & (X[:, j] > t)
        splits = left.any() and right.any()
        yield name, j if splits else UNDEFINED, t, is_class[rows].sum(axis=0)
        if splits:
            yield from visit(_child(name, "left"), left)
            yield from visit(_child(name, "right"), right)

    names, *columns = zip(*visit("root", np.full(len(X), True)), strict=True)
    feature, threshold, counts = map(np.array, columns)
    numbers, sizes = {name: i for i, name in enumerate(names)}, counts.sum(axis=1)
    return Tree(
        children_left=np.array([numbers.get(_child(name, "left"), LEAF) for name in names]),
        children_right=np.array([numbers.get(_child(name, "right"), LEAF) for name in names]),
        feature=feature,
        threshold=threshold,
        clearance=np.array(
            [abs(X[:, j] - t).min() for j, t in zip(feature, threshold, strict=True)]
        ),
        impurity=np.asarray(gini(counts)),
        n_node_samples=sizes,
        weighted_n_node_samples=sizes,
        value=(counts / sizes[:, None])[:, None],
        class_counts=counts,
    ), list(names)


def _child(name: str, side: str) -> str:
    return f"{name}_{side}".removeprefix("root_")


def _grabbed(
    nodes: Tree, view: np.ndarray, point: np.ndarray, depth: int, tool: int
) -> tuple[int, int]:
    """Return the node and feature that a click selects: a nearby split, or a new one in its leaf.

    If the leaf is at the greatest depth, or the tool removes splits, select the leaf's parent.
    """
    *inner, leaf = nodes.path(point)
    for node in inner:
        j = nodes.feature[node]
        if abs(point[j] - nodes.threshold[node]) < REACH * np.ptp(view[j]):
            return node, j
    if inner and (len(inner) == depth or tool == 2):
        return inner[-1], tool
    return leaf, tool


def _costs(nodes: Tree) -> dict[int, float]:
    left, right = nodes.class_counts[nodes.children_left], nodes.class_counts[nodes.children_right]
    inner = np.flatnonzero(~nodes.is_leaf).tolist()
    return {node: split_cost(left[node], right[node]) for node in inner}


def _write_costs(nodes: Tree, view: np.ndarray, ax: Axes) -> None:
    """Write each split's cost J at the far end of its line."""
    costs, plate = _costs(nodes), {"fc": "white", "ec": RED, "boxstyle": "round,pad=0.2"}
    for node, _, box in boxes(nodes, view):
        if node in costs:
            j, place = nodes.feature[node], box[:, 1] - 0.015 * np.ptp(view, axis=1)
            place[j] = nodes.threshold[node]
            side: Any = {"ha": "right", "va": "center"} if j else {"ha": "center", "va": "top"}
            ax.text(place[0], place[1], f"J = {costs[node]:.3f}", size=12, bbox=plate, **side)


def _score(tree: Any, X: np.ndarray, y: np.ndarray) -> str:
    costs = ", ".join(f"{J:.3f}" for J in _costs(tree.tree_).values())
    correct = f"{np.sum(tree.predict(X) == y)} of {len(y)} correct"
    return f"J = {costs}; {correct}" if costs else f"{NONE}; {correct}"
