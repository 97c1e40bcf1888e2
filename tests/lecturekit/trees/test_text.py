import numpy as np
import pytest
from sklearn import tree as sklearn_tree
from sklearn.exceptions import NotFittedError

from lecturekit.datasets import iris_petals, parabola
from lecturekit.trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    export_text,
)


def test_the_iris_rules():
    assert export_text(DecisionTreeClassifier(max_depth=2).fit(*iris_petals())).splitlines() == [
        "|--- petal length (cm) <= 2.45",
        "|   |--- class: setosa",
        "|--- petal length (cm) >  2.45",
        "|   |--- petal width (cm) <= 1.75",
        "|   |   |--- class: versicolor",
        "|   |--- petal width (cm) >  1.75",
        "|   |   |--- class: virginica",
    ]


@pytest.mark.parametrize("kind", [DecisionTreeRegressor, sklearn_tree.DecisionTreeRegressor])
def test_printed_thresholds_are_the_trees_own(kind):
    tree = kind().fit(*parabola())
    printed = [float(line.split()[-1]) for line in export_text(tree).splitlines() if "<=" in line]
    assert printed == tree.tree_.threshold[tree.tree_.feature >= 0].tolist()


def test_a_large_offset_hides_no_digit():
    X = np.arange(4)[:, None] + 1.7e9
    text = export_text(DecisionTreeRegressor().fit(X, np.array([0, 0, 1, 1]) + 1e9))
    assert "feature_0 <= 1700000001.5" in text and "value: 1000000001" in text


def test_what_cannot_be_printed():
    with pytest.raises(NotFittedError):
        export_text(DecisionTreeClassifier())
    with pytest.raises(TypeError, match=r"estimators_\[0\]"):
        export_text(RandomForestClassifier(2).fit(*iris_petals()))
    with pytest.raises(ValueError, match="list of 2"):
        export_text(DecisionTreeClassifier().fit(*iris_petals()), ["only one"])
