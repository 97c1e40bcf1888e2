"""The widgets under a mouse and a finger, and after their kernel has ended."""

import base64
import io
import json
import shutil
import time

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect

from gradekit import notebooks
from gradekit.notebooks import KERNEL, WIDGET_VIEW
from lecturekit import widgets
from tests.browser.conftest import PATIENCE, in_both_browsers
from tests.browser.jupyterlab import (
    PANEL,
    live_figures,
    move_a_control,
    open_notebook,
    run_notebook,
    write_notebook,
)
from tests.browser.pointers import Fingers, by_finger, by_mouse, spots

pytestmark = pytest.mark.browser
FLOWER = "from lecturekit import widgets\n(flower := widgets.flower_explorer())"
SKETCH = "from lecturekit import widgets\n(sketch := widgets.sketch_explorer())"
DENSE = {"viewport": {"width": 1600, "height": 900}, "device_scale_factor": 2}
SCROLLER = "document.querySelector('.jp-WindowedPanel-outer')"
HOLD_UP = """
import os, time
pictures = []
def wait_for_the_file(change):
    pictures.append(change)
    open({name!r} + ".held", "w").close()
    while not os.path.exists({name!r}):
        time.sleep(0.05)
flower.image.observe(wait_for_the_file, "value")
"""


def until(page, condition):
    """For what happens in the kernel, where `expect` cannot look."""
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)


def drag_the_flower(page, widget):
    twin = widgets.flower_explorer()
    for drag, end in [(by_mouse, (5.0, 1.2)), (by_finger, (1.5, 2.7))]:
        drag(page, spots(widget, twin, (3, 2), (4, 0.5), (4, 1.5), end))
        widget.get_by_text(f"{end[0]} × {end[1]} cm").wait_for()
        expect(widget.locator(".widget-readout")).to_have_text([str(x) for x in end])


def printed(page, cell):
    """Run one cell, and return what it prints. The page may show that only later."""
    page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {cell}")
    page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => null)")
    outputs = page.evaluate(f"{PANEL}.model.cells.get({cell}).outputs.toJSON()")
    return "".join(output.get("text", "") for output in outputs).strip()


@in_both_browsers
def test_a_point_is_dragged_in_the_lab(page, lab, course):
    run_notebook(page, lab, write_notebook(course, "dragged", FLOWER))
    drag_the_flower(page, live_figures(page, 1)[0])
    assert page.outside == []
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_a_point_is_dragged_when_presenting(page, present, course):
    page.goto(present(course / write_notebook(course, "presented", FLOWER)))
    drag_the_flower(page, live_figures(page, 1)[0])


def swipe_scrolls(page, fingers, widget, across):
    """Swipe upwards on the picture, `across` of the way from its left edge, and see it move up."""
    image = widget.locator("img")
    image.scroll_into_view_if_needed()
    box, start = image.bounding_box(), page.evaluate(f"{SCROLLER}.scrollTop")
    x, y = box["x"] + across * box["width"], box["y"] + 0.8 * box["height"]
    fingers.down((x, y))
    for k in range(1, 10):
        fingers.move((x, y - 20 * k))
    page.wait_for_function(f"{SCROLLER}.scrollTop > {start} + 100")
    fingers.cancel()  # after a lifted finger, the page would go on scrolling


@pytest.mark.parametrize("page", [{"has_touch": True}], indirect=True, ids=["touch"])
def test_a_finger_drags_what_can_be_dragged_and_scrolls_from_elsewhere(page, lab, course):
    cells = FLOWER, "widgets.depth_explorer()", r"print('\n' * 100)"
    run_notebook(page, lab, write_notebook(course, "touched", *cells))
    [flower, depth], fingers = live_figures(page, 2), Fingers(page)
    upwards = spots(flower, widgets.flower_explorer(), *((5, k / 5) for k in range(2, 13)))
    start = page.evaluate(f"{SCROLLER}.scrollTop")

    fingers.drag(upwards)
    expect(flower).to_contain_text("5.0 × 2.4 cm")
    box = flower.locator(".noUi-handle").first.bounding_box()
    fingers.drag([(box["x"] + 8 + 20 * k, box["y"] + 8 - 3 * k) for k in range(12)])
    expect(flower).to_contain_text("7.5 × 2.4 cm")

    fingers.down(upwards[0])
    fingers.down(upwards[5], finger=1)  # a second finger neither takes the point nor lets it go
    fingers.move(upwards[8], finger=1)
    fingers.up(finger=1)
    fingers.move(upwards[3])
    expect(flower).to_contain_text("5.0 × 1.0 cm")
    assert page.evaluate(f"{SCROLLER}.scrollTop") == start

    fingers.cancel()
    swipe_scrolls(page, fingers, flower, 0.8)  # on the tree, beside the plane
    swipe_scrolls(page, fingers, depth, 0.2)  # this widget has nothing to drag
    assert "5.0 × 1.0 cm" in flower.inner_text()
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


@pytest.mark.parametrize("grip", ["picture", "slider"])
def test_a_fast_drag_ends_on_its_last_position_with_no_backlog(page, lab, course, grip):
    """The first redraw lasts until the drag is over. Only one more may follow it."""
    cells = FLOWER, HOLD_UP.format(name=grip), "print(len(pictures))"
    run_notebook(page, lab, write_notebook(course, grip, *cells))
    [widget] = live_figures(page, 1)
    path = spots(widget, widgets.flower_explorer(), *((3 + k / 10, 2) for k in range(47)))
    if grip == "slider":
        box = widget.locator(".noUi-handle").first.bounding_box()
        path = [(box["x"] + 8 + 5 * k, box["y"] + 8) for k in range(47)]
    by_mouse(page, path, lambda: until(page, (course / f"{grip}.held").exists))
    (course / grip).touch()
    widget.get_by_text("7.5 × 2.0 cm").wait_for()
    page.wait_for_timeout(1500)  # for a backlog to show
    assert int(printed(page, 2)) == 2
    assert "7.5 × 2.0 cm" in widget.inner_text()
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


@in_both_browsers
def test_a_sketch_is_the_next_cells_table(page, lab, course):
    show = "print(sketch.table.round().to_numpy().tolist())"
    run_notebook(page, lab, write_notebook(course, "sketch", SKETCH, show))
    [widget], twin = live_figures(page, 1), widgets.sketch_explorer()
    widget.locator("select").first.select_option("blank")
    widget.get_by_text("0 points").wait_for()
    line = [[1.0, 1.0, "A"], [2.0, 1.0, "A"], [3.0, 1.0, "A"]]
    for tool, drag, path, table in [
        ("draw A", by_mouse, [(1, 1)], line[:1]),
        ("draw A", by_mouse, [(2, 1)], line[:2]),
        ("draw A", by_mouse, [(3, 1)], line),
        ("draw B", by_finger, [(8, 8)], [*line, [8.0, 8.0, "B"]]),
        ("move", by_finger, [(8, 8), (7, 7), (6, 9)], [*line, [6.0, 9.0, "B"]]),
        ("erase", by_mouse, [(2, 1)], [line[0], line[2], [6.0, 9.0, "B"]]),
    ]:
        picture = widget.locator("img").get_attribute("src")
        widget.get_by_role("button", name=tool).click()
        if tool != "draw A":
            expect(widget.locator("img")).not_to_have_attribute("src", picture)
        drag(page, spots(widget, twin, *path))
        until(page, lambda table=table: printed(page, 1) == str(table))
    widget.get_by_text("3 points. DBSCAN").wait_for()
    widget.locator("select").first.select_option("ring")
    widget.get_by_text("clusters 2, noise 0").wait_for()
    widget.get_by_role("button", name="draw B").click()
    until(page, lambda: widget.locator("button.mod-active").inner_text().strip() == "draw B")
    by_mouse(page, spots(widget, twin, (5, 5), (8.5, 5)))  # one fast stroke
    widget.get_by_text("clusters 1, noise 0").wait_for()
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


@pytest.mark.parametrize("page", [DENSE], indirect=True, ids=["twice"])
def test_a_dense_screen_gets_more_pixels_and_the_file_does_not(page, lab, course):
    run_notebook(page, lab, write_notebook(course, "dense", FLOWER))
    image = live_figures(page, 1)[0].locator("img").element_handle()
    page.wait_for_function("i => i.naturalWidth === 1980 && i.clientWidth === 990", arg=image)
    page.evaluate(f"{PANEL}.context.save()")
    assert (course / "dense_notebook.ipynb").stat().st_size < 150_000
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


@in_both_browsers
def test_a_saved_lecture_reopens_live_with_its_kernel_and_as_pictures_without(page, lab, course):
    path = "saved_lecture.ipynb"
    shutil.copy(course / "notebooks/01_reading_a_tree.ipynb", course / path)
    run_notebook(page, lab, path)
    live_figures(page, 2)
    page.evaluate(f"{PANEL}.context.save()")
    cells = json.loads((course / path).read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert sum(WIDGET_VIEW in output.get("metadata", {}) for output in outputs) == 2

    page.reload()
    move_a_control(page, live_figures(page, 2)[0])
    page.evaluate(f"{PANEL}.context.save()")
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")

    page.reload()
    page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
    assert page.evaluate(f"[...{PANEL}.model.cells].every(c => c.type != 'code' || c.trusted)")
    expect(page.locator(".jp-OutputArea .jp-RenderedImage img")).to_have_count(pictures)
    assert page.get_by_text("model not found").count() == 0
    page.shoot("reopened")
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_every_widget_fits_a_small_projector(page, lab, course):
    page.set_viewport_size({"width": 1280, "height": 720})
    names = [name for name in widgets.__all__ if name.endswith("_explorer")]
    cells = ["from lecturekit import widgets", *(f"widgets.{name}()" for name in names)]
    run_notebook(page, lab, write_notebook(course, "projector", *cells))
    page.evaluate("jupyterapp.shell.collapseLeft()")
    heights = {}
    for name, widget in zip(names, live_figures(page, len(names)), strict=True):
        widget.evaluate("element => element.scrollIntoView({block: 'center'})")
        heights[name] = widget.bounding_box()["height"]
        page.shoot(f"projector-{name}")
    assert {name: height for name, height in heights.items() if height > 600} == {}
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_a_progress_bar_leaves_nothing_behind(page, lab, course):
    code = """
import os, time
os.environ.pop("TQDM_DISABLE", None)
from lecturekit import progress
progress.PATIENCE = 0
for _ in progress.progress(range(3), "Counting"):
    time.sleep(0.2)
"""
    run_notebook(page, lab, write_notebook(course, "progress", code))
    assert page.evaluate(f"{PANEL}.model.cells.get(0).outputs.length") == 1
    expect(page.locator(".jp-OutputArea").first).to_have_text("", use_inner_text=True)
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def saved_output(page, path):
    """Save the open notebook, and return the data of its first cell's output."""
    page.evaluate(f"{PANEL}.context.save()")
    return notebooks.read(path).cells[0].outputs[0].data


def difference(*pictures):
    """Return the mean difference between two PNGs' pixels, from 0 to 255."""
    first, second = (np.asarray(Image.open(io.BytesIO(png)).convert("RGB")) for png in pictures)
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("page", [{}, DENSE], indirect=True, ids=["usual", "dense"])
def test_the_saved_picture_is_the_one_on_the_screen(page, lab, course):
    path = write_notebook(course, f"moved_{page.viewport_size['width']}", FLOWER)
    run_notebook(page, lab, path)
    [widget], twin = live_figures(page, 1), widgets.flower_explorer()
    start = twin.image.value
    move_a_control(page, widget)
    twin.controls["length"].value = twin.controls["length"].min
    widget.get_by_text(twin.summary).wait_for()

    saved = saved_output(page, course / path)
    picture = base64.b64decode(saved["image/png"])
    assert difference(picture, twin.image.value) < difference(picture, start)
    assert saved["text/plain"] == twin.summary
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def open_a_partly_run_notebook(page, lab, course, name, code):
    """Run the first of two cells. The second keeps a stored output, as in a lecture."""
    table = new_output("display_data", {"text/html": "<b>stored</b>"})
    cells = [new_code_cell(code), new_code_cell("pass", outputs=[table])]
    notebooks.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), course / name)
    open_notebook(page, lab, name)
    printed(page, 0)


def save_close_and_open(page, name):
    page.evaluate(f"{PANEL}.context.save()")
    page.evaluate(f"{PANEL}.close()")
    expect(page.locator(".jp-Notebook")).to_have_count(0)
    page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", name)


def test_a_drawing_is_live_after_its_tab_is_closed_and_opened_again(page, lab, course):
    open_a_partly_run_notebook(page, lab, course, "closed.ipynb", SKETCH)
    [widget], twin = live_figures(page, 1), widgets.sketch_explorer()
    widget.locator("select").first.select_option("blank")
    widget.get_by_text("0 points").wait_for()
    by_mouse(page, spots(widget, twin, (2, 2)))
    widget.get_by_text("1 point").wait_for()

    save_close_and_open(page, "closed.ipynb")
    [widget] = live_figures(page, 1)
    by_mouse(page, spots(widget, twin, (8, 8)))
    widget.get_by_text("2 points").wait_for()
    assert not page.evaluate(f"{PANEL}.model.cells.get(1).trusted")

    page.evaluate(f"{PANEL}.context.save()")
    page.reload()
    live_figures(page, 1)[0].get_by_text("2 points").wait_for()
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_a_live_widget_does_not_make_the_html_beside_it_trusted(page, lab, course):
    code = f"display({{'text/html': '<b>beside</b>'}}, raw=True)\n{FLOWER}"
    open_a_partly_run_notebook(page, lab, course, "beside.ipynb", code)
    live_figures(page, 1)
    save_close_and_open(page, "beside.ipynb")
    page.wait_for_function(f"{PANEL}?.model?.lastSeen")
    page.locator(".jp-RenderedImage img").wait_for()
    assert not page.evaluate(f"{PANEL}.model.cells.get(0).trusted")
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")
