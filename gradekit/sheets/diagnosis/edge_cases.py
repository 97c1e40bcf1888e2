"""What the failing inputs have in common, and the passing ones lack."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

from gradekit.sheets.diagnosis.arithmetic import DISTINCT
from gradekit.sheets.diagnosis.forms import (
    Pair,
    children,
    flat,
    is_number,
    is_small,
    is_tree,
    kind_of,
)
from gradekit.sheets.plain_values import NotData, plain, unlabelled

ODDS = 25  # against any trait's picking out just the failing inputs by chance
Trait = tuple[str, bool]


def shared_trait(failing: Sequence[Pair], passing: Sequence[Pair]) -> str:
    pairs, count = [*failing, *passing], len(failing)
    if count < 2 or 3 * len(passing) < count:  # what nearly all inputs have is no edge case
        return ""
    inputs = [_as_data(pair.inputs) for pair in pairs]
    sizes = [len(flat([*one.values()])) for one in inputs]
    # Small inputs often pass by luck, and large ones hold a little of everything.
    by_size = min(sizes[:count]) > max(sizes[count:])
    holders = defaultdict[str, set[int]](set)
    for k, (pair, data) in enumerate(zip(pairs, inputs, strict=True)):
        traits = [*_of_answer(pair.want), *_of_form(data), *(() if by_size else _of_content(data))]
        for words in (words for words, holds in traits if holds):
            holders[words].add(k)
    found = [words for words, cases in holders.items() if cases == {*range(count)}]
    rivals = {frozenset(cases) for cases in holders.values() if len(cases) == count}
    if not found or math.comb(len(pairs), count) < ODDS * len(rivals):
        return ""
    return f"It fails on just those inputs where {', and where '.join(found[:2])}."


def shared_group(failing: Sequence[str], passing: Sequence[str]) -> str:
    """Of the groups to which the cases belong. Most of that group must fail."""
    group = failing[0]
    most = len(failing) > max(passing.count(group), DISTINCT - 1)
    if most and {*failing} == {group} and {*passing} - {group}:
        return f"Every input that fails is of one kind, “{group}”. Check how you treat that case."
    return ""


def _as_data(inputs: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, value in inputs.items():
        with suppress(NotData, TypeError):
            if is_small(data := unlabelled(plain(value))):
                found[f"`{name}`"] = data
    return found


def _of_answer(want: Any) -> Iterator[Trait]:
    yield "the answer is `None`", want is None
    yield "the answer is NaN", is_number(want) and math.isnan(want)
    yield "the answer is empty", want in ([], {}, "")
    yield "the answer is −1", want == -1
    yield "the answer is 0", want == 0
    yield "the answer is negative", is_number(want) and want < 0 and want != -1


def _of_form(inputs: dict[str, Any]) -> Iterator[Trait]:
    """Of an argument's size, or of one that is a single number."""
    for name, value in inputs.items():
        if is_number(value):
            yield f"{name} is NaN", math.isnan(value)
            yield f"{name} is 0", value == 0
            yield f"{name} is negative", value < 0
            yield f"{name} is 1", value == 1
            yield f"{name} is not 1", value != 1
        elif isinstance(value, dict) and is_tree(value):
            yield f"{name} is more than a leaf", True
            yield f"{name} has more than one split", any(map(children, children(value).values()))
        elif isinstance(value, list | str | dict):
            item = _item(value)
            yield f"{name} is empty", not value
            yield f"{name} has only one {item}", len(value) == 1
            yield f"{name} has more than one {item}", len(value) > 1
            yield f"{name} has an even length", len(value) % 2 == 0
            yield f"{name} has an odd length", len(value) % 2 == 1
            yield f"{name} has more than two entries", len(value) > 2 and item == "entry"
            yield f"{name} has only one column", item == "row" and len(value[0]) == 1
            yield f"{name} has more than one column", item == "row" and len(value[0]) > 1
    for a, b in combinations(inputs, 2):
        if isinstance(inputs[a], list) and isinstance(inputs[b], list):
            yield f"{a} and {b} differ in length", len(inputs[a]) != len(inputs[b])


def _of_content(inputs: dict[str, Any]) -> Iterator[Trait]:
    lists = {name: value for name, value in inputs.items() if isinstance(value, list)}
    numbers = {name: [*filter(is_number, flat(value))] for name, value in lists.items()}
    for name, value in lists.items():
        item, different, held = _item(value), len({*map(repr, value)}), numbers[name]
        yield f"{name} holds `None`", None in flat(value)
        yield f"{name} holds NaN", any(map(math.isnan, held))
        yield f"{name} has a row of zeros", item == "row" and not all(map(any, value))
        yield f"{name} holds a 0", 0 in held
        yield f"{name} holds a negative number", any(x < 0 for x in held)
        yield f"{name} holds only negative numbers", max(held, default=0) < 0
        yield f"{name} has the same {item} throughout", different == 1 < len(value)
        yield f"{name} has a repeated {item}", different < len(value)
        yield f"{name} is not in rising order", held == value and held != sorted(held)
        for other in (other for other in inputs if is_number(inputs[other])):
            yield f"{other} equals a number in {name}", inputs[other] in held
    for a, b in combinations(lists, 2):
        yield f"{a} and {b} have a number in common", bool({*numbers[a]} & {*numbers[b]})


def _item(value: Any) -> str:
    return "row" if kind_of(value) == "a table" else "entry"
