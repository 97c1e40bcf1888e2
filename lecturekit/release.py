"""`lecturekit release`: add lectures and sheets to a folder that a class can use as it is."""

import hashlib
import json
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from nbformat import NotebookNode

from lecturekit.course import RECORD, find_all
from lecturekit.errors import SheetError
from lecturekit.sheets import notebooks
from lecturekit.sheets.build import Handout, prepare
from lecturekit.sheets.files import course_root, package_files, requirements, write_whole
from lecturekit.sheets.notebooks import read_blank
from lecturekit.sheets.questions import check_format
from lecturekit.sheets.versions import LINK, keep, stamp_of

FORMAT = 1  # of the record
PAGES = ["glossary", "trees", "explanations", "detectors", "tables", "references"]  # for students
# A pull must not merge a changed question into a notebook that holds the old one's answer.
GIT = {".gitattributes": "* -text\nexercises/*.ipynb -merge\n"}
GIT[".gitignore"] = ".ipynb_checkpoints/\n__pycache__/\n.venv/\nbefore-update/\n"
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
"""
README = """\
# Lectures and exercise sheets

{contents}

## Begin

You need Python 3.11 or newer. In this folder, and best in a virtual environment:

```sh
python -m pip install ./install
lecturekit lab
```

On your class's JupyterHub, this is probably done already.

## Work on a sheet

Run its cells in order. Below each question is a check, which says what is wrong and has hints. \
Keep the notebook beside its `practice` folder. `lecturekit check .` shows how far you are.

Before you hand it in, restart the kernel, run all cells and save.

## When there is a new hand-out

| You got it | Do this, in this folder |
|---|---|
| From a link to a JupyterHub, or with git | Follow the link again, or pull. Then \
`lecturekit update` |
| As a zip | Unpack it **somewhere else**, or it replaces your work. Then \
`lecturekit update --from THAT_FOLDER` |

Your answers and your own cells move into a corrected sheet, and the old file is kept.
"""


def release(target: Path, names: Sequence[str], exam: bool, worked: bool) -> Iterator[str]:
    """Nothing is written until all is built, and nothing that a person has changed is replaced."""
    if (target / "solutions").exists() or target.is_file():
        raise SheetError(f"{target} is a file, or has solutions. A hand-out needs its own folder.")
    known, found = _recorded(target), [pair for name in names for pair in find_all(name)]
    lectures = {path: _lecture(path) for kind, path in found if kind == "notebooks"}
    sheets = {
        path: _sheet(path, target, exam, worked) for kind, path in found if kind != "notebooks"
    }
    pages = {f"docs/{path.name}": path.read_text(encoding="utf-8") for path in _pages()}
    books = {f"notebooks/{path.name}": notebook for path, notebook in lectures.items()}
    books |= {f"exercises/{path.name}": sheet.notebook for path, sheet in sheets.items()}
    files = {name: one for path in lectures for name, one in _beside(path, lectures[path])}
    there = {*files, *books, *pages, *(name for name in known if (target / name).exists())}
    there |= {f"exercises/{name}" for sheet in sheets.values() for name in sheet.files}
    for name, notebook in books.items():
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            cell.source = _unlinked(cell.source, name, there)
    files |= {f"notebooks/{p.name}": notebooks.as_text(one).encode() for p, one in lectures.items()}
    for sheet in sheets.values():
        files |= {f"exercises/{name.as_posix()}": one for name, one in sheet.contents().items()}

    def is_changed(name: str, content: bytes = b"") -> bool:
        ours = known.get(name), _digest(content)
        return (target / name).exists() and _digest((target / name).read_bytes()) not in ours

    if changed := [name for name, content in files.items() if is_changed(name, content)]:
        raise SheetError(
            f"{target / changed[0]} has changes that a release would lose. Move or delete it "
            "first. Nothing was written."
        )
    texts = GIT | {name: _unlinked(text, name, there) for name, text in pages.items()}
    texts["README.md"] = README.format(contents=_contents(there))
    for name, content in ({k: text.encode() for k, text in texts.items()} | _install()).items():
        if is_changed(name, content):
            yield f"Kept your {target / name}. For a fresh one, move it away and run this again."
        else:
            files[name] = content
    for path, sheet in sheets.items():
        yield from _keep(path, sheet, target)
    for name in [name for name in known if name.startswith("install/") and name not in files]:
        if not is_changed(name):
            (target / name).unlink(missing_ok=True)
            del known[name]
    for name, content in files.items():
        write_whole(target / name, content)
        known[name] = _digest(content)
    write_whole(target / RECORD, json.dumps({"format": FORMAT, "files": known}, indent=1) + "\n")
    yield from (f"Released {target / name}" for name in books)
    for path in sorted((target / "exercises").rglob("*")):
        if path.is_file() and is_changed(path.relative_to(target).as_posix()):
            yield f"Warning: {path} is not as it was released. Students would get it like that."
    yield f"Zip {target}, or commit it to git. Its README.md tells students how to begin."


def _recorded(target: Path) -> dict[str, str]:
    try:
        record = json.loads((target / RECORD).read_bytes())
        check_format(record["format"], target / RECORD, FORMAT)
        return {name: one for name, one in record["files"].items() if ".." not in name.split("/")}
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SheetError(f"{target / RECORD} is damaged. Restore it, or begin anew.") from None


def _lecture(path: Path) -> NotebookNode:
    notebook = notebooks.without_notes(notebooks.read(path))
    if stamp_of(notebook) or any("BEGIN SOLUTION" in cell.source for cell in notebook.cells):
        raise SheetError(f"{path} is a sheet, and no lecture. Release it from solutions/.")
    return notebook


def _sheet(path: Path, target: Path, exam: bool, worked: bool) -> Handout:
    for folder in target / "exercises", path.parent.parent / "exercises", path.parent / "exercises":
        if stamp_of(read_blank(folder, path.stem)).get("exam") and not exam:
            raise SheetError(
                f"{path.stem} is an exam in {folder}, and this would hand out its answers. Add "
                "--exam, or delete that sheet and its practice file."
            )
    return prepare(path, exam, worked)


def _keep(path: Path, sheet: Handout, target: Path) -> Iterator[str]:
    facts = stamp_of(sheet.notebook)
    before = stamp_of(read_blank(target / "exercises", path.stem))
    keep(path, facts)
    if before and before["version"] != facts["version"]:
        yield f"{path.stem} has changed. Ask students who have begun to run `lecturekit update`."


def _pages() -> Iterator[Path]:
    for name in PAGES:
        places = Path("docs", f"{name}.md"), course_root() / "docs" / f"{name}.md"
        yield from [path for path in places if path.is_file()][:1]


def _beside(lecture: Path, notebook: NotebookNode) -> Iterator[tuple[str, bytes]]:
    """The pictures and tables in a lecture's folder that its cells name."""
    text = "\n".join(cell.source for cell in notebook.cells)
    named = {*re.findall(r"""["']([^"'\n]{1,200}\.\w+)["']""", text)}
    for name in sorted(named | {unquote(link) for _, link in LINK.findall(text)}):
        path = lecture.parent / name
        is_inside = not Path(name).anchor and not {"..", "solutions"} & {*Path(name).parts}
        if is_inside and len(name) <= 200 and path.suffix != ".ipynb" and path.is_file():
            yield posixpath.normpath(f"notebooks/{name}"), path.read_bytes()


def _unlinked(text: str, name: str, there: Collection[str]) -> str:
    """A link to something that is not handed out becomes its words."""

    def kept(link: re.Match[str]) -> str:
        url = urlsplit(link[2])
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(url.path)))
        return link[0] if url.scheme or url.netloc or not url.path or path in there else link[1]

    code_or_link = re.compile(rf"```(?s:.*?)```|`[^`\n]*`|\$[^$\n]*\$|!?{LINK.pattern}")
    return code_or_link.sub(lambda found: kept(found) if found[2] else found[0], text)


def _contents(there: Collection[str]) -> str:
    rows, folders = ["| Lecture | Sheet |", "|---|---|"], ("notebooks", "exercises")
    books = (re.fullmatch(r"(?:notebooks|exercises)/([^/]+)\.ipynb", name) for name in there)
    for stem in sorted({book[1] for book in books if book}):
        label = re.sub(r"[_|\[\]<*]", " ", stem)
        paths = (f"{folder}/{stem}.ipynb" for folder in folders)
        cells = (f"[{label}]({quote(path)})" * (path in there) for path in paths)
        rows.append(f"| {' | '.join(cells)} |")
    glossary = "\n\nThe [glossary](docs/glossary.md) has every term and symbol."
    return "\n".join(rows) + glossary * ("docs/glossary.md" in there)


def _install() -> dict[str, bytes]:
    """This very lecturekit, without the course and so without its solutions."""
    needs = json.dumps(requirements(), indent=4)
    project = PYPROJECT.format(version=metadata.version("lecturekit"), requirements=needs)
    files = {"pyproject.toml": project.encode(), **package_files()}
    return {f"install/{name}": content for name, content in files.items()}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
