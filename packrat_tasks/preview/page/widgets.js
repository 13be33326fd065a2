// The headings, rows and lists that the sidebar is made of.

import { element } from "./dom.js";

export const heading = (title, note) => element("h2", {}, title, element("small", {}, note));
export const quiet = (text) => element("p", { className: "quiet" }, text);

/** A line that selects a frame, if there is one. */
export function row(frame, select, ...content) {
  const properties = {
    className: "item row",
    disabled: !frame,
    onclick: () => select("frame", frame.name),
  };
  return element("button", properties, content);
}

/** A list of `[term, value]` pairs. Those that are false are left out. */
export function facts(pairs) {
  const entry = ([term, value]) => [element("dt", {}, term), element("dd", {}, value)];
  return element("dl", {}, pairs.filter(Boolean).map(entry));
}
