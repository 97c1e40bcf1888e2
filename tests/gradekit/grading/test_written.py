"""Written answers are found whatever became of the notebook, and are shown harmlessly."""

import base64
import json
import re

import pytest
from bs4 import BeautifulSoup

from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.grading.manual import rendering
from gradekit.grading.manual.log import Log
from gradekit.grading.manual.page_data import PageData
from gradekit.grading.manual.rendering import as_html, bounded
from gradekit.grading.manual.written_answers import written_answers
from gradekit.grading.results.grades import Marks
from gradekit.grading.submissions.documents import Cell, read_cell, read_document
from gradekit.sheets.answer_boxes import BOX, PLACEHOLDER
from gradekit.sheets.exam_form import EXAM_NOTICE
from gradekit.sheets.judging import Result
from tests.gradekit.grading.essays import AS_TEXT, figure, work, write_solution
from tests.gradekit.grading.scripted import run_nothing
from tests.gradekit.grading.tiny import grade, write

TEXT = "Few rows in a leaf."
LINE = BOX.format(name="overfit")


@pytest.fixture(scope="module")
def essay(tmp_path_factory):
    return make_key(write_solution(tmp_path_factory.mktemp("essay")), 7, Limits())


def found(essay, notebook, name="a.ipynb"):
    content = notebook if isinstance(notebook, str) else json.dumps(notebook)
    return written_answers(read_document(name, content.encode()), essay)


def texts(answer):
    return [cell.text.strip() for cell in answer.cells if cell.text.strip()]


def markdown(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def test_an_answer_needs_no_metadata(essay):
    answers = found(essay, work(essay.path, TEXT, drawn=True))
    assert texts(answers["overfit"])[0] == TEXT and not answers["overfit"].notes
    assert [*answers["overfit"].cells[1].pictures.values()] == [figure()]
    assert not answers["overfit"].is_untouched and answers["prune"].is_untouched


@pytest.mark.parametrize("at", [0, 8, 9, 10, 11, 14])
def test_an_answer_in_a_new_cell_is_seen_wherever_it_is(essay, at):
    notebook = work(essay.path)
    notebook["cells"].insert(at, markdown(TEXT))
    answer = found(essay, notebook)["overfit"]
    assert texts(answer) == [TEXT] and not answer.is_untouched
    assert bool(answer.notes) == (at not in (9, 10, 11))


@pytest.mark.parametrize(
    "changes",
    [
        {"Draw the scores.": f"Draw the scores. {TEXT}"},
        {"# Your code here": f"# {TEXT}"},
        {LINE: f"{LINE}\n<!-- {TEXT} -->"},
        {LINE: LINE.replace("-->", f"{TEXT} -->")},
    ],
    ids=["above the line", "as a code comment", "as an HTML comment", "in the box's own comment"],
)
def test_an_answer_beside_the_box_is_seen(essay, changes):
    answer = found(essay, work(essay.path, changes=changes))["overfit"]
    assert TEXT in BeautifulSoup(as_html(answer.cells), "html.parser").text
    assert not answer.is_untouched


@pytest.mark.parametrize(
    "gone", [[LINE], [LINE, "Why does"], ['sheet.check("overfit")'], [LINE, "Why", "sheet.check"]]
)
def test_the_marker_is_told_if_the_box_is_damaged(essay, gone):
    answer = found(essay, work(essay.path, TEXT, dict.fromkeys(gone, "")))["overfit"]
    assert TEXT in "".join(texts(answer)) and answer.notes


def test_a_deleted_box_is_not_an_untouched_one(essay):
    notebook = work(essay.path)
    del notebook["cells"][8]
    assert not found(essay, notebook)["overfit"].is_untouched


@pytest.mark.parametrize(
    "code, text",
    [("# In[1]:\n\n{}", lambda s: re.sub(r"(?m)^", "# ", s)), ("{}", '"""{}"""'.format)],
    ids=["nbconvert", "Colab"],
)
def test_an_export_gives_its_markdown_back(essay, code, text):
    cells = work(essay.path, f"{TEXT}\n\n- $x^2$")["cells"]
    parts = [(code.format if c["cell_type"] == "code" else text)(c["source"]) for c in cells]
    answers = found(essay, "\n\n".join(parts), "a.py")
    assert texts(answers["overfit"])[0] == f"{TEXT}\n\n- $x^2$"
    assert "code alone" in answers["overfit"].notes[-1] and not answers["prune"].is_untouched


LINKED = {
    "Draw the scores.": "See ![the tree](img/tree.png), [lecture 4](../notebooks/04.ipynb#Depth).",
    "Which node": "![](img/nodes.png) Which [node](../docs/glossary.md)",
}
AS_WORDS = {
    "![the tree](img/tree.png)": "the tree",
    "[lecture 4](../notebooks/04.ipynb#Depth)": "lecture 4",
    "![](img/nodes.png)": "",
    "[node](../docs/glossary.md)": "node",
}


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    (folder / "img").mkdir()
    for name in "tree.png", "nodes.png":
        (folder / "img" / name).write_bytes(base64.b64decode(figure()))
    return make_key(write_solution(folder, LINKED), 7, Limits())


@pytest.mark.parametrize("count", range(len(AS_WORDS) + 1))
def test_a_box_is_untouched_though_the_hand_out_has_links_as_words(linked, count):
    changes = dict([*AS_WORDS.items()][:count])
    answers = found(linked, work(linked.path, changes=changes))
    assert answers["overfit"].is_untouched and answers["prune"].is_untouched
    answer = found(linked, work(linked.path, TEXT, changes))["overfit"]
    assert texts(answer) == [TEXT] and not answer.notes


@pytest.mark.parametrize("own", ["![](attachment:image.png)", "![](my_tree.png)"])
def test_a_students_own_picture_beside_the_placeholder_is_an_answer(linked, own):
    answer = found(linked, work(linked.path, f"{PLACEHOLDER}{own}", AS_WORDS))["overfit"]
    assert texts(answer) == [own] and not answer.is_untouched


def test_pictures_from_files_are_shown_to_the_marker_and_the_student(linked, tmp_path, monkeypatch):
    run_nothing(
        monkeypatch, lambda *_: Marks([Result(*one, "blank") for one in linked.points.items()])
    )
    notebook = json.dumps(work(linked.path, "![](img/my%20own.png)"))
    own = b"GIF89a, the student's"
    write(tmp_path, {"in/ada/essay.ipynb": notebook, "in/ada/img/my own.png": own})
    grade(linked.path, tmp_path / "in", tmp_path / "out", "--unconfined")
    page = PageData(tmp_path / "out", Log(tmp_path / "out"))
    [row] = page.overview("overfit", names=False)["rows"]
    answer = page.answer(row["id"], names=False, whole=False)
    assert figure() in answer["prompt"] and base64.b64encode(own).decode() in answer["cells"]
    assert "cannot be shown" not in answer["prompt"] + answer["cells"]
    assert figure() in (tmp_path / "out/feedback/ada.html").read_text()


def test_a_box_with_the_first_wording_is_untouched(essay):
    first = "*Double-click here, and write your answer.*"
    answers = found(essay, work(essay.path, changes={PLACEHOLDER: first}))
    assert answers["overfit"].is_untouched and answers["prune"].is_untouched


def test_an_exams_notice_is_not_taken_for_an_answer(essay):
    notebook = work(essay.path)
    notebook["cells"].insert(0, markdown(EXAM_NOTICE))
    assert found(essay, notebook)["overfit"].is_untouched


def shown(source, **more):
    return BeautifulSoup(as_html(bounded([read_cell(markdown(source, **more))])), "html.parser")


@pytest.mark.parametrize(
    "source", ["![](attachment:my%20a.png)", '<img src="attachment:my a.png">', "![](PASTED)"]
)
def test_a_pasted_picture_is_shown_once(source):
    address = f"data:image/png;base64,{figure()}"
    page = shown(
        source.replace("PASTED", address), attachments={"my a.png": {"image/png": figure()}}
    )
    assert [image["src"] for image in page("img")] == [address]


def test_a_function_in_a_written_answer_keeps_its_characters():
    assert AS_TEXT in shown(AS_TEXT).pre.text
    fenced = shown(f"n = 5, so $x$:\n```\n{AS_TEXT}\n```")
    assert AS_TEXT in fenced.pre.text and fenced.math


def test_maths_is_typeset_or_stays_as_typed():
    page = shown(r"$\frac{a}{b} < \alpha$ and $x^$ and $\newcommand{\a}{\a\a}\a$")
    assert page.math.get_text() == "ab<α" and page.mfrac
    assert [code.text for code in page("code")] == ["x^", r"\newcommand{\a}{\a\a}\a"]


HOSTILE = [
    "<script>alert(1)</script> <iframe src=x></iframe> <style>*{}</style>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1)) <http://outside.invalid> [b][r]\n\n[r]: http://outside.invalid",
    "![a](http://outside.invalid/a.png) ![b](data:image/svg+xml;base64,PHN2Zz4=)",
    r"$\text{<script>alert(1)</script>}$ $\text{&lt;img src=x onerror=alert(1)&gt;}$",
    r'$\href{javascript:alert(1)}{a}$ $\style{color:red}{a}$ $\class{a}{b}$ $" onclick="a$',
    '$$a$$ ("><script>)\n\n```"><script>\na\n```',
    r"\begin{align}\text{</math><img src=x>}\end{align}",
]


@pytest.mark.parametrize("source", HOSTILE)
def test_hostile_markdown_stays_text(source):
    for tag in shown(source)(True):
        assert tag.name in ("p", "pre", "code", "span") or re.fullmatch("m[a-z]+", tag.name)
        assert tag.name != "meta" and tag.attrs.keys() <= {"title", "class", *rendering.LAYOUT}


def test_hostile_outputs_stay_text():
    data = {"text/html": "<script>a</script>", "text/plain": "<b>plain</b>"}
    pictures = [{"image/svg+xml": "<svg onload=a>"}, {"image/png": 'iVBORw0KGgo" onerror="a'}]
    cell = {"source": "<i>", "outputs": [*({"data": one} for one in [data, *pictures]), 7]}
    page = BeautifulSoup(as_html([read_cell(cell)]), "html.parser")
    assert {tag.name for tag in page(True)} == {"pre", "mark", "img"}
    assert page.img.attrs.keys() == {"alt", "src"} and "<b>plain</b>" in page.text


@pytest.mark.parametrize("attachments", [["abc"], 7, {"a": 7}, {"a": {"image/png": 7}}])
def test_damaged_attachments_lose_no_text(attachments):
    assert TEXT in shown(f"{TEXT} ![](attachment:a)", attachments=attachments).text


def test_a_cell_that_would_take_minutes_to_render_stays_plain():
    assert shown("$$a\n\n" * 20_000).pre.text.count("$$a") == 20_000


def test_what_is_too_large_is_cut_and_the_marker_is_told():
    large = Cell(1, True, "a" * 10**6, {"a": "b" * 17_000_000}, "c" * 10**6)
    [kept, note] = bounded([large])
    assert len(repr(kept)) < 110_000 and rendering.CUT in note.text
