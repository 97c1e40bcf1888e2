"""Split long work into blocks that take little memory, and show a progress bar if it is slow."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from uuid import uuid4

from tqdm import tqdm

T = TypeVar("T")

BLOCK = 2**18  # numbers held at a time: 2 MB
PATIENCE = 5.0  # seconds before a progress bar appears


def progress(steps: Sequence[T], task: str | None) -> Iterable[T]:
    """Iterate over `steps`, with a progress bar if they are slow and `task` is given."""
    if not task or len(steps) <= 1:
        return steps
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    line = _OutputLine(shell) if hasattr(shell, "kernel") else None
    return tqdm(steps, task, file=line, delay=PATIENCE, leave=False)


class _OutputLine:
    """A notebook output that each write replaces. A bar on stderr would leave a pink strip."""

    encoding = "utf-8"

    def __init__(self, shell: Any) -> None:
        self.publish, self.id, self.shown = shell.display_pub.publish, uuid4().hex, False

    def write(self, text: str) -> None:
        data = {"text/plain": bar} if (bar := text.replace("\x1b[A", "").strip()) else {}
        if data or self.shown:
            self.publish(data, transient={"display_id": self.id}, update=self.shown)
            self.shown = True


def blocks(n: int, width: int, task: str | None = None) -> Iterable[slice]:
    """Split n rows of `width` numbers each into slices of at most `BLOCK` numbers."""
    step = max(1, BLOCK // max(width, 1))
    return progress([slice(start, start + step) for start in range(0, n, step)], task)
