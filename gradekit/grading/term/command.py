"""Read the folders, and write the term's table with its page beside it."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.files import digest, has_digest, write_whole
from gradekit.grading.classlists.spreadsheets import as_number, for_excel, number
from gradekit.grading.results.grades import listing
from gradekit.grading.results.report import TEMPLATES
from gradekit.grading.term import totals
from gradekit.grading.term.folders import EXCUSED, MISSING, UNSETTLED, Folder, read_folder
from gradekit.grading.term.people import find_students
from gradekit.grading.term.totals import UNKNOWN, Total

FIRST = ["student", "id"]
LAST = ["score", "max_score", "percent", "so_far", MISSING, EXCUSED, UNSETTLED, "dropped", "note"]
SEAL = re.compile(rb"(.*)<!-- lecturekit term, format 1: (\w+) (\w+) -->\r?\n", re.DOTALL)


def total_up(
    paths: Sequence[Path],
    out: Path,
    weights: str | None,
    drop: int,
    same: Sequence[Sequence[str]],
    droppable: Sequence[Path] | None = None,
) -> list[str]:
    """Write the term's table and page, and return what to tell the instructor."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise SheetError(f"--out must name a .csv file, not {out}. The page goes beside it.")
    if out.resolve().parent in map(Path.resolve, paths):
        raise SheetError(f"--out must lie outside the grading folders, and {out} does not.")
    notices: list[str] = []
    titles = _titles(paths)
    folders = [read_folder(path, title, notices) for path, title in titles.items()]
    factors = _weights(weights, folders, notices)
    if not 0 <= drop < (weighed := sum(map(bool, factors))):
        raise SheetError(f"--drop must be from 0 to {weighed - 1}, so that one sheet counts.")
    may_go = _droppable(droppable, dict(zip(paths, folders, strict=True)), notices) if drop else []
    students = find_students(folders, same, notices)
    rows = [totals.total(student, folders, factors, drop, may_go) for student in students]
    notices += _remarks(folders, rows)
    aims = [one for folder in folders for one in totals.objectives(folder, students)]
    behind = [row for row in rows if row.trouble]
    page = TEMPLATES.get_template("term.html").render(
        folders=folders,
        weights=factors,
        drop=drop,
        rows=rows,
        notices=notices,
        objectives=aims,
        behind=sorted(behind, key=lambda row: row.percent or 0),
        mastered=totals.MASTERED,
    )
    table = for_excel([[*FIRST, *(folder.title for folder in folders), *LAST], *map(_row, rows)])
    _write(out, table.encode(errors="replace"), page.encode(errors="replace"))
    used = (f"{f.title} ({factor:g})" for f, factor in zip(folders, factors, strict=True))
    return [
        *(notice.replace("\n", " ") for notice in notices),
        f"Sheets, with their weights: {', '.join(used)}. Lowest dropped: {drop}.",
        f"Wrote {out} for {len(rows)} students. Falling behind: {len(behind)}. "
        f"Start with {out.with_suffix('.html')}",
    ]


def _titles(paths: Sequence[Path]) -> dict[Path, str]:
    """Return each folder's name, with as much of its path as tells it from the others."""
    places = [path.resolve() for path in paths]
    if twice := [path for path in paths if places.count(path.resolve()) > 1]:
        raise SheetError(f"{twice[0]} is given twice. To count it double, use --weights.")
    titles = [place.name for place in places]
    if len({*titles, *FIRST, *LAST}) < len([*titles, *FIRST, *LAST]):
        root = os.path.commonpath([place.parent.parent for place in places])
        titles = [place.relative_to(root).as_posix() for place in places]
    return dict(zip(paths, titles, strict=True))


def _droppable(
    named: Sequence[Path] | None, folders: dict[Path, Folder], notices: list[str]
) -> list[str]:
    """Return the titles of the folders that --drop may leave out: by default, all but exams."""
    if named:
        titles = {path.resolve(): folder.title for path, folder in folders.items()}
        if strange := [path for path in named if path.resolve() not in titles]:
            raise SheetError(f"--droppable: {strange[0]} is not one of the term's folders.")
        return [titles[path.resolve()] for path in named]
    if unknown := [folder.title for folder in folders.values() if folder.is_exam is None]:
        raise SheetError(
            f"An exam is never dropped, and these folders do not record whether they hold one: "
            f"{listing(unknown)}. Grade them again, or name with --droppable the folders that "
            "--drop may leave out."
        )
    if exams := [folder.title for folder in folders.values() if folder.is_exam]:
        notices.append(f"Exams, which are never dropped: {listing(exams)}.")
    return [folder.title for folder in folders.values() if not folder.is_exam]


def _weights(text: str | None, folders: Sequence[Folder], notices: list[str]) -> list[float]:
    """Read --weights. By default a sheet weighs its gradebook column's maximum, or its points."""
    if text is None:
        unlisted = [folder.title for folder in folders if not folder.maximum]
        if 0 < len(unlisted) < len(folders):
            notices.append(
                f"No gradebook gives a maximum for these, so they weigh their own points: "
                f"{listing(unlisted)}."
            )
        return [folder.maximum or folder.most for folder in folders]
    parts = [as_number(part.strip().removesuffix("%")) for part in text.split(",")]
    if len(parts) != len(folders) or None in parts or not any(parts):
        raise SheetError(
            f"--weights needs a number for each of the {len(folders)} folders, with commas between "
            f"them, none negative and not all 0, as in 1,1,2.5. It has {text!r}."
        )
    return [part or 0 for part in parts]


def _remarks(folders: Sequence[Folder], rows: Sequence[Total]) -> Iterator[str]:
    for sheet, count in Counter(folder.sheet for folder in folders).items():
        if count > 1:
            yield f"{count} folders hold the sheet {sheet}. Each counts as a sheet of its own."
    for at, folder in enumerate(folders):
        named = {
            "to be settled, so with no total yet": (UNSETTLED, True),
            "not in its grades.csv, so counted as missing": (MISSING, False),
        }
        for what, case in named.items():
            found = (
                row.student.name
                for row in rows
                if (row.cells[at].state, folder.title in row.student.work) == case
            )
            if names := listing([*found]):
                yield f"{folder.title}: {what}: {names}."


def _row(row: Total) -> list[str | float | None]:
    final = [row.score, row.most, row.percent, None]
    dropped = [cell.folder.title for cell in row.cells if cell.is_dropped]
    return [
        row.student.name,
        row.student.id,
        *(number(cell.score) or cell.state for cell in row.cells),
        *(final if row.is_final and row.most else [None, None, None, row.percent]),
        *(row.count(MISSING), row.count(EXCUSED), row.count(UNSETTLED, UNKNOWN)),
        " and ".join(dropped),
        " ".join(row.student.notes),
    ]


def _write(out: Path, table: bytes, page: bytes) -> None:
    """Write both files, unless one is somebody else's or was edited.

    The page ends with a digest of each file, by which the next run recognises them.
    """
    beside = out.with_suffix(".html")
    seal = SEAL.fullmatch(beside.read_bytes()) if beside.is_file() else None
    ours = {digest(table), seal[2].decode() if seal else ""}
    is_own = {
        out: not out.exists() or has_digest(out.read_bytes(), *ours),
        beside: not beside.exists() or bool(seal and has_digest(seal[1], seal[3].decode())),
    }
    if theirs := [path for path in is_own if not is_own[path]]:
        raise SheetError(
            f"{theirs[0]} is not as `lecturekit term` left it, so nothing was written. Move it "
            "away, or choose another --out."
        )
    write_whole(out, table)
    line = f"<!-- lecturekit term, format 1: {digest(table)} {digest(page)} -->\n"
    write_whole(beside, page + line.encode())
