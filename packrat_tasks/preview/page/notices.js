// The watcher's state: the status light, the title, errors, warnings and a lost connection.

import { build } from "./build_state.js";
import { byId, count, element, fill } from "./dom.js";

const MOST_LISTED = 100;

export function showNotices(atlasName) {
  const { connection, errors, warnings } = build;
  const [text, className] = summary();
  Object.assign(byId("status"), { textContent: text, className });
  document.title = [className === "failing" && `⚠ ${text}`, atlasName, "Packrat"]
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
  if (build.connection === "opening") return ["Connecting", ""];
  if (build.connection === "lost") return ["Offline", "failing"];
  if (build.building) return ["Baking", "baking"];
  if (build.errors.length) return [count(build.errors.length, "error"), "failing"];
  return build.live ? ["Live", "live"] : ["Report", ""];
}

const listed = new Map(); // by list, so that text being copied or read aloud is not replaced

function list(parent, problems) {
  if (listed.get(parent) === JSON.stringify(problems)) return;
  listed.set(parent, JSON.stringify(problems));
  const items = problems.slice(0, MOST_LISTED).map(item);
  const more = problems.length - items.length;
  fill(parent, items, more && element("li", {}, `And ${more} more.`));
}

function item({ file, cause, mend: fix }) {
  const advice = element("span", { className: "fix" }, `${fix}.`);
  return element("li", {}, element("code", {}, file), `: ${cause}. `, advice);
}
