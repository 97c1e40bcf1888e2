"""Run every benchmark, or the named ones: `python -m benchmarks trees dbscan`."""

import subprocess
import sys

PARTS = [
    "start_up",
    "first_figure",
    "trees",
    "dbscan",
    "explainers",
    "forests",
    "tables",
    "grading",
    "lectures",
    "audits",
]

if __name__ == "__main__":
    print("| Work | Ratio | Target | Measured |\n|---|---|---|---|", flush=True)
    for name in sys.argv[1:] or PARTS:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
