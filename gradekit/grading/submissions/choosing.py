"""Which of a student's files is graded, and what an assistant should know about that choice."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gradekit.grading.key.answer_key import AnswerKey
from gradekit.grading.key.student_copy import LOGIN
from gradekit.grading.limits import MB
from gradekit.grading.submissions.archives import Entry, unzip
from gradekit.grading.submissions.documents import Document, Unreadable, read_document

MOST_FILES = 100  # that are opened for one student, zips included
DEEPEST_ZIP = 2
BESIDE = 200, 20 * MB  # how many of a student's other files their code gets, and their size
PLAIN_PATH = re.compile(r'([^./\\:*?"<>|][^/\\:*?"<>|]{0,59}(/|$)){1,6}(?<!/)(?<!\.zip)')
MAY_BE_A_NOTEBOOK = re.compile(r"(\.ipynb.*|\.json|\.txt|^[^.]*)$", re.IGNORECASE)


@dataclass
class ChosenWork:
    file: str = ""
    document: Document | None = None
    concerns: list[str] = field(default_factory=list)
    wrong_sheet: bool = False


@dataclass
class Files:
    """What a student handed in, with their zips unpacked."""

    everything: list[Entry] = field(default_factory=list)
    candidates: list[Entry] = field(default_factory=list)  # that may be a notebook or a script
    concerns: list[str] = field(default_factory=list)
    opened: int = 0


def find_files(entries: list[Entry]) -> Files:
    """Unpack a student's zips, and list the files that may hold their work."""
    files = Files()
    _search(entries, files, depth=0)
    return files


def read_work(files: Files, key: AnswerKey) -> ChosenWork:
    """Read the candidates and choose one: a changed file, then a notebook, and then the latest."""
    concerns, found = [*files.concerns], []
    for entry in files.candidates:
        try:
            found.append((entry, read_document(entry.parts[-1].lower(), entry.read())))
        except Unreadable as error:
            if _looks_like_work(entry) or ".ipynb" in entry.parts[-1].lower():
                concerns.append(f"{entry.name} {error}.")
    if not found:
        names = ", ".join(entry.parts[-1] for entry in files.everything[:5])
        return ChosenWork(concerns=concerns or [f"There is no notebook or script, only {names}."])
    entry, choice = _choose(found, key)
    assert choice.document
    document = replace(choice.document, files=_beside(entry, files.everything))
    return replace(choice, document=document, concerns=[*concerns, *choice.concerns])


def _choose(found: list[tuple[Entry, Document]], key: AnswerKey) -> tuple[Entry, ChosenWork]:
    concerns = []
    blank = Document(key.blank, texts={"": key.text})

    def work(document: Document) -> tuple[str, ...]:
        """Return what tells two attempts apart. Text counts only if the sheet asks for some."""
        words = " ".join(document.texts.values()).split() if key.models else []
        return *_work(document), *words

    def is_this_sheet(document: Document) -> bool:
        if document.sheets:
            return key.sheet in document.sheets
        return bool(document.names(key.points))

    code = "\n".join(cell for _, document in found for cell in document.cells.values())
    run = re.findall(r"(?m)^%run\b.*?([^/\s\"']+\.ipynb)", code)  # helpers, like modules

    def rank(candidate: tuple[Entry, Document]) -> tuple[bool, ...]:
        entry, document = candidate
        is_script = entry.name.lower().endswith(".py")
        is_whole = (
            bool(document.sheets) if is_script else (entry.saved_as or entry.parts[-1]) not in run
        )
        return is_this_sheet(document), work(document) != work(blank), not is_script, is_whole

    top = max(map(rank, found))
    rivals = sorted((one for one in found if rank(one) == top), key=lambda one: _age(one[0]))
    entry, document = rivals[-1]
    if not top[0]:
        other = f"sheet {document.sheets[0]}" if document.sheets else "another notebook"
        concerns.append(f"Wrong sheet: {entry.name} is {other}, not {key.sheet}.")
    elif len({work(document) for _, document in rivals}) > 1:
        others = ", ".join(other.name for other, _ in rivals[-6:-1])
        count = f"Several attempts ({len(rivals)})"
        concerns.append(f"{count}: the latest, {entry.name}, was graded, and not {others}.")
    return entry, ChosenWork(entry.name, document, concerns, wrong_sheet=not top[0])


def _search(entries: list[Entry], files: Files, depth: int) -> None:
    """Add the `entries` to `files`, and the contents of the zips among them."""
    files.everything += entries
    for entry in sorted(entries, key=lambda entry: not entry.name.lower().endswith(".ipynb")):
        name, is_work = entry.parts[-1].lower(), _looks_like_work(entry)
        if name in ("", "__init__.py") or not (is_work or MAY_BE_A_NOTEBOOK.search(name)):
            continue
        if files.opened == MOST_FILES:
            if is_work:
                files.concerns.append(f"Only {MOST_FILES} files were opened, and not {entry.name}.")
            return
        files.opened += 1
        try:
            if not name.endswith(".zip"):
                files.candidates.append(entry)
            elif depth == DEEPEST_ZIP:
                raise Unreadable(f"lies inside {DEEPEST_ZIP} other zips")
            else:
                _search(unzip(entry), files, depth + 1)
        except Unreadable as error:
            files.concerns.append(f"{entry.name} {error}.")


def _looks_like_work(entry: Entry) -> bool:
    return entry.parts[-1].lower().endswith((".ipynb", ".py", ".zip")) or bool(entry.escapes)


def _beside(chosen: Entry, entries: list[Entry]) -> dict[str, bytes]:
    """Return the student's latest modules and data, by their path from the chosen file."""
    files, (most, room) = dict[str, bytes](), BESIDE
    latest_first = sorted(entries, key=_age, reverse=True)
    for entry in sorted(latest_first, key=lambda entry: not entry.name.endswith(".py"))[:most]:
        depth = len(chosen.parts) - 1
        if entry.saved_as:  # a learning platform has flattened the folders
            path = re.sub(r"(-\d+| \(\d+\))(?=\.py$)", "", entry.saved_as)  # and numbered copies
        elif entry.parts[:depth] == chosen.parts[:depth] and not entry.escapes:
            path = "/".join(entry.parts[depth:])
        else:
            continue
        if entry is not chosen and path not in files and PLAIN_PATH.fullmatch(path):
            with suppress(Unreadable):
                if len(content := entry.read()) <= room:
                    files[path], room = content, room - len(content)
    return files


def _work(document: Document) -> tuple[str, ...]:
    made_by_build = (LOGIN, "given = ")  # these differ between an exam and its practice sheet
    cells = (cell.strip() for cell in document.cells.values())
    code = (
        cell for cell in cells if cell and not ("\n" not in cell and cell.startswith(made_by_build))
    )
    return (*code, *map("=".join, sorted(document.choices.items())))


def _age(entry: Entry) -> tuple[object, ...]:
    """Order by time, and then by number: `sheet (2)` and `sheet-1` come after `sheet`."""
    return entry.time, [int(number) for number in re.findall(r"\d{1,30}", entry.name)], entry.name
