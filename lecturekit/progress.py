"""Long work: in blocks that take little memory, with a progress bar if it turns out to be slow."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

BLOCK = 2**18  # numbers held at a time: 2 MB
PATIENCE = 5.0  # seconds before a progress bar appears


def progress(steps: Sequence[T], task: str | None) -> Iterable[T]:
    """`steps`, with a progress bar if they are slow and the `task` has a name."""
    return tqdm(steps, task, delay=PATIENCE, leave=False) if task and len(steps) > 1 else steps


def blocks(n: int, width: int, task: str | None = None) -> Iterable[slice]:
    """Cut n rows of `width` numbers each into runs that fill one block."""
    step = max(1, BLOCK // max(width, 1))
    return progress([slice(start, start + step) for start in range(0, n, step)], task)
