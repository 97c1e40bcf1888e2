"""Describe how the student's results differ from the expected results, for every input.

Each rule returns the rest of a sentence that starts with "Your result", or an empty string.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gradekit.sheets.diagnosis.arithmetic import calculation
from gradekit.sheets.diagnosis.arrangement import rearrangement, wrong_length
from gradekit.sheets.diagnosis.forms import (
    ENOUGH,
    ORDINALS,
    Pair,
    briefly,
    children,
    entries,
    flat,
    is_tree,
    places,
    wrong_pairs,
)
from gradekit.sheets.plain_values import NotData, plain, same

CAUSES = {
    "np.nan": "NaN can come from a NaN in the input, 0 / 0, 0 × log 0, or the mean of no values.",
    "np.inf": "Check for a division by 0, and for a starting value that never changes.",
}


def pattern(pairs: Sequence[Pair], tolerance: float, subject: str = "Your result") -> str:
    """Return the most exact description that is true of all the pairs, or an empty string."""
    pairs = [pair for pair in pairs if pair.want is not None or pair.got is not None]
    for rule in _unchanged_input, _constant, rearrangement, calculation, _positions:
        if words := rule(pairs, tolerance):
            return f"{subject} {words}"
    if any(is_tree(pair.want) for pair in pairs):
        return _in_trees(pairs, tolerance)
    if sentences := _in_parts(pairs, tolerance, subject):
        return sentences
    for rule in _one_wrong_value, wrong_length:
        if words := rule(pairs, tolerance):
            return f"{subject} {words}"
    return ""


def _unchanged_input(pairs: Sequence[Pair], tolerance: float) -> str:
    if len(wrong_pairs(pairs, tolerance)) < ENOUGH:
        return ""
    for name in pairs[0].inputs:
        with suppress(NotData, KeyError, TypeError):
            if all(same(plain(pair.inputs[name]), pair.got, tolerance) for pair in pairs):
                return f"is always the input `{name}`, without any change."
    return ""


def _positions(pairs: Sequence[Pair], tolerance: float) -> str:
    """Find entries of an input that are returned instead of their indices, or the reverse."""

    def picked(items: list[Any], at: Any) -> Any:
        if isinstance(at, list):
            return [picked(items, one) for one in at]
        return at if at is None or at == -1 else items[at]

    if len(wrong_pairs(pairs, tolerance)) < 2 * ENOUGH:
        return ""
    for name in pairs[0].inputs:
        ways = {
            f"contains entries of `{name}`, but the question asks for their indices.": 1,
            f"contains indices into `{name}`, but the question asks for the entries.": -1,
        }
        for words, order in ways.items():
            with suppress(NotData, LookupError, TypeError):
                sides = ((plain(p.inputs[name]), *(p.want, p.got)[::order]) for p in pairs)
                if all(same(picked(items, at), found, tolerance) for items, at, found in sides):
                    return words
    return ""


def _constant(pairs: Sequence[Pair], tolerance: float) -> str:
    if len(wrong_pairs(pairs, tolerance)) < ENOUGH:
        return ""
    values = [value for pair in pairs for value in flat(pair.got)]
    if all(same(pair.got, pairs[0].got, 0) for pair in pairs):
        verb, value = "is", briefly(pairs[0].got)
    elif values and all(same(one, values[0], 0) for one in values):
        verb, value = "contains only", briefly(values[0])
    else:
        return ""
    return f"{verb} `{value}` for every input. {CAUSES.get(value, '')}".strip()


def _in_parts(pairs: Sequence[Pair], tolerance: float, subject: str) -> str:
    """If every result has the same few parts, for example a pair, describe each part alone."""
    keys = places(pairs[0].want, pairs[0].got) or []
    if not 1 < len(keys) <= len(ORDINALS) or any(places(p.want, p.got) != keys for p in pairs):
        return ""
    found = {}
    for key in keys:
        part = [replace(pair, want=pair.want[key], got=pair.got[key]) for pair in pairs]
        if wrong_pairs(part, tolerance):
            name = f"{ORDINALS[key]} part" if isinstance(key, int) else f"entry `{key!r}`"
            found[name] = pattern(part, tolerance, f"The {name}")
    if len(found) > 2:
        return ""
    sentences = [*filter(None, found.values())]
    if len(found) < len(keys) and len(wrong_pairs(pairs, tolerance)) >= ENOUGH:
        sentences.insert(0, f"{subject} is wrong only in its {' and its '.join(found)}.")
    return " ".join(sentences)


def _one_wrong_value(pairs: Sequence[Pair], tolerance: float) -> str:
    """Find wrong entries that all have the same value, or the same expected value."""
    failing = wrong_pairs(pairs, tolerance)
    found = [two for pair in failing for two in entries(pair.want, pair.got)]
    wrong = [two for two in found if not same(*two, tolerance)]
    is_nested = any(isinstance(value, list | dict) and value for two in wrong for value in two)
    if len(failing) < ENOUGH or is_nested:
        return ""
    wants, gots = ({briefly(two[side]) for two in wrong} for side in (0, 1))
    want, got = min(wants), min(gots)
    if len(gots) == 1:
        where = f"where `{want}` is expected" if len(wants) == 1 else "wherever it is wrong"
        return f"has `{got}` {where}. {CAUSES.get(got, '')}".strip()
    return f"is wrong only where `{want}` is expected." if len(wants) == 1 else ""


def _in_trees(pairs: Sequence[Pair], tolerance: float) -> str:
    are_dicts = all(isinstance(side, dict) for pair in pairs for side in (pair.want, pair.got))
    if not are_dicts or len(wrong_pairs(pairs, tolerance)) < 2:
        return ""
    if all(same(_mirrored(pair.want), pair.got, tolerance) for pair in pairs):
        return "In your tree, the two children of every node are swapped."
    nodes = [node for pair in pairs for node in _nodes(pair)]
    faults = {fault for node in nodes for fault in _faults(node.want, node.got, tolerance)}
    if len(faults) != 1:
        return ""
    [(words, key)] = faults
    values = [Pair(node.want[key], node.got[key]) for node in nodes if key and key in node.want]
    more = pattern(values, tolerance, "That entry") if values else ""
    return f"Your tree has only one kind of mistake: {words}. {more}".strip()


def _faults(want: Any, got: Any, tolerance: float) -> Iterator[tuple[str, str]]:
    """Yield each way in which one node is wrong, with the key of the wrong entry if it has one."""
    if children(got) and not children(want):
        yield "it has a split where a leaf is expected", ""
    elif children(want) and not children(got):
        yield "it has a leaf where a split is expected", ""
    else:
        node = "an inner node" if children(want) else "a leaf"
        for verb, keys in ("is missing", want.keys() - got), ("should not have", got.keys() - want):
            if keys:
                listed = ", ".join(f"`{key!r:.40}`" for key in sorted(keys)[:5])
                yield f"{node} {verb} {listed}", ""
    for key in want.keys() & got.keys() - (children(want).keys() & children(got).keys()):
        if not same(want[key], got[key], tolerance):
            yield f"the entry `{key!r}` is wrong", key


def _nodes(pair: Pair) -> Iterator[Pair]:
    """Yield the pairs of nodes that are at the same place in both trees."""
    yield pair
    for key, child in children(pair.want).items():
        if key in children(pair.got):
            yield from _nodes(Pair(child, pair.got[key]))


def _mirrored(node: dict[str, Any]) -> dict[str, Any]:
    below = children(node)
    return node | dict(zip(below, map(_mirrored, reversed(below.values())), strict=True))
