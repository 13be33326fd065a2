// The editor of pivots and nine-slices. Only `--edit` adds it to the page.

import { breakable, byId, element, fill, withCode } from "./dom.js";
import { ask, inTurn } from "./editor_client.js";
import { createPanel } from "./editor_panel.js";
import { Stage } from "./editor_stage.js";
import { onShown } from "./main.js";

const MOST_GHOSTS = 12;

let model = null; // what the page shows
let atlas = null; // the last bake of the subject's atlas that it showed
let subject = null; // `{atlas, kind, name}`
let answer = null; // the last that described the subject
let viewed = null; // the name of the frame on the stage
let draft = null; // `{key, value}`, while it is dragged or nudged
let unsaved = []; // drafts on their way to the watcher
let isTyping = false;
const history = { undo: [], redo: [] }; // of `{subject, change}`

const stage = new Stage(change, commit);
const panel = createPanel({
  change,
  commit,
  typing: (isOn) => (isTyping = isOn),
  view(name) {
    viewed = name;
    draw();
  },
  redraw: draw,
});
const button = (id, text, title, onclick) => element("button", { id, title, onclick }, text);
const buttons = {
  undo: button("undo", "Undo", "Undo (Ctrl+Z)", () => restore("undo")),
  redo: button("redo", "Redo", "Redo (Ctrl+Shift+Z)", () => restore("redo")),
};
const title = element("h3", { id: "editor-title" });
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
    element("span", { className: "group" }, buttons.undo, buttons.redo),
    button("editor-close", "Done", "Close the editor (Esc)", () => dialog.close()),
  ),
  problems,
  body,
);
const opener = button("edit", "Edit", "Edit the pivot and nine-slice (E)", open);

function open() {
  if (!model?.subject || dialog.open) return;
  const { kind, name, step } = model.state.selection;
  atlas = model.atlas;
  dialog.showModal();
  turnTo({ atlas: model.atlas.name, kind, name });
  viewed = model.subject.frames?.[step]?.name;
  inTurn(async () => {
    await refresh();
    [...stage.element.querySelectorAll("button:not([hidden])")].at(-1)?.focus();
  });
}

function turnTo(wanted) {
  [subject, answer, viewed, saved.textContent] = [wanted, null, null, ""];
  complain();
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
      if (entry.subject !== subject && entry.subject.atlas === subject.atlas) turnTo(entry.subject);
      if (entry.subject === subject) answer = Object.assign(answer ?? {}, reply);
    }
    const done = action === "undo" ? "Undone" : "Redone";
    await conclude(
      reply,
      entry.subject === subject ? `${done} in` : `${done} for ${entry.subject.name} in`,
    );
    if (entry.subject !== subject) await refresh();
  });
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
  body.hidden = !answer;
  if (!answer) return;
  const edits = Object.fromEntries(
    [...unsaved, draft].filter(Boolean).map((e) => [e.key, e.value]),
  );
  const sprites = answer.sprites.map((sprite) => ({ ...sprite, ...edits }));
  const sprite = sprites.find(({ name }) => name === viewed) ?? sprites[0];
  const others = sprites.filter((other) => other !== sprite && other.chosen && sprite.chosen);
  const smallest = [0, 1].map((axis) => Math.min(...sprites.map(({ size }) => size[axis])));
  const view = { atlas, sprite, sprites, smallest, step: panel.step() };
  panel.show(view);
  stage.show({ ...view, others: others.slice(0, MOST_GHOSTS) });
}

function onKey(event) {
  event.stopPropagation(); // The page's own keys rest while the editor is open.
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (isTyping || !["z", "y"].includes(key)) return;
  event.preventDefault();
  restore(key === "y" || event.shiftKey ? "redo" : "undo");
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
onShown((shown) => {
  const isNewBake = shown?.atlas !== model?.atlas;
  model = shown;
  if (shown && shown.atlas.name === subject?.atlas) atlas = shown.atlas;
  if (isNewBake || !answer) inTurn(refresh);
  draw();
});
