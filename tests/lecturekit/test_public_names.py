"""The names and signatures that the reference pages show are those of the code."""

import inspect
import pickle
import pkgutil
import re
from pathlib import Path

import pytest

import lecturekit
from lecturekit import datasets, plots, trees, trust, widgets
from lecturekit.trees import textbook
from lecturekit.trust import fooling

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {  # each page, and the modules whose names it shows without their module
    "trees.md": [trees, plots],
    "explanations.md": [lecturekit, trust],
    "importance.md": [lecturekit],
    "audit.md": [lecturekit],
    "detectors.md": [lecturekit, fooling, lecturekit.DBSCAN(), lecturekit.OODClassifier()],
    "tables.md": [datasets],
}


def shown_signatures():
    """Yield each `name(parameters)` in the pages' text. A call with values is no signature."""
    for page, modules in PAGES.items():
        for section in (DOCS / page).read_text(encoding="utf-8").split("\n## "):
            homes = [textbook] if section.startswith("The textbook version") else modules
            for name, parameters in re.findall(
                r"`(?:\w+\.)*(\w+)\(([a-zA-Z][^`()]*(?:\(\)[^`()]*)*)\)", section
            ):
                yield pytest.param(homes, name, parameters, id=f"{page}:{name}")


def described(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("homes, name, parameters", list(shown_signatures()))
def test_a_signature_in_the_docs_is_the_real_one(homes, name, parameters):
    shown = eval(f"lambda {parameters}: None", vars(trees.search).copy())
    real = [described(getattr(home, name)) for home in homes if hasattr(home, name)]
    assert described(shown) in real


@pytest.mark.parametrize("page", PAGES)
def test_the_dotted_names_in_the_docs_exist(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    for name in re.findall(r"`(lecturekit(?:\.\w+)+)", text):
        pkgutil.resolve_name(name)
    for path in re.findall(r"`(?:lecturekit/)?([\w/]+\.py)`", text):
        assert list(Path(lecturekit.__file__).parent.rglob(path)), path


@pytest.mark.parametrize("module", [lecturekit, datasets, trees, trust, plots, widgets])
def test_every_public_name_can_be_pickled(module):
    for name in module.__all__:
        assert pickle.loads(pickle.dumps(getattr(module, name))) is getattr(module, name)
