"""Build the lectures, sheets, manual and API reference as a static site, into build/site."""

import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.cmd.build import build_main
from sphinx.transforms import SphinxTransform

from gradekit import notebooks
from gradekit.files import write_whole
from gradekit.sheets.questions import read_practice
from gradekit.sheets.stamps import stamp_of
from tools import frames
from tools.course import ROOT, TOOLS, Course, command_line, is_note, with_pictures
from tools.quizzes import with_forms
from tools.slides import MATHJAX

PARTS = {  # by the number of their first lecture
    "": "Part I: decision trees",
    "07": "Part II: trust in explanations",
    "13": "Project and revision",
    "15": "Part III: explaining a whole model",
    "18": "More lectures",
}
MENU = "```{{toctree}}\n:caption: '{}'\n:glob:\n:hidden:\n\n{}\n```"
API = ["lecturekit", "lecturekit.trees", "lecturekit.trust", "lecturekit.datasets"]
API += ["lecturekit.plots", "lecturekit.widgets", "lecturekit.sheets"]
ASSETS = [TOOLS / "site.js", TOOLS / "site.css", *frames.ASSETS]
SETTINGS = {
    "project": "lecturekit",
    "html_title": "Decision trees and trust in explanations",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode", "tools.site"],
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {
        "footer_content_items": [],
        "navbar_persistent": [],
        "use_download_button": False,
    },
    "html_static_path": ["static"],
    "html_css_files": [path.name for path in ASSETS if path.suffix == ".css"],
    "html_js_files": [path.name for path in ASSETS if path.suffix == ".js"],
    "html_copy_source": False,
    "mathjax_path": MATHJAX.name,
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 3,
    "nb_execution_mode": "off",
    "nb_ipywidgets_js": {},
    "nb_render_markdown_format": "myst",
    "smartquotes": False,  # a link to a heading has the straight apostrophe that was typed
    "default_role": "code",
    "autodoc_typehints": "none",
    "autodoc_member_order": "bysource",
    "suppress_warnings": ["misc.highlighting_failure"],
}


def build(course: Course, solutions: bool) -> int:
    """Build the site, and return Sphinx's exit status."""
    frames.build(course)
    source, out = course.build / "site-source", course.build / "site"
    for old in (source, out):
        shutil.rmtree(old, ignore_errors=True)
    (source / "static").mkdir(parents=True)
    for asset in [MATHJAX, *ASSETS]:
        shutil.copy(asset, source / "static")
    docs = _own_or_ours(course, "docs")
    shutil.copytree(docs, source / "docs", ignore=shutil.ignore_patterns(".*"))
    contents = _write_lectures(course, source) | _write_sheets(course, source, solutions)
    contents |= {"Manual": ["docs/*"], "API reference": ["api/*"]}
    menus = [MENU.format(caption, "\n".join(pages)) for caption, pages in contents.items() if pages]
    readme = _own_or_ours(course, "README.md").read_text(encoding="utf-8")
    write_whole(source / "index.md", "\n\n".join([readme, *menus]))
    write_whole(source / "conf.py", "".join(f"{k} = {value!r}\n" for k, value in SETTINGS.items()))
    _write_api(source)
    # In an instructor's copy, a link to a lecture that was left out is no reason to stop.
    strict = ["-W", "--keep-going"] if course.root == ROOT else []
    status = build_main(["-q", *strict, "-d", str(source / ".doctrees"), str(source), str(out)])
    frames.share(course, out)
    print(f"The site is in {out}")
    return status


def _own_or_ours(course: Course, name: str) -> Path:
    return course.root / name if (course.root / name).exists() else ROOT / name


def _write_lectures(course: Course, source: Path) -> dict[str, list[str]]:
    """Write the lectures with their widgets' frames, and return the pages of each part."""
    parts: dict[str, list[str]] = {caption: [] for caption in PARTS.values()}
    for path, lecture in course.lectures().items():
        for place, widget in frames.widgets_in(path, lecture.cells).items():
            cell = lecture.cells[place]
            live = widget.html(cell.metadata.get("alt", ""), up="../")
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": live})]
        _write_notebook(lecture, source / "notebooks" / path.name)
        first = max(number for number in PARTS if number <= path.name)
        parts[PARTS[first]].append(f"notebooks/{path.stem}")
    return parts


def _write_sheets(course: Course, source: Path, solutions: bool) -> dict[str, list[str]]:
    """Write the blank sheets, never what someone has typed into them, and leave out the exams."""
    pages: dict[str, list[str]] = {"Sheets": [], "Solutions": []}
    folder = course.root / "exercises"
    for path in sorted(folder.glob("*.ipynb")):
        blank = notebooks.read_blank(folder, path.stem)
        if not blank or stamp_of(blank).get("exam"):
            continue
        sheet = with_forms(with_pictures(blank, folder), read_practice(folder, path.stem))
        _write_notebook(sheet, source / "exercises" / path.name)
        pages["Sheets"].append(f"exercises/{path.stem}")
        solution = course.root / "solutions" / path.name
        if solutions and solution.exists():
            solved = with_pictures(notebooks.read(solution), solution.parent)
            _write_notebook(solved, source / "solutions" / path.name)
            pages["Solutions"].append(f"solutions/{path.stem}")
    return pages


def _write_notebook(notebook: nbformat.NotebookNode, path: Path) -> None:
    """Write it without speaker notes, and with alt texts and folded code as myst-nb wants them."""
    notebook.cells = [cell for cell in notebook.cells if not is_note(cell)]
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        if "alt" in cell.metadata:
            cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = ["hide-input"]
    notebooks.write(notebook, path)


def _write_api(source: Path) -> None:
    """Write a page for each module. A name is described on the first page that exports it."""
    seen: set[str] = set()
    for module in API:
        names = [name for name in import_module(module).__all__ if name not in seen]
        seen.update(names)
        entries = [f"{module}\n{'=' * len(module)}", f".. automodule:: {module}"]
        for name in names:
            described = f"class:: {name}\n   :members:\n   :inherited-members:"
            entries.append(f".. auto{described if name[0].isupper() else f'function:: {name}'}")
        write_whole(source / f"api/{module}.rst", "\n\n".join(entries) + "\n")


def setup(app: Sphinx) -> None:
    """As a Sphinx extension: leave out scikit-learn's methods, read |x| as text, mend links."""

    def is_borrowed(_app: Any, _what: str, _name: str, member: Any, skip: bool, _: Any) -> bool:
        return skip or str(getattr(member, "__module__", "")).startswith("sklearn")

    def escape_bars(*arguments: Any) -> None:
        lines = arguments[-1]
        lines[:] = [line if ">>>" in line else line.replace("|", r"\|") for line in lines]

    def link_to_the_index(_app: Sphinx, _page: str, text: list[str]) -> None:
        text[0] = text[0].replace("](../README.md", "](../index.md")

    app.connect("source-read", link_to_the_index)
    app.connect("html-page-context", _mend_links_to_the_api)
    app.add_transform(JupyterAnchors)
    app.connect("autodoc-skip-member", is_borrowed)
    app.connect("autodoc-process-docstring", escape_bars)


class JupyterAnchors(SphinxTransform):
    """A notebook's heading also answers to its text with hyphens for spaces, as in JupyterLab."""

    default_priority = 870  # before MyST resolves the links within a page

    def apply(self, **_options: Any) -> None:
        if Path(self.document["source"]).suffix == ".ipynb":
            slugs = self.env.metadata[self.env.docname].setdefault("myst_slugs", {})
            for section in self.document.findall(nodes.section):
                title = section[0].astext()
                if (anchor := title.replace(" ", "-")) not in slugs:
                    section["ids"].append(anchor)
                    slugs[anchor] = (section.line, section["ids"][0], title)


def _mend_links_to_the_api(_app: Sphinx, page: str, _: str, context: Any, _tree: Any) -> None:
    """viewcode takes all of a file's names to be exported by one module, which ours are not."""
    if page.startswith("_modules/"):
        modules = "|".join(map(re.escape, sorted(API, reverse=True)))
        link = rf"api/({modules})\.html#(?:{modules})\."
        context["body"] = re.sub(link, r"api/\1.html#\1.", context["body"])


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--solutions", action="store_true", help="include the worked solutions")
    options = parser.parse_args()
    sys.exit(build(options.course, options.solutions))
