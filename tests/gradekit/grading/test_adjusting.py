"""Rows for everybody, penalties and bonuses, fixed totals and lateness."""

import re
from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.gradekit.grading.gradebooks import canvas, folder, statuses, text, uploaded
from tests.gradekit.grading.scripted import HEADER, scores, work, worksheet
from tests.gradekit.grading.tiny import write

PAIR = {"ada.ipynb": work(), "bob.ipynb": work(1, 1, 0)}


@pytest.mark.parametrize(
    ("rows", "ada", "bob", "remark"),
    [
        ("*,parity,1,Faulty", "4", "3", ""),
        ("*,parity,0.5,", "3.5", "2.5", "lowers what they had earned for `parity`: ada."),
        ("*,parity,1,\nbob,parity,0,", "4", "2", "gives less for `parity` than the `*` row"),
        ("bob,parity,,Hm\n*,parity,1,", "4", "3", ""),
        ("*,parity,1,\nbob,,,Late,-10%", "4", "2.7", ""),
        ("*,,,Bonus,1\nbob,,,Late,-50%", "4", "2", "stops at 0 or at full marks: ada."),
        ("bob,,,Late,-50%\nbob,,,Bonus,+0.5", "4", "1.5", ""),
        ("bob,,,,-3", "4", "0", "stops at 0 or at full marks: bob."),
        ("*,double,,,0.5\nbob,,,,−10 %", "4", "2.25", "`double` stops at"),
        ("bob,,3,By email,-1.5", "4", "1.5", ""),
        ("*,,4,Cancelled\nbob,,3,", "4", "3", "gives less for the total"),
        ("bob,,,-10%", "4", "2", "-10% as its comment, which changes no score"),
    ],
)
def test_the_order_of_rows_and_their_limits(course, rows, ada, bob, remark):
    told = course.grade(PAIR, overrides=rows)
    assert scores() == {"ada": ada, "bob": bob}
    assert remark in told and (remark or len(told.partition("2 graded")[0].splitlines()) == 1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ada,,,Good, thanks", "'thanks' must be points or a percentage"),
        ("ada,,,,-10", "more than 100% or all 4 points"),
        ("ada,,,,-110%", "more than 100%"),
        ("ada,,,,-1,5", "too many cells"),
        ("ada,,-10%,", "goes into the column `adjust`"),
        ("ada,,,Late,-1\nada,,,Late,-1", "row 3: an earlier row"),
        (",parity,1,", "no student ''"),
        ("ada,*,1,", "no question '*'"),
        ("*,,EX,", "only one student can be excused"),
    ],
)
def test_a_bad_row_is_refused(course, row, cause):
    assert cause in course.grade(PAIR, overrides=row, code=2)


def test_a_percentage_in_a_workbook_is_not_taken_for_points(course):
    book = Workbook()
    for row in HEADER.strip().split(","), ["ada", *[None] * 3, -0.1], ["bob", *[None] * 3, -0.1]:
        book.active.append(row)
    book.active["E2"].number_format = "0%"
    Path("out").mkdir()
    book.save("out/overrides.csv")
    course.grade(PAIR)
    assert scores() == {"ada": "3.6", "bob": "1.9"}


def test_a_misnamed_or_absent_column_is_told(course):
    write(Path("out"), {"overrides.csv": "student,question,score,comment,Penalty\nada,,,,-1"})
    assert "'Penalty' is not read" in course.grade(PAIR)
    write(Path("out"), {"overrides.csv": "student,question,score,comment\nada,,,Late,-1"})
    assert "needs a column `adjust`" in course.grade(PAIR, code=2)


def test_an_adjustment_follows_a_regrade_and_gives_nothing_for_no_work(course):
    rows = "*,parity,1,\n*,,,,0.5\nlindada_11,,,Late,-25%\nitocy_13,,,,2"
    files = {"lindada_11_901_a.ipynb": work(0, 1, 0), "bergbo_12_902_a.ipynb": "{"}
    told = course.grade(files, canvas(), rows)
    assert scores() == {"bergbo_12": "", "itocy_13": "", "lindada_11": "2"}
    assert "no work to mark: bergbo_12; itocy_13." in told and "to adjust: itocy_13." in told
    course.grade({"lindada_11_901_a.ipynb": work()}, canvas())
    assert uploaded() == {11: 17.5} and statuses()["itocy_13"] == "missing"


def test_a_fixed_total_that_hides_a_change_is_pointed_out_until_it_is_renewed(course):
    course.grade(PAIR)
    assert "hides" not in course.grade(PAIR, overrides="bob,,2.5,Generous")
    for _ in range(2):
        told = course.grade({"bob.ipynb": work(2, 1, 0)})
        assert "bob is fixed at 2.5" in told and "`double` from 1 to 2." in told
    assert "hides a change" in text("report.html") and scores()["bob"] == "2.5"
    assert "hides" not in course.grade({}, overrides="bob,,2.5,Seen again")
    told = course.grade({}, overrides="bob,,3,Typed with the next row\n*,parity,1,")
    assert "`parity` from 0 to 1." in told


def test_only_a_score_for_the_flagged_question_settles_its_flag(course):
    files = {"ada.ipynb": work(0, flags={"double": "Cell 2 hangs.", "total": "Cell 3 hangs."})}
    told = course.grade(files, overrides="ada,double,2,\nada,total,,,-0.5\nada,,,Late,-1")
    assert "review: ada: `total`: Cell 3 hangs.\n" in told
    assert "Provisional: 2.5 of 4" in text("feedback/ada.html")
    course.grade(files, overrides="ada,double,2,\n*,total,1,")
    assert statuses() == {"ada": "graded"} and "hangs" not in text("feedback/ada.html")


def test_neither_a_penalty_nor_a_row_for_everybody_settles_a_possible_copy(course, monkeypatch):
    monkeypatch.setattr(
        "gradekit.grading.automatic.copied_work.Copies.flags", lambda _: [("ada", "Shared.")]
    )
    course.grade(PAIR, overrides="ada,,,Late,-1\n*,,,Well done,\n*,parity,1,")
    assert statuses()["ada"] == "review"
    course.grade(PAIR, overrides="ada,,,Late,-1\nada,,,We have talked.")
    assert statuses()["ada"] == "graded"


def test_the_page_has_one_score_for_each_question_and_shows_the_sum(course):
    course.grade(PAIR, overrides="*,parity,1,\nbob,double,1.5,\nada,total,0,\nbob,,,Late,-10%")
    bob, ada = text("feedback/bob.html"), text("feedback/ada.html")
    worth = r"([\d.]+ of \d) point"
    assert re.findall(worth, bob) == ["3.15 of 4", "1.5 of 2", "1 of 1", "1 of 1"]
    assert "Before adjustments: 3.5\n-0.35 (-10% of 3.5): Late" in bob
    assert bob.count("It is too large.") == 1 and "not correct yet" not in bob
    assert re.findall(worth, ada) == ["3 of 4", "2 of 2", "0 of 1", "1 of 1"]
    assert "total: correct" not in ada


def test_canvas_tells_who_is_late(course):
    files = {"lindada_LATE_11_901_a.ipynb": work(), "bergbo_12_902_LATE_a.ipynb": work()}
    assert "`adjust` in overrides.csv: lindada_11." in course.grade(files)
    assert "costs nothing" not in course.grade(files, overrides="lindada_11,,,Late,-10%")
    late = text("report.html").partition("<h2>Late</h2>")[2].partition("<h2>")[0]
    assert re.search("lindada_11.*late.*-10%.*3.6", late) and "bergbo" not in late


@pytest.mark.parametrize(
    ("status", "late"),
    [
        ("Submitted for grading - 2 days 3 hours late - Graded - ", "2 days 3 hours late"),
        ("Zur Bewertung abgegeben - 5 Minuten später -  - ", "5 Minuten später"),
        ("Submitted for grading - Extension granted until: 9 October - ", ""),
    ],
)
def test_moodle_tells_who_is_late(course, status, late):
    course.grade({folder("Ada Late_21"): work()}, worksheet(f"Ada Late,,,{status}"))
    found = re.findall("<h2>Late</h2>.*?</a></td><td>(.*?)<", text("report.html"), re.DOTALL)
    assert found == [late] * bool(late)


def test_a_platform_with_no_deadline_gives_the_time(course):
    course.grade({f"W2_bo_attempt_2026-10-0{day}-09-14-02_a.ipynb": work() for day in (5, 7)})
    assert "2026-10-07 09:14" in text("report.html")


def test_an_excuse_keeps_a_score_out_of_the_upload(course):
    files = {folder("Ada Lind_21"): work(), folder("Bo Berg_22"): work(0)}
    course.grade(files, worksheet("Ada Lind", "Bo Berg"), "Bo Berg_22,,EX,Ill")
    assert uploaded() == {21: 100} and "Excused from this" in text("feedback/Bo Berg_22.html")
