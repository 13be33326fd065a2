// The diff's page: totals, and then a card for each change. `diff/page.py` writes the data.

import { animationCard } from "./animation_card.js";
import { redrawCards } from "./card.js";
import { byId, element, fill, withCode } from "./dom.js";
import { embeddedJson } from "./embedded.js";
import { setPaused, togglePaused } from "./playing.js";
import { spriteCard } from "./sprite_card.js";
import { totals } from "./totals.js";
import { heading } from "./widgets.js";

const folded = (text) => text.normalize().toLowerCase();

const diff = embeddedJson("changes-data");
const sections = [
  section("Animations", diff.animations, animationCard),
  ...["Changed", "Retimed", "Renamed", "Added", "Removed"].map((title) => {
    const sprites = diff.sprites.filter((sprite) => sectionOf(sprite) === title);
    return section(title, sprites, spriteCard);
  }),
].filter(({ cards }) => cards.length);
let chosen = null; // the only section to show

function sectionOf({ before, after, changes }) {
  if (!before || !after) return after ? "Added" : "Removed";
  return { renamed: "Renamed", timing: "Retimed" }[changes.join()] ?? "Changed";
}

function section(title, changes, cardOf) {
  const cards = changes.map((change) => ({ card: cardOf(change), text: searchedText(change) }));
  const list = element("div", { className: "cards" });
  for (const { card } of cards) list.append(card);
  const onclick = () => {
    chosen = chosen === made ? null : made;
    filter();
  };
  const made = {
    cards,
    panel: element("section", { id: title.toLowerCase() + "-cards" }, heading(title), list),
    button: element("button", { className: title.toLowerCase(), onclick }, title, element("b")),
  };
  return made;
}

function searchedText({ atlas, name, was, changes, before, after }) {
  const words = [`${atlas}/${name}`, was, before?.source, after?.source, ...changes];
  return folded(words.join(" "));
}

function filter() {
  const words = folded(byId("filter").value).split(/\s+/);
  for (const section of sections) {
    let found = 0;
    for (const { card, text } of section.cards) {
      const matches = words.every((word) => text.includes(word));
      if (card.hidden === matches) card.hidden = !matches;
      found += matches;
    }
    section.panel.hidden = !found || (chosen ?? section) !== section;
    section.button.ariaPressed = chosen === section;
    section.button.lastChild.textContent = found.toLocaleString("en");
  }
  byId("totals").hidden = !diff.atlases.length || !!chosen || words.some(Boolean);
  byId("nothing").hidden = sections.some(({ panel }) => !panel.hidden);
  scrollTo(0, 0);
}

function showBackdrop() {
  document.documentElement.dataset.backdrop = byId("background").value;
}

document.title = `${diff.old} → ${diff.new} · Packrat`;
fill(byId("revisions"), `${diff.old} → ${diff.new}`);
fill(
  byId("notes"),
  diff.notes.map((note) => element("li", {}, withCode(note))),
);
fill(byId("totals"), totals(diff.atlases));
byId("nothing").textContent = sections.length
  ? "No change matches the filter."
  : diff.notes.length
    ? "No sprite changed in what could be compared."
    : `No sprite changed between ${diff.old} and ${diff.new}.`;
byId("kinds").append(...sections.map(({ button }) => button));
byId("changes").append(...sections.map(({ panel }) => panel));
byId("tools").hidden = !sections.length;
byId("pause-all").hidden = !diff.animations.length;
if (matchMedia("(prefers-color-scheme: light)").matches) byId("background").value = "light";

byId("filter").oninput = filter;
byId("background").onchange = showBackdrop;
byId("pause-all").onclick = togglePaused;
addEventListener("resize", redrawCards);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("filter")) return;
  event.preventDefault();
  byId("filter").select();
});
setPaused(matchMedia("(prefers-reduced-motion: reduce)").matches);
showBackdrop();
filter();
