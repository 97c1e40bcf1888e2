"""A CSV or Excel file in which single cells can be changed, while all else stays as it was."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from lecturekit.errors import SheetError
from lecturekit.tables import files
from lecturekit.tables.values import decimal_marks, to_number

LARGEST = 20 * files.MB
SEPARATORS = ",;\t|"
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")

Row = list[str]


class TextTable:
    suffix = ".csv"

    def __init__(self, text: str, encoding: str, bom: bytes, separator: str) -> None:
        self._encoding, self._bom, self._separator = encoding, bom, separator
        field = rf' *"(?:[^"]|"")*+" *(?=[{separator}\r\n]|\Z)|[^{separator}\r\n]*'
        self._raw: list[Row] = [[]]  # each cell as it is written
        self._ends: list[str] = []
        for match in re.finditer(rf"({field})([{separator}]|\r*\n|\r|\Z)", text):
            self._raw[-1].append(match[1])
            if match[2] != separator:
                self._ends.append(match[2])
                if not match[2]:
                    break
                self._raw.append([])
        self.rows = [[_tidy(_unquoted(cell)) for cell in row] for row in self._raw]
        written = "\n".join(cell for row in self.rows for cell in row)
        commas, points = (len(re.findall(rf"(?m)^\d+[{mark}]\d+$", written)) for mark in ",.")
        self._mark = "," if commas > points else "."

    def put(self, row: int, column: int, value: str | float) -> None:
        cells = self._raw[row]
        cells += [""] * (column + 1 - len(cells))
        text = inert(value) if isinstance(value, str) else number(value).replace(".", self._mark)
        if cells[column].startswith('"') or re.search(f'["{self._separator}\r\n]', text):
            text = '"' + text.replace('"', '""') + '"'
        cells[column] = text

    def splits_a_number(self, row: int, column: int) -> bool:
        """Whether this cell and the next could be one number with a decimal comma."""
        pair = self._separator.join(self._raw[row][column : column + 2])
        return self._separator == "," and bool(re.fullmatch(r"\s*\d*,\d+\s*", pair))

    def shown(self, row: int, column: int) -> str:
        return cell(self.rows[row], column)

    def content(self) -> bytes:
        lines = zip(map(self._separator.join, self._raw), self._ends, strict=True)
        text = "".join(line + end for line, end in lines)
        return self._bom + text.encode(self._encoding, errors="replace")


class Worksheet:
    suffix = ".xlsx"

    def __init__(self, data: bytes, title: str, values: Sequence[Sequence[object]]) -> None:
        self._data, self._title, self._changes = data, title, dict[tuple[int, int], str | float]()
        self.rows = [[_tidy(_written(cell)) for cell in row] for row in values]
        width = max(map(len, self.rows), default=0)
        for row in filter(None, self.rows):
            row += [""] * (width - len(row))

    def put(self, row: int, column: int, value: str | float) -> None:
        self._changes[row + 1, column + 1] = inert(value) if isinstance(value, str) else value

    def splits_a_number(self, row: int, column: int) -> bool:
        return False

    def shown(self, row: int, column: int) -> str:
        """A cell as it was typed: Excel stores `-10%` as -0.1."""
        text = cell(self.rows[row], column)
        if text and "%" in (typed := self._formats.cell(row + 1, column + 1)).number_format:
            return f"{typed.value * 100:g}%" if isinstance(typed.value, int | float) else text
        return text

    @cached_property
    def _formats(self) -> Any:
        return files.open_workbook(self._data, data_only=True)[self._title]

    def content(self) -> bytes:
        book, saved = files.open_workbook(self._data), io.BytesIO()  # with its formulas
        for place, value in self._changes.items():
            book[self._title].cell(*place).value = value
        book.save(saved)
        return saved.getvalue()


Table = TextTable | Worksheet


@contextmanager
def opened(path: Path, encoding: str | None, notices: list[str]) -> Iterator[list[Table]]:
    """The ways to read a file: with each separator, or as each sheet of a workbook.

    A ValueError from whoever reads them is reported as a fault of this file.
    """
    if not path.is_file():
        raise SheetError(f"There is no file {path}.")
    doubt = ""
    try:
        data = files.read_file(path, LARGEST)
        if data.startswith(files.WORKBOOK):
            yield [Worksheet(data, *sheet) for sheet in files.read_sheets(data).items()]
        else:
            text, taken, bom = files.decode(data, encoding)
            if taken != encoding and (doubt := files.doubt_about(taken, "--encoding cp1250")):
                notices.append(f"{path.name}: {doubt}")
            yield [TextTable(text, taken, bom, separator) for separator in SEPARATORS]
    except ValueError as error:
        raise SheetError(f"{path}: {error} {doubt}".strip()) from None


def find_header(
    readings: list[Table], is_header: Callable[[list[Row], int], bool]
) -> tuple[Table, int] | None:
    """The first reading in which some row is a header, and that row's position."""
    for table in readings:
        filled = [index for index, row in enumerate(table.rows) if any(row)]
        at = next((index for index in filled[:50] if is_header(table.rows, index)), None)
        if at is not None:
            for line, row in enumerate(table.rows, 1):
                if any(cell.startswith('"') and cell.count('"') == 1 for cell in row):
                    raise ValueError(f'row {line}: a quote (") is never closed.')
            return table, at
    return None


def key(text: str) -> str:
    """Text without case, spaces or punctuation, for comparing titles and names."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(sign for sign in text if unicodedata.category(sign)[0] in "LNM")


def words(text: str) -> list[str]:
    """Each word's key, so that `Quiz 1.1` differs from `Quiz 11`."""
    return [*filter(None, map(key, re.split(r"[\s,.:/_-]+", text)))]


def cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def as_number(text: str) -> float | None:
    """A score, with no minus, unit or percent sign. `1,000` could be 1 or 1000, so it is none."""
    text = re.sub(r"^'?\+?(0+(?=\d))?", "", unicodedata.normalize("NFKC", text))
    marks = decimal_marks([text]) if re.fullmatch(r"[\d.,]{1,30}([eE][-+]?\d\d?)?", text) else ""
    if not marks or (len(marks) > 1 and "," in text):
        return None
    return float(to_number(text, marks[0]))


def for_excel(rows: Iterable[Sequence[str | float | None]]) -> str:
    """CSV with a byte-order mark, and no formulas.

    >>> print(for_excel([["=A1", "a;=b", 2.3333, None]])[1:].strip())
    '=A1,a;'=b,2.33,
    """
    text = io.StringIO()
    cells = ([inert(c) if isinstance(c, str) else number(c) for c in row] for row in rows)
    csv.writer(text).writerows(cells)
    return "\ufeff" + text.getvalue()


def inert(text: str) -> str:
    """Text that cannot start a formula, even where Excel splits lines at semicolons."""
    if text == "-":  # Moodle's "no date"
        return text
    return ";".join(
        "'" + part if FORMULA.match(part.lstrip('"')) else part for part in text.split(";")
    )


def as_typed(text: str) -> str:
    """Text as it was before `inert`."""
    return re.sub(f"(?<![^;])'(?=\"*(?:{FORMULA.pattern}))", "", text)


def number(score: float | None) -> str:
    return "" if score is None else f"{score:.2f}".rstrip("0").rstrip(".")


def _unquoted(raw: str) -> str:
    quoted = re.fullmatch(r' *"(.*)" *', raw, re.DOTALL)
    return quoted[1].replace('""', '"') if quoted else raw


def _written(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value)


def _tidy(text: str) -> str:
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a number is kept as text for Excel
    text = text.replace("\xa0", " ")
    return unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", text)).strip()
