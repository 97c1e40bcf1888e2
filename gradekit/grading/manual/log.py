"""The log of markers' decisions. Entries are only added, so two copies merge by their union.

Each entry lists the entries that it replaces. If two entries are about the same thing and neither
replaces the other, their markers did not see each other's. If they also differ, that is a conflict.
"""

import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.files import digest
from gradekit.sheets.questions import check_format

FORMAT = 1  # of every file in FOLDER
FOLDER = "by_hand"
INDEX = f"{FOLDER}/index.json"


@dataclass(frozen=True)
class Entry:
    id: str
    about: str
    value: Any
    by: str
    at: str
    replaces: list[str]


Current = dict[str, list[Entry]]  # the entries that are not replaced, by what they are about


class Log:
    """Reads all log files, and appends to a new one, so that no two programs share a file."""

    def __init__(self, folder: Path, marker: str = "") -> None:
        self.marker, self._folder = marker, folder / FOLDER / "logs"
        self._file = self._new_file()

    def entries(self) -> dict[str, Entry]:
        entries = {}
        for path in sorted(self._folder.glob("[!.]*.jsonl")):
            *lines, last = path.read_bytes().split(b"\n")
            for number, line in enumerate([*lines, last], 1):
                try:
                    fields = json.loads(line)
                    check_format(fields.pop("format"), path, FORMAT)
                    entries[fields["id"]] = Entry(**fields)
                except (ValueError, KeyError, TypeError, AttributeError):
                    # The last line may be incomplete, if a program was killed while writing it.
                    if line.strip() and number <= len(lines):
                        raise SheetError(f"{path}: line {number} is damaged.") from None
        return entries

    def current(self) -> Current:
        entries, current = self.entries().values(), defaultdict(list)
        replaced = {old for entry in entries for old in entry.replaces}
        for entry in sorted(entries, key=lambda entry: (entry.at, entry.id)):
            if entry.id not in replaced:
                current[entry.about].append(entry)
        return current

    def add(self, about: str, value: Any, replaces: Sequence[str]) -> None:
        now = datetime.now().astimezone().isoformat(" ", "seconds")
        self._append([Entry(secrets.token_hex(8), about, value, self.marker, now, [*replaces])])

    def merge(self, other: "Log") -> int:
        """Add the entries that only `other` has, and return how many they are."""
        known = self.entries()
        self._append(new := [entry for entry in other.entries().values() if entry.id not in known])
        return len(new)

    def _append(self, entries: Iterable[Entry]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with self._file.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps({"format": FORMAT} | asdict(e)) + "\n" for e in entries)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            self._file = self._new_file()  # an incomplete line must stay last in its file
            raise

    def _new_file(self) -> Path:
        name = re.sub(r"\W", "_", self.marker)[:30]
        return self._folder / f"{name}-{secrets.token_hex(4)}.jsonl"


def work_file(student: str) -> str:
    """Return the path of a student's stored work, within the grading folder."""
    return f"{FOLDER}/work/{digest(student.encode())}.json"


def ids(current: Current) -> list[str]:
    return sorted(entry.id for entries in current.values() for entry in entries)


def differ(entries: Sequence[Entry]) -> bool:
    return any(entry.value != entries[0].value for entry in entries)
