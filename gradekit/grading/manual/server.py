"""`lecturekit mark`: serve the marking page to this computer alone, behind a token."""

import asyncio
import json
import secrets
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from socket import socket
from tempfile import TemporaryDirectory
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from gradekit.errors import SheetError
from gradekit.grading.manual.log import Log
from gradekit.grading.manual.page_data import PageData
from gradekit.grading.manual.tasks import Mark

FILES = {"": "page.html", "page.js": "page.js", "dom.js": "dom.js", "page.css": "page.css"}
TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
REDIRECT = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={address}">
<title>Marking</title>
<a href="{address}">Open the marking page</a>
"""


class Handler(RequestHandler):
    """Serves the page's files and answers its requests.

    The token is part of every path, because a cookie would also go to this computer's other ports.
    """

    def initialize(self, folder: Path, log: Log, token: str) -> None:
        self._folder, self._marks, self._token = folder, log, token

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request = self.request
        has_token = secrets.compare_digest(self.path_args[0].encode(), self._token.encode())
        is_own = (
            request.method == "GET" or request.headers.get("Origin") == f"http://{request.host}"
        )
        if not (has_token and is_own and request.host_name in ("127.0.0.1", "localhost")):
            self._refuse(403, "Open the whole address that `lecturekit mark` has printed.")

    def get(self, _: str, name: str) -> None:
        if name not in FILES:
            raise HTTPError(404)
        self.set_header("Content-Type", f"{TYPES[FILES[name].split('.')[1]]}; charset=utf-8")
        self.write(Path(__file__).with_name(FILES[name]).read_bytes())

    def post(self, _: str, action: str) -> None:
        try:
            self.write(self._do(action, json.loads(self.request.body)))
        except (SheetError, OSError) as error:
            self._refuse(400, str(error))
        except (LookupError, TypeError, ValueError):
            self._refuse(400, "The page no longer fits the grading folder. Reload it.")

    def _do(self, action: str, asked: dict[str, Any]) -> dict[str, Any]:
        board = PageData(self._folder, self._marks)
        if action == "answer":
            return board.answer(asked["id"], asked["names"], asked["whole"])
        if action == "mark":
            board.save_mark(asked["id"], Mark(**asked["mark"]), asked["replaces"])
        elif action == "points":
            board.save_points(asked["id"], asked["item"], asked["points"], asked["replaces"])
        return board.overview(asked["question"], asked["names"])

    def _refuse(self, status: int, why: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(why)


def serve(folder: Path, marker: str, port: int, browser: bool, say: Callable[[str], None]) -> None:
    """Serve the marking page until Ctrl-C. If `port` is 0, take any free port."""
    log, token = Log(folder, marker), secrets.token_urlsafe(24)
    board = PageData(folder, log)
    log.entries()  # report a damaged log now, before the page opens
    listener = _listen(port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
    routes = [(r"/([^/]*)/?(.*)", Handler, {"folder": folder, "log": log, "token": token})]

    async def run(private: Path) -> None:
        application = Application(routes, log_function=lambda _: None)  # type: ignore[arg-type]
        HTTPServer(application, max_body_size=10**6).add_socket(listener)
        say(f"Marking {board.sheet} as {marker}, at {address}")
        say("Each mark is saved at once. Stop with Ctrl-C.")
        say(_what_next(board))
        if browser:
            asyncio.get_running_loop().run_in_executor(None, _open_browser, address, private)
        await asyncio.Event().wait()

    with suppress(KeyboardInterrupt), TemporaryDirectory(prefix="lecturekit-") as private:
        asyncio.run(run(Path(private)))
    say(f"\nStopped. {_what_next(board)}")


def _listen(port: int) -> socket:
    if not 0 <= port < 2**16:
        raise SheetError(f"--port must be from 0 to 65535, not {port}.")
    try:
        return bind_sockets(port, "127.0.0.1")[0]
    except OSError as error:
        raise SheetError(f"Port {port} cannot be used: {error.strerror}.") from None


def _open_browser(address: str, private: Path) -> None:
    """Open `address` through a file that redirects, in a folder that only this user can read.

    Other users can see the browser's command line, so it must not hold the token.
    """
    page = private / "marking.html"
    page.write_text(REDIRECT.format(address=address), encoding="utf-8")
    webbrowser.open(page.as_uri())


def merge(folder: Path, other: Path, marker: str) -> str:
    """Take in the marks from another copy of the grading folder, and say what came of it."""
    log = Log(folder, marker)
    board, theirs = PageData(folder, log), PageData(other, Log(other))
    if board.sheet != theirs.sheet:
        raise SheetError(f"{other} holds the marks of {theirs.sheet}, not of {board.sheet}.")
    new = log.merge(Log(other))
    return (
        f"New entries from {other}: {new}. Conflicts to settle with `lecturekit mark`: "
        f"{board.conflicts()}.\n{_what_next(board)}"
    )


def _what_next(board: PageData) -> str:
    return f"Marks reach the grades, feedback and upload when you grade again:\n  {board.command}"
