"""feedback.zip, read by the rules of Canvas and of Moodle."""

import ast
import io
import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from markdown_it import MarkdownIt

from tests.gradekit.grading.gradebooks import canvas, folder, text, uploaded
from tests.gradekit.grading.scripted import work, worksheet
from tests.gradekit.grading.tiny import zipped

TYPED = "```\n<img src=x onerror=alert(1)>\n\n![a](http://example.org/a.png) $x$\n````"


def members():
    with zipfile.ZipFile("out/feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def on_canvas():
    """By the user's and the attachment's id."""
    ids = {name: [int(part) for part in name.split("_") if part.isdigit()] for name in members()}
    return {(*ids[name][:2],): content for name, content in members().items()}


def on_moodle():
    found = {(*name.split("_", 4),): content.decode() for name, content in members().items()}
    assert {parts[2:] for parts in found} == {("assignsubmission", "file", "/feedback.html")}
    return {int(parts[1]): page for parts, page in found.items()}


def test_canvas_gets_a_notebook_in_which_what_people_typed_stays_text(course):
    files = {
        "lindada_LATE_11_901_sheet_2.ipynb": work(1, code={"double": TYPED}, faults=[TYPED]),
        "lindada_LATE_11_900_data.csv": "1",
        "bergbo_12_902_a.ipynb": work(),
    }
    told = course.grade(files, canvas(), f'lindada_11,double,1.5,"{TYPED}"')
    assert [*on_canvas()] == [(12, 902), (11, 901)]
    assert "lindada_LATE_11_901_feedback.ipynb" in members()
    nbformat.validate(notebook := nbformat.reads(on_canvas()[11, 901].decode(), 4))
    html = "".join(MarkdownIt().render(cell.source) for cell in notebook.cells)
    assert "3.5 of 4 points" in html and "bergbo" not in html
    assert "<img" not in html and html.count("&lt;img src=x") == 3
    assert re.search(r"1\. In Canvas.*upload.csv.\n  2\. .*Re-Upload.*feedback.zip", told)


def test_canvas_gets_the_kind_of_file_that_was_handed_in(course):
    files = {
        "lindada_11_901_a.zip": zipped({"a.ipynb": work(0)}),
        "bergbo_12_902_a.py": "",
        "itocy_13_903_a.pdf": "",
    }
    told = course.grade(files, canvas(), 'bergbo_12,,3,"One\rimport os"\nitocy_13,,1,')
    page = zipfile.ZipFile(io.BytesIO(on_canvas()[11, 901])).read("feedback.html")
    assert b"2 of 4 points" in page and b"3 of 4 points" in on_canvas()[12, 902]
    assert not ast.parse(on_canvas()[12, 902]).body
    assert "send their page yourself: itocy_13." in told


def test_a_name_that_is_a_number_is_not_taken_for_an_id(course):
    course.grade({"12_11_901_a.ipynb": work(), "bergbo_12_902_a.ipynb": work()})
    assert {*on_canvas()} == {(11, 901), (12, 902)}


def test_a_moodle_teams_page_goes_under_the_groups_id(course):
    book = worksheet("Ada_Lind,,Fir", "Bo Berg,,Elm", "Cy/Ito,,Fir", "Di Roy,,Oak")
    files = {folder("Fir_22"): work(), folder("Oak_21"): work(0)}
    told = course.grade(files, book, "Bo Berg_22,,3,By email")
    assert "send their page yourself: Bo Berg_22." in told  # his own id, 22, is also Fir's
    heads = {n: re.search(r"<bdi>(\w+)", page)[1] for n, page in on_moodle().items()}
    assert heads == {22: "Fir_22", 21: "Oak_21"}
    assert re.search(r"1\. .*grading worksheet.*upload.csv.\n  2\. .*feedback.zip. Keep", told)


@pytest.mark.parametrize(
    ("name", "book", "cause"),
    [
        (folder("Fir_21"), None, "without the grading worksheet"),
        (folder("Eve Roy_21"), worksheet("Ada Lind"), "Not in feedback.zip"),
        ("bergbo_11_901_a.ipynb", canvas(), "Not in feedback.zip"),
        ("anon_12_901_a.ipynb", None, "Not in feedback.zip"),
        ("ada.ipynb", None, "Enter the scores from grades.csv"),
    ],
    ids=range(5),
)
def test_feedback_is_not_addressed_on_a_guess(course, name, book, cause):
    told = course.grade({name: work()}, book)
    assert cause in told and "own page from feedback/" in told
    assert not Path("out/feedback.zip").exists()


def test_nothing_goes_out_for_a_flagged_student_until_the_flag_is_settled(course):
    book = worksheet("Ada Lind", "Bo Berg", "Cy Ito")
    files = {folder("Ada Lind_21"): work(0, flags={"double": "Hm."}), folder("Bo Berg_22"): "{"}
    told = course.grade(files | {folder("Cy Ito_23"): work()}, book)
    assert uploaded() == {23: 100} and [*on_moodle()] == [23]
    assert text("gradebook.csv") == book.replace("Cy Ito,,,,,", "Cy Ito,,,,100,")
    assert re.search("1. Students who wait for a person: 2.*lecturekit mark.*overrides.csv", told)
    course.grade(files, book, "Ada Lind_21,double,1,")
    assert uploaded() == {21: 75, 23: 100} and "3 of 4 points" in on_moodle()[21]


def test_no_stale_zip_stays_and_a_persons_own_is_kept(course):
    files = {folder("Ada Lind_21"): work()}
    course.grade(files, worksheet("Ada Lind"))
    course.grade(files)
    assert not [*Path("out").glob("*.zip")]
    Path("out/feedback.zip").write_text("mine")
    course.grade(files, worksheet("Ada Lind"))
    assert Path("out/feedback.edited-1.zip").read_text() == "mine" and [*on_moodle()] == [21]
