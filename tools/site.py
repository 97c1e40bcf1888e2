"""Build the lectures, sheets, manual and API reference as a static site, into build/site."""

import argparse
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
from gradekit.course.copying import blank_sheets
from gradekit.sheets.questions import read_practice
from tools import frames
from tools.frames import ROOT, TOOLS
from tools.quizzes import with_forms
from tools.slides import MATHJAX

SOURCE, OUT = ROOT / "build" / "site-source", ROOT / "build" / "site"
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
    "default_role": "code",
    "autodoc_typehints": "none",
    "autodoc_member_order": "bysource",
    "suppress_warnings": ["misc.highlighting_failure"],
}


def build(solutions: bool) -> int:
    frames.build()
    for old in (SOURCE, OUT):
        shutil.rmtree(old, ignore_errors=True)
    shutil.copytree(ROOT / "docs", SOURCE / "docs", ignore=shutil.ignore_patterns(".*"))
    (SOURCE / "static").mkdir()
    for asset in [MATHJAX, *ASSETS]:
        shutil.copy(asset, SOURCE / "static")
    parts = {"notebooks": "Lectures", "exercises": "Sheets"}
    parts |= {"solutions": "Solutions"} if solutions else {}
    for name, content in blank_sheets().items():  # never what someone has typed into exercises/
        if name.suffix == ".ipynb":
            sheet = nbformat.reads(content.decode(), as_version=4)
            _copy_notebook(with_forms(sheet, read_practice(ROOT / "exercises", name.stem)), name)
    for folder in parts.keys() - {"exercises"}:
        for path in (ROOT / folder).glob("*.ipynb"):
            _copy_notebook(notebooks.read(path), path.relative_to(ROOT))
    parts |= {"docs": "Manual", "api": "API reference"}
    contents = (
        f"```{{toctree}}\n:caption: {c}\n:glob:\n:hidden:\n{f}/*\n```" for f, c in parts.items()
    )
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    _write("index.md", "\n\n".join([readme, *contents]))
    _write("conf.py", "\n".join(f"{key} = {value!r}" for key, value in SETTINGS.items()))
    _write_api()
    doctrees = ["-d", str(SOURCE / ".doctrees")]
    status = build_main(["-q", "-W", "--keep-going", *doctrees, str(SOURCE), str(OUT)])
    frames.share(OUT)
    print(f"The site is in {OUT}")
    return status


def _copy_notebook(notebook: nbformat.NotebookNode, name: Path) -> None:
    """Without speaker notes, with live widgets, and with alt texts where myst-nb looks."""
    notebook = notebooks.without_notes(notebook)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    if name.parent.name == "notebooks":
        for place, widget in frames.widgets_in(notebook.cells).items():
            cell = notebook.cells[place]
            live = widget.html(cell.metadata.get("alt", ""), up="../")
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": live})]
    for cell in notebook.cells:
        if "alt" in cell.metadata:
            cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = ["hide-input"]
    notebooks.write(notebook, SOURCE / name)


def _write_api() -> None:
    """A page a module. A name is described on the first page that exports it."""
    seen: set[str] = set()
    for module in API:
        names = [name for name in import_module(module).__all__ if name not in seen]
        seen.update(names)
        entries = [f"{module}\n{'=' * len(module)}", f".. automodule:: {module}"]
        for name in names:
            described = f"class:: {name}\n   :members:\n   :inherited-members:"
            entries.append(f".. auto{described if name[0].isupper() else f'function:: {name}'}")
        _write(f"api/{module}.rst", "\n\n".join(entries))


def setup(app: Sphinx) -> None:
    """As a Sphinx extension: leave out scikit-learn's methods, read |x| as text, mend links."""

    def is_borrowed(_app: Any, _what: str, _name: str, member: Any, skip: bool, _: Any) -> bool:
        return skip or str(getattr(member, "__module__", "")).startswith("sklearn")

    def escape_bars(*arguments: Any) -> None:
        lines = arguments[-1]
        lines[:] = [line if ">>>" in line else line.replace("|", r"\|") for line in lines]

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


def _write(name: str, text: str) -> None:
    (SOURCE / name).parent.mkdir(exist_ok=True)
    (SOURCE / name).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", action="store_true", help="include the worked solutions")
    sys.exit(build(parser.parse_args().solutions))
