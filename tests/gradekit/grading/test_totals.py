"""`lecturekit term` on generated classes."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from gradekit.grading.manual.log import Log
from gradekit.grading.term.command import total_up
from tests.gradekit.grading.gradebooks import canvas, folder, moodle
from tests.gradekit.grading.scripted import work, worksheet
from tests.gradekit.grading.tiny import CELLS, write, write_sheet

WEEKS = ["w1", "w2", "w3"]
ZERO = work(0, 0, 0)


def term(course, *options, code=0):
    weeks = filter(lambda week: Path(week).exists(), WEEKS)
    return course.run("term", *weeks, "--out", "term.csv", *options, code=code)


def table(*columns):
    with open("term.csv", encoding="utf-8-sig", newline="") as file:
        return [" | ".join(row[name] for name in columns) for row in csv.DictReader(file)]


def exam(notebook, is_exam=True):
    stamp = {"metadata": {"lecturekit": {"sheet": "sums", "exam": is_exam}}}
    return json.dumps(json.loads(notebook) | stamp)


def as_format_1(*weeks):
    for path in (Path(week, "class.json") for week in weeks):
        record = json.loads(re.sub(r',\s*"grade": "[^"]*"', "", path.read_text()))
        parts = {name: record[name] for name in ("questions", "students")}
        path.write_text(json.dumps({"format": 1, **parts}))


def as_released(*weeks):
    for week in weeks:
        Path(week, "class.json").unlink()


@pytest.mark.parametrize("released", [[], ["w2"], WEEKS], ids=len)
def test_missing_excused_and_unsettled_stay_apart_from_a_zero(course, released):
    ada, bo, cy = "lindada_11_901_a.ipynb", "bergbo_12_902_a.ipynb", "itocy_13_903_a.ipynb"
    course.grade({ada: work(), bo: work(), cy: work(1)}, canvas(), out="w1")
    course.grade({ada: ZERO, bo: ZERO, cy: "{"}, canvas(cells=["", "EX", ""]), out="w2")
    course.grade({bo: work(0), cy: work(0, flags={"double": "Hm."})}, canvas(), out="w3")
    as_released(*released)
    assert "w2: to be settled, so with no total yet: Ito, Cy." in term(course)
    assert table("student", *WEEKS, "percent", "so_far", "missing", "excused", "unsettled") == [
        "Berg, Bo | 4 | excused | 2 | 75 |  | 0 | 1 | 0",
        "Ito, Cy | 3 | unsettled | unsettled |  | 75 | 0 | 0 | 2",
        "Lind, Ada | 4 | 0 | missing | 33.33 |  | 1 | 0 | 0",
    ]
    term(course, "--weights", "1,1,2")
    assert table("score", "max_score", "percent")[::2] == ["2 | 3 | 66.67", "1 | 4 | 25"]
    term(course, "--weights", "1,1,2", "--drop", "1")
    assert table("percent", "dropped") == ["100 | w3", " | ", "50 | w3"]


@pytest.mark.parametrize("released", [[], WEEKS], ids=len)
def test_moodles_namesakes_and_teams_go_by_their_emails(course, released):
    one, two, bo = "Jane Doe,j1@example.org", "Jane Doe,j2@example.org", "Bo Berg,b@example.org"
    files = {folder("Jane Doe_21"): work(), folder("Jane Doe_22"): work(1)}
    course.grade(files, worksheet(one, two, bo), out="w1")
    course.grade(files, worksheet(two, one, bo.replace("Berg", "Lind")), out="w2")
    book = worksheet(f"{one},Fir", f"{two},Elm", f"{bo},Fir", first=40)
    course.grade({folder("Fir_21"): work(0)}, book, out="w3")
    as_released(*released)
    term(course)
    assert table("id", *WEEKS) == [
        "b@example.org | missing | missing | 2",
        "j1@example.org | 4 | 3 | 2",
        "j2@example.org | 3 | 4 | missing",
    ]


@pytest.mark.parametrize("released", [[], WEEKS[:2]], ids=len)
def test_namesakes_with_no_ids_are_joined_only_by_you(course, released):
    first = {"Jane Doe_21": work(), "Jane Doe_22": ZERO, "Zoë Roy_23": work(), "Al Ho_24": ZERO}
    second = {"Jane Doe_21": work(1), "Zoë Roy_22": work(0), "Al Ho_23": ZERO}
    for week, files in ("w1", first), ("w2", second):
        course.grade({folder(label): files[label] for label in files}, out=week)
    as_released(*released)
    told = term(course)
    assert "Namesakes who cannot be told apart" in told
    assert table("w1", "w2", "percent") == [
        *("0 | 0 | ", "4 | unknown | ", "unknown | 3 | ", "0 | unknown | ", "4 | 2 | ")
    ]
    assert "fits 2 rows" in term(course, "--same", "Jane Doe_21", "Jane Doe_22", code=2)
    assert "both have work" in term(course, "--same", "w1/Jane Doe_21", "Jane Doe_22", code=2)
    term(course, "--same", "w2/Jane Doe_21", "Jane Doe_22")
    assert table("w1", "w2", "percent")[1:3] == ["4 | missing | 50", "0 | 3 | 37.5"]


def test_canvas_ids_outlast_a_name_and_keep_namesakes_apart(course):
    course.grade({"doejane_11_901_a.ipynb": work(), "royal_13_902_a.ipynb": work()}, out="w1")
    course.grade({"doejane_12_903_a.ipynb": work(), "hoal_13_904_a.ipynb": ZERO}, out="w2")
    course.grade({"Al Ho.ipynb": work(1)}, out="w3")
    term(course)
    assert table("id", *WEEKS) == [
        *("11 | 4 | missing | missing", "12 | missing | 4 | missing", "13 | 4 | 0 | 3")
    ]


def test_a_name_that_two_have_on_one_platform_joins_nobody_on_another(course):
    course.grade({"doejane_11_901_a.ipynb": work(), "doejane_12_902_a.ipynb": ZERO}, out="w1")
    for week in "w2", "w3":
        course.grade({folder("Jane Doe_21"): work()}, out=week)
    term(course)
    assert table("percent") == [""] * 4


def test_excuses_that_a_released_folder_cannot_show_are_not_passed_over(course):
    course.grade({"lindada_11_901_a.ipynb": work()}, canvas(), out="w1")
    as_released("w1")
    Path("w1/upload.csv").unlink()
    write(Path("w1"), {"gradebook.csv": canvas("Week 1 (7)", ["20", "EX", ""])})
    assert "Grade w1 again, with its --gradebook" in term(course, code=2)


STORED = pytest.mark.parametrize("stored", [lambda *weeks: None, as_format_1, as_released])


@STORED
def test_an_exam_is_dropped_only_on_request(course, stored):
    forged = exam(work())  # one student's metadata does not make a sheet an exam
    files = exam(work(), False), exam(work(1), False), exam(ZERO)
    for week, file in zip(WEEKS, files, strict=True):
        course.grade({"ada.ipynb": file, "bob.ipynb": file, "cy.ipynb": forged}, out=week)
    stored(*WEEKS)
    term(course, "--drop", "1")
    assert table("percent", "dropped")[0] == "50 | w2"
    total_up([*map(Path, WEEKS)], Path("term.csv"), None, 1, [], [Path("w1"), Path("w3")])
    assert table("percent", "dropped")[0] == "87.5 | w3"


def test_nothing_is_dropped_from_a_stored_folder_that_may_hold_an_exam(course):
    for week in WEEKS[:2]:
        course.grade({"ada.ipynb": exam(work())}, out=week)
    as_format_1("w2")
    shutil.rmtree("in-w2")
    term(course)
    assert "whether they hold one: w2." in term(course, "--drop", "1", code=2)


@STORED
def test_the_term_agrees_with_the_gradebook(course, stored):
    ada = "lindada_11_901_a.ipynb"
    course.grade({ada: work()}, canvas(cells=["2", "9", "0"], most="10"), out="w1")
    course.grade({ada: work(0)}, canvas(cells=["", "", "B+"], most="30"), out="w2")
    stored("w1", "w2")
    term(course)
    assert table("student", "w1", "w2", "score", "max_score") == [
        "Berg, Bo | 3.6 | missing | 9 | 40",
        "Ito, Cy | missing | unsettled |  | ",
        "Lind, Ada | 4 | 2 | 25 | 40",
    ]


def test_a_grade_that_is_locked_in_moodle_counts(course):
    course.grade({folder("Bo Berg_21"): work()}, moodle(("Bo Berg", "", "", "60", "No")), out="w1")
    term(course)
    assert table("percent") == ["60"]


def test_a_name_gives_a_total_only_if_a_class_list_shows_that_it_is_unique(course):
    for week in "w1", "w2":
        course.grade({folder("Jane Doe_21"): work()}, out=week)
    told = term(course)
    assert table("percent", "so_far") == [" | 100"] and "--gradebook or a --roster" in told
    course.grade({}, worksheet("Jane Doe"), out="w1")
    term(course)
    assert table("percent") == ["100"]


def test_nobody_gets_a_zero_while_unmatched_work_may_be_theirs(course):
    files = {"alind.ipynb": work(), "cito.ipynb": work(), "homework.ipynb": work(1)}
    course.grade(files, canvas(), out="w1")
    term(course)
    assert table("student", "w1", "percent")[0] == "Berg, Bo | unknown | "
    term(course, "--same", "homework", "Berg, Bo")
    assert "bberg | 75" in table("id", "percent")
    term(course, "--same", "homework")
    assert table("student", "w1", "percent")[0] == "Berg, Bo | missing | 0"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: write(Path("w1"), {"overrides.csv": "new"}), "overrides.csv has changed"),
        (lambda: Log(Path("w1"), "me").add('["double", "ada"]', {}, []), "made by hand after"),
    ],
    ids=range(2),
)
def test_a_folder_that_has_changed_since_grading_is_refused(course, change, cause):
    course.grade({"ada.ipynb": work()}, out="w1")
    change()
    assert cause in term(course, code=2) and not Path("term.csv").exists()


def test_a_sheet_that_canvas_did_not_assign_is_not_missing(course):
    course.grade({"lindada_11_901_a.ipynb": work()}, canvas(cells=["", "N/A", ""]), out="w1")
    term(course)
    assert table("w1", "percent") == ["excused | ", "missing | 0", "4 | 100"]


@pytest.mark.parametrize(
    ("name", "book"),
    [("anon_x7_901_a.ipynb", None), (folder("Fir_3"), None), ("teamash_12_901_a.ipynb", canvas())],
    ids=range(3),
)
def test_nobody_gets_a_zero_for_work_that_may_be_under_another_name(course, name, book):
    course.grade({"lindada_11_901_a.ipynb": work()}, canvas(), out="w1")
    course.grade({name: work()}, book, out="w2")
    term(course)
    assert "Lind, Ada |  | 100" in table("student", "percent", "so_far")


def test_the_page_names_weak_objectives_and_who_is_behind(course, tmp_path):
    aims = "**Objectives.** After this sheet you can:\n1. double <b>any</b> array"
    cells = [c.replace("points=2", "points=2, objective=1") for c in CELLS]
    cells = [c.replace('"total", points=1', '"total", points=1, objective=2') for c in cells]
    text = {"cell_type": "markdown", "metadata": {}, "source": aims}
    course.sheet = write_sheet(tmp_path / "course", [text, *cells])
    course.grade({"ada.ipynb": work(1), "=bob.ipynb": work(), "cy.ipynb": work()}, out="w1")
    for week in "w2", "w3":
        files = {"ada.ipynb": work(1), "=bob.ipynb": ZERO}
        course.grade(files, overrides="*,parity,0.5,", out=week)
    term(course)
    page = Path("term.html").read_text("utf-8")
    weak = page.partition("not mastered")[2].partition("<details>")[0]
    assert re.findall(r'<td>(w\d)</td><td class="name">([^<]*).*?>(\d+%)', weak) == [
        *((week, "double &lt;b&gt;any&lt;/b&gt; array", "25%") for week in ("w2", "w3")),
        *((week, "objective 2", "50%") for week in ("w2", "w3")),
    ]
    behind = page.partition("Falling behind")[2].partition("<h2>")[0]
    assert re.findall("<bdi>(.*?)</bdi></td><td>(.*?)<", behind) == [
        ("cy", "Nothing handed in for the last two sheets"),
        ("=bob", "12% on the last 2 sheets, down from 100%"),
    ]
    assert table("student", "percent")[0] == "'=bob | 41.67"


@pytest.mark.parametrize("name", ["term.csv", "term.html"])
def test_a_persons_file_is_never_overwritten(course, name):
    course.grade({"ada.ipynb": work()}, out="w1")
    write(Path(), {name: "mine"})
    assert f"{name} is not as" in term(course, code=2)
    assert [path.read_text() for path in Path().glob("term.*")] == ["mine"]
    Path(name).unlink()
    term(course)
    course.grade({"ada.ipynb": ZERO}, out="w1")
    term(course)
    assert table("percent") == ["0"]
    Path(name).write_bytes(edited := b" " + Path(name).read_bytes())
    term(course, code=2)
    assert Path(name).read_bytes() == edited


def test_bad_input_names_its_cause_and_stale_input_is_told(course):
    course.grade({"ada.ipynb": work(), "bob.ipynb": work()}, out="w1")
    shutil.copytree("w1", "w2")
    for options, cause in [
        ("--weights 1", "each of the 2 folders"),
        ("--weights 1,-1", "none negative"),
        ("--drop 2", "from 0 to 1"),
        ("--out a.xlsx", "a .csv file"),
        ("--out w1/overrides.csv", "outside the grading folders"),
        ("--same eve", "in no grades.csv"),
    ]:
        assert cause in term(course, *options.split(), code=2)
    assert "given twice" in course.run("term", "w1", "./w1", "--out", "a.csv", code=2)
    assert "not the --out folder" in course.run("term", "in-w1", "--out", "a.csv", code=2)
    saved = "student;status;score;max_score\nada;graded;2,5;4\nbob;graded;4;4\n"
    write(Path("w2"), {"grades.csv": saved})
    assert "grades.csv was edited" in term(course)
    assert table("w2") == ["2.5", "4"]
    for name, content, cause in [
        ("grades.csv", saved.replace("2,5", ""), "row 2: '' is not a score"),
        ("grades.csv", saved.replace("bob", "eve"), "other students than its last run"),
        ("class.json", '{"format": 9}', "Upgrade"),
        ("class.json", "[", "class.json is damaged"),
    ]:
        write(Path("w2"), {name: content})
        assert cause in term(course, code=2)


def test_the_stored_folders_of_each_format_are_read(course):
    formats = Path(__file__).parents[2] / "formats"
    folders = [formats / "1/marks", formats / "2/marks"]
    course.run("term", *folders, "--out", "term.csv", "--same", "student_1", "s1")
    assert table("1/marks", "2/marks", "percent") == ["3.5 | 6 | 79.17"]
    assert "question <code>by_hand</code>" in Path("term.html").read_text("utf-8")
    course.run("term", formats / "2/teams", "--out", "term.csv")
    assert table("id", "teams") == [
        *("s1@example.org | 2.7", "s3@example.org | excused", "s2@example.org | 2.7")
    ]
    assert "double an array" in Path("term.html").read_text("utf-8")
    course.run("term", formats / "class-2/exam", "--out", "term.csv")
    assert table("id", "score", "max_score") == [
        "bberg | 27 | 30",
        "cito | 0 | 30",
        "alind | 15 | 30",
    ]
