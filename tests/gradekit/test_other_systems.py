"""What differs on Windows and macOS, imitated so that it is tested on every system."""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from gradekit import commands
from gradekit.files import digest, has_digest
from gradekit.grading.key.answer_key import make_key
from gradekit.grading.limits import Limits
from gradekit.versions import digests
from lecturekit.cli import main
from tests.gradekit.grading.tiny import CELLS, RIGHT, notebook, rows, write, write_sheet


def test_a_sheets_version_does_not_depend_on_its_line_ends(tmp_path):
    unix = write_sheet(tmp_path / "unix")
    windows = write_sheet(tmp_path / "windows", [cell.replace("\n", "\r\n") for cell in CELLS])
    write(windows.parent, {"data/numbers.txt": b"1\r\n2\r\n4\r\n"})
    assert make_key(unix, 7, Limits()).versions == make_key(windows, 7, Limits()).versions
    assert digests({"a": b"1\n2\n"}) != digests({"a": b"1\n3\n"})
    assert digests({"a": b"\0\r\n"}) != digests({"a": b"\0\n"})  # these are not line ends


@pytest.mark.parametrize("stored", [b"a\nb\n", b"a\r\nb\r\n"])
@pytest.mark.parametrize("found", [b"a\nb\n", b"a\r\nb\r\n"])
def test_a_stored_digest_is_recognised_with_either_line_ends(stored, found):
    assert has_digest(found, None, digest(stored, 12))
    assert not has_digest(found + b"c", digest(stored)) and not has_digest(found, "", None)


def test_the_hidden_companions_that_macos_writes_are_skipped(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "course"]) == 0
    shutil.copytree("course", "stick")
    for path in [*Path("stick").rglob("*.*")]:
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7Mac OS X")
    for words, status in (["check", "stick"], 1), (["update", "course", "--from", "stick"], 0):
        assert main(words) == status
        assert "._" not in "".join(capsys.readouterr())


def test_a_star_is_expanded_on_windows(tmp_path, monkeypatch):
    write(tmp_path, {"marks [a]/02/run.json": "", "marks [a]/01/run.json": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(commands, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    line, seen = commands.CommandLine("test", ""), []

    def _show(args):
        seen.extend(path.as_posix() for path in args.paths)

    line.command(_show)("paths", nargs="+", type=Path)
    line.run(["show", "marks [a]/*", "none*"])
    assert seen == ["marks [a]/01", "marks [a]/02", "none*"]


def test_a_library_is_compiled_once_and_not_by_every_worker(tmp_path, monkeypatch):
    """uv installs libraries without compiling them."""
    site = write(tmp_path / "site", {"library.py": "", "of_a_student.py": ""})
    monkeypatch.syspath_prepend(site)
    sheet = write_sheet(tmp_path / "solutions", ["import library", *CELLS])
    write(tmp_path, {"in/ada.ipynb": notebook(["import of_a_student", *RIGHT])})
    words = "grade", sheet, tmp_path / "in", "--out", tmp_path / "out", "--unconfined"
    assert main([*map(str, words)]) == 0
    assert rows(tmp_path / "out/grades.csv")["ada"]["score"] == "4"
    assert [path.name.split(".")[0] for path in tmp_path.rglob("*.pyc")] == ["library"]
