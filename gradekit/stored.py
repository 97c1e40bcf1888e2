"""Read the JSON files that the commands store for later runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.sheets.questions import check_format


@contextmanager
def stored_json(
    path: Path, newest: int, advice: str = "Delete it, and grade that sheet again."
) -> Iterator[dict[str, Any]]:
    """Read a JSON file whose format is at most `newest`.

    A missing or mistyped field in the `with` block is reported as damage to this file.
    """
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path, newest)
        yield stored
    except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
        raise SheetError(f"{path} is damaged or missing. {advice}") from None
