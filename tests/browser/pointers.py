"""A mouse and fingers. The browser treats their events as it treats those of a real device."""


def spots(widget, twin, *points):
    """Where points of the first draggable Axes are on the screen. `twin` is the same widget."""
    image = widget.locator("img")
    image.scroll_into_view_if_needed()
    box, ax = image.bounding_box(), next(iter(twin._scene.drag))
    shares = (ax.transData - ax.figure.transFigure).transform(points)
    return [(box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]) for x, y in shares]


def by_mouse(page, path, after_the_first_move=lambda: None):
    page.mouse.move(*path[0])
    page.mouse.down()
    for number, spot in enumerate(path[1:]):
        page.mouse.move(*spot)
        if number == 0:
            after_the_first_move()
    page.mouse.up()


def by_finger(page, path):
    """Playwright can move a finger only in Chromium, so Firefox gets the mouse instead."""
    if page.context.browser.browser_type.name == "firefox":
        by_mouse(page, path)
    else:
        Fingers(page).drag(path)


class Fingers:
    """Numbered fingers on Chromium's touch screen."""

    def __init__(self, page):
        self._screen, self._spots = page.context.new_cdp_session(page), {}
        self._screen.send(
            "Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2}
        )

    def down(self, spot, finger=0):
        self._spots[finger] = spot
        self._send("touchStart", self._spots)

    def move(self, spot, finger=0):
        self._spots[finger] = spot
        self._send("touchMove", self._spots)

    def up(self, finger=0):
        self._send("touchEnd", {finger: self._spots.pop(finger)})

    def cancel(self):
        """End every touch, as the system does when a dialog opens."""
        self._spots = {}
        self._send("touchCancel", {})

    def drag(self, path):
        self.down(path[0])
        for spot in path[1:]:
            self.move(spot)
        self.up()

    def _send(self, kind, spots):
        points = [{"id": finger, "x": x, "y": y} for finger, (x, y) in spots.items()]
        self._screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
