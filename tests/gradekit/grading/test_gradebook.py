"""Gradebooks, rosters and overrides, as people save them."""

import io
import zipfile

import pytest
from openpyxl import Workbook, load_workbook

from gradekit.errors import SheetError
from gradekit.grading.classlists import read_gradebook
from gradekit.grading.classlists.matching import match
from gradekit.grading.classlists.roster import Person, read_roster
from gradekit.grading.classlists.spreadsheets import as_number, opened
from gradekit.grading.results.grades import Override
from gradekit.grading.results.overrides import read_overrides
from gradekit.grading.submissions.owners import Submission

CANVAS = """Student,ID,SIS User ID,Section,Quiz 1 (41),02 Impurity (42),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,10.00,(read only)
"Müller, Zoë",11,007,A,4.50,@,90.00
"Doe, Jane",12,008,"A ""late"" one",,3.00,
"Student, Test",99,,A,,,
"""
MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 11","Zoë Müller",zoe@example.org,Submitted,@,10.00,-,"two
lines"
"Participant 12","Jane Doe",jane@example.org,"No submission",,10.00,-,
"""  # noqa: E501
GERMAN = """ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in11;Zoë Müller;Abgegeben;@;10,00;-
Teilnehmer/in12;Jane Doe;Keine Abgabe;;10,00;-
"""
SAVINGS = {
    "as it came": lambda text: text.encode(),
    "Excel": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Windows": lambda text: text.encode("cp1252"),
    "Unicode text": lambda text: text.encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "a title and gaps": lambda text: f"Winter term\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def file(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return save


def roster(path, encoding=None):
    with opened(path, encoding) as tables:
        return read_roster(tables, [])


def filled(path, title=None):
    with opened(path, "cp1252") as tables:
        book = read_gradebook(tables, "02_impurity", 15, title)
    assert [one.id for one in book.people] == ["11", "12"]
    assert "Müller" in book.people[0].name
    return book.filled(book.scaled({book.people[0]: 11}, 15))


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(("text", "score"), [(CANVAS, "7.33"), (MOODLE, "7.33"), (GERMAN, "7,33")])
def test_one_cell_changes_and_no_other_byte(file, text, score, saving):
    empty, expected = (
        SAVINGS[saving](text.replace(",@,", f",{s},").replace(";@;", f";{s};")) for s in ("", score)
    )
    assert filled(file(empty)) == expected


def test_a_workbook_keeps_its_formulas_and_other_sheets(file):
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["notes"])
    sheet = book.create_sheet("Grades")
    sheet.append(["Student", "ID", "Section", "02 impurity", "Sum"])
    sheet.append(["Points Possible", None, None, 30])
    sheet.append(["Müller, Zoë", 11.0, "A", None, "=D3*2"])
    sheet.append(["Doe, Jane", "12", "A", 3])
    book.save(saved)
    result = load_workbook(io.BytesIO(filled(file(saved.getvalue()))))
    assert [[c.value for c in row] for row in result["Grades"]["D3:E4"]] == [
        [22, "=D3*2"],
        [3, None],
    ]
    assert result.active["A1"].value == "notes"


def test_canvas_gets_a_new_column_if_it_has_none(file):
    text = 'Student,ID,Section\nPoints Possible,,\n"Müller, Z",11,A\nDoe,12,A\n'
    assert filled(file(text)).decode() == (
        'Student,ID,Section,02_impurity\nPoints Possible,,,15\n"Müller, Z",11,A,11\nDoe,12,A,\n'
    )


def test_the_maximum_is_found_in_any_language_and_without_one_nothing_is_scaled(file):
    assert ",7.33," in filled(file(CANVAS.replace("Points Possible", "Mögliche Punkte"))).decode()
    assert ",4.50,11," in filled(file(CANVAS.replace("10.00", ""))).decode()


def test_a_doubtful_column_is_asked_for(file):
    path = file(CANVAS.replace("02 Impurity", "Homework"))
    with pytest.raises(SheetError, match=r"--column .*'Quiz 1 \(41\)', 'Homework \(42\)'"):
        filled(path)
    assert ",3.67,@," in filled(path, "quiz 1").decode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,mark\nada,1\n", "neither a Canvas gradebook"),
        (CANVAS.replace("10.00", "ten"), "the maximum 'ten'"),
        (CANVAS.replace(",11,", ",1.1E+11,"), "row 4 has the ID"),
        (MOODLE.replace("Maximum Grade", "Scale"), "scale of words"),
        (b"\xd0\xcf\x11\xe0", "Save it as"),
        (b"PK\x03\x04 cut", "Save it as"),
        (CANVAS.partition("\n")[0], "no students"),
    ],
    ids=range(7),
)
def test_a_bad_gradebook_names_the_cause(file, content, cause):
    with pytest.raises(SheetError, match=cause):
        filled(file(content))


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Müller\nJane Doe\n",
        "# week 2\nname\n\nMüller, Zoë\n Doe, Jane \n",
        'Müller, Zoë\r\n"Doe, Jane"',
        "Class list\nSurname;First name;Room\nMüller;Zoë;1\nDoe;Jane;2\n",
        "E-mail\tGroup\nzoë.müller@example.org\t1\njane.doe@example.org\t2\n",
        CANVAS,
        MOODLE,
    ],
    ids=range(7),
)
def test_rosters(file, text):
    people = roster(file(text.encode("utf-8-sig")))
    submissions = [Submission(name, name) for name in ("zoë_müller", "DoeJane", "stranger")]
    assert len(people) == 2
    assert match(submissions, people) == {people[0]: "zoë_müller", people[1]: "DoeJane"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("first name,last name,email\nKa Yan,Sum,ks@example.org\nTotal,,1", ["Ka Yan Sum"]),
        ("surname,first name\nSum,Ka Yan\nSum,1", ["Ka Yan Sum"]),
        ("name,id,score\nSum,4711,3\nSum,,3", ["Sum"]),
        ("Sum\nTotal", ["Sum"]),
    ],
)
def test_a_student_called_sum_is_no_total(file, text, names):
    assert [one.name for one in roster(file(text))] == names


def test_a_roster_of_unnamed_columns_is_refused(file):
    with pytest.raises(SheetError, match="several columns"):
        roster(file("Ada Byron,17\nJane Doe,18\n"))


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_is_only_for_what_is_not_unicode(file, saved_as):
    [one] = roster(file("Łukasz Dvořák\n".encode(saved_as)), "cp1250")
    assert one.name == "Łukasz Dvořák"


def test_a_named_encoding_that_does_not_fit_is_not_replaced_by_a_guess(file):
    with pytest.raises(SheetError, match="neither Unicode nor ascii"):
        roster(file("Łukasz\n".encode("cp1250")), "ascii")


def test_a_class_list_past_a_limit_is_refused(file):
    with pytest.raises(SheetError, match="limit of 20 MB"):
        roster(file(bytes(20 * 2**20 + 1)))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = 201 * 2**20
    with pytest.raises(SheetError, match="unpack.*200 MB"):
        roster(file(packed.getvalue()))


def test_scores_as_people_type_them():
    read = {"2.125": 2.125, "0,125": 0.125, "'02,5": 2.5, "+２": 2, ".5": 0.5, "1,000.00": 1000}
    refused = dict.fromkeys(["", ".", "2,125", "-1", "50%", "inf", "1e999", "1 000", "1.2.3"])
    assert {text: as_number(text) for text in read | refused} == read | refused


def test_namesakes_are_matched_by_id_or_not_at_all():
    people = [Person("Jane Doe", (number,), "Canvas", number) for number in ("1", "2")]
    by_id = [Submission(f"doejane_{n}", "doejane", "Canvas", n) for n in ("2", "3")]
    assert match([*by_id, Submission("Jane Doe", "Jane Doe")], people) == {people[1]: "doejane_2"}


def overrides(path):
    with opened(path, "cp1252") as tables:
        return read_overrides(tables, ["ada", "=cmd", "Zoë"], {"gini": 3, "entropy": 3}, [])


def test_overrides_as_a_spreadsheet_saves_them(file):
    text = "Student;Question;Score;Comment\r\nZoë;gini;2,5;Nearly, yes\r\n"
    text += ";;;\r\n'=cmd;;6;\r\nada;gini;;Hm"
    assert overrides(file(text.encode("cp1252"))) == {
        "Zoë": {"gini": Override(2.5, "Nearly, yes")},
        "=cmd": {"": Override(6, "")},
        "ada": {"gini": Override(None, "Hm")},
    }


@pytest.mark.parametrize(
    ("separator", "row", "comment"),
    [(",", 'ada,gini,2,"5"', "5"), (";", "ada;gini;2;5", "5"), (",", "ada,gini,2,5 ok", "5 ok")],
)
def test_a_comment_may_be_a_number_where_that_is_clear(file, separator, row, comment):
    header = "student,question,score,comment\n".replace(",", separator)
    assert overrides(file(header + row)) == {"ada": {"gini": Override(2, comment)}}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("adam,gini,1,", "row 2: there is no student 'adam' in grades.csv. Is it 'ada'"),
        ("ada,genie,1,", "no question 'genie'"),
        ("ada,gini,4,", "from 0 to 3"),
        ("ada,,nan,", "from 0 to 6"),
        ("ada,gini,2,good, but", "too many cells"),
        ("ada,gini,2,5,good", "2,5 is ambiguous"),
        ("ada,entropy,2,5", "row 2: 2,5 is ambiguous.*Write 2.5"),
        ("ada,entropy,,5", ",5 is ambiguous"),
        ("ada,gini,1,\nada,gini,2,", "row 3: an earlier row"),
        ('ada,gini,1,"open', "never closed"),
        ('ada,gini,1,"open\nada,entropy,1,"Good, thanks"', "row 2: a quote"),
    ],
)
def test_a_bad_override_names_its_row(file, row, cause):
    with pytest.raises(SheetError, match=cause):
        overrides(file(f"student,question,score,comment\n{row}\n"))


def test_an_absent_namesake_takes_no_row_from_one_who_handed_in():
    row = Person("Ada Byron", ("ab17",))
    handed_in = Submission("ab17", "ab17", entries=["a file"])
    assert match([Submission("Ada Byron", "Ada Byron"), handed_in], [row]) == {row: "ab17"}
