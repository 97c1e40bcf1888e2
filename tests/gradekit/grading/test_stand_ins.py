"""One mistake costs once: later answers are marked with a correct earlier one."""

from dataclasses import replace

import pytest

from benchmarks.classroom import ANSWERS, FULL, Work, in_gini
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.grading.results.report import diagnoses
from tests.gradekit.grading.tiny import scores, total, write_sheet

WRONG = {"gini": "def gini(counts):\n    return 0.25"}


@pytest.mark.parametrize("gini", [WRONG["gini"], "def gini(c):\n    raise NotImplementedError", ""])
def test_later_functions_and_values_keep_their_points(marked, answer_key, gini):
    marks = marked(Work(answers={"gini": gini}))
    assert total(marks) == FULL - 3
    assert marks.stand_ins == {"split_cost": ["gini"], "best_length": ["gini"]}
    assert (
        "with a correct `gini` in place of yours" in diagnoses(marks, answer_key)["split_cost"].text
    )


def test_a_second_mistake_still_costs_and_is_named(marked):
    mean = "def split_cost(left, right):\n    return (gini(left) + gini(right)) / 2"
    marks = marked(Work(answers=WRONG | {"split_cost": mean}))
    assert (scores(marks)["split_cost"], scores(marks)["best_length"]) == (1, 2)
    assert "mean of their impurities" in marks.results[4].mistake
    assert marks.stand_ins["best_length"] == ["gini", "split_cost"]


def test_two_mistakes_that_cancel_keep_the_better_result(marked):
    purity = ANSWERS["gini"].replace("1 - (", "(")
    cost = ANSWERS["split_cost"].replace("return (", "return 1 - (")
    marks = marked(Work(answers={"gini": purity, "split_cost": cost}))
    assert total(marks) == FULL - 3 and marks.stand_ins == {}


def test_a_default_argument_and_a_helper_get_the_stand_in_too(marked):
    cost = (
        "class Child:\n"
        "    def cost(self, c, measure=gini): return sum(c) * measure(counts=list(c))\n"
        "def split_cost(left, right):\n"
        "    return (Child().cost(left) + Child().cost(right)) / sum(left + right)"
    )
    assert total(marked(Work(answers=WRONG | {"split_cost": cost}))) == FULL - 3


def test_a_stand_in_never_answers_its_own_question(marked):
    assert scores(marked(in_gini("return gini(counts)")))["gini"] == 0


@pytest.mark.parametrize(
    "request_",
    [
        "{'do': 'apply', 'target': 'split_cost', 'inputs': encode(((left, right), {}))}",
        "{'do': 'apply', 'target': 'gini', 'inputs': {'function': '1', 'constants': {'dict': []}}}",
        "{'do': 'call', 'name': 'split_cost', 'args': encode([left, right]), 'forbid': []}",
    ],
)
def test_the_reference_takes_nothing_but_data_for_a_stand_in(marked, request_):
    cost = (
        "from gradekit.sheets.inputs import encode\ndef split_cost(left, right):\n"
        "    import gc\n"
        "    [remote] = [o for o in gc.get_objects() if type(o).__name__ == 'StandIns']\n"
        f"    return remote._ask({request_})['value']"
    )
    split_cost = marked(Work(answers=WRONG | {"split_cost": cost})).results[4]
    assert split_cost.score == 0 and "disturbed the grader's messages" in split_cost.message


SHEET = [
    "import numpy as np, pandas as pd\nfrom lecturekit.sheets import Function, Sheet\n"
    'sheet = Sheet("sums")',
    """def describe(model, table, tree, rounds=1):
    ### BEGIN SOLUTION
    for _ in range(rounds):
        pass
    return {"y": model(table["x"].to_numpy()) + tree["left"]["value"], "seen": {1, 2}}
    ### END SOLUTION""",
    """def case(rng, size):
    table = pd.DataFrame({"x": rng.normal(size=size), "word": ["a"] * size})
    return Function("lambda x: w * x", w=rng.normal()), table, {"left": {"value": size}}
sheet.code("describe", points=1, cases={"all": case})""",
    """def top(model, table, tree):
    ### BEGIN SOLUTION
    return describe(model, table, tree)["y"].max()
    ### END SOLUTION""",
    'sheet.code("top", points=1, cases={"all": case})',
]


@pytest.fixture(scope="module")
def rich_exam(tmp_path_factory):
    return make_key(write_sheet(tmp_path_factory.mktemp("rich"), SHEET), 1, Limits())


def with_top(body):
    cells = ["def describe(*args): return 0", f"def top(model, table, tree):\n    return {body}"]
    return {"cells": [{"source": cell} for cell in cells]}


@pytest.mark.parametrize(
    "body",
    [
        "describe(model, table, tree)['y'].max()",
        "describe(lambda x: 2 * model(x) - model(x), tree=tree, table=table)['y'].max()",
        "max(describe(model, table, tree)['y']) "
        "+ len(describe(model, table, tree)['seen'] - {1, 2})",
    ],
)
def test_models_tables_trees_and_sets_travel(marked, rich_exam, body):
    assert scores(marked(with_top(body), rich_exam)) == {"describe": 0, "top": 1}


def test_the_reference_is_under_the_time_limit(marked, rich_exam):
    hurried = replace(rich_exam, limits=Limits(call=0.1))
    marks = marked(with_top("describe(model, table, tree, 10**12)"), hurried)
    assert "did not finish" in marks.results[1].message


def test_the_references_errors_tell_nothing_of_its_code(marked, rich_exam):
    raised = marked(with_top("describe(model, table, {})"), rich_exam).results[1]
    assert raised.message.splitlines()[0] == "Your code stopped with the error KeyError."
    assert "left" not in raised.evidence["Error"]


def test_answers_that_need_the_same_stand_ins_share_one_run(marked, workers, monkeypatch):
    started, start = [], workers.start
    monkeypatch.setattr(workers, "start", lambda files: started.append(1) or start(files))
    assert len(marked(Work(answers=WRONG)).stand_ins) == 2
    assert len(started) == 3  # the notebook as it is, the solution, and one retry
