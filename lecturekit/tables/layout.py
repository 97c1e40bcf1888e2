"""Find the column names and the rows among a file's titles, notes and totals."""

import re
import warnings
from collections import Counter
from itertools import islice

from lecturekit.tables.lines import Cell, Lines
from lecturekit.tables.values import MISSING, is_number

TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt):?", re.IGNORECASE)


def find_table(lines: Lines, header: int | None) -> tuple[list[str], Lines]:
    """The columns' names, and the rows with exactly one cell for each."""
    if not lines:
        raise ValueError("The file is empty.")
    header = _header_line(lines) if header is None else header
    if header != 0 and header not in lines:
        raise ValueError(f"header={header!r} is not the number of a line that holds anything.")
    names = lines.get(header, [""] * max(map(len, lines.values())))
    body = {n: cells for n, cells in lines.items() if n > header and cells != names}
    if _n_filled(names) > 1:
        _drop_footer(body, header)
    if not body:
        raise ValueError(f"There are no rows below the column names on line {header}.")
    _drop_units(body)
    for number, cells in body.items():
        if len(cells) > len(names):
            raise ValueError(
                f"Line {number} has {len(cells)} values, but line {header} names {len(names)} "
                "columns. Name every column, and put quotes around values that hold the separator."
            )
        cells += [""] * (len(names) - len(cells))
    used = [j for j, name in enumerate(names) if name != "" or _holds_anything(body, j)]
    labels = [str(names[j]) or f"column {place}" for place, j in enumerate(used, 1)]
    [(commonest, count)] = Counter(labels).most_common(1)
    if count > 1:
        raise ValueError(f"Line {header} names {count} columns {commonest!r}. Rename them.")
    return labels, {number: [cells[j] for j in used] for number, cells in body.items()}


def _header_line(lines: Lines) -> int:
    """The first line that fills the table's columns. The first column may go without a name."""
    start = dict(islice(lines.items(), 200))
    rows = [cells for cells in start.values() if _n_filled(cells) > 1] or list(start.values())
    counts = Counter(j for cells in rows for j in _filled(cells))
    usual = sorted(j for j, count in counts.items() if count > len(rows) / 2)
    needed = set(usual[1:] or usual)
    first = next((n for n, cells in start.items() if needed <= _filled(cells)), min(start))
    below = [cells for n, cells in start.items() if n > first]
    if not _looks_like_data(start[first], below):
        return first
    above = [n for n in start if n < first and _n_filled(start[n]) > len(usual) / 2]
    if above and not _looks_like_data(start[above[0]], below):
        return above[0]
    raise ValueError(
        f"Line {first} holds numbers where column names were expected. "
        f"Give header={first} if they are names, or header=0 if the file has none."
    )


def _looks_like_data(cells: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether this line has a number wherever it stands above numbers, and does so somewhere."""
    numeric = _above_numbers(cells, below)
    return bool(numeric) and all(map(is_number, numeric))


def _above_numbers(cells: list[Cell], below: list[list[Cell]]) -> list[Cell]:
    columns = {j: [r[j] for r in below if len(r) > j and r[j] != ""] for j in _filled(cells)}
    return [cells[j] for j, c in columns.items() if sum(map(is_number, c)) > len(c) / 2]


def _drop_units(body: Lines) -> None:
    """Remove a first row that has words above the columns of numbers, and nothing else."""
    first, *below = islice(body.values(), 200)
    words = ["" if cell in MISSING else cell for cell in first]
    units = _above_numbers(words, below)
    if len(units) == _n_filled(first) > 1 and not any(map(is_number, units)):
        warnings.warn(f"Line {min(body)} holds units, and is left out.", stacklevel=4)
        del body[min(body)]


def _drop_footer(body: Lines, header: int) -> None:
    """Remove notes from the end, which are set apart or marked, and then a row of totals."""
    numbers = [header, *body]
    end = max((i for i, n in enumerate(numbers) if len(body.get(n, "")) > 1), default=0)
    for i in range(end + 1, len(numbers)):
        text, apart = str(body[numbers[i]][0]), numbers[i] > numbers[i - 1] + 1
        if not is_number(text) and (apart or re.match(r"[#*`]|\w+: ", text)):
            for number in numbers[i:]:
                del body[number]
            break
    labelled = [n for n, cells in body.items() if TOTAL.fullmatch(str(cells[min(_filled(cells))]))]
    if len(body) > 2 and labelled == [max(body)]:
        warnings.warn(f"Line {labelled[0]} holds totals, and is left out.", stacklevel=4)
        del body[labelled[0]]


def _filled(cells: list[Cell]) -> set[int]:
    return {j for j, cell in enumerate(cells) if cell != ""}


def _n_filled(cells: list[Cell]) -> int:
    return len(cells) - cells.count("")


def _holds_anything(body: Lines, j: int) -> bool:
    return any(cells[j] != "" for cells in body.values())
