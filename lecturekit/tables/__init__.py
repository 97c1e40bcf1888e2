"""Read a CSV or Excel file as people save it. Nothing here knows a topic of the course."""

from os import PathLike
from pathlib import Path

import pandas as pd

from lecturekit.tables.layout import find_table
from lecturekit.tables.lines import read_lines
from lecturekit.tables.values import typed_table

__all__ = ["read_table"]


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The table in a CSV or .xlsx file, with numbers as numbers and everything else as text.

    The options are worked out from the file. Where it is ambiguous, the error says which to give:
    the `sheet`'s name, the `header`'s line number (0 for no column names), the `separator`, the
    `decimal` mark ("." or ","), or an `encoding` such as "cp1250".
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    try:
        lines, separator = read_lines(path, sheet, separator, encoding)
        names, body = find_table(lines, header)
        return typed_table(names, body, decimal, separator)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
