// The marking page. The server decides every state and score; this draws them and sends keys.

const $ = (id) => document.getElementById(id);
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
const view = {question: null, id: null, names: false, whole: false};
let board, answer, queue = Promise.resolve();

const row = () => board.rows.find((one) => one.id === view.id);
const number = (points) => `${Math.round(points * 100) / 100}`;
const isTotal = () => board.question === "";
const isVeiled = () => isTotal() && !view.names;

// Actions run in the order of their keys, each on what the one before has left.
function act(action) {
  queue = queue.then(async () => {
    try {
      await action();
      draw();
    } catch (error) {
      $("error").textContent = error.message;
    }
  });
}

async function ask(action, more = {}) {
  const body = JSON.stringify({...view, ...more});
  const lead = more.replaces ? "Not saved. " : "";
  const reply = await fetch(action, {method: "POST", body}).catch(() => {
    throw Error(`${lead}The server has stopped. Run lecturekit mark again, and open its new address.`);
  });
  if (!reply.ok) throw Error(lead + await reply.text());
  $("error").textContent = "";
  return reply.json();
}

async function load(changes) {
  board = await ask("class", changes);
  Object.assign(view, changes, {question: board.question});
  const first = row() ?? board.rows.find((one) => one.waits) ?? board.rows[0];
  if (first) await show(first.id, view.whole && first === row());
}

async function show(id, whole = false) {
  answer = await ask("answer", {id, whole});
  Object.assign(view, {id, whole});
  const veil = "<p>These flags name files and people. Press <kbd>n</kbd> to show names.</p>";
  $("notes").innerHTML = isVeiled() ? veil : answer.notes.map((note) => `<p>${note}</p>`).join("");
  for (const part of ["cells", "prompt", "model"]) $(part).innerHTML = answer[part].trim();
  $("cells").hidden = isVeiled();
  $("cells").parentNode.scrollTop = 0;
  $("cells").querySelector("pre mark")?.scrollIntoView({block: "center"});
  for (const name of ["score", "comment"]) $(name).value = row().mark[name] ?? "";
}

function step(by) {
  return show(board.rows.at((board.rows.indexOf(row()) + by) % board.rows.length).id);
}

function turn(by) {
  const at = board.progress.findIndex((one) => one.name === board.question);
  return load({question: board.progress.at((at + by) % board.progress.length).name});
}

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

// By letters, so that a run of digits cannot settle a conflict unseen.
async function take(index) {
  if (row().state !== "conflict" || isVeiled()) return;
  await store(row().versions[index].value);
  await show(view.id);
}

async function choose(index) {
  const text = board.rubric[index]?.text, old = row().mark.items;
  if (text === undefined) return;
  const items = old.includes(text) ? old.filter((other) => other !== text) : [...old, text];
  await save({items, score: null, ...(items.length ? {} : {done: false})});
  $("score").value = "";
}

async function finish(changes) {
  await save({...changes, done: true});
  const at = board.rows.indexOf(row());
  const next = [...board.rows.slice(at + 1), ...board.rows.slice(0, at)].find((one) => one.waits);
  await show(next?.id ?? view.id);
}

// A second Enter by accident must not give the next student 0.
function confirm() {
  const {mark, state} = row();
  if (mark.items.length || fields().score !== null || mark.done || state === "conflict") return finish(fields());
  throw Error(`Nothing is chosen. Press ${board.rubric.length ? "an item's number, " : ""}0, or s for a score.`);
}

function typed(text) {
  if (!/^[-+]?\d*[.,]?\d+$/.test(text.trim())) throw Error(`Not saved. “${text}” is not a number.`);
  return Number(text.replace(",", "."));
}

async function setPoints(item, text) {
  const replaces = board.rubric[item].entries.map((one) => one.id);
  board = await ask("points", {item, points: typed(text), replaces});
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function button(key, label, action, pressed = null) {
  const onclick = (event) => { event.currentTarget.blur(); act(action); };
  const parts = key ? [make("kbd", {}, key), " ", label] : [label];
  return make("button", {onclick, ariaPressed: pressed}, ...parts);
}

function draw() {
  const left = board.progress.reduce((sum, one) => sum + one.open, 0);
  $("sheet").textContent = document.title = `Marking ${board.sheet}`;
  $("marker").textContent = `Saved as you go, as ${board.marker}`;
  $("questions").replaceChildren(...board.progress.map(({name, open, all}) => button(
    "", `${name || "Whole submissions"}: ${open ? `${open} of ${all} open` : "done ✓"}`,
    () => load({question: name}), name === board.question)));
  const isDone = !board.rows.some((one) => one.waits);
  const next = board.is_counted ? "The grades are up to date." : "Now grade again, with the command below.";
  $("finished").textContent = !left ? `Nothing is left to mark. ${next}`
    : isDone ? "This question is done. Press ] for the next." : "";
  $("renew").replaceChildren(...(board.is_counted ? [] : [
    "Marks reach grades.csv, the feedback pages and upload.csv when you run: ", make("code", {}, board.command)]));
  $("class").replaceChildren(...board.rows.map((one, index) => Object.assign(
    button("", STATES[one.state][0], () => show(one.id), one.id === view.id),
    {className: `${one.state} ${one.waits ? "waits" : ""}`, title: `${one.student || index + 1}: ${one.state}`, tabIndex: -1})));
  $("class").querySelector("[aria-pressed=true]")?.scrollIntoView({block: "nearest"});
  document.querySelector("main").hidden = $("keys").hidden = !row();
  if (row()) drawMark(row());
}

function drawMark(one) {
  const isWritten = board.rubric.length > 0, last = one.versions.at(-1);
  const place = `${isTotal() ? "Submission" : "Answer"} ${board.rows.indexOf(one) + 1} of ${board.rows.length}`;
  $("who").textContent = [place, one.student, view.whole && "the whole notebook"].filter(Boolean).join(" · ");
  $("beside").textContent = isWritten ? "Model answer" : isTotal() ? "Automatic scores" : "What the grader found";
  const isScored = one.score !== null && !["open", "conflict", "disputed", "overridden"].includes(one.state);
  $("sum").textContent = `Score: ${isScored && !(isTotal() && one.mark.score === null) ? number(one.score) : "–"} of ${number(one.points)}`;
  const author = last && one.state !== "conflict" ? ` (${last.by}, ${last.at.slice(0, 16)})` : "";
  $("state").textContent = STATES[one.state][1] + author;
  $("state").className = one.waits && one.state !== "open" ? "waits" : "";
  $("fields").hidden = one.state === "conflict";
  $("everyone").hidden = !isWritten || one.state === "conflict";
  $("instead").textContent = isTotal() ? "A total of your own" : "A score of your own";
  const choices = one.state === "conflict" ? one.versions.map(drawVersion) : [...board.rubric.flatMap(drawItem), drawZero(one)];
  $("choices").replaceChildren(...choices);
  const reuse = (comment) => button("", comment, () => save({comment: $("comment").value = comment}));
  const hint = make("small", {}, "Earlier comments: click one, or press ↓ in the empty field");
  $("comments").replaceChildren(...(board.comments.length ? [hint, ...board.comments.map(reuse)] : []));
}

function drawVersion({by, at, score, value}, index) {
  const worth = isTotal() && value.score === null ? "the scores stand" : `${number(score)} of ${number(row().points)}`;
  const lines = [`${by}, ${at.slice(0, 16)}: ${worth}`, ...value.items.map((text) => `• ${text}`), value.comment];
  return make("div", {}, button("ab"[index], lines.join("\n").trim(), () => take(index)));
}

function drawItem(item, index) {
  const onchange = ({target}) => act(() => setPoints(index, target.value));
  const title = `Its points, for everyone who has it. The sheet says ${item.in_the_sheet}.`;
  const label = item.text + (item.points === item.in_the_sheet ? "" : ` (${item.in_the_sheet} in the sheet)`);
  const line = make("div", {},
    button(index < 9 ? `${index + 1}` : "", label, () => choose(index), row().mark.items.includes(item.text)),
    make("input", {value: item.disputed ? "" : item.points, onchange, title, ariaLabel: title}));
  const offers = item.entries.map(({by, value}) => button("", `${by}: ${value}`, () => setPoints(index, `${value}`)));
  return item.disputed ? [line, make("p", {className: "dispute"}, "Conflict. Choose its points: ", ...offers)] : [line];
}

function drawZero({mark, automatic}) {
  const label = board.rubric.some((item) => item.in_the_sheet > 0) ? "No item applies: 0 points"
    : board.rubric.length ? "Nothing to deduct: FULL marks"
    : isTotal() ? "Seen: the questions' scores stand" : `Keep the automatic score, ${number(automatic)}`;
  const hidden = automatic === null && !board.rubric.length;
  return make("div", {hidden}, button("0", label, KEYS[0], mark.done && !mark.items.length && mark.score === null));
}

const KEYS = {
  0: () => finish({items: [], score: null}),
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

// A field is saved when it is left. If that fails, confirming tries again and does not move on.
function fields() {
  const score = $("score").value;
  return {score: score.trim() ? typed(score) : null, comment: $("comment").value.trim()};
}
for (const name of ["score", "comment"]) {
  $(name).onblur = () => act(async () => {
    if (fields()[name] !== row().mark[name]) await save(fields());
  });
}

function inField(event) {
  const field = event.target, at = board.comments.indexOf(field.value);
  if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
    event.preventDefault();
    field.blur();
  } else if (field === $("comment") && event.key === "ArrowDown" && (at >= 0 || !field.value)) {
    field.value = board.comments[at + 1] ?? "";
  }
}

document.onkeydown = (event) => {
  if (event.target.matches("input, textarea")) return inField(event);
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
