"""Read a long CSV file quickly, with pandas.

The first and last lines are read cell by cell, to find the header and each column's type. pandas
then parses the whole file with those settings. If it might read any cell differently, the caller
falls back to reading the whole file cell by cell.
"""

import io
import re
import warnings

import numpy as np
import pandas as pd

from lecturekit.tables.layout import TOTAL, find_table
from lecturekit.tables.lines import Lines, split_lines, tidy_cell
from lecturekit.tables.values import EXACT, MISSING, decimal_marks, text_column, typed_table

END = 250  # lines that are read cell by cell, at each end of the file


def read_long_file(
    text: str, separator: str, header: int | None, decimal: str | None
) -> pd.DataFrame | None:
    """Return the table, or None if the file is short or needs to be read cell by cell."""
    try:
        with warnings.catch_warnings(record=True, action="always") as said:
            warnings.filterwarnings("ignore", ".*float_precision")  # older pandas needs it
            table = _table(text, separator, header, decimal)
    except (ValueError, OverflowError, KeyError):
        return None
    for message in dict.fromkeys(str(one.message) for one in said):
        warnings.warn(message, stacklevel=3)
    return table


def _ends(text: str, separator: str) -> Lines:
    """Return the first and the last lines of a long file."""
    count = text.count("\n")
    if count < 4 * END or "\0" in text:
        raise ValueError
    head, tail = text.split("\n", END)[:END], text.rsplit("\n", END)[1:]
    lines = split_lines("\n".join(head), separator)
    lines |= split_lines("\n".join(tail), separator, first=count + 2 - END)
    if any(TOTAL.fullmatch(str(cell)) for row in [*lines.values()][-20:] for cell in row):
        raise ValueError  # a row of totals has to be checked against all the other rows
    return lines


def _table(text: str, separator: str, header: int | None, decimal: str | None) -> pd.DataFrame:
    """Parse the file with pandas, or raise ValueError if that might give another result."""
    columns, numbers = find_table(_ends(text, separator), header)
    marks = {name: decimal_marks(cells) for name, cells in columns.items()}
    numeric = {name: cells for name, cells in columns.items() if marks[name]}
    ends = typed_table(numeric, numbers, decimal, separator).set_axis(numbers)
    mark = decimal or ("," if "," in marks.values() else ".")
    edge = re.escape(f'{separator}\n "')
    has_codes = re.search(rf"0(?:(?<=[{edge}]0)|(?<=[{edge}][-+]0))\d", text)  # such as 007
    if has_codes or not numeric:
        raise ValueError
    empty = _empty_lines(text, separator)
    rows = np.arange(numbers[0], numbers[-1] + 1)
    rows = rows[~np.isin(rows, empty)]
    table = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        decimal=mark,
        names=[*columns],
        skiprows={*range(numbers[0] - 1), *(number - 1 for number in empty)},
        nrows=len(rows),
        dtype=dict.fromkeys(columns.keys() - numeric, object),
        na_values=dict.fromkeys(numeric, [*MISSING, "?", "-"]),
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        float_precision="round_trip",
    ).set_axis(rows)
    parsed = table[[*numeric]]
    is_proven = decimal or separator == "," or mark in marks.values()
    if not (
        all(kind in ("int64", "float64") for kind in parsed.dtypes)
        and parsed.loc[numbers].astype(float).equals(ends.astype(float))
        and not (parsed.abs() >= EXACT).any(axis=None)
        and (is_proven or not (parsed % 1 > 0).any(axis=None))
    ):
        raise ValueError
    for name in (name for name in columns if name not in numeric):
        tidy = {cell: tidy_cell(cell) for cell in {*table[name]}}
        table[name] = text_column(name, table[name].map(tidy).to_dict()).set_axis(table.index)
    return table.reset_index(drop=True)


def _empty_lines(text: str, separator: str) -> list[int]:
    """Return the numbers of the lines whose cells are all empty."""
    numbers, number, place = [], 1, 0
    for match in re.finditer(rf'\n(?:[^\S\n]|{re.escape(separator)}|""(?!"))*+(?=\n)', text):
        number += text.count("\n", place, match.end())
        place = match.end()
        numbers.append(number)
    return numbers
