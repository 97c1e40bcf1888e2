import subprocess
import sys
from pathlib import Path

import pytest

from gradekit.course import copying as course
from gradekit.course.finding import find
from lecturekit.cli import main

SHEET = Path("exercises/02_impurity.ipynb")


@pytest.fixture
def served(monkeypatch):
    calls = []
    monkeypatch.setattr(course, "_serve", lambda module, options: calls.append([module, *options]))
    return calls


def test_init_gives_solutions_only_when_asked(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs", "exercises", "notebooks"]
    assert (tmp_path / "exercises/practice/02_impurity.json").is_file()
    assert main(["init", str(tmp_path), "--solutions"]) == 0
    assert (tmp_path / "solutions/02_impurity.ipynb").is_file()


def test_init_keeps_changed_work_and_restores_what_is_missing(tmp_path, capsys):
    main(["init", str(tmp_path)])
    (tmp_path / SHEET).write_text("my work")
    (tmp_path / course.FIRST_PAGE).unlink()
    main(["init", str(tmp_path)])
    assert (tmp_path / SHEET).read_text() == "my work"
    assert (tmp_path / course.FIRST_PAGE).is_file()
    assert f"Kept your {SHEET}" in capsys.readouterr().out


def test_init_into_a_file_names_the_cause(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["init", str(tmp_path / "taken")]) == 2
    assert "taken" in capsys.readouterr().err and (tmp_path / "taken").read_text() == "mine"


def test_lab_prefers_the_copy_in_the_working_folder(tmp_path, monkeypatch, served):
    course.copy_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    main(["lab", "--", "--no-browser"])
    assert served[0][1] == f"--ServerApp.root_dir={tmp_path}" and served[0][-1] == "--no-browser"


def test_lab_on_a_folder_with_no_course_says_what_to_do(tmp_path, capsys, served):
    assert main(["lab", str(tmp_path)]) == 2
    assert "lecturekit init" in capsys.readouterr().err and served == []


@pytest.mark.parametrize("name", ["2", "02", "02_impurity", "02_impurity.ipynb"])
def test_a_sheet_is_found_by_number_or_stem(name):
    assert find(name, "solutions") == course.course_root() / "solutions/02_impurity.ipynb"


def test_an_unknown_sheet_lists_the_known_ones():
    with pytest.raises(course.SheetError, match="'02_impurty'.*02_impurity"):
        find("02_impurty", "solutions")


def test_importing_the_package_loads_no_plotting_or_jupyter():
    code = "import sys; from lecturekit import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lecturekit.trees" in loaded
    assert not {"matplotlib", "IPython", "ipywidgets", "nbformat"} & set(loaded)


def test_the_commands_start_without_the_heavy_libraries():
    code = "import sys, lecturekit.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"sklearn", b"numpy", b"pandas", b"IPython"} & set(loaded.split())


def test_a_students_sheet_opens_without_nbformat():
    code = "import sys, lecturekit.sheets; print(*sys.modules)"
    assert b"nbformat" not in subprocess.check_output([sys.executable, "-c", code]).split()
