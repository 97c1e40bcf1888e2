"""Render the lectures' widgets into build/frames, so that they work with no kernel."""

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

import matplotlib
from joblib import Parallel, delayed
from nbformat import NotebookNode
from PIL import Image

import lecturekit.cli  # noqa: F401  (it tells gradekit where the course is)
from gradekit import notebooks
from gradekit.files import write_whole
from gradekit.installed import package_files
from tools import states

TOOLS = Path(__file__).parent
ROOT = TOOLS.parent
OUT = ROOT / "build" / "frames"
ASSETS = [TOOLS / "frames.js", TOOLS / "frames.css"]
MOST_BYTES = 80_000_000
WIDGET = re.compile(r"(\w+_explorer)\(")
DRAWS_NOTHING = re.compile(r"gradekit/|lecturekit/(sheets|cli)\.py")
LIBRARIES = ["ipywidgets", "matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class Widget:
    name: str
    code: tuple[str, ...]  # the cells to run; the last one's value is the widget

    @property
    def folder(self) -> Path:
        digest = hashlib.sha256(repr((self.code, _surroundings())).encode()).hexdigest()
        return OUT / f"{self.name}-{digest[:10]}"

    @property
    def index(self) -> Path:
        """Written last, so that a folder which has it is whole."""
        return self.folder / "index.json"

    def html(self, alt: str, up: str = "") -> str:
        """Its first frame, which frames.js brings to life. `up` leads from the page to frames/."""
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


def widgets_in(cells: list[NotebookNode]) -> dict[int, Widget]:
    """By their cells' places. One with no arguments needs only the first cell, which imports."""
    found: dict[int, Widget] = {}
    above: list[str] = []
    for place, cell in enumerate(cells):
        if cell.cell_type == "code":
            if call := WIDGET.search(cell.source):
                needed = above[:1] if f"{call[0]})" in cell.source else above
                found[place] = Widget(call[1], (*needed, cell.source))
            above.append(cell.source)
    return found


def build() -> None:
    """Render what has changed, and remove what no lecture shows."""
    lectures = [notebooks.read(path) for path in sorted((ROOT / "notebooks").glob("*.ipynb"))]
    wanted = {w.folder: w for lecture in lectures for w in widgets_in(lecture.cells).values()}
    for folder in set(OUT.glob("*")) - wanted.keys():
        shutil.rmtree(folder)
    missing = [widget for widget in wanted.values() if not widget.index.exists()]
    for line in Parallel(-1, return_as="generator_unordered")(map(delayed(render), missing)):
        print(line, flush=True)
    size = sum(path.stat().st_size for path in OUT.glob("*/*"))
    print(f"The frames take {size / 1e6:.1f} MB")
    if size > MOST_BYTES:
        raise SystemExit(f"That is over {MOST_BYTES / 1e6:g} MB. Choose fewer in tools/states.py.")


def share(folder: Path) -> None:
    """Give `folder` the frames as hard links, so that the site and the decks store them once."""
    shutil.copytree(OUT, folder / "frames", copy_function=os.link)


def render(widget: Widget) -> str:
    began, live = time.process_time(), run(widget)
    controls = [states.describe(name, control) for name, control in live.controls.items()]
    widget.folder.mkdir(parents=True, exist_ok=True)
    frames = []
    for state in states.choose(controls, states.ASKED.get(widget.name, ())):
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


def run(widget: Widget) -> Any:
    """The live widget, as the lecture makes it."""
    *above, last = ast.parse("\n".join(widget.code)).body
    names: dict[str, Any] = {}
    matplotlib.use("agg")
    with chdir(ROOT / "notebooks"), redirect_stdout(io.StringIO()):
        exec(compile(ast.Module(above, []), widget.name, "exec"), names)
        return eval(ast.unparse(last), names)


@cache
def _surroundings() -> str:
    """A digest of all else that a frame depends on."""
    files = [text for name, text in package_files().items() if not DRAWS_NOTHING.match(name)]
    files += [Path(__file__).read_bytes(), Path(states.__file__).read_bytes()]
    return hashlib.sha256(repr((files, [*map(version, LIBRARIES)])).encode()).hexdigest()
