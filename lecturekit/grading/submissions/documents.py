"""From a file's bytes to its code. Cell metadata, ids, outputs and kernel names do not matter."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lecturekit.sheets.choices import saved_choices
from lecturekit.tables.files import decode

LONGEST_CODE = 1_000_000  # characters
NAMES_A_SHEET = re.compile(r"""^[^#\n]*\bSheet\(\s*(?:name\s*=\s*)?["']([^"'\n]+)["']""", re.M)
STARTS_A_CELL = re.compile(r"^(?=# ?(?:In\[|%%))", re.MULTILINE)  # in an exported script


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Document:
    cells: dict[str, str]  # the code cells, by their number among all cells
    choices: dict[str, str] = field(default_factory=dict)  # clicked quiz letters
    sheets: tuple[str, ...] = ()  # which sheet its code and its metadata say that it is

    def names(self, wanted: Collection[str]) -> set[str]:
        """Those of the `wanted` names that it seems to define."""
        pattern = r"^[ \t]*(?:def +(\w+)|(\w+) *[:=,]|from \S+ import (.*))"
        found = re.findall(pattern, "\n".join(self.cells.values()), re.MULTILINE)
        return set(re.findall(r"\w+", " ".join(map("".join, found)))).intersection(wanted)


def read_document(name: str, data: bytes) -> Document:
    """A notebook, or a script if `name` ends in .py."""
    if not data.strip():
        raise Unreadable("is empty")
    try:
        text, _, _ = decode(data)
    except ValueError:
        raise Unreadable("is not text") from None
    if name.lower().endswith(".py") and not re.match(r'\W*"(cells|nbformat|metadata)"', text[:50]):
        parts = filter(None, STARTS_A_CELL.split(text))
        return _document([{"cell_type": "code", "source": part} for part in parts], {})
    match _json(text):
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]} as notebook:
            cells = [cell if isinstance(cell, dict) else {} for cell in cells]
            return _document(cells, notebook)
    raise Unreadable("is not a Jupyter notebook: it has no cells")


def _document(cells: list[dict[str, Any]], notebook: dict[str, Any]) -> Document:
    code, choices = {}, {}
    for number, cell in enumerate(cells, 1):
        source = cell.get("source", cell.get("input")) or ""
        if cell.get("cell_type", "code") == "code":
            text = "".join(map(str, source)) if isinstance(source, list) else str(source)
            text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")
            code[str(number)] = text.encode(errors="replace").decode()
        with suppress(AttributeError, TypeError):  # a damaged output hides no other cell's click
            choices.update(saved_choices([cell]))
    if sum(map(len, code.values())) > LONGEST_CODE:
        raise Unreadable(f"has more than {LONGEST_CODE:,} characters of code")
    sheets = NAMES_A_SHEET.findall("\n".join(code.values()))[:1]
    match notebook:
        case {"metadata": {"lecturekit": {"sheet": str(stamp)}}}:
            sheets.append(stamp.encode(errors="replace").decode())
    return Document(code, choices, tuple(sheet[:100] for sheet in sheets))


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if text.lstrip().startswith("<"):
            raise Unreadable("is a web page, not a notebook") from None
        raise Unreadable(f"is damaged: its JSON breaks off at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise Unreadable("is damaged: it is not a notebook's JSON") from None
