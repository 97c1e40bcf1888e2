"""A CSV or Excel file in which single cells can be changed, while all else stays as it was."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from bs4 import UnicodeDammit

from gradekit.errors import SheetError
from gradekit.grading.limits import MB

LARGEST, LARGEST_UNPACKED = 20 * MB, 200 * MB
EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how .xlsx and .xls files start
SEPARATORS = ",;\t|"
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NOT_UNICODE = (
    'it is not Unicode text, and a guess could change names. Save it as "CSV UTF-8", or tell '
    "`lecturekit grade` its encoding, such as --encoding cp1252 for Western European Windows or "
    "--encoding cp1250 for Central European."
)

Row = list[str]


class TextTable:
    """A CSV file, read with one separator."""

    suffix = ".csv"

    def __init__(self, text: str, encoding: str, bom: bytes, separator: str) -> None:
        self._encoding, self._bom, self._separator = encoding, bom, separator
        self.rows: list[Row] = []
        self._raw: list[Row] = []  # each cell as it is written, with its quotes
        self._ends: list[str] = []
        lines, start = io.StringIO(text, newline="").readlines(), 0
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            record, start = "".join(lines[start : reader.line_num]), reader.line_num
            body = record.rstrip("\r\n")
            pieces = iter(body.split(separator))  # a quoted cell may consist of several pieces
            self._raw.append(
                [separator.join(islice(pieces, c.count(separator) + 1)) for c in cells]
            )
            self._ends.append(record[len(body) :])
            self.rows.append([*map(_tidy, cells)])
        written = "\n".join(cell for row in self.rows for cell in row)
        commas, points = (len(re.findall(rf"(?m)^\d+[{mark}]\d+$", written)) for mark in ",.")
        self._mark = "," if commas > points else "."

    def check_quotes(self) -> None:
        """Refuse a quote that is left open, because its cell has swallowed the rows below it."""
        for line, cells in enumerate(self._raw, 1):
            for text in map(str.strip, cells):
                runs_on = len(text.splitlines()) > 1 and not text.endswith('"')
                if text.startswith('"') and (text.count('"') % 2 or runs_on):
                    raise ValueError(f'row {line}: a quote (") is never closed.')

    def has_columns(self, row: int) -> bool:
        """Tell `Doe,Jane`, which is two cells, from the name `Doe, Jane`."""
        filled = [text for text in self._raw[row] if text.strip()]
        return any(not text[0].isspace() for text in filled[1:])

    def put(self, row: int, column: int, value: str | float) -> None:
        cells = self._raw[row]
        cells += [""] * (column + 1 - len(cells))
        text = (
            escape_formulas(value)
            if isinstance(value, str)
            else number(value).replace(".", self._mark)
        )
        if cells[column].startswith('"') or re.search(f'["{self._separator}\r\n]', text):
            text = '"' + text.replace('"', '""') + '"'
        cells[column] = text

    def splits_a_number(self, row: int, column: int) -> bool:
        """Tell whether this cell and the next could be one number with a decimal comma."""
        pair = self._separator.join(self._raw[row][column : column + 2])
        return self._separator == "," and bool(re.fullmatch(r"\s*\d*,\d+\s*", pair))

    def shown(self, row: int, column: int) -> str:
        return cell(self.rows[row], column)

    def content(self) -> bytes:
        lines = zip(map(self._separator.join, self._raw), self._ends, strict=True)
        text = "".join(line + end for line, end in lines)
        return self._bom + text.encode(self._encoding, errors="replace")


class Worksheet:
    """One sheet of an Excel workbook."""

    suffix = ".xlsx"

    def __init__(self, data: bytes, title: str, values: Sequence[Sequence[object]]) -> None:
        self._data, self._title, self._changes = data, title, dict[tuple[int, int], str | float]()
        self.rows = [[_tidy(_written(cell)) for cell in row] for row in values]
        width = max(map(len, self.rows), default=0)
        for row in filter(None, self.rows):
            row += [""] * (width - len(row))

    def put(self, row: int, column: int, value: str | float) -> None:
        self._changes[row + 1, column + 1] = (
            escape_formulas(value) if isinstance(value, str) else value
        )

    def check_quotes(self) -> None:
        """Do nothing, since a workbook's cells are not quoted."""

    def has_columns(self, row: int) -> bool:
        return sum(map(bool, self.rows[row])) > 1

    def splits_a_number(self, row: int, column: int) -> bool:
        return False

    def shown(self, row: int, column: int) -> str:
        """Return a cell as it was typed: Excel stores `-10%` as -0.1."""
        text = cell(self.rows[row], column)
        if text and "%" in (typed := self._formats.cell(row + 1, column + 1)).number_format:
            return f"{typed.value * 100:g}%" if isinstance(typed.value, int | float) else text
        return text

    @cached_property
    def _formats(self) -> Any:
        return _open_workbook(self._data, data_only=True)[self._title]

    def content(self) -> bytes:
        book, saved = _open_workbook(self._data), io.BytesIO()  # with its formulas
        for place, value in self._changes.items():
            book[self._title].cell(*place).value = value
        book.save(saved)
        return saved.getvalue()


Table = TextTable | Worksheet


@contextmanager
def opened(path: Path, encoding: str | None) -> Iterator[list[Table]]:
    """Read a file with each separator, or as each sheet of a workbook.

    `encoding` is used only if the file is not Unicode. A ValueError in the `with` block is reported
    as a fault of this file.
    """
    if not path.is_file():
        raise SheetError(f"There is no file {path}.")
    try:
        if path.stat().st_size > LARGEST:
            raise ValueError(f"it is larger than the limit of {LARGEST // MB} MB.")
        if not (data := path.read_bytes()).removeprefix(codecs.BOM_UTF8):
            raise ValueError("it is empty.")
        yield _worksheets(data) if data.startswith(EXCEL) else _text_tables(data, encoding)
    except (ValueError, csv.Error) as error:
        raise SheetError(f"{path}: {error}") from None


def _text_tables(data: bytes, encoding: str | None) -> list[Table]:
    named = codecs.lookup(encoding or "utf-8").name
    read = UnicodeDammit(data, user_encodings=["utf-8", named])
    taken = codecs.lookup(read.original_encoding or "ascii").name
    if read.contains_replacement_characters or not (taken == named or taken.startswith("utf-")):
        raise ValueError(f"it is neither Unicode nor {encoding}." if encoding else NOT_UNICODE)
    text, bom = read.unicode_markup or "", data.removesuffix(read.markup)
    return [TextTable(text, taken, bom, separator) for separator in SEPARATORS]


def _worksheets(data: bytes) -> list[Table]:
    try:
        book = _open_workbook(data, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # the stated size may be wrong, or vast from a stray cell
        return [Worksheet(data, sheet.title, [*sheet.values]) for sheet in sheets]
    except (BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError(
            "it is an .xls file, or is damaged or protected by a password. Save it as .xlsx or CSV."
        ) from None


def _open_workbook(data: bytes, **options: bool) -> Any:
    from openpyxl import load_workbook

    if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > LARGEST_UNPACKED:
        raise ValueError(f"it would unpack to more than the limit of {LARGEST_UNPACKED // MB} MB.")
    return load_workbook(io.BytesIO(data), **options)


def find_header(
    readings: list[Table], is_header: Callable[[list[Row], int], bool]
) -> tuple[Table, int] | None:
    """Return the first reading in which some row is a header, and that row's position."""
    for table in readings:
        filled = [index for index, row in enumerate(table.rows) if any(row)]
        at = next((index for index in filled[:50] if is_header(table.rows, index)), None)
        if at is not None:
            table.check_quotes()
            return table, at
    return None


def key(text: str) -> str:
    """Return text without case, spaces or punctuation, for comparing titles and names."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(sign for sign in text if unicodedata.category(sign)[0] in "LNM")


def words(text: str) -> list[str]:
    """Return each word's key, so that `Quiz 1.1` differs from `Quiz 11`."""
    return [*filter(None, map(key, re.split(r"[\s,.:/_-]+", text)))]


def cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def as_number(text: str) -> float | None:
    """Read a score, which has no minus, unit or percent sign. `1,000` is too ambiguous."""
    text = re.sub(r"^'?\+?(0+(?=\d))?", "", unicodedata.normalize("NFKC", text))
    if len(text) > 30 or re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        return None
    if grouped := re.fullmatch(r"\d{1,3}([.,])\d{3}(?!\1)[.,]\d+", text):  # as in 1,000.00
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text) else None


def for_excel(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Write CSV with a byte-order mark, and no formulas.

    >>> print(for_excel([["=A1", "a;=b", 2.3333, None]])[1:].strip())
    '=A1,a;'=b,2.33,
    """
    text = io.StringIO()
    cells = ([escape_formulas(c) if isinstance(c, str) else number(c) for c in row] for row in rows)
    csv.writer(text).writerows(cells)
    return "\ufeff" + text.getvalue()


def escape_formulas(text: str) -> str:
    """Escape text so that it cannot start a formula, even if Excel splits it at semicolons."""
    if text == "-":  # Moodle's "no date"
        return text
    return ";".join(
        "'" + part if FORMULA.match(part.lstrip('"')) else part for part in text.split(";")
    )


def as_typed(text: str) -> str:
    """Undo the escaping by `escape_formulas`."""
    return re.sub(f"(?<![^;])'(?=\"*(?:{FORMULA.pattern}))", "", text)


def number(score: float | None) -> str:
    return "" if score is None else f"{score:.2f}".rstrip("0").rstrip(".")


def _written(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value)


def _tidy(text: str) -> str:
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a number is kept as text for Excel
    text = text.replace("\xa0", " ")
    return unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", text)).strip()
