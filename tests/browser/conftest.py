"""Browsers, kept to the loopback address, and servers that the tests start and end themselves."""

import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from gradekit.course.copying import copy_course
from gradekit.files import write_whole
from tests.servers import serving

SHOTS = Path(__file__).parents[2] / "build" / "screenshots"
SETTINGS = {
    "notebook-extension/tracker": '{"windowingMode": "none"}',
    "apputils-extension/notification": '{"fetchNews": "false"}',
}
PATIENCE = 120_000  # milliseconds
COMMAND = ["-c", "import sys; from lecturekit.cli import main; sys.exit(main())"]
LOCAL = ["--no-browser", "--port={port}"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET_FIREFOX = {  # Playwright itself turns off updates and telemetry
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,  # so that no other service of Firefox finds its server
    "network.proxy.type": 0,
}
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def program(variable, *names):
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    assert path, f"Install {names[0]}, or set {variable} to the browser's path."
    return path


@pytest.fixture(scope="module")
def launch():
    """Return a function that starts a browser by its name, at most once for a test file."""
    from playwright.sync_api import expect, sync_playwright

    @cache
    def launch(name):
        if name == "firefox":
            # This channel drives an ordinary Firefox, over WebDriver BiDi. It needs Playwright
            # 1.64: later versions send `setMediaFeaturesOverride`, which Firefox 153 refuses.
            path = program("FIREFOX", "firefox-esr", "firefox")
            return playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=QUIET_FIREFOX
            )
        path = program("CHROMIUM", "chromium")
        return playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-quic"])

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield launch


@pytest.fixture
def browser(launch, request):
    """Chromium, unless the test is marked `in_both_browsers`."""
    return launch(getattr(request, "param", "chromium"))


@pytest.fixture
def page(browser, request):
    """`page.outside` lists the requests that were blocked, and `page.shoot` keeps a picture."""
    screen = {"viewport": {"width": 1400, "height": 900}} | getattr(request, "param", {})
    context = browser.new_context(**screen)
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.outside = []
    page.shoot = lambda name: page.screenshot(path=SHOTS / f"{name}.png")

    def is_outside(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    context.route(is_outside, lambda route: (page.outside.append(route.request.url), route.abort()))
    yield page
    context.close()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Start Python with arguments in which {port} is a free port, and return the server's URL."""
    home = tmp_path_factory.mktemp("jupyter")
    for name, setting in SETTINGS.items():
        path = home / f"CONFIG/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        write_whole(path, setting)

    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving([sys.executable, *arguments], home))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A fresh copy of the course. A test file may define a course of its own instead."""
    folder = tmp_path_factory.mktemp("course")
    copy_course(folder)
    return folder


@pytest.fixture(scope="module")
def present(serve):
    """Return a function that runs `lecturekit present` on a lecture, and returns its URL."""
    return lambda lecture: serve(*COMMAND, "present", lecture, "--", *LOCAL, "--Voila.ip=127.0.0.1")


@pytest.fixture(scope="module")
def lab(serve, course):
    """Run `lecturekit lab` on the course, with the token `test`, and return the server's URL."""
    return serve(
        *(*COMMAND, "lab", course, "--", *LOCAL, "--ip=127.0.0.1"),
        *("--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    )
