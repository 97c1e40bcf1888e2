from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from benchmarks import audits
from lecturekit import (
    DecisionTreeClassifier,
    Lime,
    Shapley,
    audit,
    datasets,
    gower_distances,
    omega_hat,
)

pytestmark = pytest.mark.filterwarnings("error")

PETALS, SPECIES = datasets.iris_petals()
TREE = DecisionTreeClassifier(max_depth=2).fit(PETALS, SPECIES)
X = np.random.default_rng(0).normal(size=(200, 2))


def virginica(Z):
    return TREE.predict_proba(Z)[:, 2]


def statuses(report):
    return [finding.status for finding in report.findings]


def test_the_98_percent_flower():
    report = audit(virginica, PETALS, [3.0, 2.0])
    assert report.prediction == pytest.approx(45 / 46)
    assert not report.in_distribution and np.isnan(report.omega)
    assert statuses(report) == ["warning", "warning", "no warning", "warning", "not measured"]
    assert repr(report) == repr(audit(virginica, PETALS, [3.0, 2.0]))


def test_the_giant_flower_has_nothing_to_explain():
    report = audit(virginica, PETALS, [100, 100])
    assert report.unseen == list(PETALS) and report.queries_in_distribution == 0
    assert statuses(report)[3:] == ["not measured"] * 2 and "nan" not in repr(report)


def test_a_linear_model_in_the_middle_of_its_data_gets_no_warning():
    report = audit(lambda Z: Z @ [2, 1], X, [0, 0])
    assert statuses(report) == ["no warning"] * 5 and report.omega == 0


def test_a_line_through_a_bowl_is_unfaithful_and_does_not_repeat():
    assert statuses(audit(lambda Z: (Z**2).sum(axis=1), X, [0, 0]))[2:4] == ["warning"] * 2


def test_an_explanation_that_jumps_is_not_robust():
    def step(Z):
        return Z[:, 0] > 0

    near, far = (audit(step, X, x, kernel_width=0.2) for x in ([0.3, 0], [1.8, 0]))
    assert near.omega > np.median(near.other_omegas) > far.omega


def test_the_numbers_are_those_of_lime_and_omega_hat():
    x, lime = PETALS.iloc[119], Lime(virginica, PETALS, 2000)
    report = audit(virginica, PETALS, x)
    rows = PETALS.drop_duplicates()
    d = gower_distances(PETALS, rows)[119]
    nearest = np.argsort(d.round(12), kind="stable")[:6]
    expected = omega_hat(
        lime, x, rows.iloc[nearest], report.eps, "precomputed", distances=d[nearest]
    )
    assert report.omega == pytest.approx(expected.value)
    assert report.fidelity == lime(x).fidelity


def test_units_do_not_matter():
    moved = audit(lambda Z: np.tanh(Z[:, 0] / 1000 - 5), X * [1000, 1] + 5000, [5100, 5000])
    assert moved.findings == audit(lambda Z: np.tanh(Z[:, 0]), X, [0.1, 0]).findings


def test_one_wild_value_among_many_features_is_noticed():
    wide = np.random.default_rng(0).uniform(size=(60, 40))
    report = audit(lambda Z: Z[:, 0], wide, [2, *[0.5] * 39], n_samples=100)
    assert not report.in_distribution and report.unseen == ["x1"]


def test_text_gaps_and_a_new_category():
    penguins, _ = datasets.penguins()

    def male(Z):
        return Z["sex"] == "male"

    usual = audit(male, penguins, penguins.iloc[0], neighborhood="real")
    assert usual.in_distribution and usual.queries_in_distribution > 0.95
    new = audit(male, penguins, {**penguins.iloc[0], "island": "Ross"}, n_samples=100)
    assert not new.in_distribution and new.unseen == ["island"]


def test_a_table_of_repeated_categories():
    table = pd.DataFrame({"a": ["u", "v"] * 10, "b": ["s", "t"] * 10})
    assert audit(lambda Z: Z["a"] == "u", table, ["u", "s"], n_samples=50).in_distribution
    assert not audit(lambda Z: Z["a"] == "u", table, ["u", "t"], n_samples=50).in_distribution


def test_a_new_date_inside_the_range_is_in_distribution_and_gets_no_false_effect():
    table = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=60, freq="2D"), "a": X[:60, 0]}
    )
    inside, after = (
        audit(lambda Z: np.tanh(Z["a"]), table, [pd.Timestamp(day), 1.0])
        for day in ("2020-03-02", "2021-03-02")
    )
    assert inside.in_distribution and after.unseen == ["day"]
    assert abs(inside.explanation.values[0]) < 0.1 * inside.explanation.values[1]


@pytest.mark.parametrize("explainer", ["lime", "shapley"])
def test_codes_can_be_declared_categories(explainer):
    table = pd.DataFrame({"zip": [10, 20, 40] * 20, "a": X[:60, 0]})
    report = audit(lambda Z: Z["a"], table, [30, 0], categorical=["zip"], explainer=explainer)
    assert report.unseen == ["zip"] and set(report.explanation.queries["zip"]) == {10, 20, 30, 40}


def test_samples_are_added_until_the_explanation_repeats_or_the_limit_is_met():
    def wavy(Z):
        return np.sin(9 * Z[:, 0]) + 0.3 * Z[:, 1]

    enough, capped = (audit(wavy, X, [0, 0], n_samples=100, max_samples=N) for N in (10**5, 300))
    assert 300 < enough.n_samples == len(enough.explanation.queries) < 10**5
    assert enough.variation <= 0.1 < capped.variation and capped.n_samples == 300
    assert "limit of 300 samples" in capped.findings[2].reading
    assert "is not repeatable" in capped.on_explanation
    assert "LIME fits this model badly on most of the table" in enough.findings[3].reading


def test_the_two_doubts_are_told_apart():
    bowl = audit(lambda Z: (Z**2).sum(axis=1), X, [0, 0], max_samples=2000)
    assert bowl.on_prediction.startswith("No reason") and bowl.on_explanation.startswith("Doubt")
    table = np.c_[X[:, 0], X[:, 0] + X[:, 1] / 10]
    odd = audit(lambda Z: Z[:, 0], table, [-1, 1], neighborhood="real")
    assert repr(odd).splitlines()[:3] == [
        "Audit of the prediction: 1 warning, 1 not measured",
        "Doubt the prediction -1: x1 = -1 and x2 = 1 rarely occur together.",
        "The explanation is only partly checked: robustness could not be measured.",
    ]


def test_a_large_omega_limits_the_explanation_to_its_row_and_is_no_reason_for_doubt():
    sound = audit(lambda Z: Z @ [2, 1], X, [0, 0], n_samples=200)
    steep = replace(sound, omega=9.0)
    assert statuses(steep) == ["no warning"] * 4 + ["warning"]
    assert steep.on_explanation.startswith("Use the explanation for this row only")
    assert "Doubt" not in repr(steep) and "should change" in steep.findings[4].reading
    both = replace(steep, variation=0.5).on_explanation
    assert "do not use it for other rows" in both and "is not repeatable" in both


@pytest.mark.parametrize(
    ("names", "subject"),
    [
        (
            {"table_name": "<b>.csv", "target_name": "passed", "class_name": 0},
            "the probability that passed is 0 (table: <b>.csv)",
        ),
        ({"target_name": "price"}, "the predicted price"),
        ({"class_name": False}, "the probability that the target is False"),
    ],
)
def test_the_report_names_its_table_target_and_class(names, subject, tmp_path):
    report = audit(lambda Z: Z @ [2, 1], X, [0, 0], n_samples=200, **names)
    report.save(tmp_path / "audit.html")
    page = BeautifulSoup((tmp_path / "audit.html").read_bytes(), "html.parser")
    title = f"Audit of {subject}: no warnings"
    assert repr(report).splitlines()[0] == page.title.text == page.body.p.text == title


def test_shapley_values_are_audited():
    report = audit(virginica, PETALS, [5.5, 2.0], explainer="shapley")
    exact = Shapley(virginica, PETALS)([5.5, 2.0])
    assert report.explanation.values == pytest.approx(exact.values)
    assert report.variation < 1e-9 and "LIME" not in repr(report) + report._repr_html_()


def test_sampled_shapley_values_come_near_the_true_ones():
    wide, slopes = np.random.default_rng(0).normal(size=(300, 14)), np.arange(14.0)
    report = audit(lambda Z: Z @ slopes, wide, wide[0], explainer="shapley", n_samples=500)
    true = slopes * (wide[0] - wide.mean(axis=0))
    assert np.linalg.norm(report.explanation.values - true) < 0.2 * np.linalg.norm(true)
    assert 0 < report.variation <= 0.1 and report.fidelity == pytest.approx(1)


def test_shapley_values_are_unfaithful_to_a_pure_interaction():
    report = audit(lambda Z: Z.prod(axis=1), np.c_[X, X[::-1]], [2, 2, 2, 2], explainer="shapley")
    assert report.fidelity < 0.5 and "interact" in report.findings[3].reading
    assert "has low additivity" in report.on_explanation and "fidelity" not in repr(report)


def test_the_saved_page_stands_alone_and_keeps_text_as_text(tmp_path):
    name, value = "<img src=x> {{ 7 * 7 }}", "</td><script>é</script>"
    table = pd.DataFrame({"b": [value, "v"] * 100, name: X[:, 0]})
    report = audit(lambda Z: (Z["b"] == value) - 2 * Z[name] / X[:, 0].std(), table, [value, 99])
    report.save(tmp_path / "audit.html")
    page = BeautifulSoup((tmp_path / "audit.html").read_bytes(), "html.parser")
    assert not page.select("img, script, link, [src], [href]")
    rows = page.table.select("tr")[1:]
    assert [[cell.text for cell in row.select("td")[:3]] for row in rows] == [
        [name, "99", "-2"],
        ["b", value, "+1"],
    ]
    assert "100.0%" in rows[0].select("td")[3].div["style"]
    assert "50.0%" in rows[1].select("td")[4].div["style"]
    with pytest.raises(ValueError, match=r"must end in \.html"):
        report.save(tmp_path / "my_table.csv")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (5, {}, "at least 10 rows"),
        (50, {"explainer": "ice"}, '"lime" or "shapley"'),
        (50, {"explainer": "shapley", "neighborhood": "real"}, "are LIME's"),
        (50, {"max_samples": 0}, "max_samples must be"),
    ],
)
def test_bad_input_is_refused(rows, options, message):
    with pytest.raises(ValueError, match=message):
        audit(lambda Z: Z[:, 0], X[:rows], X[0], **options)


@pytest.mark.parametrize("width", [8, 14])
def test_a_linear_model_has_no_standard_error(width):
    wide, slopes = np.random.default_rng(0).normal(50, 9, (300, width)), np.arange(width)
    report = audit(lambda Z: Z @ slopes, wide, wide[0], explainer="shapley", n_samples=200)
    assert not report.explanation.standard_error.any() and "standard error" not in repr(report)


@pytest.mark.slow
@pytest.mark.parametrize("name, explainer", [("Wine", "shapley"), ("Penguins", "lime")])
def test_omega_warns_on_at_most_one_ordinary_row_in_ten(name, explainer):
    table, y = next((table, y) for title, table, y in audits.tables() if title == name)
    reports = audits.held_out_reports(table, y, explainer)
    assert np.mean([statuses(report)[4] == "warning" for report in reports]) <= 0.1
