"""`lecturekit --help` against importing scikit-learn, each in a new interpreter."""

import subprocess
import sys
import time

from benchmarks.measure import report


def main() -> None:
    command = "import lecturekit.cli as c; c.main(['--help'])"
    pairs = [(_seconds(command), _seconds("import sklearn")) for _ in range(5)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    detail = f"{ours:.2f} s against {theirs:.2f} s"
    report("`lecturekit --help` against `import sklearn`", ours / theirs, 0.25, detail)


def _seconds(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
