// The watcher's state: the status light, the title, errors, warnings and a lost connection.

import { build } from "./build_state.js";
import { byId, count, element, fill, withCode } from "./dom.js";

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
  const own = errors.filter(({ atlas }) => !atlas || atlas === atlasName);
  const others = errors.filter(({ atlas }) => atlas && atlas !== atlasName);
  const names = [...new Set(others.map(({ atlas }) => atlas))].sort();
  const where = names.length > 1 ? `${names.length} other atlases` : "another atlas";
  byId("errors").hidden = !errors.length;
  // A new error in the atlas on the screen unfolds its band. The others stay as they were left.
  if (band("own-errors", own, count(own.length, "error"))) byId("own-errors").open = true;
  band("other-errors", others, `${count(others.length, "error")} in ${where}: ${names.join(", ")}`);
  band("warnings", warnings, count(warnings.length, "warning"));
}

function summary() {
  if (build.connection === "opening") return ["Connecting", ""];
  if (build.connection === "lost") return ["Offline", "failing"];
  if (build.building) return ["Baking", "baking"];
  if (build.errors.length) return [count(build.errors.length, "error"), "failing"];
  return build.live ? ["Live", "live"] : ["Report", ""];
}

const listed = new Map(); // by band, so that text being copied or read aloud is not replaced

/** Fill a band that folds. Returns whether its problems have changed. */
function band(id, problems, title) {
  if (listed.get(id) === JSON.stringify(problems)) return false;
  listed.set(id, JSON.stringify(problems));
  const items = problems.slice(0, MOST_LISTED).map(item);
  const more = problems.length - items.length;
  byId(id).hidden = !problems.length;
  byId(id).querySelector("summary").textContent = problems.length ? title : "";
  fill(byId(id).querySelector("ul"), items, more && element("li", {}, `And ${more} more.`));
  return true;
}

function item({ file, cause, mend: fix }) {
  const advice = element("span", { className: "fix" }, withCode(`${fix}.`));
  const path = element("code", { className: "file" }, file);
  return element("li", {}, path, withCode(`: ${cause}. `), advice);
}
