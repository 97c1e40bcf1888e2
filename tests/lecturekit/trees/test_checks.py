import numpy as np
import pandas as pd
import pytest

from lecturekit.trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    best_split,
)

X, y = [[0.0], [1.0], [2.0]], [0, 1, 1]


@pytest.mark.parametrize(
    "fit", [DecisionTreeClassifier().fit, RandomForestClassifier(2).fit, best_split]
)
@pytest.mark.parametrize(
    "table, labels, advice",
    [
        ([[0, 1], [1, 1], [2, np.inf]], y, "Column 1.*infinity in row 2"),
        (pd.DataFrame({"age": [1, np.inf, 3], "town": list("abc")}), y, "'age'.*infinit|'town'"),
        (["a", "b", "c"], y, "must be a table"),
        (np.empty((0, 2)), [], "no rows"),
        ([], [], "no rows"),
        ([0, 1, 2], y, "reshape"),
        (X, [0, 1], "inconsistent numbers"),
        (X, [0, np.nan, 1], "y is missing.*row 1"),
        (X, ["a", np.nan, "b"], "y is missing.*row 1"),
        (X, pd.Series(["a", "b", None]), "y is missing.*row 2"),
    ],
)
def test_bad_data_gets_advice(fit, table, labels, advice):
    with pytest.raises(ValueError, match=advice):
        fit(table, labels)


def test_the_wrong_kind_of_target_names_the_right_estimator():
    with pytest.raises(ValueError, match="use DecisionTreeRegressor"):
        DecisionTreeClassifier().fit(X, [0.5, 1.5, 2])
    with pytest.raises(ValueError, match="use DecisionTreeClassifier"):
        DecisionTreeRegressor().fit(X, pd.Series(list("abc")))
    with pytest.raises(ValueError, match="mixes text and numbers"):
        DecisionTreeClassifier().fit(X, pd.Series(["a", 1, 2]))
    with pytest.raises(ValueError, match="Rescale"):
        DecisionTreeRegressor().fit(X, [0, 1, 1e200])


@pytest.mark.parametrize("weights", [[1, 1], [1, -1, 1], [1, np.nan, 1], [0, 0, 0], list("abc")])
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        DecisionTreeClassifier().fit(X, y, weights)


@pytest.mark.parametrize(
    "name, values",
    {
        "criterion": ["squared_error", None],
        "max_depth": [0, 2.5, "3", True],
        "max_leaf_nodes": [1],
        "max_features": [0, 1.5, "auto", [1]],
        "min_samples_split": [1, 2.0],
        "min_samples_leaf": [0, 1.0, None],
        "min_weight_fraction_leaf": [0.6, -0.1],
        "min_impurity_decrease": [-1, np.nan],
        "ccp_alpha": [-1, None],
        "random_state": [-1, "seed"],
        "n_estimators": [0],
        "max_samples": [0, 1.5],
        "bootstrap": ["yes"],
    }.items(),
)
def test_a_bad_hyperparameter_is_named(name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"{name} must be"):
            RandomForestClassifier(**{name: value}).fit(X, y)


@pytest.mark.parametrize("column, fault", [([1, None, 3], "NaN"), (list("abc"), "text")])
def test_the_textbook_search_refers_gaps_and_text_to_the_estimators(column, fault):
    with pytest.raises(ValueError, match=f"'age'.*{fault}.*DecisionTreeClassifier"):
        best_split(pd.DataFrame({"age": column}), y)


@pytest.mark.parametrize("others", [[0, 0, 0], list("abc")])
def test_predict_names_a_column_that_does_not_hold_what_it_did(others):
    table = pd.DataFrame({"age": [1, 2, 3], "town": others})
    tree = DecisionTreeClassifier().fit(table, y)
    for bad in "old", np.inf:
        with pytest.raises(ValueError, match="Column 'age'"):
            tree.predict(table.assign(age=bad))
    with pytest.raises(ValueError, match="missing:\n- town"):
        tree.predict(table[["age"]])
