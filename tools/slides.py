"""Build a reveal.js deck from each lecture's stored outputs, into build/slides."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from jinja2 import Template
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from gradekit.course.copying import shows_code
from tools import frames
from tools.course import ROOT, TOOLS, Course, command_line, is_note

MODULES = ROOT / "build" / "node_modules"
MATHJAX = MODULES / "mathjax/es5/tex-svg-full.js"  # one file, and no fonts to load
ASSETS = [
    MATHJAX,
    TOOLS / "deck.js",
    *frames.ASSETS,
    *(MODULES / "reveal.js" / name for name in ("dist/reveal.js", "dist/reveal.css")),
    MODULES / "reveal.js/plugin/notes/notes.js",
]
FIGURE = re.compile(r'<img|<div class="live"')
FOLDED = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*)</details>", re.DOTALL)


@dataclass
class Slide:
    section: str  # repeated above a slide that has no heading of its own
    has_heading: bool
    parts: list[str] = field(default_factory=list)


def build(course: Course) -> None:
    frames.build(course)
    out = course.build / "slides"
    shutil.rmtree(out, ignore_errors=True)
    (out / "assets").mkdir(parents=True)
    for asset in ASSETS:
        shutil.copy(asset, out / "assets")
    frames.share(course, out)
    source = (TOOLS / "deck.html").read_text(encoding="utf-8")
    template, colors = (
        Template(source, autoescape=True),
        HtmlFormatter().get_style_defs(".highlight"),
    )
    for path, lecture in course.lectures().items():
        title = lecture.cells[0].source.partition("\n")[0].lstrip("# ")
        page = template.render(title=title, slides=slides(path, lecture.cells), colors=colors)
        (out / f"{path.stem}.html").write_text(page, encoding="utf-8")
    print(f"The decks are in {out}")


def slides(lecture: Path, cells: list[NotebookNode]) -> list[Slide]:
    """Cut the cells at their slide marks; deck.js cuts again where a slide is too full.

    A folded answer gets the next slide, with its question's figure. Notes stay with the question.
    """
    deck, section, widgets = [Slide("", True)], "", frames.widgets_in(lecture, cells)
    asking = deck[0]
    for place, cell in _with_folds_apart(cells):
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        folded = FOLDED.fullmatch(cell.source.strip())
        if is_note(cell):
            note = _markdown(folded[2] if folded else cell.source)
            asking.parts.append(f'<aside class="notes">{note}</aside>')
        elif kind != "skip" and folded:
            deck.append(
                Slide(section, True, _answer(folded[1], folded[2], asking, cells[place - 1]))
            )
        elif kind != "skip":
            heading = re.match(r"#+ (.*)", cell.source) if cell.cell_type == "markdown" else None
            section = heading[1] if heading else section
            if kind in ("slide", "subslide") or asking is not deck[-1]:
                deck.append(asking := Slide(section, bool(heading)))
            asking.parts += [
                f'<div class="fragment">{part}</div>' if kind == "fragment" else part
                for part in _cell(cell, widgets.get(place))
            ]
    return [slide for slide in deck if slide.parts]


def _answer(title: str, text: str, asking: Slide, before: NotebookNode) -> list[str]:
    """Return the parts of a folded answer's slide, with the question's figure or else its words."""
    answer = _markdown(f"### {title}\n{text}").replace("<div>", '<div class="answer">', 1)
    if title.startswith("In more detail"):  # which answers no question
        return [answer]
    if figures := [part for part in asking.parts if FIGURE.match(part)]:
        return [answer, figures[-1]]
    if before.cell_type == "markdown" and "</details>" not in before.source:
        return [_markdown(before.source.strip().rpartition("\n\n")[2]), answer]
    return [answer]


def _with_folds_apart(cells: list[NotebookNode]) -> Iterator[tuple[int, NotebookNode]]:
    """Yield the cells with their places. Folded text within a cell becomes a cell of its own."""
    for place, cell in enumerate(cells):
        if cell.cell_type != "markdown" or is_note(cell):
            yield place, cell
            continue
        for text in re.split(r"(?ms)^(<details>.*?</details>)$", cell.source):
            if text.strip():
                yield place, NotebookNode(cell, source=text.strip())


def _cell(cell: NotebookNode, widget: frames.Widget | None) -> list[str]:
    if cell.cell_type == "markdown":
        return [_markdown(cell.source)]
    alt = cell.metadata.get("alt", "")
    parts = [widget.html(alt)] if widget else [_output(o, alt) for o in cell.get("outputs", [])]
    if not shows_code(cell):
        return parts
    code = _markdown(f"````python\n{cell.source}\n````")
    if parts and all(map(FIGURE.match, parts)):
        return [f'<details class="code" open><summary>Code</summary>{code}</details>', *parts]
    return [f'<div class="{"code" if parts else ""}">{code}</div>', *parts]


def _output(output: NotebookNode, alt: str) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "image/png" in data:
        return f'<img alt="{escape(alt)}" src="data:image/png;base64,{data["image/png"]}">'
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    if "text/html" in data:
        return f'<div class="table">{data["text/html"]}</div>'
    return f'<pre class="printed">{escape(data["text/plain"].rstrip())}</pre>'


def _markdown(text: str) -> str:
    """As HTML. A deck travels without the notebooks, so links to them become plain text."""
    text = re.sub(r"\[([^\]]+)\]\([^):]+\.(?:ipynb|md)(?:#[^)]*)?\)", r"\1", text)
    return f"<div>{markdown2html_mistune(text)}</div>"


if __name__ == "__main__":
    build(command_line(__doc__).parse_args().course)
