"""Read a CSV or Excel file as people save it (`read_table`), and encode its columns (`Columns`)."""

from os import PathLike
from pathlib import Path

import pandas as pd

from lecturekit.tables.files import WORKBOOK, read_file
from lecturekit.tables.layout import find_table
from lecturekit.tables.lines import as_text, sheet_lines, split_lines
from lecturekit.tables.long_files import read_long_file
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
    """Read the table in a CSV or .xlsx file, with numbers as numbers and everything else as text.

    The options are worked out from the file. Where it is ambiguous, the error says which to give:
    the `sheet`'s name, the `header`'s line number (0 for no column names), the `separator`, the
    `decimal` mark ("." or ","), or an `encoding` such as "cp1250".
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    try:
        if (data := read_file(path)).startswith(WORKBOOK):
            lines, separator = sheet_lines(data, sheet), None
        else:
            text, separator = as_text(data, separator, encoding)
            if (table := read_long_file(text, separator, header, decimal)) is not None:
                return table
            lines = split_lines(text, separator)
        return typed_table(*find_table(lines, header), decimal, separator)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
