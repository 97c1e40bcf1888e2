"""From a folder or a zip to each student's one document."""

import json
import os
import stat
import unicodedata
import zipfile
from contextlib import ExitStack

import pytest

from gradekit.errors import SheetError
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.grading.submissions import archives
from gradekit.grading.submissions.archives import list_entries
from gradekit.grading.submissions.choosing import find_files, read_work
from gradekit.grading.submissions.documents import Unreadable, read_document
from gradekit.grading.submissions.owners import collect
from tests.gradekit.grading.tiny import RIGHT, SQUARED, notebook, write, zipped

GOOD, OTHER = notebook(RIGHT), notebook(SQUARED)


@pytest.fixture(scope="module")
def sums(tiny):
    return make_key(tiny, 1, Limits())


def chosen(source, answer_key):
    with ExitStack() as stack:
        submissions = collect(list_entries(source, [], stack), answer_key.sheet, [])
        return {
            s.student: read_work(find_files(s.entries), answer_key) if s.entries else None
            for s in submissions
        }


@pytest.fixture(params=["folder", "zip"])
def hand_in(request, tmp_path, sums):
    def run(files):
        if request.param == "zip":
            return chosen(write(tmp_path, {"all.zip": zipped(files)}) / "all.zip", sums)
        write(tmp_path, files)
        for path in tmp_path.rglob("*"):
            os.utime(path, (1e9, 1e9))
        return chosen(tmp_path, sums)

    return run


LAYOUTS = {
    "plain": {"ada.ipynb": "ada", "b.o.b.ipynb": "b.o.b", "cy/week 2/sheet (1).ipynb": "cy"},
    "wrapped": {"week/all/ada.ipynb": "ada", "week/all/bob/sums.ipynb": "bob"},
    "wrapped numbers": {"week/s1234.ipynb": "s1234", "week/1235.ipynb": "1235"},
    "one student": {"ada/sums.ipynb": "ada", "ada/sums (1).ipynb": "ada", "ada/v2.ipynb": "ada"},
    "one nested student": {"ada/course/exercises/sums.ipynb": "ada"},
    "any script": {"李雷.ipynb": "李雷", unicodedata.normalize("NFD", "Zoë/a.ipynb"): "Zoë"},
    "renamed by a browser": {"ada.ipynb.txt": "ada", "bob.ipynb.json": "bob", "cy.IPYNB": "cy"},
    "like Canvas": {"ada/hw_2024_12_a.ipynb": "ada", "bob/hw_2024_12_a.ipynb": "bob"},
    "Canvas": {
        "submissions/doejane_11_901_sums.ipynb": "doejane_11",
        "submissions/doejane_LATE_12_902_sums_2_3_final.ipynb": "doejane_12",
        "submissions/李雷_13_903_a.ipynb": "李雷_13",
        "submissions/LATE_anon_x7Kq2_904_sums.ipynb": "anon_x7Kq2",
    },
    "Moodle": {
        "Jane Doe_71_assignsubmission_file_/sums.ipynb": "Jane Doe_71",
        "Jane Doe_72_assignsubmission_file/a/b.ipynb": "Jane Doe_72",
        "Ömer O'Neil_73_assignsubmission_file_my_1_sheet.ipynb": "Ömer O'Neil_73",
        "Al_74_assignsubmission_file_Jane Doe_71_assignsubmission_file_a.ipynb": "Al_74",
        "Default group_assignsubmission_file/a.ipynb": "Default group",
    },
    "Blackboard": {
        "Week_2_j_doe_attempt_2026-10-05-09-14-02_my_sheet.ipynb": "j_doe",
        "Week_2_4711_attempt_2026-10-05-09-14-02_a.ipynb": "4711",
    },
    "Brightspace": {
        "11-90 - Jane Doe - Oct 5, 2026 914 AM/a.ipynb": "Jane Doe_11",
        "12-90 - Jane Doe - 5 October 2026 0914 - a - Copy.ipynb": "Jane Doe_12",
    },
    "dated": {f"{name}.ipynb": name for name in ["ada_2026_12_18", "bob_2026_12_19"]},
    "dated day first": {f"{name}.ipynb": name for name in ["ada_18_12_2026", "bob_19_12_26"]},
}
CLUTTER = ["__MACOSX/._a.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb", ".DS_Store", "Thumbs.db"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_students_are_recognised(hand_in, layout):
    found = hand_in(dict.fromkeys(LAYOUTS[layout], GOOD) | dict.fromkeys(CLUTTER, OTHER))
    assert set(found) == set(LAYOUTS[layout].values())
    for choice in found.values():
        assert ([*choice.document.cells.values()], choice.concerns) == (RIGHT, [])


def test_a_sheets_number_is_not_a_canvas_upload():
    entries = [archives.Entry((f"{n}_2024_10_fooling.ipynb",), (), bytes) for n in ("a", "b")]
    assert [one.system for one in collect(entries, "10_fooling", [])] == ["", ""]


def collected(names):
    notices, entries = [], [archives.Entry((*name.split("/"),), (), bytes) for name in names]
    return collect(entries, "sums", notices), " ".join(notices)


@pytest.mark.parametrize(
    ("names", "students", "told"),
    [
        (["ada_7_2_a", "bob_7_2_a"], None, "one id would belong to several names"),
        (["ml_26_1001_ada", "ml_26_1002_bob"], None, "all the notebooks would be one student's"),
        (["hw_2_1001_a", "hw_2_1002_a"], None, "none starts with a person's name"),
        (["ada_7_901_a", "bob", "cy"], None, "too many others do not"),
        (["ada_7_901_a", "bob_8_902_a", "cy"], ["ada_7", "bob_8", "cy"], "as a student: cy."),
        (["ada_7_901_a", "Bo_7_assignsubmission_file_a"], ["ada_7", "Bo_7"], "Canvas and Moodle"),
    ],
)
def test_a_doubtful_layout_merges_nobody_and_is_told(names, students, told):
    submissions, notices = collected(f"{name}.ipynb" for name in names)
    assert [one.student for one in submissions] == (students or names) and told in notices


def test_one_moodle_id_under_two_names_is_two_students():
    submissions, _ = collected(f"{name}_7_assignsubmission_file/a.ipynb" for name in ("Al", "Bo"))
    assert [one.student for one in submissions] == ["Al_7", "Bo_7"]


@pytest.mark.parametrize(
    ("name", "saved_as"),
    [
        ("ada_LATE_12_901_my_2.py", "my_2.py"),
        ("Ada_7_assignsubmission_file_my_2.py", "my_2.py"),
        ("Ada_7_assignsubmission_file_/my_2.py", ""),
        ("W2_ada_attempt_2026-10-05-09-14-02_my_2.py", "my_2.py"),
        ("1-2 - Ada - Oct 5, 2026 914 AM - my_2.py", "my_2.py"),
        ("1-2 - Ada - Oct 5, 2026 914 AM/my_2.py", ""),
        ("ada/my_2.py", ""),
    ],
)
def test_a_files_own_name_is_kept_where_a_platform_prefixed_it(name, saved_as):
    [submission], _ = collected([name])
    assert [entry.saved_as for entry in submission.entries] == [saved_as]


def test_blackboards_receipts_name_the_login_and_are_no_work(hand_in):
    files = {}
    for login, day, work in ("s_ada", 19, GOOD), ("s_ada", 11, OTHER), ("s_bob", 11, None):
        start = f"Week 2_{login}_attempt_2026-10-{day}-09-14-02"
        files[f"{start}.txt"] = f"Name: Some One ({login})\nAssignment: Week 2\n"
        files |= {f"{start}_a ({30 - day}).ipynb": work} if work else {}
    found = hand_in(files)
    assert [*found] == ["s_ada", "s_bob"] and found["s_bob"] is None
    assert "-19-" in found["s_ada"].file and len(found["s_ada"].concerns) == 1


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("Nov 1, 2026 800 AM", "Oct 30, 2026 1159 PM"),
        ("Oct 5, 2026 105 PM", "Oct 5, 2026 1230 PM"),
        ("Oct 5, 2026 1_05 AM", "Oct 5, 2026 12_30 AM"),
        ("02 January 2027 0900", "30 December 2026 2300"),
    ],
)
def test_brightspaces_attempts_are_ordered_by_their_dates(hand_in, joint, later, earlier):
    files = {f"1-2 - Ada - {later}{joint}a.ipynb": GOOD, "index.html": "<html>"}
    [choice] = hand_in(files | {f"1-2 - Ada - {earlier}{joint}a.ipynb": OTHER}).values()
    assert later in choice.file


def test_attempts_with_unreadable_dates_are_flagged():
    [one], _ = collected(f"1-2 - Ada - {day}-10-2026 0914/a.ipynb" for day in (5, 6))
    assert "dates could not be read" in one.concerns[0]


def test_the_right_file_is_found_among_others(hand_in, sums):
    found = hand_in(
        {
            "zipped/work.zip": zipped({"a/sums.ipynb": GOOD, "__MACOSX/._sums.ipynb": b"\0"}),
            "whole/sums.ipynb": GOOD,
            "whole/untouched 9.ipynb": notebook(sums.blank.values()),
            "whole/next.ipynb": notebook(['sheet = Sheet("products")', "total = 1"]),
            "whole/lecture.ipynb": notebook(["print(1)"]),
            "whole/sums.py": "\n".join(SQUARED),
            "whole/practice/sums.json": "{}",
            "whole/notes.pdf": "%PDF",
        }
    )
    assert {k: (c.file, c.concerns) for k, c in found.items()} == {
        "whole": ("whole/sums.ipynb", []),
        "zipped": ("zipped/work.zip/a/sums.ipynb", []),
    }


def test_of_several_attempts_the_latest_is_graded_and_flagged(hand_in):
    [choice] = hand_in({"ada_1_1000_a.ipynb": GOOD, "ada_1_999_a-1.ipynb": OTHER}).values()
    assert choice.file == "ada_1_1000_a.ipynb" and "Several attempts" in choice.concerns[0]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.ipynb", GOOD[:90], "a.ipynb is damaged"),
        ("a.ipynb", b"", "a.ipynb is empty"),
        ("a.ipynb", b"<!DOCTYPE html>", "is a web page"),
        ("a.ipynb", b"[" * 10**5, "is damaged"),
        ("a.ipynb", b'{"cells": 3}', "has no cells"),
        ("a.ipynb", notebook(["#" * 2 * 10**6]), "more than 1,000,000 characters"),
        ("a.pdf", b"%PDF", "no notebook or script, only a.pdf"),
        ("a.zip", b"PK", "a.zip is not a zip"),
        ("a.zip", zipped({"../b.ipynb": GOOD}), "../b.ipynb would leave its folder"),
        ("a.zip", zipped({"C:\\b.ipynb": GOOD}), "C:/b.ipynb would leave its folder"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({})})}), "c.zip lies inside 2 other"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_has_a_reason(hand_in, name, content, reason):
    choice = hand_in({f"ada/{name}": content, "bob.ipynb": GOOD})["ada"]
    assert choice.document is None and reason in choice.concerns[0]


def test_the_wrong_sheet_is_told_by_its_code_or_its_metadata(hand_in):
    found = hand_in(
        {
            "code.ipynb": notebook(['sheet = Sheet("products")', "total = 3"]),
            "stamp.ipynb": notebook(["x = 1"], lecturekit={"sheet": "products"}),
            "neither.ipynb": notebook(["x = 1"]),
            "bare.ipynb": notebook(RIGHT[1:]),
        }
    )
    assert {k for k, choice in found.items() if not choice.wrong_sheet} == {"bare"}
    assert found["stamp"].concerns == ["Wrong sheet: stamp.ipynb is sheet products, not sums."]


def test_sizes_past_the_limits_are_refused_by_name(tmp_path, sums, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_FILE", 2**20)
    monkeypatch.setattr(archives, "STUDENT_LIMITS", (3, 2 * 2**20))
    files = {
        "big.ipynb": bytes(2**21),
        "bomb.zip": zipped({"a.ipynb": bytes(2**22)}),
        "many.zip": zipped(dict.fromkeys("abcd", "")),
    }
    source = write(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
    assert [choice.concerns for choice in chosen(source, sums).values()] == [
        ["big.ipynb is larger than 1 MB."],
        ["bomb.zip would unpack to more than 2 MB."],
        ["many.zip holds more than 3 files."],
    ]
    monkeypatch.setattr(archives, "CLASS_LIMITS", (9, 2**20))
    with pytest.raises(SheetError, match="all.zip would unpack to more than 1 MB"):
        chosen(source, sums)


@pytest.mark.skipif(os.name == "nt", reason="only an administrator can make a link there")
def test_links_are_not_followed(tmp_path, sums):
    (tmp_path / "ada.ipynb").symlink_to(sums.path)
    (tmp_path / "bob").symlink_to(sums.path.parent)
    link = zipfile.ZipInfo("sums.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    write(tmp_path, {"cy.zip": zipped({link: str(sums.path)})})
    found = chosen(tmp_path, sums)
    assert [choice.document for choice in found.values()] == [None] * 3
    assert "is a link" in found["ada"].concerns[0] and "is a link" in found["cy"].concerns[0]


def test_utf8_names_in_a_zip_that_does_not_say_so(tmp_path, sums):
    packed = zipped({"ZoXX.ipynb": GOOD}).replace(b"ZoXX", "Zoë".encode())
    assert [*chosen(write(tmp_path, {"all.zip": packed}) / "all.zip", sums)] == ["Zoë"]


TEXT = "name = 'Zoë Müller'\nx = 1"
SAVED = notebook([TEXT]).decode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *(("a.ipynb", SAVED.encode(codec)) for codec in ("utf-8-sig", "utf-16", "cp1252")),
        *(("a.py", TEXT.encode(codec)) for codec in ("utf-8-sig", "utf-16", "cp1252")),
        ("a.py", TEXT.replace("\n", "\r\n").encode()),
        ("a.py", SAVED.encode()),
        ("a.ipynb", notebook([{"source": TEXT.splitlines(True), "metadata": {"id": "colab"}}])),
        ("a.ipynb", json.dumps({"worksheets": [{"cells": [{"input": TEXT}]}]}).encode()),
    ],
    ids=range(10),
)
def test_code_reads_the_same_however_it_was_saved(name, data):
    assert read_document(name, data).cells == {"1": TEXT}


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
def test_a_documents_encoding_is_utf_8_unless_it_was_guessed(codec):
    expected = "utf-8" if codec.startswith("utf") else codec
    assert read_document("a.py", TEXT.encode(codec)).encoding == expected


def test_a_binary_file_is_unreadable():
    with pytest.raises(Unreadable):
        read_document("a.ipynb", bytes(range(128, 256)) * 9)


@pytest.mark.parametrize(
    "stems",
    [
        ["group_1_2_ada", "group_1_3_bob", "group_2_1_cy"],
        ["trees_2_1_ada", "trees_2_1_bob", "trees_3_1_cy"],
    ],
)
def test_numbered_groups_and_weeks_merge_no_two_students(stems):
    entries = [archives.Entry((f"{stem}.ipynb",), (), bytes) for stem in stems]
    assert [one.student for one in collect(entries, "sums", [])] == stems
