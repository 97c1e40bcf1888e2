"""Take the regions between solution markers out of a cell."""

import re
from collections.abc import Collection

from lecturekit.errors import SheetError

MARKER = re.compile(r"(\s*)(?:#|<!--)[\s#]*(BEGIN|END)[ _-]*SOLUTION\b", re.IGNORECASE)


def without_solutions(source: str, is_code: bool, variables: Collection[str] = ()) -> str:
    """A cell as students get it. A region that sets one of `variables` leaves `name = ...`.

    >>> print(without_solutions("### BEGIN SOLUTION\\nn = 4\\n### END SOLUTION", True, ["n"]))
    n = ...
    """
    kept: list[str] = []
    region: list[str] | None = None
    for number, line in enumerate(source.splitlines(), 1):
        marker = MARKER.match(line)
        if not marker:
            (kept if region is None else region).append(line)
        elif marker[2].upper() == "BEGIN":
            if region is not None:
                raise SheetError(f"line {number}: BEGIN SOLUTION inside an unclosed region")
            region, indent, opened = [], marker[1], number
        elif region is None:
            raise SheetError(f"line {number}: END SOLUTION with no BEGIN SOLUTION before it")
        else:
            kept += _blank("\n".join(region), indent, variables) if is_code else []
            region = None
    if region is not None:
        raise SheetError(f"line {opened}: BEGIN SOLUTION is never closed by END SOLUTION")
    return "\n".join(kept).strip("\n")


def _blank(region: str, indent: str, variables: Collection[str]) -> list[str]:
    if indent:
        return [f"{indent}raise NotImplementedError  # replace this line with your code"]
    targets = re.findall(r"\w+", " ".join(re.findall(r"^([\w, ]+)[:=]", region, re.MULTILINE)))
    return [f"{name} = ..." for name in variables if name in targets] or ["# Your code here"]
