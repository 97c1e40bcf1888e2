"""A server on the loopback address, which the test starts and ends itself."""

import os
import socket
import time
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def serving(command, home, **streams):
    """Run `command`, in which {port} is a free port, with Jupyter's folders inside `home`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    private = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    words = [str(word).format(port=port) for word in command]
    server = psutil.Popen(words, env=os.environ | private, cwd=home, **streams)
    try:
        _wait_for(server, port)
        yield f"http://127.0.0.1:{port}"
    finally:
        # On Windows, a command is a launcher whose child is the server, and neither can clean up.
        for process in [*(server.children(recursive=True) if psutil.WINDOWS else []), server]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        server.wait(60)


def _wait_for(server, port):
    for _ in range(900):
        assert server.poll() is None, "the server ended"
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise TimeoutError("the server did not start")
