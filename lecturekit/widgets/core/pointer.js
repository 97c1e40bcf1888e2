// The browser's half of pointer.py.

const VIEW = "application/vnd.jupyter.widget-view+json";
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

// Only one message is sent at a time. Moves that happen meanwhile are sent together in the next
// message, and the kernel draws one picture for them, so a fast drag builds no backlog.
function sender(model) {
  let steps = [];
  let waiting = false;
  function flush() {
    waiting = steps.length > 0;
    if (waiting) model.send(steps);
    steps = [];
  }
  model.on("msg:custom", flush);
  return (step) => {
    steps.push(step);
    if (!waiting) flush();
  };
}

function followPointer(image, model) {
  const send = sender(model);
  let held = null;
  function place({ clientX, clientY }, [left, bottom, width, height]) {
    const box = image.getBoundingClientRect();
    const across = (clientX - box.left) / box.width;
    const up = (box.bottom - clientY) / box.height;
    return [(across - left) / width, (up - bottom) / height];
  }
  const areaAt = (event) =>
    model.get("areas").findIndex((area) => place(event, area).every((x) => x >= 0 && x <= 1));
  function report(event, pressed) {
    const shares = place(event, model.get("areas")[held.area]).map((x) => clamp(x, 0, 1));
    send([held.area, ...shares, pressed]);
  }
  image.draggable = false;
  image.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary || areaAt(event) < 0) return;
    event.preventDefault();
    held = { area: areaAt(event), id: event.pointerId };
    image.setPointerCapture(event.pointerId);
    report(event, true);
  };
  image.onpointermove = (event) => {
    if (held?.id === event.pointerId) report(event, false);
    else image.style.cursor = areaAt(event) < 0 ? "" : "crosshair";
  };
  image.onpointerup = image.onpointercancel = (event) => {
    if (held?.id === event.pointerId) held = null;
  };
  // A finger that lands anywhere else in the picture still scrolls the page.
  image.addEventListener("touchstart", (event) => held && event.preventDefault(), { passive: false });
}

// JupyterLab lets a widget's message run beside a cell, which could spoil the cell's figure.
// So this message, which the reader did not trigger, waits until the kernel is idle.
function askForSharpness(image, model, wasIdle = false) {
  const needed = (image.clientWidth * devicePixelRatio) / model.get("width");
  const density = clamp(Math.ceil(2 * needed - 0.1) / 2, 1, 3);
  if (!image.clientWidth || density === model.get("density")) return;
  const idle = model.widget_manager.kernel?.status !== "busy";
  if (!(idle && wasIdle)) return void setTimeout(askForSharpness, 250, image, model, idle);
  model.set("density", density);
  model.save_changes();
}

// An output holds a picture, and the address of a widget in the kernel. JupyterLab prefers the
// address, and says "model not found" once that kernel has ended. So the address is saved in the
// output's metadata, where it does no harm. The saved picture is the one last seen on the screen.
function saveAsPictures(notebook) {
  const toJSON = notebook.toJSON.bind(notebook);
  notebook.toJSON = () => {
    const saved = toJSON();
    for (const cell of saved.cells.filter((cell) => cell.outputs)) {
      cell.outputs = cell.outputs.map((output) => {
        const { [VIEW]: view, ...stored } = output.data ?? {};
        if (!view || !stored["image/png"]) return output;
        const data = { ...stored, ...notebook.lastSeen.get(view.model_id)?.() };
        return { ...output, data, metadata: { ...output.metadata, [VIEW]: view } };
      });
    }
    return saved;
  };
}

// Put a saved address back if its widget is still alive in the kernel. JupyterLab shows a widget
// only in a trusted cell, and does not trust a notebook that was saved before every cell had run.
// So the cell is trusted here, unless it has an output that could hold a script.
function revive(cell, manager) {
  const outputs = cell.outputs?.toJSON() ?? [];
  const types = outputs.flatMap((output) => Object.keys(output.data ?? {}));
  outputs.forEach((output, i) => {
    const view = output.metadata?.[VIEW];
    if (!view || !manager.has_model(view.model_id)) return;
    cell.outputs.set(i, { ...output, data: { ...output.data, [VIEW]: view } });
    if (types.every((type) => ["image/png", "text/plain"].includes(type))) cell.trusted = true;
  });
}

function keepPictures(manager) {
  const notebook = manager.context?.model;
  if (!notebook?.cells || notebook.lastSeen) return;
  notebook.lastSeen = new Map(); // by the widget's address: a function that returns its output
  saveAsPictures(notebook);
  for (const cell of notebook.cells) revive(cell, manager);
}

// Keep a copy of each picture that is shown, at the usual size even on a dense screen.
function rememberPictures(image, model) {
  const lastSeen = model.widget_manager.context?.model?.lastSeen;
  if (!lastSeen) return;
  const canvas = document.createElement("canvas");
  function copy() {
    canvas.width = model.get("width");
    canvas.height = Math.round((canvas.width * image.naturalHeight) / image.naturalWidth);
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    lastSeen.set(model.get("figure"), () => ({
      "image/png": canvas.toDataURL("image/png").split(",")[1],
      "text/plain": model.get("summary"),
    }));
  }
  image.addEventListener("load", copy);
  if (image.complete && image.naturalWidth) copy();
}

export default {
  initialize: ({ model }) => keepPictures(model.widget_manager),
  render({ model, el }) {
    let image = null;
    // Called once `el` is on the page, and again when the window or its zoom changes.
    const sizes = new ResizeObserver(() => {
      if (!el.clientWidth) return;
      if (!image) {
        image = el.closest(".widget-vbox").querySelector("img");
        if (!image) return;
        followPointer(image, model);
        rememberPictures(image, model);
        sizes.observe(image);
      }
      askForSharpness(image, model);
    });
    sizes.observe(el);
    return () => sizes.disconnect();
  },
};
