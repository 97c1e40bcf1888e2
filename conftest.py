"""Keeps chance from deciding whether nbval passes, and adds the option `--like-macos`."""

import importlib
import multiprocessing
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbval.kernel

import lecturekit.sheets  # noqa: F401  (it tells gradekit where the course is)
from gradekit.grading.automatic import control
from gradekit.grading.sandbox import confining, watching

# A progress bar appears when a step is slow.
os.environ.pop("TQDM_DISABLE", None)  # a parallel worker inherits it
importlib.import_module("tqdm")  # it reads its settings now, so only the kernels are changed
os.environ["TQDM_DISABLE"] = "1"

# It imports Voilà, which `make test` does without.
collect_ignore = ["gradekit/course/presenting.py"]


def pytest_addoption(parser):
    parser.addoption("--like-macos", action="store_true", help="spawn workers, and do not fork")


def pytest_configure(config):
    """Start with no remembered controls, and give kernels socket files, since ports can clash."""
    cache = TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    control.user_cache_path = lambda _: Path(cache.name)
    if config.option.like_macos:
        multiprocessing.set_start_method("spawn", force=True)
        confining.obstacle = lambda: "that needs Linux"  # so each worker is a new interpreter
        watching.Child._is_idle = lambda _: True
    if os.name == "posix":
        sockets = TemporaryDirectory()
        config.add_cleanup(sockets.cleanup)
        nbval.kernel.KernelManager = partial(
            nbval.kernel.KernelManager, transport="ipc", ip=f"{sockets.name}/kernel"
        )
