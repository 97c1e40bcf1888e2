"""The choice of frames, and the site's quizzes."""

import json

import ipywidgets as w
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.feedback import options_as_markdown
from gradekit.sheets.questions import Case, Question
from tools import frames, quizzes, states


def described(**controls):
    return [states.describe(name, control) for name, control in controls.items()]


def test_a_small_widget_gets_every_state():
    controls = described(a=w.FloatSlider(0.3, min=0.1, max=0.7, step=0.1), b=w.Checkbox(True))
    assert [control.start for control in controls] == [2, 1]
    assert states.choose(controls) == [(a, b) for a in range(7) for b in range(2)]


def test_in_a_large_widget_each_control_reaches_every_stop():
    controls = described(
        a=w.IntSlider(37),
        b=w.IntSlider(5),
        c=w.Dropdown(options="xyz"),
        tool=w.Select(options="pq"),
    )
    chosen = set(states.choose(controls, [{"a": [11], "b": [12], "c": ["z"]}]))
    assert {(a, 5, 0, 0) for a in range(101)} | {(37, b, 0, 0) for b in range(101)} <= chosen
    assert {(11, 12, 2, 0), (100, 100, 1, 0)} <= chosen
    assert len(chosen) < 204 + states.COARSE and not any(state[3] for state in chosen)


def test_a_frame_has_the_arguments_that_the_lecture_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "OUT", tmp_path)
    code = [
        "from lecturekit import widgets",
        "X, y = [[0, 0], [1, 1], [2, 0], [3, 1]], list('aabb')",
        "widgets.depth_explorer(X, y)",
    ]
    (widget,) = frames.widgets_in([*map(new_code_cell, code)]).values()
    frames.render(widget)
    first = json.loads(widget.index.read_bytes())["frames"][0]
    assert first["numbers"] == "depth 1: 2 leaves, 4 of 4 rows correct"
    assert (widget.folder / first["file"]).read_bytes()[8:12] == b"WEBP"
    assert frames.Widget(widget.name, ("changed", *code[1:])).folder != widget.folder


def quiz_sheet(**fields):
    options = {"a": "<b>one</b>", "b": "two", "c": "three"}
    case = Case("answer", None, "ac", [Outcome("value", "b")])
    quiz = Question("odd", "quiz", 1, options=options, cases=[case], several=True, **fields)
    cells = [new_markdown_cell("Which?" + options_as_markdown(quiz))]
    cells += [new_code_cell("odd = ...  # type"), new_code_cell('sheet.check("odd")')]
    return quizzes.with_forms(new_notebook(cells=cells), [quiz]).cells


def test_a_quiz_with_several_right_options_wants_them_all():
    question, check = quiz_sheet(mistakes=["Two is even."])
    form = BeautifulSoup(check.outputs[0].data["text/html"], "html.parser").form
    verdicts = json.loads(form["data-verdicts"])
    assert [answer for answer, verdict in verdicts.items() if "✓" in verdict] == ["ac"]
    assert "Two is even." in verdicts["ab"] and len(verdicts) == 7
    assert question.source == "Which?" and "<b>one</b>" in form.label.text


def test_a_sealed_quiz_gets_no_form():
    question, _answer, check = quiz_sheet(sealed=True)
    assert "**(b)** two" in question.source and check.outputs == []
