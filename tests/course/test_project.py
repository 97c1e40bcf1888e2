"""Sheet 13: what its model answers say of the data, and of the lime and shap packages, is so."""

import numpy as np
import pytest

from tests.course.sheets import solution


@pytest.fixture
def names():
    return dict(solution("13_project").declarations[0].namespace)


def test_the_dropped_rows_are_those_that_the_rules_find(names):
    raw = names["raw"]
    assert raw[~names["impossible"](raw)].equals(names["clean"])


def test_the_model_report_has_the_right_numbers(names):
    errors = [*names["simple_rmse"], *names["best_tree"], names["forest_rmse"]]
    assert errors == pytest.approx([3.23, 2.17, 5, 2.33, 2.14], abs=0.005)
    assert (names["forest_errors"] < names["linear_errors"]).sum() == 4
    assert names["test_result"] == pytest.approx([2.2, -5.8], abs=0.05)
    assert names["impossible_share"] == pytest.approx(0.4, abs=0.05)


@pytest.mark.slow
def test_the_packages_agree_with_ours_unless_lime_keeps_its_defaults(names):
    cells = (cell.source for cell in solution("13_project").notebook.cells)
    [source] = (source for source in cells if source.startswith("use_packages = False"))
    exec(source.replace("False", "True", 1), names)
    table = names["side_by_side"]
    assert np.allclose(table["shap"], table["our Shapley"], atol=1e-6)
    assert np.allclose(table["lime, like ours"], table["our LIME"], atol=0.1)
    assert table.at["shucked_weight", "lime, default"] > 0 > table.at["shucked_weight", "our LIME"]
