"""Where workers begin: as a fresh process, or forked from a server that has the libraries loaded.

A forked process can read all that its parent ever held. So the server is a fresh interpreter too,
and is told no solution, expected value or submission: workers get theirs through their own pipes.
"""

import gc
import json
import os
import pkgutil
import shutil
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import psutil

from gradekit.grading.sandbox import confining

Serve = Callable[[BinaryIO, BinaryIO, Path], None]


def fresh() -> None:
    """Run one unconfined worker, which talks through standard input and output."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    try:
        settings, serve = _begin()
        if "user" in settings:
            _become(settings["user"])
        threading.Thread(target=_end_with, args=[settings["grader"]], daemon=True).start()
        serve(requests, replies, Path.cwd())
    finally:
        os._exit(2)  # Python's own code after an error is 1, which on Windows means "killed"


def forking() -> None:
    """Run the server that forks confined workers, until the grader ends.

    A request with pipes starts a worker, and the reply is its process id. A request with a process
    id waits for that worker, and the reply is its exit code.
    """
    control = socket.socket(fileno=os.dup(0))
    settings, serve = _begin()
    rules = confining.reading_rules([*map(Path, settings["hidden"])])
    with suppress(ConnectionError):
        while (received := socket.recv_fds(control, 4096, 2))[0]:
            message, pipes = received[:2]
            if not pipes:
                answer = os.waitstatus_to_exitcode(os.waitpid(int(message), 0)[1])
            elif (answer := os.fork()) == 0:
                try:
                    control.close()
                    _work_confined(
                        serve, pipes, rules, Path(os.fsdecode(message)), settings["memory"]
                    )
                finally:
                    os._exit(1)
            for pipe in pipes:
                os.close(pipe)
            control.send(b"%d" % answer)
    for worker in psutil.Process().children():
        worker.kill()
        worker.wait()
    shutil.rmtree(settings["scratch"], ignore_errors=True)
    os._exit(0)


def _work_confined(
    serve: Serve, pipes: list[int], rules: confining.Rules, scratch: Path, memory: int
) -> None:
    with open(pipes[0], "rb") as requests, open(pipes[1], "wb") as replies:
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
        try:
            confining.confine(rules, scratch, memory)
        except OSError as error:
            replies.write(json.dumps({"failure": str(error)}).encode() + b"\n")
            return
        serve(requests, replies, scratch)


def _become(name: str) -> None:
    """Change permanently from root to another user, who gets the scratch folder."""
    import pwd

    user = pwd.getpwnam(name)
    for path in [Path.cwd(), *Path.cwd().rglob("*")]:
        os.chown(path, user.pw_uid, user.pw_gid)
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    for module in json, psutil:  # fail now if it cannot import, or every answer would get 0
        Path(str(module.__file__)).read_bytes()


def _begin() -> tuple[dict[str, Any], Serve]:
    _silence()
    settings = json.loads(sys.argv[1])
    name, arguments = settings["entry"]
    gc.disable()  # loading libraries makes many objects, and hardly any garbage
    serve = pkgutil.resolve_name(name)(*arguments)
    gc.freeze()  # or a forked worker's collector would touch, and so copy, the server's memory
    gc.enable()
    # Only from here on, since uv installs libraries uncompiled and each worker would compile them.
    sys.dont_write_bytecode = True
    return settings, serve


def _silence() -> None:
    """Discard whatever is printed, and let `input()` raise EOFError."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:
        os.dup2(nowhere, stream)
    os.close(nowhere)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


def _end_with(pid: int) -> None:
    with suppress(psutil.Error):
        grader = psutil.Process(pid)
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
