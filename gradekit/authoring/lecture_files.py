"""Find the files that a lecture needs, and check that it runs with those alone."""

import json
import re
import sys
from collections.abc import Mapping
from copy import deepcopy
from importlib.util import source_from_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from gradekit import notebooks
from gradekit.course.links import may_hand_out, named_files
from gradekit.errors import SheetError
from gradekit.files import write_whole
from gradekit.installed import course_root, installed, is_in_package
from gradekit.notebooks import code_of

Opened = list[tuple[str, bool]]  # each file's path, and whether it was written from scratch
PARENT_FOLDER = re.compile(r"""["']\.\.|\.parents?\b""")
# A first cell, which logs each file that Python opens, and whether it is written from scratch.
LOG_OPENED_FILES = """\
def _log_opened_files():
    import json, os, sys
    log = open({log!r}, "w", buffering=1, encoding="utf-8")
    def note(event, args):
        if event == "open" and not isinstance(args[0], int):
            path = os.path.abspath(os.fsdecode(args[0]))
            log.write(json.dumps([path, bool(args[2] & os.O_TRUNC)]) + "\\n")
    sys.dont_write_bytecode = True
    sys.addaudithook(note)
_log_opened_files()"""


def needed_files(
    path: Path, lecture: NotebookNode, others: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Return the files that go with a lecture, by their paths in the hand-out.

    The lecture runs in its own folder, which shows what it reads, and then beside only those
    files and the hand-out's `others`. A cell that fails only the second time stops the release.
    """
    files = named_files(lecture, path.parent)
    if _needs_no_run(path, lecture):
        return _in_hand_out(files)
    errors_at_home, opened = _run(path, lecture, path.parent)
    for name in _read_in(path.parent, opened):
        files[name] = (path.parent / name).read_bytes()
    with TemporaryDirectory() as scratch:
        for name, content in {**others, **_in_hand_out(files)}.items():
            write_whole(Path(scratch, name), content)
        Path(scratch, "notebooks").mkdir(exist_ok=True)
        errors, opened = _run(path, lecture, Path(scratch, "notebooks"))
    for name in _read_in(path.parent, opened):
        raise SheetError(
            f"{path.name} reads {path.parent / name} by its absolute path, which students do not "
            f'have. Write "{name}" instead. Nothing was written.'
        )
    for number, error in errors.items():
        if number not in errors_at_home:
            raise SheetError(
                f"{path.name}, cell {number}, would fail in the hand-out: {error}\n"
                f"Put the file that it needs into {path.parent}, and write its name in quotes in "
                "a code cell. Nothing was written."
            )
    return _in_hand_out(files)


def _in_hand_out(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"notebooks/{name}": content for name, content in files.items()}


def _needs_no_run(path: Path, lecture: NotebookNode) -> bool:
    """Return whether the lecture has no code, or the course's own code, which reads no file."""
    code, original = code_of(lecture), course_root() / "notebooks" / path.name
    if not code or is_in_package(path):
        return True
    if not original.is_file() or code != code_of(notebooks.without_notes(notebooks.read(original))):
        return False
    if path != original:
        return True
    # In a clone, an edited lecture is its own original. So look for files that it could read.
    names = (file.relative_to(path.parent).as_posix() for file in path.parent.rglob("*"))
    return not (PARENT_FOLDER.search(code) or any(may_hand_out(path.parent, one) for one in names))


def _run(path: Path, lecture: NotebookNode, folder: Path) -> tuple[dict[int, str], Opened]:
    """Run a lecture in `folder`. Return the errors by cell number, and the opened files."""
    notebook = deepcopy(lecture)
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "opened.jsonl")
        notebook.cells.insert(0, new_code_cell(LOG_OPENED_FILES.format(log=str(log))))
        try:
            notebooks.execute(notebook, folder, allow_errors=True)
        except (CellTimeoutError, DeadKernelError) as error:
            raise SheetError(f"{path.name} does not run to its end: {error}") from None
        opened = [json.loads(line) for line in log.read_bytes().splitlines()]
    errors = {
        number: f"{output.ename}: {output.evalue}"
        for number, cell in enumerate(notebook.cells)
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    }
    return errors, opened


def _read_in(folder: Path, opened: Opened) -> list[str]:
    """Return the opened files in `folder`, except libraries and those that the lecture made."""
    is_made: dict[str, bool] = {}
    for name, is_written in opened:
        is_cached_module = Path(name).parent.name == "__pycache__" and name.endswith(".pyc")
        path = Path(source_from_cache(name) if is_cached_module else name)
        libraries = (
            one for one in (Path(sys.prefix), installed.package) if one.is_relative_to(folder)
        )
        if path.is_relative_to(folder) and not any(map(path.is_relative_to, libraries)):
            is_made.setdefault(path.relative_to(folder).as_posix(), is_written)
    return [name for name, made in is_made.items() if not made and may_hand_out(folder, name)]
