"""A student who is stuck, in JupyterLab."""

import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from gradekit import notebooks
from tests.browser.jupyterlab import PANEL, run_notebook

pytestmark = pytest.mark.browser


def test_from_a_failed_check_to_the_worked_answer_and_the_lecture(page, lab, course):
    sheet = notebooks.read(course / "exercises/02_impurity.ipynb")
    sheet.cells[1:] = [
        next(cell for cell in sheet.cells if "Sheet(" in cell.source),
        new_code_cell('gini_by_hand = 38 / 64\nsheet.check("gini_by_hand")'),
        new_code_cell('def entropy(counts):\n    return 0.5\n\n\nsheet.check("entropy")'),
        new_code_cell('sheet.stuck("entropy")'),
    ]
    notebooks.write(sheet, course / "exercises/stuck.ipynb")
    page.set_viewport_size({"width": 1400, "height": 1700})
    run_notebook(page, lab, "exercises/stuck.ipynb")
    outputs = page.locator(".jp-OutputArea-output")
    outputs.filter(has_text="Why.").first.locator("mjx-container").first.wait_for()
    answer = outputs.locator("details pre", has_text="def entropy")
    expect(outputs.filter(has_text="Outline.")).to_be_visible()
    expect(answer).to_be_attached()
    expect(answer).to_be_hidden()
    page.get_by_text("Show the worked answer").click()
    expect(answer).to_be_visible()
    page.shoot("stuck")
    outputs.filter(has_text="Read again").locator("a").click()
    page.wait_for_function(f"{PANEL}?.context.path === 'notebooks/02_impurity.ipynb'")
