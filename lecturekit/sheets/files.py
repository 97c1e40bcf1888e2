"""Where the course's files are, and how to write one so that an interruption spoils nothing."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def course_root() -> Path:
    """A wheel carries the course inside the package, and a checkout beside it."""
    return PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parent


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step. Text is stored as UTF-8, with its line ends as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.partial")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
