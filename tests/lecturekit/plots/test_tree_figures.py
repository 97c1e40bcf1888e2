from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import same_color
from sklearn import tree as sklearn_tree
from sklearn.datasets import load_breast_cancer, load_digits

from lecturekit import plots
from lecturekit.datasets import iris_petals, moons, parabola, penguins
from lecturekit.plots.style import COLORS, RED
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier

X, y = iris_petals()
IRIS = DecisionTreeClassifier(max_depth=2).fit(X, y)


def boxed(ax):
    return [text for text in ax.texts if text.get_bbox_patch()]


def said(ax):
    return [text.get_text() for text in boxed(ax)]


def test_the_nodes_of_the_iris_tree():
    root, *_, virginica = said(plots.plot_tree(IRIS))
    assert root.splitlines() == [
        "petal length (cm) ≤ 2.45",
        "gini = 0.667",
        "samples = 150",
        "value = [50, 50, 50]",
        "class = setosa",
    ]
    assert virginica == "gini = 0.0425\nsamples = 46\nvalue = [0, 1, 45]\nclass = virginica"


def test_scikit_learns_tree_reads_the_same():
    theirs = sklearn_tree.DecisionTreeRegressor(max_depth=2).fit(*parabola())
    ours = DecisionTreeRegressor(max_depth=2).fit(*parabola())
    for one, other in zip(*(said(plots.plot_tree(t)) for t in (ours, theirs)), strict=True):
        assert one.splitlines()[-3:] == other.splitlines()[-3:]
    theirs = sklearn_tree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    assert said(plots.plot_tree(theirs))[1:] == said(plots.plot_tree(IRIS))[1:]


@pytest.mark.parametrize("x", [[3, 2], pd.Series([2, 3], index=X.columns[::-1])])
def test_the_path_is_lit(x):
    boxes = [text.get_bbox_patch() for text in boxed(plots.plot_tree(IRIS, x=x))]
    assert [same_color(box.get_edgecolor(), RED) for box in boxes] == [1, 0, 1, 0, 1]


def assert_legible(ax):
    ax.figure.canvas.draw()
    extents = [text.get_bbox_patch().get_window_extent() for text in boxed(ax)]
    assert not any(one.overlaps(other) for one, other in combinations(extents, 2))
    assert all(ax.bbox.contains(*box.p0) and ax.bbox.contains(*box.p1) for box in extents)
    assert min(text.get_fontsize() for text in ax.texts) >= 7.5


@pytest.mark.parametrize(
    "data", [load_digits(return_X_y=True), load_breast_cancer(return_X_y=True, as_frame=True)]
)
@pytest.mark.parametrize("small", [False, True])
def test_large_trees_stay_legible_and_account_for_every_leaf(data, small):
    tree = DecisionTreeClassifier().fit(*data)
    ax = plots.plot_tree(tree, ax=plt.subplots(figsize=(5, 4))[1] if small else None)
    assert_legible(ax)
    assert len({text.get_position()[1] for text in boxed(ax)}) >= (4 if small else 6)
    ends = [text for text in said(ax) if "≤" not in text]
    leaves = sum(int(text.split()[1]) if text.startswith("…") else 1 for text in ends)
    assert leaves == tree.get_n_leaves()


@pytest.mark.parametrize(
    "values, rule", [([0.001, 0.003], "0.002"), ([1e9, 1e9 + 1], "1000000000.5")]
)
def test_a_drawn_threshold_parts_the_rows_as_the_tree_does(values, rule):
    tree = DecisionTreeClassifier().fit(np.c_[values], [0, 1])
    assert said(plots.plot_tree(tree))[0].startswith(f"x₁ ≤ {rule}\n")


def test_names_stay_text():
    table, labels = pd.DataFrame({r"$\oops$  a": [0, 1]}), [r"$\no$", ""]
    tree = DecisionTreeClassifier().fit(table, labels)
    for ax in plots.plot_tree(tree), plots.plot_tree_histograms(tree, table, labels):
        ax.figure.canvas.draw()
        assert any(r"$\no$" in text for text in said(ax))


def test_histograms_hold_each_nodes_rows():
    root, below = plots.plot_tree_histograms(IRIS, X, y).child_axes
    assert [panel.lines[0].get_xdata()[0] for panel in (root, below)] == [2.45, 1.75]
    assert below.get_title() == "petal width (cm) ≤ 1.75"
    assert below.dataLim.intervalx == pytest.approx([0.95, 2.55], abs=0.01)
    regressor = DecisionTreeRegressor(max_depth=2).fit(*parabola())
    panels = plots.plot_tree_histograms(regressor, *parabola()).child_axes
    assert [len(panel.collections[0].get_offsets()) for panel in panels] == [200, 44, 156]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, sklearn_tree.DecisionTreeClassifier])
def test_regions_tile_the_view_in_the_predicted_colours(kind):
    tree = kind().fit(*moons())
    ax = plots.plot_regions(tree, *moons())
    tiles = ax.collections[-2]
    boxes = [path.get_extents() for path in tiles.get_paths()]
    assert len(boxes) == tree.get_n_leaves()
    area = np.ptp(ax.get_xlim()) * np.ptp(ax.get_ylim())
    assert sum(box.width * box.height for box in boxes) == pytest.approx(area)
    predicted = tree.predict([(box.p0 + box.p1) / 2 for box in boxes])
    assert same_color(tiles.get_facecolors()[:, :3], [COLORS[k] for k in predicted])


def test_a_forests_regions_are_the_right_way_up():
    ax = plots.plot_regions(RandomForestClassifier(5, random_state=0).fit(X, y), X, y)
    image = ax.images[0].get_array()
    assert ax.images[0].origin == "lower"
    assert same_color([tuple(image[0, 0, :3]), tuple(image[-1, -1, :3])], [COLORS[0], COLORS[2]])


def test_points_keep_their_colour_when_a_class_is_missing():
    ax = plots.plot_regions(IRIS, X[100:], y[100:])
    (virginica,) = (c for c in ax.collections if c.get_label() == "virginica")
    assert same_color(virginica.get_facecolor(), COLORS[2])


def test_regions_need_two_features():
    with pytest.raises(ValueError, match="2 features"):
        plots.plot_regions(DecisionTreeRegressor().fit(*parabola()), X)


def test_steps_are_the_leaves():
    tree = DecisionTreeRegressor(max_depth=2).fit(*parabola())
    across, up = plots.plot_steps(tree, *parabola()).lines[0].get_data()
    assert across[1:-1:2].round(4).tolist() == [-0.4083, -0.3027, 0.2718]
    assert up[::2].round(4).tolist() == [0.2135, 0.1381, 0.0277, 0.1537]


def test_the_cost_curve_marks_its_lowest_point():
    dot = plots.plot_costs(X.iloc[:, 0], y).lines[0]
    assert dot.get_xydata()[0] == pytest.approx([2.45, 1 / 3])


def test_the_impurity_curves_peak_at_a_half():
    assert [line.get_ydata()[100] for line in plots.plot_impurities().lines] == [0.5, 1, 0.5]


BIRDS, SPECIES = penguins()


def lit(ax):
    return [t.get_text() for t in boxed(ax) if same_color(t.get_bbox_patch().get_edgecolor(), RED)]


def test_sets_and_gaps_are_drawn_as_questions():
    tree = DecisionTreeClassifier(max_depth=2).fit(BIRDS, SPECIES)
    gentoo = BIRDS[SPECIES == "Gentoo"].iloc[0]
    root, island, leaf = lit(plots.plot_tree(tree, x=gentoo))
    assert root.startswith("flipper_length_mm ≤ 206.5\nor missing\n")
    assert island.startswith("island ∈ {Dream, Torgersen}\n") and leaf.endswith("Gentoo")
    panel = plots.plot_tree_histograms(tree, BIRDS, SPECIES).child_axes[-1]
    assert [tick.get_text() for tick in panel.get_xticklabels()] == ["Dream", "Torgersen", "Biscoe"]
    assert panel.lines[0].get_xdata()[0] == 1.5


def test_many_long_categories_are_counted_and_stay_legible():
    jobs = pd.DataFrame({"job": [f"Senior regional manager of division {k}" for k in range(200)]})
    ax = plots.plot_tree(DecisionTreeClassifier().fit(pd.concat([jobs] * 2), np.arange(400) % 5))
    assert_legible(ax)
    assert said(ax)[0].count("Senior") == 2 and "… 38 more}" in said(ax)[0]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, sklearn_tree.DecisionTreeClassifier])
@pytest.mark.parametrize(
    "last, labels, question, leaf",
    [
        (np.nan, "abba", "x₁ ≤ 1.5 or missing", "a"),
        (np.nan, "aaab", "x₁ is not missing", "b"),
        (4, "aaab", "x₁ ≤ 3.5 or missing", "a"),
        (4, "abbb", "x₁ ≤ 1.5", "b"),
    ],
)
def test_the_path_of_a_row_with_a_gap(kind, last, labels, question, leaf):
    table = np.c_[[1, 2, 3, last]]
    tree = kind().fit(table, list(labels))
    root, end = lit(plots.plot_tree(tree, x=[np.nan]))
    assert (root.splitlines()[0], end[-1]) == (question, leaf)
    panel = plots.plot_tree_histograms(tree, table, list(labels), x=[None]).child_axes[0]
    assert panel.get_title() == question


def test_regions_have_a_strip_for_each_category():
    table = BIRDS[["island", "bill_length_mm"]]
    tree = DecisionTreeClassifier().fit(table, SPECIES)
    ax = plots.plot_regions(tree, table, SPECIES)
    islands = [tick.get_text() for tick in ax.get_xticklabels()]
    assert islands == ["Biscoe", "Dream", "Torgersen"]
    assert "2 of 344 rows" in ax.texts[0].get_text()
    tiles = ax.collections[-2]
    boxes = [path.get_extents() for path in tiles.get_paths()]
    assert sum(box.width * box.height for box in boxes) == pytest.approx(3 * np.ptp(ax.get_ylim()))
    for end in (lambda box: box.x0 + 0.5), (lambda box: box.x1 - 0.5):
        rows = [(islands[round(end(box))], box.intervaly.mean()) for box in boxes]
        predicted = tree.predict_proba(pd.DataFrame(rows, columns=table.columns)).argmax(axis=1)
        assert same_color(tiles.get_facecolors()[:, :3], [COLORS[k] for k in predicted])
    forest = RandomForestClassifier(5, random_state=0).fit(table, SPECIES)
    top = plots.plot_regions(forest, table, SPECIES).images[0].get_array()[-1]
    assert same_color([tuple(top[0, :3]), tuple(top[120, :3])], [COLORS[2], COLORS[1]])


def test_steps_over_categories_run_from_left_to_right():
    table, targets = pd.DataFrame({"size": list("abc")}), [1, 5, 1]
    line = plots.plot_steps(DecisionTreeRegressor().fit(table, targets), table, targets).lines[0]
    assert line.get_xdata().tolist() == [-0.5, 0.5, 0.5, 1.5, 1.5, 2.5]
    assert line.get_ydata()[::2].tolist() == targets


@pytest.mark.parametrize("labels, dot", [("abba", [1.5, 0]), ("abbb", [1.5, 0]), ("aaab", [3, 0])])
def test_the_cost_curve_tries_the_gaps_on_each_side(labels, dot):
    ax = plots.plot_costs(pd.Series([1, 2, 3, None], dtype="Int64"), list(labels))
    assert ax.lines[0].get_xydata().tolist() == [dot]
    assert len(ax.patches) == 2
    with pytest.raises(ValueError, match="'island' holds text"):
        plots.plot_costs(BIRDS["island"], SPECIES)
