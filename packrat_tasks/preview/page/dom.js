// Building elements, and the wording that the panels share.

export const byId = (id) => document.getElementById(id);

/** A new element. Strings among the children become text, so no name is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** Replace an element's children. Arrays are spread, and what is false or empty is left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(2).filter(Boolean));
}

/** Make `wanted` the children, without touching them if they are already: that keeps the focus. */
export function setChildren(parent, wanted) {
  const present = parent.children;
  const same = present.length === wanted.length && wanted.every((child, i) => child === present[i]);
  if (!same) parent.replaceChildren(...wanted);
}

/** Give a menu these `[value, label]` options. One that has them already stays open. */
export function setOptions(menu, options, value) {
  const present = [...menu.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(present) !== JSON.stringify(options)) {
    fill(
      menu,
      options.map(([value, label]) => element("option", { value }, label)),
    );
  }
  menu.value = value;
  menu.hidden = !options.length;
}

/** A path as children for an element, so that lines break after its slashes. */
export const breakable = (path) => path.split(/(?<=\/)/).flatMap((part) => [part, element("wbr")]);

/** A message as children for an element, with what it has between backticks as code. */
export const withCode = (message) =>
  message.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));

/** A name that is truncated at its start if it is too long. */
export const truncated = (tag, name) =>
  element(tag, { className: "cut tail" }, element("bdi", {}, name));

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const size = ([width, height]) => `${width} × ${height}`;
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;
export const formatMs = (ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${+(ms / 1000).toFixed(2)} s`;

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

/** A time of day rather than an age, which would need a timer to stay true. */
export const clock = (seconds) => CLOCK.format(seconds * 1000);
