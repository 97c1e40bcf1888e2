"""Voilà for the lecture hall: `python -m gradekit.course.presenting LECTURE [OPTION...]`.

It serves only the lectures beside that one, the manual, the blank sheets and their pictures.
"""

import os
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from tornado.web import RedirectHandler
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from gradekit import notebooks
from gradekit.course.copying import TEACHING_NOTE, shows_code
from gradekit.course.finding import is_sheet
from gradekit.course.links import Links, may_hand_out, named_files
from gradekit.errors import SheetError
from gradekit.notebooks import read_blank
from gradekit.sheets.stamps import stamp_of

LINK = re.compile(r"\[([^\]]+)\]\(([^):#]+\.(?:ipynb|md))(?:#[^)]*)?\)")
OPTIONS = [
    "--strip_sources=False",
    "--VoilaExporter.exclude_input_prompt=True",
    "--VoilaExporter.exclude_output_prompt=True",
    "--VoilaConfiguration.extension_language_mapping=.md=python",
]
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}
# Voilà fills a page after it has loaded. So keep to the anchor as it grows, until someone acts.
TO_ANCHOR = """<script>{
  const ids = [location.hash.slice(1), decodeURIComponent(location.hash.slice(1))];
  const follower = new ResizeObserver(() =>
    ids.forEach(id => document.getElementById(id)?.scrollIntoView()));
  follower.observe(document.querySelector("#rendered_cells > div"));
  for (const act of ["wheel", "keydown", "pointerdown"])
    addEventListener(act, () => follower.disconnect(), true);
}</script>"""


class Hall:
    """The pages that go with the lecture at `first`."""

    def __init__(self, first: Path) -> None:
        self.first, folder = first, first.parent
        self.root = folder.parent if folder.name == "notebooks" else folder
        self.lectures = sorted({first, *filter(_is_lecture, folder.glob("[!.]*.ipynb"))})
        blanks = {p: read_blank(p.parent, p.stem) for p in self.root.glob("exercises/[!.]*.ipynb")}
        self.sheets = {p: b for p, b in blanks.items() if b and not stamp_of(b).get("exam")}
        self.pages = [*self.lectures, *self.sheets, *self.root.glob("docs/[!.]*.md")]

    def address(self, page: Path) -> str:
        return quote(page.relative_to(self.root).as_posix())

    def picture_pattern(self) -> str:
        """Return a regular expression for the pages' pictures, with either path separator."""
        patterns = set()
        for page in self.pages:
            cells = self._cells(page)
            for name in {*Links(cells).paths, *named_files(NotebookNode(cells=cells), page.parent)}:
                path = Path(os.path.relpath(page.parent / name, self.root))
                if path.suffix.lower() in PICTURES and may_hand_out(self.root, str(path)):
                    patterns.add(r"[/\\]".join(map(re.escape, path.parts)))
        return f"(?:{'|'.join(sorted(patterns))})"

    def _cells(self, page: Path) -> list[NotebookNode]:
        """Return a page's cells, without speaker notes and without anything typed into a sheet."""
        if page.suffix == ".md":
            return [new_markdown_cell(page.read_text(encoding="utf-8"))]
        if page in self.sheets:
            return list(read_blank(page.parent, page.stem).cells)
        cells = notebooks.without_notes(notebooks.read(page)).cells
        return [cell for cell in cells if not cell.source.startswith(TEACHING_NOTE)]

    def shown(self, page: Path, notebook: NotebookNode) -> NotebookNode:
        """Return a page as it is projected: with a menu, and with no link that leads nowhere."""
        cells = self._cells(page)

        def if_served(link: re.Match[str]) -> str:
            target = Path(os.path.normpath(page.parent / unquote(link[2])))
            return link[0] if target in self.pages else link[1]

        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = LINK.sub(if_served, cell.source)
            elif not shows_code(cell):
                cell.metadata.transient = {"remove_source": True}
        menu = self._menu(page)
        cells = [new_markdown_cell(menu), *cells, new_markdown_cell(f"{menu}\n\n{TO_ANCHOR}")]
        return new_notebook(cells=cells, metadata=notebook.metadata)

    def _menu(self, page: Path) -> str:
        """Return links to the lectures before and after a lecture."""
        if page not in self.lectures:
            return ""
        here = self.lectures.index(page)
        return " &emsp; ".join(
            f"[{form.format(self.lectures[k].stem.replace('_', ' '))}]"
            f"({quote(self.lectures[k].name)})"
            for k, form in ((here - 1, "← {}"), (here + 1, "{} →"))
            if 0 <= k < len(self.lectures)
        )


def _is_lecture(path: Path) -> bool:
    try:
        return not is_sheet(notebooks.read(path))
    except SheetError:  # a damaged neighbour does not stop the lecture
        return False


class Presenter(Voila):
    hall: Hall

    def init_handlers(self) -> list[Any]:
        """Route only to the hall's pages. Voilà's list of folders would lead to any notebook."""
        hall, start = self.hall, re.escape(self.server_url.rstrip("/"))

        def prepare(request: Any, notebook: NotebookNode, cwd: str) -> NotebookNode:
            _ = request.xsrf_token  # sets the cookie without which a closed page's kernel stays
            return hall.shown(hall.root / request.path_args[0], notebook)

        def to(address: str) -> tuple[type, dict[str, Any]]:
            return RedirectHandler, {"url": self.base_url + address, "permanent": False}

        self.voila_configuration.prelaunch_hook = prepare
        *handlers, _home, _tree, (_, _, rendering), _contents = super().init_handlers()
        pages = "|".join(re.escape(hall.address(page)) for page in hall.pages)
        return [
            *handlers,
            (f"{start}/?", *to(f"voila/render/{hall.address(hall.first)}")),
            (f"{start}/voila/render/({pages})", TornadoVoilaHandler, rendering),
            (f"{start}/voila/render/(.*)", *to("voila/files/{0}")),  # which serves only pictures
        ]


if __name__ == "__main__":
    Presenter.hall = Hall(Path(sys.argv[1]))
    allowed = f"--VoilaConfiguration.file_allowlist={Presenter.hall.picture_pattern()}"
    Presenter.launch_instance([str(Presenter.hall.root), *OPTIONS, allowed, *sys.argv[2:]])
