"""No command takes the installed course for the user's copy, or writes into it."""

import shutil
from pathlib import Path

import pytest

import gradekit.authoring.release  # noqa: F401 (loaded before its PACKAGE is replaced)
from gradekit.course import copying as commands
from gradekit.course.finding import find
from gradekit.installed import installed as registered
from gradekit.versions import kept_versions
from tests.gradekit.authoring.weekly import (
    ODD_FIRST,
    everything,
    right,
    run,
    sources,
    work,
    write_week,
)


@pytest.fixture
def installed(course, tmp_path, monkeypatch):
    """A wheel's course of two weeks, of which the working folder is a copy."""
    write_week(course, "week2")
    package = tmp_path / "site/packages/lecturekit"
    root = shutil.copytree(course, package / "_course")
    monkeypatch.setattr(registered, "package", package)
    monkeypatch.setattr(commands, "_serve", lambda *_: 0)
    return root


@pytest.mark.parametrize("place", [".", "notebooks/pictures", ".."])
@pytest.mark.parametrize(
    "words",
    [
        ["release", "class", "week2"],
        ["present", "week2"],
        ["gradescope", "week2"],
        ["grade", "week2", "in", "--out", "marks"],
    ],
    ids=lambda words: words[0],
)
def test_a_deleted_week_is_refused(installed, monkeypatch, capsys, place, words):
    for path in Path().glob("*/week2.ipynb"):
        path.unlink()
    monkeypatch.chdir(place)
    run(*words, status=2)
    said = capsys.readouterr().err
    assert "no notebook 'week2'" in said or "week2.ipynb is missing" in said


def test_a_mended_key_is_used_inside_the_copy_and_not_ignored_above(course, installed, monkeypatch):
    mended = write_week(course, "week1", key="odd")
    for place in "solutions", "notebooks/pictures":
        monkeypatch.chdir(course / place)
        assert find("week1", "solutions") == mended
    monkeypatch.chdir(course.parent)
    assert find("week2", "solutions") == installed / "solutions/week2.ipynb"
    with pytest.raises(commands.SheetError, match="week1.ipynb is not the same"):
        find("week1", "solutions")


def test_a_students_copy_stands_for_the_solution_beside_it(course, installed, monkeypatch):
    write_week(course, "week1", numbers="7, 8")
    run("build", "solutions/week1.ipynb")
    monkeypatch.chdir(installed.parents[1])
    run("release", "class", course / "exercises/week1.ipynb")
    assert "numbers = np.array([7, 8])" in sources(Path("class/exercises/week1.ipynb"))


@pytest.mark.slow
def test_check_uses_the_copys_checks(course, installed, monkeypatch, capsys):
    run("build", installed / "solutions/week1.ipynb")
    run("build", write_week(course, "week1", key="odd"))
    mine = work(course / "exercises/week1.ipynb", right("b"), course / "in/ada/week1.ipynb")
    run("check", mine)
    monkeypatch.chdir(course.parent)
    run("check", shutil.copy(mine, "download.ipynb"), status=2)
    assert "week1.json is not the same" in capsys.readouterr().err


@pytest.mark.parametrize(("key", "letter"), [("even", "c"), ("odd", "a")])
def test_an_upgrade_updates_only_a_sheet_with_the_courses_key(course, installed, key, letter):
    run("build", write_week(course, "week1", key=key))
    mine = work(course / "exercises/week1.ipynb", right("a"))
    run("release", "../scratch", shutil.copy(installed / "solutions/week1.ipynb", ".."))
    shutil.move("../versions", installed / "solutions")
    run("build", write_week(installed, "week1", options=ODD_FIRST))
    run("update", mine)
    assert f'parity = "{letter}"' in sources(mine)


@pytest.mark.parametrize("is_wheel", [True, False], ids=["wheel", "editable"])
def test_releasing_into_the_working_folder_keeps_the_solution_elsewhere(
    installed, tmp_path, monkeypatch, is_wheel
):
    if not is_wheel:
        installed = installed.rename(tmp_path / "site/clone")
        monkeypatch.setattr(registered, "package", installed / "lecturekit")
    before, out = everything(installed), tmp_path / "class"
    out.mkdir()
    monkeypatch.chdir(out)
    run("release", ".", "week1")
    run("release", ".", "week2")
    assert not any(b"the solution's own" in content for content in everything(out).values())
    assert everything(installed) == before
    assert len(kept_versions(installed / "solutions/week1.ipynb")) == 1


def test_a_folder_that_holds_the_solution_is_no_hand_out(course, tmp_path, capsys):
    run("release", tmp_path, "week1", status=2)
    assert "needs its own folder" in capsys.readouterr().err
