"""What markers have decided. Entries are only ever added, so two copies merge by their union.

An entry names those that it replaces. Two on one matter, of which neither has replaced the other,
were made without seeing each other: if they differ, that is a conflict.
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

from lecturekit.errors import SheetError
from lecturekit.sheets.questions import check_format

FORMAT = 1  # of all that is in FOLDER
FOLDER = "by_hand"


@dataclass(frozen=True)
class Entry:
    id: str
    about: str
    value: Any
    by: str
    at: str
    replaces: list[str]


Current = dict[str, list[Entry]]  # the entries that stand, by what they are about


class Log:
    """Each sitting writes a file of its own, so no two programs ever write to one."""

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
                    if line.strip() and number <= len(lines):  # a kill may tear the last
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
        """Take in the entries that only `other` has, and count them."""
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
            self._file = self._new_file()  # so that a torn line stays a last line
            raise

    def _new_file(self) -> Path:
        name = re.sub(r"\W", "_", self.marker)[:30]
        return self._folder / f"{name}-{secrets.token_hex(4)}.jsonl"


def differ(entries: Sequence[Entry]) -> bool:
    return any(entry.value != entries[0].value for entry in entries)
