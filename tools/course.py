"""The folder that slides and a site are built from: this repository, or an instructor's copy."""

import argparse
import base64
import mimetypes
import os
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

import lecturekit.cli  # noqa: F401  (it tells gradekit where the course is)
from gradekit import notebooks
from gradekit.course.copying import TEACHING_NOTE
from gradekit.course.finding import is_sheet
from gradekit.course.links import Links, may_hand_out

TOOLS = Path(__file__).resolve().parent
ROOT = TOOLS.parent
INLINE_IMAGE = re.compile(r"!\[([^\]]*)\]\((data:[^\s)]+)[^)]*\)")


@dataclass(frozen=True)
class Course:
    root: Path = ROOT

    @property
    def build(self) -> Path:
        return self.root / "build"

    def lectures(self) -> dict[Path, NotebookNode]:
        """Return the lectures by path. A sheet or solution that lies among them is left out."""
        folder = self.root / "notebooks"
        paths = sorted(folder.glob("*.ipynb"))
        found = {path: with_pictures(notebooks.read(path), folder) for path in paths}
        return {path: book for path, book in found.items() if book.cells and not is_sheet(book)}


def with_pictures(notebook: NotebookNode, folder: Path) -> NotebookNode:
    """Put the pictures that a notebook's Markdown shows into its text, and return the notebook."""
    for cell in notebook.cells:
        for name, (kind, data) in _pictures(cell, folder).items():
            address = rf"""(?<=[("'])(\./)?({re.escape(name)}|{re.escape(quote(name, "/:"))})"""
            cell.source = re.sub(address, f"data:{kind};base64,{data}", cell.source)
            cell.source = INLINE_IMAGE.sub(_as_html, cell.source)
    return notebook


def _as_html(image: re.Match[str]) -> str:
    """Return the image's HTML, because the site's Markdown parser refuses an inline SVG."""
    return f'<img alt="{escape(image[1])}" src="{image[2]}">'


def _pictures(cell: NotebookNode, folder: Path) -> dict[str, tuple[str | None, str]]:
    """Return the type and the Base64 text of each picture: pasted into the cell, or in a file."""
    found = {
        f"attachment:{name}": (kind, "".join(data.split()))
        for name, bundle in cell.pop("attachments", {}).items()
        for kind, data in bundle.items()
    }
    for name in Links([cell]).pictures:
        path = folder / name
        if may_hand_out(folder.parent, os.path.relpath(path, folder.parent)):
            found[name] = (
                mimetypes.guess_type(name)[0],
                base64.b64encode(path.read_bytes()).decode(),
            )
    return found


def is_note(cell: NotebookNode) -> bool:
    """Return whether a cell is a speaker note, by its slide type or by its first words."""
    is_marked = cell.metadata.get("slideshow", {}).get("slide_type") == "notes"
    return is_marked or cell.source.startswith(TEACHING_NOTE)


def command_line(description: str | None) -> argparse.ArgumentParser:
    """Return a parser that has the option `--course`."""
    parser = argparse.ArgumentParser(description=description)
    about = "a folder made by `lecturekit init`; the default is this repository"
    parser.add_argument("--course", type=_course_in, default=Course(), help=about)
    return parser


def _course_in(folder: str) -> Course:
    root = Path(folder).expanduser().resolve()
    if not any(root.glob("notebooks/*.ipynb")):
        raise argparse.ArgumentTypeError(f"there are no lectures in {root / 'notebooks'}")
    return Course(root)
