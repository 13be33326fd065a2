// The editor of pivots and nine-slices. Only `--edit` adds it to the page.

import { breakable, byId, element, fill, withCode } from "./dom.js";
import { ask, inTurn } from "./editor_client.js";
import { createPanel } from "./editor_panel.js";
import { Stage } from "./editor_stage.js";
import { attachEditor, visit } from "./main.js";

const MOST_GHOSTS = 12;

let model = null; // what the page shows
let atlas = null; // the last bake of the subject's atlas that it showed
let subject = null; // `{atlas, kind, name, scope}`
let answer = null; // the last that described the subject
let viewed = null; // the name of the frame on the stage
let draft = null; // `{key, value}`, while it is dragged or nudged
let unsaved = []; // drafts on their way to the watcher
let isTyping = false;
const history = { undo: [], redo: [] }; // of `{subject, change}`

const stage = new Stage(change, commit);
const panel = createPanel({
  save(key, value) {
    stage.take(key);
    change(key, value);
    commit();
  },
  typing: (isOn) => (isTyping = isOn),
  view(name) {
    viewed = name;
    draw();
  },
  widen(isOn) {
    subject = { ...subject, scope: isOn ? "sources" : "" };
    inTurn(refresh);
  },
  redraw: draw,
});
const button = (id, text, title, onclick) => element("button", { id, title, onclick }, text);
const buttons = {
  undo: button("undo", "Undo", "Undo (Ctrl+Z)", () => restore("undo")),
  redo: button("redo", "Redo", "Redo (Ctrl+Shift+Z)", () => restore("redo")),
};
const zoom = element(
  "span",
  { id: "editor-zoom", className: "group" },
  button("editor-zoom-out", "−", "Zoom out (-)", () => stage.camera.step(-1)),
  button("editor-fit", "Fit", "Fit the frame (0)", () => stage.camera.fit()),
  button("editor-zoom-in", "+", "Zoom in (+)", () => stage.camera.step(1)),
);
const keys = {
  "+": () => stage.camera.step(1),
  "=": () => stage.camera.step(1),
  "-": () => stage.camera.step(-1),
  1: () => stage.camera.zoomOnSelection(1),
  0: () => stage.camera.fit(),
  ",": () => step(-1),
  ".": () => step(1),
};
// It has the focus at first, so that Space or Enter presses no button.
const title = element("h3", { id: "editor-title", tabIndex: -1, autofocus: true });
const saved = element("output", { id: "editor-saved", className: "quiet" });
const problems = element("div", { id: "editor-problems", role: "alert" });
const body = element("div", { id: "editor-body" }, stage.element, panel.element);
const dialog = element(
  "dialog",
  { id: "editor", ariaLabel: "Pivot and nine-slice", onclose: commit },
  element(
    "div",
    { id: "editor-bar" },
    title,
    saved,
    zoom,
    element("span", { className: "group" }, buttons.undo, buttons.redo),
    button("editor-close", "Done", "Close the editor (Esc)", () => dialog.close()),
  ),
  problems,
  body,
);
const opener = button("edit", "Edit", "Edit the pivot and nine-slice (E)", open);

function open() {
  if (!model?.subject || dialog.open) return;
  const { selection } = model.state;
  dialog.showModal();
  turnTo({ atlas: model.atlas.name, kind: selection.kind, name: selection.name, scope: "" });
  viewed = model.subject.frames?.[selection.step]?.name;
  inTurn(async () => {
    await refresh();
    stage.focus();
  });
}

function turnTo(wanted) {
  [subject, answer, viewed, saved.textContent] = [wanted, null, null, ""];
  atlas = model?.atlas.name === subject.atlas ? model.atlas : null;
  stage.take("pivot");
  stage.camera.fit();
  complain();
  draw();
}

/** View the next (1) or previous (-1) of the frames that a change will reach. */
function step(direction) {
  const names = answer.sprites.map(({ name }) => name);
  viewed = names.at((Math.max(names.indexOf(viewed), 0) + direction) % names.length);
  draw();
}

const isBusy = () => stage.isDragging || draft || unsaved.length || isTyping;

/** Never under an edit in progress, which must be saved against the version that it began from. */
async function refresh() {
  const asked = subject;
  if (!dialog.open || isBusy()) return;
  const reply = await ask({ action: "show", ...asked });
  if (asked !== subject || isBusy()) return;
  if (reply.problems || !answer) complain(reply.problems);
  answer = reply.problems ? null : reply;
  draw();
}

function change(key, value) {
  draft = { key, value };
  draw();
}

function commit() {
  const [edit, edited, shown] = [draft, subject, answer];
  draft = null;
  if (!edit || !shown) return draw();
  unsaved.push(edit);
  saved.textContent = "Saving…";
  draw();
  inTurn(async () => {
    if (!unsaved.includes(edit)) return;
    const reply = await ask({ action: "save", ...edited, version: shown.version, ...edit });
    unsaved = reply.problems ? [] : unsaved.filter((other) => other !== edit);
    if (reply.change) history.undo.push({ subject: edited, change: reply.change });
    if (reply.change) history.redo = [];
    if (!reply.problems) Object.assign(shown, reply); // Later drafts build on this version.
    await conclude(reply, "Saved in");
  });
}

function restore(action) {
  commit();
  inTurn(async () => {
    const entry = history[action].at(-1);
    if (!entry) return;
    const reply = await ask({ action, ...entry.subject, change: entry.change });
    if (reply.isConflict) Object.assign(history, { undo: [], redo: [] });
    if (!reply.problems) {
      history[action === "undo" ? "redo" : "undo"].push(history[action].pop());
      await reveal(entry.subject, reply);
    }
    await conclude(reply, action === "undo" ? "Undone in" : "Redone in");
  });
}

/** Show what was undone or redone, in whichever atlas it is. Its art may have gone since. */
async function reveal(changed, reply) {
  if (!reply.sprites) return refresh();
  if (JSON.stringify(changed) !== JSON.stringify(subject)) {
    turnTo(changed);
    visit(changed.atlas, changed.name, changed.kind);
  }
  answer = Object.assign(answer ?? {}, reply);
}

async function conclude(reply, words) {
  saved.textContent = reply.problems ? "Not saved" : `${words} ${reply.config}`;
  if (reply.problems && !dialog.open) dialog.showModal();
  complain(reply.problems);
  draw();
  if (reply.problems) await refresh();
}

function complain(texts = []) {
  fill(
    problems,
    texts.map((text) => element("p", {}, withCode(text))),
  );
}

function draw() {
  if (!dialog.open) return;
  fill(title, breakable(subject.name));
  for (const action of ["undo", "redo"]) buttons[action].ariaDisabled = !history[action].length;
  body.hidden = zoom.hidden = !answer;
  if (answer) drawBody();
  const focused = document.activeElement;
  if (!dialog.contains(focused) || !focused.getClientRects().length) title.focus();
}

function drawBody() {
  const edits = Object.fromEntries(
    [...unsaved, draft].filter(Boolean).map((e) => [e.key, e.value]),
  );
  const sprites = answer.sprites.map((sprite) => ({ ...sprite, ...edits }));
  const sprite = sprites.find(({ name }) => name === viewed) ?? sprites[0];
  const others = sprites.filter((other) => other !== sprite && other.chosen && sprite.chosen);
  const smallest = [0, 1].map((axis) => Math.min(...sprites.map(({ size }) => size[axis])));
  const view = { atlas, sprite, sprites, smallest, step: panel.step() };
  panel.show({ ...view, sourceFrames: answer.sourceFrames, isWide: !!subject.scope });
  stage.show({ ...view, others: others.slice(0, MOST_GHOSTS) });
}

function onKey(event) {
  event.stopPropagation(); // The page's own keys rest while the editor is open.
  const { key, target, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (ctrlKey || metaKey) {
    const letter = key.toLowerCase();
    if (isTyping || !["z", "y"].includes(letter)) return;
    event.preventDefault();
    restore(letter === "y" || shiftKey ? "redo" : "undo");
  } else if (key === "Escape" && stage.isDragging) {
    event.preventDefault();
    stage.release();
    draft = null;
    draw();
  } else if (answer && !altKey && !target.matches("[type=number], select")) {
    if (Object.hasOwn(keys, key)) keys[key]();
    else stage.nudge(event);
  }
}

function onPageKey({ key, target, ctrlKey, metaKey, altKey }) {
  const isForBrowser = ctrlKey || metaKey || altKey || target.matches("input, select");
  if (key.toLowerCase() === "e" && !isForBrowser) open();
}

document.body.append(dialog);
byId("close").before(opener);
document.addEventListener("keydown", (event) => (dialog.open ? onKey(event) : onPageKey(event)));
addEventListener("focus", () => inTurn(refresh));
new ResizeObserver(draw).observe(stage.element);
attachEditor({
  show(shown) {
    model = shown;
    if (shown && shown.atlas.name === subject?.atlas) atlas = shown.atlas;
    draw();
  },
  built: () => inTurn(refresh), // A config can change, or be mended, with no new bake.
});
