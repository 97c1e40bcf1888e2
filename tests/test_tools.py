"""The choice of frames, and the site's quizzes."""

import json
from collections import Counter

import ipywidgets as w
import pytest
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


def large_widget():
    return described(a=w.IntSlider(37), b=w.IntSlider(5), c=w.IntSlider(0), box=w.Checkbox())


def test_in_a_large_widget_every_control_can_move_alone_from_every_state():
    chosen = states.choose(large_widget())
    assert len(chosen) <= states.USUAL and (37, 5, 0, 0) in chosen
    for k in range(4):
        others = Counter(state[:k] + state[k + 1 :] for state in chosen)
        assert min(others.values()) >= 2
    for k in range(3):
        assert {0, 100} <= {state[k] for state in chosen}


def test_the_stops_that_the_text_names_get_frames():
    numbers = states.numbers_in("Set a to 11, b to 12 and c to 13.")
    assert (11, 12, 13, 1) not in states.choose(large_widget())
    assert (11, 12, 13, 1) in states.choose(large_widget(), numbers)
    assert len(states.choose(large_widget(), tuple(range(100)))) <= states.USUAL + states.NAMED


def test_a_formula_names_the_same_stop_as_a_label():
    assert states.numbers_in("x₁ ≤ −2.50") == states.numbers_in(r"$x_1 \le -2.5$.") == (1, -2.5)


def only_widget(folder, *cells):
    (folder / "notebooks").mkdir(exist_ok=True)
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    (widget,) = frames.widgets_in(folder / "notebooks/lecture.ipynb", cells).values()
    return widget


def test_the_text_about_a_widget_is_its_question_and_its_answer(tmp_path):
    texts = ["Earlier: 7", "1. As in lecture 03, try 8", "<details>It is 9</details>", "Later: 10"]
    cells = [*map(new_markdown_cell, texts)]
    widget = only_widget(tmp_path, *cells[:2], "widgets.depth_explorer()", *cells[2:])
    assert widget.numbers == (8, 9)


def test_a_frame_has_the_arguments_that_the_lecture_gives(tmp_path):
    code = [
        "from lecturekit import widgets",
        "X, y = [[0, 0], [1, 1], [2, 0], [3, 1]], list('aabb')",
        "widgets.depth_explorer(X, y)",
    ]
    widget = only_widget(tmp_path, *code)
    frames.render(widget)
    first = json.loads(widget.index.read_bytes())["frames"][0]
    assert "2 leaves" in first["numbers"] and "4 of 4" in first["numbers"]
    assert (widget.folder / first["file"]).read_bytes()[8:12] == b"WEBP"
    assert only_widget(tmp_path, "changed = 1", *code).folder != widget.folder


def test_frames_are_drawn_again_when_the_lectures_table_changes(tmp_path):
    code = ["X = read_table('own.csv')", "widgets.depth_explorer(X, 'kind')"]
    before = only_widget(tmp_path, *code).folder
    (tmp_path / "notebooks/own.csv").write_text("a,kind")
    assert only_widget(tmp_path, *code).folder != before


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("widgets.depth_explorer(X)", "raises NameError"),
        ("a = widgets.depth_explorer()", "last line"),
    ],
)
def test_a_widget_that_cannot_be_drawn_names_its_lecture(tmp_path, code, message):
    with pytest.raises(SystemExit, match=f"lecture.ipynb: depth_explorer .*{message}"):
        frames.run(only_widget(tmp_path, "from lecturekit import widgets", code))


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
