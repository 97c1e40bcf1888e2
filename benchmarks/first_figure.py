"""A student's first start: the download, and the time from the command to a live figure.

It needs uv, and Chromium on the path or in `CHROMIUM`. `python -m benchmarks.first_figure WHEEL`
measures that wheel in place of a new one.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright
from uv import find_uv_bin

from benchmarks.measure import report
from gradekit.files import write_whole

ROOT = Path(__file__).parents[1]
USUAL = ["jupyterlab", "ipywidgets", "scikit-learn", "pandas", "matplotlib"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"  # JavaScript


def main() -> None:
    with TemporaryDirectory() as name:
        home, uv = Path(name), find_uv_bin()
        wheel = Path(sys.argv[1]).resolve() if sys.argv[1:] else build_wheel(home)
        (ours, count), (usual, usual_count) = _download([str(wheel)]), _download(USUAL)
        ours += wheel.stat().st_size / 1e6
        detail = f"{ours:.0f} MB in {count} packages against {usual:.0f} MB in {usual_count}"
        report("A student's download, against the usual libraries", ours / usual, 1.15, detail)

        os.environ |= new_computer(home)
        command = [uv, "tool", "run", "--from", str(wheel), "lecturekit", "lab"]
        for start, limit in ("first", 60), ("second", 20):
            began = time.perf_counter()
            with opened_lab(command, home) as page:
                opened = time.perf_counter() - began
                move_first_figure(page)
                live = time.perf_counter() - began
            detail = f"{live:.0f} s against {limit} s; the page is ready after {opened:.0f} s"
            report(f"The {start} start, to a live figure, against a limit", live / limit, 1, detail)


def new_computer(home: Path) -> dict[str, str]:
    """Return the variables that give uv, Jupyter and matplotlib empty folders inside `home`."""
    names = ["UV_CACHE_DIR", "UV_TOOL_DIR", "UV_TOOL_BIN_DIR", "JUPYTER_DATA_DIR", "MPLCONFIGDIR"]
    python = {"UV_PYTHON": sys.executable, "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    return {name: str(home / name) for name in names} | python


def build_wheel(folder: Path) -> Path:
    subprocess.run([find_uv_bin(), "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@contextmanager
def opened_lab(command: Sequence[str], folder: Path) -> Iterator[Page]:
    """Run `command` in `folder`, and show in Chromium the page that JupyterLab would open."""
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        private = Path(name)
        server = subprocess.Popen(
            command, cwd=folder, env=os.environ | _settings(private), stdout=sys.stderr
        )
        try:
            path = os.environ.get("CHROMIUM") or shutil.which("chromium")
            page = playwright.chromium.launch(executable_path=path, args=QUIET).new_page()
            page.set_default_timeout(120_000)
            page.route(_is_outside, lambda route: route.abort())
            while not (links := [*private.glob("jpserver-*-open.html")]):
                if server.poll() is not None:
                    raise RuntimeError(f"{command} ended before it served a page.")
                time.sleep(0.1)
            page.goto(links[0].as_uri(), wait_until="commit")
            page.wait_for_function(f"{KERNEL}?.status === 'idle'")
            yield page
        finally:
            server.terminate()
            server.wait(60)


def move_first_figure(page: Page) -> None:
    """Run all cells, move the first slider, and wait until the picture has followed it."""
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    if errors := page.locator("[data-mime-type$='.stderr']").all_inner_texts():
        raise RuntimeError(*errors)
    image = page.locator("img.widget-image[src]").first.element_handle()
    page.wait_for_function("image => image.naturalWidth", arg=image)
    before = image.get_attribute("src")
    page.locator(".noUi-handle").first.press("End")
    changed = "([image, before]) => image.src !== before && image.complete && image.naturalWidth"
    page.wait_for_function(changed, arg=[image, before])


def _settings(folder: Path) -> dict[str, str]:
    """Write settings that keep JupyterLab on this computer, and return the variables for them."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # A server that has no terminal of its own would start a login shell, which resets PATH.
    server = {"ip": "127.0.0.1", "port": port, "terminado_settings": {"shell_command": ["sh"]}}
    lab = {
        "open_browser": False,
        "expose_app_in_browser": True,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
        "workspaces_dir": str(folder / "workspaces"),
    }
    write_whole(
        folder / "jupyter_lab_config.json", json.dumps({"ServerApp": server, "LabApp": lab})
    )
    tracker = "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    write_whole(folder / tracker, '{"windowingMode": "none"}')
    return {f"JUPYTER_{kind}_DIR": str(folder) for kind in ("CONFIG", "RUNTIME")}


def _is_outside(url: str) -> bool:
    return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"


def _download(requirements: Sequence[str]) -> tuple[float, int]:
    """Return the megabytes of the wheels that uv would fetch, and the number of packages."""
    command = [find_uv_bin(), "pip", "compile", "--quiet", "--format", "pylock.toml", "-"]
    lock = subprocess.check_output(command, input="\n".join(requirements), text=True)
    packages = tomllib.loads(lock)["packages"]
    sizes = [max(wheel["size"] for wheel in one["wheels"]) for one in packages if "wheels" in one]
    return sum(sizes) / 1e6, len(packages)


if __name__ == "__main__":
    main()
