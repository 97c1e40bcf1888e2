"""A CSV or Excel file in which single cells can be changed, while all else stays as it was."""

import codecs
import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lecturekit.errors import SheetError
from lecturekit.grading.limits import MB
from lecturekit.tables.files import ENCODINGS, OLD_EXCEL, decode

LARGEST = 20 * MB
SEPARATORS = ",;\t|"
CODECS = ["utf_8", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be", *ENCODINGS[3:]]
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")

Row = list[str]


class TextTable:
    suffix = ".csv"

    def __init__(self, text: str, separator: str, encode: Callable[[str], bytes]) -> None:
        self._separator, self._encode = separator, encode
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

    def content(self) -> bytes:
        lines = zip(map(self._separator.join, self._raw), self._ends, strict=True)
        return self._encode("".join(line + end for line, end in lines))


class Worksheet:
    suffix = ".xlsx"

    def __init__(self, data: bytes, title: str) -> None:
        from openpyxl import load_workbook

        self._data, self._title, self._changes = data, title, dict[tuple[int, int], str | float]()
        values = load_workbook(io.BytesIO(data), data_only=True)[title].iter_rows(values_only=True)
        self.rows = [[_tidy(_written(cell)) for cell in row] for row in values]

    def put(self, row: int, column: int, value: str | float) -> None:
        self._changes[row + 1, column + 1] = inert(value) if isinstance(value, str) else value

    def content(self) -> bytes:
        from openpyxl import load_workbook

        book, saved = load_workbook(io.BytesIO(self._data)), io.BytesIO()  # with its formulas
        for place, value in self._changes.items():
            book[self._title].cell(*place).value = value
        book.save(saved)
        return saved.getvalue()


Table = TextTable | Worksheet


def readings(path: Path) -> list[Table]:
    """The ways to read a file: with each separator, or as each sheet of a workbook."""
    if not path.is_file():
        raise SheetError(f"There is no file {path}.")
    if path.stat().st_size > LARGEST:
        raise SheetError(f"{path} is larger than {LARGEST // MB} MB, too large for a class list.")
    data = path.read_bytes()
    try:
        if data.startswith(b"PK\x03\x04"):
            return [Worksheet(data, title) for title in _sheet_titles(data)]
        if not data.startswith(OLD_EXCEL):
            text = decode(data)
            return [TextTable(text, mark, _encoder(text, data)) for mark in SEPARATORS]
    except (ValueError, KeyError, OSError, SyntaxError, zipfile.BadZipFile):
        pass
    raise SheetError(f'{path} cannot be read. Save it as "CSV UTF-8" or as .xlsx.')


def find_header(
    path: Path, is_header: Callable[[list[Row], int], bool]
) -> tuple[Table, int] | None:
    """The first reading of the file in which some row is a header, and that row's position."""
    for table in readings(path):
        filled = [index for index, row in enumerate(table.rows) if any(row)]
        for index in filled[:50]:
            if is_header(table.rows, index):
                refuse_open_quotes(path, table)
                return table, index
    return None


def refuse_open_quotes(path: Path, table: Table) -> None:
    for line, row in enumerate(table.rows, 1):
        if any(cell.startswith('"') and cell.count('"') == 1 for cell in row):
            raise SheetError(f'{path}, row {line}: a quote (") is never closed.')


def key(text: str) -> str:
    """Text without case, spaces or punctuation, for comparing titles and names."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(sign for sign in text if unicodedata.category(sign)[0] in "LNM")


def cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def as_number(text: str) -> float | None:
    """A score, with a point or a comma. `1,000` could be either, so it is none."""
    text = unicodedata.normalize("NFKC", text).removeprefix("'")
    if re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):  # noqa: SIM102
        if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            return float(text.replace(",", "."))
    return None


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
    return ";".join(
        "'" + part if FORMULA.match(part.lstrip('"')) else part for part in text.split(";")
    )


def number(score: float | None) -> str:
    return "" if score is None else f"{score:.2f}".rstrip("0").rstrip(".")


def _sheet_titles(data: bytes) -> list[str]:
    from openpyxl import load_workbook

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 10 * LARGEST:
        raise ValueError
    return [
        s.title for s in load_workbook(io.BytesIO(data)).worksheets if s.sheet_state == "visible"
    ]


def _encoder(text: str, data: bytes) -> Callable[[str], bytes]:
    """What turns `text` back into `data`."""
    for name in CODECS:
        for mark in "", "\ufeff":
            with suppress(UnicodeError):
                if codecs.encode(mark + text, name) == data:
                    return lambda new: (mark + new).encode(name, errors="replace")
    return lambda new: new.encode("utf-8-sig")


def _unquoted(raw: str) -> str:
    quoted = re.fullmatch(r' *"(.*)" *', raw, re.DOTALL)
    return quoted[1].replace('""', '"') if quoted else raw


def _written(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value)


def _tidy(text: str) -> str:
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a number is kept as text for Excel
    return unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", text)).strip()
