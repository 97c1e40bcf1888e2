"""A lecture's files go with it. These tests run the lecture in a kernel."""

import py_compile

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from gradekit import notebooks
from tests.gradekit.authoring.weekly import everything, run

NEEDED = {
    "helpers.py": "from tools import more",
    "tools/more.py": "",
    "data/b.csv": "b",
    "parts/1.txt": "1",
}


def release(tmp_path, *cells, status=0):
    path = tmp_path / "course/notebooks/talk.ipynb"
    for name, text in (NEEDED | {"data/grades.csv": "private", "../outside.csv": ""}).items():
        (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (path.parent / name).write_text(text)
    py_compile.compile(path.with_name("helpers.py"))
    notebooks.write(new_notebook(cells=[*map(new_code_cell, cells)]), path)
    run("release", tmp_path / "class", path, status=status)


def test_what_a_lecture_imports_or_reads_goes_with_it(tmp_path):
    release(
        tmp_path,
        "import helpers\nfrom pathlib import Path",
        '(Path("data") / "b.csv").read_text()',
        '[part.read_text() for part in Path("parts").glob("*")]',
        'Path("made").write_text("")\nPath("made").read_text()',
        "1 / 0  # fails on purpose",
    )
    assert everything(tmp_path / "class/notebooks").keys() == {"talk.ipynb", *NEEDED}


@pytest.mark.parametrize("name", ["../outside.csv", "{folder}/data/b.csv"])
def test_a_file_that_students_would_not_find_is_refused_by_name(tmp_path, capsys, name):
    name = name.format(folder=tmp_path / "course/notebooks")
    release(tmp_path, f"open({name!r})", status=2)
    assert name in capsys.readouterr().err and not (tmp_path / "class").exists()
