"""Run notebooks and store their outputs: `python -m tools.refresh NOTEBOOK...`."""

import sys
import time
from pathlib import Path

import nbformat

from gradekit import notebooks


def refresh(path: Path) -> None:
    start = time.perf_counter()
    notebook = nbformat.read(path, as_version=4)
    notebooks.execute(notebook, path.parent)
    notebooks.write(notebook, path)
    print(f"{path}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
