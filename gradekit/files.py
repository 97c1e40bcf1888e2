"""Digest, pack and write files. A run that is cut off leaves no half-written file."""

import hashlib
import io
import os
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path


def digest(content: bytes, length: int = 32) -> str:
    return hashlib.sha256(content).hexdigest()[:length]


def with_unix_line_ends(content: bytes) -> bytes:
    """Undo what git and editors do to a text file on Windows. A file with a zero byte is binary."""
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def has_digest(content: bytes, *known: str | None) -> bool:
    """Return whether the content, with either kind of line ends, has one of these digests."""
    unix = with_unix_line_ends(content)
    forms = content, unix, unix.replace(b"\n", b"\r\n")
    return any(digest(form, 64).startswith((*filter(None, known),)) for form in forms)


def with_parents(folder: Path) -> list[Path]:
    """Return the absolute path of `folder`, and then each folder above it."""
    return [folder.resolve(), *folder.resolve().parents]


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
