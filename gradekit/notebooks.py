"""Read, run and store notebooks, so that running one again changes nothing in its file."""

import json
import os
import sys
import warnings
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode, ValidationError

from gradekit.errors import SheetError
from gradekit.files import write_whole
from gradekit.sheets.questions import stored_blank
from gradekit.sheets.stamps import stamp_of

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
INLINE = "module://matplotlib_inline.backend_inline"
# A progress bar is no result. Text files are read as UTF-8 on Windows too, as in the grader.
ENVIRONMENT = {"TQDM_DISABLE": "1", "MPLBACKEND": INLINE, "PYTHONUTF8": "1"}
# A window would wait for somebody to close it. So a notebook cannot choose another backend.
ONLY_INLINE = (
    "get_ipython().enable_matplotlib = lambda _=None, enable=get_ipython().enable_matplotlib: "
    "enable('inline'); __import__('matplotlib').use = lambda *_, **__: None"
)


def read(path: Path) -> NotebookNode:
    try:
        with warnings.catch_warnings(action="ignore"):  # about cell ids, which `write` renews
            notebook = nbformat.reads(json.dumps(json.loads(path.read_bytes())), as_version=4)
        for cell in notebook.cells:  # some editors on Windows put their line ends inside cells
            cell.source = cell.source.replace("\r\n", "\n")
        return notebook
    except OSError as error:
        raise SheetError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError, AttributeError, AssertionError, ValidationError) as error:
        raise SheetError(f"{path} is not a Jupyter notebook: {error}") from None


def read_blank(folder: Path, sheet: str) -> NotebookNode:
    """Return the unanswered sheet from its practice file, or an empty node if there is none."""
    return nbformat.from_dict(stored_blank(folder, sheet))


def built_copies(solution: Path) -> list[Path]:
    """Return the folders in which `build` puts the student's copy of a solution by default."""
    return [solution.parent.parent / "exercises", solution.parent / "exercises"]


def is_built_as_exam(folder: Path, sheet: str) -> bool:
    return bool(stamp_of(stored_blank(folder, sheet)).get("exam"))


def prefer_own_kernel() -> None:
    """Make Jupyter find this Python's kernel `python3` before one that another Python installed."""
    own, others = Path(sys.prefix, "share", "jupyter"), os.environ.get("JUPYTER_PATH", "")
    places = dict.fromkeys([str(own), *others.split(os.pathsep)])
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, places))


def execute(notebook: NotebookNode, folder: Path, allow_errors: bool = False) -> None:
    """Run `notebook` in `folder`, and keep the outputs that mean something without a kernel."""
    prefer_own_kernel()
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=300,
        allow_errors=allow_errors,
        extra_arguments=["--log-level=ERROR", f"--IPKernelApp.exec_lines={ONLY_INLINE}"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder)}},
    ).execute(env={**os.environ, **ENVIRONMENT})
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A view points at a widget of the kernel that has just ended. Without the pointer,
            # every viewer shows the picture that is stored beside it.
            output.get("data", {}).pop(WIDGET_VIEW, None)


def code_of(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code").strip()


def without_notes(lecture: NotebookNode) -> NotebookNode:
    """Remove the speaker notes from `lecture`, and return it."""
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in lecture.cells]
    lecture.cells = [c for c, kind in zip(lecture.cells, kinds, strict=True) if kind != "notes"]
    return lecture


def write(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, as_text(notebook))


def as_text(notebook: NotebookNode) -> str:
    """Return the notebook's JSON, after giving its cells ids that depend only on their order."""
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells, 1):
        cell.id = f"cell-{number}"
    return nbformat.writes(notebook) + "\n"
