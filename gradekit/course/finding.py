"""Find the lecture, solution or checks that a command means: the user's own, or the course's.

The user's own are in the working folder or in a folder above it. The installed course is used
only where that cannot be a mistake: see `_installed`.
"""

import glob
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.errors import SheetError
from gradekit.files import with_parents
from gradekit.installed import course_root, is_in_package
from gradekit.sheets.stamps import stamp_of

RECORD = ".release.json"  # in a hand-out: the digest of each file that was released


@dataclass(frozen=True)
class Found:
    kind: str  # the folder for such notebooks: "notebooks" or "solutions"
    path: Path
    is_installed: bool = False


def find(name: str, kind: str) -> Path:
    """Return the notebook of this kind that `name` stands for: its path, stem or number."""
    if Path(name).is_file():
        return Path(name).resolve()
    roots = with_parents(Path())
    found = _look_up(name, kind, roots)
    if not found:
        raise _unknown(name, [kind], roots)
    return found.path


def find_all(name: str) -> list[Found]:
    """Return the lecture and the solution that `name` stands for, to be released."""
    path, roots, kinds = Path(name), with_parents(Path()), ["notebooks", "solutions"]
    if path.is_file():
        notebook = notebooks.read(path)
        if not stamp_of(notebook):
            kind = "solutions" if is_sheet(notebook) else "notebooks"
            return [Found(kind, path.resolve(), is_in_package(path))]
        # Somebody may have typed into a student's copy, so it only stands for its solution.
        name, kinds = stamp_of(notebook)["sheet"], ["solutions"]
        roots = [*with_parents(path.parent), *roots]
    roots = [root for root in roots if not (root / RECORD).exists()]
    found = [one for kind in kinds if (one := _look_up(name, kind, roots))]
    if not found:
        raise _unknown(name, kinds, roots)
    # The user's 02_kmeans does not go with the course's 02_impurity.
    own = {one.path.stem for one in found if not one.is_installed}
    return [one for one in found if not own or one.path.stem in own]


def exercises_for(folder: Path, sheet: str | None) -> Path:
    """Return the folder with the checks of `sheet`, or of any sheet, for work in `folder`."""
    pattern = f"practice/{glob.escape(sheet) if sheet else '*'}.json"
    installed = course_root() / "exercises"
    if any(folder.glob(pattern)):
        return folder
    for root in [*with_parents(folder), *with_parents(Path())]:
        own = root / "exercises"
        if any(own.glob(pattern)) or _shares_a_name(own / "practice", installed / "practice"):
            return own
    for path in map(Path, sorted(glob.glob(f"*/exercises/{pattern}"))):
        _refuse_another(path, installed / "practice" / path.name)
    return installed


def is_sheet(notebook: NotebookNode) -> bool:
    return any("Sheet(" in cell.source for cell in notebook.cells)


def _look_up(name: str, kind: str, roots: list[Path]) -> Found | None:
    for root in roots:
        if path := _named(name, (root / kind).glob("*.ipynb")):
            return Found(kind, path.resolve(), is_in_package(root))
        if _leaves_out(root, name, kind):
            return None
    return _installed(name, kind)


def _leaves_out(root: Path, name: str, kind: str) -> bool:
    """Return whether `root`, which lacks this notebook, is a copy of the course that dropped it."""
    if _shares_a_name(root / kind, course_root() / kind):
        return True
    # A copy that was made without solutions uses the installed ones, for the sheets that it has.
    sheets = root / "exercises"
    if kind == "solutions" and _shares_a_name(sheets, course_root() / kind):
        return not (root / RECORD).exists() and not _named(name, sheets.glob("*.ipynb"))
    return False


def _installed(name: str, kind: str) -> Found | None:
    """Return the installed notebook, unless a different one lies here or one folder below.

    That one is not used in its place, because it may be a student's, and a solution is trusted.
    """
    installed = _named(name, (course_root() / kind).glob("*.ipynb"))
    loose = _named(name, Path().glob("*.ipynb"))
    if loose and _kind_of(loose) != kind:
        loose = None
    if not installed:
        return Found(kind, loose.resolve()) if loose else None
    if loose:
        _refuse_another(loose, installed)
    for folder in map(Path, sorted(glob.glob(f"*/{kind}"))):
        if (folder.parent / RECORD).exists():
            continue
        own = _named(name, folder.glob("*.ipynb"))
        if own or _shares_a_name(folder, installed.parent):
            _refuse_another(own or folder / installed.name, installed)
    return Found(kind, installed, is_installed=True)


def _kind_of(path: Path) -> str:
    notebook = notebooks.read(path)
    if stamp_of(notebook):
        return "exercises"
    return "solutions" if is_sheet(notebook) else "notebooks"


def _refuse_another(own: Path, installed: Path) -> None:
    if own.is_file() and installed.is_file() and own.read_bytes() == installed.read_bytes():
        return
    fault = "is not the same as in" if own.is_file() else "is missing, though it is in"
    raise SheetError(
        f"{own} {fault} the installed course, so it is not clear which you mean. Run the command "
        f"inside your copy, or give a notebook's path. The installed course is in {course_root()}."
    )


def _named(name: str, paths: Iterable[Path]) -> Path | None:
    for path in sorted(paths, key=lambda path: path.stem):
        number = path.stem.partition("_")[0]
        if name in (path.stem, path.name, number, number.removeprefix("0")):
            return path
    return None


def _shares_a_name(folder: Path, installed: Path) -> bool:
    return any((folder / path.name).is_file() for path in installed.glob("*.*"))


def _unknown(name: str, kinds: list[str], roots: list[Path]) -> SheetError:
    """Return an error that lists the notebooks which `name` could have been."""
    stems, where = set[str](), ""
    for kind in kinds:
        for root in [*roots, course_root()]:
            stems |= {path.stem for path in (root / kind).glob("*.ipynb")}
            if _leaves_out(root, name, kind):
                where = f" in {root}"
                break
    choices = ", ".join(sorted(stems))
    return SheetError(f"There is no notebook {name!r}{where}. Give a path, or one of: {choices}.")
