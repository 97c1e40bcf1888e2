"""The course, installed outside the checkout from a wheel and from a git URL."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from nbformat.v4 import new_code_cell

from benchmarks.classroom import FULL, Work
from gradekit import notebooks
from tests.gradekit.grading.tiny import write
from tests.servers import serving

pytestmark = pytest.mark.wheel
ROOT = Path(__file__).parents[1]


def run(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", autouse=True)
def without_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, venv, tmp_path_factory):
    if request.param == "wheel":
        dist = tmp_path_factory.mktemp("dist")
        run(sys.executable, "-m", "build", "--outdir", dist, ROOT)
        [source] = dist.glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    run(venv / "bin/pip", "uninstall", "-y", "lecturekit")
    run(venv / "bin/pip", "install", "-c", ROOT / "constraints.txt", source)
    return venv / "bin/lecturekit"


def test_a_student_copies_the_course_and_checks_a_sheet(command, tmp_path):
    run(command, "init", "course", cwd=tmp_path)
    for folder in "notebooks", "exercises":
        copied = {path.name for path in (tmp_path / "course" / folder).glob("*.ipynb")}
        assert copied and copied == {path.name for path in (ROOT / folder).glob("*.ipynb")}
    assert not (tmp_path / "course/solutions").exists()
    said = run(command, "check", "course/exercises/02_impurity.ipynb", cwd=tmp_path, status=1)
    assert "0 of 8 questions correct" in said


def test_lab_serves_a_copy_of_the_course(command, tmp_path):
    options = ["--no-browser", "--ip=127.0.0.1", "--port={port}", "--IdentityProvider.token=test"]
    with serving([command, "lab", "--", *options], tmp_path) as lab:
        url = f"{lab}/api/contents/notebooks/00_start_here.ipynb?token=test"
        assert b"Start here" in build_opener(ProxyHandler({})).open(url, timeout=60).read()
    assert (tmp_path / "lecturekit-course/exercises").is_dir()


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


def test_a_hand_out_installs_its_own_lecturekit_with_no_solutions(command, venv, tmp_path):
    """It comes last for each install, which it replaces."""
    stuck = "from lecturekit.sheets import Sheet; Sheet('02_impurity').stuck('gini')"
    run(command, "init", "own", cwd=tmp_path)
    assert "def gini" in run(venv / "bin/python", "-c", stuck, cwd=tmp_path / "own/exercises")
    run(command, "release", "../class", "02", cwd=tmp_path / "own")
    assert [*tmp_path.glob("own/solutions/versions/02_impurity/*/02_impurity.ipynb")]
    run(venv / "bin/python", "-m", "pip", "install", "./install", cwd=tmp_path / "class")
    assert not [*venv.glob("lib/*/site-packages/lecturekit/**/*.ipynb")]
    assert "02_impurity: not begun" in run(command, "check", ".", cwd=tmp_path / "class", status=1)
    for copy in "own", "class":
        said = run(venv / "bin/python", "-c", stuck, cwd=tmp_path / copy / "exercises")
        assert "no worked answer" in said
