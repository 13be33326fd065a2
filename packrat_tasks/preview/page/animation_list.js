// A card for each animation of the atlas.

import { byId, count, element, formatMs, setChildren, truncated } from "./dom.js";
import { createCanvas, destroyCanvas, lengthOf, play, stepsOf } from "./player.js";

const list = byId("animations");

let cards = new Map(); // by name. Reusing them across bakes and searches keeps scroll and focus.
let shown = null; // the view model

list.addEventListener("scroll", () => {
  if (shown) shown.state.scroll = list.scrollTop;
});

export function showAnimationList(model, select) {
  const atlas = model?.atlas;
  if (atlas !== shown?.atlas) updateCards(atlas, select);
  byId("animation-list").hidden = !cards.size;
  if (model) {
    const { animations, subject, state } = model;
    for (const card of cards.values()) card.button.ariaCurrent = card.animation === subject;
    setChildren(
      list,
      animations.map(({ name }) => cards.get(name).button),
    );
    const all = atlas.animations.length;
    byId("animation-count").textContent = model.matches ? `${animations.length} of ${all}` : all;
    if (state !== shown?.state) list.scrollTop = state.scroll;
  }
  shown = model;
}

function updateCards(atlas, select) {
  const before = cards;
  cards = new Map();
  for (const animation of atlas?.animations ?? []) {
    const { name, frames } = animation;
    const card = before.get(name) ?? newCard(name, select);
    before.delete(name);
    cards.set(name, card);
    card.animation = animation;
    card.button.classList.toggle(
      "changed",
      frames.some((frame) => atlas.changed.has(frame)),
    );
    const facts = `${count(frames.length, "frame")} · ${formatMs(lengthOf(stepsOf(animation)))}`;
    if (card.facts.textContent !== facts) card.facts.textContent = facts;
    play(card.canvas, atlas, animation);
  }
  for (const { canvas } of before.values()) destroyCanvas(canvas);
}

function newCard(name, select) {
  const canvas = createCanvas();
  const facts = element("small", { className: "cut" });
  const properties = {
    className: "item animation",
    title: name,
    onclick: () => select("animation", name),
  };
  const button = element("button", properties, canvas, truncated("span", name), facts);
  return { button, canvas, facts };
}
