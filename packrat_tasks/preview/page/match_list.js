// The search box and the list of its matches, with the keys that move through them.

import { build } from "./build_state.js";
import { byId, count, element, setChildren } from "./dom.js";
import { find, indexOthers, unindexed } from "./search.js";
import { atlasUi, ui } from "./ui_state.js";

const MOST_ROWS = 100; // unless the keys have gone further
const PATIENCE = 1000; // ms that Enter waits for a better match in another atlas

const box = byId("search");
const list = byId("match-rows");

let rows = new Map(); // by key. Reusing them keeps the focus.
let actions;

const keyOf = ({ atlas, kind, name }) => JSON.stringify([atlas, kind, name]);
const matches = () => (ui.search.trim() ? find(ui.search, ui.searchedFrom) : []);

/** `show` redraws the page, `showSoon` redraws this list, and `visit` goes to a match. */
export function bindSearch(given) {
  actions = given;
  box.value = ui.search;
  box.oninput = () => {
    Object.assign(ui, { search: box.value, searchedFrom: ui.atlas });
    actions.show();
    list.scrollTop = 0;
  };
  box.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && !box.value) byId("page-view").querySelector("canvas").focus();
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    goToBest();
  };
  list.onkeydown = (event) => {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = [...list.children].indexOf(event.target) + direction;
    if (next < 0) box.focus();
    else goTo(next);
  };
}

async function goToBest() {
  const [text, [best]] = [ui.search, matches()];
  if (text.trim() && best?.rank !== 0) {
    const timeout = new Promise((resume) => best && setTimeout(resume, PATIENCE));
    await Promise.race([indexOthers(actions.showSoon), timeout]);
  }
  if (text === ui.search) goTo(0);
}

function goTo(position) {
  const match = matches()[position];
  if (!match) return;
  showMatches(position + 1);
  rows.get(keyOf(match)).focus();
  rows.get(keyOf(match)).click();
}

export function showMatches(least = [...list.children].indexOf(document.activeElement) + 1) {
  const isSearching = !!ui.search.trim();
  byId("matches").hidden = !isSearching;
  if (isSearching) indexOthers(actions.showSoon);

  const found = matches();
  const current = keyOf({ atlas: ui.atlas, ...(ui.atlas && atlasUi(ui.atlas).selection) });
  const before = rows;
  rows = new Map();
  for (const match of found.slice(0, Math.max(MOST_ROWS, least))) {
    const [key, isElsewhere] = [keyOf(match), match.atlas !== ui.searchedFrom];
    const known = before.get(key);
    const row = known?.isElsewhere === isElsewhere ? known : newRow(match, isElsewhere);
    row.ariaCurrent = key === current;
    rows.set(key, row);
  }
  setChildren(list, [...rows.values()]);
  byId("match-count").textContent = found.length.toLocaleString("en");
  byId("match-note").textContent = note(found.length);
}

function newRow({ atlas, kind, name }, isElsewhere) {
  const onclick = () => actions.visit(atlas, name, kind);
  const where = [kind === "animation" && kind, isElsewhere && `in ${atlas}`].filter(Boolean);
  return element(
    "button",
    { className: "item row", onclick, isElsewhere },
    isElsewhere ? element("span", {}, name) : name,
    where.length && element("small", { className: "where cut" }, where.join(" ")),
  );
}

function note(total) {
  const left = unindexed().length;
  if (left && build.connection === "open") return "Searching the other atlases…";
  if (left) return `Offline, so ${left} of the atlases could not be searched.`;
  if (total > rows.size) return `And ${count(total - rows.size, "other")}.`;
  return total ? "" : "No name or path has those words.";
}
