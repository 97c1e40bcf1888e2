"""Slides, a site and `present`, made from an instructor's own small course."""

import base64
import io
import shutil
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from gradekit import notebooks
from gradekit.course.copying import TEACHING_NOTE
from lecturekit.cli import main
from tests.browser.pages import go_to_slide_with, loaded, open_deck, open_speaker_view, settings
from tools.course import ROOT

pytestmark = pytest.mark.browser
LECTURE = "20_boosting"
SET_UP = """\
%matplotlib inline
import pandas as pd
from lecturekit import widgets
table = pd.read_csv("own.csv")
"""
TABLE = "a,b,c,kind\n0,0,5,x\n1,1,3,x\n2,0,4,y\n3,1,1,y\n4,0,2,x\n5,1,0,x\n"
DETAIL = "<details><summary>In more detail</summary>\n\nIts slope is 1.\n\n</details>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="30"/></svg>'


def slide(cell, kind="slide"):
    cell.metadata.slideshow = {"slide_type": kind}
    return cell


def write_lecture(folder):
    png = io.BytesIO()
    Image.new("RGB", (40, 40), "blue").save(png, "png")
    (folder / "img").mkdir()
    (folder / "img/a file.png").write_bytes(png.getvalue())
    (folder / "img/drawing.svg").write_text(SVG)
    (folder / "own.csv").write_text(TABLE)
    pictures = new_markdown_cell(
        "![own](img/a%20file.png) ![own](img/drawing.svg) ![own](attachment:pasted.png)",
        attachments={"pasted.png": {"image/png": base64.b64encode(png.getvalue()).decode()}},
    )
    cells = [
        slide(new_markdown_cell("# 20 · Boosting\n\nSee [a lecture that is gone](01_gone.ipynb).")),
        slide(new_code_cell(SET_UP), "skip"),
        slide(new_markdown_cell(f"{TEACHING_NOTE}</summary>\n\nSay $x^2$.\n\n</details>"), "notes"),
        slide(pictures),
        slide(new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()")),
        slide(new_markdown_cell(f"The line rises.\n\n{DETAIL}"), "subslide"),
        slide(new_code_cell("print(6 * 7)  # shown code")),
        new_code_cell("print(9 * 9)  # folded code", metadata={"jupyter": {"source_hidden": True}}),
        slide(new_markdown_cell("**Predict, then try.** What happens at depth 1?")),
        new_code_cell('widgets.depth_explorer(table, "kind")'),
        slide(
            new_markdown_cell("<details><summary>What to notice</summary>\n\nLess.\n\n</details>")
        ),
    ]
    lecture = new_notebook(cells=cells)
    notebooks.execute(lecture, folder)
    notebooks.write(lecture, folder / f"{LECTURE}.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy with one new lecture, a sheet, an exam, and a solution among the lectures."""
    folder = tmp_path_factory.mktemp("own") / "my teaching"
    assert main(["init", str(folder), "--solutions"]) == 0
    for path in [*folder.glob("notebooks/*.ipynb"), *folder.glob("exercises/*.ipynb")]:
        if path.relative_to(folder).as_posix() != "exercises/02_impurity.ipynb":
            path.unlink()
    write_lecture(folder / "notebooks")
    shutil.copy(folder / "solutions/02_impurity.ipynb", folder / "notebooks/answers.ipynb")
    exam = str(folder / "solutions/final.ipynb")
    assert main(["new", exam]) == 0 and main(["build", exam, "--exam"]) == 0
    assert (folder / "exercises/final.ipynb").exists()
    return folder


@pytest.fixture(scope="module")
def build(course):
    """Run the commands of the instructors' guide, with this Python and no new install."""
    python = ["BIN=" + sys.executable.rpartition("/")[0], "--old-file=.venv/has-teach"]
    command = ["make", "slides", "site", f"COURSE={course}", "SOLUTIONS=1", *python]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"{course}/build/slides" in done.stdout and f"{course}/build/site" in done.stdout
    return course / "build"


def open_page(page, build, kind):
    if kind == "deck":
        open_deck(page, build, LECTURE)
    else:
        page.goto((build / f"site/notebooks/{LECTURE}.html").as_uri())


def test_only_the_copys_own_pages_are_built_and_no_exam(build):
    def stems(folder):
        return [path.stem for path in (build / folder).glob("*.html")]

    assert stems("slides") == stems("site/notebooks") == [LECTURE]
    assert stems("site/exercises") == stems("site/solutions") == ["02_impurity"]


@pytest.mark.parametrize("kind", ["deck", "site"])
def test_the_lectures_own_pictures_are_shown(page, build, kind):
    open_page(page, build, kind)
    widths = page.get_by_alt_text("own").evaluate_all("all => all.map(one => one.naturalWidth)")
    assert widths == [40, 40, 40]


@pytest.mark.parametrize("kind", ["deck", "site"])
def test_a_widget_shows_the_instructors_own_table(page, build, kind):
    open_page(page, build, kind)
    figure = (go_to_slide_with(page, ".live") if kind == "deck" else page).locator(".live")
    before = loaded(page, figure.locator("img")).get_attribute("src")
    expect(figure.locator(".numbers")).to_contain_text("6 of 6")
    figure.locator("input[type=range]").press("Home")
    expect(figure.locator(".numbers")).to_contain_text("4 of 6")
    assert figure.locator("img").get_attribute("src") != before
    assert settings(figure) == ["a", "b", "1"]
    expect(figure.locator("select").first).to_be_disabled()


def test_a_deck_leaves_out_folded_code(page, build):
    open_deck(page, build, LECTURE)
    text = go_to_slide_with(page, "pre.printed").inner_text()
    assert "shown code" in text and "42" in text and "81" in text
    assert "folded code" not in page.content()


def test_a_figure_is_repeated_with_its_text_and_folded_text_gets_a_slide(page, build):
    open_deck(page, build, LECTURE)
    slide = go_to_slide_with(page, "img.repeated")
    assert "The line rises." in slide.inner_text() and "slope" not in slide.text_content()
    page.keyboard.press("PageDown")
    expect(slide.get_by_text("Its slope is 1.")).to_be_visible()


def test_the_site_folds_folded_code(page, build):
    open_page(page, build, "site")
    expect(page.get_by_text("# shown code")).to_be_visible()
    expect(page.get_by_text("81", exact=True)).to_be_visible()
    expect(page.get_by_text("# folded code")).to_be_hidden()
    page.locator(".cell", has_text="folded code").locator("summary").click()
    expect(page.get_by_text("# folded code")).to_be_visible()


def test_present_leaves_out_folded_code(page, present, course):
    page.goto(present(course / f"notebooks/{LECTURE}.ipynb"))
    expect(page.get_by_text("# shown code")).to_be_visible()
    expect(page.get_by_text("81", exact=True)).to_be_visible()
    assert "folded code" not in page.inner_text("body")


def test_a_formula_in_a_speaker_note_shows_once(page, build):
    open_deck(page, build, LECTURE)
    notes = open_speaker_view(page).locator(".speaker-controls-notes")
    expect(notes).to_contain_text("Say")
    assert notes.locator("svg:visible, math:visible").count() == 1


def test_a_folder_without_lectures_is_refused(tmp_path):
    command = [sys.executable, "-m", "tools.slides", "--course", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 2 and "there are no lectures in" in done.stderr
    assert list(tmp_path.iterdir()) == []
