"""What nbval does not look at: unrun cells, alt text, links, slide marks, repeatable outputs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from gradekit import notebooks
from gradekit.course.copying import TEACHING_NOTE
from lecturekit import widgets
from tools.refresh import refresh

ROOT = Path(__file__).parents[2]
LECTURES = sorted(ROOT.glob("notebooks/*.ipynb"))
NOTEBOOKS = [
    *LECTURES,
    *sorted(ROOT.glob("solutions/*.ipynb")),
    *sorted(ROOT.glob("exercises/*.ipynb")),
]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def each(paths):
    return pytest.mark.parametrize(
        "path", paths, ids=lambda path: f"{path.parent.name}/{path.stem}"
    )


def cells(path, kind):
    return [cell for cell in notebooks.read(path).cells if cell.cell_type == kind]


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in cells(path, "markdown"))


@each(NOTEBOOKS)
def test_every_cell_ran_in_order_and_none_hides_from_nbval(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert not re.search("nbval|pytest_validate|raises-exception", str(cell), re.IGNORECASE)
        assert not [
            o for o in cell.outputs if o.output_type == "error" or o.get("name") == "stderr"
        ]


@each(NOTEBOOKS)
def test_figures_have_alt_text(path):
    for cell in cells(path, "code"):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert len(cell.metadata.get("alt", "").split()) >= 6, cell.source


@each([*NOTEBOOKS, *PAGES])
def test_links_resolve(path):
    text = re.sub(r"```.*?```|`[^`]*`|\$[^$]*\$", "", prose(path), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?://)([^)\s]+)\)", text):
        name, _, anchor = unquote(link).partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        if anchor and target.suffix == ".ipynb":  # as JupyterLab makes them
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings], link
        elif anchor:
            headings = re.findall(r"^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


@each(LECTURES)
def test_a_lecture_has_slide_marks_and_speaker_notes(path):
    marked = {cell.source: cell.metadata.get("slideshow", {}) for cell in cells(path, "markdown")}
    notes = [source for source, mark in marked.items() if mark.get("slide_type") == "notes"]
    assert notes and notes == [source for source in marked if source.startswith(TEACHING_NOTE)]
    assert {"slide_type": "slide"} in marked.values()


def test_every_widget_is_in_a_lecture():
    code = "\n".join(cell.source for path in LECTURES for cell in cells(path, "code"))
    assert [name for name in widgets.__all__ if f"{name}(" not in code] == []


def test_the_topic_table_names_real_sections():
    rows = re.findall(r"\| \[\d\d\]\((.*?)\) \| (.*?) \|$", prose(ROOT / "docs/topics.md"), re.M)
    assert {Path(link).name for link, _ in rows} == {path.name for path in LECTURES[1:]}
    for link, sections in rows:
        for section in sections.split("; "):
            assert f"## {section}\n" in prose(ROOT / "docs" / link) + "\n", section


@each(LECTURES[1:])
def test_the_teaching_plans_have_the_lectures_length_which_fits_a_class(path):
    [minutes] = re.findall(r"\*\*Time:\*\* about (\d+) minutes", prose(path))
    assert int(minutes) <= 60
    assert f"\n| {path.stem[:2]} | {minutes} |" in prose(ROOT / "docs/teaching.md")


@pytest.mark.slow
def test_refreshing_twice_leaves_no_difference(tmp_path):
    copy = Path(shutil.copy(LECTURES[0], tmp_path))
    refresh(copy)
    once = copy.read_bytes()
    refresh(copy)
    assert copy.read_bytes() == once


def test_a_changed_number_fails(tmp_path):
    notebook = notebooks.read(LECTURES[0])
    [shown] = (c for c in notebook.cells if "_explorer(" in c.source and c.cell_type == "code")
    shown.outputs[0].data["text/plain"] = re.sub(r"\d", "7", shown.outputs[0].data["text/plain"])
    notebooks.write(notebook, tmp_path / "changed.ipynb")
    command = ["-m", "pytest", "-c", ROOT / "pyproject.toml", "-p", "no:cacheprovider", tmp_path]
    run = subprocess.run([sys.executable, *command], capture_output=True, cwd=tmp_path)
    assert run.returncode == 1 and b"1 failed" in run.stdout
