"""Students' cells as HTML that runs no script and loads nothing."""

import posixpath
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape
from itertools import chain
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gradekit.grading.submissions.documents import Cell

MOST_CELLS, MOST_TEXT, MOST_PRINTED, MOST_BASE64 = 500, 100_000, 2000, 16_000_000
LONGEST_FORMULA, LONGEST_MARKDOWN, MOST_LINES = 2000, 20_000, 500  # some texts take quadratic time
CUT = "There is more than can be shown here. It is in the file that was handed in."
RASTERS = {"iVBORw0KGgo": "png", "/9j/": "jpeg", "R0lGOD": "gif", "UklGR": "webp"}  # in base64
DEFINITION = re.compile(r"^[ \t]*(?:(?:def|class) +(\w+) *[(:]|(\w+) *=[^=])", re.MULTILINE)
FUNCTION = re.compile(r"^[ \t]*def +\w+ *\(", re.MULTILINE)
PICTURE = re.compile(r"""(?:!\[[^\]\n]{0,300}\]\(|<img [^>]{0,300}?src=["'])([^)\s"':]{1,200})""")
FROM_A_FILE = "file:"  # before the name of a picture that is not stored in the notebook
MACRO = re.compile(r"\\(def|(re)?new|Declare)")  # one that calls itself would fill the memory
LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "linethickness"}


def bounded(cells: Sequence[Cell]) -> list[Cell]:
    """Cut the cells to the size that is stored. If anything is left out, a last cell says so."""
    kept, letters, room = [], MOST_TEXT, MOST_BASE64
    for cell in cells[:MOST_CELLS]:
        text, pictures = cell.text[:letters], {}
        for name, picture in [*cell.pictures.items()][:MOST_CELLS]:
            if (size := len(name) + len(picture)) <= room:
                pictures[name], room = picture, room - size
        kept.append(replace(cell, text=text, pictures=pictures))
        letters -= len(text)
    if kept != [*cells]:
        kept.append(Cell(0, False, f"**{CUT}**"))
    for index, cell in enumerate(kept):
        if len(cell.printed) > MOST_PRINTED:
            kept[index] = replace(cell, printed=cell.printed[:MOST_PRINTED] + " …")
    return kept


def with_pictures(cell: Cell, read: Callable[[str], bytes | None]) -> Cell:
    """Add the pictures that a text cell shows from files. `read` returns a file's content."""
    addresses = [] if cell.is_code else PICTURE.findall(cell.text)[:MOST_CELLS]
    pictures = dict(cell.pictures)
    for address in dict.fromkeys(map(unquote, addresses)):
        content = read(posixpath.normpath(address))
        if content and sum(map(len, pictures.values())) <= MOST_BASE64:
            pictures[FROM_A_FILE + address] = b64encode(content).decode()
    return replace(cell, pictures=pictures)


def defined_in(cell: Cell) -> set[str]:
    """Return the names that a cell's text seems to define, whether or not the cell runs."""
    return {function or variable for function, variable in DEFINITION.findall(cell.text)}


def as_html(cells: Iterable[Cell], reasons: str = "", is_code: bool = False) -> Markup:
    """Render cells, and highlight the lines that `reasons` name, as in "Cell 3, line 2".

    A text cell that holds code is shown as it was typed, because Markdown would drop its
    indentation and characters such as `*`. `is_code` says that the question asks for code.
    """
    named = {(int(a), int(b)) for a, b in re.findall(r"Cell (\d{1,9}), line (\d{1,9})", reasons)}
    parts = (_parts(cell, named, _holds_code(cell, is_code)) for cell in cells)
    return Markup("\n").join(chain.from_iterable(parts))


def _holds_code(cell: Cell, is_code: bool) -> bool:
    """In a written answer, `n = 5` may be prose, so only a function outside a fence counts."""
    if is_code:
        return bool(defined_in(cell))
    return any(map(FUNCTION.search, cell.text.split("```")[::2]))


def _listing(cell: Cell, named: set[tuple[int, int]]) -> Markup:
    lines = (
        Markup("<mark>{}</mark>" if (cell.number, n) in named else "{}").format(line)
        for n, line in enumerate(cell.text.rstrip().split("\n"), 1)
    )
    kind = "" if cell.is_code else ", a text cell, which does not run"
    label = Markup("<small>Cell {}{}</small>").format(cell.number, kind) if cell.number else ""
    return Markup('<pre class="code">{}{}</pre>').format(label, Markup("\n").join(lines))


def _parts(cell: Cell, named: set[tuple[int, int]], as_typed: bool) -> Iterator[Markup]:
    pictures = dict(cell.pictures)
    if not cell.is_code:
        text = unquote(cell.text)
        pictures = {
            name: data
            for name, data in pictures.items()
            if name.startswith(FROM_A_FILE) or f"attachment:{name}" in text
        }
    if cell.is_code or as_typed:
        yield _listing(cell, named)
    elif len(cell.text) > LONGEST_MARKDOWN or cell.text.count("\n") > MOST_LINES:
        yield Markup("<pre>{}</pre>").format(cell.text)
    else:
        yield Markup(MARKDOWN.render(cell.text, {"pictures": pictures}))
    if cell.printed:
        yield Markup("<pre>{}</pre>").format(cell.printed)
    yield from map(_picture, pictures.values())  # those that Markdown has not shown


def _picture(data: str) -> Markup:
    data = "".join(data.split())
    for start, kind in RASTERS.items():
        if data.startswith(start):
            return Markup('<img alt="A figure" src="data:image/{};base64,{}">').format(kind, data)
    return Markup("<mark>[A picture is left out: only PNG, JPEG, GIF and WebP are shown.]</mark>")


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    source = unquote(str(tokens[index].attrs["src"]))
    is_attached = source.startswith("attachment:")
    name = source.removeprefix("attachment:") if is_attached else FROM_A_FILE + source
    if data := env["pictures"].pop(name, None):
        return str(_picture(data))  # popped, so that a repeated picture is shown once
    return str(
        Markup("<mark>[A picture that cannot be shown here: {}]</mark>").format(source[:200])
    )


def _formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Convert a formula to MathML, which needs no script. If that fails, show it as typed."""
    latex, display = tokens[index].content, tokens[index].type != "math_inline"
    if len(latex) <= LONGEST_FORMULA and not MACRO.search(latex):
        with suppress(Exception):  # the converter's errors have no common class
            math = convert_to_element(latex, display="block" if display else "inline")
            for element in math.iter():  # the converter does not escape `\text{<script>}`
                element.attrib = {k: v for k, v in element.attrib.items() if k in LAYOUT}
                element.text = unescape(element.text or "")
            typeset = Markup(tostring(math, encoding="unicode"))
            return str(Markup('<span title="{}">{}</span>').format(latex, typeset))
    return str(Markup("<code>{}</code>").format(latex))


MARKDOWN = MarkdownIt("js-default", {"html": False}).disable(["link", "autolink", "reference"])
MARKDOWN.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
MARKDOWN.add_render_rule("image", _image)
for rule in "math_inline", "math_inline_double", "math_block", "amsmath":
    MARKDOWN.add_render_rule(rule, _formula)
