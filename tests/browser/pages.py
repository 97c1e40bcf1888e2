"""Steps that the browser tests take in a deck and on the site."""


def open_deck(page, build, stem):
    page.goto((build / "slides" / f"{stem}.html").as_uri())
    page.wait_for_function("Reveal.isReady()")


def go_to_slide_with(page, selector):
    """Turn to the first slide that has such an element, and return that slide."""
    find = "q => Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector(q)))"
    page.evaluate(find, selector)
    return page.locator("section.present")


def open_speaker_view(page):
    """Press S, and return the new window, which is as large as a small laptop's."""
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.set_viewport_size({"width": 1100, "height": 700})
    return popup.value


def loaded(page, picture):
    """Return the picture once it is there. A frame is only fetched when it is near the screen."""
    picture.scroll_into_view_if_needed()
    is_there = "image => image.complete && image.naturalWidth"
    page.wait_for_function(is_there, arg=picture.element_handle())
    return picture


def settings(figure):
    """Return how each control of a stored widget reads."""
    read = "i => i.ariaValueText ?? (i.type === 'checkbox' ? i.checked : i.selectedOptions[0].text)"
    return [control.evaluate(read) for control in figure.locator("input, select").all()]
