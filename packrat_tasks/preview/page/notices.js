// The state of the watcher: the lamp, the tab's title, errors, warnings and a lost connection.

import { board } from "./board.js";
import { byId, count, element, fill } from "./dom.js";

const MOST_LISTED = 100;

export function showNotices(atlasName) {
  const { connection, errors, warnings } = board;
  const [text, mood] = summary();
  Object.assign(byId("status"), { textContent: text, className: mood });
  document.title = [mood === "failing" && `⚠ ${text}`, atlasName, "Packrat"]
    .filter(Boolean)
    .join(" · ");

  document.body.classList.toggle("lost", connection === "lost");
  byId("lost").hidden = connection !== "lost";
  list(byId("errors"), errors);
  byId("warnings").hidden = !warnings.length;
  byId("warnings").querySelector("summary").textContent = count(warnings.length, "warning");
  list(byId("warnings").querySelector("ul"), warnings);
}

function summary() {
  if (board.connection === "opening") return ["Connecting", ""];
  if (board.connection === "lost") return ["Offline", "failing"];
  if (board.building) return ["Baking", "baking"];
  if (board.errors.length) return [count(board.errors.length, "error"), "failing"];
  return board.live ? ["Live", "live"] : ["Report", ""];
}

const listed = new Map(); // by list, so that text that is being copied or read aloud stays put

function list(parent, faults) {
  if (listed.get(parent) === JSON.stringify(faults)) return;
  listed.set(parent, JSON.stringify(faults));
  const items = faults.slice(0, MOST_LISTED).map(item);
  const more = faults.length - items.length;
  fill(parent, items, more && element("li", {}, `And ${more} more.`));
}

function item({ file, cause, mend }) {
  const advice = element("span", { className: "mend" }, `${mend}.`);
  return element("li", {}, element("code", {}, file), `: ${cause}. `, advice);
}
