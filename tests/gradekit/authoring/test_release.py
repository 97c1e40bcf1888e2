import json
import re
import shutil
import subprocess
from zipfile import ZipFile

import pytest
from nbformat.v4 import new_markdown_cell
from nbgitpuller import GitPuller

from gradekit import notebooks
from gradekit.course import copying as module
from gradekit.grading import gradescope
from gradekit.installed import course_root
from tests.gradekit.authoring.authors import edit
from tests.gradekit.authoring.weekly import (
    ODD_FIRST,
    add_cells,
    everything,
    region,
    right,
    run,
    sources,
    work,
    write_week,
)


def test_a_hand_out_grows_by_the_week_and_holds_nothing_of_the_teachers(course, tmp_path):
    write_week(course, "week2")
    run("build")
    work(course / "exercises/week1.ipynb", {"total =": "total = 'typed in the clone'"})
    shutil.copy(course / "exercises/week1.ipynb", course / "exercises/week1-Copy1.ipynb")
    run("release", tmp_path / "class", "exercises/week1-Copy1.ipynb", "notebooks/week1.ipynb")
    files = everything(tmp_path / "class")
    assert {name for name in files if name.startswith(("exercises", "notebooks"))} == {
        "exercises/week1.ipynb",
        "exercises/practice/week1.json",
        "notebooks/week1.ipynb",
        "notebooks/pictures/heaps.png",
    }
    assert "docs/teaching.md" not in files and "install/lecturekit/cli.py" in files
    for secret in b"typed in the clone", b"the solution's own", b"Ask the back row":
        assert not any(secret in content for content in files.values())
    assert sources(tmp_path / "class/notebooks/week1.ipynb") == [
        "## Doubling\n\n![Heaps](pictures/heaps.png) Go to [the sheet](../exercises/week1.ipynb), "
        "week 9, the guide or the [glossary](../docs/glossary.md). `f[a](b)` and $g[a](b)$ are "
        "no links."
    ]
    run("release", tmp_path / "class", "week2")
    after = everything(tmp_path / "class")
    assert {name for name in files if after[name] != files[name]} == {"README.md", ".release.json"}
    assert (
        b"| [week1](notebooks/week1.ipynb) | [week1](exercises/week1.ipynb) |" in after["README.md"]
    )
    assert b"exercises/week2.ipynb" in after["README.md"]


@pytest.mark.slow
def test_a_week_of_the_course_has_no_dead_link_and_no_worked_answer(course, tmp_path):
    shutil.copy(course_root() / "solutions/02_impurity.ipynb", course / "solutions")
    run("release", tmp_path / "class", "02")
    pages = [*(tmp_path / "class").glob("[!i]*/*.*"), tmp_path / "class/README.md"]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!https?:)([^#)]+\.(?:md|ipynb|png))", page.read_text())
    ]
    assert len(links) > 5 and all(link.exists() for link in links)
    assert '"worked"' not in (tmp_path / "class/exercises/practice/02_impurity.json").read_text()
    assert not [*(tmp_path / "class/install").rglob("*.ipynb")]


def test_nothing_that_a_person_changed_is_replaced(course, tmp_path, capsys):
    out = tmp_path / "class"
    run("release", out, "week1")
    (out / "README.md").write_text("Office hours are on Monday.")
    work(out / "exercises/week1.ipynb", right())
    write_week(course, "week2")
    before = everything(out)
    run("release", out, "week2", "week1", status=2)
    assert "week1.ipynb has changes" in capsys.readouterr().err and everything(out) == before
    (out / "exercises/week1.ipynb").unlink()
    run("release", out, "week2")
    assert "Kept your" in capsys.readouterr().out
    assert (out / "README.md").read_text() == "Office hours are on Monday."


@pytest.mark.parametrize(
    "stray",
    [
        "exercises/week1.ipynb",
        "exercises/.ipynb_checkpoints/week1-checkpoint.ipynb",
        "exercises/answers.txt",
        "notebooks/tried.ipynb",
    ],
)
def test_a_file_that_may_hold_answers_stops_the_release(course, tmp_path, capsys, stray):
    out = tmp_path / "class"
    run("release", out, "week1")
    work(out / "exercises/week1.ipynb", right(), out / stray)
    before = everything(out)
    run("release", out, "notebooks/week1.ipynb", status=2)
    assert str(out / stray) in capsys.readouterr().err and everything(out) == before


def test_a_questions_pictures_go_with_the_sheet_and_an_answers_do_not(course, tmp_path):
    out, solution = tmp_path / "class", course / "solutions/week1.ipynb"
    shown = {"img/tree.png", "a b.png", "tag.png", "named.png"}
    (course / "solutions/img").mkdir()
    for name in [*shown, "tree.png", "comment.png"]:
        (course / "solutions" / name).write_text(name)
    question = (
        '![](img/tree.png) ![](./a%20b.png "Title") <img src="tag.png"> ![a][b]\n\n[b]: named.png'
        "\n\n<!-- ![](comment.png) -->\n\n" + region("![](tree.png)")
    )
    run("release", tmp_path / "home", "week1")
    add_cells(solution, new_markdown_cell(question), at=3)
    run("release", out, "week1")
    run("update", tmp_path / "home", "--from", out)
    for folder in out, tmp_path / "home":
        assert {name for name in everything(folder / "exercises") if ".png" in name} == shown
        assert "![](img/tree.png)" in sources(folder / "exercises/week1.ipynb")[3]


@pytest.mark.parametrize("kind", ["notebooks", "solutions"])
def test_a_picture_that_cannot_go_stops_the_release(course, tmp_path, capsys, kind):
    (course / "outside.png").touch()
    add_cells(course / kind / "week1.ipynb", new_markdown_cell("![](../outside.png)"))
    run("release", tmp_path / "class", "week1", status=2)
    assert "../outside.png" in capsys.readouterr().err and not (tmp_path / "class").exists()


def test_the_readme_promises_hints_only_for_practice_sheets(course, tmp_path):
    readme = tmp_path / "class/README.md"
    run("release", readme.parent, "week1", "--exam")
    assert "hints" not in readme.read_text() and "what is wrong" not in readme.read_text()
    write_week(course, "week2")
    run("release", readme.parent, "week2")
    assert "**Exam: week1.**" in readme.read_text() and "has hints" in readme.read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["../class", "week7"], "no notebook 'week7'"),
        ([".", "week1"], "needs its own folder"),
        (["../class", "week1"], "week1 is an exam"),
        (["../class", "week1", "--exam", "--worked"], "An exam cannot"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(course, tmp_path, capsys, words, cause):
    run("build", "--exam")
    run("release", *words, status=2)
    assert cause in capsys.readouterr().err and not (tmp_path / "class").exists()


def test_init_and_the_site_get_sheets_as_they_were_built(course, tmp_path, monkeypatch):
    run("build")
    built = (course / "exercises/week1.ipynb").read_bytes()
    work(course / "exercises/week1.ipynb", right())
    for stray in "Untitled.ipynb", "answers.py", "practice/week1-Copy1.json":
        source = "practice/week1.json" if stray.endswith("json") else "week1.ipynb"
        shutil.copy(course / "exercises" / source, course / "exercises" / stray)
    (course / module.FIRST_PAGE).touch()
    monkeypatch.setattr(module, "course_root", lambda: course)
    run("init", tmp_path / "copy")
    files = everything(tmp_path / "copy/exercises")
    assert files.keys() == {"week1.ipynb", "practice/week1.json"} and files["week1.ipynb"] == built


def release_and_commit(out, week):
    run("release", out, week)
    for words in ["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", week]:
        who = ["-c", "user.name=course", "-c", "user.email=course@example.org"]
        subprocess.run(["git", *who, *words], cwd=out, check=True)


@pytest.mark.parametrize("name", ["week1.ipynb", "renamed.ipynb"])
def test_the_readmes_git_steps_work_on_a_begun_sheet(course, tmp_path, monkeypatch, name):
    out, home = tmp_path / "class", tmp_path / "home"
    release_and_commit(out, "week1")
    subprocess.run(["git", "clone", "-q", out, home], check=True)
    mine = work(home / "exercises/week1.ipynb", right("a")).rename(home / "exercises" / name)
    write_week(course, "week1", options=ODD_FIRST)
    release_and_commit(out, "week1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    for step in re.findall(r"(?m)^git .*", (home / "README.md").read_text()):
        subprocess.run(step, shell=True, cwd=home, check=True)
    run("update", home)
    assert 'parity = "c"' in sources(mine)


def test_a_lecture_that_a_student_has_edited_is_not_merged_by_lines(course, tmp_path):
    out, home = tmp_path / "class", tmp_path / "home"
    source, mine = course / "notebooks/week1.ipynb", home / "notebooks/week1.ipynb"
    add_cells(source, *(new_markdown_cell(f"Part {number}") for number in range(5)))
    release_and_commit(out, source.relative_to(course))
    [*GitPuller(out.as_uri(), str(home), branch="main").pull()]
    edit(mine, "Part 4", "My note")
    before = mine.read_bytes()
    add_cells(source, new_markdown_cell("New"), at=1)
    release_and_commit(out, source.relative_to(course))
    [*GitPuller(out.as_uri(), str(home), branch="main").pull()]
    assert mine.read_bytes() == before
    [step] = re.findall(r"`(git checkout .*?)`", (home / "README.md").read_text())
    subprocess.run(step.replace("NAME", "week1"), shell=True, cwd=home, check=True)
    assert notebooks.read(mine).cells[1].source == "New"


@pytest.mark.slow
def test_nbgitpuller_brings_a_fix_and_leaves_the_answers_to_update(course, tmp_path, capsys):
    """Merged line by line, the student's "a" would stand below the new options."""
    out, home = tmp_path / "class", tmp_path / "home"

    def publish(week):
        release_and_commit(out, week)
        [*GitPuller(out.as_uri(), str(home), branch="main").pull()]

    publish("week1")
    mine = sources(work(home / "exercises/week1.ipynb", right("a")))
    write_week(course, "week1", options=ODD_FIRST)
    write_week(course, "week2")
    publish("week1")
    assert sources(home / "exercises/week1.ipynb") == mine
    run("check", home / "exercises/week1.ipynb", status=1)
    assert "run `lecturekit update`" in capsys.readouterr().out
    run("update", home)
    publish("week2")
    assert 'parity = "c"' in sources(home / "exercises/week1.ipynb")
    run("check", home, status=1)
    said = capsys.readouterr().out
    assert "✓ week1: 4 of 4 points" in said and "○ week2: not begun" in said
    assert "2 of 2  double numbers\n" in said and "0 of 1  tell parity\n" in said
    assert f"Next: open {home}/exercises/week2.ipynb, and answer `double`." in said


@pytest.mark.parametrize("is_old_record", [False, True])
def test_a_file_goes_when_the_last_notebook_stops_using_it(course, tmp_path, is_old_record):
    out, record = tmp_path / "class", tmp_path / "class/.release.json"
    write_week(course, "week2")
    (course / "solutions/answers.csv").write_text("42")
    edit(course / "solutions/week1.ipynb", '"week1")', '"week1", files=["answers.csv"])')
    run("release", out, "week1", "notebooks/week2.ipynb")
    if is_old_record:
        files = json.loads(record.read_bytes())["files"]
        record.write_text(json.dumps({"format": 1, "files": files}))
    before = everything(out).keys()
    edit(course / "solutions/week1.ipynb", ', files=["answers.csv"]', "")
    edit(course / "notebooks/week1.ipynb", "![Heaps](pictures/heaps.png)", "")
    run("release", out, "week1")
    assert before - everything(out).keys() == {"exercises/answers.csv"}
    edit(course / "notebooks/week2.ipynb", "![Heaps](pictures/heaps.png)", "")
    run("release", out, "notebooks/week2.ipynb")
    assert not (out / "notebooks/pictures/heaps.png").exists()


@pytest.mark.parametrize("words", [["build"], ["release", "../class", "week1"]])
def test_gradescope_hides_the_marks_of_a_sheet_that_was_made_an_exam(course, monkeypatch, words):
    monkeypatch.setattr(gradescope, "run_control", lambda *_: {})
    run(*words, "--exam")
    run("gradescope", "week1")
    with ZipFile("autograder.zip") as archive:
        assert json.loads(archive.read("settings.json"))["exam"]
