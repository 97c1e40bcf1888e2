"""From marks made by hand to grades: the log, merging, conflicts and changed answers."""

import csv
import json
import re
import shutil
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from gradekit.errors import SheetError
from gradekit.grading import gradescope
from gradekit.grading.automatic.copied_work import Copies
from gradekit.grading.manual.log import Log
from gradekit.grading.manual.page_data import PageData
from gradekit.grading.manual.tasks import Mark
from lecturekit.cli import main
from tests.gradekit.grading.essays import (
    AS_TEXT,
    LECTUREKIT,
    figure,
    with_code_as_text,
    work,
    write_class,
    write_solution,
)

GRADE = ["grade", "essay.ipynb", "in", "--out", "out", "--gradebook", "canvas.csv", "--unconfined"]
SMALL, VARIANCE = "Small leaves", "Names the variance"
NEEDS_A_FILE = {"return 2 * x": "return x * int(open('two.txt').read())"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("by_hand")
    solution = write_solution(folder)
    students = {
        "ann": work(solution, "Few rows in a leaf, $n=1$.", drawn=True),
        "bob": work(solution, "It is too deep.", {'"a"': '"b"'}),
        "cat": work(solution),
        "dan": work(solution, changes=NEEDS_A_FILE),
        "eve": "{",
    }
    assert main(["grade", str(solution), *write_class(folder, students), "--unconfined"]) == 0
    return folder


@pytest.fixture(autouse=True)
def copy(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "copy"))


def regrade():
    assert main(GRADE) == 0
    return {row["student"]: (row["status"], row["score"]) for row in table("grades.csv")}


def table(name):
    return [*csv.DictReader(Path("out", name).read_text("utf-8-sig").splitlines())]


def scores(name="upload.csv"):
    rows = (row for row in table(name) if row["ID"] and row["essay (7)"])
    return {row["Student"]: float(row["essay (7)"]) for row in rows}


def look(student, question="overfit", folder="out", by="amy"):
    board = PageData(Path(folder), Log(Path(folder), by))
    page = board.overview(question, names=True)
    return board, page, next(row for row in page["rows"] if row["student"] == student)


def mark(student, question="overfit", folder="out", by="amy", **fields):
    board, _, row = look(student, question, folder, by)
    seen = board.answer(row["id"], False, False)["seen"]
    known = [version["id"] for version in row["versions"]]
    board.save_mark(row["id"], Mark(seen, **{"done": True} | fields), known)


def reprice(points, folder="out", by="amy"):
    board, page, row = look("ann", "overfit", folder, by)
    board.save_points(row["id"], 0, points, [one["id"] for one in page["rubric"][0]["entries"]])


def test_a_student_has_no_total_until_every_answer_is_marked():
    assert scores() == scores("gradebook.csv") == {"Cat": 4}
    mark("ann", items=[SMALL, VARIANCE])
    mark("bob", items=[SMALL], done=False)
    grades = regrade()
    assert [grades[name] for name in ("ann", "bob", "cat")] == [
        ("graded", "7"),
        ("review", ""),
        ("graded", "4"),
    ]
    assert scores() == scores("gradebook.csv") == {"Ann": 7, "Cat": 4}


def test_an_items_points_change_for_everyone_and_deductions_count_down():
    mark("ann", items=[SMALL, VARIANCE])
    mark("bob", items=[SMALL])
    mark("bob", "prune", items=["Vague"])
    reprice(1.5)
    regrade()
    assert scores().items() >= {"Ann": 6.5, "Bob": 3 + 1.5 + 0.5}.items()


def test_an_override_wins_and_settles():
    mark("ann", items=[SMALL])
    Path("out/overrides.csv").write_text(
        "student,question,score,comment\nann,overfit,0.5,\nbob,,6,\n"
    )
    grades = regrade()
    assert (grades["ann"], grades["bob"]) == (("graded", "4.5"), ("graded", "6"))
    assert look("ann")[2]["state"] == look("bob")[2]["state"] == "overridden"


def test_a_changed_answer_or_rubric_is_questioned(graded):
    for student in "ann", "bob":
        mark(student, items=[SMALL])
    mark("dan", "double", score=2)
    Path("in/bob.ipynb").write_text(json.dumps(work(graded / "essay.ipynb")))
    again = work(graded / "essay.ipynb", changes={"return 2 * x": "return 0"})
    Path("in/dan.ipynb").write_text(json.dumps(again))
    grades = regrade()
    assert grades["ann"] == ("graded", "6") and grades["bob"] == grades["dan"] == ("review", "")
    assert look("bob")[2]["state"] == look("dan", "double")[2]["state"] == "changed"
    index = Path("out/by_hand/index.json")
    index.write_text(index.read_text().replace(SMALL, "Noise"))
    assert look("ann")[2]["state"] == "changed"


def test_a_possible_copy_is_settled_on_the_page_and_not_told_to_the_student(monkeypatch):
    monkeypatch.setattr(Copies, "flags", lambda _: [("cat", "It is also in: bob.")])
    assert regrade()["cat"] == ("review", "4")
    assert "bob" not in Path("out/feedback/cat.html").read_text("utf-8")
    board, _, row = look("cat", "")
    assert board.answer(row["id"], True, False)["notes"] == ["It is also in: bob."]
    mark("cat", "")
    assert regrade()["cat"] == ("graded", "4")


def test_copies_merge_and_a_conflict_waits_for_a_person(capsys):
    mark("cat", score=1)
    shutil.copytree("out", "other")
    for folder, by, item in ("out", "amy", SMALL), ("other", "ben", VARIANCE):
        mark("ann", folder=folder, by=by, items=[item])
        mark("bob", folder=folder, by=by, items=[SMALL])
    mark("cat", folder="other", by="ben", score=2)  # having seen the first
    for new in 3, 0:
        assert main(["mark", "out", "--merge", "other"]) == 0
        assert re.search(f"other: {new}. Conflicts.*: 1", capsys.readouterr().out)
    assert regrade()["ann"] == ("review", "") and scores() == {"Bob": 5, "Cat": 6}
    versions = {(one["by"], one["score"]) for one in look("ann")[2]["versions"]}
    assert versions == {("amy", 2), ("ben", 1)}
    mark("ann", items=[VARIANCE])
    main(["mark", "out", "--merge", "other"])
    assert regrade()["ann"] == ("graded", "5")


def test_conflicting_points_hold_back_those_who_have_the_item():
    mark("ann", items=[SMALL])
    mark("bob", items=[VARIANCE])
    shutil.copytree("out", "other")
    reprice(1)
    reprice(1.5, "other", "ben")
    main(["mark", "out", "--merge", "other"])
    grades = regrade()
    assert (grades["ann"], grades["bob"]) == (("review", ""), ("graded", "4"))
    reprice(1.5)
    assert regrade()["ann"] == ("graded", "5.5")


def test_a_torn_last_line_is_ignored_and_other_damage_is_named():
    mark("ann", items=[SMALL])
    [path] = Path("out/by_hand/logs").iterdir()
    line = path.read_text()
    path.write_text(line + line[:40])
    mark("bob", score=1)
    assert look("ann")[2]["score"] == 2 and look("bob")[2]["score"] == 1
    for text, why in (
        (f"{{\n{line}", "line 1 is damaged"),
        (line.replace(": 1,", ": 2,"), "Upgrade"),
    ):
        path.write_text(text)
        with pytest.raises(SheetError, match=why):
            look("ann")


def test_a_log_of_format_1_is_read():
    lines = [
        r'{"format": 1, "id": "1", "about": "[\"overfit\", \"Small leaves\", 2.0]", "value": 1.5, ',
        '"by": "amy", "at": "2026-01-05 10:00:00+00:00", "replaces": []}\n',
        r'{"format": 1, "id": "2", "about": "[\"overfit\", \"bob\"]", "value": {',
        '"seen": "0a599119af614107eb4a0228a03d9ce0", ',
        '"items": ["Small leaves"], "score": null, "comment": "", "done": true}, ',
        '"by": "amy", "at": "2026-01-05 10:00:01+00:00", "replaces": []}\n',
    ]
    Path("out/by_hand/logs").mkdir()
    Path("out/by_hand/logs/amy-1.jsonl").write_text("".join(lines))
    assert regrade()["bob"] == ("graded", "4.5")


def test_the_review_list_is_settled_on_the_page(graded):
    board, _, row = look("dan", "double")
    shown = board.answer(row["id"], False, False)
    assert "two.txt" in shown["cells"] and "<mark>def double" in shown["cells"]
    assert re.search(r"double\(\d+\)", shown["model"])
    mark("dan", "double", score=1.5, comment="Hand in your files.")
    for student, fields in ("eve", {}), ("eve", {"score": 9}):
        with pytest.raises(SheetError, match="score"):
            mark(student, "", **fields)
    mark("eve", "", score=3)
    grades = regrade()
    assert (grades["dan"], grades["eve"]) == (("graded", "3.5"), ("graded", "3"))
    assert "Hand in your files." in Path("out/feedback/dan.html").read_text("utf-8")


def listings(html):
    return "\n".join(pre.text for pre in BeautifulSoup(html, "html.parser")("pre"))


@pytest.mark.parametrize(
    "kind, code",
    [("markdown", AS_TEXT), ("raw", AS_TEXT), ("markdown", f"My *try*:\n```\n{AS_TEXT}\n```")],
    ids=["Markdown", "raw", "fenced"],
)
def test_code_in_a_text_cell_is_shown_as_typed(graded, kind, code):
    notebook = with_code_as_text(graded / "essay.ipynb", code, kind)
    Path("in/cat.ipynb").write_text(json.dumps(notebook))
    assert regrade()["cat"][0] == "review"
    board, _, row = look("cat", "double")
    for whole in False, True:
        assert code in listings(board.answer(row["id"], False, whole)["cells"])
    mark("cat", "double", score=1)
    for question in "overfit", "prune":  # the text cell might have been an answer to these
        mark("cat", question, score=0)
    assert regrade()["cat"] == ("graded", "3")
    assert code in listings(Path("out/feedback/cat.html").read_text("utf-8"))


def test_a_mark_on_code_in_a_text_cell_is_questioned_when_that_code_changes(graded):
    Path("in/cat.ipynb").write_text(json.dumps(with_code_as_text(graded / "essay.ipynb")))
    regrade()
    mark("cat", "double", score=2)
    other = with_code_as_text(graded / "essay.ipynb", "def double(x):\n    return 0")
    Path("in/cat.ipynb").write_text(json.dumps(other))
    regrade()
    assert look("cat", "double")[2]["state"] == "changed"


def test_attempts_that_differ_only_in_text_are_flagged_and_can_be_accepted(graded):
    Path("in/bob").mkdir()
    Path("in/bob.ipynb").unlink()
    for number, text in enumerate(["First try.", "Second try."]):
        Path(f"in/bob/{number}.ipynb").write_text(json.dumps(work(graded / "essay.ipynb", text)))
    regrade()
    mark("bob", "")
    mark("bob", items=[SMALL])
    assert regrade()["bob"] == ("review", "")  # the other file might answer `prune`
    mark("bob", "prune", score=0)
    assert regrade()["bob"] == ("graded", "6")


def test_marks_that_fit_no_submission_are_named(capsys):
    mark("ann", items=[SMALL])
    Path("in/ann.ipynb").unlink()
    regrade()
    assert "fit no submission: ann." in capsys.readouterr().out


def test_feedback_shows_the_students_own_work_and_no_solution():
    mark("ann", items=[SMALL], comment="<b>Name</b> the variance.")
    regrade()
    ann, bob = (Path(f"out/feedback/{name}.html").read_text("utf-8") for name in ("ann", "bob"))
    own = "return 2 * x", "leaves = 2**3", "<pre>8</pre>", "Few rows in a leaf", "<math", figure()
    assert all(part in ann for part in [*own, SMALL, "&lt;b&gt;Name"])
    ann = ann.replace(figure(), "")
    assert not any(part in ann for part in ["x + x + 0", "noise", "secret_figure", "amy", VARIANCE])
    assert "Which node is pure?" in bob and re.search(r"Your answer.*\(b\).*1, 4", bob)


def test_no_name_is_sent_unless_it_is_asked_for():
    board = PageData(Path("out"), Log(Path("out")))
    page = board.overview("overfit", names=False)
    sent = [page["rows"], *(board.answer(row["id"], False, True) for row in page["rows"])]
    assert not re.search(r"\b(ann|bob|cat|dan)\b", json.dumps(sent).replace(figure(), ""))
    order = [
        [row["student"] for row in look("ann", name)[1]["rows"]] for name in ("overfit", "prune")
    ]
    assert order[0] != order[1]


def test_a_folder_of_an_earlier_release_asks_for_grading(capsys):
    assert main(["mark", str(Path(__file__).parents[2] / "formats/1/marks")]) == 2
    assert "lecturekit grade" in capsys.readouterr().err


@pytest.mark.usefixtures("confinable")
def test_gradescope_counts_only_the_automatic_points(capsys):
    assert main(["gradescope", "essay.ipynb"]) == 0
    assert "points to 4" in capsys.readouterr().out
    shutil.unpack_archive("autograder.zip", "source")
    Path("submission").mkdir()
    shutil.copy("in/ann.ipynb", "submission")
    gradescope.run(Path.cwd())
    results = json.loads(Path("results/results.json").read_bytes())
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) == 4
    assert "`overfit` (3 points) is left to manual grading" in json.dumps(results)


def test_the_server_guards_its_writes_and_a_mark_survives_a_kill():
    board, _, row = look("ann")
    given = {"seen": board.answer(row["id"], False, False)["seen"], "score": 1, "done": True}
    asked = {"id": row["id"], "mark": given, "replaces": [], "question": None, "names": False}
    command = [LECTUREKIT, "mark", "out", "--no-browser", "--marker", "Zoë"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            host, path = re.search(
                r"http://(127.0.0.1:\d+)(\S+)", server.stdout.readline()
            ).groups()

            def status(path, method="POST", **headers):
                connection = HTTPConnection(host)
                headers = {"Origin": f"http://{host}"} | headers
                connection.request(method, path, json.dumps(asked), headers)
                return connection.getresponse().status

            assert status("/", "GET") == status("/wrong/mark") == 403
            assert status(path, "GET", Host="other.invalid") == 403
            assert status(f"{path}mark", Origin="http://other.invalid") == 403
            assert look("ann")[2]["state"] == "open"
            assert status(path, "GET") == status(f"{path}mark") == 200
        finally:
            server.kill()
    assert look("ann")[2]["versions"][0]["by"] == "Zoë" and regrade()["ann"] == ("graded", "5")
