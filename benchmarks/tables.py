"""`read_table` against `pandas.read_csv`, on generated files."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import compare
from lecturekit.datasets import read_table


def main() -> None:
    numbers = pd.DataFrame(np.random.default_rng(0).normal(0, 100, (50_000, 10))).add_prefix("x")
    tables = {"numbers of 17 digits": numbers, "numbers of 2 decimals": numbers.round(2)}
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables.items():
            table.to_csv(path, index=False)
            work = f"`read_table`, 50,000 × 10 {name}, against `pandas.read_csv`"
            compare(work, partial(read_table, path), partial(pd.read_csv, path), 10)
            pd.testing.assert_frame_equal(read_table(path), table, check_exact=True)


if __name__ == "__main__":
    main()
