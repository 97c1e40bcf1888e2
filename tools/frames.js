// Gives each stored widget its controls. A state has the number of a stop for each control.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function least(items, cost) {
  return items.reduce((best, item) => (cost(item) < cost(best) ? item : best));
}

// The frame to show when control k is moved to `stop`. A slider keeps to the frames that leave the
// others alone, if there are any. Otherwise the others give way, as little as they can.
function frameFor({controls, frames}, state, k, stop, byKey) {
  const apart = frame =>
    controls.reduce((sum, {kind, stops}, j) => {
      const gap = j === k ? 0 : Math.abs(frame.state[j] - state[j]);
      return sum + (kind === "slider" ? gap / stops.length : 10 * Math.sign(gap));
    }, 0);
  const line = frames.filter(frame => apart(frame) === 0);
  if (controls[k].kind !== "slider" || line.length === 1)
    return least(frames.filter(frame => frame.state[k] === stop), apart);
  const ahead = line.filter(frame => (frame.state[k] - state[k]) * (stop - state[k]) > 0);
  return least(byKey && ahead.length ? ahead : line, frame => Math.abs(frame.state[k] - stop));
}

function inputFor({kind, stops, live}) {
  const input =
    kind === "menu"
      ? element("select", {}, ...stops.map((text, stop) => new Option(text, stop)))
      : element("input", kind === "box" ? {type: "checkbox"} : {type: "range", max: stops.length - 1});
  input.disabled = !live;
  return input;
}

function enliven(figure) {
  const index = JSON.parse(figure.dataset.index), {controls} = index;
  const [picture, numbers] = figure.children, firstAlt = picture.alt;
  const inputs = controls.map(inputFor), readouts = controls.map(() => element("span", {}));
  const usual = "Stored pictures: a slider stops at the nearest. Dragging in the picture needs the notebook.";
  const note = element("p", {className: "note"}, usual);
  const labels = controls.map(({label, kind, live}, k) => {
    const parts = kind === "box" ? [inputs[k], label] : [label, inputs[k]];
    if (kind === "slider") parts.push(readouts[k]);
    readouts[k].style.minWidth = `${Math.max(...controls[k].stops.map(text => text.length))}ch`;
    return element("label", {className: kind}, ...parts, live ? "" : "(only in the notebook)");
  });
  figure.prepend(element("div", {className: "knobs"}, ...labels));
  figure.append(note);
  figure.dataset.preventSwipe = "";

  let state, byKey = false;
  function setControls(next) {
    state = next;
    inputs.forEach((input, k) => {
      input[input.type === "checkbox" ? "checked" : "value"] = state[k];
      readouts[k].textContent = controls[k].stops[state[k]];
      if (input.type === "range") input.ariaValueText = readouts[k].textContent;
    });
  }
  setControls(controls.map(control => control.start));

  figure.addEventListener("frame", ({detail: {frame, moved}}) => {
    const reads = k => `${controls[k].label}: ${controls[k].stops[frame.state[k]]}`;
    const all = [...controls.keys()], others = all.filter(k => k !== moved && frame.state[k] !== state[k]);
    setControls(frame.state);
    note.textContent = others.length ? `The nearest stored picture has ${others.map(reads).join(", ")}.` : usual;
    picture.onload = () => {
      const isFirst = all.every(k => frame.state[k] === controls[k].start);
      numbers.textContent = frame.numbers;
      picture.alt = isFirst ? firstAlt : `The figure at ${all.map(reads).join(", ")}. ${frame.numbers}`;
    };
    picture.onerror = () => (numbers.textContent = "This picture is missing. Keep the frames folder with the pages.");
    picture.src = figure.dataset.folder + frame.file;
  });

  figure.addEventListener("pointerdown", () => (byKey = false));
  figure.addEventListener("keydown", event => {
    byKey = true;
    if (event.key.startsWith("Arrow")) event.stopPropagation(); // or the page would turn too
  });
  inputs.forEach((input, moved) =>
    input.addEventListener("input", () => {
      const stop = Number(input.type === "checkbox" ? input.checked : input.value);
      const detail = {frame: frameFor(index, state, moved, stop, byKey), moved};
      for (const twin of document.querySelectorAll(`.live[data-folder="${figure.dataset.folder}"]`))
        twin.dispatchEvent(new CustomEvent("frame", {detail})); // a deck repeats it with the answer
    }),
  );
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".live").forEach(enliven));
