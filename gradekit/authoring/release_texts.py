"""The files that `release` writes itself: the README, git's settings and the package's."""

import json
import re
from collections.abc import Collection
from importlib import metadata
from urllib.parse import quote

from gradekit.installed import package_files, requirements

GIT = {
    # Merged line by line, a notebook can be invalid, or have an old answer below a new question.
    ".gitattributes": "* -text\n*.ipynb -merge\n",
    ".gitignore": ".ipynb_checkpoints/\n__pycache__/\n.venv/\nvenv/\nbefore-update/\n",
}
PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "lecturekit"
version = "{version}"
requires-python = ">=3.11"
dependencies = {requirements}
scripts = {{ lecturekit = "lecturekit.cli:main" }}

[tool.hatch.build.targets.wheel]
packages = ["gradekit", "lecturekit"]

[tool.uv]
cache-keys = [{{ file = "**/*" }}]  # so that uv installs it again after any change
"""
BEGIN = """\
## Begin

On your class's JupyterHub, you probably need to install nothing. On your own computer, first \
[install uv](https://docs.astral.sh/uv/getting-started/installation/). Then open a terminal in \
this folder, and run this command each time that you want to work:

```sh
uv tool run --from ./install lecturekit lab
```

It opens JupyterLab. The command needs the internet, but after the first start you can add \
`--offline` after `run`. Type the other `lecturekit` commands of this page into JupyterLab's \
terminal: choose **File ▸ New ▸ Terminal**.

Without uv, you need Python 3.11 or newer, and best a virtual environment. Run \
`python -m pip install ./install` once, and then `lecturekit lab`.

## Work on a sheet

Run its cells in order, and keep the notebook beside its `practice` folder. Before you hand it \
in, restart the kernel, run all cells and save."""
PRACTICE = """\
On a practice sheet, the check below each question says what is wrong, and has hints. \
`lecturekit check .` shows how far you are."""
EXAM = """\
**Exam: {names}.** In an exam, a check only says whether your answer has the form that the \
question asks for. It does not say whether the answer is correct."""
NEXT_HAND_OUT = """\
## When there is a new hand-out

Save your notebooks, and then follow the steps for the way that you got this folder. Your answers \
and your own cells move into a corrected sheet, and the old file is kept.

**From a link to a JupyterHub.** Follow the link again. Then run `lecturekit update` in this folder.

**As a zip.** Unpack it **somewhere else**, or it replaces your work. Then run \
`lecturekit update --from THAT_FOLDER` in this folder.

**With git.** Run these in this folder. They record your work on your computer, and send nothing.

```sh
git add --ignore-removal .
git -c user.name=me -c user.email=me@localhost commit --allow-empty -m "My work"
git -c user.name=me -c user.email=me@localhost pull --no-rebase --no-edit -X ours
lecturekit update
```

A lecture that you have run or edited stays as you saved it. To replace it with the newest one, \
copy that from the zip, or run `git checkout origin -- notebooks/NAME.ipynb`.
"""


def readme(names: Collection[str], exams: Collection[str]) -> str:
    """Return the README of a hand-out with the files `names`, whose sheets `exams` are exams."""
    parts = ["# Lectures and exercise sheets", _contents(names)]
    if "docs/glossary.md" in names:
        parts.append("The [glossary](docs/glossary.md) has every term and symbol.")
    parts.append(BEGIN)
    if stems(names, "exercises") - set(exams):
        parts.append(PRACTICE)
    if exams:
        parts.append(EXAM.format(names=", ".join(map(_label, sorted(exams)))))
    return "\n\n".join([*parts, NEXT_HAND_OUT])


def install_files() -> dict[str, bytes]:
    """Return the source of this lecturekit, without the course and so without its solutions."""
    needs = json.dumps(requirements(), indent=4)
    project = PYPROJECT.format(version=metadata.version("lecturekit"), requirements=needs)
    files = {"pyproject.toml": project.encode(), **package_files()}
    return {f"install/{name}": content for name, content in files.items()}


def stems(names: Collection[str], folder: str) -> set[str]:
    """Return the stems of the notebooks in one folder of a hand-out."""
    found = (re.fullmatch(rf"{folder}/([^/]+)\.ipynb", name) for name in names)
    return {match[1] for match in found if match}


def _contents(names: Collection[str]) -> str:
    rows = ["| Lecture | Sheet |", "|---|---|"]
    for stem in sorted(stems(names, "notebooks") | stems(names, "exercises")):
        paths = f"notebooks/{stem}.ipynb", f"exercises/{stem}.ipynb"
        cells = (f"[{_label(stem)}]({quote(path)})" if path in names else "" for path in paths)
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _label(stem: str) -> str:
    return re.sub(r"[_|\[\]<*]", " ", stem)
