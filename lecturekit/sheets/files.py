"""The installed package's and course's files, and how to pack or write files safely."""

import io
import os
import zipfile
from collections.abc import Collection, Iterable
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def course_root() -> Path:
    """Return the installed course's folder: inside the package in a wheel, beside it in a clone."""
    return PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parent


def with_parents(folder: Path) -> list[Path]:
    """Return the absolute path of `folder`, and then each folder above it."""
    return [folder.resolve(), *folder.resolve().parents]


def package_files() -> dict[str, bytes]:
    """Return this lecturekit's own files, without the course."""
    paths = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*")))
    return {
        name.as_posix(): (PACKAGE.parent / name).read_bytes()
        for name in paths
        if (PACKAGE.parent / name).is_file() and not {"_course", "__pycache__"} & {*name.parts}
    }


def requirements() -> list[str]:
    return [line for line in metadata.requires("lecturekit") or [] if "extra ==" not in line]


def zipped(files: Iterable[tuple[str, str | bytes]], scripts: Collection[str] = ()) -> bytes:
    """Return a zip without dates, so that equal files give equal bytes. `scripts` can be run."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name)
            mode = 0o100755 if name in scripts else 0o100644
            member.create_system, member.external_attr = 3, mode << 16  # as if packed on Unix
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step. Text is stored as UTF-8, with its line ends as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.partial")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
