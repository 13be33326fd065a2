// A card for each animation of the atlas.

import { arrange, byId, count, element, span, tail } from "./dom.js";
import { lengthOf, play, retire, screen } from "./player.js";

const list = byId("animations");

let cards = new Map(); // by name. They outlive bakes and searches, which keeps scroll and focus.
let shown = null; // the scene

list.addEventListener("scroll", () => {
  if (shown) shown.spot.scroll = list.scrollTop;
});

export function showReel(scene, select) {
  const atlas = scene?.atlas;
  if (atlas !== shown?.atlas) recast(atlas, select);
  byId("reel").hidden = !cards.size;
  if (scene) {
    const { animations, subject, spot } = scene;
    for (const card of cards.values()) card.button.ariaCurrent = card.animation === subject;
    arrange(
      list,
      animations.map(({ name }) => cards.get(name).button),
    );
    const all = atlas.animations.length;
    byId("animation-count").textContent = scene.matches ? `${animations.length} of ${all}` : all;
    if (spot !== shown?.spot) list.scrollTop = spot.scroll;
  }
  shown = scene;
}

function recast(atlas, select) {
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
    const facts = `${count(frames.length, "frame")} · ${span(lengthOf(frames))}`;
    if (card.facts.textContent !== facts) card.facts.textContent = facts;
    play(card.canvas, atlas, animation);
  }
  for (const { canvas } of before.values()) retire(canvas);
}

function newCard(name, select) {
  const canvas = screen();
  const facts = element("small", { className: "cut" });
  const properties = {
    className: "item animation",
    title: name,
    onclick: () => select("animation", name),
  };
  const button = element("button", properties, canvas, tail("span", name), facts);
  return { button, canvas, facts };
}
