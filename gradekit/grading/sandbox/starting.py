"""Start and stop workers. Each has a scratch folder and a minimal environment."""

import errno
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from weakref import WeakSet

from gradekit.errors import SheetError
from gradekit.files import write_whole
from gradekit.grading.sandbox import confining
from gradekit.grading.sandbox.watching import Child

INHERITED = ["SYSTEMROOT", "WINDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"]
FIXED = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "VECLIB_MAXIMUM_THREADS": "1",  # the same for NumPy on macOS
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory allowed
    "PYTHONUTF8": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
}
# Ctrl-C must reach only the grader. A worker that it ended would look like a faulty answer.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

# A function's "module:name" and its arguments. It loads what all workers share, and returns what
# each one then runs, given its two pipes and its folder.
Entry = tuple[str, list[Any]]


class FreshWorkers:
    """Each worker is a new interpreter with all the user's rights. This works on any system."""

    confinement = "none"

    def __init__(
        self, entry: Entry, memory: int, folder: Path | None = None, chance: int = 0
    ) -> None:
        """Workers run in `folder`, or else in their scratch folder. `memory` is in bytes.

        `chance` seeds all that code leaves to chance, such as the order of a set.
        """
        self._memory, self._folder, self._chance = memory, folder, chance
        self._root = Path(tempfile.mkdtemp(prefix="lecturekit-")).resolve()
        self._settings = {"entry": entry, "memory": memory, "scratch": str(self._root)}
        self._children: WeakSet[Child] = WeakSet()
        self._lock, self.is_stopped = threading.Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        _remove(self._root)

    def start(self, files: Mapping[str, bytes]) -> Child:
        if self.is_stopped:
            raise SheetError("Grading was stopped.")
        scratch = Path(tempfile.mkdtemp(dir=self._root))
        for name, content in files.items():
            _place(scratch, name, content)
        child = self._start_in(scratch)
        with self._lock:
            self._children.add(child)
            if self.is_stopped:
                child.kill()
        return child

    def stop(self) -> None:
        """End every worker, and start no more."""
        with self._lock:
            self.is_stopped = True
            for child in list(self._children):
                child.kill()

    def _start_in(self, scratch: Path) -> Child:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self._python("fresh", {"grader": os.getpid()}, scratch, **pipes)

        def release() -> int:
            process.wait()
            _remove(scratch)
            return process.returncode

        assert process.stdin and process.stdout
        return Child((process.stdin, process.stdout), scratch, self._memory, release)

    def _python(
        self, main: str, settings: dict[str, Any], home: Path, **streams: Any
    ) -> subprocess.Popen[bytes]:
        import matplotlib  # here, since every worker imports this module and few need it

        environment = self._environment(home) | FIXED | {"PYTHONHASHSEED": str(self._chance)}
        environment["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # saves a search for fonts
        environment["PYTHONPATH"] = os.pathsep.join(filter(os.path.isabs, sys.path))
        code = f"from {__package__}.inside import {main}; {main}()"
        command = [sys.executable, "-P", "-c", code, json.dumps(self._settings | settings)]
        folder = self._folder or home
        return subprocess.Popen(command, cwd=folder, env=environment, **APART, **streams)

    def _environment(self, home: Path) -> dict[str, str]:
        """Return a bare environment, which tells nothing about the user."""
        names = INHERITED + (["PATH"] if os.name == "nt" else [])  # Windows finds DLLs through it
        inherited = {name: os.environ[name] for name in names if name in os.environ}
        homes = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(home))
        return inherited | homes | {"LOGNAME": "student"}


class TrustedWorkers(FreshWorkers):
    """For the instructor's own code, which gets their environment, as it does in Jupyter."""

    def _environment(self, home: Path) -> dict[str, str]:
        return dict(os.environ)


class UnprivilegedWorkers(FreshWorkers):
    """Each worker runs as the user `nobody`. This needs root, and is for systems without Landlock.

    It hides only what the files' own permissions hide.
    """

    confinement = "another user"

    def _start_in(self, scratch: Path) -> Child:
        self._root.chmod(0o711)
        self._settings["user"] = "nobody"
        return super()._start_in(scratch)


class ConfinedWorkers(FreshWorkers):
    """Each worker is forked from one server, and cannot read `hidden` wherever that lies."""

    confinement = confining.NAME

    def __init__(self, entry: Entry, memory: int, hidden: Sequence[Path], chance: int = 0) -> None:
        super().__init__(entry, memory, chance=chance)
        self._hidden = [str(path.resolve()) for path in [*hidden, self._root]]
        self._control, self._theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._server: subprocess.Popen[bytes] | None = None
        self._talking = threading.Lock()

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._control.close()
        self._theirs.close()
        if self._server:
            self._server.wait()
        super().__exit__()

    def _start_in(self, scratch: Path) -> Child:
        with self._lock, self._theirs:
            if not self._server:  # a regrade in which nothing has changed needs none
                settings = {"hidden": self._hidden}
                self._server = self._python("forking", settings, self._root, stdin=self._theirs)
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        pipes = open(requests, "wb"), open(replies, "rb")  # noqa: SIM115
        try:
            pid = self._tell_server(bytes(scratch), [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)

        def release() -> int:
            code = self._tell_server(pid, [])
            _remove(scratch)
            return int(code)

        return Child(pipes, scratch, self._memory, release)

    def _tell_server(self, message: bytes, pipes: list[int]) -> bytes:
        with self._talking, suppress(OSError):
            socket.send_fds(self._control, [message], pipes)
            if reply := self._control.recv(64):
                return reply
        raise SheetError("The process that starts the notebooks has ended. Run the command again.")


def _place(folder: Path, name: str, content: bytes) -> None:
    """Write a file, unless this system cannot have its name. An answer that needs it is flagged."""
    try:
        if (folder / name).is_relative_to(folder):  # on Windows, `C:/data.csv` is not
            write_whole(folder / name, content)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise


def _remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
