"""The course outside the checkout, started with the commands that students are given."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from uv import find_uv_bin

from benchmarks.classroom import FULL, Work
from benchmarks.first_figure import build_wheel, move_first_figure, new_computer, opened_lab
from gradekit import notebooks
from gradekit.files import write_whole
from tests.gradekit.grading.tiny import write

pytestmark = pytest.mark.wheel
ROOT = Path(__file__).parents[1]
SHEET = "exercises/02_impurity.ipynb"
STUCK = "from lecturekit.sheets import Sheet; Sheet('02_impurity').stuck('gini')"


def run(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def shown_command(page, source):
    """Return the words of the command on `page` whose package begins with `source`."""
    pattern = rf"(?m)^uv tool run --from {re.escape(source)}.*"
    [line] = re.findall(pattern, page.read_text("utf-8"))
    return [find_uv_bin(), *shlex.split(line.replace("URL", ROOT.as_uri()))[1:]]


def type_in_terminal(page, line, output):
    """Run a command in JupyterLab's terminal, and return what it printed."""
    page.get_by_role("menuitem", name="File", exact=True).click()
    page.get_by_text("New", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Terminal", exact=True).click()
    session = "jupyterapp.shell.currentWidget.content.session"
    page.wait_for_function(f"{session}?.connectionStatus === 'connected'")
    keys = f"{line} > said 2>&1; mv said {shlex.quote(str(output))}\n"
    page.evaluate(f"keys => {session}.send({{type: 'stdin', content: [keys]}})", keys)
    for _ in range(600):
        if output.exists():
            break
        time.sleep(0.2)
    return output.read_text("utf-8")


@pytest.fixture(scope="module", autouse=True)
def computer(tmp_path_factory):
    """A computer without the course, where another Python has installed the kernel `python3`."""
    variables = new_computer(tmp_path_factory.mktemp("home"))
    other = {"argv": ["false"], "display_name": "Another Python", "language": "python"}
    kernels = Path(variables["JUPYTER_DATA_DIR"], "kernels")
    write_whole(kernels / "python3/kernel.json", json.dumps(other))
    variables |= {
        "JUPYTER_PREFER_ENV_PATH": "0",  # as in conda's base environment
        "UV_CONSTRAINT": (ROOT / "constraints.txt").as_uri(),
        "PATH": os.pathsep.join(
            one for one in os.get_exec_path() if not shutil.which("lecturekit", path=one)
        ),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def command(wheel):
    run(find_uv_bin(), "tool", "install", wheel)
    return Path(os.environ["UV_TOOL_BIN_DIR"], "lecturekit")


@pytest.fixture
def venv(command):
    return Path(os.environ["UV_TOOL_DIR"], "lecturekit")


@pytest.mark.parametrize("source", ["./lecturekit", "git+"])
def test_one_command_gives_a_student_a_copy_and_a_live_figure(source, wheel, tmp_path):
    start = shown_command(ROOT / "docs/for-students.md", source)
    folder = tmp_path / "Zoé at work"
    copy = folder / "lecturekit-course"
    write_whole(folder / wheel.name, wheel.read_bytes())
    with opened_lab(start, folder) as page:
        assert page.url.endswith("/notebooks/00_start_here.ipynb")
        move_first_figure(page)
        (copy / SHEET).write_bytes(Work().content())
        said = type_in_terminal(page, f"lecturekit check {SHEET}", tmp_path / "said")
        assert "8 of 8 questions correct" in said
    for kind in "notebooks", "exercises":
        copied = {path.name for path in (copy / kind).glob("*.ipynb")}
        assert copied and copied == {path.name for path in (ROOT / kind).glob("*.ipynb")}
    assert not (copy / "solutions").exists()

    # The second start. With this option, JupyterLab only prints its settings and ends.
    (copy / "random.py").write_text("raise SystemExit('my own file')")
    work = (copy / SHEET).read_bytes()
    said = run(*start, "--", "--show-config-json", cwd=copy if source == "git+" else folder)
    assert json.loads(said)["ServerApp"]["root_dir"] == str(copy)
    assert (copy / SHEET).read_bytes() == work


def test_the_same_command_opens_a_hand_out_and_follows_its_corrections(command, tmp_path):
    folder = tmp_path / "Zoé's class"
    run(command, "release", folder, "00_start_here", "02", cwd=tmp_path)
    start = shown_command(folder / "README.md", "./install")
    with opened_lab(start, folder) as page:
        move_first_figure(page)
    assert not (folder / "lecturekit-course").exists()
    run(*start[:3], "--offline", *start[3:], "--help", cwd=folder)
    with open(folder / "install/lecturekit/__init__.py", "a") as file:
        file.write("print('corrected')\n")
    assert "corrected" in run(*start, "--help", cwd=folder)


def test_grading_works_and_hides_the_installed_solutions(command, venv, tmp_path):
    [installed] = venv.glob("lib/*/site-packages/lecturekit/_course/solutions/02_impurity.ipynb")
    borrow = (
        f"import json\nfor cell in json.load(open({str(installed)!r}))['cells']:\n"
        "    if ''.join(cell['source']).startswith('def gini'):\n"
        "        exec('import numpy as np\\n' + ''.join(cell['source']))"
    )
    sheet = notebooks.read(ROOT / "exercises/02_impurity.ipynb")
    sheet.cells.append(new_code_cell(borrow))
    notebooks.write(sheet, tmp_path / "class/copied.ipynb")
    shutil.copy(installed, tmp_path / "class/solved.ipynb")

    def scores(out, *options):
        run(command, "grade", "02_impurity", "class", "--out", out, *options, cwd=tmp_path)
        with open(tmp_path / out / "grades.csv", encoding="utf-8-sig") as file:
            return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}

    assert scores("confined") == {"copied": 0, "solved": 15}
    assert scores("open", "--unconfined") == {"copied": 3, "solved": 15}


def test_the_gradescope_zip_grades_with_its_own_copy_of_the_packages(command, venv, tmp_path):
    run(command, "gradescope", "02_impurity", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "autograder.zip", tmp_path / "source")
    assert {path.name for path in tmp_path.glob("source/**/*.ipynb")} == {"02_impurity.ipynb"}
    for package in "gradekit", "lecturekit":
        assert (tmp_path / "source" / package / "__init__.py").is_file()
    write(tmp_path, {"submission/mine.ipynb": Work().content()})
    script = shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    run("env", f"PATH={venv / 'bin'}{os.pathsep}{os.defpath}", "bash", script, cwd=tmp_path)
    assert json.loads((tmp_path / "results/results.json").read_bytes())["score"] == FULL


def test_pip_installs_a_hand_outs_own_lecturekit_with_no_solutions(command, venv, tmp_path):
    """It comes last, because it replaces the installed course."""
    python = venv / "bin/python"
    run(command, "init", "own", cwd=tmp_path)
    assert "def gini" in run(python, "-c", STUCK, cwd=tmp_path / "own/exercises")
    run(command, "release", "../class", "02", cwd=tmp_path / "own")
    assert [*tmp_path.glob("own/solutions/versions/02_impurity/*/02_impurity.ipynb")]
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "./install", cwd=tmp_path / "class")
    assert not [*venv.glob("lib/*/site-packages/lecturekit/**/*.ipynb")]
    assert "02_impurity: not begun" in run(command, "check", ".", cwd=tmp_path / "class", status=1)
    for copy in "own", "class":
        assert "no worked answer" in run(python, "-c", STUCK, cwd=tmp_path / copy / "exercises")
