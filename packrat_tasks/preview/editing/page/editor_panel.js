// The editor's fields and buttons, and the frames that a change will reach.

import { count, element, fill, setChildren } from "./dom.js";
import { cleared, scaleToFit } from "./draw.js";
import { drawSprite } from "./editor_stage.js";
import {
  ANCHORS,
  inPixels,
  movedBorder,
  movedPivot,
  SIDES,
  usualBorders,
} from "./editor_values.js";

const THUMBNAIL = 44; // px
const PLACES = [
  "Top left",
  "Top",
  "Top right",
  "Left",
  "Centre",
  "Right",
  "Bottom left",
  "Bottom",
  "Bottom right",
];

/** `actions` has `save(key, value)`, `typing(isOn)`, `view(name)`, `widen(isOn)` and `redraw()`. */
export function createPanel(actions) {
  const { save } = actions;
  let shown; // what `show` was given
  let typedIn = null;

  function field(label, id, step, saveNumber) {
    const input = element("input", { id, type: "number", step });
    const done = (number) => {
      if (typedIn !== input) return;
      typedIn = null;
      actions.typing(false);
      if (Number.isFinite(number)) saveNumber(number);
      else actions.redraw();
    };
    input.oninput = () => actions.typing(!!(typedIn = input));
    input.onchange = input.onblur = () => done(input.valueAsNumber);
    input.onkeydown = (event) => {
      if (event.key !== "Escape" || typedIn !== input) return;
      event.preventDefault(); // It drops the number, and leaves the editor open.
      done(NaN);
    };
    return { input, label: element("label", {}, element("small", {}, label), input) };
  }

  const pivotFields = ["X", "Y"].map((name, axis) =>
    field(name, `pivot-${name.toLowerCase()}`, "any", (pixels) => {
      const { pivot, size } = shown.sprite;
      save("pivot", movedPivot(pivot ?? [0.5, 0.5], axis, pixels, size));
    }),
  );
  const borderFields = SIDES.map((name, side) =>
    field(name, `border-${name.toLowerCase()}`, 1, (pixels) => {
      const borders = shown.sprite.nine_slice ?? [0, 0, 0, 0];
      save("nine_slice", movedBorder(borders, side, pixels, shown.smallest));
    }),
  );
  const anchors = ANCHORS.map((anchor, i) =>
    element("button", {
      title: PLACES[i],
      ariaLabel: PLACES[i],
      onclick: () => save("pivot", anchor),
    }),
  );
  const toggle = (id, key, usual) =>
    element("button", { id, onclick: () => save(key, shown.sprite[key] ? null : usual()) });
  const toggles = {
    pivot: toggle("toggle-pivot", "pivot", () => [0.5, 0.5]),
    nine_slice: toggle("toggle-borders", "nine_slice", () => usualBorders(shown.smallest)),
  };
  const snap = element(
    "select",
    { id: "snap", onchange: actions.redraw },
    element("option", { value: 1 }, "Whole pixels"),
    element("option", { value: 0.5 }, "Half pixels"),
    element("option", { value: 0 }, "Off"),
  );
  const fractions = element("small");
  const reach = element("p", { id: "editor-reach" });
  const widen = element("input", {
    id: "editor-widen",
    type: "checkbox",
    onchange: () => actions.widen(widen.checked),
  });
  const widenText = element("span");
  const scope = element("label", { id: "editor-scope" }, widen, widenText);
  const strip = element("div", { id: "editor-frames" });
  const thumbnails = new Map();
  const labels = (fields) => fields.map(({ label }) => label);
  const row = (...children) => element("div", { className: "fields" }, children);

  const panel = element(
    "div",
    { id: "editor-panel" },
    reach,
    strip,
    scope,
    element("h2", {}, "Pivot", fractions, toggles.pivot),
    row(...labels(pivotFields), element("div", { id: "anchors" }, anchors)),
    element("label", { className: "snap" }, element("small", {}, "Snap to"), snap),
    element("h2", {}, "Nine-slice", toggles.nine_slice),
    row(...labels(borderFields)),
    element(
      "p",
      { className: "quiet" },
      "Numbers are in the art's own pixels. A double click places the pivot, and Alt drags it " +
        "freely. Arrow keys nudge the handle that you last took, by ten with Shift. " +
        "The wheel zooms, and dragging pans.",
    ),
  );

  function thumbnail(atlas, sprite) {
    const { name, size } = sprite;
    if (!thumbnails.has(name)) {
      const properties = { title: name, ariaLabel: name, onclick: () => actions.view(name) };
      thumbnails.set(name, element("button", properties, element("canvas")));
    }
    const button = thumbnails.get(name);
    button.ariaCurrent = name === shown.sprite.name;
    if (button.drawn !== atlas?.image(atlas.find("frame", name)?.page)) {
      button.drawn = atlas?.image(atlas.find("frame", name)?.page);
      const room = [THUMBNAIL, THUMBNAIL].map((length) => Math.round(length * devicePixelRatio));
      const scale = scaleToFit(size, room);
      const corner = room.map((length, axis) => Math.round((length - size[axis] * scale) / 2));
      const matrix = new DOMMatrix([scale, 0, 0, scale, ...corner]);
      drawSprite(cleared(button.firstChild, room), atlas, sprite, matrix);
    }
    return button;
  }

  function show(view) {
    shown = view;
    const { atlas, sprite, sprites, sourceFrames, isWide } = view;
    const pixels = sprite.pivot && inPixels(sprite.pivot, sprite.size);
    for (const [fields, values] of [
      [pivotFields, pixels],
      [borderFields, sprite.nine_slice],
    ]) {
      fields.forEach(({ input }, i) => input === typedIn || (input.value = values?.[i] ?? ""));
    }
    fractions.textContent = sprite.pivot?.map((part) => +part.toFixed(3)).join(", ") ?? "";
    anchors.forEach((button, i) => (button.ariaPressed = `${ANCHORS[i]}` === `${sprite.pivot}`));
    for (const [key, button] of Object.entries(toggles)) {
      button.textContent = sprite[key] ? "Clear" : "Add";
    }
    const isWider = !isWide && sprites.some(({ chosen }) => !chosen);
    fill(reach, reachOf(sprites, isWider));
    reach.classList.toggle("wider", isWider);
    widen.checked = isWide;
    widenText.textContent = `Change all ${sourceFrames} frames of ${filesOf(sprites)}`;
    scope.hidden = sourceFrames <= sprites.filter(({ chosen }) => chosen).length;
    strip.hidden = sprites.length < 2;
    setChildren(
      strip,
      sprites.map((each) => thumbnail(atlas, each)),
    );
  }

  return { element: panel, show, step: () => Number(snap.value) };
}

function filesOf(sprites) {
  const files = [...new Set(sprites.map(({ source }) => source))];
  return files.length > 2 ? count(files.length, "file") : files.join(" and ");
}

function reachOf(sprites, isWider) {
  if (sprites.length === 1) return `Changes apply to ${sprites[0].name} alone.`;
  const chosen = sprites.filter(({ chosen }) => chosen).length;
  const differ = (key) => new Set(sprites.map((sprite) => `${sprite[key]}`)).size > 1;
  return [
    `Changes apply to the ${sprites.length} frames below, from ${filesOf(sprites)}`,
    isWider ? `, not just the ${chosen} that you chose: a rule cannot tell them apart.` : ".",
    differ("size") && " They differ in size, so a pivot lies at the same fraction of each.",
    differ("pivot") && " Their pivots differ now, and a new one replaces them all.",
    differ("nine_slice") && " Their borders differ now, and new ones replace them all.",
  ];
}
