"""Time each lecture from top to bottom in a new kernel, against the limit of 30 seconds.

`python -m benchmarks.lectures 03 07` times only those lectures.
"""

import sys
import time
from pathlib import Path

from benchmarks.measure import report
from gradekit import notebooks

LECTURES = Path(__file__).parents[1] / "notebooks"
LIMIT_SECONDS = 30


def main(numbers: list[str]) -> None:
    lectures = {path.stem[:2]: path for path in sorted(LECTURES.glob("*.ipynb"))}
    if unknown := [number for number in numbers if number not in lectures]:
        sys.exit(f"There is no lecture {unknown[0]}. The lectures are {', '.join(lectures)}.")
    for number in numbers or lectures:
        notebook = notebooks.read(lectures[number])
        start = time.perf_counter()
        notebooks.execute(notebook, LECTURES)
        seconds = time.perf_counter() - start
        detail = f"{seconds:.1f} s against {LIMIT_SECONDS} s"
        report(f"Run lecture {number}, against its limit", seconds / LIMIT_SECONDS, 1, detail)


if __name__ == "__main__":
    main(sys.argv[1:])
