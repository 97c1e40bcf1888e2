"""Steps that the browser tests take in JupyterLab and Voilà."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from gradekit.notebooks import KERNEL

PANEL = "window.jupyterapp?.shell.currentWidget"  # the open notebook, in JavaScript


def write_notebook(folder, name, *code):
    """Write a notebook of these code cells, and return its file name."""
    name, cells = f"{name}_notebook.ipynb", [new_code_cell(cell) for cell in code]
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), folder / name)
    return name


def wait_for_kernel(page):
    page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")


def open_notebook(page, lab, path):
    workspace = re.sub(r"\W", "-", path)  # its own, so that no other test's tabs are restored
    page.goto(f"{lab}/lab/workspaces/{workspace}/tree/{path}?token=test")
    wait_for_kernel(page)


def run_notebook(page, lab, path):
    open_notebook(page, lab, path)
    run_all(page)


def run_all(page):
    wait_for_kernel(page)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    outputs = page.evaluate(f"{PANEL}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])")
    assert [one for one in outputs if "traceback" in one or one.get("name") == "stderr"] == []


def move_a_control(page, widget):
    """Move the widget's first slider, or else its first menu or box, and wait for a new picture."""
    image = widget.locator("img.widget-image")
    image.scroll_into_view_if_needed()
    before = image.get_attribute("src")
    if (handles := widget.locator(".noUi-handle")).count():
        at_start = handles.first.evaluate("h => h.ariaValueNow === h.ariaValueMin")
        handles.first.press("End" if at_start else "Home")
    elif (menus := widget.locator("select")).count():
        menus.first.select_option(index=int(not menus.first.evaluate("s => s.selectedIndex")))
    else:
        widget.locator("input, button:not(.mod-active)").first.click()
    changed = "([image, before]) => image.src !== before && image.complete && image.naturalWidth"
    page.wait_for_function(changed, arg=[image.element_handle(), before])


def live_figures(page, count):
    """Return the page's widgets, once `count` of them show a picture and follow the pointer."""
    figures = page.locator(".widget-vbox:has(> img.widget-image)")
    if count:
        figures.nth(count - 1).wait_for()
    for image in figures.locator("> img").element_handles():
        page.wait_for_function("image => image.naturalWidth && image.onpointerdown", arg=image)
    return figures.all()
