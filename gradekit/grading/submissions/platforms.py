"""How each learning platform names the files in its download."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from gradekit.grading.submissions.archives import Entry
from gradekit.grading.submissions.documents import Unreadable

CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>[^\sA-Z]*?)(?:_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?P<rest>(?P<upload>[1-9]\d*)_(?P<file>.+)|text\.html|link\.html)"
)
DATE = re.compile(r"(20\d\d_\d\d?_\d\d?|\d\d?_\d\d?_(20)?\d\d)(?!\d)")
MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?"
)
BLACKBOARD = re.compile(
    r"(?P<start>.+?_.+?)_attempt_(?P<date>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>(?:(?! - ).)*20\d\d.*?)(?: - (?P<file>.+))?"
)
BRIGHTSPACE_INDEX = "index.html"
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


@dataclass(frozen=True)
class Origin:
    """What a platform's name for a file or a folder says."""

    system: str
    name: str
    id: str = ""
    file: str = ""  # the student's own name for it
    time: tuple[int, ...] | None = None  # empty if the name has a date that cannot be read
    is_receipt: bool = False
    is_anonymous: bool = False
    is_late: bool = False

    @property
    def student(self) -> str:
        return f"{self.name}_{self.id}" if self.id else self.name


def canvas(text: str, sheet: str) -> Origin | None:
    """Read Canvas's name for a file. Dates, as in `ada_2026_12_18.ipynb`, are not ids."""
    if not (match := CANVAS.fullmatch(text)):
        return None
    number, file = match["id"] or match["anonymous"], match["file"] or ""
    is_dated = DATE.match(f"{number}_{match['rest']}") and not file.startswith(sheet)
    if file and (is_dated or match["rest"].startswith(sheet)):
        return None
    upload = int(match["upload"] or 0)  # they are numbered as they came
    name = match["name"] or "anon"
    is_late = "LATE_" in text[: match.start("id" if match["id"] else "anonymous")]
    return Origin("Canvas", name, number, file, (upload,), False, not match["id"], is_late)


def moodle(text: str) -> Origin | None:
    """Read Moodle's name for a folder. Only the worksheet tells a participant from a team."""
    match = MOODLE.fullmatch(text)
    return match and Origin("Moodle", match["name"], match["id"] or "", match["file"] or "")


def blackboard(text: str, titles: Collection[str]) -> Origin | None:
    if not (match := BLACKBOARD.fullmatch(text)):
        return None
    title = max(filter(match["start"].startswith, titles), key=len, default="")
    login, time = match["start"].removeprefix(title), tuple(map(int, match["date"].split("-")))
    return Origin("Blackboard", login, "", match["file"] or "", time, not match["file"])


def blackboard_titles(entries: Iterable[Entry]) -> set[str]:
    """Find the titles that precede the logins. Both may hold `_`, so try the receipts first."""
    starts, titles = set(), set()
    for entry in entries:
        for match in filter(None, map(BLACKBOARD.fullmatch, entry.parts)):
            starts.add(start := match["start"])
            with suppress(Unreadable):
                receipt = "" if match["file"] else entry.read()[:300].decode(errors="replace")
                login = re.match(r".*\((\S+)\)", receipt)  # Name: Jane Doe (jdoe)
                if login and start.endswith(f"_{login[1]}"):
                    titles.add(start.removesuffix(login[1]))
    columns = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    shared = takewhile(lambda words: len({*words}) == 1, columns)
    return titles or {"".join(f"{words[0]}_" for words in shared)}


def brightspace(text: str) -> Origin | None:
    if not (match := BRIGHTSPACE.fullmatch(text)):
        return None
    time = _moment(match["date"].lower())
    return Origin("Brightspace", match["name"], match["id"], match["file"] or "", time)


def _moment(text: str) -> tuple[int, ...]:
    """Read Brightspace's date, unless its language or the order of day and month is unknown.

    >>> _moment("oct 5, 2026 914 pm"), _moment("2026-10-05 0914"), _moment("5-10-2026 0914")
    ((2026, 10, 5, 21, 14), (2026, 10, 5, 9, 14), ())
    """
    if not (clock := re.fullmatch(r"(.+)\s(\d\d?)[:_. -]?(\d\d)\s*(?:([ap])\.?m\.?)?", text)):
        return ()
    date, hour, minute, half = clock[1], int(clock[2]), int(clock[3]), clock[4]
    hour = hour % 12 + 12 * (half == "p") if half else hour
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    months = [k for k, month in enumerate(MONTHS, 1) if re.search(rf"\b{month}", date)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    return (*numbers, hour, minute) if len(numbers) == 3 and numbers[0] > 2000 else ()
