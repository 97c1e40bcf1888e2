"""An assistant marks a generated class on the marking page, through to upload.csv."""

import csv
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from gradekit.grading.manual.log import Log
from gradekit.grading.manual.page_data import PageData
from lecturekit.cli import main
from tests.gradekit.grading.essays import (
    AS_TEXT,
    LECTUREKIT,
    with_code_as_text,
    work,
    write_class,
    write_solution,
)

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
NINE_ITEMS = {
    f"Item {k}: says why the test score falls as the tree grows": 0.5 for k in range(1, 10)
}
LAPTOP = {"width": 1280, "height": 800}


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


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Three answers to mark by a rubric of nine items, and a function in a Markdown cell."""
    folder = tmp_path_factory.mktemp("nine")
    rubric = {'{"Small leaves": 2, "Names the variance": 1}': repr(NINE_ITEMS)}
    solution = write_solution(folder, rubric)
    students = {name: work(solution, f"Answer {k}.") for k, name in enumerate(["ann", "bo", "cy"])}
    students["texter"] = with_code_as_text(solution)
    assert main(["grade", str(solution), *write_class(folder, students)]) == 0
    return folder / "out"


@pytest.fixture
def out(graded, page, tmp_path):
    """A copy of the grading folder, whose marking page is open."""
    folder = shutil.copytree(graded, tmp_path / "out")
    page.set_viewport_size(LAPTOP)
    page.on("dialog", lambda dialog: dialog.accept())
    with marking(page, folder):
        says(page, "#state", "Not marked yet")
        yield folder


def stored(folder):
    """The marks on `overfit` that are begun or done, and the rubric's points, from the log."""
    board = PageData(folder, Log(folder)).overview("overfit", names=False)
    marks = [row["mark"] for row in board["rows"] if row["versions"]]
    return marks, [item["points"] for item in board["rubric"]]


def item(page, number):
    return page.get_by_role("button", name=f"Item {number}:")


def slow_click(page, target):
    """Hold the button down for long enough that the page could redraw meanwhile."""
    target.hover()
    page.mouse.down()
    page.wait_for_timeout(700)
    page.mouse.up()


def test_a_redraw_leaves_the_focus_in_the_next_items_box(page, out):
    boxes = page.locator("#choices input")
    boxes.first.fill("1")
    boxes.nth(1).click()
    says(page, "#choices", "(0.5 in the sheet)")
    press(page, "2")
    assert boxes.nth(1).input_value() == "2"
    press(page, "Enter")
    expect(item(page, 2)).to_contain_text("in the sheet")
    assert stored(out) == ([], [1, 2, *[0.5] * 7])


def test_a_comment_survives_a_reload(page, out):
    page.locator("#class .open").last.click()
    expect(page.locator("#class .open").last).to_have_attribute("aria-pressed", "true")
    who = page.inner_text("#who")
    press(page, "c")
    page.keyboard.type("Say why.")
    page.reload()
    says(page, "#who", "Answer")
    assert page.inner_text("#who") == who and page.input_value("#comment") == "Say why."


def test_a_comment_is_saved_during_a_pause_and_typing_goes_on(page, out):
    press(page, "c")
    page.keyboard.type("Say ")
    says(page, "#state", "Begun")
    assert stored(out)[0][0]["comment"] == "Say"
    page.keyboard.type("why.")
    assert page.input_value("#comment") == "Say why."


def test_a_comment_and_the_click_that_follows_it_both_count(page, out):
    press(page, "c")
    page.keyboard.type("Say why.")
    slow_click(page, item(page, 1))
    press(page, "2")
    expect(item(page, 2)).to_have_attribute("aria-pressed", "true")
    [mark], _ = stored(out)
    assert (mark["comment"], mark["items"]) == ("Say why.", [*NINE_ITEMS][:2])


@pytest.mark.parametrize("score, key", [("7", "ArrowRight"), ("x", "]")])
def test_a_wrong_score_keeps_the_comment_and_the_answer_on_the_page(page, out, score, key):
    who = page.inner_text("#who")
    press(page, "s", score, "Enter", "c")
    page.keyboard.type("Say why.")
    press(page, "Enter", key)
    page.wait_for_timeout(1000)
    assert page.inner_text("#who") == who and page.input_value("#score") == score
    says(page, "#error", "Not saved.")
    page.shoot("mark-wrong-score")
    assert [mark["comment"] for mark in stored(out)[0]] == ["Say why."]
    press(page, "s", "2", "Enter", "Enter")
    says(page, "#questions", "overfit: 3 of 4 open")


def test_a_comment_that_is_typed_ahead_of_a_slow_server_goes_to_the_next_student(page, out):
    held = []
    page.route("**/mark", lambda route: held.append(route), times=1)
    press(page, "1", "Enter", "c")
    page.keyboard.type("For the second.")
    held[0].continue_()
    says(page, "#questions", "overfit: 3 of 4 open")
    page.wait_for_timeout(500)
    assert page.input_value("#comment") == "For the second."
    press(page, "Enter", "2", "Enter")
    says(page, "#questions", "overfit: 2 of 4 open")
    marks = {mark["items"][0][:6]: mark["comment"] for mark in stored(out)[0]}
    assert marks == {"Item 1": "", "Item 2": "For the second."}


def is_in_sight(page, where):
    return page.locator(where).evaluate("""element => {
        const {left, top, bottom} = element.getBoundingClientRect();
        return [top + 2, bottom - 2].every(y => document.elementFromPoint(left + 9, y) === element);
    }""")


def test_the_score_is_in_sight_with_a_rubric_of_nine_items(page, out):
    for number in range(3):
        assert is_in_sight(page, "#sum") and is_in_sight(page, "#state")
        item(page, 9).click()
        press(page, "c")
        page.keyboard.type(f"Comment {number}: name the variance, and say what happens to it.")
        says(page, "#sum", "Score: 0.5 of 3")
        page.shoot(f"mark-nine-items-{number}")
        assert all(is_in_sight(page, part) for part in ("#sum", "#score", "#confirm"))
        page.click("#confirm")
        says(page, "#questions", f"overfit: {3 - number} of 4 open")
    page.set_viewport_size({"width": 700, "height": 600})
    page.shoot("mark-narrow")
    assert is_in_sight(page, "#sum")


def test_a_function_in_a_markdown_cell_is_shown_as_typed_on_both_pages(page, out):
    page.get_by_role("button", name="double:").click()
    says(page, "#notes", "but as text")
    page.shoot("mark-code-as-text")
    assert AS_TEXT in page.inner_text("#cells")
    page.goto((out / "feedback/texter.html").as_uri())
    page.shoot("feedback-code-as-text")
    assert AS_TEXT in page.inner_text("body")


def test_the_browser_is_started_without_the_token(page, graded, tmp_path):
    browser = tmp_path / "browser"  # it only prints its command line
    browser.write_text('#!/bin/sh\necho "opened $*"\n')
    browser.chmod(0o700)
    command, environment = [LECTUREKIT, "mark", graded], os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env=environment,
        # A shell's background job ignores Ctrl-C, and the server would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            token = re.search(r"http://\S+/(\S+)/", server.stdout.readline())[1]
            opened = next(line for line in server.stdout if line.startswith("opened")).split()[1]
            assert token not in opened
            file = Path(unquote(urlsplit(opened).path))
            assert file.parent.stat().st_mode & 0o077 == 0
            page.goto(opened, wait_until="commit")
            says(page, "#state", "Not marked yet")
            server.send_signal(signal.SIGINT)
            server.wait(60)
            assert not file.exists()
        finally:
            server.kill()
