// What all cards share. Only those near the window hold pixels, so thousands cost little.

import { breakable, element } from "./dom.js";
import { embeddedFile } from "./embedded.js";
import { facts } from "./widgets.js";

const contents = new WeakMap(); // by card
const near = new Set();

const observer = new IntersectionObserver(
  (entries) => entries.forEach((entry) => (entry.isIntersecting ? load : release)(entry.target)),
  { rootMargin: "600px" },
);

/**
 * `build` is called when the card first comes near, and gives `{panes, buttons, pictures, draw}`.
 * `draw` gets the pictures by their keys, and is called again by `redraw`.
 * An optional `stop` is called when the card is far away again.
 */
export function card({ atlas, name, was, changes }, columns, pairs, build) {
  const tags = changes.map((change) => element("span", { className: `tag ${change}` }, change));
  const body = element("div", { className: "panes" });
  const tools = element("div", { className: "card-tools" });
  const title = element(
    "div",
    { className: "card-title" },
    element("h3", {}, was && [element("del", {}, breakable(was)), " → "], breakable(name)),
    element("small", {}, breakable(atlas)),
    tags,
  );
  const foot = element("div", { className: "card-foot" }, facts(pairs), tools);
  const made = element("article", { className: `card of-${columns}` }, title, body, foot);
  contents.set(made, { build, body, tools });
  observer.observe(made);
  return made;
}

export const redrawCards = () => near.forEach(redraw);

export function redraw(card) {
  const { built, images } = contents.get(card);
  if (images) built.draw(images);
}

/** A button that stays pressed, and draws its card again. */
export function toggle(label, changed) {
  function onclick() {
    const [pressed, card] = [button.ariaPressed !== "true", button.closest(".card")];
    button.ariaPressed = pressed;
    changed(pressed, card);
    redraw(card);
  }
  const button = element("button", { ariaPressed: false, onclick }, label);
  return button;
}

function enlarge(large, card) {
  card.classList.toggle("large", large);
  card.scrollIntoView({ block: "nearest" });
}

async function load(card) {
  const content = contents.get(card);
  if (!content.built) {
    content.built = content.build();
    content.body.append(...content.built.panes);
    content.tools.append(...(content.built.buttons ?? []), toggle("Enlarge", enlarge));
  }
  near.add(card);
  const decode = async (key) => [key, await createImageBitmap(embeddedFile(`picture:${key}`))];
  const images = await Promise.all([...new Set(content.built.pictures)].map(decode));
  if (!near.has(card)) return;
  content.images = new Map(images);
  redraw(card);
}

function release(card) {
  if (!near.delete(card)) return;
  const content = contents.get(card);
  content.built.stop?.();
  content.images?.forEach((image) => image.close());
  content.images = null;
  for (const canvas of card.querySelectorAll("canvas")) canvas.width = 0;
}

/** A fact that reads "old → new", or nothing if the two are equal. */
export const fromTo = (term, before, after) => before !== after && [term, `${before} → ${after}`];
