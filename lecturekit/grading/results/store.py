"""The output folder. Each file is replaced whole, so that a run can be cut off and resumed."""

import hashlib
import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from lecturekit.errors import SheetError
from lecturekit.grading.results.grades import Marks
from lecturekit.sheets.files import write_whole
from lecturekit.sheets.judging import Result

FORMAT = 1  # of run.json, of the files in results/, and of the tables' columns
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


class Store:
    def __init__(self, folder: Path, sheet: str) -> None:
        self.folder, self._record = folder, {"format": FORMAT, "sheet": sheet}
        path = folder / "run.json"
        if path.exists():
            try:
                self._record = json.loads(path.read_bytes())
                version, earlier = int(self._record["format"]), self._record["sheet"]
            except (ValueError, KeyError, TypeError):
                raise SheetError(f"{path} is damaged. Delete it to grade afresh.") from None
            if version > FORMAT:
                raise SheetError(f"{path} has format {version}. Upgrade lecturekit to read it.")
            if earlier != sheet:
                raise SheetError(f"{folder} holds the grades of {earlier}. Choose another --out.")

    def recorded(self, name: str) -> Any:
        return self._record.get(name)

    def record(self, **facts: Any) -> None:
        self._record |= facts
        self.write("run.json", json.dumps(self._record, indent=1) + "\n")

    def write(self, name: str, content: str | bytes) -> None:
        """Leave a file alone if it would not change."""
        path, data = self.folder / name, content.encode() if isinstance(content, str) else content
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data)

    def write_table(self, name: str, content: bytes) -> str:
        """Write a file that people may edit. An edited one is set aside, and its new name told."""
        path, aside, known = self.folder / name, "", self.recorded("tables") or {}
        if path.is_file() and digest(path.read_bytes()) not in [
            *known.get(name, []),
            digest(content),
        ]:
            names = (f"{path.stem}.edited-{k}{path.suffix}" for k in count(1))
            aside = next(other for other in names if not (self.folder / other).exists())
            write_whole(self.folder / aside, path.read_bytes())
        self.record(tables=known | {name: [*known.get(name, []), digest(content)]})
        self.write(name, content)
        self.record(tables=known | {name: [digest(content)]})
        return aside

    def marks(self, student: str, key: str) -> Marks | None:
        """The student's marks, if they were made from the same things as `key`."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads((self.folder / _results(student)).read_bytes())
            if (stored["format"], stored["key"]) == (FORMAT, key):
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
                if mark in path.read_bytes():
                    path.unlink()
        for folder in "", "results/", "feedback/":
            for path in self.folder.glob(f"{folder}.[0-9]*.partial"):
                path.unlink()


def page_names(students: Collection[str]) -> dict[str, str]:
    """A file for each student that any system accepts, also one that ignores case."""
    stems = {name: re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)[:50] for name in students}
    taken, pages = set(), {}
    for name, stem in stems.items():
        if stem != name or stem.casefold() in taken or DEVICES.fullmatch(stem):
            stem = f"{stem.replace('.', '_')}-{digest(name.encode())[:8]}"
        taken.add(stem.casefold())
        pages[name] = f"feedback/{stem}.html"
    return pages


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _results(student: str) -> str:
    return f"results/{digest(student.encode())}.json"
