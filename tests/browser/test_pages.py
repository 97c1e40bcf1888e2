"""The decks and the site, with every outside request blocked. `make test-browser` builds them."""

from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from gradekit.course.copying import course_root
from gradekit.sheets.questions import read_practice

pytestmark = pytest.mark.browser
BUILD = course_root() / "build"
STEMS = sorted(path.stem for path in (course_root() / "notebooks").glob("*.ipynb"))
FAULTS = """() => Reveal.getSlides().flatMap((slide, number) => {
    Reveal.slide(number);
    const faults = [], least = slide.querySelector(".answer") ? 240 : 330;
    if (slide.scrollHeight > slide.clientHeight) faults.push(`${slide.scrollHeight} px high`);
    if (slide.scrollWidth > slide.clientWidth) faults.push(`${slide.scrollWidth} px wide`);
    for (const image of slide.querySelectorAll("img"))
        if (image.offsetHeight < Math.min(least, image.naturalHeight || least))
            faults.push(`a figure of ${image.offsetHeight} px`);
    if (slide.querySelector(".answer") && slide.querySelector("aside")) faults.push("a late note");
    const prose = [...slide.querySelectorAll("p, li, td")].map(part => part.innerText).join();
    if (slide.querySelector("[data-mjx-error]") || prose.includes("$"))
        faults.push("broken maths");
    return faults.map(fault => `slide ${number + 1}, ${fault}: ${slide.innerText.slice(0, 90)}`);
})"""


@pytest.fixture(scope="module")
def site(serve):
    return serve("-m", "http.server", "{port}", "--bind", "127.0.0.1", "-d", BUILD / "site")


def open_deck(page, stem):
    page.goto((BUILD / "slides" / f"{stem}.html").as_uri())
    page.wait_for_function("Reveal.isReady()")


def loaded(page, picture):
    """A frame is only fetched once it is near the screen."""
    picture.scroll_into_view_if_needed()
    page.wait_for_function("image => image.naturalWidth", arg=picture.element_handle())
    return picture


def deepen(page, figure):
    """Lecture 01's first widget, from depth 2 to 3."""
    picture = loaded(page, figure.locator("img"))
    before = picture.get_attribute("src")
    assert figure.locator(".numbers").inner_text().startswith("depth 2: 3 leaves")
    figure.get_by_label("max depth").first.press("ArrowRight")
    figure.locator(".numbers", has_text="depth 3: 5 leaves").wait_for()
    assert picture.get_attribute("src") != before and picture.evaluate("i => i.naturalWidth") > 900
    assert "depth 3: 5 leaves" in picture.get_attribute("alt")
    assert page.outside == []


@pytest.mark.parametrize("stem", STEMS)
def test_a_deck_works_offline_and_nothing_overflows(page, stem):
    open_deck(page, stem)
    assert page.evaluate(FAULTS) == []
    assert page.locator("aside.notes").count() > 0
    assert page.outside == []
    page.evaluate("Reveal.slide(3)")
    page.shoot(f"deck-{stem}")


def test_a_control_moves_in_a_deck_and_the_answer_keeps_the_figure(page):
    open_deck(page, "01_reading_a_tree")
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.live')))")
    slide = page.locator("section.present")
    deepen(page, slide.locator(".live"))
    assert slide.locator(".answer").count() == 0
    page.keyboard.press("PageDown")
    slide.get_by_text("What to notice").wait_for()
    assert slide.locator(".numbers").inner_text().startswith("depth 3")


def test_a_deck_shows_the_code_of_what_is_printed(page):
    open_deck(page, "03_cart")
    slide = page.locator("section", has=page.locator("pre.printed")).first
    assert "for t in thresholds(x)" in slide.text_content()


def test_a_control_moves_on_the_site_and_frames_load_on_demand(page):
    fetched = set()
    page.on("request", lambda request: request.url.endswith(".webp") and fetched.add(request.url))
    page.goto((BUILD / "site/notebooks/01_reading_a_tree.html").as_uri())
    deepen(page, page.locator(".live").first)
    assert 2 <= len(fetched) <= 3


def test_a_control_that_gives_way_says_so(page, site):
    page.goto(f"{site}/notebooks/01_reading_a_tree.html")
    figure = page.locator(".live", has_text="petal width")
    for _ in range(3):
        figure.get_by_label("petal width").press("ArrowLeft")
    figure.locator(".numbers", has_text="3.0 × 1.7 cm").wait_for()
    assert "virginica 9.3%" in figure.inner_text()
    figure.get_by_label("petal length").press("ArrowRight")
    figure.locator(".numbers", has_text="3.1 × 2.0 cm").wait_for()
    assert "petal width (cm): 2.0" in figure.locator(".note").inner_text()


def test_a_quiz_explains_each_option(page, site):
    quiz = next(q for q in read_practice(course_root() / "exercises", "02_impurity") if q.options)
    page.goto(f"{site}/exercises/02_impurity.html")
    form = page.locator("form.quiz").first
    assert quiz.praise not in page.locator("article").inner_text()
    for letter, reason in zip("bacd", [quiz.praise, *quiz.mistakes], strict=True):
        form.get_by_label(f"({letter})").check()
        form.get_by_role("button").click()
        verdict = form.get_by_role("status").inner_text()
        assert reason in verdict and ("✓" in verdict) == (letter == "b")
    form.get_by_role("link").click()
    assert page.locator("section:has(> :target) > h2").inner_text().startswith("How impure can")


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


@pytest.mark.parametrize(("lecture", "wide"), [("09_dbscan", "math"), ("12_audit", "text_html")])
def test_on_a_phone_only_what_says_so_is_cut_off(page, site, lecture, wide):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{site}/notebooks/{lecture}.html")
    page.evaluate("window.MathJax?.startup?.promise.then(() => null)")
    page.locator(f".{wide}.scrolls").first.wait_for()
    fit = "q => [...document.querySelectorAll(q)].every(e => e.scrollWidth <= e.clientWidth + 1)"
    silent = "html, .live, :is(div.math, .text_html):not(.scrolls)"
    page.wait_for_function(fit, arg=silent)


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
