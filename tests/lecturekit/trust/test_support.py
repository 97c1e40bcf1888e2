"""The audit's check of the row."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from lecturekit import audit, datasets
from lecturekit.trust.audit_row import RowChecker
from lecturekit.trust.auditing import fit_detector
from lecturekit.trust.pairs import Pairs

pytestmark = pytest.mark.filterwarnings("error")

PENGUINS, _ = datasets.penguins()
CHIMERA = ["Biscoe", 32.1, 21.5, 231, 2700, "female"]


def support(X):
    return RowChecker(X, np.random.default_rng(0).permutation(len(X)), ())


def flagged(checker, rows):
    return np.mean([not checker.check(row).in_distribution for row in rows])


def test_nearly_empty_rows_vouch_for_nobody():
    assert fit_detector(PENGUINS).predict([CHIMERA]).tolist() == [-1]
    many = pd.concat([PENGUINS, *[PENGUINS.iloc[[271]]] * 60])
    assert many.iloc[-1].isna().sum() == 5
    check = support(many).check(CHIMERA)
    assert not check.in_distribution and "flipper_length_mm" in check.odd_pairs[0]


def test_one_impossible_pair_among_ordinary_values_is_named():
    loans, _ = datasets.loans(600)
    checker, veteran = support(loans), loans.query("years_employed == 30").iloc[0]
    young = {**veteran, "age": 23}
    assert checker.check(veteran).in_distribution
    check = checker.check(young)
    assert not check.in_distribution and ("age", "years_employed", 0) in [
        p[:3] for p in check.odd_pairs
    ]


def test_the_counts_are_among_the_rows_that_have_both_features():
    rows = np.array([[0, 0]] * 6 + [[1, 1]] * 4 + [[0, np.nan]] * 5)
    pairs = Pairs(rows, np.array([True, True]), ["a", "b"])
    assert pairs.rare(np.array([0, 1])) == [("a", "b", 0, 6 * 4 / 10)]
    assert pairs.rare(np.array([0, 0])) == pairs.rare(np.array([0, np.nan])) == []


def test_a_row_of_gaps_is_not_vouched_for_and_its_gaps_are_named():
    report = audit(lambda Z: Z["island"] == "Dream", PENGUINS, PENGUINS.iloc[3], n_samples=50)
    assert not report.in_distribution and report.gaps == list(PENGUINS)[1:]
    assert "lacks 5 of its 6 features" in report.on_prediction
    assert all(name in report.findings[0].reading for name in report.gaps)


def test_one_usual_gap_is_no_fault_and_hides_none():
    checker = support(PENGUINS)
    usual = checker.check({**PENGUINS.iloc[0], "sex": None})
    assert usual.in_distribution and usual.gaps == ["sex"]
    assert checker.check([*CHIMERA[:5], None]).odd_pairs


@pytest.mark.parametrize(("gaps", "caught"), [(0, 0.6), (0.15, 0.35)])
def test_few_held_out_rows_are_flagged_and_many_shuffled_ones(gaps, caught):
    rng = np.random.default_rng(7)
    wine = rng.permutation(load_wine().data[:, [0, 5, 6, 9, 10, 11, 12]])
    wine[rng.random(wine.shape) < gaps] = np.nan
    checker, held_out = support(wine[:130]), wine[130:]
    assert flagged(checker, held_out) <= 0.15
    assert flagged(checker, rng.permuted(held_out, axis=0)) >= caught


def test_independent_features_are_seldom_said_not_to_belong_together():
    X = np.random.default_rng(0).uniform(size=(500, 3))
    checker = support(X[:400])
    assert sum(bool(checker.check(x).odd_pairs) for x in X[400:]) <= 2
