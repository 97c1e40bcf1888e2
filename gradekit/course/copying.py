"""Copy the course's notebooks out of the package, and open them."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.course.finding import RECORD, find
from gradekit.course.links import linked_files
from gradekit.errors import SheetError
from gradekit.files import digest, has_digest, with_parents, write_whole
from gradekit.installed import course_root, installed
from gradekit.notebooks import read_blank
from gradekit.sheets.questions import practice_path
from gradekit.sheets.stamps import stamp_of

FIRST_PAGE = "notebooks/00_start_here.ipynb"
DEFAULT_COPY = Path("lecturekit-course")
TEACHING_NOTE = "<details><summary>Teaching note"  # how a lecture's speaker notes begin
ONLY_SHOWS = re.compile(r"[\w.]*(_explorer|show_source)\([^()]*\)")


def shows_code(cell: NotebookNode) -> bool:
    """Return whether to project a cell's code: not if folded, set-up, a widget or `show_source`."""
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    is_skipped = cell.metadata.get("slideshow", {}).get("slide_type") == "skip"
    return not (is_folded or is_skipped or ONLY_SHOWS.fullmatch(cell.source.strip()))


def sheet_files(folder: Path, sheet: str) -> dict[Path, bytes]:
    """Return a sheet as it was built, with its files. Its notebook in `folder` is not read."""
    blank, practice = read_blank(folder, sheet), practice_path(Path(), sheet)
    if not blank or stamp_of(blank)["sheet"] != sheet:
        return {}
    files, sources = {practice: (folder / practice).read_bytes()}, folder.parent / "solutions"
    linked = linked_files(blank, folder) | linked_files(blank, sources)
    files |= {Path(name): content for name, content in linked.items()}
    for name in stamp_of(blank)["files"]:
        original = sources / name
        files[Path(name)] = (original if original.is_file() else folder / name).read_bytes()
    return files | {Path(f"{sheet}.ipynb"): notebooks.as_text(blank).encode()}


def blank_sheets() -> dict[Path, bytes]:
    """Return what exercises/ holds before anyone has worked in it."""
    folder, files = course_root() / "exercises", dict[Path, bytes]()
    for practice in sorted(practice_path(folder, "").parent.glob("*.json")):
        files |= sheet_files(folder, practice.stem)
    return {"exercises" / name: content for name, content in files.items()}


def copy_course(target: Path, solutions: bool = False) -> tuple[list[Path], list[Path]]:
    """Copy what `target` lacks. Returns the files written, and those kept although they differ."""
    root, files, written, kept = course_root(), blank_sheets(), [], []
    if not (root / FIRST_PAGE).exists():
        raise SheetError("This lecturekit came with a hand-out, and the course is in that folder.")
    for folder in ["notebooks", "docs", *(["solutions"] if solutions else [])]:
        for source in sorted((root / folder).rglob("*")):
            name = source.relative_to(root)
            if source.is_file() and not any(part.startswith(".") for part in name.parts):
                files[name] = source.read_bytes()
    for name, content in files.items():
        path = target / name
        if not os.path.lexists(path):
            write_whole(path, content)
            written.append(name)
        elif not (path.is_file() and has_digest(path.read_bytes(), digest(content))):
            kept.append(name)
    return written, kept


def open_lab(folder: Path | None, options: Sequence[str]) -> int:
    """Run JupyterLab on the course in `folder`, or else on the nearest copy of it."""
    if folder is None:
        # This finds a clone, and not the course inside a wheel, which must stay unchanged.
        writable = [*with_parents(Path()), installed.package.parent]
        folder = next((place for place in writable if _first_page(place)), DEFAULT_COPY)
        if not _first_page(folder):
            copy_course(folder)
            print(f"Copied the course to {folder.resolve()}, where your work will be saved.")
            print("To continue later, run the same command in the same folder.", flush=True)
    if not (page := _first_page(folder)):
        raise SheetError(f"{folder} holds no course. Make one with: lecturekit init {folder}")
    start = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{page}"]
    if os.name == "posix" and os.geteuid() == 0:  # as in a container, which has no other user
        start.append("--ServerApp.allow_root=True")
    with chdir(folder):  # JupyterLab's terminals start in its working folder
        return _serve("jupyterlab", [*start, *options])


def present(lecture: str, options: Sequence[str]) -> int:
    """Serve the lectures through Voilà, starting at this one."""
    notebook = find(lecture, "notebooks")
    if not find_spec("voila"):
        raise SheetError(
            "Presenting needs Voilà. Install it with `pip install voila`. If you use uv, add "
            "`--with voila` after `uv tool run` or `uv tool install`."
        )
    print(f"Presenting {notebook}", flush=True)
    return _serve("gradekit.course.presenting", [str(notebook), *options])


def _first_page(folder: Path) -> str:
    """Return the page at which to open a copy or a hand-out, or nothing for any other folder."""
    if (folder / FIRST_PAGE).exists():
        return FIRST_PAGE
    books = [*folder.glob("exercises/*.ipynb"), *folder.glob("notebooks/*.ipynb")]
    if not books or not (folder / RECORD).exists():
        return ""
    return quote(max(books, key=lambda path: (path.name, path)).relative_to(folder).as_posix())


def _serve(module: str, options: Sequence[str]) -> int:
    """Become the server, so that Ctrl-C and `kill` reach it. Its kernels use this Python."""
    command = [sys.executable, "-P", "-m", module, *options]  # -P: import no file of the student
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    os.environ["PYTHONUTF8"] = "1"  # so that `open` reads text as the grader does, on Windows too
    notebooks.prefer_own_kernel()
    if os.name == "posix":
        os.execv(sys.executable, command)
    server = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server gets Ctrl-C too, and ends its kernels
    return server.wait()
