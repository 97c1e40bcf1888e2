"""Read the stamp in a student's copy: the metadata that says which version of a sheet it is."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.sheets.questions import stored_blank


def stamp_of(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `build` noted in a student's copy. In format 1, `built` is also the version."""
    match notebook:
        case {"metadata": {"lecturekit": {"built": str(built)} as noted}}:
            return {"version": built, **noted}
    return {}


def outdated(notebook: Path, folder: Path, sheet: str) -> str:
    """Return a warning if a saved notebook and the checks in `folder` are different versions."""
    with suppress(OSError, ValueError, KeyError, SheetError):
        own, blank = stamp_of(json.loads(notebook.read_bytes())), stored_blank(folder, sheet)
        if blank and own["sheet"] == sheet and own["version"] != stamp_of(blank)["version"]:
            return (
                "This notebook and its checks are different versions of the sheet, so a check can "
                "be wrong. Save the notebook, and then run `lecturekit update` in a terminal "
                "(in JupyterLab: File ▸ New ▸ Terminal). That command keeps your answers."
            )
    return ""
