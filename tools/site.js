"use strict";

// Links in stored outputs are written for JupyterLab.
function linkToPages(part) {
  for (const link of part.querySelectorAll('a[href*=".ipynb"]:not([href*="://"])'))
    link.setAttribute("href", link.getAttribute("href").replace(".ipynb", ".html"));
}

function answerable(quiz) {
  const verdict = quiz.querySelector(".verdict");
  quiz.addEventListener("change", () => verdict.replaceChildren());
  quiz.addEventListener("submit", event => {
    event.preventDefault();
    const answer = new FormData(quiz).getAll("option").join("");
    verdict.innerHTML = JSON.parse(quiz.dataset.verdicts)[answer] ?? "Choose an option first.";
    linkToPages(verdict);
  });
}

function markWhatScrolls() {
  for (const part of document.querySelectorAll("div.math, .text_html, .pst-scrollable-table-container"))
    part.classList.toggle("scrolls", part.scrollWidth > part.clientWidth + 1);
}

// Search results for "09", "9" or "lecture 9". The last result is shown first.
function pagesWithNumber(query) {
  const [, kind, number] = query.trim().match(/^(lecture|sheet)?\s*(\d+)$/i) ?? [];
  if (!number) return [];
  const {docnames, titles, filenames} = Search._index;
  const first = kind?.toLowerCase() === "sheet" ? "exercises/" : "notebooks/";
  return docnames
    .map((page, k) => [page, titles[k], "", null, 100, filenames[k], "title"])
    .filter(([page]) => parseInt(page.split("/").at(-1)) === Number(number))
    .sort(([a], [b]) => a.startsWith(first) - b.startsWith(first));
}

document.addEventListener("DOMContentLoaded", () => {
  linkToPages(document);
  document.querySelectorAll("form.quiz").forEach(answerable);
  new ResizeObserver(markWhatScrolls).observe(document.querySelector("main"));
  if (typeof Search === "undefined") return;
  const search = Search._performSearch; // which ignores numbers
  Search._performSearch = (query, ...terms) => {
    const numbered = pagesWithNumber(query), pages = numbered.map(([page]) => page);
    return [...search(query, ...terms).filter(([page]) => !pages.includes(page)), ...numbered];
  };
  const textOf = Search.htmlToText; // which would take the theme's menus for the page's text
  Search.htmlToText = (html, anchor) => {
    const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    return textOf(`<div role="main">${article.innerHTML}</div>`, anchor);
  };
});
