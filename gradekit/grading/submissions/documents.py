"""Read a submitted file's cells. Cell metadata, ids and kernel names do not matter."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bs4 import UnicodeDammit

from gradekit.sheets.clicked_options import saved_choices, saved_text
from gradekit.sheets.exam_form import EXAM_NOTICE
from gradekit.sheets.questions import Question
from gradekit.sheets.stamps import stamp_of

LONGEST_CODE = 1_000_000  # characters
NAMES_A_SHEET = re.compile(r"""^[^#\n]*\bSheet\(\s*(?:name\s*=\s*)?["']([^"'\n]+)["']""", re.M)
STARTS_A_CELL = re.compile(r"^(?=# ?(?:In\[|%%(?!\w)))", re.MULTILINE)  # in an exported script
MAGICS_AS_COMMENTS = re.compile(  # all of Jupytext's script, or a cell that Colab has marked
    r'\A(?:#.*\n){0,9}#.*jupyte(?:r:|xt)(?s:.*)|^# Commented out IPython magic(?s:.*?)(?=^"""|\Z)',
    re.M,
)
CELL_MAGIC = re.compile(r"^# %%\w.*(?:\n#(?! %%).*)*", re.MULTILINE)
LINE_MAGIC = re.compile(r"^( *)# ((?:[\w, ]+= *| *)%[a-z])", re.MULTILINE)
LOGIN = re.compile(r"""^login *=(?: *(["'])(.*?)\1 *(?:#.*)?$)?""", re.MULTILINE)
VERDICT = re.compile(r"^([✓✗…○]) (\w+): ", re.MULTILINE)
PASTED = re.compile(r"data:image/[\w+.-]+;base64,([\w+/=]+)")  # as Colab keeps a picture


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Cell:
    """A cell as a person sees it."""

    number: int
    is_code: bool
    text: str
    pictures: dict[str, str] = field(default_factory=dict)  # in base64, by name
    printed: str = ""


@dataclass(frozen=True)
class Document:
    cells: dict[str, str]  # the code cells, by their number among all cells
    choices: dict[str, str] = field(default_factory=dict)  # clicked quiz letters
    sheets: tuple[str, ...] = ()  # which sheet its code and its metadata say that it is
    texts: dict[str, str] = field(default_factory=dict)  # the cells that do not run, by number
    shown: dict[str, int] = field(default_factory=dict)  # the cell whose saved check says "correct"
    python: tuple[int, ...] = ()  # the version that it was last run with
    encoding: str = "utf-8"  # for any Unicode file; otherwise the encoding that was guessed
    exam: bool | None = None  # from its metadata; None if that is lost
    version: str = ""  # of the sheet, from its metadata
    given: Any = None  # the digests of the files that came with it
    files: dict[str, bytes] = field(default_factory=dict)  # handed in beside it
    seen: list[Cell] = field(default_factory=list, repr=False)  # for people, not for marking

    @property
    def login(self) -> str | None:
        """The login typed into an exam: empty if there is none, and None if this is no exam."""
        found = LOGIN.findall("\n".join(self.cells.values()))
        is_exam = bool(found) if self.exam is None else self.exam
        return "".join(text.strip()[:100] for _, text in found[-1:]) if is_exam else None

    @property
    def shows_exam(self) -> bool | None:
        """Whether it is an exam, by its metadata, login line or notice. None if it has none."""
        has_notice = any(text.strip() == EXAM_NOTICE for text in self.texts.values())
        return True if has_notice or self.login is not None else self.exam

    def file(self, name: str) -> bytes | None:
        """Return a file that came with it. A learning platform may have dropped its folder."""
        return self.files.get(name) or self.files.get(name.rpartition("/")[2])

    def draws(self, name: str) -> list[str]:
        """Return what follows the question's name in each call of `sheet.numbers`."""
        call = rf"""^[^#\n]*\.numbers\(\s*["']{name}["'][\s,]*(?:draw\s*=\s*)?([^)\n]*?)\s*\)"""
        return re.findall(call, "\n".join(self.cells.values()), re.MULTILINE)

    def variant(self, question: Question) -> Question:
        """Return the question with the numbers that this student was shown."""
        draw = "".join(self.draws(question.name)[-1:]) if question.is_drawn else ""
        return question.variant(
            self.login, int(draw) if re.fullmatch(r"-?[0-9]{1,99}", draw) else 1
        )

    def names(self, wanted: Collection[str]) -> set[str]:
        """Return those of the `wanted` names that it seems to define."""
        pattern = r"^[ \t]*(?:def +(\w+)|(\w+) *[:=,]|from \S+ import (.*))"
        found = re.findall(pattern, "\n".join(self.cells.values()), re.MULTILINE)
        return set(re.findall(r"\w+", " ".join(map("".join, found)))).intersection(wanted)


def is_exam(shown: Iterable[bool | None]) -> bool:
    """Tell whether a class sat an exam, by the majority of its documents' `shows_exam`."""
    votes = [vote for vote in shown if vote is not None]
    return any(votes) and 2 * sum(votes) >= len(votes)


def read_document(name: str, data: bytes) -> Document:
    """Read a notebook, or a script if `name` ends in .py."""
    if not data.strip():
        raise Unreadable("is empty")
    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if read.contains_replacement_characters:
        raise Unreadable("is not text")
    text, taken = read.unicode_markup or "", read.original_encoding or ""
    encoding = "utf-8" if taken.startswith("utf-") else taken
    if name.lower().endswith(".py") and not re.match(r'\W*"(cells|nbformat|metadata)"', text[:50]):
        return _document([*_script_cells(text)], {}, encoding)
    match _json(text):
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]} as notebook:
            cells = [cell if isinstance(cell, dict) else {} for cell in cells]
            return _document(cells, notebook, encoding)
    raise Unreadable("is not a Jupyter notebook: it has no cells")


def _script_cells(script: str) -> Iterator[dict[str, str]]:
    """Split an exported script into cells, and restore the magics that it has as comments.

    Elsewhere such a comment is the student's own. It is kept as text, which does not run.
    """

    def restored(part: re.Match[str]) -> str:
        cells = CELL_MAGIC.sub(lambda cell: f"# %%\n{_uncommented(cell[0])}\n# %%", part[0])
        return LINE_MAGIC.sub(r"\1\2", cells)

    script = MAGICS_AS_COMMENTS.sub(restored, re.sub(r"\r\n?", "\n", script))
    for part in filter(None, STARTS_A_CELL.split(script)):
        yield {"source": re.sub(r"\A# ?%%(?!\w).*", "", part)}
    left = [*CELL_MAGIC.findall(script), *re.findall(r"(?m)^# .*%time\b.*", script)]
    yield {"cell_type": "raw", "source": re.sub("%time", "", _uncommented("\n".join(left)))}


def _uncommented(lines: str) -> str:
    return re.sub(r"(?m)^# ?", "", lines)


def _document(cells: list[dict[str, Any]], notebook: dict[str, Any], encoding: str) -> Document:
    code, texts, choices, shown = dict[str, str](), dict[str, str](), {}, {}
    seen = [read_cell(cell, number) for number, cell in enumerate(cells, 1)]
    for cell, read in zip(cells, seen, strict=True):
        number, text = read.number, read.text
        (code if read.is_code else texts)[str(number)] = text
        with suppress(AttributeError, TypeError):  # a damaged output hides no other cell's
            choices.update(saved_choices([cell]))
            if "points=" not in text:  # a declaration shows the solution's verdict
                for sign, name in VERDICT.findall(saved_text(cell)):
                    shown[name] = number if sign == "✓" else 0
    if sum(map(len, code.values())) > LONGEST_CODE:
        raise Unreadable(f"has more than {LONGEST_CODE:,} characters of code")
    sheets, exam = NAMES_A_SHEET.findall("\n".join(code.values()))[:1], None
    match notebook:
        case {"metadata": {"lecturekit": {"sheet": str(stamp), **facts}}}:
            exam = bool(facts.get("exam"))
            sheets.append(stamp.encode(errors="replace").decode())
    python: tuple[int, ...] = ()
    match notebook:
        case {"metadata": {"language_info": {"version": str(version)}}}:
            python = tuple(map(int, re.findall(r"\d{1,3}", version)[:2]))
    named = tuple(sheet[:100] for sheet in sheets)
    noted = stamp_of(notebook)
    stamped = exam, str(noted.get("version", ""))[:100], noted.get("files")
    return Document(code, choices, named, texts, shown, python, encoding, *stamped, seen=seen)


def read_cell(cell: dict[str, Any], number: int = 0) -> Cell:
    """Read a cell with its pasted pictures, and its saved outputs' figures and plain text."""
    text, printed = _text(cell.get("source", cell.get("input"))), ""
    is_code, bundles = cell.get("cell_type", "code") == "code", dict[str, Any]()
    with suppress(AttributeError, TypeError, ValueError):
        bundles |= cell.get("attachments") or {}
        for output in cell.get("outputs") or []:
            bundles[f"output {len(bundles)}"] = data = output.get("data", {})
            if not _picture(data):
                printed += _text(output.get("text") or data.get("text/plain")).rstrip() + "\n"
    pictures = {_text(name): found for name, data in bundles.items() if (found := _picture(data))}

    def attached(pasted: re.Match[str]) -> str:
        pictures[name := f"pasted-{len(pictures)}"] = pasted[1]
        return f"attachment:{name}"

    text = text if is_code else PASTED.sub(attached, text)
    return Cell(number, is_code, text, pictures, printed.strip())


def _picture(data: Any) -> str:
    kinds = [kind for kind in data if kind.startswith("image/")] if isinstance(data, dict) else []
    return _text(data[min(kinds, key=lambda kind: "svg" in kind)]) if kinds else ""


def _text(source: Any) -> str:
    text = "".join(map(str, source)) if isinstance(source, list) else str(source or "")
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").encode(errors="replace").decode()


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if text.lstrip().startswith("<"):
            raise Unreadable("is a web page, not a notebook") from None
        raise Unreadable(f"is damaged: its JSON breaks off at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise Unreadable("is damaged: it is not a notebook's JSON") from None
