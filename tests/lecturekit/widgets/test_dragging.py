"""What the browser's steps do, and the two widgets that are worked by hand."""

import io

import numpy as np
import pytest
from PIL import Image

from lecturekit import DecisionTreeClassifier, datasets, widgets


def drag(widget, *points, area=0, **settings):
    """Send one message, as the browser does, with a press and then moves."""
    for name, value in settings.items():
        widget.controls[name].value = value
    ax = list(widget._scene.drag)[area]
    shares = (ax.transData - ax.transAxes).transform(points).tolist()
    steps = [[area, *share, number == 0] for number, share in enumerate(shares)]
    widget._pointer._handle_custom_msg(steps, [])
    return widget.summary


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, area, point, expected",
    [
        ("flower", 0, (5.02, 1.48), {"length": 5, "width": 1.5}),
        ("flower", 0, (7.69, -0.09), {"length": 7.5, "width": 0.1}),
        ("new_flower", 0, (5.5, 2.1), {"length": 5.5, "width": 2.1}),
        ("audit", 0, (5.5, 2), {"length": 5.5, "width": 2}),
        ("impurity", 0, (0.1, 20.2), {"setosa": 20, "versicolor": 49}),
        ("threshold", 0, (2.47, 1), {"t": 2.45}),
        ("threshold", 1, (4.72, 0.1), {"t": 4.75}),
        ("jury", 0, (50, 0.452), {"skill": 0.45}),
        ("forest", 0, (10.2, 0.9), {"B": 10}),
        ("kernel_width", 0, (-1, 1), {"x1": -1, "x2": 1}),
        ("queries", 0, (-1.5, 1.5), {"x1": -1.5, "x2": 1.5}),
        ("queries", 1, (0.52, 50), {"limit": 0.5}),
        ("neighbor", 0, (-1, 0.5), {"x1": -1, "x2": 0.5}),
        ("sampler", 0, (0.21, 0.3), {"threshold": 0.2}),
        ("dbscan", 0, (100, 0.151), {"eps": 0.15}),
        ("dimension", 0, (2.01, 0.5), {"line": 2}),
    ],
)
def test_a_click_sets_the_sliders(name, area, point, expected):
    widget = getattr(widgets, f"{name}_explorer")()
    before = widget.summary
    assert drag(widget, point, area=area) != before
    assert {name: widget.controls[name].value for name in expected} == expected


def test_a_click_on_the_other_moon_goes_to_its_visit():
    assert "in cluster 1" in drag(widgets.cluster_growth_explorer(), (0, 1))


def test_many_steps_cost_one_picture():
    widget, pictures = widgets.flower_explorer(), []
    widget.image.observe(pictures.append, "value")
    assert drag(widget, *((1 + k / 10, k / 20) for k in range(50, 9, -1))).startswith("2.0 × 0.5")
    assert len(pictures) == 1


def test_a_dense_screen_gets_the_same_picture_with_more_pixels():
    widget = widgets.depth_explorer()
    plain = Image.open(io.BytesIO(widget.image.value))
    widget._pointer.density = 2
    sharp = Image.open(io.BytesIO(widget.image.value))
    assert sharp.size == pytest.approx((2 * plain.width, 2 * plain.height), abs=1)  # rounding
    assert np.abs(np.array(sharp.resize(plain.size, Image.BOX), float) - np.array(plain)).mean() < 5


def test_points_are_drawn_moved_and_erased():
    sketch = widgets.sketch_explorer()
    drag(sketch, (1, 1), (1.1, 1), drawing="blank", model="tree")  # too short for a second point
    drag(sketch, (2, 1))
    drag(sketch, (3, 1))
    drag(sketch, (8, 8), tool="draw C")
    drag(sketch, (8.1, 8), (3, 1), (6, 9), tool="move")
    drag(sketch, (5, 5), (1, 1))  # a press on no point moves none
    assert "3 points. Tree of depth at most 3: leaves 2" in drag(sketch, (2, 1.1), tool="erase")
    assert sketch.table.to_numpy().tolist() == [[1, 1, "A"], [3, 1, "A"], [6, 9, "C"]]
    assert list(sketch.table) == ["x1", "x2", "class"]
    for drawing, rows in [("ring", 80), ("blank", 3)]:
        sketch.controls["drawing"].value = drawing
        assert len(sketch.table) == rows


@pytest.mark.slow
@pytest.mark.parametrize("model", ["tree", "forest", "DBSCAN"])
def test_each_model_copes_with_one_point_and_with_none(model):
    sketch = widgets.sketch_explorer()
    assert drag(sketch, (5, 5), drawing="blank", model=model, tool="draw B").startswith("1 point.")
    assert drag(sketch, (5, 5), tool="erase").startswith("0 points")
    assert sketch.table.empty


def test_a_bridge_joins_the_ring_to_its_centre():
    sketch = widgets.sketch_explorer()
    sketch.controls["model"].value, sketch.controls["drawing"].value = "DBSCAN", "ring"
    assert "clusters 2, noise 0" in sketch.summary
    assert "clusters 1" in drag(sketch, *((x, 5) for x in np.arange(6, 8.5, 0.1)), tool="draw B")
    sketch.controls["drawing"].value = "ring with a bridge"
    assert "clusters 1" in sketch.summary
    assert "clusters 2" in drag(sketch, (6.95, 5), (7.3, 5), tool="erase")


@pytest.mark.parametrize("pen", ["draw A", "draw B"])
@pytest.mark.parametrize("angle", [0, 0.7, 2, 3.3, 5])
@pytest.mark.parametrize("positions", [2, 5])
def test_a_fast_stroke_joins_the_clusters_and_a_fast_eraser_parts_them(pen, angle, positions):
    sketch = widgets.sketch_explorer()
    assert "clusters 2, noise 0" in sketch.summary
    out = np.array([np.cos(angle), np.sin(angle)])
    assert "clusters 1," in drag(sketch, *np.linspace([5, 5], 5 + 3.5 * out, positions), tool=pen)
    assert "clusters 2," in drag(sketch, 5 + 1.8 * out, 5 + 2.7 * out, tool="erase")


def test_a_person_beats_greed():
    widget = widgets.build_explorer()
    drag(widget, (7.5, 6), (6.5, 6), (5.4, 6))
    drag(widget, (3, 4.4), tool="split on x₂")
    assert drag(widget, (7, 2), (7, 4.6)) == "Yours: J = 0.500, 0.000, 0.000; 48 of 48 correct."
    widget.controls["cart"].value = True
    assert widget.summary.endswith("CART: J = 0.455, 0.477; 28 of 48 correct.")
    assert "J = 0.500, 0.000; 36 of" in drag(widget, (2, 3), tool="remove a split")
    assert drag(widget, (5.5, 3)) == "Yours: no split; 24 of 48 correct."


def test_carts_splits_placed_by_hand_give_carts_numbers():
    X, y = datasets.iris_petals()
    widget = widgets.build_explorer(X, y)
    widget.controls["root"].value = "petal length (cm) ≤ 2.45"
    widget.controls["right"].value = "petal width (cm) ≤ 1.75"
    widget.controls["left"].value = "petal width (cm) ≤ 1.75"  # no row goes right: no split
    widget.controls["cart"].value = True
    right = round(150 * DecisionTreeClassifier(max_depth=2).fit(X, y).score(X, y))
    assert widget.summary.count(f"J = 0.333, 0.110; {right} of 150 correct.") == 2
