"""Time our code and a peer's in the same run, and print the ratio beside its target."""

import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def compare(
    work: str, ours: Callable[[], object], peer: Callable[[], object], target: float, runs: int = 3
) -> None:
    """Run both in turn on one thread, and report the best CPU time of each."""
    with threadpool_limits(1):
        pairs = [(_seconds(ours), _seconds(peer)) for _ in range(runs)]
    mine, theirs = map(min, zip(*pairs, strict=True))
    report(work, mine / theirs, target, f"{mine:.4g} s against {theirs:.4g} s")


def report(work: str, ratio: float, target: float, detail: str) -> None:
    """Print one row of the table in docs/benchmarks.md."""
    verdict = "" if ratio <= target else " (missed)"
    digits = 2 if ratio >= 0.01 else 3
    print(f"| {work} | {ratio:.{digits}f}×{verdict} | {target:g}× | {detail} |", flush=True)


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
