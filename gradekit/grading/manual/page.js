// The marking page. The server decides every state and score; this draws them and sends keys.

import {$, make, update} from "./dom.js";

const STATES = {  // each with its sign in the class's strip
  open: ["", "Not marked yet."],
  started: ["…", "Begun. It counts once you confirm it."],
  marked: ["✓", "Marked."],
  blank: ["–", "The box is untouched, so it gets 0 unless you mark it."],
  overridden: ["✓", "overrides.csv sets this score, and wins over a mark made here."],
  changed: ["!", "The answer or the rubric has changed since this mark. Check it, and confirm."],
  conflict: ["!", "Conflict: these marks were made without seeing each other. Choose one."],
  disputed: ["!", "The points of an item of this mark are in conflict. Choose them below."],
};
const FIELDS = "input, textarea";
const PAUSE = 1000;  // milliseconds without a key, after which a comment is saved

// What is shown. It is kept in the browser's history, so that a reload returns to the same answer.
const view = history.state ?? {question: null, id: null, names: false, whole: false};
const drafts = new Map();  // text that is typed and not saved yet, by the id of its field
let board, answer, drawnAnswer, error = "";
let queue = Promise.resolve(), queued = 0, pauseTimer, isPointerDown = false;

const row = () => board.rows.find((one) => one.id === view.id);
const number = (points) => `${Math.round(points * 100) / 100}`;
const isTotal = () => board.question === "";
const isVeiled = () => isTotal() && !view.names;

// Run `action` after all earlier ones. So keys and typed text take effect in their order, and on
// the right student, however slowly the server answers.
function act(action) {
  queued++;
  queue = queue.then(async () => {
    try {
      await action();
      error = "";
    } catch (failure) {
      error = failure.message;
    }
    queued--;
    draw();
  });
}

async function ask(action, more = {}) {
  const body = JSON.stringify({...view, ...more});
  const lead = more.replaces ? "Not saved. " : "";
  // With keepalive, the browser completes a save even if the page is closed meanwhile.
  const reply = await fetch(action, {method: "POST", body, keepalive: true}).catch(() => {
    throw Error(`${lead}The server has stopped. Run lecturekit mark again, and open its new address.`);
  });
  if (!reply.ok) throw Error(lead + await reply.text());
  return reply.json();
}

// Moving between answers

async function load(changes) {
  board = await ask("class", changes);
  Object.assign(view, changes, {question: board.question});
  const first = row() ?? board.rows.find((one) => one.waits) ?? board.rows[0];
  if (first) await show(first.id, view.whole && first === row());
}

async function show(id, whole = false) {
  answer = await ask("answer", {id, whole});
  Object.assign(view, {id, whole});
  history.replaceState(view, "");
}

// An answer is left only once all that was typed for it is saved.
async function goToAnswer(id) {
  await saveDrafts();
  await show(id);
}

async function goToQuestion(question) {
  await saveDrafts();
  await load({question});
}

function step(by) {
  return goToAnswer(board.rows.at((board.rows.indexOf(row()) + by) % board.rows.length).id);
}

function turn(by) {
  const at = board.progress.findIndex((one) => one.name === board.question);
  return goToQuestion(board.progress.at((at + by) % board.progress.length).name);
}

// Saving marks

async function store(mark) {
  board = await ask("mark", {mark, replaces: row().versions.map((one) => one.id)});
}

async function save(changes) {
  if (isVeiled()) throw Error("Press n to see the flags first.");
  if (row().state === "conflict") throw Error("Choose one of the marks first.");
  const old = row().mark, known = board.rubric.map((item) => item.text);
  const mark = {...old, done: old.done && row().state !== "changed", ...changes, seen: answer.seen};
  await store({...mark, items: mark.items.filter((text) => known.includes(text))});
}

// Settle a conflict. Its keys are letters, so that a run of digits cannot settle one by accident.
async function take(index) {
  if (row().state !== "conflict" || isVeiled()) return;
  await store(row().versions[index].value);
  await saveDrafts();
}

// Apply a rubric item, or take it off. The items' sum then replaces any typed score.
async function choose(index) {
  const text = board.rubric[index]?.text, old = row().mark.items;
  if (text === undefined) return;
  const items = old.includes(text) ? old.filter((other) => other !== text) : [...old, text];
  await save({items, score: null, ...(items.length ? {} : {done: false})});
  drafts.delete("score");
  $(`points-${index}`)?.scrollIntoView({block: "nearest"});
  await saveDrafts();
}

async function chooseNothing() {
  drafts.delete("score");
  await saveDrafts();
  await finish({items: [], score: null});
}

// Something must be chosen, or else a second Enter by accident would give the next student 0.
async function confirm() {
  await saveDrafts();
  const {mark, state} = row();
  if (mark.items.length || mark.score !== null || mark.done || state === "conflict") return finish({});
  throw Error(`Nothing is chosen. Press ${board.rubric.length ? "an item's number, " : ""}0, or s for a score.`);
}

async function finish(changes) {
  await save({...changes, done: true});
  const at = board.rows.indexOf(row());
  const next = [...board.rows.slice(at + 1), ...board.rows.slice(0, at)].find((one) => one.waits);
  await show(next?.id ?? view.id);
}

// Saving the fields, whose ids are "comment", "score", and "points-0" and so on for the rubric

const itemIndex = (id) => Number(id.replace("points-", ""));

function savedText(id) {
  if (id === "comment" || id === "score") return `${row().mark[id] ?? ""}`;
  const item = board.rubric[itemIndex(id)];
  return item.disputed ? "" : `${item.points}`;
}

function parseNumber(text) {
  if (!/^[-+]?\d*[.,]?\d+$/.test(text)) throw Error(`Not saved. “${text}” is not a number.`);
  return Number(text.replace(",", "."));
}

async function saveField(id, text) {
  if (id === "comment") return save({comment: text});
  if (id === "score") return save({score: text ? parseNumber(text) : null});
  const item = itemIndex(id), replaces = board.rubric[item].entries.map((one) => one.id);
  board = await ask("points", {item, points: parseNumber(text), replaces});
}

// A draft that the server refuses stays in its field, and is tried again by the next action.
async function saveDraft(id) {
  const text = drafts.get(id)?.trim();
  if (text !== undefined && text !== savedText(id)) await saveField(id, text);
  drafts.delete(id);
}

// The comment comes first, so that a wrong number cannot hold it back.
async function saveDrafts() {
  for (const id of ["comment", ...drafts.keys()]) await saveDraft(id);
}

function fillIn(id, text) {
  drafts.set(id, text);
  return saveDrafts();
}

// The comments on other answers to this question, commonest first.
function earlierComments() {
  const counts = new Map();
  for (const {id, mark: {comment}} of board.rows) {
    if (comment && id !== view.id) counts.set(comment, (counts.get(comment) ?? 0) + 1);
  }
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

// Drawing

function button(key, label, action, pressed = null) {
  const onclick = (event) => { event.currentTarget.blur(); act(action); };
  const parts = key ? [make("kbd", {}, key), " ", label] : [label];
  return make("button", {onclick, ariaPressed: pressed}, ...parts);
}

function draw() {
  if (isPointerDown) return;  // a button that moved away from under the pointer would lose its click
  $("error").textContent = error;
  if (!board) return;
  drawProgress();
  document.querySelector("main").hidden = $("keys").hidden = !row();
  if (!row()) return;
  if (answer !== drawnAnswer) drawAnswer();
  drawHeadings(row());
  drawChoices(row());
  if (!queued) drawFields();  // until then, a field may hold text that is not among the drafts yet
}

function drawProgress() {
  const left = board.progress.reduce((sum, one) => sum + one.open, 0);
  $("sheet").textContent = document.title = `Marking ${board.sheet}`;
  $("marker").textContent = `Saved as you go, as ${board.marker}`;
  update($("questions"), board.progress.map(({name, open, all}) => button(
    "", `${name || "Whole submissions"}: ${open ? `${open} of ${all} open` : "done ✓"}`,
    () => goToQuestion(name), name === board.question)));
  const isDone = !board.rows.some((one) => one.waits);
  const next = board.is_counted ? "The grades are up to date." : "Now grade again, with the command below.";
  $("finished").textContent = !left ? `Nothing is left to mark. ${next}`
    : isDone ? "This question is done. Press ] for the next." : "";
  $("renew").hidden = board.is_counted;
  if ($("command").textContent !== board.command) $("command").textContent = board.command;  // keeps a selection
  update($("class"), board.rows.map((one, index) => Object.assign(
    button("", STATES[one.state][0], () => goToAnswer(one.id), one.id === view.id),
    {className: `${one.state} ${one.waits ? "waits" : ""}`, title: `${one.student || index + 1}: ${one.state}`, tabIndex: -1})));
}

function drawAnswer() {
  drawnAnswer = answer;
  const veil = "<p>These flags name files and people. Press <kbd>n</kbd> to show names.</p>";
  $("notes").innerHTML = isVeiled() ? veil : answer.notes.map((note) => `<p>${note}</p>`).join("");
  for (const part of ["cells", "prompt", "model"]) $(part).innerHTML = answer[part].trim();
  $("cells").hidden = isVeiled();
  $("cells").parentNode.scrollTop = $("rubric").scrollTop = 0;
  $("cells").querySelector("pre mark")?.scrollIntoView({block: "center"});
  $("class").querySelector("[aria-pressed=true]").scrollIntoView({block: "nearest"});
}

function drawHeadings(one) {
  const last = one.versions.at(-1);
  const place = `${isTotal() ? "Submission" : "Answer"} ${board.rows.indexOf(one) + 1} of ${board.rows.length}`;
  $("who").textContent = [place, one.student, view.whole && "the whole notebook"].filter(Boolean).join(" · ");
  $("beside").textContent = board.rubric.length ? "Model answer" : isTotal() ? "Automatic scores" : "What the grader found";
  const isScored = one.score !== null && !["open", "conflict", "disputed", "overridden"].includes(one.state);
  $("sum").textContent = `Score: ${isScored && !(isTotal() && one.mark.score === null) ? number(one.score) : "–"} of ${number(one.points)}`;
  const author = last && one.state !== "conflict" ? ` (${last.by}, ${last.at.slice(0, 16)})` : "";
  $("state").textContent = STATES[one.state][1] + author;
  $("state").className = one.waits && one.state !== "open" ? "waits" : "";
  $("everyone").hidden = !board.rubric.length;
  $("instead").textContent = isTotal() ? "A total of your own" : "A score of your own";
}

function drawChoices(one) {
  update($("versions"), one.state === "conflict" ? one.versions.map(drawVersion) : []);
  update($("choices"), [...board.rubric.map(drawItem), drawZero(one)]);
  const comments = earlierComments().map((text) => button("", text, () => fillIn("comment", text)));
  const hint = make("small", {}, "Earlier comments: click one, or press ↓ in the empty field");
  update($("comments"), comments.length ? [hint, ...comments] : []);
}

function drawFields() {
  for (const field of document.querySelectorAll(FIELDS)) {
    const text = drafts.get(field.id) ?? savedText(field.id);
    if (field.value.trim() === text.trim()) continue;
    field.value = text;
    if (field === document.activeElement) field.select();
  }
}

function drawVersion({by, at, score, value}, index) {
  const worth = isTotal() && value.score === null ? "the scores stand" : `${number(score)} of ${number(row().points)}`;
  const lines = [`${by}, ${at.slice(0, 16)}: ${worth}`, ...value.items.map((text) => `• ${text}`), value.comment];
  return make("div", {}, button("ab"[index], lines.join("\n").trim(), () => take(index)));
}

function drawItem(item, index) {
  const id = `points-${index}`;
  const title = `Its points, for everyone who has it. The sheet says ${item.in_the_sheet}.`;
  const label = item.text + (item.points === item.in_the_sheet ? "" : ` (${item.in_the_sheet} in the sheet)`);
  const offers = item.entries.map(({by, value}) => button("", `${by}: ${value}`, () => fillIn(id, `${value}`)));
  return make("div", {},
    button(index < 9 ? `${index + 1}` : "", label, () => choose(index), row().mark.items.includes(item.text)),
    make("input", {id, title, ariaLabel: title, autocomplete: "off"}),
    ...(item.disputed ? [make("p", {className: "dispute"}, "Conflict. Choose its points: ", ...offers)] : []));
}

function drawZero({mark, automatic}) {
  const label = board.rubric.some((item) => item.in_the_sheet > 0) ? "No item applies: 0 points"
    : board.rubric.length ? "Nothing to deduct: FULL marks"
    : isTotal() ? "Seen: the questions' scores stand" : `Keep the automatic score, ${number(automatic)}`;
  const hidden = automatic === null && !board.rubric.length;
  return make("div", {hidden}, button("0", label, chooseNothing, mark.done && !mark.items.length && mark.score === null));
}

// Keys, clicks and typing

const KEYS = {
  0: chooseNothing,
  Enter: confirm,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  "[": () => turn(-1),
  "]": () => turn(1),
  a: () => take(0),
  b: () => take(1),
  w: () => show(view.id, !view.whole),
  n: () => load({names: !view.names}),
};
for (let digit = 1; digit <= 9; digit++) KEYS[digit] = () => choose(digit - 1);

$("keys").append(
  button("←", "previous", KEYS.ArrowLeft), button("→", "next", KEYS.ArrowRight),
  button("[", "previous question", KEYS["["]), button("]", "next question", KEYS["]"]),
  button("w", "whole notebook", KEYS.w), button("n", "names", KEYS.n));
$("confirm").onclick = () => { $("confirm").blur(); act(confirm); };

function noteDraft({id, value}) {
  act(() => drafts.set(id, value));
  clearTimeout(pauseTimer);
  if (id === "comment") pauseTimer = setTimeout(() => drafts.has(id) && act(() => saveDraft(id)), PAUSE);
}

document.oninput = ({target}) => noteDraft(target);
document.addEventListener("focusout", ({target}) => target.matches(FIELDS) && act(saveDrafts));
// Select an item's points when their box is entered, so that a typed number replaces them.
$("choices").addEventListener("focusin", ({target}) => target.select?.());

// Save what is left. The browser also asks before it leaves, since the save may fail.
window.onbeforeunload = (event) => {
  if (!drafts.size && !queued) return;
  act(saveDrafts);
  event.preventDefault();
};

function releasePointer() {
  if (isPointerDown) setTimeout(draw);  // after the click
  isPointerDown = false;
}

document.onpointerdown = (event) => { isPointerDown = event.button === 0; };
document.onpointerup = document.onpointercancel = releasePointer;

function inField(event) {
  const field = event.target;
  if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
    event.preventDefault();
    field.blur();
  } else if (field.id === "comment" && event.key === "ArrowDown") {
    const comments = earlierComments(), at = comments.indexOf(field.value);
    if (at < 0 && field.value) return;
    field.value = comments[at + 1] ?? "";
    noteDraft(field);
  }
}

document.onkeydown = (event) => {
  releasePointer();
  if (event.target.matches(FIELDS)) return inField(event);
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(event.key);
  if (isShortcut || !board || !row() || (event.key === "Enter" && event.target.matches("button"))) return;
  const field = {s: $("score"), c: $("comment")}[event.key];
  if (!field && !KEYS[event.key]) return;
  event.preventDefault();
  if (field) {
    field.focus();
    field.select();
  } else if (!event.repeat || event.key.startsWith("Arrow")) {
    act(KEYS[event.key]);
  }
};

act(() => load({}));
