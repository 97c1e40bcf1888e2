"""The autograder, run on Gradescope's layout in a temporary folder."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from gradekit.grading.gradescope import run
from gradekit.grading.sandbox import confining
from lecturekit.cli import main
from tests.gradekit.grading.tiny import RIGHT, SQUARED, notebook, write


@pytest.fixture
def root(tiny, tmp_path):
    assert main(["gradescope", str(tiny), "--out", str(tmp_path / "autograder.zip")]) == 0
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        for member in archive.infolist():
            os.chmod(archive.extract(member, tmp_path / "source"), member.external_attr >> 16)
    shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    return tmp_path


def test_run_autograder_writes_the_results(root, confinable):
    peek = f"open({str(root / 'source/sheet/sums.ipynb')!r})"
    write(root, {"submission/mine.ipynb": notebook([*SQUARED, peek])})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    subprocess.run([root / "run_autograder"], env=os.environ | {"PATH": path}, check=True)
    results = json.loads((root / "results/results.json").read_bytes())
    tests = [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in results["tests"]]
    assert tests == [
        ("double", 0, 2, "visible"),
        ("total", 1, 1, "visible"),
        ("parity", 1, 1, "visible"),
    ]
    assert results["score"] == 2 and "You square it." in results["tests"][0]["output"]
    assert "PermissionError" in results["output"]
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    assert "numpy==" in (root / "source/requirements.txt").read_text(encoding="utf-8")


def test_an_unreadable_submission_is_told_why(root):
    run(write(root, {"submission/mine.ipynb": b"{"}))
    results = json.loads((root / "results/results.json").read_bytes())
    assert results["score"] == 0 and "mine.ipynb is damaged" in results["output"]


def test_a_crash_still_leaves_results(root):
    write(root, {"submission/mine.ipynb": notebook(SQUARED), "source/settings.json": "{"})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    ended = subprocess.run([root / "run_autograder"], env=os.environ | {"PATH": path})
    results = json.loads((root / "results/results.json").read_bytes())
    assert ended.returncode and results["score"] == 0 and "not a grade" in results["output"]


def test_a_notebook_is_stopped_well_within_the_containers_memory(root, confinable):
    hungry = "def double(x):\n    return [np.ones(10**6) for _ in range(138)] and 2 * x"
    run(write(root, {"submission/mine.ipynb": notebook([SQUARED[0], hungry, *SQUARED[2:]])}))
    results = json.loads((root / "results/results.json").read_bytes())
    assert results["score"] == 2 and "Status: review" in results["output"]
    assert "more than 256 MB" in results["output"] or "MemoryError" in results["output"]


@pytest.mark.usefixtures("confinable")
def test_an_exam_shows_the_same_text_for_right_and_wrong_work(tiny, tmp_path):
    assert main(["gradescope", str(tiny), "--exam", "--out", str(tmp_path / "exam.zip")]) == 0
    shutil.unpack_archive(tmp_path / "exam.zip", tmp_path / "source")
    shown = set()
    for cells in RIGHT, [*SQUARED, "total = open('absent').read()"]:
        run(write(tmp_path, {"submission/mine.ipynb": notebook(cells)}))
        results = json.loads((tmp_path / "results/results.json").read_bytes())
        assert {part["visibility"] for part in [results, *results["tests"]]} == {"after_published"}
        shown.add(results["output"])
    assert len(shown) == 1 and "FileNotFoundError" in results["tests"][-1]["output"]


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
@pytest.mark.skipif(
    not all(folder.stat().st_mode & 1 for folder in Path(pytest.__file__).parents),
    reason="another user cannot read the libraries",
)
def test_without_landlock_students_code_cannot_read_the_solution(tiny, monkeypatch):
    monkeypatch.setattr(confining, "obstacle", lambda: "no Landlock")
    with TemporaryDirectory() as folder:  # pytest's own folders are private already
        root = Path(folder)
        root.chmod(0o755)
        stdlib = sysconfig.get_path("stdlib")  # which may lie in root's home folder
        skipped = shutil.ignore_patterns("site-packages", "test", "config-*")
        copy = str(shutil.copytree(stdlib, root / "python", ignore=skipped))
        places = (one if "-packages" in one else one.replace(stdlib, copy) for one in sys.path)
        monkeypatch.setattr(sys, "path", [*places])
        assert main(["gradescope", str(tiny), "--out", str(root / "autograder.zip")]) == 0
        shutil.unpack_archive(root / "autograder.zip", root / "source")
        reads = [
            f"open({str(root / 'source' / name)!r})" for name in ("setup.sh", "sheet/sums.ipynb")
        ]
        run(write(root, {"submission/mine.ipynb": notebook([RIGHT[1], *reads])}))
        results = json.loads((root / "results/results.json").read_bytes())
    assert results["tests"][0]["score"] == 2 and "Confinement: another user" in results["output"]
    [refused] = [line for line in results["output"].splitlines() if line.startswith("Cell")]
    assert "PermissionError" in refused and "sums.ipynb" in refused
