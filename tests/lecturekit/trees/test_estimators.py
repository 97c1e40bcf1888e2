import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gradekit.sheets.call_answer import attempt
from lecturekit import plots
from lecturekit.datasets import iris_petals
from lecturekit.trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    best_split,
    chi2_test,
    export_text,
    prune_chi2,
)

X, y = np.arange(4.0)[:, None], np.array([0, 0, 1, 1])


def expected_failures(model):
    """A bootstrap of repeated rows is not one of weighted rows. scikit-learn skips this too."""
    skipped = {"check_sample_weight_equivalence_on_dense_data": "the bootstrap differs"}
    return skipped if hasattr(model, "bootstrap") else {}


@parametrize_with_checks(
    [
        DecisionTreeClassifier(),
        DecisionTreeRegressor(),
        RandomForestClassifier(5),
        RandomForestRegressor(5),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "forbidden, answer",
    [
        ("DecisionTreeClassifier", lambda: DecisionTreeClassifier().fit(X, y)),
        ("DecisionTreeRegressor", lambda: DecisionTreeRegressor().fit(X, y)),
        ("RandomForestClassifier", lambda: RandomForestClassifier(2).fit(X, y)),
        ("RandomForestRegressor", lambda: RandomForestRegressor(2).fit(X, y)),
        ("trees.best_split", lambda: best_split(X, y)),
        ("trees.search", lambda: best_split(X, y)),
        ("trees.chi2_test", lambda: chi2_test([3, 0], [2, 1])),
        ("trees.pruning", lambda: chi2_test([3, 0], [2, 1])),
    ],
)
def test_a_sheet_can_forbid_it_by_name(forbidden, answer):
    assert attempt({"f": answer}, "f", [], [f"lecturekit.{forbidden}"]).kind == "borrowed"


def test_a_grid_search_over_a_pipeline_with_names_and_text_labels():
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    search = GridSearchCV(pipeline, {"decisiontreeclassifier__max_depth": np.array([1, 2])})
    petals, species = iris_petals()
    assert search.fit(petals, species).best_estimator_[-1].max_depth == 2
    assert search.predict(petals[:1]).tolist() == ["setosa"]


@pytest.mark.parametrize("labels", ["category", "string", object])
def test_pandas_kinds_of_column(labels):
    table = pd.DataFrame({"n": pd.array([1, 2, 3, 4], "Int64"), "b": [True, False, True, False]})
    tree = DecisionTreeClassifier().fit(table, pd.Series(list("aabb"), dtype=labels))
    assert tree.predict(table).tolist() == list("aabb")


@pytest.mark.parametrize("column", [X + 1.7e9, X * 1e-8, 1 + X * 2**-52, X * 5e-324, X * 5e307])
def test_a_column_in_any_unit(column):
    assert DecisionTreeClassifier().fit(column, y).predict(column).tolist() == y.tolist()


def test_a_target_with_a_large_offset():
    tree = DecisionTreeRegressor().fit(X, y + 1e9)
    assert tree.predict(X).tolist() == (y + 1e9).tolist()
    assert tree.tree_.impurity.tolist() == [0.25, 0, 0]


@pytest.mark.parametrize("low, t, high", [(1.0, 1.2, 1.4), (1.6, 1.65, 1.7), (-1.1, 0.05, 1.2)])
def test_a_row_on_the_threshold_goes_left(low, t, high):
    tree = DecisionTreeClassifier().fit([[low], [high]], [0, 1])
    assert tree.tree_.threshold[0] == t
    assert tree.predict([[t], [np.nextafter(t, 9)]]).tolist() == [0, 1]


def test_a_row_of_zero_weight_moves_no_threshold():
    tree = DecisionTreeClassifier().fit([[0], [1], [10]], [0, 0, 1], [1, 0, 1])
    assert (tree.tree_.threshold[0], tree.tree_.n_node_samples[0]) == (5, 2)


def test_a_tied_leaf_predicts_its_first_class():
    tree = DecisionTreeClassifier().fit([[0]] * 3, ["a", "b", "b"], [0.3, 0.1, 0.2])
    assert tree.predict([[0]]).tolist() == ["a"]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_a_tree_of_one_leaf(kind):
    tree = kind(max_leaf_nodes=3, ccp_alpha=0.1).fit(X, [7] * 4)
    assert (tree.get_depth(), tree.get_n_leaves()) == (0, 1)
    assert tree.feature_importances_.tolist() == [0]
    assert tree.predict([[9]]).tolist() == [7]
    assert tree.cost_complexity_pruning_path(X, [7] * 4).ccp_alphas.tolist() == [0]


def test_more_classes_than_a_byte_holds():
    rows = np.arange(300)
    tree = DecisionTreeClassifier(criterion="entropy").fit(rows[:, None], rows)
    assert tree.predict(rows[:, None]).tolist() == rows.tolist()


def test_depth_is_no_limit():
    rows, labels = np.arange(1500.0)[:, None], np.arange(1500) % 2
    tree = deepcopy(pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(rows, labels))))
    assert tree.get_depth() == 1499
    assert tree.score(rows, labels) == 1
    assert tree.decision_path(rows).sum(axis=1).max() == 1500
    assert export_text(tree).count("class:") == 1500
    assert prune_chi2(tree).get_n_leaves() == 1
    assert tree.cost_complexity_pruning_path(rows, labels).impurities[-1] == pytest.approx(0.5)
    limited = DecisionTreeRegressor(max_leaf_nodes=1400, ccp_alpha=1e-12).fit(rows, labels)
    assert limited.get_n_leaves() == 1400
    drawn = plots.plot_tree(tree, x=[1499], max_depth=1500)
    assert any("…" in text.get_text() for text in drawn.texts)
    assert len(plots.plot_steps(limited, rows, labels).lines[0].get_xdata()) == 2800
    assert len(plots.plot_tree_histograms(tree, rows, labels).child_axes) == 3


def test_a_notebook_shows_a_fitted_tree_as_a_picture():
    shown, _ = DisplayFormatter().format(DecisionTreeClassifier().fit(X, y))
    assert set(shown) == {"text/plain", "image/png"}
    assert shown["image/png"].startswith(b"\x89PNG")
    assert "image/png" not in DisplayFormatter().format(DecisionTreeClassifier())[0]


@pytest.mark.parametrize("model", [DecisionTreeClassifier(), RandomForestClassifier(3)])
def test_log_probabilities_and_log_loss(model):
    rows, labels = [[0], [0], [0], [1]], list("aabb")
    model.set_params(
        criterion="log_loss", **{"bootstrap": False} if hasattr(model, "bootstrap") else {}
    )
    with np.errstate(all="raise"):
        logs = model.fit(rows, labels).predict_log_proba([[0], [1]])
    assert logs.ravel() == pytest.approx([np.log(2 / 3), np.log(1 / 3), -np.inf, 0])
    assert getattr(model, "estimators_", [model])[0].tree_.impurity[0] == 1  # in bits


@pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor, RandomForestRegressor]
)
@pytest.mark.parametrize("column", [[0, 1, 2, 3], [0, 5e-324, np.nan, 1e308], list("abca")])
def test_it_works_where_every_floating_point_warning_is_an_error(kind, column):
    table = pd.DataFrame({"x": column})
    with np.errstate(all="raise"):
        model = kind(ccp_alpha=1e-9, random_state=0).fit(table, [0, 1, 0, 0], [1, 1, 1e-200, 1])
        assert model.predict(table)[1] > 0.5
        assert model.feature_importances_.tolist() == [1]
