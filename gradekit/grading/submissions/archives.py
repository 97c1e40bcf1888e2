"""List the files of a folder or a zip. Nothing is unpacked to disk, and nothing is changed."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.grading.limits import MB
from gradekit.grading.submissions.documents import Unreadable

LARGEST_FILE = 50 * MB
CLASS_LIMITS = 200_000, 50_000 * MB  # the files in a class's zip, and their unpacked size
STUDENT_LIMITS = 5_000, 200 * MB  # the same for a zip that a student hands in
CLUTTER = re.compile(
    r"\..*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini", re.IGNORECASE
)
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass(frozen=True)
class Entry:
    """A file, or a folder if its last part is empty."""

    parts: tuple[str, ...]
    time: tuple[float, ...]  # its own, after that of each zip around it
    load: Callable[[], bytes]
    refusal: str = ""  # completes a sentence that starts with the name
    escapes: bool = False  # its name leads out of the folder, so it is nobody's
    saved_as: str = ""  # its name on the student's disk, if a platform put a prefix before it

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            return self.load()
        except ZIP_FAULTS as error:
            cause = getattr(error, "strerror", None) or "the zip is damaged"
            raise Unreadable(f"cannot be read: {cause}") from None


def list_entries(source: Path, leave_out: Collection[Path], stack: ExitStack) -> list[Entry]:
    """List the files of a folder, a zip or one file. A zip stays open in `stack`."""
    if source.is_dir():
        return list(_folder_entries(source.resolve(), {path.resolve() for path in leave_out}))
    if not source.is_file():
        raise SheetError(f"There is no folder or zip at {source}.")
    if source.suffix.lower() in (".ipynb", ".py"):
        return [_file_entry(source.resolve(), source.resolve().parent)]
    try:
        return _zip_entries(stack.enter_context(_open_zip(source)), *CLASS_LIMITS)
    except Unreadable as error:
        raise SheetError(f"{source} {error}.") from None


def unzip(entry: Entry) -> list[Entry]:
    """List the contents of a student's own zip."""
    inside = _zip_entries(_open_zip(io.BytesIO(entry.read())), *STUDENT_LIMITS)
    return [replace(e, parts=entry.parts + e.parts, time=entry.time + e.time) for e in inside]


def _folder_entries(root: Path, leave_out: set[Path]) -> Iterator[Entry]:
    def refuse(error: OSError) -> None:
        raise SheetError(f"{error.filename} cannot be read: {error.strerror}.")

    for folder, inner, files in os.walk(root, onerror=refuse):
        paths = [
            Path(folder, name) for name in sorted(inner + files) if not CLUTTER.fullmatch(name)
        ]
        paths = [path for path in paths if path not in leave_out]
        inner[:] = [path.name for path in paths if path.is_dir() and not path.is_symlink()]
        yield from (_file_entry(path, root) for path in paths if path.name not in inner)
        if not paths and Path(folder) != root:
            yield Entry((*map(_tidy, Path(folder).relative_to(root).parts), ""), (), bytes)


def _file_entry(path: Path, root: Path) -> Entry:
    parts, facts = tuple(map(_tidy, path.relative_to(root).parts)), path.lstat()
    return Entry(
        parts, (int(facts.st_mtime),), path.read_bytes, _refusal(facts.st_mode, facts.st_size)
    )


def _open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except ZIP_FAULTS:
        raise Unreadable("is not a zip, or only a part of one") from None


def _zip_entries(archive: zipfile.ZipFile, most: int, largest: int) -> list[Entry]:
    members = archive.infolist()
    if len(members) > most:
        raise Unreadable(f"holds more than {most:,} files")
    if sum(member.file_size for member in members) > largest:
        raise Unreadable(f"would unpack to more than {largest // MB:,} MB")
    entries = []
    for member in members:
        name = _member_name(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            entries.append(Entry((name,), (), bytes, "would leave its folder", escapes=True))
        elif parts and not any(map(CLUTTER.fullmatch, parts)):
            parts += ("",) if name.endswith("/") else ()
            load = partial(_read_member, archive, member)
            entries.append(Entry(parts, member.date_time, load, _member_refusal(member)))
    return entries


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(LARGEST_FILE)  # whatever size the zip claims


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # not marked as UTF-8, though macOS and Linux write just that
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _tidy(name.replace("\\", "/"))


def _member_refusal(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & 1:
        return "is protected by a password"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is not packed in the usual way (Deflate)"
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return _refusal(stat.S_IFLNK if is_link else stat.S_IFREG, member.file_size)


def _refusal(mode: int, size: int) -> str:
    if not stat.S_ISREG(mode):
        return "is a link or a device, not a file"
    return f"is larger than {LARGEST_FILE // MB} MB" if size > LARGEST_FILE else ""


def _tidy(name: str) -> str:
    """Normalise a name's accents, and replace control characters and stray bytes."""
    name = name.encode(errors="backslashreplace").decode()
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", name))
