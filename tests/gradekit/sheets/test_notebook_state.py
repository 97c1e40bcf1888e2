"""Checking an answer leaves the notebook as it was."""

import pytest

from gradekit.sheets.questions import Case, Question
from gradekit.sheets.run_cases import try_here

FUNCTION = Question("f", "code", 1, cases=[Case("any", [], 0, [])] * 2)
SEEDS = "import random, numpy as np\nrandom.seed(1)\nnp.random.seed(1)\n"


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return random.random() + np.random.rand()",
        "rng = np.random.default_rng(1)\ndef f(): return rng.random()",
        "def f(rng=np.random.default_rng(1)): return rng.random()",
        "def make(rng): return lambda: rng.random()\nf = make(np.random.default_rng(1))",
        "n = 0\ndef f():\n    global n\n    n += 1\n    return n",
        "seen = []\nhelpers = [lambda: seen.append(1)]\ndef f(): return helpers[0]() or len(seen)",
        "xs = [1, 2, 3]\nclass A:\n    def pop(self): return xs.pop()\ndef f(): return A().pop()",
    ],
)
def test_a_function_gives_the_same_result_after_its_check(code):
    checked, unchecked = {"__name__": "__main__"}, {"__name__": "__main__"}
    exec(SEEDS + code, checked)
    first, second = try_here(FUNCTION, checked)
    after = checked["f"]()
    exec(SEEDS + code, unchecked)
    assert first.value == after == unchecked["f"]() != second.value


@pytest.mark.parametrize("code", ["(x for x in [1, 2])", "map(abs, [1, 2])"])
def test_an_answer_that_can_be_read_once_is_still_there(code):
    question, namespace = (
        Question("a", "value", 1, cases=[Case("", None, 0, [])]),
        {"a": eval(code)},
    )
    assert [try_here(question, namespace)[0].value for _ in range(2)] == [[1, 2], [1, 2]]
    assert [*namespace["a"]] == [1, 2]
