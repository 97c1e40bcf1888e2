"""`lecturekit release`: add lectures and sheets to a folder that a class can use as it is."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nbformat import NotebookNode

from gradekit import notebooks
from gradekit.authoring import release_texts
from gradekit.authoring.build import Handout, make_handout
from gradekit.authoring.lecture_files import needed_files
from gradekit.course.copying import FIRST_PAGE
from gradekit.course.finding import RECORD, Found, find_all
from gradekit.course.links import Links
from gradekit.errors import SheetError
from gradekit.files import digest, has_digest, with_parents, with_unix_line_ends, write_whole
from gradekit.installed import course_root, installed, is_in_package
from gradekit.notebooks import built_copies, is_built_as_exam, read_blank
from gradekit.sheets.stamps import stamp_of
from gradekit.stored import stored_json
from gradekit.versions import keep, replace_links

FORMAT = 1  # of the record
PAGES = ["glossary", "trees", "explanations", "detectors", "tables", "references"]  # for students
LEFT_BY_TOOLS = re.compile(r"__pycache__|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini")
Files = dict[str, bytes]  # by their paths in the hand-out
Uses = dict[str, list[str]]  # the files that go with each notebook, all by their paths


@dataclass(frozen=True)
class Record:
    """What the earlier releases wrote into a hand-out."""

    files: dict[str, str] = field(default_factory=dict)  # each file's digest, by its path
    uses: Uses = field(default_factory=dict)


def release(target: Path, names: Sequence[str], exam: bool, worked: bool) -> Iterator[str]:
    """Release the named lectures and sheets into `target`, and yield what to tell the user.

    Nothing is written until everything is built and checked.
    """
    found = list(dict.fromkeys(one for name in names for one in find_all(name)))
    _refuse_unfit_folder(target, found)
    record = _read_record(target)
    lectures = {one.path: _lecture(one.path) for one in found if one.kind == "notebooks"}
    sheets = {
        one: _sheet(one.path, target, exam, worked) for one in found if one.kind == "solutions"
    }
    paths = {name: target / name for name in record.files}
    earlier = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    pages = _pages()
    files, uses = _course_files(lectures, list(sheets.values()), earlier | pages)
    _refuse_to_lose_changes(target, files, record)
    _refuse_stray_answers(target, files, record)
    exams = _exams(target, earlier, list(sheets.values()))
    supporting = _supporting_files(pages, {*earlier, *files, *pages}, exams)
    edited = [name for name in supporting if _is_edited(target, name, record, supporting[name])]
    files |= {name: content for name, content in supporting.items() if name not in edited}

    for source, sheet in sheets.items():
        yield from _keep_version(source, sheet, target)
    for name in _write(target, files, uses, record):
        yield f"Removed {target / name}, which no notebook uses now."
    for name in edited:
        yield f"Kept your {target / name}. For a fresh one, move it away and run this again."
    for one in found:
        folder = "notebooks" if one.kind == "notebooks" else "exercises"
        yield f"Released {target / folder / one.path.name}, from {one.path}"
    yield f"Zip {target}, or commit it to git. Its README.md tells students how to begin."


def _refuse_unfit_folder(target: Path, found: list[Found]) -> None:
    holds_a_source = any(one.path.is_relative_to(target.resolve()) for one in found)
    if target.is_file() or (target / "solutions").exists() or holds_a_source:
        raise SheetError(
            f"{target} is a file, or holds solutions or your own lectures. A hand-out needs its "
            "own folder."
        )
    if is_in_package(target):
        raise SheetError(f"{target} is inside lecturekit itself. A hand-out needs its own folder.")


def _read_record(target: Path) -> Record:
    if not (target / RECORD).exists():
        return Record()
    with stored_json(target / RECORD, FORMAT, "Restore it, or start a new hand-out.") as stored:
        files = {name: one for name, one in stored["files"].items() if ".." not in name.split("/")}
        # An older record does not say what a notebook uses, so that may be any file in its folder.
        others = [name for name in files if not re.search(r"\.ipynb$|^exercises/practice/", name)]
        uses = {
            book: [name for name in others if name.startswith(f"{posixpath.dirname(book)}/")]
            for book in files
            if book.endswith(".ipynb")
        }
        return Record(files, uses | stored.get("uses", {}))


def _lecture(path: Path) -> NotebookNode:
    notebook = notebooks.without_notes(notebooks.read(path))
    if stamp_of(notebook) or any("BEGIN SOLUTION" in cell.source for cell in notebook.cells):
        raise SheetError(f"{path} is a sheet, not a lecture. Release it from solutions/.")
    return notebook


def _sheet(path: Path, target: Path, exam: bool, worked: bool) -> Handout:
    for folder in target / "exercises", *built_copies(path):
        if is_built_as_exam(folder, path.stem) and not exam:
            raise SheetError(
                f"{path.stem} is an exam in {folder}, and this would hand out its answers. Add "
                "--exam, or delete that sheet and its practice file."
            )
    return make_handout(path, exam, worked)


def _pages() -> Files:
    """Return the manual's pages for students: the user's own, or else the course's."""
    copy = [root for root in with_parents(Path()) if (root / FIRST_PAGE).is_file()][:1]
    roots = [root for root in (Path(), *copy) if not (root / RECORD).exists()]
    pages = {}
    for name in (f"docs/{page}.md" for page in PAGES):
        for root in [*roots, course_root()]:
            if (root / name).is_file():
                pages[name] = (root / name).read_bytes()
                break
    return pages


def _course_files(
    lectures: Mapping[Path, NotebookNode], sheets: list[Handout], others: Files
) -> tuple[Files, Uses]:
    """Return the lectures and sheets with the files that they need, given the `others` there."""
    files: Files = {}
    uses: Uses = {}
    for sheet in sheets:
        needed = {f"exercises/{name}": content for name, content in sheet.files.items()}
        files, uses[f"exercises/{sheet.sheet}.ipynb"] = files | needed, sorted(needed)
    for path, lecture in lectures.items():
        needed = needed_files(path, lecture, others | files)
        files, uses[f"notebooks/{path.name}"] = files | needed, sorted(needed)
    books = {f"notebooks/{path.name}": lecture for path, lecture in lectures.items()}
    books |= {f"exercises/{sheet.sheet}.ipynb": sheet.notebook for sheet in sheets}
    present = {*files, *books, *others}
    for name, notebook in books.items():
        _refuse_missing_pictures(name, notebook, present)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _without_dead_links(cell.source, name, present)
        files[name] = notebooks.as_text(notebook).encode()
    for sheet in sheets:
        files |= {f"exercises/{name.as_posix()}": one for name, one in sheet.contents().items()}
    return files, uses


def _supporting_files(pages: Files, present: Collection[str], exams: Collection[str]) -> Files:
    """Return the files that are renewed with every release, unless somebody has edited them."""
    texts = release_texts.GIT | {"README.md": release_texts.readme(present, exams)}
    for name, content in pages.items():
        texts[name] = _without_dead_links(with_unix_line_ends(content).decode(), name, present)
    return {name: text.encode() for name, text in texts.items()} | release_texts.install_files()


def _exams(target: Path, earlier: Files, sheets: list[Handout]) -> list[str]:
    """Return the names of the hand-out's exams, from earlier releases and from this one."""
    stems = release_texts.stems(earlier, "exercises")
    is_exam = {stem: is_built_as_exam(target / "exercises", stem) for stem in stems}
    is_exam |= {sheet.sheet: "exam" in stamp_of(sheet.notebook) for sheet in sheets}
    return [stem for stem in is_exam if is_exam[stem]]


def _refuse_missing_pictures(name: str, notebook: NotebookNode, present: Collection[str]) -> None:
    for picture in sorted(Links(notebook.cells).pictures):
        if _path_from(name, picture) not in present:
            raise SheetError(
                f"{posixpath.basename(name)} shows the picture {picture}, which is not in that "
                "notebook's folder or below it. Put it there. Nothing was written."
            )


def _without_dead_links(text: str, name: str, present: Collection[str]) -> str:
    """Return the Markdown of the file `name`, with words for links to what is not handed out."""

    def link_or_words(link: re.Match[str]) -> str:
        url = urlsplit(link[2])
        if url.scheme or url.netloc or not url.path:
            return link[0]
        return link[0] if _path_from(name, unquote(url.path)) in present else link[1]

    return replace_links(text, link_or_words)


def _path_from(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))


def _is_edited(target: Path, name: str, record: Record, new: bytes | None = None) -> bool:
    """Return whether a file in the hand-out is neither as it was released nor as it will be."""
    if not (target / name).exists():
        return False
    known = record.files.get(name), None if new is None else _digest(new)
    return not has_digest((target / name).read_bytes(), *known)


def _refuse_to_lose_changes(target: Path, files: Files, record: Record) -> None:
    for name, content in files.items():
        if _is_edited(target, name, record, content):
            raise SheetError(
                f"{target / name} has changes that a release would lose. Move or delete it "
                "first. Nothing was written."
            )


def _refuse_stray_answers(target: Path, files: Files, record: Record) -> None:
    """Refuse what no release wrote, if it is in exercises/, or is a sheet or solution elsewhere."""
    released = {*record.files.values(), *map(_digest, files.values())}
    strays = []
    for path in sorted({*target.glob("exercises/**/*"), *target.rglob("*.ipynb")}):
        if path.is_file() and not any(map(LEFT_BY_TOOLS.fullmatch, path.parts)):
            content = path.read_bytes()
            may_hold_answers = path.is_relative_to(target / "exercises") or b"Sheet(" in content
            if may_hold_answers and not has_digest(content, *released):
                strays.append(f"\n  {path}")
    if strays:
        raise SheetError(
            "These files are not as they were released, and may hold answers. Move or delete "
            f"them first. Nothing was written.{''.join(strays)}"
        )


def _keep_version(source: Found, sheet: Handout, target: Path) -> Iterator[str]:
    """Keep the solution for the grader, and say if students have an earlier version."""
    stamp = stamp_of(sheet.notebook)
    if source.is_installed:
        home = _own_folder(target) / "solutions"
        keep(source.path, stamp, sheet.files, home)
        yield f"Kept this version of {sheet.sheet} for grading, in {home / 'versions'}."
    else:
        keep(source.path, stamp, sheet.files, source.path.parent)
    before = stamp_of(read_blank(target / "exercises", sheet.sheet))
    if before and before["version"] != stamp["version"]:
        yield f"{sheet.sheet} has changed. Ask students who have begun to run `lecturekit update`."


def _own_folder(target: Path) -> Path:
    """Return the user's copy, or else the nearest folder outside hand-outs and the package."""
    folders: list[Path] = []
    for folder in with_parents(Path()):
        if folder in (target.resolve(), installed.package) or (folder / RECORD).exists():
            folders.clear()
        else:
            folders.append(folder)
    return next((folder for folder in folders if (folder / FIRST_PAGE).is_file()), folders[0])


def _write(target: Path, files: Files, uses: Uses, record: Record) -> list[str]:
    """Write the files and their record. Remove what nothing uses now, and return those names."""
    digests = record.files | {name: _digest(content) for name, content in files.items()}
    uses = record.uses | uses
    unused = set(chain(*record.uses.values())) - set(chain(*uses.values()))
    unused |= {name for name in record.files if name.startswith("install/")}
    gone = (unused & record.files.keys()) - files.keys()
    removed = [name for name in sorted(gone) if not _is_edited(target, name, record)]
    for name in removed:
        (target / name).unlink(missing_ok=True)
        del digests[name]
    for name, content in files.items():
        write_whole(target / name, content)
    stored = {"format": FORMAT, "files": digests, "uses": uses}
    write_whole(target / RECORD, json.dumps(stored, indent=1) + "\n")
    return [name for name in removed if not name.startswith("install/")]


def _digest(content: bytes) -> str:
    return digest(content, 16)
