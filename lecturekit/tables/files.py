"""Read a file's bytes or a workbook's rows, within limits on their size."""

import io
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

MB = 2**20
LARGEST = 200 * MB  # a file, and a workbook once it is unpacked
WORKBOOK, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how these files start


def read_file(path: Path) -> bytes:
    if path.stat().st_size > LARGEST:
        raise ValueError(f"The file is larger than the limit of {LARGEST // MB} MB.")
    if not (data := path.read_bytes()):
        raise ValueError("The file is empty.")
    if data.startswith(OLD_EXCEL):
        raise ValueError("This is an .xls or password-protected file. Save it as .xlsx or CSV.")
    return data


def read_sheets(data: bytes, also: str | None = None) -> dict[str, list[tuple[Any, ...]]]:
    """Return the rows of each visible sheet and of the sheet `also`, with formulas' values."""
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > LARGEST:
            limit = f"the limit of {LARGEST // MB} MB"
            raise ValueError(f"The workbook would unpack to more than {limit}.")
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [s for s in book.worksheets if s.sheet_state == "visible" or s.title == also]
        for sheet in sheets:
            # The stated size may be wrong, or huge because of a stray cell.
            sheet.reset_dimensions()
        return {s.title: [*s.values] for s in sheets}
    except (BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError("This is not an intact .xlsx workbook. Save it as .xlsx or CSV.") from None
