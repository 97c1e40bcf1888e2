"""What was written against a release keeps working. Never regenerate a release's description."""

import json
from pathlib import Path

import pytest

from tests.released.surface import commands, find, is_caught, parameters

RELEASES = [json.loads(path.read_bytes()) for path in Path(__file__).parent.glob("*.json")]


def each(part):
    return [pytest.param(k, v, id=k) for release in RELEASES for k, v in release[part].items()]


@pytest.mark.parametrize(("path", "released"), each("names"))
def test_a_public_name_takes_the_same_arguments(path, released):
    today = parameters(find(path))
    by_position = [p for p in released if "POSITIONAL" in p[1]]
    assert today[: len(by_position)] == by_position
    assert [p for p in released if p not in today] == []
    assert [p for p in today if p not in released and len(p) == 2] == [], "it needs a default"


@pytest.mark.parametrize(("command", "released"), each("commands"))
def test_a_command_takes_the_same_arguments_and_flags(command, released):
    today = commands()[command]
    assert {label: today.get(label) for label in released} == released
    assert not any(required for label, (*_, required) in today.items() if label not in released)


@pytest.mark.parametrize(("forbid", "caught"), each("forbid"))
def test_a_forbidden_path_still_catches_a_borrowed_answer(forbid, caught):
    assert [path for path in caught if not is_caught(path, forbid)] == []
    assert not is_caught("math:floor", forbid)
