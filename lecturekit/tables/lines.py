"""From a file to its lines of cells."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from lecturekit.tables.files import WORKBOOK, decode, doubt_about, read_file, read_sheets

Cell = str | int | float  # a workbook knows which of its cells are numbers
Lines = dict[int, list[Cell]]  # by line number, without the empty lines

SEPARATORS = "\t;|,"  # the comma comes last, since it also occurs inside numbers
COMMA_NUMBER = re.compile(r"-?\d+(,\d+)?")


def read_lines(
    path: Path, sheet: str | None, separator: str | None, encoding: str | None
) -> tuple[Lines, str | None]:
    """The lines that hold anything, and the separator between their cells."""
    data = read_file(path)
    if data.startswith(WORKBOOK):
        return _sheet_lines(data, sheet), None
    try:
        text, taken, _ = (data.decode(encoding), encoding, b"") if encoding else decode(data)
    except (UnicodeError, LookupError):
        raise ValueError(f'This is not text in {encoding}. Save it as "CSV UTF-8".') from None
    if text.count("\0") > len(text) / 4 or re.search(r"[\x01-\x08]", text[:1000]):
        raise ValueError('This is neither text nor an .xlsx workbook. Save it as "CSV UTF-8".')
    if taken != encoding and (doubt := doubt_about(taken, 'encoding="cp1250"')):
        warnings.warn(f"{path.name}: {doubt}", stacklevel=3)
    text = text.removeprefix("\ufeff")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _separator(text)
    if len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    return _tidy(_split(text, separator)), separator


def _separator(text: str) -> str:
    """The likeliest separator. A table of one column gets the tab, which then cuts nothing."""
    start = [line.strip() for line in text[:5000].splitlines()[:20] if line.strip()]
    one_name = bool(start) and set(start[0]).isdisjoint(SEPARATORS)
    if one_name and all(map(COMMA_NUMBER.fullmatch, start[1:])):
        return "\t"
    best = max(SEPARATORS, key=lambda separator: _score(text, separator))
    if _score(text, best) > (0, 0):
        return best
    aligned = len({len(line.split()) for line in start}) == 1
    return " " if aligned and re.search(r"\d +[-+]?\d", " \n".join(start)) else "\t"


def _score(text: str, separator: str) -> tuple[float, int]:
    """The lines it cuts, less those among them that stay whole; then how many it cuts alike."""
    widths = []
    with suppress(ValueError):
        for _, cells in islice(_split(text, separator), 200):
            widths += [len(cells)] * any(map(str.strip, cells))
    cut = [i for i, width in enumerate(widths) if width > 1]
    if len(cut) < min(2, len(widths)) or 2 * len(cut) < len(widths) - 10 or not cut:
        return 0, 0
    whole = widths[cut[0] : cut[-1]].count(1)
    [(_, alike)] = Counter(widths[i] for i in cut).most_common(1)
    return (max(len(cut) - 3 * whole, 0.5), alike) if whole < alike / 2 else (0, 0)


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. The blank line added at the end shows an unclosed quote."""
    source = io.StringIO(text + "\n\n", newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    number = 1
    with suppress(csv.Error):  # a cell of more than 131,072 characters
        for cells in reader:
            yield number, cells
            if source.tell() == len(text) + 2 and cells:
                break
            number = reader.line_num + 1
        else:
            return
    raise ValueError(f'Line {number} opens a quote (") that is never closed, or is far too long.')


def _sheet_lines(data: bytes, sheet: str | None) -> Lines:
    sheets = {name: _tidy(enumerate(rows, 1)) for name, rows in read_sheets(data, sheet).items()}
    if sheet is not None:
        if sheet not in sheets:
            raise ValueError(f"There is no sheet {sheet!r}. The sheets are {list(sheets)}.")
        return sheets[sheet]
    used = [name for name, lines in sheets.items() if lines]
    tables = [name for name in used if any(len(c) > 1 for c in sheets[name].values())] or used
    if len(tables) > 1:
        raise ValueError(f"The sheets {tables} all hold data. Choose one: sheet={tables[0]!r}.")
    return sheets[tables[0]] if tables else {}


def _tidy(rows: Iterator[tuple[int, Any]]) -> Lines:
    lines = {}
    for number, values in rows:
        cells = [_cell(value) for value in values]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            lines[number] = cells
    return lines


def _cell(value: Any) -> Cell:
    if type(value) in (int, float):
        return value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip("\0").strip()
