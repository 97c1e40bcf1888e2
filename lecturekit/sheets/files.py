"""The installed package's and course's files, and writing one so that a kill spoils nothing."""

import os
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def course_root() -> Path:
    """A wheel carries the course inside the package, and a checkout beside it."""
    return PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parent


def package_files() -> dict[str, bytes]:
    """This lecturekit's own files, without the course."""
    paths = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*")))
    return {
        name.as_posix(): (PACKAGE.parent / name).read_bytes()
        for name in paths
        if (PACKAGE.parent / name).is_file() and not {"_course", "__pycache__"} & {*name.parts}
    }


def requirements() -> list[str]:
    return [line for line in metadata.requires("lecturekit") or [] if "extra ==" not in line]


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step. Text is stored as UTF-8, with its line ends as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.partial")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
