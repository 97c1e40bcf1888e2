"""The policy that the notebook, `lecturekit check` and the grader share."""

import ast

import pytest

from gradekit.sheets.call_answer import Outcome, attempt
from gradekit.sheets.dependencies import steps_of
from gradekit.sheets.questions import Case, Question
from gradekit.sheets.run_cases import names_used, try_cases

QUESTION = Question("f", "code", 1, cases=[Case(g, [i], 0, []) for i, g in enumerate("ababab")])


def test_a_timeout_ends_its_group_and_hurries_the_others():
    allowed = {}

    def call(case, seconds):
        allowed[case.args[0]] = seconds
        return (Outcome("limit", "slow"), seconds) if case.args == [2] else (Outcome("value"), 0.2)

    kinds = [outcome.kind for outcome in try_cases(QUESTION, call, 5)]
    assert kinds == ["value", "value", "limit", "value", "limit", "value"]
    assert allowed == {0: 5, 1: 5, 2: 5, 3: 2, 5: 2}


def test_a_question_has_a_limit_as_a_whole():
    outcomes = try_cases(QUESTION, lambda case, seconds: (Outcome("value"), 25), 5)
    assert [outcome.kind for outcome in outcomes] == ["value"] * 3 + ["limit"] * 3


@pytest.mark.parametrize(
    ("code", "uses_gini"),
    [
        ("answer = gini(1)", True),
        ("def cost(): return gini(1)\nanswer = cost()", True),
        ("def answer(): return cost()\ndef cost(): return gini(1)", True),
        ("def answer(gini=gini): return gini(1)", True),
        ("answer = []\nfor t in [1]: answer.append(gini(t))", True),
        ("import heapq\nh = []\nheapq.heappush(h, gini(1))\nanswer = h[0]", True),
        ("d = {}\ndef note(): d[1] = gini(1)\nx = [note() for _ in 'a']\nanswer = d[1]", True),
        ("def go():\n    global answer\n    answer = gini(1)\ngo()", True),
        ("x = gini(1)\nanswer = x\nx = 2", True),
        ("answer = gini(1)\nanswer += 1", True),
        ("other = gini\ndef answer(): return other(1)", True),
        ("def mine(c): return 0\ngini = mine\nanswer = mine(1)", True),
        ("answer = gini(1)\nanswer = 0.5", False),
        ("x = 2\nanswer = x\nx = gini(1)", False),
        ("def answer(): return gini(1)\ndef answer(): return 1", False),
        ("x = [1]\nprint(x, gini(x))\nanswer = x[0]", False),
        ("p = gini(1)\nanswer = [p for p in [1]]", False),
    ],
)
def test_what_an_answer_builds_on(code, uses_gini):
    code, namespace = f"def gini(c): return 0\n{code}", {}
    exec(code, namespace)
    used = names_used(namespace, "answer", steps_of(ast.parse(code).body))
    assert ("gini" in used) == uses_gini


def test_an_error_in_a_comprehension_is_placed_in_the_function():
    namespace = {}
    exec("def shares(counts):\n    return [1 / c for c in counts]", namespace)
    assert "in shares, line 2" in attempt(namespace, "shares", [[0]]).detail
