"""The notebooks in JupyterLab, used as people use them."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from gradekit.course.copying import course_root
from tests.browser.jupyterlab import PANEL, live_figures, move_a_control, run_all, run_notebook
from tests.gradekit.grading.tiny import grade

pytestmark = pytest.mark.browser
LECTURES = sorted((course_root() / "notebooks").glob("*.ipynb"))


def test_lab_opens_on_the_first_page(page, lab):
    page.goto(f"{lab}/?token=test")
    page.wait_for_function(f"{PANEL}?.context?.path === 'notebooks/00_start_here.ipynb'")
    page.locator(".jp-OutputArea img").first.wait_for()  # a widget's picture, before any run
    assert page.locator(".jp-OutputArea", has_text="model not found").count() == 0
    page.shoot("lab-first-page")


@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_every_widget_answers_a_move(page, lab, path):
    cells = json.loads(path.read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    run_notebook(page, lab, f"notebooks/{path.name}")
    for number, widget in enumerate(live_figures(page, sum("_explorer(" in c for c in code))):
        move_a_control(page, widget)
        page.shoot(f"lab-{path.stem}-{number}")
    assert page.locator(".jp-RenderedMarkdown mjx-merror").all_inner_texts() == []
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_dragging_the_depth_slider_redraws_the_iris_tree(page, lab):
    run_notebook(page, lab, "notebooks/01_reading_a_tree.ipynb")
    widget = live_figures(page, 1)[0]
    before = widget.locator("img").get_attribute("src"), widget.inner_text()
    handle = widget.locator(".noUi-handle").first
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"], steps=10)
    page.mouse.up()
    widget.locator(".widget-html").get_by_text("depth 5").wait_for()
    expect(widget.locator("img")).not_to_have_attribute("src", before[0])
    assert "depth 5" not in before[1].lower()


ACTIONS = ["reload", "duplicate", "move", "clear", "restart"]


@pytest.mark.parametrize("action", ACTIONS)
def test_a_quizs_grade_equals_its_summary_after(page, lab, course, tmp_path, action):
    """The first quiz is answered rightly, and the second wrongly and then, afterwards, rightly."""
    path = f"{action}/02_impurity.ipynb"
    shutil.copytree(course / "exercises/practice", course / action / "practice")
    shutil.copy(course / "exercises/02_impurity.ipynb", course / path)
    run_notebook(page, lab, path)
    type_letter(page, "largest_gini", "b")
    type_letter(page, "better_split", "a")
    expect_summary(page, 1)
    original = (course / path).read_bytes()
    if action == "reload":
        page.reload()
    elif action in ("duplicate", "move"):
        page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        copy = f"{action}/copy.ipynb" if action == "duplicate" else "elsewhere/02_impurity.ipynb"
        shutil.copytree(
            course / action / "practice", course / "elsewhere/practice", dirs_exist_ok=True
        )
        (course / copy).write_bytes(original)
        run_notebook(page, lab, path := copy)
    elif action == "clear":
        page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        page.evaluate(f"{PANEL}.context.save()")
        assert graded(course / path, tmp_path / "cleared") == "1"
    else:
        page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    options = page.locator(".jp-RenderedMarkdown", has_text="(d)").first
    options.hover()
    page.shoot(f"quiz-{action}")
    assert page.get_by_text("model not found").count() == 0
    type_letter(page, "better_split", "c")
    expect_summary(page, 2)
    assert graded(course / path, tmp_path) == "2"
    if action == "duplicate":
        assert graded(course / action / "02_impurity.ipynb", tmp_path / "original") == "1"
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def type_letter(page, name, letter):
    page.locator(".jp-CodeCell .cm-content", has_text=f"{name} = ").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(f'{name} = "{letter}"')


def expect_summary(page, points):
    run_all(page)
    page.get_by_text(f"{points} of 8 questions correct, {points} of 15 points").wait_for()
    page.evaluate(f"{PANEL}.context.save()")


def graded(path, folder):
    [(status, score)] = grade("02_impurity", path, folder / "out").values()
    assert status == "graded"
    return score
