"""Find a property that all failing inputs have, and that no passing input has."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from gradekit.sheets.diagnosis.forms import ENOUGH, Pair, flat, is_number, is_small, kind_of
from gradekit.sheets.plain_values import NotData, plain, unlabelled

ODDS = 25  # a property must be this unlikely to select exactly the failing inputs by chance
Property = tuple[str, bool]  # its description, and whether an input has it


def shared_property(failing: Sequence[Pair], passing: Sequence[Pair]) -> str:
    pairs, count = [*failing, *passing], len(failing)
    if count < 2 or 3 * len(passing) < count:  # if nearly all inputs fail, it is no special case
        return ""
    inputs = [_as_data(pair.inputs) for pair in pairs]
    sizes = [len(flat([*one.values()])) for one in inputs]
    # If only the large inputs fail, their content proves nothing: they contain a bit of everything.
    only_large_fail = min(sizes[:count]) > max(sizes[count:])
    holders = defaultdict[str, set[int]](set)
    for k, (pair, data) in enumerate(zip(pairs, inputs, strict=True)):
        properties = [*_of_answer(pair.want), *_of_size(data)]
        if not only_large_fail:
            properties += _of_content(data)
        for words in (words for words, holds in properties if holds):
            holders[words].add(k)
    found = [words for words, cases in holders.items() if cases == {*range(count)}]
    equally_common = {frozenset(cases) for cases in holders.values() if len(cases) == count}
    if not found or math.comb(len(pairs), count) < ODDS * len(equally_common):
        return ""
    return f"Your function fails only on the inputs where {found[0]}."


def shared_group(failing: Sequence[str], passing: Sequence[str]) -> str:
    """Name the group of cases that contains all failures, if most of that group fails."""
    group = failing[0]
    most = len(failing) > max(passing.count(group), ENOUGH - 1)
    if most and {*failing} == {group} and {*passing} - {group}:
        return f"All the inputs that fail belong to the group “{group}”. Check that case."
    return ""


def _as_data(inputs: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, value in inputs.items():
        with suppress(NotData, TypeError):
            if is_small(data := unlabelled(plain(value))):
                found[f"`{name}`"] = data
    return found


def _of_answer(want: Any) -> Iterator[Property]:
    yield "the expected result is `None`", want is None
    yield "the expected result is NaN", is_number(want) and math.isnan(want)
    yield "the expected result is empty", want in ([], {}, "")
    yield "the expected result is −1", want == -1
    yield "the expected result is 0", want == 0
    yield "the expected result is negative", is_number(want) and want < 0 and want != -1


def _of_size(inputs: dict[str, Any]) -> Iterator[Property]:
    for name, value in inputs.items():
        if is_number(value):
            yield f"{name} is NaN", math.isnan(value)
            yield f"{name} is 0", value == 0
            yield f"{name} is negative", value < 0
        elif isinstance(value, list):
            item = "row" if kind_of(value) == "a table" else "entry"
            yield f"{name} is empty", not value
            yield f"{name} has only one {item}", len(value) == 1
            yield f"{name} has more than one {item}", len(value) > 1
            yield f"{name} has more than one column", item == "row" and len(value[0]) > 1


def _of_content(inputs: dict[str, Any]) -> Iterator[Property]:
    for name, value in inputs.items():
        if not isinstance(value, list):
            continue
        is_table, numbers = kind_of(value) == "a table", [*filter(is_number, flat(value))]
        yield f"{name} contains `None`", None in flat(value)
        yield f"{name} contains NaN", any(map(math.isnan, numbers))
        yield f"{name} has a row of zeros", is_table and not all(map(any, value))
        yield f"{name} contains a 0", 0 in numbers
        yield f"{name} contains a negative number", any(x < 0 for x in numbers)
        has_repeats = len({*map(repr, value)}) < len(value)
        yield f"{name} has a repeated {'row' if is_table else 'entry'}", has_repeats
        yield f"{name} is not sorted", numbers == value and numbers != sorted(numbers)
        for other in (other for other in inputs if is_number(inputs[other])):
            yield f"{other} equals a number in {name}", inputs[other] in numbers
