// The list of atlases, and the menu that replaces it in a narrow window.

import { build } from "./build_state.js";
import {
  byId,
  clock,
  count,
  element,
  fill,
  percent,
  setChildren,
  setOptions,
  size,
  truncated,
} from "./dom.js";

const NATURAL = new Intl.Collator("en", { numeric: true });

let buttons = new Map(); // by name

/** With those that have never baked, which only their errors name. */
export function atlasNames() {
  const failing = build.errors.map((error) => error.atlas).filter(Boolean);
  return [...new Set([...build.atlases.keys(), ...failing])].sort(NATURAL.compare);
}

export function showAtlasList(current, choose) {
  const names = atlasNames();
  const failing = new Set(build.errors.map((error) => error.atlas));
  const edited = [...build.atlases.values()].filter((bake) => bake.editCount);
  const newest = edited.sort((a, b) => a.finished - b.finished).at(-1);

  const make = (name) =>
    element("button", { className: "item atlas", title: name, onclick: () => choose(name) });
  buttons = new Map(names.map((name) => [name, buttons.get(name) ?? make(name)]));
  for (const [name, button] of buttons) {
    const bake = build.atlases.get(name) ?? null;
    if (button.bake !== bake) label(button, name, bake);
    button.ariaCurrent = name === current;
    button.classList.toggle("failing", failing.has(name) || !!bake?.overBudget);
    button.classList.toggle("newest", bake === newest);
  }
  setChildren(byId("atlases"), [...buttons.values()]);
  byId("atlas-count").textContent = names.length || "";

  setOptions(
    byId("atlas-menu"),
    names.map((name) => [name, failing.has(name) ? `⚠ ${name}` : name]),
    current,
  );
  byId("atlas-menu").onchange = (event) => choose(event.target.value);

  // The page never switches atlas by itself, so it links to a save in another one.
  Object.assign(byId("elsewhere"), {
    hidden: !newest || newest.name === current,
    textContent: `Last save: ${newest?.name} →`,
    onclick: () => choose(newest.name),
  });
}

export const pagesLabel = ({ pageSizes, scaleLabel = "" }) =>
  pageSizes.length === 1 ? size(pageSizes[0]) + scaleLabel : count(pageSizes.length, "page");

/** Empty for outputs that the cache has no record of. */
export const fullLabel = ({ occupancy }) => (occupancy ? `${percent(occupancy)} full` : "");

function label(button, name, bake) {
  const small = (content) => element("small", {}, content);
  button.bake = bake;
  if (!bake) return fill(button, element("span", {}, truncated("b", name)), small("Not baked"));
  const meter = element("span", { className: "meter" });
  meter.style.setProperty("--full", percent(bake.occupancy));
  fill(
    button,
    element(
      "span",
      {},
      truncated("b", bake.name),
      bake.finished && small(element("time", {}, clock(bake.finished))),
    ),
    element("span", {}, small(pagesLabel(bake)), small(fullLabel(bake))),
    meter,
  );
}
