import pytest

from lecturekit import widgets


@pytest.mark.parametrize(
    "name, settings, expected",
    [
        ("depth", {"depth": 1}, "2 leaves, 100 of 150"),
        ("flower", {"length": 5, "width": 1.5}, "versicolor 90.7%, virginica 9.3%"),
        ("impurity", {"setosa": 5, "versicolor": 5}, "Gini 0.667, entropy 1.585"),
        ("impurity", {"setosa": 6, "versicolor": 38, "virginica": 6}, "0.394, entropy 1.035"),
        ("threshold", {"t": 2.45}, "50/150 × 0.000 + 100/150 × 0.500 = 0.333"),
        ("growth", {"splits": 0}, "impurity 0.500, accuracy 0.500"),
        ("hyperparameter", {"min_samples_leaf": 5}, "test accuracy 0.920"),
        ("steps", {"depth": 20}, "200 leaves, training MSE 0.00000"),
        ("rotation", {"angle": 0}, "2 leaves"),
        ("resampling", {"percent": 0}, "0.0% of 1000"),
        ("resampling", {"seed": 7}, "10.1% of 1000"),
        ("jury", {"herd": 1}, "jury of 101: 0.600"),
    ],
)
def test_the_numbers_after_a_move(name, settings, expected):
    widget = getattr(widgets, f"{name}_explorer")()
    for control, value in settings.items():
        widget.controls[control].value = value
    assert expected in widget.summary


def test_every_order_of_growth_ends_in_the_same_tree():
    widget, ends = widgets.growth_explorer(), set()
    widget.controls["splits"].value = widget.controls["splits"].max
    for order in widget.controls["order"].options:
        widget.controls["order"].value = order
        ends.add(widget.summary)
    assert len(ends) == 1


def test_each_step_of_the_pruning_slider_removes_leaves():
    widget, leaves = widgets.pruning_explorer(), []
    for _, alpha in widget.controls["alpha"].options:
        widget.controls["alpha"].value = alpha
        leaves.append(int(widget.summary.split()[3].rstrip(",")))
    assert leaves == sorted(set(leaves), reverse=True) and (leaves[0], leaves[-1]) == (19, 1)
