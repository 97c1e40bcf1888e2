"""An assistant marks a generated class by keyboard, through to upload.csv."""

import csv
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from lecturekit.cli import main
from tests.grading.essays import LECTUREKIT, work, write_class, write_solution

pytestmark = pytest.mark.browser

HOSTILE = (
    "Hostile <script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> "
    r"![](http://outside.invalid/a.png) $\text{<img src=x onerror='window.ran=1'>}$"
)
KINDS = [  # an answer, the keys that it deserves, and their points
    ("Leaves get **small**, so the variance grows:\n\n$$\\frac{\\sigma^2}{n_t}$$", "12", 2.5),
    ("Each leaf has few rows.", "1", 1.5),
    (r"High variance, $\mathrm{Var}(\hat y)$.", "2", 1),
    ("Because it is too deep.", "0", 0),
    (HOSTILE, "0", 0),
]


@contextmanager
def marking(page, folder, marker="amy"):
    command = [LECTUREKIT, "mark", folder, "--no-browser", "--marker", marker]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            yield
        finally:
            server.kill()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def says(page, where, text):
    expect(page.locator(where)).to_contain_text(text)


def uploaded(folder):
    rows = csv.DictReader((folder / "out/upload.csv").read_text("utf-8-sig").splitlines())
    return {row["Student"]: float(row["essay (7)"]) for row in rows if row["ID"]}


def test_a_class_of_30_is_marked_by_keyboard(page, tmp_path):
    solution = write_solution(tmp_path)
    students = {f"kim{k:02}": work(solution, KINDS[k % 5][0], drawn=k % 5 == 0) for k in range(27)}
    students |= {
        "blank": work(solution),
        "filer": work(solution, changes={"return 2 * x": "return x * int(open('two.txt').read())"}),
        "torn": "{",
    }
    grade = ["grade", str(solution), *write_class(tmp_path, students)]
    assert main(grade) == 0 and uploaded(tmp_path).keys() == {"Blank"}
    with marking(page, tmp_path / "out"):
        says(page, "#model", "follow the noise")
        press(page, "Enter")
        says(page, "#error", "Nothing is chosen")
        page.shoot("mark-nothing-chosen")
        commented = False
        for left in range(27, 0, -1):
            says(page, "#questions", f"overfit: {left} of 29 open")
            says(page, "#state", "Not marked yet")
            text = page.inner_text("#cells")
            assert "kim" not in page.inner_text("body")
            kind = next(k for k, one in enumerate(KINDS) if text.startswith(one[0][:7]))
            if kind == 3:
                press(page, "c")
                page.keyboard.press("ArrowDown") if commented else page.keyboard.type("Say why.")
                press(page, "Enter")
                commented = True
            if kind == 4:
                page.shoot("mark-hostile")
            press(page, *KINDS[kind][1])
            if KINDS[kind][1] != "0":
                says(page, "#state", "Begun")
                page.shoot(f"mark-written-{kind}")
                press(page, "Enter")
        says(page, "#finished", "This question is done")
        page.locator("#choices input").first.fill("1,5")
        press(page, "Enter", "]")
        says(page, "#state", "untouched")
        page.shoot("mark-untouched")
        press(page, "]")
        says(page, "#cells mark", "def double")
        page.shoot("mark-flagged")
        press(page, "s", "7", "Enter", "Enter")
        says(page, "#error", "Not saved. The score must be from 0 to 2.")
        press(page, "s", "2", "Enter", "Enter", "]")
        says(page, "#notes", "to show names")
        assert "torn" not in page.inner_text("body")
        page.shoot("mark-veiled")
        press(page, "n")
        for left in range(6, 0, -1):  # the torn file, and five with one long text
            says(page, "#questions", f"Whole submissions: {left} of 6 open")
            says(page, "#state", "Not marked yet")
            says(page, "#notes", re.compile("is also in: kim|torn.ipynb is damaged"))
            is_torn = "torn" in page.inner_text("#notes")
            page.shoot("mark-unreadable" if is_torn else "mark-copy")
            press(page, *(["s", "1", "Enter", "Enter"] if is_torn else ["0"]))
        says(page, "#finished", "Nothing is left to mark. Now grade again")
        page.shoot("mark-finished")
        assert page.evaluate("window.ran") is None
    press(page, "s", "2", "Enter")
    says(page, "#error", "Not saved. The server has stopped")
    page.shoot("mark-stopped")
    assert main(grade) == 0
    expected = {f"Kim{k:02}": 4 + KINDS[k % 5][2] for k in range(27)}
    assert uploaded(tmp_path) == expected | {"Blank": 4, "Filer": 4, "Torn": 1}
    for student, text in ("kim04", "Hostile"), ("kim03", "Say why."), ("kim08", "Say why."):
        page.goto((tmp_path / f"out/feedback/{student}.html").as_uri())
        says(page, "body", text)
        assert page.evaluate("window.ran") is None and not page.outside
    page.goto((tmp_path / "out/feedback/kim00.html").as_uri())
    assert page.evaluate("document.images[0].naturalWidth") == 400


def test_conflicts_are_shown_and_settled(page, tmp_path):
    solution = write_solution(tmp_path)
    grade = ["grade", str(solution), *write_class(tmp_path, {"kim": work(solution, "Noise.")})]
    assert main(grade) == 0
    shutil.copytree(tmp_path / "out", tmp_path / "other")
    for folder, marker, keys, points in ("out", "amy", "12", "1"), ("other", "ben", "1", "1.5"):
        with marking(page, tmp_path / folder, marker):
            page.locator("#choices input").first.fill(points)
            press(page, "Enter", *keys, "Enter")
            says(page, "#state", "Marked")
    assert main(["mark", str(tmp_path / "out"), "--merge", str(tmp_path / "other")]) == 0
    with marking(page, tmp_path / "out"):
        says(page, "#state", "Conflict")
        press(page, "1", "Enter")
        says(page, "#error", "Choose one")
        page.shoot("mark-conflict")
        press(page, page.get_by_role("button", name="ben,").locator("kbd").inner_text())
        says(page, "#state", "points of an item")
        page.shoot("mark-disputed")
        page.get_by_role("button", name="ben: 1.5").click()
        says(page, "#finished", "Nothing is left")
    assert main(grade) == 0 and uploaded(tmp_path) == {"Kim": 5.5}
