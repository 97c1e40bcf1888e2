"""`lecturekit present`, on a copy of the course that has its solutions."""

import re

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from gradekit import notebooks
from gradekit.course.copying import copy_course

pytestmark = pytest.mark.browser
TYPED = "my_own_answer"
SHOWN, NOT_SHOWN = "notebooks/img/shown.png", ["solutions/answer.png", "drafts/exam.png"]


def write_pictures(course):
    """Write a lecture with one picture, and pictures that no lecture shows."""
    cells = [new_markdown_cell("![](img/shown.png) ![](../solutions/answer.png)")]
    notebooks.write(new_notebook(cells=cells), course / "notebooks/99_pictures.ipynb")
    for name in [SHOWN, *NOT_SHOWN]:
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_bytes(b"picture")


@pytest.fixture(scope="module")
def hall(present, tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    copy_course(course, solutions=True)
    sheet = course / "exercises/02_impurity.ipynb"
    sheet.write_bytes(sheet.read_bytes().replace(b"NotImplementedError", TYPED.encode()))
    stray = (course / "solutions/02_impurity.ipynb").read_bytes()
    (course / "notebooks/answers.ipynb").write_bytes(stray)
    write_pictures(course)
    return present(course / "notebooks/02_impurity.ipynb")


def test_a_lecture_shows_its_code_and_leads_to_others(page, hall):
    page.goto(hall)
    picture = page.locator("img.widget-image").first
    picture.scroll_into_view_if_needed()
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").first.press("End")
    page.wait_for_function("([i, src]) => i.src !== src", arg=[picture.element_handle(), before])
    page.locator("mjx-container").first.wait_for()
    page.shoot("present")
    code = "\n".join(page.locator(".jp-InputArea-editor").all_inner_texts())
    assert "print(" in code
    assert not [word for word in ("use_style", "show_source", "_explorer") if word in code]
    assert "Teaching note" not in page.content()

    page.get_by_role("link", name="← 01").first.click()
    page.locator("h1", has_text="01").wait_for()
    page.wait_for_load_state()  # Voilà sends a page in parts
    assert "Teaching note" not in page.content()
    links = page.locator("#rendered_cells a").evaluate_all("links => links.map(a => a.pathname)")
    assert "/voila/render/exercises/01_reading_a_tree.ipynb" in links


def test_a_sheet_is_blank_and_its_link_reaches_the_section(page, hall):
    page.goto(f"{hall}/voila/render/exercises/02_impurity.ipynb")
    link = page.get_by_role("link", name="The cost of a split").first
    link.wait_for()
    assert "NotImplementedError" in page.content() and TYPED not in page.content()
    link.click()
    page.locator("img.widget-image").first.wait_for()
    heading = page.locator("h2", has_text="The cost of a split")
    at_the_top = "heading => Math.abs(heading.getBoundingClientRect().top) < 50"
    page.wait_for_function(at_the_top, arg=heading.element_handle())


def test_only_the_pages_own_pictures_are_served(page, hall):
    assert page.request.get(f"{hall}/voila/render/{SHOWN}").body() == b"picture"
    for name in NOT_SHOWN:
        assert page.request.get(f"{hall}/voila/files/{name}").status == 403


def test_the_allowed_pictures_are_the_same_with_windows_paths(tmp_path):
    from gradekit.course.presenting import Hall

    write_pictures(tmp_path)
    pattern = Hall(tmp_path / "notebooks/99_pictures.ipynb").picture_pattern()
    allowed = [one for one in (SHOWN, *NOT_SHOWN) if re.fullmatch(pattern, one.replace("/", "\\"))]
    assert allowed == [SHOWN]


def test_the_manual_is_served(page, hall):
    page.goto(f"{hall}/voila/render/docs/glossary.md")
    page.locator("#rendered_cells table").first.wait_for()


@pytest.mark.parametrize(
    "route", ["voila/render", "voila/files", "voila/api/contents", "voila/tree"]
)
def test_no_solution_is_served(page, hall, route):
    for name in ("solutions/02_impurity.ipynb", "solutions", "notebooks/answers.ipynb"):
        assert page.request.get(f"{hall}/{route}/{name}").status in (403, 404)
