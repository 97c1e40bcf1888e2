"""Keeps chance from deciding whether nbval passes."""

import importlib
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbval.kernel

import lecturekit.sheets  # noqa: F401  (it tells gradekit where the course is)
from gradekit.grading.automatic import control

# A progress bar appears when a step is slow.
os.environ.pop("TQDM_DISABLE", None)  # a parallel worker inherits it
importlib.import_module("tqdm")  # it reads its settings now, so only the kernels are changed
os.environ["TQDM_DISABLE"] = "1"

collect_ignore = [
    "gradekit/course/presenting.py"
]  # it imports Voilà, which `make test` does without


def pytest_configure(config):
    """Start with no remembered controls, and give kernels socket files, since ports can clash."""
    cache = TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    control.user_cache_path = lambda _: Path(cache.name)
    if os.name == "posix":
        sockets = TemporaryDirectory()
        config.add_cleanup(sockets.cleanup)
        nbval.kernel.KernelManager = partial(
            nbval.kernel.KernelManager, transport="ipc", ip=f"{sockets.name}/kernel"
        )
