"""Draw the lectures' widgets in advance, into build/frames, so that they work with no kernel."""

import ast
import hashlib
import io
import json
import os
import re
import shutil
import time
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from joblib import Parallel, delayed
from nbformat import NotebookNode
from PIL import Image

from gradekit.course.links import named_files
from gradekit.files import write_whole
from gradekit.installed import package_files
from lecturekit.widgets.core import LiveFigure
from tools import states
from tools.course import TOOLS, Course, is_note

ASSETS = [TOOLS / "frames.js", TOOLS / "frames.css"]
WIDGET = re.compile(r"(\w+_explorer)\(")
PLAIN_CALL = re.compile(r"widgets\.\w+\(\)")  # which needs none of the cells above it
MAGIC = re.compile(r"^[%!].*", re.MULTILINE)  # a line that only IPython can run
NOT_SETTINGS = re.compile(r"^\d+\. |[Ll]ectures? \d+|\]\(\S+\)|data:\S+", re.MULTILINE)
FOR_THE_POINTER = "tool"  # a control of this name only says what a click in the picture does
DRAWS_NOTHING = re.compile(r"gradekit/|lecturekit/(sheets|cli)\.py|.*\.js$")
LIBRARIES = ["ipywidgets", "matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class Widget:
    lecture: Path
    name: str
    code: str  # its last line's value is the widget
    numbers: tuple[float, ...]  # in the text about it
    files: str  # a digest of the files that the code names

    @property
    def folder(self) -> Path:
        inputs = self.code, self.numbers, self.files, _surroundings()
        frames = Course(self.lecture.parents[1]).build / "frames"
        return frames / f"{self.name}-{_digest(inputs)}"

    @property
    def index(self) -> Path:
        """This file is written last, so a folder that has it is complete."""
        return self.folder / "index.json"

    def html(self, alt: str, up: str = "") -> str:
        """Return its first frame, which frames.js gives controls. `up` leads to frames/."""
        index = self.index.read_text(encoding="utf-8")
        folder, stored = f"{up}frames/{self.folder.name}/", json.loads(index)
        start = [control["start"] for control in stored["controls"]]
        first = next(frame for frame in stored["frames"] if frame["state"] == start)
        return (
            f'<div class="live" data-folder="{folder}" data-index="{escape(index)}">'
            f'<img loading="lazy" alt="{escape(alt)}" src="{folder}{first["file"]}" '
            f'width="{stored["size"][0]}" height="{stored["size"][1]}">'
            f'<p class="numbers" aria-live="polite">{escape(first["numbers"])}</p></div>'
        )


def widgets_in(lecture: Path, cells: list[NotebookNode]) -> dict[int, Widget]:
    """Return a lecture's widgets, by the places of their cells."""
    found: dict[int, Widget] = {}
    for place, cell in enumerate(cells):
        if cell.cell_type == "code" and (call := WIDGET.search(cell.source)):
            needed = [above for above in cells[: place + 1] if above.cell_type == "code"]
            code = MAGIC.sub("", "\n".join(above.source for above in needed))
            if PLAIN_CALL.fullmatch(cell.source.strip()):
                needed, code = [], f"from lecturekit import widgets\n{cell.source}"
            files = _digest(named_files(NotebookNode(cells=needed), lecture.parent))
            numbers = states.numbers_in(_text_about(cells, place))
            found[place] = Widget(lecture, call[1], code, numbers, files)
    return found


def _text_about(cells: list[NotebookNode], place: int) -> str:
    """Return the question above a widget's cell, and the text below it up to the folded answer."""
    above = [cell.source for cell in cells[:place] if _is_prose(cell)][-1:]
    below = []
    for cell in cells[place + 1 :]:
        if cell.cell_type == "code" or cell.source.startswith("#"):
            break
        if _is_prose(cell):
            below.append(cell.source)
            if "</details>" in cell.source:
                break
    return NOT_SETTINGS.sub("", "\n".join([*above, *below]))


def _is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_note(cell)


def build(course: Course) -> None:
    """Draw the widgets that have changed, and remove the frames that no lecture shows."""
    wanted = {
        widget.folder: widget
        for path, lecture in course.lectures().items()
        for widget in widgets_in(path, lecture.cells).values()
    }
    (frames := course.build / "frames").mkdir(parents=True, exist_ok=True)
    for folder in frames.glob("*_explorer-*"):
        if folder not in wanted:
            shutil.rmtree(folder)
    missing = [widget for widget in wanted.values() if not widget.index.exists()]
    for line in Parallel(-1, return_as="generator_unordered")(map(delayed(render), missing)):
        print(line, flush=True)
    size = sum(path.stat().st_size for path in frames.glob("*/*"))
    print(f"The frames take {size / 1e6:.1f} MB")


def share(course: Course, folder: Path) -> None:
    """Give `folder` the frames as hard links, so that the site and the decks store them once."""
    shutil.copytree(course.build / "frames", folder / "frames", copy_function=_link_or_copy)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # as on a USB stick
        shutil.copy(source, target)


def render(widget: Widget) -> str:
    """Write a widget's frames and their index, and return a line of progress."""
    began, live = time.process_time(), run(widget)
    controls = controls_of(live)
    widget.folder.mkdir(parents=True, exist_ok=True)
    frames = []
    for state in states.choose(controls, widget.numbers):
        with live.painting_once():
            for control, stop in zip(controls, state, strict=True):
                live.controls[control.name].value = control.values[stop]
        picture = Image.open(io.BytesIO(live.image.value))
        file = f"{hashlib.sha256(live.image.value).hexdigest()[:12]}.webp"
        if not (widget.folder / file).exists():  # many states look alike
            picture.save(widget.folder / f"{file}.part", "webp", quality=62, method=2)
            (widget.folder / f"{file}.part").replace(widget.folder / file)
        frames.append({"state": state, "file": file, "numbers": live.summary})
    shown = [
        {"label": c.label, "kind": c.kind, "stops": c.stops, "start": c.start, "live": c.is_live}
        for c in controls
    ]
    index = {"controls": shown, "frames": frames, "size": picture.size}
    write_whole(widget.index, json.dumps(index, ensure_ascii=False, separators=(",", ":")))
    return f"{widget.name}: {len(frames)} frames, {time.process_time() - began:.0f} s"


def controls_of(live: LiveFigure) -> list[states.Control]:
    """Describe the controls. A menu of features stays fixed, because it replaces the sliders."""
    fixed = {FOR_THE_POINTER, *live.menus}
    return [states.describe(name, one, name not in fixed) for name, one in live.controls.items()]


def run(widget: Widget) -> LiveFigure:
    """Return the live widget, as the lecture makes it."""
    names: dict[str, Any] = {"display": print}
    plt.switch_backend("agg")
    failure = f"{widget.lecture}: {widget.name} cannot be drawn."
    try:
        *above, last = ast.parse(widget.code).body
        with chdir(widget.lecture.parent), redirect_stdout(io.StringIO()):
            exec(compile(ast.Module(above, []), widget.name, "exec"), names)
            live = eval(ast.unparse(last), names) if isinstance(last, ast.Expr) else None
    except Exception as error:
        raise SystemExit(f"{failure} Its cell, or a cell above it, raises {error!r}") from None
    plt.close("all")
    if not isinstance(live, LiveFigure):
        raise SystemExit(f"{failure} The last line of its cell must show the widget.")
    return live


@cache
def _surroundings() -> str:
    """Return a digest of everything else that a frame depends on."""
    files = [text for name, text in package_files().items() if not DRAWS_NOTHING.match(name)]
    files += [Path(__file__).read_bytes(), Path(states.__file__).read_bytes()]
    return _digest((files, [*map(version, LIBRARIES)]))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:10]
