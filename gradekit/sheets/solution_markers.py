"""Take what students may not see out of a cell: the regions between nbgrader's markers."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from gradekit.errors import SheetError

MARKER = re.compile(
    r"(\s*)(?:#|<!--|==)[\s#=]*(BEGIN|END)[ _-]*(SOLUTION|HIDDEN[ _-]*TESTS?|MARK[ _-]*SCHEME)\b",
    re.IGNORECASE,
)
# What `blanks` leaves in the place of a solution.
BLANK = re.compile(r"= \.\.\.(?!\S)|raise NotImplementedError|# Your code here")
Filler = Callable[[str, str], list[str]]  # from a solution's text and indent to the lines left


def regions(lines: Sequence[str]) -> Iterator[tuple[int, int, re.Match[str]]]:
    """Yield the line indices of each region's BEGIN and END markers, and the BEGIN's match."""
    opened: tuple[int, re.Match[str]] | None = None
    for index, marker in enumerate(map(MARKER.match, lines)):
        if not marker:
            continue
        line, kind = f"line {index + 1}", marker[3].upper()
        if marker[2].upper() == "BEGIN":
            if opened:
                raise SheetError(f"{line}: BEGIN {kind} inside an unclosed region")
            opened = index, marker
        elif not opened or opened[1][3].upper()[0] != kind[0]:
            raise SheetError(f"{line}: END {kind} with no BEGIN {kind} before it")
        else:
            yield opened[0], index, opened[1]
            opened = None
    if opened:
        kind = opened[1][3].upper()
        raise SheetError(f"line {opened[0] + 1}: BEGIN {kind} is never closed by END {kind}")


def is_hidden(lines: Sequence[str], number: int) -> bool:
    return any(start < number - 1 < end for start, end, _ in regions(lines))


def solutions_in(source: str) -> str:
    lines = source.splitlines()
    parts = (lines[a + 1 : b] for a, b, marker in regions(lines) if _is_solution(marker))
    return "\n\n".join(map("\n".join, parts)).strip()


def without_solutions(source: str, fill: Filler = lambda *_: []) -> str:
    """Return a cell's source as students get it.

    >>> print(without_solutions("### BEGIN SOLUTION\\nn = 4\\n### END SOLUTION", blanks(["n"])))
    n = ...
    """
    lines = source.splitlines()
    for start, end, marker in reversed([*regions(lines)]):
        hidden = "\n".join(lines[start + 1 : end])
        lines[start : end + 1] = fill(hidden, marker[1]) if _is_solution(marker) else []
    return "\n".join(lines).strip("\n")


def blanks(variables: Collection[str]) -> Filler:
    """Return the filler for code, which leaves `name = ...` for each of `variables` that is set."""

    def fill(solution: str, indent: str) -> list[str]:
        if indent:
            return [f"{indent}raise NotImplementedError  # replace this line with your code"]
        set_here = re.findall(r"^(?:def (\w+)|([\w, ]+)[:=])", solution, re.MULTILINE)
        targets = re.findall(r"\w+", " ".join(map("".join, set_here)))
        return [f"{name} = ..." for name in variables if name in targets] or ["# Your code here"]

    return fill


def _is_solution(marker: re.Match[str]) -> bool:
    return marker[3].upper() == "SOLUTION"
