"""The widgets on other tables than the lectures', fit and unfit."""

import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from gradekit import notebooks
from lecturekit import DecisionTreeClassifier, datasets, widgets
from tests.lecturekit.widgets.controls import NAMES, ends

ROOT = Path(__file__).parents[3]
X, y = datasets.penguins()
NO_TABLE = {"jury_explorer", "importance_explorer", "effect_explorer"}  # these need a known truth
WHOLE = X.dropna()
BILLS = ["bill_length_mm", "bill_depth_mm"]


def choose(widget, role, feature):
    widget.controls[role].label = feature
    return widget.summary


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(NAMES) - NO_TABLE))
def test_every_widget_takes_the_penguins(name):
    widget = getattr(widgets, name)(X, X["body_mass_g"] if name == "steps_explorer" else y)
    for role in {"across", "hidden"} & set(widget.controls):
        before = bytes(widget.image.value)
        choose(widget, role, "body_mass_g")
        assert bytes(widget.image.value) != before and "body_mass_g" in widget.table
    for end in (0, -1):
        for control in widget._scene.controls.values():
            control.value = ends(control)[end]
        assert not re.search(r"\bnan\b", widget.summary.lower())


def test_the_numbers_are_those_of_the_chosen_features():
    widget = widgets.depth_explorer(X.join(y), "species")
    widget.controls["depth"].value = 1
    summary = choose(widget, "up", "flipper_length_mm")
    rows = X[["bill_length_mm", "flipper_length_mm"]].dropna()
    depth = widget.controls["depth"].value
    score = (
        DecisionTreeClassifier(max_depth=depth).fit(rows, y[rows.index]).score(rows, y[rows.index])
    )
    assert f"{round(342 * score)} of 342 rows correct" in summary
    assert "island, sex" in summary and "for a gap: 2." in summary
    choose(widget, "across", "flipper_length_mm")
    assert list(widget.table) == ["flipper_length_mm", "bill_length_mm", "species"]
    assert widget.controls["up"].label == "bill_length_mm"


def test_ranges_steps_and_labels_follow_the_data():
    widget = widgets.flower_explorer(X, y)
    choose(widget, "up", "body_mass_g")
    mass = widget.controls["width"]
    assert (mass.description, mass.min, mass.max, mass.step) == ("body_mass_g", 2350, 6650, 50)


@pytest.mark.slow
def test_the_lectures_own_table_gives_the_lectures_widget():
    given, usual = widgets.pruning_explorer(*datasets.moons()), widgets.pruning_explorer()
    assert (given.summary, given.image.value) == (usual.summary, usual.image.value)


def test_a_large_table_is_sampled_and_keeps_a_rare_class():
    big, classes = datasets.moons(100_000)
    classes[777] = 2
    widget = widgets.depth_explorer(big, classes)
    assert "sample of 1,000 of the 100,000 rows" in widget.summary
    assert len(widget.table) == 1000 and set(widget.table["y"]) == {0, 1, 2}


def test_names_stay_text():
    table = pd.DataFrame({"$ and $^": range(6), "<b>": [1, 0] * 3})
    widget = widgets.flower_explorer(table, ["$$", "$$", "$$", "<i>", "<i>", "<i>"])
    assert "$$ " in widget.summary and "<i>" not in widget._caption.value


def test_an_unfit_choice_of_axes_is_taken_back():
    widget = widgets.depth_explorer(X.assign(rare=pd.Series([1.0, 2.0])), y)
    assert "Rows with no gap in bill_length_mm, rare: 2." in choose(widget, "up", "rare")
    assert widget.controls["up"].label == "bill_depth_mm"


@pytest.mark.parametrize(
    "name, arguments, cause",
    [
        ("depth", (X,), "needs y"),
        ("depth", (None, y), "without its table"),
        ("depth", (X, y[:5]), "each of X's 344 rows"),
        ("depth", (X, "kind"), "column 'kind'"),
        ("depth", (X, X["body_mass_g"]), "2 to 12 classes.* is 94"),
        ("depth", (X, ["a"] * 344), "2 to 12 classes.* is 1"),
        ("depth", (X[["island", "body_mass_g"]], y), "finds 1.*island"),
        ("dbscan", (X[:3],), "at least 4 rows"),
        ("dbscan", (X[:0],), "empty"),
        ("dbscan", ("penguins.csv",), "must be a table"),
        ("dbscan", (X.assign(ratio=np.inf),), "'ratio' holds an infinite"),
        ("steps", (X, y), "finite numbers"),
        ("queries", (X,), "Give a model"),
        ("queries", (X, None, "forest"), "fitted model or a function"),
        ("queries", (X, None, LogisticRegression()), "not fitted"),
        ("queries", (X, None, lambda Z: Z["island"]), "must return numbers"),
        ("build", (X, y, 9), "1, 2 or 3"),
    ],
)
def test_unfit_data_is_refused_with_its_cause(name, arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        getattr(widgets, f"{name}_explorer")(*arguments)


def test_a_model_gets_whole_rows_in_their_own_units():
    def model(Z):
        assert list(Z) == list(X) and set(Z["island"]) == {"Biscoe"}
        assert set(Z["body_mass_g"]) == {X["body_mass_g"].median()}
        return Z["bill_depth_mm"] / 100

    summary = widgets.kernel_width_explorer(X, model=model).summary
    # The standard deviation of bill depth is 2 mm.
    assert re.match(r"Slopes [+-]0.00 and \+0.02, fidelity R² = 1.00", summary)
    assert "other features are held" in summary


@pytest.mark.slow
def test_a_fitted_model_is_asked_about_its_own_columns():
    classifier = LogisticRegression(max_iter=999).fit(WHOLE[BILLS], y[WHOLE.index])
    assert "probability of Gentoo" in widgets.neighbor_explorer(X, model=classifier).summary
    assert "probability of Gentoo" in widgets.audit_explorer(X, model=classifier).summary
    line = LinearRegression().fit(WHOLE[BILLS], WHOLE["body_mass_g"])
    assert re.search("R² = 1.00.*scaled", widgets.kernel_width_explorer(X, model=line).summary)
    with pytest.raises(ValueError, match="X lacks: bill_depth_mm"):
        widgets.queries_explorer(X.drop(columns="bill_depth_mm"), model=line)


def test_signatures_show_the_table_and_the_model():
    assert list(inspect.signature(widgets.queries_explorer).parameters) == ["X", "y", "model"]


@pytest.mark.slow
def test_the_manuals_move_to_the_penguins():
    guide = (ROOT / "docs/widgets.md").read_text(encoding="utf-8")
    table, more = re.findall(r"```python\n(.*?)\n```", guide, re.DOTALL)[:2]
    lecture = notebooks.read(ROOT / "notebooks/01_reading_a_tree.ipynb")
    for cell in lecture.cells:
        cell.source = cell.source.replace("X, y = datasets.iris_petals()", table)
    last = [cell for cell in lecture.cells if cell.cell_type == "code"][-1]
    last.source += f"\n{more}"
    notebooks.execute(lecture, ROOT / "notebooks")
    shown = [c.outputs[-1].data["text/plain"] for c in lecture.cells if "_explorer(" in c.source]
    assert "of 342 rows correct" in shown[0] and "Gentoo" in shown[1]
    assert "probability of Gentoo" in shown[2]
