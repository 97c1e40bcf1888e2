"""How the student's results differ from the expected ones, in a way that holds for every input."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gradekit.sheets.diagnosis.arithmetic import CUTS, DISTINCT, calculation, tendency
from gradekit.sheets.diagnosis.arrangement import ORDINALS, length, rearrangement, relabelling
from gradekit.sheets.diagnosis.forms import (
    Pair,
    briefly,
    children,
    entries,
    flat,
    is_number,
    is_tree,
    kind_of,
    places,
)
from gradekit.sheets.plain_values import NotData, plain, same

NAN = "A NaN spreads from an input, or arises from 0 / 0, 0 × log 0 or the mean of nothing."
CAUSES = {"np.nan": NAN, "np.inf": "Is something divided by 0, or is a starting value kept?"}
DEEPER, SHORTER = "goes on where a leaf is expected", "has a leaf where it should go on"


def pattern(pairs: Sequence[Pair], tolerance: float, subject: str = "Your result") -> str:
    """The most exact thing that can be said of all the pairs."""
    pairs = [pair for pair in pairs if pair.want is not None or pair.got is not None]
    for rule in _an_input, _constant, rearrangement, calculation, _positions:
        if said := rule(pairs, tolerance):
            return f"{subject} {said}"
    if any(is_tree(pair.want) for pair in pairs):
        return _in_trees(pairs, tolerance)
    if said := _in_parts(pairs, tolerance, subject):
        return said
    for rule in _certain_values, _certain_place, _uniform, relabelling, length:
        if said := rule(pairs, tolerance):
            return f"{subject} {said}"
    return ""


def _wrong(pairs: Sequence[Pair], tolerance: float) -> list[Pair]:
    return [pair for pair in pairs if not same(pair.want, pair.got, tolerance)]


def _an_input(pairs: Sequence[Pair], tolerance: float) -> str:
    for name in pairs[0].inputs if len(_wrong(pairs, tolerance)) >= DISTINCT else ():
        with suppress(NotData, KeyError, TypeError):
            if all(same(plain(pair.inputs[name]), pair.got, tolerance) for pair in pairs):
                return f"is always just `{name}`, as it came in. Do you return what you worked out?"
    return ""


def _positions(pairs: Sequence[Pair], tolerance: float) -> str:
    """Entries of an input stand for their positions, or the other way round."""

    def picked(items: list[Any], at: Any) -> Any:
        if isinstance(at, list):
            return [picked(items, one) for one in at]
        return at if at is None or at == -1 else items[at]

    for name in pairs[0].inputs if len(_wrong(pairs, tolerance)) >= 2 * DISTINCT else ():
        ways = {
            f"holds entries of `{name}`, where their positions are expected.": 1,
            f"holds positions in `{name}`, where the entries at those positions are expected.": -1,
        }
        for words, order in ways.items():
            with suppress(NotData, LookupError, TypeError):
                sides = ((plain(p.inputs[name]), *(p.want, p.got)[::order]) for p in pairs)
                if all(same(picked(items, at), found, tolerance) for items, at, found in sides):
                    return words
    return ""


def _constant(pairs: Sequence[Pair], tolerance: float) -> str:
    first = pairs[0].got
    if len(_wrong(pairs, tolerance)) < DISTINCT:
        return ""
    if all(same(pair.got, first, 0) for pair in pairs):
        said = f"is `{briefly(first)}` whatever the input."
    elif (all_of := [x for pair in pairs for x in flat(pair.got)]) and all(
        same(x, all_of[0], 0) for x in all_of
    ):
        said = f"holds nothing but `{briefly(first := all_of[0])}`, whatever the input."
    else:
        return ""
    wanted = [x for pair in pairs for x in flat(pair.want)]
    if first in (0, 1) and all(is_number(x) and abs(x - first) < 1 for x in wanted):
        return f"{said} Is a starting value never changed, or is a fraction lost? {CUTS}"
    return f"{said} {CAUSES.get(briefly(first), '')}".strip()


def _in_parts(pairs: Sequence[Pair], tolerance: float, subject: str) -> str:
    """Where every result has the same few parts, such as a pair, each is looked at alone."""
    keys = places(pairs[0].want, pairs[0].got) or []
    if not 1 < len(keys) <= len(ORDINALS) or any(places(p.want, p.got) != keys for p in pairs):
        return ""
    said = {}
    for key in keys:
        part = [replace(pair, want=pair.want[key], got=pair.got[key]) for pair in pairs]
        if wrong := _wrong(part, tolerance):
            name = f"{ORDINALS[key]} part" if isinstance(key, int) else f"entry `{key!r}`"
            said[name] = pattern(part, tolerance, f"The {name}")
            if not said[name] and all(kind_of(p.want) != kind_of(p.got) for p in wrong):
                want, got = kind_of(wrong[0].want), kind_of(wrong[0].got)
                said[name] = f"The {name} should be {want}, and yours is {got}."
    if len(said) > 2:
        return ""
    if len(said) == len(keys) or len(_wrong(pairs, tolerance)) < DISTINCT:
        return " ".join(filter(None, said.values()))
    only = f"{subject} is only ever wrong in its {' and its '.join(said)}."
    return " ".join([only, *filter(None, said.values())])


def _certain_values(pairs: Sequence[Pair], tolerance: float) -> str:
    """The wrong entries all have one expected value, or one value of the student's."""
    failing = _wrong(pairs, tolerance)
    found = [two for pair in failing for two in entries(pair.want, pair.got)]
    wrong = [two for two in found if not same(*two, tolerance)]
    if len(failing) < DISTINCT or any(
        isinstance(x, list | dict) and x for two in wrong for x in two
    ):
        return ""
    wants, gots = ({briefly(two[side]) for two in wrong} for side in (0, 1))
    want, got = min(wants), min(gots)
    if len(wants) == len(gots) == 1:
        said = f"is wrong in one way only: it has `{got}` where `{want}` is expected."
        return f"{said} {CAUSES.get(got, '')}".strip()
    if len(gots) == 1:
        return f"has `{got}` wherever it is wrong. {CAUSES.get(got, '')}".strip()
    return f"is only ever wrong where `{want}` is expected." * (len(wants) == 1)


def _uniform(pairs: Sequence[Pair], tolerance: float) -> str:
    def varies(value: Any) -> bool:
        return isinstance(value, list) and not all(same(x, value[0], 0) for x in value)

    lists = [pair for pair in pairs if places(pair.want, pair.got) is not None]
    uniform = len(lists) == len(pairs) and not any(varies(pair.got) for pair in pairs)
    if uniform and sum(varies(pair.want) for pair in pairs) >= DISTINCT:
        return "always repeats one entry throughout. Does each step use its own input?"
    return ""


def _certain_place(pairs: Sequence[Pair], tolerance: float) -> str:
    failing = _wrong(pairs, tolerance)
    lists = [p for p in failing if isinstance(p.want, list) and places(p.want, p.got)]
    if len(lists) == len(failing) and sum(len(p.want) > 2 for p in lists) >= DISTINCT:
        for name, rest in ("first", slice(1, None)), ("last", slice(-1)):
            if all(same(p.want[rest], p.got[rest], tolerance) for p in lists):
                return f"is only ever wrong in its {name} entry."
    return ""


def _in_trees(pairs: Sequence[Pair], tolerance: float) -> str:
    if not all(isinstance(side, dict) for pair in pairs for side in (pair.want, pair.got)):
        return ""
    if len(wrong := _wrong(pairs, tolerance)) < 2:
        return ""
    if all(same(_mirrored(pair.want), pair.got, tolerance) for pair in pairs):
        return "Your tree is always the mirror image of the expected one: the children are swapped."
    faults = {one for p in wrong for one in _faults(p.want, p.got, tolerance, everywhere=True)}
    only = f"Your tree is wrong in one way only: it {min(faults)}."
    nodes = [node for pair in pairs for node in _nodes(pair)]
    if len(faults) == 1 and faults <= {DEEPER, SHORTER}:
        kept = DEEPER in faults and _kept_branches(pairs, tolerance)
        return f"{only} {kept or 'Check when a node is a leaf.'}"
    if len(faults) == 1:
        for key in dict.fromkeys(key for node in nodes for key in node.want):
            if faults == {f"has a wrong `{key!r}`"}:
                values = [Pair(n.want[key], n.got[key]) for n in nodes if key in n.want]
                return f"{only} {pattern(values, tolerance, 'That entry')}".strip()
        return only
    first = [{*_faults(p.want, p.got, tolerance, everywhere=False)} for p in wrong]
    if len(wrong) >= DISTINCT and (shared := set.intersection(*first)):
        return (
            f"Read from the root, each wrong tree is right until it {' and '.join(sorted(shared))}."
        )
    return ""


def _faults(want: Any, got: Any, tolerance: float, everywhere: bool) -> Iterator[str]:
    """How the nodes differ. Unless `everywhere`, nothing below a wrong node is looked at."""
    ours, theirs = children(want), children(got)
    own = [DEEPER if theirs else SHORTER] if bool(ours) != bool(theirs) else []
    if not own:
        lacks, extra = (
            ", ".join(f"`{key!r:.40}`" for key in sorted(a.keys() - b.keys())[:5])
            for a, b in ((want, got), (got, want))
        )
        where = "an inner node" if ours else "a leaf"
        own += [f"lacks {lacks} in {where}"] * bool(lacks)
        own += [f"has {extra} in {where}, where that does not belong"] * bool(extra)
    below = ours.keys() & theirs.keys()
    for key in want.keys() & got.keys() - below:
        if not same(want[key], got[key], tolerance):
            own.append(f"has a wrong `{key!r}`")
    yield from own
    for key in below if everywhere or not own else ():
        yield from _faults(want[key], got[key], tolerance, everywhere)


def _nodes(pair: Pair) -> Iterator[Pair]:
    yield pair
    for key, child in children(pair.want).items():
        if key in children(pair.got):
            yield from _nodes(Pair(child, pair.got[key]))


def _mirrored(node: dict[str, Any]) -> dict[str, Any]:
    below = children(node)
    return node | dict(zip(below, map(_mirrored, reversed(below.values())), strict=True))


def _kept_branches(pairs: Sequence[Pair], tolerance: float) -> str:
    for name in (name for name, value in pairs[0].inputs.items() if isinstance(value, dict)):
        with suppress(NotData, KeyError, TypeError):
            kept = [(children(p.got), children(plain(p.inputs[name]))) for p in pairs]
            if all(same(got, given, tolerance) for got, given in kept if got):
                return (
                    f"Below its root it is always `{name}` as it came in. If you call your "
                    "function on the children, do you keep what those calls return?"
                )
    return ""


def hunch(pairs: Sequence[Pair], tolerance: float) -> str:
    """Less than a pattern, but still true of all the pairs."""
    return (said := tendency(pairs, tolerance)) and f"Your result {said}"
