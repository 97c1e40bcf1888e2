"""Find the files that a notebook's Markdown shows or links to."""

import posixpath
import re
from collections.abc import Iterable
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from nbformat import NotebookNode

QUOTED_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w+)["']""")


class Links(HTMLParser):
    """The relative paths in Markdown cells, as a browser sees them: not in code or comments."""

    def __init__(self, cells: Iterable[NotebookNode]) -> None:
        super().__init__()
        self.paths: set[str] = set()
        self.pictures: set[str] = set()  # those of the paths that are shown in the page
        for cell in cells:
            if cell.cell_type == "markdown":
                self.feed(MarkdownIt().render(cell.source))
                self.reset()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        address = attributes.get("src") or attributes.get("href") or ""
        if ":" in address or address.startswith("/"):
            return
        path = posixpath.normpath(unquote(urlsplit(address).path))
        if Path(path).suffix:
            self.paths.add(path)
            if tag == "img":
                self.pictures.add(path)


def linked_files(notebook: NotebookNode, folder: Path) -> dict[str, bytes]:
    """Return the files in `folder` that the notebook shows or links to.

    Pass the student's copy of a sheet, so that a model answer's picture is not among them.
    """
    names = sorted(Links(notebook.cells).paths)
    return {name: (folder / name).read_bytes() for name in names if may_hand_out(folder, name)}


def named_files(notebook: NotebookNode, folder: Path) -> dict[str, bytes]:
    """Return the files in `folder` that the notebook links to, or whose names it has in quotes."""
    files = linked_files(notebook, folder)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for name in QUOTED_FILE.findall(cell.source):
                if may_hand_out(folder, name):
                    files[Path(name).as_posix()] = (folder / name).read_bytes()
    return files


def may_hand_out(folder: Path, name: str) -> bool:
    """Return whether `name` is a file in `folder` that may go to students with a notebook."""
    path = Path(name)
    if path.anchor or path.suffix == ".ipynb" or len(name) > 200:
        return False
    if any(part.startswith(".") or part == "solutions" for part in path.parts):
        return False
    return (folder / path).is_file()
