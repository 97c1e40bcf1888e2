"""Lecture 13 works on a reader's own file, and the model answers of sheet 13 are true."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from gradekit import notebooks
from tests.course.sheets import ROOT, run_here, solution


@pytest.fixture(scope="module")
def study_own_file():
    """Run the lecture. Return a function that changes its settings and runs on, as a reader does.

    A reader can run the next cell after an error, so the function does the same.
    """
    lecture = notebooks.read(ROOT / "notebooks/13_project.ipynb")
    cells = [cell.source for cell in lecture.cells if cell.cell_type == "code"]
    variables = run_here(dict(enumerate(cells)))
    [at] = (k for k, source in enumerate(cells) if source.startswith("path = example"))

    def run(path, target):
        settings = cells[at].replace("path = example", f"path = {str(path)!r}")
        settings = re.sub(r'target = "\w+"', f"target = {target!r}", settings)
        try:
            exec(settings, variables)
        finally:
            for source in cells[at + 1 :]:
                with suppress(Exception):
                    exec(source, variables)

    yield run
    variables["folder"].cleanup()


def houses(n):
    """Generate a table in which the ids and the areas are both whole numbers that never repeat."""
    rng = np.random.RandomState(0)
    area = rng.choice(np.arange(600, 3000), n, replace=False)
    columns = {"id": 101 + rng.permutation(n), "owner": [f"Owner {k}" for k in range(n)]}
    columns |= {"area_sqft": area, "rooms": rng.randint(1, 6, n), "remarks": np.nan}
    return pd.DataFrame(columns | {"price": 200 * area + rng.randint(9000, size=n)})


@pytest.mark.parametrize(
    "name, target, error, message",
    [
        ("houses.csv", "price", ValueError, "at least 10 rows"),
        ("houses.csv", "prise", ValueError, "no column 'prise'"),
        ("huoses.csv", "price", FileNotFoundError, "huoses.csv"),
    ],
)
def test_nothing_is_saved_after_a_failure(study_own_file, tmp_path, name, target, error, message):
    houses(12).to_csv(tmp_path / "houses.csv", index=False)
    with pytest.raises(error, match=message):
        study_own_file(tmp_path / name, target)
    assert [path.name for path in tmp_path.iterdir()] == ["houses.csv"]


@pytest.mark.parametrize("passes, predicted", [(np.greater, "yes"), (np.less, "no")])
def test_the_saved_report_names_its_table_target_and_class(
    study_own_file, tmp_path, passes, predicted
):
    hours = np.random.RandomState(0).uniform(0, 10, 40).round(1)
    hours[22] = 9.5  # the first test row, which is the one that is audited
    passed = np.where(passes(hours, 5), "yes", "no")
    pd.DataFrame({"hours": hours, "passed": passed}).to_csv(tmp_path / "class.csv", index=False)
    study_own_file(tmp_path / "class.csv", "passed")
    page = (tmp_path / "class.audit.html").read_text(encoding="utf-8")
    assert f"the probability that passed is {predicted} (table: class.csv)" in page
    assert float(re.search(r"the prediction ([\d.]*\d)", page)[1]) > 0.9  # of that class


def test_identifiers_are_left_out_and_distinct_measurements_kept(study_own_file, tmp_path, capsys):
    houses(30).to_csv(tmp_path / "houses.csv", index=False)
    study_own_file(tmp_path / "houses.csv", "price")
    assert "left out as identifiers: ['id', 'owner']" in capsys.readouterr().out
    assert "area_sqft" in (tmp_path / "houses.audit.html").read_text(encoding="utf-8")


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
