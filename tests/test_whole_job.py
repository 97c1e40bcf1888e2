"""Each user's whole job, through the installed command. `make test-windows` runs this under Wine.

The folder has a space and an accent, the console cannot print ω̂, and files get CRLF line ends.
"""

import asyncio
import csv
import json
import os
import re
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from nbformat.v4 import new_code_cell
from tornado.websocket import websocket_connect

from benchmarks.classroom import ANSWERS, Work
from gradekit import notebooks
from gradekit.sheets.stamps import stamp_of
from tests.gradekit.authoring.weekly import ODD_FIRST, add_cells, right, work, write_week
from tests.gradekit.grading.tiny import rows, write
from tests.servers import serving

pytestmark = pytest.mark.slow
LECTUREKIT = shutil.which("lecturekit", path=sysconfig.get_path("scripts"))
HIDDEN = ["--no-browser", "--port={port}"]
WORDS = "words, año.txt"
ENDLESS = "def double(x):\n    while True:\n        pass"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoé at work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONUTF8", "0")
    return folder


def run(*words, status=0, cwd=None):
    command = [LECTUREKIT, *map(str, words)]
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    said = (done.stdout + done.stderr).decode("cp1252", errors="replace")
    assert done.returncode == status and "Traceback" not in said, said
    return said


def fetch(url, data=None):
    body = None if data is None else json.dumps(data).encode()
    request = Request(url, body, {"Origin": re.match(r"http://[^/]*", url)[0]})
    return build_opener(ProxyHandler({})).open(request, timeout=300).read().decode()


def check_out_with_crlf(folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        if path.suffix in (".ipynb", ".json", ".jsonl", ".md", ".txt", ".csv", ".py", ".html"):
            path.write_bytes(re.sub(rb"\r?\n", b"\r\n", path.read_bytes()))


async def in_kernel(lab, notebook, code):
    """Run `code` in the kernel that JupyterLab starts for a notebook, and return its outputs."""
    asked = {"path": notebook, "type": "notebook", "kernel": {"name": "python3"}}
    kernel = json.loads(fetch(f"{lab}/api/sessions?token=test", asked))["kernel"]["id"]
    address = f"ws{lab[4:]}/api/kernels/{kernel}/channels?token=test"
    channel, outputs = await websocket_connect(address, connect_timeout=300), []
    header = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "version": "5.3"}
    request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
    await channel.write_message(json.dumps(request | {"content": {"code": code, "silent": False}}))
    while True:
        message = await channel.read_message()
        if isinstance(message, str) and '"execute_request"' in message:  # bytes hold a picture
            content = json.loads(message)["content"]
            if content.get("execution_state") == "idle":
                channel.close()
                return json.dumps(outputs, ensure_ascii=False)
            outputs += [content[key] for key in ("text", "data", "evalue") if key in content]


def test_a_student_opens_the_course_and_checks_a_sheet_in_jupyterlab(home):
    assert "Copied" in run("init", "ω̂ course")
    check_out_with_crlf("ω̂ course")
    assert "Kept" not in run("init", "ω̂ course")
    write(home / "ω̂ course/exercises", {"word.txt": "ω̂ año"})
    code = [
        "from lecturekit.sheets import Sheet",
        "sheet = Sheet('02_impurity')",
        "print(open('word.txt').read())",
        ANSWERS["gini"],
        "display(sheet.check('gini'))",
        "def entropy(counts):\n    while True:\n        pass",
        "display(sheet.check('entropy'))",
    ]
    options = [*HIDDEN, "--ip=127.0.0.1", "--IdentityProvider.token=test"]
    with serving([LECTUREKIT, "lab", "ω̂ course", "--", *options], home) as lab:
        assert "00_start_here.ipynb" in fetch(f"{lab}/?token=test")
        running = in_kernel(lab, "exercises/02_impurity.ipynb", "\n".join(code))
        shown = asyncio.run(asyncio.wait_for(running, 300))
    assert "ω̂ año" in shown and "✓" in shown and "did not finish in 5 s" in shown, shown


def test_a_student_checks_sheets_on_a_console_that_lacks_their_symbols(home):
    run("init", ".")
    natural_log = Work(answers={"entropy": ANSWERS["entropy"].replace("log2", "log")})
    write(home, {"exercises/02_impurity.ipynb": natural_log.content()})
    check_out_with_crlf(home)
    assert "7 of 8 questions correct" in run("check", "exercises/02_impurity.ipynb", status=1)
    said = run("check", "exercises/11_robustness.ipynb", status=1)
    assert r"\N{GREEK SMALL LETTER OMEGA}" in said


def test_an_instructor_presents_a_lecture(home):
    pytest.importorskip("voila")
    run("init", ".")
    check_out_with_crlf(home)
    with serving(
        [LECTUREKIT, "present", "02", "--", *HIDDEN, "--Voila.ip=127.0.0.1"], home
    ) as hall:
        page = fetch(hall)
        assert "jupyter.widget-view" in page and "Traceback" not in page
        assert "There was an error" not in page and "03 cart" in page
        assert "Glossary" in fetch(f"{hall}/voila/render/docs/glossary.md")


def write_sheet(course, **changes):
    """A sheet of 5 points, whose last answer counts the characters of a text file."""
    path = write_week(course, "week1", **changes)
    imports = "import numpy as np\nfrom lecturekit.sheets import Sheet\n"
    work(path, {"import numpy": f'{imports}sheet = Sheet("week1", files=["{WORDS}"])'})
    add_cells(
        path,
        new_code_cell(f'text = open("{WORDS}").read()'),
        new_code_cell("### BEGIN SOLUTION\nlength = len(text)\n### END SOLUTION"),
        new_code_cell('sheet.value("length", points=1, objective=1)'),
    )


def test_a_sheet_goes_from_its_release_to_the_terms_totals(home):
    course, sheet = home / "course", Path("exercises/week1.ipynb")
    write(course, {f"solutions/{WORDS}": "ω̂\naño\n"})
    write_sheet(course)
    run("release", "../class", "week1", cwd=course)
    for student in "Zoé", "Łukasz":
        shutil.copytree("class", student, ignore=shutil.ignore_patterns("install"))
        work(student / sheet, right("a") | {"length =": "length = 7"})
        check_out_with_crlf(student)
    work("Łukasz" / sheet, {"def double": ENDLESS, "length =": "length = len(open('a').read())"})

    # The instructor reorders a quiz. Git gives all files other line ends, which is no change.
    check_out_with_crlf("class")
    write_sheet(course, options=ODD_FIRST)
    check_out_with_crlf(course)
    assert "has changed" in run("release", "../class", "week1", cwd=course)
    assert (
        stamp_of(notebooks.read("class" / sheet))["files"]
        == (stamp_of(notebooks.read("Zoé" / sheet))["files"])
    )
    assert "Updated" in run("update", "--from", "../class", cwd="Zoé")
    assert [path.name for path in Path("Zoé/exercises/before-update").glob("*.txt")] == []

    with zipfile.ZipFile("download.zip", "w") as download:
        download.write("Zoé" / sheet, "Zoé_11_assignsubmission_file/week1.ipynb")
        download.writestr("Zoé_11_assignsubmission_file/what? 12:30.csv", "from a Mac")
        download.write("Łukasz" / sheet, "Łukasz_12_assignsubmission_file/week1.ipynb")
    header = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade)"
    people = ["Participant 11,Zoé,z@example.org,,,5,-", "Participant 12,Łukasz,l@example.org,,,5,-"]
    write(home, {"moodle.csv": "\r\n".join([header, *people])})
    grade = ["grade", "course/solutions/week1.ipynb", "download.zip", "--out", "marks/week 1"]
    grade += ["--gradebook", "moodle.csv", "--unconfined", "--seconds", "1"]
    assert "1 graded, 1 to review" in run(*grade)
    assert "did not finish" in next(home.glob("marks/*/feedback/Ł*")).read_text("utf-8")

    settle_the_flag("marks/week 1", score=0.5)
    check_out_with_crlf("marks")
    said = run(*grade)
    assert "2 graded, 0 to review" in said and "Notebooks run this time: 0" in said
    assert "edited" not in said and "since the last run" not in said
    with open("marks/week 1/upload.csv", encoding="utf-8-sig") as file:
        uploaded = {row["Full name"]: float(row["Grade"]) for row in csv.DictReader(file)}
    assert uploaded == {"Zoé": 5, "Łukasz": 2.5}

    folders = "marks/*" if os.name == "nt" else "marks/week 1"  # no shell expands it on Windows
    for _ in "first", "again":
        check_out_with_crlf(".")
        run("term", folders, "--out", "term.csv")
    totals = {name: row["score"] for name, row in rows(home / "term.csv").items()}
    assert totals == {"Zoé": "5", "Łukasz": "2.5"}


def settle_the_flag(folder, score):
    """Send the marking page's requests for the one flagged answer."""
    command = [LECTUREKIT, "mark", folder, "--no-browser", "--port={port}"]
    reading, writing = os.pipe()
    with open(reading, "rb") as said, serving(command, Path.cwd(), stdout=writing):
        os.close(writing)
        page = said.readline().split()[-1].decode()
        assert "page.js" in fetch(page)
        asked = {"question": None, "names": True}
        [row] = json.loads(fetch(f"{page}overview", asked))["rows"]
        answer = json.loads(fetch(f"{page}answer", {"id": row["id"], "whole": False} | asked))
        mark = {"seen": answer["seen"], "score": score, "comment": "ω̂ is right.", "done": True}
        fetch(f"{page}mark", asked | {"id": row["id"], "mark": mark, "replaces": []})
