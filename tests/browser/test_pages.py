"""The decks and the site, with every outside request blocked. `make test-browser` builds them."""

import json
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from gradekit.course.copying import course_root
from gradekit.notebooks import code_of, read
from gradekit.sheets.questions import read_practice
from tests.browser.pages import go_to_slide_with, loaded, open_deck, open_speaker_view, settings

pytestmark = pytest.mark.browser
BUILD = course_root() / "build"
LECTURES = {path.stem: read(path) for path in course_root().glob("notebooks/*.ipynb")}
STEMS = sorted(LECTURES)
MOST_BYTES = 120_000_000
SLIDE_TEXTS = "Reveal.getSlides().map(slide => slide.textContent)"
FAULTS = """() => Reveal.getSlides().flatMap((slide, number) => {
    Reveal.slide(number);
    const faults = [], least = slide.querySelector(".answer") ? 240 : 330;
    if (slide.scrollHeight > slide.clientHeight) faults.push(`${slide.scrollHeight} px high`);
    if (slide.scrollWidth > slide.clientWidth) faults.push(`${slide.scrollWidth} px wide`);
    for (const image of slide.querySelectorAll("img"))
        if (image.offsetHeight < Math.min(least, image.naturalHeight || least))
            faults.push(`a figure of ${image.offsetHeight} px`);
    if (slide.querySelector(".answer") && slide.querySelector("aside")) faults.push("a late note");
    if (slide.querySelector("details:not(.code)")) faults.push("folded text");
    const prose = [...slide.querySelectorAll("p, li, td")].map(part => part.innerText).join();
    if (slide.querySelector("[data-mjx-error]") || prose.includes("$"))
        faults.push("broken maths");
    return faults.map(fault => `slide ${number + 1}, ${fault}: ${slide.innerText.slice(0, 90)}`);
})"""


@pytest.fixture(scope="module")
def site(serve):
    return serve("-m", "http.server", "{port}", "--bind", "127.0.0.1", "-d", BUILD / "site")


def lecture_with(widget):
    """Return the name of the last lecture that shows this widget."""
    return [stem for stem in STEMS if f"{widget}(" in code_of(LECTURES[stem])][-1]


def on_the_site(page, widget):
    page.goto((BUILD / f"site/notebooks/{lecture_with(widget)}.html").as_uri())
    return page.locator(f".live[data-folder*='/{widget}-']").first


def in_a_deck(page, widget):
    open_deck(page, BUILD, lecture_with(widget))
    return go_to_slide_with(page, f".live[data-folder*='/{widget}-']").locator(".live")


def move_to(figure, number, stop):
    """Move the slider with this number to the stop that reads `stop`."""
    controls = json.loads(figure.get_attribute("data-index"))["controls"]
    stops = [one["stops"] for one in controls if one["kind"] == "slider"][number]
    figure.locator("input[type=range]").nth(number).fill(str(stops.index(stop)))


def deepen(page, figure):
    """Move `depth_explorer` from depth 2 to depth 3."""
    picture = loaded(page, figure.locator("img"))
    before = picture.get_attribute("src")
    assert figure.locator(".numbers").inner_text().startswith("depth 2: 3 leaves")
    figure.locator("input[type=range]").press("ArrowRight")
    figure.locator(".numbers", has_text="depth 3: 5 leaves").wait_for()
    assert picture.get_attribute("src") != before and picture.evaluate("i => i.naturalWidth") > 900
    assert "depth 3: 5 leaves" in picture.get_attribute("alt")
    assert page.outside == []


@pytest.mark.parametrize("stem", STEMS)
def test_a_deck_works_offline_and_nothing_overflows(page, stem):
    open_deck(page, BUILD, stem)
    assert page.evaluate(FAULTS) == []
    assert page.locator("aside.notes").count() > 0
    assert page.outside == []
    page.evaluate("Reveal.slide(3)")
    page.shoot(f"deck-{stem}")

    # The speaker view shows the upcoming slide in a small copy of the deck, and finds it by number.
    slides = page.evaluate(SLIDE_TEXTS)
    page.set_viewport_size({"width": 400, "height": 250})
    page.reload()
    page.wait_for_function("Reveal.isReady()")
    assert page.evaluate(SLIDE_TEXTS) == slides


def test_the_speaker_view_shows_the_next_slide_as_upcoming(page):
    open_deck(page, BUILD, lecture_with("build_explorer"))
    slides, view = page.evaluate(SLIDE_TEXTS), open_speaker_view(page)
    upcoming = view.frame_locator("#upcoming-slide iframe").locator("section.present")
    upcoming.wait_for()
    for number in (1, len(slides) // 2, len(slides) - 2):
        page.evaluate("number => Reveal.slide(number)", number)
        expect(upcoming).to_have_text(slides[number + 1])


def test_a_control_moves_in_a_deck_and_the_answer_keeps_the_figure(page):
    deepen(page, in_a_deck(page, "depth_explorer"))
    slide = page.locator("section.present")
    assert slide.locator(".answer").count() == 0
    page.keyboard.press("PageDown")
    slide.locator(".answer").wait_for()
    assert slide.locator(".numbers").inner_text().startswith("depth 3")


def test_a_control_moves_on_the_site_and_frames_load_on_demand(page):
    fetched = set()
    page.on("request", lambda request: request.url.endswith(".webp") and fetched.add(request.url))
    deepen(page, on_the_site(page, "depth_explorer"))
    assert 2 <= len(fetched) <= 3


@pytest.mark.parametrize(
    "splits", [["x₁ ≤ 5.5", "x₂ ≤ 4.5", "x₂ ≤ 4.5"], ["x₂ ≤ 7.5", "x₁ ≤ 2.5", "x₁ ≤ 5.5"]]
)
def test_the_game_keeps_the_readers_splits_when_carts_tree_is_shown(page, splits):
    figure = in_a_deck(page, "build_explorer")
    for number, split in enumerate(splits):
        move_to(figure, number, split)
    figure.get_by_role("checkbox").check()
    expect(figure.locator(".numbers")).to_contain_text("CART")
    assert settings(figure)[:3] == splits


def test_moving_m_leaves_every_chosen_radius_alone(page):
    figure = on_the_site(page, "dbscan_explorer")
    radius, m = figure.locator("input[type=range]").all()
    for stop in range(0, int(radius.get_attribute("max")), 3):
        radius.fill(str(stop))
        chosen = settings(figure)[0]
        for key, end in [("End", "20"), ("Home", "1")]:
            m.press(key)
            assert settings(figure) == [chosen, end]


def test_a_control_that_gives_way_says_so(page):
    """This widget has too many sliders for all their combinations."""
    figure = on_the_site(page, "hyperparameter_explorer")
    for slider in figure.locator("input[type=range]").all():
        slider.press("Home" if slider.input_value() != "0" else "End")
        if "The nearest stored picture has" in figure.locator(".note").inner_text():
            return
    pytest.fail("no slider gave way")


def test_the_frames_stay_small_enough_to_copy():
    assert sum(path.stat().st_size for path in BUILD.glob("frames/*/*")) < MOST_BYTES


def test_a_quiz_explains_each_option(page, site):
    quiz = next(q for q in read_practice(course_root() / "exercises", "02_impurity") if q.options)
    page.goto(f"{site}/exercises/02_impurity.html")
    form = page.locator("form.quiz").first
    assert quiz.praise not in page.locator("article").inner_text()
    for letter, reason in zip("bacd", [quiz.praise, *quiz.mistakes], strict=True):
        form.get_by_label(f"({letter})").check()
        form.get_by_role("button").click()
        verdict = form.get_by_role("status").inner_text()
        assert reason.replace("`", "") in verdict and ("✓" in verdict) == (letter == "b")
    section = form.get_by_role("link").inner_text()
    form.get_by_role("link").click()
    heading = page.locator("section:has(> :target) > h2").inner_text()
    assert heading.strip("#\n") in section


def test_every_quiz_that_is_not_sealed_has_a_form():
    for path in (BUILD / "site/exercises").glob("*.html"):
        questions = read_practice(course_root() / "exercises", path.stem)
        quizzes = [one for one in questions if one.kind == "quiz" and not (one.sealed or one.exam)]
        assert path.read_bytes().count(b'<form class="quiz"') == len(quizzes), path.name


def test_no_link_on_the_site_is_dead():
    paths = [path for path in (BUILD / "site").rglob("*.html") if "_static" not in path.parts]
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}
    ids = {path: {"", *(tag["id"] for tag in s.find_all(id=True))} for path, s in pages.items()}
    dead = []
    for path, soup in pages.items():
        for link in (urlsplit(a["href"]) for a in soup.find_all("a", href=True)):
            target = (path.parent / unquote(link.path or path.name)).resolve()
            is_there = target.exists() and unquote(link.fragment) in ids.get(target, {""})
            dead += [] if link.scheme or is_there else [f"{path.name}: {link.geturl()}"]
    assert len(pages) > 30 and dead == []


@pytest.mark.parametrize("stem", STEMS)
def test_on_a_phone_only_what_says_so_is_cut_off(page, site, stem):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{site}/notebooks/{stem}.html")
    page.evaluate("window.MathJax?.startup?.promise.then(() => null)")
    fit = "q => [...document.querySelectorAll(q)].every(e => e.scrollWidth <= e.clientWidth + 1)"
    silent = "html, .live, :is(div.math, .text_html):not(.scrolls)"
    page.wait_for_function(fit, arg=silent)


def test_the_sites_menu_has_every_lecture_under_its_part(page, site):
    page.goto(site)
    menu = page.locator("nav.bd-links")
    links = menu.locator("a[href^='notebooks/']").evaluate_all("all => all.map(a => a.pathname)")
    assert links == [f"/notebooks/{stem}.html" for stem in STEMS]
    part = menu.locator(".caption:has-text('Part III') + ul")
    assert part.locator("a").first.get_attribute("href").startswith("notebooks/15_")


@pytest.mark.parametrize(
    ("query", "first"),
    [("09", "notebooks/09_"), ("lecture 9", "notebooks/09_"), ("sheet 09", "exercises/09_")],
)
def test_a_search_for_a_number_finds_that_page_first(page, site, query, first):
    page.goto(f"{site}/search.html?q={query}")
    assert page.locator("#search-results li a").first.get_attribute("href").startswith(first)


def test_the_site_shows_maths_and_widgets_offline(page, site):
    page.goto(f"{site}/notebooks/02_impurity.html")
    page.locator("mjx-container svg").first.wait_for()
    picture = loaded(page, page.locator(".cell", has_text="_explorer(").locator("img").first)
    assert picture.evaluate("image => image.naturalWidth > 300 && image.alt.includes(' ')")
    assert "Teaching note" not in page.content()
    assert page.outside == []
    page.shoot("site-lecture")


def test_the_site_is_searchable_and_has_no_solutions(page, site):
    page.goto(f"{site}/search.html?q=gower")
    for target in ("notebooks/09_dbscan", "exercises/09_dbscan", "api/lecturekit.html"):
        page.locator(f"#search-results a[href*='{target}']").first.wait_for()
    excerpts = page.locator("#search-results .context")
    excerpts.nth(2).wait_for()
    assert not [
        text for text in excerpts.all_inner_texts() if " Contents " in " ".join(text.split())
    ]
    page.shoot("site-search")
    assert page.outside == []
    assert list((BUILD / "site").rglob("*solutions*")) == []
