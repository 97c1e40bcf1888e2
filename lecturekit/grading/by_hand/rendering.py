"""Students' cells as HTML that runs no script and loads nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lecturekit.grading.submissions.documents import Cell

MOST_CELLS, MOST_TEXT, MOST_PRINTED, MOST_BASE64 = 500, 100_000, 2000, 16_000_000
LONGEST_FORMULA, LONGEST_MARKDOWN, MOST_LINES = 2000, 20_000, 500  # some texts take quadratic time
CUT = "There is more than can be shown here. It is in the file that was handed in."
RASTERS = {"iVBORw0KGgo": "png", "/9j/": "jpeg", "R0lGOD": "gif", "UklGR": "webp"}  # in base64
MACRO = re.compile(r"\\(def|(re)?new|Declare)")  # one that calls itself would fill the memory
LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "linethickness"}


def bounded(cells: Sequence[Cell]) -> list[Cell]:
    """As much as is stored and shown. Where something is left out, a last cell says so."""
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


def as_html(cells: Iterable[Cell], reasons: str = "") -> Markup:
    """The lines that `reasons` name, as in "Cell 3, line 2", stand out."""
    named = {(int(a), int(b)) for a, b in re.findall(r"Cell (\d{1,9}), line (\d{1,9})", reasons)}
    return Markup("\n").join(part for cell in cells for part in _parts(cell, named))


def _parts(cell: Cell, named: set[tuple[int, int]]) -> Iterator[Markup]:
    pictures = {name: data for name, data in cell.pictures.items() if cell.is_code}
    if cell.is_code:
        lines = (
            Markup("<mark>{}</mark>" if (cell.number, n) in named else "{}").format(line)
            for n, line in enumerate(cell.text.rstrip().split("\n"), 1)
        )
        label = Markup("<small>Cell {}</small>").format(cell.number) if cell.number else ""
        yield Markup('<pre class="code">{}{}</pre>').format(label, Markup("\n").join(lines))
    else:
        text = unquote(cell.text)
        pictures = {k: data for k, data in cell.pictures.items() if f"attachment:{k}" in text}
        if len(cell.text) > LONGEST_MARKDOWN or cell.text.count("\n") > MOST_LINES:
            yield Markup("<pre>{}</pre>").format(cell.text)
        else:
            yield Markup(MARKDOWN.render(cell.text, {"pictures": pictures}))
    if cell.printed:
        yield Markup("<pre>{}</pre>").format(cell.printed)
    yield from map(_picture, pictures.values())  # outputs, and those that only HTML refers to


def _picture(data: str) -> Markup:
    data = "".join(data.split())
    for start, kind in RASTERS.items():
        if data.startswith(start):
            return Markup('<img alt="A figure" src="data:image/{};base64,{}">').format(kind, data)
    return Markup("<mark>[A picture is left out: only PNG, JPEG, GIF and WebP are shown.]</mark>")


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    source = unquote(str(tokens[index].attrs["src"]))
    if data := env["pictures"].pop(source.removeprefix("attachment:"), None):
        return str(_picture(data))  # once, however often it is named
    return str(
        Markup("<mark>[A picture that cannot be shown here: {}]</mark>").format(source[:200])
    )


def _formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """MathML, which browsers set by themselves. What cannot be converted stays as it was typed."""
    latex, display = tokens[index].content, tokens[index].type != "math_inline"
    if len(latex) <= LONGEST_FORMULA and not MACRO.search(latex):
        with suppress(Exception):  # the converter's errors have no common class
            math = convert_to_element(latex, display="block" if display else "inline")
            for element in math.iter():  # its own writer would let `\text{<script>}` through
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
