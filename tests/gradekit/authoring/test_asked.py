"""Which corrections make a question another question."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from gradekit.sheets.questions import Question
from gradekit.versions import asked, lines


def sheet(given="", text="", blank="answer = ..."):
    return [
        new_code_cell(given),
        new_markdown_cell(f"## Question\n\nUse `make`. {text}"),
        new_code_cell(blank),
        new_code_cell('sheet.check("answer")'),
    ]


def rests_on(cells, kind="value"):
    return asked(cells, [Question("answer", kind, 1)])["answer"]


@pytest.mark.parametrize("kind", ["value", "code", "quiz"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def make(n=3): return n", "def make(n=4): return n"),
        ("x = makers[0](4)", "x = makers[0](5)"),
        ("x = [f, g][0](4)", "x = [f, g][0](5)"),
        ("from math import floor as make", "from math import ceil as make"),
        ("import math as m", "import cmath as m"),
        ("class Make(list): pass", "class Make(set): pass"),
        ("given = [1, 2]", "given = [1, 3]"),
        ("for x in xs:\n    a += x\n    a *= 2", "for x in xs:\n    a += x\na *= 2"),
        ("xs.sort()", "# xs.sort()"),
    ],
)
def test_any_change_of_given_code_counts(before, after, kind):
    assert rests_on(sheet(before), kind) != rests_on(sheet(after), kind)
    assert set(rests_on(sheet(before), kind)) <= set(lines(cell.source for cell in sheet(before)))


def test_a_change_of_a_functions_signature_counts():
    before, after = (f"def answer(n={n}):\n    raise NotImplementedError" for n in (3, 4))
    assert rests_on(sheet(blank=before), "code") != rests_on(sheet(blank=after), "code")


@pytest.mark.parametrize("text", ["`makers[0]({})`", "$[a]({})$", "![A tree](tree{}.png)"])
def test_code_formulas_and_pictures_in_the_text_count(text):
    assert rests_on(sheet(text=text.format(4))) != rests_on(sheet(text=text.format(5)))


def test_a_link_that_became_words_does_not_count():
    assert rests_on(sheet(text="See [this](a.ipynb).")) == rests_on(sheet(text="See this."))
