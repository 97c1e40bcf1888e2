"""Convert columns of cells to numbers, truth values or text."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from lecturekit.tables.lines import Cell

MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"}
NO_NUMBER = re.compile(r"[-–—.?]|na|n\.a\.|none|#[A-Z/0]+[!?]", re.IGNORECASE)  # #DIV/0! too
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?%?|[-+]?(?i:inf|infinity)",
        re.ASCII,
    )
    for mark, groups in [(".", ","), (",", ".")]
}
AS_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
EXACT = 2**53  # from here on floats skip whole numbers, so that two ids could merge


def typed_table(
    columns: Mapping[str, Sequence[Cell]],
    lines: Sequence[int],
    decimal: str | None,
    separator: str | None,
) -> pd.DataFrame:
    """Build the table. A column is numbers or truth values if all its cells are, and else text."""
    marks = {name: decimal_marks(cells) for name, cells in columns.items()}
    proven = {possible for possible in marks.values() if len(possible) == 1}
    usual = proven.pop() if len(proven) == 1 else None
    table = {}
    for name, cells in columns.items():
        if not marks[name]:
            table[name] = text_column(name, dict(zip(lines, cells, strict=True)))
        elif decimal and decimal not in marks[name]:
            raise ValueError(f"Column {name!r} has the decimal mark {marks[name]!r}.")
        else:
            mark = marks[name] if len(marks[name]) == 1 else decimal or usual
            if not mark and separator != ",":
                _refuse_to_guess(name, zip(lines, cells, strict=True))
            # A file that is separated by commas uses the decimal point.
            table[name] = _numbers(cells, mark or ".")
    return pd.DataFrame(table)


def is_number(cell: Cell) -> bool:
    """Return whether a cell is a number with either decimal mark. A code such as 007 is not."""
    return not isinstance(cell, str) or any(p.fullmatch(_plain(cell)) for p in NUMBER.values())


def _plain(text: str) -> str:
    """Remove a number's currency sign, and normalise its digits, spaces and minus sign."""
    if not text.removeprefix("-").strip("0123456789.,"):
        return text  # most cells: nothing to do
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = re.sub(r" ?[$€£¥] ?| (?=%)", "", text)
    return re.sub(r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2", text)


def is_gap(cell: Cell) -> bool:
    return isinstance(cell, str) and (cell in MISSING or bool(NO_NUMBER.fullmatch(cell)))


def decimal_marks(column: Iterable[Cell]) -> str:
    """Return the decimal marks with which every cell is a number or a missing value."""
    cells = set(column)
    known = [cell for cell in cells if not is_gap(cell)]
    if not known and not cells <= MISSING:
        return ""
    texts = [_plain(cell) for cell in known if isinstance(cell, str)]
    if len(set("".join(map(str, known))) & set("$€£¥")) > 1:
        return ""
    return "".join(mark for mark in NUMBER if all(map(NUMBER[mark].fullmatch, texts)))


def _refuse_to_guess(name: str, column: Iterable[tuple[int, Cell]]) -> None:
    """Raise an error at the first point or comma, for a file whose decimal mark is unknown."""
    for number, cell in column:
        if is_number(cell) and isinstance(cell, str) and set(cell) & set(".,"):
            raise ValueError(
                f"{cell!r} on line {number}, column {name!r}, may have a decimal mark or a "
                'thousands mark. Give decimal="." or decimal=",".'
            )


def _numbers(cells: Sequence[Cell], mark: str) -> pd.Series:
    read = {cell: np.nan if is_gap(cell) else to_number(cell, mark) for cell in set(cells)}
    values = [read[cell] for cell in cells]
    whole = [one for one in read.values() if isinstance(one, int)]
    if max(map(abs, whole), default=0) < EXACT or len(whole) == len(read):
        return pd.Series(values)
    are_ids = all(isinstance(one, int) and abs(one) < 2**63 or one is np.nan for one in values)
    return pd.Series(values, dtype=object).astype("Int64" if are_ids else object)


def to_number(cell: Cell, mark: str) -> float:
    if not isinstance(cell, str):
        return cell
    text = _plain(cell).translate(AS_PYTHON[mark])
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def text_column(name: str, column: Mapping[int, Cell]) -> pd.Series:
    known = {number: str(cell) for number, cell in column.items() if cell not in MISSING}
    if {text.lower() for text in set(known.values())} <= {"true", "false"}:
        return pd.Series([known[n].lower() == "true" if n in known else np.nan for n in column])
    _warn_if_nearly_numbers(name, known)
    return pd.Series([known.get(number, np.nan) for number in column])


def _warn_if_nearly_numbers(name: str, known: Mapping[int, str]) -> None:
    """Warn if a column is text although most of its cells are numbers."""
    counts = Counter(known.values())
    words = {text for text in counts if not (is_number(text) or is_gap(text))}
    n_numbers = sum(count for text, count in counts.items() if is_number(text))
    if n_numbers and not words:
        cause = "it mixes decimal marks or currencies"
    elif n_numbers > sum(counts[word] for word in words) and not all(map(str.isdigit, words)):
        line = next(number for number, text in known.items() if text in words)
        cause = f"{known[line]!r} on line {line} is not a number"
    else:
        return
    warnings.warn(f"Column {name!r} is read as text, because {cause}.", stacklevel=5)
