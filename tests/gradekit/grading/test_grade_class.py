"""`lecturekit grade`, from the command to its files."""

import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import suppress

import psutil
import pytest

from gradekit.grading.results.store import page_names
from lecturekit.cli import main
from tests.gradekit.grading.tiny import (
    CELLS,
    DOUBLE,
    OPENING,
    RIGHT,
    SECRET,
    SQUARED,
    grade,
    notebook,
    rows,
    write,
    write_sheet,
    zipped,
)

TAG = "<img src=x onerror=alert(1)>"
EXPORT = f"""#!/usr/bin/env python
# In[1]:
get_ipython().run_line_magic('matplotlib', 'inline')
{OPENING}
# In[2]:
get_ipython().run_cell_magic('time', '', {DOUBLE!r})
# In[3]:
!pip install nothing
total = 14
"""
CLASS = {
    "ada.ipynb": notebook(RIGHT),
    "bob/sums (1).ipynb": notebook(SQUARED),
    "bea.ipynb": notebook(SQUARED),
    "script.py": EXPORT,
    "corrupt.ipynb": b"{",
    "empty/": b"",
    "other.ipynb": notebook(['sheet = Sheet("products")']),
    f"=1+1{TAG}.ipynb": notebook([f"def double(x):\n    print({TAG!r})\n    1 / 0", f"{TAG!r}()"]),
    "../escape.ipynb": notebook(RIGHT),
}
GRADES = {
    f"'=1+1{TAG}": ("graded", "0"),
    "ada": ("graded", "4"),
    "bea": ("graded", "2"),
    "bob": ("graded", "2"),
    "corrupt": ("unreadable", ""),
    "empty": ("missing", ""),
    "other": ("review", ""),
    "script": ("graded", "3"),
}


@pytest.fixture(scope="module")
def first_run(tiny, tmp_path_factory, confinable):
    home = write(tmp_path_factory.mktemp("class"), {"all.zip": zipped(CLASS)})
    assert grade(tiny, home / "all.zip", home / "out") == GRADES
    return home


@pytest.fixture
def home(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "home")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def text(path):
    return path.read_text(encoding="utf-8")


def test_the_tables(first_run):
    lines = (first_run / "out/grades.csv").read_bytes().split(b"\r\n")
    assert lines[0] == b"\xef\xbb\xbfstudent,status,score,max_score,double,total,parity"
    assert lines[4:6] == [b"bob,graded,2,4,0,1,1", b"corrupt,unreadable,,4,,,"]
    assert {k: row["reason"] for k, row in rows(first_run / "out/review.csv").items()} == {
        "corrupt": "corrupt.ipynb is damaged: its JSON breaks off at line 1.",
        "empty": "Nothing was handed in.",
        "other": "Wrong sheet: other.ipynb is sheet products, not sums.",
    }
    assert sorted(path.name for path in first_run.iterdir()) == ["all.zip", "out"]


def test_the_pages_diagnose_and_hold_no_solution_and_no_students_markup(first_run):
    pages = [*first_run.glob("out/**/*.html")]
    assert len(pages) == len(GRADES) + 1
    for page in map(text, pages):
        page = re.sub(r'<img alt="[^"<>]*" style="[^"<>]*" src="data:image/[^"<>]*">', "", page)
        assert SECRET not in page and not re.search("<(img|script|link)", page)
    assert text(next(first_run.glob("out/feedback/=*"))).count("&lt;img src=x") >= 4
    bob, report = text(first_run / "out/feedback/bob.html"), text(first_run / "out/report.html")
    assert "You square it." in bob and "2 of 4 points" in bob
    assert re.search(r">2</td>.*<code>double</code>.*You square it", report)
    assert "The mean is 2.2 and the median 2" in report
    assert "Landlock" in report and "../escape.ipynb would leave its folder" in report


def test_a_regrade_runs_only_what_changed(tiny, home, capsys):
    before = contents(home)
    assert grade(tiny, home / "all.zip", home / "out") == GRADES
    index = {home / "out/by_hand/index.json": b""}  # it has the paths of this copy
    assert "run this time: 0." in capsys.readouterr().out
    assert contents(home) | index == before | index
    changed = {k: v for k, v in CLASS.items() if k != "bea.ipynb"} | {
        "ada.ipynb": notebook(SQUARED)
    }
    write(home, {"all.zip": zipped(changed)})
    assert grade(tiny, home / "all.zip", home / "out")["ada"] == ("graded", "2")
    assert "run this time: 1." in capsys.readouterr().out
    assert not (home / "out/feedback/bea.html").exists()


def test_overrides_survive_a_changed_sheet_and_edits_are_not_lost(home):
    rows_ = f"student,question,score,comment\nbob,double,1.5,Close {TAG}\ncorrupt,,3,By email\n"
    write(home, {"out/overrides.csv": rows_, "out/grades.csv": "my notes"})
    dearer = write_sheet(home / "course", [cell.replace("points=2", "points=5") for cell in CELLS])
    grades = grade(dearer, home / "all.zip", home / "out")
    assert [grades[k] for k in ("ada", "bob", "corrupt")] == [
        ("graded", s) for s in ("7", "3.5", "3")
    ]
    assert "1.5 of 5 points.</b> Close &lt;img" in text(home / "out/feedback/bob.html")
    assert text(home / "out/overrides.csv") == rows_
    assert text(home / "out/grades.edited-1.csv") == "my notes"


def test_gradebook_and_roster(tiny, home, capsys):
    book = "Student,ID,SIS Login ID,Section,Sums (7)\nPoints Possible,,,,10\n"
    book += '"Byron, Ada",1,ada,A,{}\n"Best, Bob",2,bob,A,{}\nCy,3,corrupt,A,1\nDi,4,di,A,\n'
    write(home, {"book.csv": book.format("", 9), "roster.txt": "ada\nDi\nEve Adams\n"})
    lists = "--gradebook", home / "book.csv", "--roster", home / "roster.txt"
    grades = grade(tiny, home / "all.zip", home / "out", *lists)
    assert grades == GRADES | {"Di": ("missing", ""), "Eve Adams": ("missing", "")}
    assert text(home / "out/gradebook.csv") == book.format(10, 5)
    assert re.search("Unmatched.*gradebook:.*bea; other; script", capsys.readouterr().out)
    grade(tiny, home / "all.zip", home / "out")
    assert "gradebook.csv is from an earlier run" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seed", "0"], "practice cases"),
        (["--jobs", "0"], "--jobs must be above 0"),
        (["--column", "x"], "--gradebook"),
        (["--roster", "nowhere.csv"], "There is no file nowhere.csv"),
        (["--gradebook", "out/gradebook.csv"], "would be overwritten"),
        (["--out", "all.zip"], "a folder of its own"),
    ],
)
def test_bad_options_change_nothing(tiny, home, capsys, monkeypatch, options, cause):
    monkeypatch.chdir(home)
    before = contents(home)
    assert main(["grade", str(tiny), "all.zip", "--out", "out", *options]) == 2
    assert cause in capsys.readouterr().err and contents(home) == before


@pytest.mark.parametrize(
    ("record", "cause"),
    [({"format": 1, "sheet": "x"}, "grades of x"), ({"format": 2, "sheet": "sums"}, "Upgrade")],
)
def test_another_runs_folder_is_refused(tiny, home, capsys, record, cause):
    write(home, {"out/run.json": json.dumps(record)})
    assert main(["grade", str(tiny), str(home / "all.zip"), "--out", str(home / "out")]) == 2
    assert cause in capsys.readouterr().err


def test_every_student_has_a_page_of_their_own():
    pages = page_names(["ada", "Ada", "a/b", "a\\b", "CON", "..", "x" * 300, "x" * 301])
    assert len({page.casefold() for page in pages.values()}) == 8
    assert all(re.fullmatch(r"feedback/[\w-]{1,60}\.html", page) for page in pages.values())


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(
    tiny, tmp_path, capsys, confinable, how
):
    stuck = notebook([OPENING, "import time\ndef double(x): time.sleep(999)"])
    write(tmp_path, {"in/ada.ipynb": notebook(RIGHT), "in/bob.ipynb": stuck, "temp/.keep": ""})
    out = tmp_path / "in/out"
    start = "import signal, sys; signal.signal(2, signal.default_int_handler); "
    start += "from lecturekit.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", start, "grade", tiny, tmp_path / "in", "--out", out]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    with psutil.Popen([*command, "--seconds", "500", "--jobs", "1"], env=environment) as grader:
        try:
            while not (out / "feedback/ada.html").exists() or not any(
                tmp_path.glob("temp/*/*/data")
            ):
                assert grader.poll() is None
                time.sleep(0.05)
            family = grader.children(recursive=True)
        finally:
            grader.send_signal(getattr(signal, how))
        assert grader.wait(60) == {"SIGINT": 130, "SIGKILL": -9}[how]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            deadline = time.monotonic() + 60
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)
    assert not any(tmp_path.glob("temp/lecturekit-*")) and not (out / "grades.csv").exists()
    assert [json.loads(text(path))["student"] for path in out.glob("results/*")] == ["ada"]
    (tmp_path / "in/bob.ipynb").unlink()
    assert grade(tiny, tmp_path / "in", out) == {"ada": ("graded", "4")}
    assert "run this time: 0." in capsys.readouterr().out


OTHER_SYSTEM = """
import os, signal, socket, sys, psutil, random, subprocess, asyncio, multiprocessing.connection
del os.fork, signal.SIGALRM, signal.setitimer, socket.send_fds, socket.recv_fds, os.O_PATH
sys.modules["resource"] = None
"""


def test_without_fork_alarms_or_landlock_only_unconfined_grades(
    tiny, tmp_path, monkeypatch, capsys
):
    hang = "import os\ndef double(x):\n    while not hasattr(os, 'fork'): pass\n    return 2 * x"
    write(
        tmp_path,
        {"system/sitecustomize.py": OTHER_SYSTEM, "in/ada.ipynb": notebook([hang, "total = 14"])},
    )
    monkeypatch.syspath_prepend(tmp_path / "system")
    monkeypatch.setattr(
        "gradekit.grading.sandbox.confining.sys", type("sys", (), {"platform": "win32"})
    )
    for name in "os.fork", "signal.SIGALRM", "signal.setitimer", "socket.send_fds":
        monkeypatch.delattr(name, raising=False)
    assert main(["grade", str(tiny), str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 2
    assert "--unconfined" in capsys.readouterr().err and not (tmp_path / "out").exists()
    grades = grade(tiny, tmp_path / "in", tmp_path / "out", "--unconfined", "--seconds", "0.5")
    assert grades == {"ada": ("graded", "1")}
    assert "did not finish in 0.5 s" in text(tmp_path / "out/feedback/ada.html")
    assert "Confinement: none" in text(tmp_path / "out/report.html")


def test_an_unknown_encoding_is_refused(tiny, home, capsys):
    command = "grade", tiny, home / "all.zip", "--out", home / "out", "--encoding", "no"
    assert main([*map(str, command)]) == 2
    assert "--encoding must be" in capsys.readouterr().err
