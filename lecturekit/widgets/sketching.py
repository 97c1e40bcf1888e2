"""A widget in which the user draws points, and a model is fitted to them."""

import ipywidgets as w
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lecturekit.datasets import moons
from lecturekit.plots.dbscan import plot_clusters
from lecturekit.plots.points import limits_of, on_grid, xy
from lecturekit.plots.regions import shade_regions, shade_shares
from lecturekit.plots.style import class_style
from lecturekit.plots.trees.diagram import plot_tree
from lecturekit.trees import DecisionTreeClassifier, RandomForestClassifier
from lecturekit.trust import DBSCAN
from lecturekit.widgets.core import Data, Rows, Scene, panels, require_classes, slider, takes_table

REACH = 0.035  # as a share of the picture: how near a point is grabbed, and the pen's spacing
STEP = REACH / 20  # the pen and the eraser act this often along a stroke


def _drawings() -> dict[str, Rows]:
    """Generate the starting drawings, each in a square of side 10."""
    rng, classes = np.random.RandomState(0), np.array(list("ABC"))
    groups = np.repeat([[2.5, 3], [7.5, 3], [5, 7.5]], 15, axis=0) + 0.7 * rng.randn(45, 2)
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    ring = 5 + np.r_[3.5 * np.c_[np.cos(angles), np.sin(angles)], 0.5 * rng.randn(20, 2)]
    bridge = np.c_[np.linspace(6.25, 8, 6), np.full(6, 5)]
    line = np.linspace(1.5, 8.5, 20)[:, None].repeat(2, axis=1)
    halves, sides = moons(80, 0.06)
    drawings = {
        "three groups": (groups, classes.repeat(15)),
        "ring": (ring, classes.repeat([60, 20, 0])),
        "ring with a bridge": (np.r_[ring, bridge], classes.repeat([60, 26, 0])),
        "diagonal": (np.r_[line + [-0.4, 0.4], line + [0.4, -0.4]], classes.repeat([20, 20, 0])),
        "moons": (halves * [2.8, 4] + [3.6, 4], classes[sides]),
        "blank": (np.empty((0, 2)), classes[:0]),
    }
    return {name: (X.round(2), y) for name, (X, y) in drawings.items()}


def _first_drawing() -> tuple[pd.DataFrame, pd.Series]:
    X, y = _drawings()["ring"]
    return pd.DataFrame(X, columns=["x1", "x2"]), pd.Series(y, name="class")


@takes_table(_first_drawing, "optional", rows=(2, 500))
def sketch_explorer(data: Data) -> Scene:
    """Let the user draw, move and erase points, and fit a tree, a forest or DBSCAN to them.

    The widget's `table` is the drawing as it stands, with the classes as its last column.
    """
    data.standardise(always=False)
    if data.y is None:
        data.y = np.full(len(data.X), "A")
    if len(classes := np.unique(data.y)) > 1:
        require_classes(pd.Series(data.y))
    classes = np.array(list("ABC")) if set(classes) <= set("ABC") else classes
    drawings = data.either(_drawings(), {"your table": (data.X, data.y)})
    plane, side = panels(2, (11, 4.6), width_ratios=[5, 6])
    data.frame(plane, (0, 10), (0, 10))
    side.set(xlim=plane.get_xlim(), ylim=plane.get_ylim())
    side.set_axis_off()
    size = np.ptp(limits_of(plane), axis=1)
    pens = {f"draw {name}": name for name in classes}

    def draw(drawing: str, model: str, detail: int, tool: str) -> str:
        data.X, data.y = X, y = drawings[drawing]
        for k, name in enumerate(classes):
            plane.scatter(*xy(X[y == name]), s=45, edgecolors="white", lw=0.5, **class_style(k))
        plane.set_title(f"Click or drag to {tool}", parse_math=False)
        side.set_title(" ")
        if not len(X):
            return "0 points. Draw some."
        if model == "DBSCAN":
            result = _cluster(X, float(f"{size.max() / 4 / detail:.2g}"), side)
        elif model == "forest":
            result = _vote(data, classes, detail, plane, side)
        else:
            result = _tree(data, classes, detail, plane, side)
        return f"{len(X)} {'points' if len(X) > 1 else 'point'}. {result}"

    controls = {
        "drawing": w.Dropdown(
            options=list(drawings), value=data.either("ring", "your table"), description="drawing"
        ),
        "model": w.Dropdown(options=["DBSCAN", "tree", "forest"], description="model"),
        "detail": slider("detail", 1, 10, 3),
        "tool": w.ToggleButtons(options=[*pens, "move", "erase"], style={"button_width": "auto"}),
    }
    held: list[int] = []
    previous = np.zeros(2)

    def stroke(point: np.ndarray, pressed: bool) -> None:
        """Use the tool all along the way, since a fast pointer reports only a few positions."""
        start = point if pressed else previous
        steps = int(np.linalg.norm((point - start) / size) / STEP) + 1
        for place in np.linspace(start, point, steps + 1)[1:]:
            touch(place, pressed)
        previous[:] = point

    def touch(point: np.ndarray, pressed: bool) -> None:
        drawing, tool = controls["drawing"].value, controls["tool"].value
        X, y = drawings[drawing]
        point = point.round(3 - int(np.floor(np.log10(size.min()))))
        distances = np.linalg.norm((X - point) / size, axis=1)
        near = distances < REACH
        if tool == "erase":
            X, y = X[~near], y[~near]
        elif tool == "move":
            if pressed:
                held[:] = [distances.argmin()] if near.any() else []
            X = X.copy()
            X[held] = point
        elif pressed or not near[y == pens[tool]].any():
            X, y = np.r_[X, [point]], np.append(y, pens[tool])
        drawings[drawing] = X, y

    return Scene([plane, side], draw, drag={plane: stroke}, **controls)


def _tree(data: Data, classes: np.ndarray, depth: int, plane: Axes, side: Axes) -> str:
    """Fit and draw a tree. A row of weight 0 for each class keeps the classes' colours fixed."""
    X, y = np.r_[data.X, np.zeros((len(classes), 2))], np.r_[data.y, classes]
    tree = DecisionTreeClassifier(max_depth=depth).fit(X, y, np.arange(len(y)) < len(data.y))
    shade_regions(tree, ax=plane)
    plot_tree(tree, ax=side, feature_names=data.names)
    right = np.sum(tree.predict(data.X) == data.y)
    return f"Tree of depth at most {depth}: leaves {tree.get_n_leaves()}, points right {right}."


def _vote(data: Data, classes: np.ndarray, depth: int, plane: Axes, side: Axes) -> str:
    forest = RandomForestClassifier(20, max_depth=depth, random_state=0).fit(data.X, data.y)
    shares, is_drawn = np.zeros((100, 100, len(classes))), np.isin(classes, forest.classes_)
    shares[..., is_drawn] = on_grid(forest.predict_proba, limits_of(plane), (100, 100))[2]
    for ax in (plane, side):
        shade_shares(shares, ax=ax)
    side.set_title("The forest's vote: paler is less certain")
    right = np.sum(forest.predict(data.X) == data.y)
    return f"Forest of 20 trees of depth at most {depth}: points right {right}."


def _cluster(X: np.ndarray, eps: float, side: Axes) -> str:
    model = DBSCAN(eps, 4).fit(X)
    plot_clusters(X, model, ax=side, legend=False).set_aspect("auto")
    side.set_title("DBSCAN's clusters (it ignores the classes)")
    clusters, noise = model.labels_.max() + 1, np.sum(model.labels_ < 0)
    return f"DBSCAN with ε = {eps:g} and m = 4: clusters {clusters}, noise {noise}."
