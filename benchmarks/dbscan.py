"""DBSCAN's time against scikit-learn's, and its memory as the table and ε grow."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn import cluster
from sklearn.datasets import load_digits, make_blobs, make_moons

from benchmarks.measure import compare, report
from lecturekit.trust import DBSCAN

RADII = (0.001, 0.05, 10)  # from mostly noise to every point in every neighbourhood


def main() -> None:
    moons = _moons(100_000)
    blobs = make_blobs(30_000, 8, centers=5, random_state=0)[0]
    for name, X, eps, m, target in [
        ("100,000 moons", moons, 0.02, 5, 0.5),
        ("100,000 moons", moons, 0.05, 5, 0.5),
        ("30,000 × 8 blobs", blobs, 2, 16, 0.5),
        ("digits", load_digits().data, 22, 5, 1),
    ]:
        ours, peer = DBSCAN(eps, m), cluster.DBSCAN(eps, min_samples=m)
        compare(f"DBSCAN, {name}, ε {eps}", partial(ours.fit, X), partial(peer.fit, X), target)
        if not np.array_equal(ours.core_sample_indices_, peer.core_sample_indices_):
            raise AssertionError("The two disagree about the core points.")
    small, large = (max(_in_a_new_process(n, eps) for eps in RADII) for n in (250_000, 1_000_000))
    work = "DBSCAN's memory a point at its worst ε, 1,000,000 against 250,000 moons"
    report(work, large / small, 1.1, f"{large:.0f} bytes against {small:.0f} bytes")


def _moons(n: int) -> np.ndarray:
    return make_moons(n, noise=0.05, random_state=0)[0]


def _in_a_new_process(n: int, eps: float) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_bytes_a_point, n, eps).result()


def _bytes_a_point(n: int, eps: float) -> float:
    """How far making the table and fitting raise the process's peak memory, k-d trees included."""
    before = _peak()
    DBSCAN(eps, 5).fit(_moons(n))
    return (_peak() - before) / n


def _peak() -> int:
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    main()
