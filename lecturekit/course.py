"""Find the course's notebooks, copy them out of the package, and open them."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.sheets.files import PACKAGE, course_root, write_whole

FIRST_PAGE = "notebooks/00_start_here.ipynb"
DEFAULT_COPY = Path("lecturekit-course")
TEACHING_NOTE = "<details><summary>Teaching note"  # how a lecture's speaker notes begin


def solution_path(sheet: str) -> Path:
    """The solution notebook that `sheet` names, by its path or its stem."""
    return _find(sheet, "solutions")


def copy_course(target: Path, solutions: bool = False) -> tuple[list[Path], list[Path]]:
    """Copy what `target` lacks. Returns the files written, and those kept although they differ."""
    root, written, kept = course_root(), [], []
    for folder in ["notebooks", "exercises", "docs", *(["solutions"] if solutions else [])]:
        for source in sorted((root / folder).rglob("*")):
            name = source.relative_to(root)
            if not source.is_file() or any(part.startswith(".") for part in name.parts):
                continue
            if not os.path.lexists(target / name):
                write_whole(target / name, source.read_bytes())
                written.append(name)
            elif (
                not (target / name).is_file() or (target / name).read_bytes() != source.read_bytes()
            ):
                kept.append(name)
    return written, kept


def open_lab(folder: Path | None, options: Sequence[str]) -> int:
    """Run JupyterLab on the course in `folder`, or else on the nearest copy of it."""
    if folder is None:
        writable = [Path(), PACKAGE.parent]  # never the copy inside an installed package
        folder = next((place for place in writable if (place / FIRST_PAGE).exists()), DEFAULT_COPY)
        if not (folder / FIRST_PAGE).exists():
            copy_course(folder)
            print(f"Copied the course to {folder.resolve()}", flush=True)
    if not (folder / FIRST_PAGE).exists():
        raise SheetError(f"{folder} holds no course. Make one with: lecturekit init {folder}")
    start = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{FIRST_PAGE}",
    ]
    if os.name == "posix" and os.geteuid() == 0:  # as in a container, which has no other user
        start.append("--ServerApp.allow_root=True")
    return _serve("jupyterlab", [*start, *options])


def present(lecture: str, options: Sequence[str]) -> int:
    """Serve one lecture through Voilà: live widgets, no code and no speaker notes."""
    notebook = _find(lecture, "notebooks")
    if not find_spec("voila"):
        raise SheetError("Presenting needs Voilà. Install it with: pip install voila")
    no_notes = f"--RegexRemovePreprocessor.patterns={TEACHING_NOTE}"
    return _serve("voila", [str(notebook), no_notes, *options])


def _find(name: str, folder: str) -> Path:
    """A notebook by path, or by stem or number: in ./`folder` first, and then in the course."""
    if Path(name).is_file():
        return Path(name).resolve()
    known = [
        *sorted(Path(folder).glob("*.ipynb")),
        *sorted((course_root() / folder).glob("*.ipynb")),
    ]
    for path in [*known, Path(f"{name}.ipynb")]:
        if name in (path.stem, path.name, path.stem.partition("_")[0]) and path.is_file():
            return path.resolve()
    stems = ", ".join(sorted({path.stem for path in known}))
    raise SheetError(f"There is no notebook {name!r}. Give a path, or one of: {stems}.")


def _serve(module: str, options: Sequence[str]) -> int:
    """Become the server, so that Ctrl-C and `kill` reach it. Its kernels use this Python."""
    command = [sys.executable, "-m", module, *options]
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if os.name == "posix":
        os.execv(sys.executable, command)
    return subprocess.call(command)
