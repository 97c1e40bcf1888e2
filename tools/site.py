"""Build the lectures, sheets, manual and API reference as a static site, into build/site."""

import argparse
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.cmd.build import build_main

from lecturekit.course import blank_sheets
from lecturekit.sheets import notebooks
from tools.slides import MATHJAX, ROOT

SOURCE, OUT = ROOT / "build" / "site-source", ROOT / "build" / "site"
API = ["lecturekit", "lecturekit.trees", "lecturekit.trust", "lecturekit.datasets"]
API += ["lecturekit.plots", "lecturekit.widgets", "lecturekit.sheets"]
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
    for old in (SOURCE, OUT):
        shutil.rmtree(old, ignore_errors=True)
    shutil.copytree(ROOT / "docs", SOURCE / "docs", ignore=shutil.ignore_patterns(".*"))
    (SOURCE / "static").mkdir()
    shutil.copy(MATHJAX, SOURCE / "static")
    parts = {"notebooks": "Lectures", "exercises": "Sheets"}
    parts |= {"solutions": "Solutions"} if solutions else {}
    for name, content in blank_sheets().items():  # never what someone has typed into exercises/
        if name.suffix == ".ipynb":
            _copy_notebook(nbformat.reads(content.decode(), as_version=4), name)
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
    print(f"The site is in {OUT}")
    return status


def _copy_notebook(notebook: nbformat.NotebookNode, name: Path) -> None:
    """Without speaker notes, and with each figure's alt text where myst-nb looks for it."""
    notebook = notebooks.without_notes(notebook)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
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
    """As a Sphinx extension: leave out scikit-learn's methods, and read |x| as plain text."""

    def is_borrowed(_app: Any, _what: str, _name: str, member: Any, skip: bool, _: Any) -> bool:
        return skip or str(getattr(member, "__module__", "")).startswith("sklearn")

    def escape_bars(*arguments: Any) -> None:
        lines = arguments[-1]
        lines[:] = [line if ">>>" in line else line.replace("|", r"\|") for line in lines]

    app.connect("autodoc-skip-member", is_borrowed)
    app.connect("autodoc-process-docstring", escape_bars)


def _write(name: str, text: str) -> None:
    (SOURCE / name).parent.mkdir(exist_ok=True)
    (SOURCE / name).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", action="store_true", help="include the worked solutions")
    sys.exit(build(parser.parse_args().solutions))
