"""Find the column names and the rows among a file's titles, notes and totals."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count, filterfalse, islice, pairwise, takewhile

from lecturekit.tables.lines import Cell, Lines
from lecturekit.tables.values import decimal_marks, is_gap, is_number, to_number

MARKED = re.compile(r"[#*`]|\w+: ")
TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt):?", re.IGNORECASE)


def find_table(lines: Lines, header: int | None) -> tuple[dict[str, Sequence[Cell]], list[int]]:
    """Return each column's cells by its name, and the rows' line numbers."""
    if not lines:
        raise ValueError("The file is empty.")
    header = _header_line(lines) if header is None else header
    if header != 0 and header not in lines:
        raise ValueError(f"header={header!r} is not the number of a line that holds anything.")
    names = lines.get(header) or [""] * max(map(len, lines.values()))
    body = {n: cells for n, cells in lines.items() if n > header and cells != names}
    if _n_filled(names) > 1:
        _drop_notes(body, header)
        _drop_totals(body)
    elif not all(is_number(cells[-1]) or is_gap(cells[-1]) for cells in body.values()):
        # In a single column of text, a value may equal the column's name.
        body = {n: cells for n, cells in lines.items() if n > header}
    if not body:
        raise ValueError(f"There are no rows below the column names on line {header}.")
    _drop_units(body)
    return _columns(names, body, header), [*body]


def _columns(names: list[Cell], body: Lines, header: int) -> dict[str, Sequence[Cell]]:
    """Return each column's cells under a unique name. Short rows are padded with empty cells."""
    for number, cells in body.items():
        if len(cells) > len(names):
            raise ValueError(
                f"Line {number} has {len(cells)} values, but line {header} names {len(names)} "
                "columns. Name every column, and put quotes around values that hold the separator. "
                "If the names are on another line, give its number as header=."
            )
        if len(cells) < len(names):
            cells += [""] * (len(names) - len(cells))
    columns, every = dict[str, Sequence[Cell]](), [*chain.from_iterable(body.values())]
    for j, name in enumerate(names):
        cells = every[j :: len(names)]
        if name != "" or _n_filled(cells):
            label = str(name) or f"column {len(columns) + 1}"
            spares = (f"{label}.{k}" for k in count(1) if f"{label}.{k}" not in names)
            columns[next(one for one in chain([label], spares) if one not in columns)] = cells
    return columns


def _header_line(lines: Lines) -> int:
    """Find the column names: on the first line that fills the columns, or on one above it."""
    start = dict(islice(lines.items(), 200))
    rows = [cells for cells in start.values() if _n_filled(cells) > 1] or list(start.values())
    counts = Counter(j for cells in rows for j in _filled(cells))
    usual = sorted(j for j, times in counts.items() if times > len(rows) / 2)
    needed = set(usual[1:] or usual)
    first = next((n for n, cells in start.items() if needed <= _filled(cells)), min(start))
    below = [cells for n, cells in start.items() if n > first]
    above = [n for n in start if n < first and _could_be_names(start[n], start[first])]
    is_data = _looks_like_data(start[first], below)
    if not is_data and (not above or _above_numbers(start[first], below)):
        return first
    if above and not _looks_like_data(start[above[0]], below):
        return above[0]  # some columns have no name, so the first full line is already a row
    raise ValueError(
        f"Line {first} holds numbers or values where column names were expected. "
        f"Give header={first} if they are names, or header=0 if the file has none."
    )


def _could_be_names(cells: list[Cell], row: list[Cell]) -> bool:
    """Return whether a line with empty cells could name the columns of `row`, and is no title."""
    return _n_filled(cells) > _n_filled(row) / 2 or (
        _n_filled(cells) > 1 and len(cells) == len(row)
    )


def _looks_like_data(cells: list[Cell], below: list[list[Cell]]) -> bool:
    """Return whether a line is a row of data, and so cannot be the column names.

    It is if it has numbers above all the columns of numbers, or if most of its cells are numbers or
    words that recur below.
    """
    below = [row for row in below if row != cells]
    fit = [is_number(cell) or is_gap(cell) for cell in _above_numbers(cells, below)]
    words = [j for j in _filled(cells) if not is_number(cells[j])]
    recur = sum(any(row[j : j + 1] == [cells[j]] for row in below) for j in words)
    return bool(fit and all(fit)) or (recur > 0 and recur + sum(fit) > _n_filled(cells) / 2)


def _above_numbers(cells: list[Cell], below: list[list[Cell]]) -> list[Cell]:
    columns = {j: [row[j] for row in below if j < len(row)] for j in _filled(cells)}
    known = {j: [*filterfalse(is_gap, column)] for j, column in columns.items()}
    return [cells[j] for j, c in known.items() if sum(map(is_number, c)) > len(c) / 2]


def _drop_units(body: Lines) -> None:
    """Remove a first row that has words above the columns of numbers, and nothing else."""
    first, *below = islice(body.values(), 200)
    words = ["" if is_gap(cell) else cell for cell in first]
    units = _above_numbers(words, below)
    if len(units) == _n_filled(first) > 1 and not any(map(is_number, units)):
        warnings.warn(f"Line {min(body)} holds units, and is left out.", stacklevel=4)
        del body[min(body)]
    elif set(first) - {""} == {"-"}:
        warnings.warn(f"Line {min(body)} has only dashes, and is kept as gaps.", stacklevel=4)


def _drop_notes(body: Lines, header: int) -> None:
    """Remove footnotes: last lines of one cell that follow an empty line or start with a mark."""
    last = [*takewhile(lambda n: len(body[n]) == 1, reversed(body))][::-1]
    above = max(body.keys() - last, default=header) if last else header
    values = [str(cells[0]) for n, cells in islice(body.items(), 200) if n <= above]
    for before, number in pairwise([above, *last]):
        text = str(body[number][0])
        is_marked = MARKED.match(text) and not any(map(MARKED.match, values))
        if is_number(text) or not (is_marked or number > before + 1):
            continue
        is_longer = all(is_number(v) or len(v.split()) < len(text.split()) for v in values)
        if is_marked or is_longer:
            for note in last[last.index(number) :]:
                del body[note]
            return
        warnings.warn(f"Line {number} may be a note, and is kept as a row.", stacklevel=4)


def _drop_totals(body: Lines) -> None:
    """Remove a last row that is labelled as a total, but only if it adds up the other rows."""
    *rows, last = [*body.values()] or [[""]]
    if len(rows) < 2 or not TOTAL.fullmatch(label := str(last[min(_filled(last))])):
        return
    numbers = [j for j in _filled(last) if is_number(last[j])]
    sums = sum(_adds_up([row[j] for row in rows if j < len(row)], last[j]) for j in numbers)
    could_be_a_name = label.lower() == "sum"
    if sums > len(numbers) / 2 or (sums * 2 == len(numbers) and not could_be_a_name):
        warnings.warn(f"Line {max(body)} holds totals, and is left out.", stacklevel=4)
        del body[max(body)]
    elif sums or not could_be_a_name:
        warnings.warn(f"Line {max(body)} does not total the others, and is kept.", stacklevel=4)


def _adds_up(column: list[Cell], total: Cell) -> bool:
    """Return whether `total` is the sum of `column`, allowing for the rounding of each number."""
    for mark in decimal_marks([*column, total]):
        numbers = [to_number(cell, mark) for cell in [*column, total] if not is_gap(cell)]
        step = next((10**-k for k in range(9) if all(round(n, k) == n for n in numbers)), 1e-9)
        if abs(sum(numbers[:-1]) - numbers[-1]) <= step * len(numbers) ** 0.5 * (step < 1):
            return True
    return False


def _filled(cells: list[Cell]) -> set[int]:
    return {j for j, cell in enumerate(cells) if cell != ""}


def _n_filled(cells: list[Cell]) -> int:
    return len(cells) - cells.count("")
