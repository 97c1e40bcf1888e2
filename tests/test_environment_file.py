"""The files that name dependencies and Python versions agree with pyproject.toml."""

import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
CONDA_NAMES = {"matplotlib": "matplotlib-base"}  # conda's `matplotlib` would add Qt
NOT_ON_CONDA_FORGE = {"scikit-lego"}


def ranges(lines):
    return {one.name: one.specifier for one in map(Requirement, lines)}


def test_conda_gets_every_dependency_and_voila_in_the_same_range():
    environment = yaml.safe_load((ROOT / "environment.yml").read_bytes())
    python, *packages, pip, from_pip = environment["dependencies"]
    wanted = ranges(PROJECT["dependencies"])
    wanted["voila"] = ranges(PROJECT["optional-dependencies"]["teach"])["voila"]
    assert ranges(packages) == {
        CONDA_NAMES.get(name, name): one
        for name, one in wanted.items()
        if name not in NOT_ON_CONDA_FORGE
    }
    assert python.removeprefix("python=") in SpecifierSet(PROJECT["requires-python"])
    assert (pip, from_pip) == ("pip", {"pip": ["-e .[test]"]})


def test_the_oldest_python_that_is_tested_is_the_oldest_that_is_allowed():
    oldest = PROJECT["requires-python"].removeprefix(">=")
    assert f"OLDEST_PYTHON := {oldest}\n" in (ROOT / "Makefile").read_text("utf-8")
