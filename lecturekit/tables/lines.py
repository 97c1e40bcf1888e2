"""Split a CSV file or a worksheet into lines of cells."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import islice
from typing import Any

from lecturekit.tables.files import read_sheets

Cell = str | int | float  # a workbook knows which of its cells are numbers
Lines = dict[int, list[Cell]]  # by line number, without the empty lines

SEPARATORS = "\t;|,"  # the comma comes last, since it also occurs inside numbers
R_NAMES = r'(?:"[^"\n]*"{0})*"[^"\n]*"\r?\n"[^"\n]*"{0}\S'  # quoted names, then a quoted row name
R_TABLE = re.compile(R_NAMES.format(" "))
COMMA_NUMBER = re.compile(r"-?\d+(,\d+)?")


def as_text(data: bytes, separator: str | None, encoding: str | None) -> tuple[str, str]:
    """Return a file's text, and the separator between its cells."""
    try:
        text = data.decode(encoding or json.detect_encoding(data))  # UTF-8, UTF-16 or UTF-32
    except (UnicodeError, LookupError):
        raise ValueError(
            f'This is not text in {encoding or "Unicode"}. Save it as "CSV UTF-8", or name its '
            'encoding: encoding="cp1252" for Western European text, "cp1250" for Central European.'
        ) from None
    if text.count("\0") > len(text) / 4 or re.search(r"[\x01-\x08]", text[:1000]):
        raise ValueError('This is neither text nor an .xlsx workbook. Save it as "CSV UTF-8".')
    text = text.removeprefix("\ufeff")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _separator(text[:500_000])
    if len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    return text, separator


def split_lines(text: str, separator: str, first: int = 1) -> Lines:
    """Return the cells of each line that is not empty. `first` is the first line's number."""
    lines = _tidy(((n + first - 1, row) for n, row in _split(text, separator)), is_text=True)
    if first == 1 and _has_row_names(text, lines, separator):
        lines[min(lines)].insert(0, "")
    return lines


def _has_row_names(text: str, lines: Lines, separator: str) -> bool:
    """Return whether each row starts with a name that has no column name, as in R's files."""
    names, *rows = [*islice(lines.values(), 200)] or [[]]
    if not rows or max(map(len, rows)) != len(names) + 1:
        return False
    is_counted = separator in " \t" and all(row[0] == str(k) for k, row in enumerate(rows, 1))
    is_quoted = re.match(R_NAMES.format(re.escape(separator)), text)
    is_whole = all(len(row) > len(names) for row in rows) and len({r[0] for r in rows}) == len(rows)
    return is_counted or bool(is_quoted and is_whole)


def _separator(text: str) -> str:
    """Return the likeliest separator. A table of one column gets the tab, which splits nothing."""
    start = [line.strip() for line in text[:5000].splitlines()[:20] if line.strip()]
    if R_TABLE.match(text):
        return " "
    one_name = bool(start) and set(start[0]).isdisjoint(SEPARATORS)
    if one_name and all(map(COMMA_NUMBER.fullmatch, start[1:])):
        return "\t"
    best = max(SEPARATORS, key=lambda separator: _score(text, separator))
    if _score(text, best) > (0, 0):
        return best
    widths = [len(line.split()) for line in start]
    # R numbers its rows.
    is_counted = all(line.startswith(f"{k} ") for k, line in enumerate(start[1:], 1))
    aligned = len({*widths[is_counted:]}) == 1 and widths[-1] - widths[0] in (0, 1)
    return " " if aligned and re.search(r"\d +[-+]?\d", " \n".join(start)) else "\t"


def _score(text: str, separator: str) -> tuple[float, int]:
    """Rate a separator by how many lines it splits, and then by how many get the same width."""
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
    """Yield each line's number and cells. An empty line is appended to reveal an unclosed quote."""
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


def sheet_lines(data: bytes, sheet: str | None) -> Lines:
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


def _tidy(rows: Iterator[tuple[int, Any]], is_text: bool = False) -> Lines:
    lines = {}
    for number, values in rows:
        is_plain = is_text and (whole := "".join(values)).isascii() and "\0" not in whole
        cells: list[Cell] = [*map(str.strip if is_plain else tidy_cell, values)]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            lines[number] = cells
    return lines


def tidy_cell(value: Any) -> Cell:
    if type(value) in (int, float):
        return value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip("\0").strip()
