"""The output folder. Each file is replaced whole, so that a run can be cut off and resumed."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.files import digest, has_digest, write_whole
from gradekit.grading.results.grades import Marks
from gradekit.sheets.judging import Result
from gradekit.stored import stored_json

FORMAT = 1  # of run.json, of the files in results/, and of the tables' columns
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


class Store:
    def __init__(self, folder: Path, sheet: str, notices: list[str]) -> None:
        self.folder, self._record = folder, {"format": FORMAT, "sheet": sheet}
        self._notices = notices
        self.locked: dict[str, str] = {}  # the files that could not be renewed, and why
        path = folder / "run.json"
        if path.exists():
            with stored_json(path, FORMAT) as self._record:
                earlier = self._record["sheet"]
            if earlier != sheet:
                raise SheetError(f"{folder} holds the grades of {earlier}. Choose another --out.")

    def recorded(self, name: str) -> Any:
        return self._record.get(name)

    def record(self, **facts: Any) -> None:
        self._record |= facts
        self.write("run.json", json.dumps(self._record, indent=1) + "\n")

    def write(self, name: str, content: str | bytes) -> None:
        """Write a file, unless it already has this content."""
        path, data = self.folder / name, content.encode() if isinstance(content, str) else content
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data)

    def write_page(self, name: str, content: str) -> None:
        with self._unless_locked(name):
            self.write(name, content)

    def write_table(self, name: str, content: bytes) -> None:
        """Write a file that people may edit."""
        with self._unless_locked(name):
            self._keep_edits(name, digest(content))
            self.write(name, content)
            self.record(tables=self.tables | {name: [digest(content)]})

    def withdraw(self, name: str) -> bool:
        """Remove a table that an earlier run wrote, if there is one."""
        if name in self.tables and (self.folder / name).exists():
            with self._unless_locked(name):
                self._keep_edits(name)
                (self.folder / name).unlink()
                return True
        return False

    @property
    def tables(self) -> dict[str, list[str]]:
        """For each table, the digests of the contents that may be overwritten."""
        return self.recorded("tables") or {}

    def _keep_edits(self, name: str, *coming: str) -> None:
        path, known = self.folder / name, [*self.tables.get(name, []), *coming]
        if path.is_file() and not has_digest(content := path.read_bytes(), *known):
            names = (f"{path.stem}.edited-{k}{path.suffix}" for k in count(1))
            aside = next(other for other in names if not (self.folder / other).exists())
            write_whole(self.folder / aside, content)
            known.append(digest(content))
            self._notices.append(
                f"{name} had been edited, and is kept as {aside}. Changes to a score last only "
                "in overrides.csv."
            )
        self.record(tables=self.tables | {name: known})

    @contextmanager
    def _unless_locked(self, name: str) -> Iterator[None]:
        """Note a file that cannot be replaced, as when it is open in Excel, and carry on."""
        self.locked.pop(name, None)
        try:
            yield
        except OSError as error:
            self.locked[name] = error.strerror or str(error)

    def marks(self, student: str, key: str) -> Marks | None:
        """Return the student's marks, if they were made from the same things as `key`."""
        path = self.folder / _results(student)
        with suppress(OSError, SheetError), stored_json(path, FORMAT) as stored:
            if stored["key"] == key:
                results = [Result(**result) for result in stored["marks"]["results"]]
                return Marks(**stored["marks"] | {"results": results})
        return None

    def keep(self, student: str, key: str, marks: Marks) -> None:
        stored = {"format": FORMAT, "student": student, "key": key, "marks": asdict(marks)}
        self.write(_results(student), json.dumps(stored))

    def sweep(self, students: Collection[str], pages: Collection[str]) -> None:
        """Remove what earlier runs wrote for others, and drafts that a kill left behind."""
        current = {self.folder / name for name in [*map(_results, students), *pages]}
        marks = {"results/*.json": b'"key": ', "feedback/*.html": b'content="lecturekit"'}
        for pattern, mark in marks.items():
            for path in set(self.folder.glob(pattern)) - current:
                with suppress(PermissionError):  # it is open, and goes in the next run
                    if mark in path.read_bytes():
                        path.unlink()
        for folder in "", "results/", "feedback/":
            for path in self.folder.glob(f"{folder}.[0-9]*.partial"):
                path.unlink()


def page_names(students: Collection[str]) -> dict[str, str]:
    """Name each student's page so that any file system accepts it, even if it ignores case."""
    stems = {name: re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)[:50] for name in students}
    taken, pages = set(), {}
    for name, stem in stems.items():
        if stem != name or stem.casefold() in taken or DEVICES.fullmatch(stem):
            stem = f"{stem.replace('.', '_')}-{digest(name.encode())[:8]}"
        taken.add(stem.casefold())
        pages[name] = f"feedback/{stem}.html"
    return pages


def _results(student: str) -> str:
    return f"results/{digest(student.encode())}.json"
