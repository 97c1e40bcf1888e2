"""A hand-out, a sheet's kept versions and work on the first of them. Never regenerate them."""

import shutil
from pathlib import Path

from tests.gradekit.authoring.weekly import run, sources
from tests.gradekit.grading.tiny import grade


def test_a_stored_week_is_graded_updated_and_released_again(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "2/week", tmp_path / "week"))
    assert grade("week1", "in", Path("marks"), "--unconfined") == {"student": ("graded", "4")}
    run("update", "in", "--from", "class")
    assert 'parity = "c"' in sources(Path("in/student.ipynb"))
    solution = Path("solutions/week1.ipynb")
    solution.write_bytes(solution.read_bytes().replace(b"Add up", b"Sum"))
    run("release", "class", "week1")
    assert "Sum the doubles" in "".join(sources(Path("class/exercises/week1.ipynb")))
    assert len([*Path("solutions/versions/week1").iterdir()]) == 3
