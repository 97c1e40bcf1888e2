"""`lecturekit update`: find the newer version of each of a student's sheets, and move to it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.authoring.merging import Update
from gradekit.course.copying import sheet_files
from gradekit.course.finding import RECORD, exercises_for
from gradekit.errors import SheetError
from gradekit.files import digest, has_digest, write_whole
from gradekit.grading.submissions.documents import NAMES_A_SHEET
from gradekit.installed import course_root
from gradekit.notebooks import read_blank
from gradekit.sheets import clicked_options as choices
from gradekit.sheets.questions import exercises_in, practice_path, read_practice
from gradekit.sheets.stamps import stamp_of
from gradekit.versions import cell_digest

KEPT = "before-update"  # the folder for the files that are replaced


def update(path: Path, newer: Path | None) -> Iterator[str]:
    """Update a notebook, or all the sheets in a folder, and say what changed."""
    if not path.exists():
        raise SheetError(f"There is no {path}.")
    newer = _sheets_of(newer) if newer else None
    sheets = {}
    for file in sorted(exercises_in(path).glob("[!.]*.ipynb")) if path.is_dir() else [path]:
        try:
            sheets[file] = _read(file)
        except SheetError as error:
            if not path.is_dir():
                raise
            yield f"Left as it is: {error}"
    if not sheets and not newer:
        raise SheetError(f"{path.resolve()} holds no sheet. Name your notebook, or its folder.")
    for file, (notebook, sheet) in sheets.items():
        yield from _update(file, notebook, sheet, newer)
    if newer and path.is_dir():
        yield from _add_missing(newer, exercises_in(path), {sheet for _, sheet in sheets.values()})


def _sheets_of(hand_out: Path) -> Path:
    """Return the folder of sheets in the hand-out that was given with --from."""
    if not hand_out.exists():
        raise SheetError(f"There is no {hand_out}.")
    folder = exercises_in(hand_out.parent if hand_out.suffix == ".ipynb" else hand_out)
    if not any(practice_path(folder, "").parent.glob("[!.]*.json")):
        raise SheetError(f"--from needs the unpacked hand-out. {folder} has no `practice` folder.")
    return folder


def _read(file: Path) -> tuple[NotebookNode, str]:
    notebook = notebooks.read(file)
    code = notebooks.code_of(notebook)
    if not (named := NAMES_A_SHEET.findall(code)) or "### BEGIN SOLUTION" in code:
        raise SheetError(f"{file} is not a student's copy of a sheet.")
    return notebook, named[0]


def _update(file: Path, old: NotebookNode, sheet: str, newer: Path | None) -> Iterator[str]:
    place = newer or _newest(old, sheet, file.parent)
    if not (blank := read_blank(place, sheet)):
        yield f"{file.name}: no newer version is known. If you were given one, name it with --from."
        return
    before, now = stamp_of(old), stamp_of(blank)
    is_same = before.get("version") == now["version"]
    if now["version"] in before.get("cells", {}) and before["version"] not in now["cells"]:
        yield f"{file.name} is newer than the one in {place}, and is left as it is."
        return
    if not is_same:
        clicked = (
            {} if choices.is_typed(c.source for c in old.cells) else choices.recall(file, sheet)
        )
        merge = Update(old, blank, read_practice(place, sheet), clicked)
        merged = notebooks.as_text(merge.merged())
    if place.resolve() != file.parent.resolve():
        for name, content in sheet_files(place, sheet).items():
            if name.suffix != ".ipynb" or name.stem != sheet:
                _replace(file.parent / name, content, file.parent)
    if is_same:
        yield f"{file.name} is up to date."
        return
    kept = _replace(file, merged.encode(), file.parent)
    yield f"Updated {file} from {place}. The old one is kept as {kept}."
    yield from (f"  {note}" for note in merge.notes)
    yield "  If it is open, close it without saving. Open it again, and run all cells."


def _newest(old: NotebookNode, sheet: str, folder: Path) -> Path:
    """Return the folder with the newest version of a sheet, for a notebook in `folder`.

    That is the installed course only if the notebook is an earlier version of the course's own
    sheet, and belongs neither to a hand-out nor to an edited solution.
    """
    course, nearest = course_root() / "exercises", exercises_for(folder, sheet)
    if nearest != course:
        folder = nearest
    beside = read_blank(folder, sheet)
    version = stamp_of(beside or old).get("version")
    if (folder / ".." / RECORD).exists() or _has_edited_solution(folder, sheet):
        return folder
    with suppress(SheetError):
        known = stamp_of(read_blank(course, sheet))
        cells = {cell_digest(cell.source) for cell in old.cells}
        is_alike = any(cells & {*digests.split()} for digests in known.get("cells", {}).values())
        is_earlier = version in known.get("cells", {}) if version else is_alike
        if is_earlier and (not beside or version != known["version"]):
            return course
    return folder


def _has_edited_solution(folder: Path, sheet: str) -> bool:
    """Return whether the sheets in `folder` have a solution that the course never had."""
    own, course = folder.resolve().parent / "solutions", course_root() / "solutions"
    name = f"{sheet}.ipynb"
    if not (own / name).is_file():
        return False
    originals = [course / name, *(kept / name for kept in (course / "versions" / sheet).glob("*"))]
    codes = {notebooks.code_of(notebooks.read(path)) for path in originals if path.is_file()}
    return notebooks.code_of(notebooks.read(own / name)) not in codes


def _replace(file: Path, content: bytes, folder: Path) -> Path | None:
    """Write `file`, and return where its old content is kept, if that was different."""
    kept = None
    if file.exists() and not has_digest(file.read_bytes(), digest(content)):
        names = (folder / KEPT / f"{file.stem}.{k}{file.suffix}" for k in count(1))
        kept = next(name for name in names if not name.exists())
        write_whole(kept, file.read_bytes())
    write_whole(file, content)
    return kept


def _add_missing(newer: Path, folder: Path, had: set[str]) -> Iterator[str]:
    """Copy the sheets, lectures and pages of a hand-out that the student does not have yet."""
    files: dict[Path, bytes] = {}
    for practice in sorted(practice_path(newer, "").parent.glob("[!.]*.json")):
        if practice.stem not in had:
            files |= {folder / k: one for k, one in sheet_files(newer, practice.stem).items()}
    if newer.name == folder.resolve().name == "exercises":
        for source in [*newer.parent.glob("notebooks/**/*"), *newer.parent.glob("docs/**/*")]:
            name = source.relative_to(newer.parent)
            if source.is_file() and not any(part.startswith(".") for part in name.parts):
                files[folder / ".." / name] = source.read_bytes()
    for target, content in files.items():
        if not target.exists():
            write_whole(target, content)
            if target.suffix == ".ipynb":
                yield f"Added {target.resolve()}."
