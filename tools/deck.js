// Fits the slides to the screen once their formulas are set, and then starts the deck.
"use strict";

const isShown = part => !part.matches(".section, aside");
const overflows = slide => slide.scrollHeight > slide.clientHeight;

// A copy of `box` round each of its paragraphs and tables.
function pieces(box) {
  if (!box.matches("div:not(.live)") || !box.children.length) return [box];
  return [...box.children].flatMap(pieces).map(piece => {
    const copy = box.cloneNode();
    copy.append(piece);
    return copy;
  });
}

// On a slide that is too full, a figure's code is folded first, and then smaller type is tried.
// If that is not enough, the rest goes on to a new slide. Other code stays with its output, unless
// the two fill more than a slide.
function fit(slide) {
  const foldable = [...slide.querySelectorAll("details.code")];
  if (overflows(slide)) foldable.forEach(code => (code.open = false));
  if (overflows(slide)) slide.classList.add("tight");
  if (!overflows(slide)) return;
  slide.classList.remove("tight");
  for (const part of [...slide.children])
    if (part.offsetHeight > 0.85 * slide.clientHeight) part.replaceWith(...pieces(part));
  const next = slide.cloneNode();
  while (overflows(slide)) {
    const parts = [...slide.children].filter(isShown);
    const starts = parts.slice(1).filter(part => !part.previousElementSibling.matches(".code"));
    const first = starts.at(-1) ?? parts.slice(1).findLast(part => !part.matches("details + *"));
    if (!first) break;
    next.prepend(...[...slide.children].slice([...slide.children].indexOf(first)));
  }
  if (!next.children.length) return;
  next.prepend(element("p", {className: "section"}, slide.dataset.section));
  foldable.forEach(code => (code.open ||= next.contains(code)));
  slide.after(next);
  fit(next);
}

// The text after a figure says what the figure shows. If that text is alone on the next slide, and
// there is room, the figure is shown again above it.
function repeatFigure(slide) {
  const last = [...(slide.previousElementSibling?.children ?? [])].findLast(isShown);
  if (!last?.matches("img:not(.repeated)") || slide.querySelector("h1, h2, h3, img, pre")) return;
  const copy = last.cloneNode();
  copy.className = "repeated";
  [...slide.children].find(isShown)?.before(copy);
  if (overflows(slide)) copy.remove();
}

// A clicker turns the page although a control has the focus.
addEventListener("keydown", event => {
  if (["PageUp", "PageDown", "Escape"].includes(event.key)) document.activeElement.blur();
}, true);

addEventListener("load", async () => {
  await MathJax.startup.promise;
  // The speaker view lacks the style that hides each formula's copy for screen readers.
  document.querySelectorAll("aside.notes mjx-assistive-mml").forEach(copy => copy.remove());
  document.querySelectorAll(".slides > section").forEach(fit);
  document.querySelectorAll(".slides > section").forEach(repeatFigure);
  document.body.classList.remove("fitting");
  Reveal.initialize({
    width: 1280, height: 720, margin: 0.02, center: false, display: "flex", controls: false,
    transition: "none", hash: true, slideNumber: "c/t", plugins: [RevealNotes],
    scrollActivationWidth: null,
  });
});
