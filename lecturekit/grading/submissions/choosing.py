"""Which of a student's files is graded, and what an assistant should know about that choice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lecturekit.grading.exam import Exam
from lecturekit.grading.submissions.archives import Entry, unzip
from lecturekit.grading.submissions.documents import Document, Unreadable, read_document

MOST_FILES = 100  # that are opened for one student, zips included
DEEPEST_ZIP = 2
MAY_BE_A_NOTEBOOK = re.compile(r"(\.ipynb.*|\.json|\.txt|^[^.]*)$", re.IGNORECASE)


@dataclass
class Choice:
    file: str = ""
    document: Document | None = None
    concerns: list[str] = field(default_factory=list)
    wrong_sheet: bool = False


def choose(entries: list[Entry], exam: Exam) -> Choice:
    """Of this sheet's files: a notebook before a script, a changed one first, then the latest."""
    concerns: list[str] = []
    found = list(_documents(entries, concerns, iter(range(MOST_FILES))))
    if not found:
        names = ", ".join(entry.parts[-1] for entry in entries[:5])
        return Choice(concerns=concerns or [f"There is no notebook or script, only {names}."])
    blank = Document(exam.blank)

    def is_this_sheet(document: Document) -> bool:
        if document.sheets:
            return exam.sheet in document.sheets
        return bool(document.names(exam.points))

    def rank(candidate: tuple[Entry, Document]) -> tuple[bool, bool, bool]:
        entry, document = candidate
        is_script = entry.name.lower().endswith(".py")
        return is_this_sheet(document), _work(document) != _work(blank), not is_script

    top = max(map(rank, found))
    rivals = sorted((one for one in found if rank(one) == top), key=lambda one: _age(one[0]))
    entry, document = rivals[-1]
    if not top[0]:
        other = f"sheet {document.sheets[0]}" if document.sheets else "another notebook"
        concerns.append(f"Wrong sheet: {entry.name} is {other}, not {exam.sheet}.")
    elif len({_work(document) for _, document in rivals}) > 1:
        others = ", ".join(other.name for other, _ in rivals[-6:-1])
        count = f"Several attempts ({len(rivals)})"
        concerns.append(f"{count}: the latest, {entry.name}, was graded, and not {others}.")
    return Choice(entry.name, document, concerns, wrong_sheet=not top[0])


def _documents(
    entries: list[Entry], concerns: list[str], room: Iterator[int], depth: int = 0
) -> Iterator[tuple[Entry, Document]]:
    for entry in sorted(entries, key=lambda entry: not entry.name.lower().endswith(".ipynb")):
        name = entry.parts[-1].lower()
        is_work = name.endswith((".ipynb", ".py", ".zip")) or entry.escapes
        if not name or not (is_work or MAY_BE_A_NOTEBOOK.search(name)):
            continue
        if next(room, None) is None:
            if is_work:
                concerns.append(f"Only {MOST_FILES} files were opened, and not {entry.name}.")
            return
        try:
            if not name.endswith(".zip"):
                yield entry, read_document(name, entry.read())
            elif depth == DEEPEST_ZIP:
                raise Unreadable(f"lies inside {DEEPEST_ZIP} other zips")
            else:
                yield from _documents(unzip(entry), concerns, room, depth + 1)
        except Unreadable as error:
            if is_work or ".ipynb" in name:
                concerns.append(f"{entry.name} {error}.")


def _work(document: Document) -> tuple[str, ...]:
    code = filter(None, map(str.strip, document.cells.values()))
    return (*code, *map("=".join, sorted(document.choices.items())))


def _age(entry: Entry) -> tuple[object, ...]:
    """By time, and then by number: `sheet (2)` and `sheet-1` come after `sheet`."""
    return entry.time, [int(number) for number in re.findall(r"\d{1,30}", entry.name)], entry.name
