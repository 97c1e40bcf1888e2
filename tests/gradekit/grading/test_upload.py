"""What `lecturekit grade` sends back to a learning platform, and what it tells the assistant."""

import io
import json
import os
import re
from pathlib import Path

import pytest
from openpyxl import Workbook

from gradekit.grading.results.grades import Marks
from gradekit.sheets.judging import Result
from lecturekit.cli import main
from tests.gradekit.grading.gradebooks import (
    HEAD,
    PEOPLE,
    canvas,
    folder,
    moodle,
    statuses,
    text,
    uploaded,
)
from tests.gradekit.grading.scripted import run_nothing
from tests.gradekit.grading.tiny import CELLS, OPENING, notebook, rows, write, write_sheet, zipped

CLASS = {"lindada_11_901_a.ipynb": 4, "bergbo_12_902_a.ipynb": 2, "itocy_13_903_a.ipynb": 0}
DATE = "Monday, 5 October 2026, 9:14 AM"


@pytest.fixture
def run(tiny, tmp_path, monkeypatch, capsys):
    """The command, with each notebook's score read from its last cell, since running is slow."""

    def mark(document, answer_key):
        return Marks([Result("double", 4, "passed", float(document.cells["2"]))])

    run_nothing(monkeypatch, mark)
    monkeypatch.chdir(tmp_path)

    def grade(scores, book=None, *options, sheet=tiny, code=0):
        write(Path("in"), {name: notebook([OPENING, str(n)]) for name, n in scores.items()})
        if book:
            write(Path(), {"book.csv": book})
            options = "--gradebook", "book.csv", *options
        assert main(["grade", str(sheet), "in", "--out", "out", "--unconfined", *options]) == code
        return "".join(capsys.readouterr())

    return grade


def test_canvas_gets_one_column_and_an_excuse_stays_and_changes_are_listed(run):
    book = canvas("Essay (6),sums (7)", ["71,17.00", "88,EX", "64,0.00"], "100,20")
    told = run(CLASS, book)
    assert text("upload.csv").splitlines() == [
        f"{HEAD},sums (7)",
        "    Points Possible,,,,20",
        f"{PEOPLE[0]},20",
        f"{PEOPLE[2]},0",
    ]
    assert text("gradebook.csv") == book.replace("17.00", "20").replace("0.00", "0")
    assert re.findall("upload.csv changes (.*)", told) == ["Lind, Ada (11): 17.00 to 20"]
    assert "Berg, Bo (excused)" in told and "filled for 2 of 3" in told
    assert re.search(r"Lind, Ada \(11\).*>17.00<.*>20<", text("report.html"))


@pytest.mark.parametrize(
    "book",
    [
        canvas("Essay (6)", ["71", "", ""]),
        canvas("Notes", ["extra time", "", ""], ""),
        canvas("Notes", most=""),
        canvas("Sheet: Sums (7)", ["", "EX", ""]),
        canvas("Essay on sums (6),Homework (7)", [","] * 3, "20,20"),
        canvas("Sums 2 (6),Homework (7)", [","] * 3, "20,20"),
    ],
    ids=range(6),
)
def test_a_column_is_not_guessed(run, book):
    assert "--column" in run(CLASS, book, code=2) and not Path("out").exists()


def test_an_empty_column_is_taken_with_a_notice_and_a_named_one_without(run):
    book = canvas("Quiz 1.1 (6),Sheet: Sums (7)", ["3,"] * 3, "5,20")
    assert "'Sheet: Sums (7)' was taken" in run(CLASS, book)
    assert "was taken" not in run(CLASS, book, "--column", "quiz 1.1")
    assert uploaded() == {11: 5, 12: 2.5, 13: 0}
    assert "new assignment" in run(CLASS, book, "--column", "Quiz 11")
    assert text("upload.csv").startswith(f"{HEAD},Quiz 11\n    Points Possible,,,,4\n")
    for title in "ID", "Current Score":
        assert "Canvas's own" in run(CLASS, book, "--column", title, code=2)


def test_split_names_and_no_points_possible(run):
    book = "LastName,FirstName,ID,SIS Login ID,Section,sums (7)\nPoints Possible,,,,,0.00\n"
    book += "Lind,Ada,11,alind,A,\nBerg,Bo,12,bberg,A,\nStudent,Test,99,x,A,\n"
    assert "nothing was scaled" in run({"lindada_11_901_a.ipynb": 3}, book)
    assert uploaded() == {11: 3} and statuses() == {"bergbo_12": "missing", "lindada_11": "graded"}


def test_canvas_finds_its_title_in_the_first_bytes_of_the_upload(run):
    run(CLASS, "LastName,FirstName,ID,Section,sums (7)\nLind,Ada,11,A,\n".encode("utf-8-sig"))
    assert Path("out/upload.csv").read_bytes().startswith(b"LastName,FirstName,ID,")


def test_the_request_for_a_column_names_its_cause(run):
    told = run(CLASS, canvas("Essay (6),Homework (7)", [","] * 3, "20,20"), code=2)
    assert "titles do not show which" in told and "empty" not in told
    assert "'Essay (6)', is not empty" in run(CLASS, canvas("Essay (6)", ["71", "", ""]), code=2)


def test_a_class_list_that_is_not_unicode_stops_the_run_until_its_encoding_is_named(run):
    write(Path(), {"class.csv": "name,email\nŁukasz Wałęsa,lw@example.org\n".encode("cp1250")})
    told = run({"Łukasz Wałęsa.ipynb": 4}, None, "--roster", "class.csv", code=2)
    assert re.search("class.csv: .*not Unicode.*--encoding", told) and not Path("out").exists()
    run({}, None, "--roster", "class.csv", "--encoding", "Windows-1250")
    assert statuses() == {"Łukasz Wałęsa": "graded"}


@pytest.mark.parametrize(
    ("roster", "told"),
    [
        ("First,Last\nAda,Lind\nBo,Berg", "First, Last. Ignored: none."),
        ("Nom,Prénom\nLind,Ada\nBerg,Bo", "Nom, Prénom. Ignored: none."),
        ("Name;Vorname;Matrikelnummer\nLind;Ada;1\nBerg;Bo;2", "Name, Vorname, Matrikelnummer."),
        ("Name,First name,Raum\nAda Lind,Ada,1\nBo Berg,Bo,2", "First name. Ignored: Raum."),
        ("Ada Lind\nBo Berg", "no header, so its first student is 'Ada Lind'"),
    ],
    ids=range(5),
)
def test_the_run_says_how_it_read_the_roster(run, roster, told):
    write(Path(), {"class.csv": roster})
    assert told in run({"Ada Lind.ipynb": 4}, None, "--roster", "class.csv")
    assert statuses() == {"Ada Lind": "graded", "Bo Berg": "missing"}


@pytest.mark.parametrize(
    ("roster", "cause"),
    [("Etunimi,Sukunimi\nAda,Lind", "no known header"), ("Ada Lind\nAda Lind", "'Ada Lind' twice")],
    ids=range(2),
)
def test_a_roster_that_would_add_or_lose_a_student_is_refused(run, roster, cause):
    write(Path(), {"class.csv": roster})
    assert cause in run({"Ada Lind.ipynb": 4}, None, "--roster", "class.csv", code=2)


def test_a_cell_may_start_with_its_only_quote(run, tiny):
    write(Path("out"), {"overrides.csv": 'student,question,score,comment\n""">y",,3,\n'})
    write(Path(), {"all.zip": zipped({'">y.ipynb': notebook([OPENING, "4"])})})
    assert main(["grade", str(tiny), "all.zip", "--out", "out", "--unconfined"]) == 0
    assert main(["term", "out", "--out", "term.csv"]) == 0
    assert rows(Path("term.csv"))['">y']["percent"] == "75"


def test_an_anonymous_download_leaves_nobody_missing(run):
    told = run({"anon_x7Kq2_901_a.ipynb": 4, "anon_12_902_a.ipynb": 2}, canvas(cells=["N/A"] * 3))
    assert "download is anonymous" in told and "missing" not in statuses().values()
    assert uploaded() == {}


def test_a_canvas_group_is_uploaded_under_one_member_and_the_others_are_explained(run):
    told = run({"teamash_12_901_a.ipynb": 4}, canvas())
    assert uploaded() == {12: 20} and "teamash_12 to Berg, Bo" in told
    assert "in a group" in rows(Path("out/review.csv"))["lindada_11"]["reason"]


def workbook(table):
    book, saved = Workbook(), io.BytesIO()
    for line in table.splitlines():
        book.active.append([int(c) if c.isdigit() else c for c in line.split("\t")])
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("save", [workbook, lambda table: table.encode("utf-16")])
def test_the_upload_is_csv_however_the_gradebook_was_saved(run, save):
    run(CLASS, canvas())
    expected = text("upload.csv")
    run(CLASS, save(re.sub(",(?! )", "\t", canvas()).replace('"', "")))
    assert text("upload.csv") == expected and len(uploaded()) == 3


def test_each_member_of_a_moodle_team_gets_its_score(run):
    teams = ["Team 1.1", "Team Elm", "Team 1.1", "Team 11", "Default group"]
    names = ["Ada Lind", "Bo Berg", "Cy Ito", "Di Roy", "Ed Fox"]
    write(Path(), {"class.txt": "\n".join(names)})
    scores = {folder("Team 1.1_22"): 4, folder("Team 11_23"): 2, folder("Default group"): 1}
    told = run(scores, moodle(*zip(names, teams, strict=True)), "--roster", "class.txt")
    assert uploaded() == {21: 100, 23: 100, 24: 50, 25: 25} and "Unmatched" not in told
    assert [name for name, status in statuses().items() if status == "missing"] == ["Bo Berg_22"]


def test_moodle_gets_its_dates_and_no_comments_and_a_lock_and_a_draft_are_named(run):
    people = [("Ada Lind", "", "", "80"), ("Bo Berg", "", "", "5", "No")]
    files = {folder("Ada Lind_21"): 4, folder("Bo Berg_22"): 2, folder("Cy Ito_23"): 1}
    told = run(files, moodle(*people, ["Cy Ito", "", "Draft (not submitted)"]))
    assert text("upload.csv").splitlines() == [
        "Identifier,Full name,Grade,Last modified (grade)",
        "Participant 21,Ada Lind,100,-",
    ]
    assert "Bo Berg (locked in Moodle)" in told and "filled for 1 of 3" in told
    assert "review: Cy Ito_23: Moodle lists this as a draft" in told
    assert "Ada Lind (21): 80 to 100" in told and "tick" not in told


def test_a_worksheet_in_another_language(run):
    book = "ID;Name;Status;Gruppe;Bewertung;Bestwertung;Bewertung kann geändert werden;"
    book += "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar\n"
    book += f"Teilnehmer/in21;Ada Lind;Abgegeben;Esche;1,00;10,00;Ja;-;{DATE};Gut\n"
    book += "Teilnehmer/in22;Bo Berg;Abgegeben;Esche;;10,00;Nein;-;-;\n"
    assert "tick “Allow updating records" in run({folder("Esche_22"): 3}, book)
    assert text("upload.csv").splitlines() == [
        "ID,Bewertung,Zuletzt geändert (Bewertung)",
        f'Teilnehmer/in21,7.5,"{DATE}"',
    ]


PAIR = moodle(["Ada Lind"], ["Bo Berg"])
NUMBERED = "Identifier,ID number,Grade,Maximum grade\nParticipant 21,11,,100\n"
BLIND_TEAMS = "Identifier,Group,Grade,Maximum grade\nParticipant 21,Elm,,100\n"


@pytest.mark.parametrize(
    ("name", "book"),
    [
        (folder("Team Ash_22"), PAIR),
        (folder("Ada Lind_22"), PAIR),
        (folder("Eve Lind_21"), PAIR),
        (folder("Ash_21"), BLIND_TEAMS),
        (folder("Eve Roy_11"), canvas()),
        ("royeve_11_901_a.ipynb", NUMBERED),
        ("bergbo_11_901_a.ipynb", canvas()),
        ("bo_11_2_a.ipynb", canvas()),
        ("W2_11_attempt_2026-10-05-09-14-02_a.ipynb", canvas()),
        ("11-90 - Eve Roy - Oct 5, 2026 914 AM/a.ipynb", canvas()),
        ("Ada Lind.ipynb", moodle(["Ada Lind"], ["Lind Ada"])),
        ("berg.ipynb", canvas().replace("cito", "berg")),
        ("boberg.ipynb", canvas().replace("cito", "boberg")),
    ],
    ids=range(13),
)
def test_a_weak_match_gives_nobody_a_score(run, name, book):
    assert "Unmatched" in run({name: 4}, book)
    assert "holds no scores" in text("report.html") and not uploaded()


@pytest.mark.parametrize(
    ("name", "book", "expected"),
    [
        (folder("Zoe Muller_21"), moodle(["Zoë Müller"]), {21: 100}),
        (folder("Ada Lind_22"), moodle(["Ada Lind"], ["Ada Lind"]), {22: 100}),
        (folder("Participant_21"), moodle(["Participant 21"], ["Participant 22"]), {21: 100}),
        ("_12_901_a.ipynb", canvas(), {12: 20}),
        ("W2_bberg_attempt_2026-10-05-09-14-02_a.ipynb", canvas(), {12: 20}),
    ],
    ids=range(5),
)
def test_a_sound_match_counts(run, name, book, expected):
    run({name: 4}, book)
    assert uploaded() == expected


def test_an_override_reaches_the_row_of_one_who_handed_in_nothing(run):
    write(Path("out"), {"overrides.csv": "student,question,score,comment\nbergbo_12,,3,By email"})
    run({"lindada_11_901_a.ipynb": 4}, canvas())
    assert uploaded() == {11: 20, 12: 15}


def test_an_earlier_upload_is_removed_and_an_edited_one_set_aside(run):
    run(CLASS, canvas())
    assert "upload.csv is removed" in run(CLASS) and not [*Path("out").glob("upload*")]
    run(CLASS, canvas())
    write(Path("out"), {"upload.csv": "mine"})
    run(CLASS)
    assert [text(path.name) for path in Path("out").glob("upload*")] == ["mine"]
    assert not Path("out/upload.csv").exists()


@pytest.mark.parametrize("locked", ["grades.csv", "upload.csv", "report.html"])
def test_a_file_that_is_open_elsewhere_is_named_and_stops_no_other(run, monkeypatch, locked):
    def guarded(action):
        def attempt(*paths):
            if Path(paths[-1]).name == locked:
                raise PermissionError(13, "Access is denied")
            action(*paths)

        return attempt

    run(CLASS, canvas())
    names = ["grades.csv", "gradebook.csv", "upload.csv", "report.html"]
    before, changed = {name: text(name) for name in names}, dict.fromkeys(CLASS, 1)
    with monkeypatch.context() as windows:
        for name in "replace", "unlink":
            windows.setattr(os, name, guarded(getattr(os, name)))
        assert f"{locked} could not be renewed" in run(changed, canvas(), code=2)
    assert [name for name in names if text(name) == before[name]] == [locked]
    assert locked == "report.html" or f"{locked} could not be renewed" in text("report.html")
    assert "run this time: 0." in run(changed, canvas())
    assert text(locked) != before[locked] and not [*Path("out").glob("*edited*")]


def test_the_solution_is_named_and_a_change_to_it_is_told(run, tmp_path, monkeypatch):
    first, second = (write_sheet(tmp_path / name / "solutions") for name in "ab")
    told = run(CLASS, sheet=first)
    assert f"Solution: {first}" in told and "changed" not in told
    assert json.loads(text("run.json"))["solution"]["path"] == str(first)
    told = run(CLASS, sheet=second).replace(str(first), "FIRST").replace(str(second), "SECOND")
    assert re.search("last run used FIRST.*SECOND.*the same", told)
    write_sheet(second.parent, [cell.replace("points=2", "points=3") for cell in CELLS])
    assert "has changed since the last run" in run(CLASS, sheet=second)
    assert "has changed since the last run" in text("report.html")
    assert "changed" not in run(CLASS, sheet=second)


def test_escape_codes_stay_text_in_the_terminal(run):
    code = "\x1b]0;x\x07\x9b2J\u202e"
    write(Path(), {"class.csv": f'name,id\n"Eve{code}\nRoy",1\n'})
    write(Path("in"), {"ada.ipynb": notebook(["x = 1", "0"], lecturekit={"sheet": code})})
    told = run({}, None, "--roster", "class.csv") + run({}, None, "--roster", code, code=2)
    assert not re.search("[\x1b\x07\x9b\u202e]", told) and "\nRoy" not in told
    assert told.count(r"\x1b]0;x\x07\x9b2J\u202e") == 3
