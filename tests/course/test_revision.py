"""Sheet 14: its answers agree with other ways of finding them, and it works as an exam."""

import re

import numpy as np
import pytest

from gradekit.authoring.build import build
from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.inputs import decode
from gradekit.sheets.judging import judge
from gradekit.sheets.plain_values import plain
from gradekit.sheets.questions import read_practice
from gradekit.sheets.worked_answers import worked_answers
from tests.course.sheets import ROOT, solution
from tests.gradekit.grading.tiny import grade, rows, write
from tests.gradekit.sheets.midterm import answered

STEM = "14_revision"
# Each answer from libraries and by brute force, as a cell in which `g` holds the numbers.
OPENING = """
from itertools import permutations
from types import SimpleNamespace
import numpy as np, pandas as pd, lecturekit as lk
from scipy.stats import binom, uniform
from sklearn.cluster import DBSCAN
g = SimpleNamespace(**given)
"""
ORACLES = {
    "gini_gain": "lk.gini(g.left + g.right) - lk.split_cost(g.left, g.right)",
    "shapley_value": "v = lambda S: given['v' + (''.join(sorted(S)) or '0')]\n"
    "np.mean([v(o[: o.index('1') + 1]) - v(o[: o.index('1')]) for o in permutations('123')])",
    "regression_cost": "(pd.Series(g.y).groupby(g.x <= g.t).transform('var', ddof=0)).mean()",
    "chance_real": "1 / (1 + uniform(0, g.width).pdf(1) * uniform(0, g.height).pdf(1) / g.density)",
    "allowed_splits": "[k for k in 'abcde' if not (given['depth_' + k] + 1 > g.max_depth"
    " or given[k].sum() < g.min_split or (given[k] < g.min_leaf).any())]",
    "lime_slope": "np.polyfit(g.z, g.f, 1, w=np.sqrt(g.w))[0]",
    "vote_right": "binom.sf(2, 5, g.p)",
    "gower_distance": "lk.gower_distances(pd.DataFrame([[g.age_a, g.pay_a, 'Hull', 'cook'],"
    " [g.age_b, g.pay_b, g.town, g.job], [g.age_low, g.pay_low, '', ''],"
    " [g.age_high, g.pay_high, '', '']]))[0, 1]",
    "pruning_strength": "np.roots(np.subtract([g.leaves, g.branch], [1, g.single]))[0]",
    "scaffold_fidelity": "1 - (100 - g.real_passed) * (100 - g.decoy_agrees) / 100**2",
    "leaf_probability": "a, b = g.star\nt = g.left if a < g.root else g.right\n"
    "g.is_square[((g.x1 - g.root) * (a - g.root) > 0) & ((g.x2 - t) * (b - t) > 0)].mean()",
    "point_kinds": "d = DBSCAN(g.eps, min_samples=g.m).fit(np.c_[g.x1, g.x2])\n"
    "core, noise = len(d.core_sample_indices_), sum(d.labels_ == -1)\n"
    "[core, len(g.x1) - core - noise, noise]",
    "chosen_depth": "[[depth, error]] = [[k + 1, 100 - v] for k, v in enumerate(g.validation)"
    " if v == max(g.validation)]\n[depth, error]",
    "steepest_ratio": "lk.omega_hat(lambda z: g.g[g.rows == z[0]], [g.x], g.rows[:, None], g.eps)"
    ".value",
}


def cell(name):
    *steps, last = ORACLES[name].split("\n")
    return "\n".join([OPENING, *steps, f"{name} = {last}"])


@pytest.mark.parametrize("name", ORACLES)
def test_every_draw_has_the_right_answer_and_tells_its_mistakes_apart(name):
    [question] = (one for one in read_practice(ROOT / "exercises", STEM) if one.name == name)
    answers = []
    for draw in range(len(question.variants)):
        variant = question.variant(None, draw)
        exec(cell(name), names := {"given": decode(variant.numbers)})
        answers.append(plain(names[name]))
        if question.kind == "value":
            answers[-1] = np.round(answers[-1], 3).tolist()
            for message, wrong in zip(variant.mistakes, variant.cases[0].mistaken, strict=True):
                assert judge(variant, [wrong]).mistake == message
        assert judge(variant, [Outcome("value", answers[-1])]).status == "passed", variant.text
        assert "np." not in variant.text
    assert max(map(answers.count, answers)) < len(answers) / 3  # a guess does not pay


@pytest.mark.slow
def test_as_an_exam_it_leaks_nothing_and_each_student_has_numbers_of_their_own(tmp_path):
    sheet = solution(STEM)
    blank = build(sheet.path, tmp_path / "exam", exam=True)
    handed = "".join(path.read_text(encoding="utf-8") for path in blank.parent.rglob("*.*"))
    declared = [one.question for one in sheet.declarations]
    secrets = [text for one in declared for text in (*one.hints, *one.mistakes, *one.rubric)]
    worked = "\n".join(
        part for one in worked_answers(sheet.notebook).values() for part in one.values()
    )
    secrets += [f"def {name}" for name in ORACLES] + re.findall(r"[A-Za-z ,]{45,}", worked)
    assert [secret for secret in secrets if secret in handed] == []
    drawn = [one for one in read_practice(blank.parent, STEM) if one.is_drawn]
    cases = [case for one in drawn for own in one.own_variants for case in own["cases"]]
    assert {(case.expected, *case.mistaken) for case in cases} == {(None,)}
    assert [one.name for one in drawn] == [*ORACLES] and sum(bool(q.figure) for q in drawn) == 4

    adas = {}  # as she would type them
    for question in drawn:
        exec(cell(question.name), names := {"given": decode(question.variant("ada").numbers)})
        adas[f"{question.name} ="] = f"{question.name} = {plain(names[question.name])}"
    work = {"ada": adas, "bob": {f"{name} =": cell(name) for name in ORACLES}, "cat": adas}
    files = {
        f"{login}.ipynb": answered(blank, answers | {"login =": f"login = {login!r}"})
        for login, answers in work.items()
    }
    grade(STEM, write(tmp_path / "in", files), tmp_path / "out")
    marks = rows(tmp_path / "out/grades.csv")
    earned = {login: sum(float(row[name]) for name in ORACLES) for login, row in marks.items()}
    assert earned["ada"] == earned["bob"] == 28 and earned["cat"] <= 4  # who copied from Ada
