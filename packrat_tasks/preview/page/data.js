// Everything that the page fetches from the watcher. A report replaces this module.

import { build } from "./build_state.js";

const handlers = {
  state({ atlases, building, errors, warnings }) {
    build.atlases = new Map(atlases.map((bake) => [bake.name, bake]));
    Object.assign(build, { building, errors, warnings, connection: "open" });
  },
  atlas: (bake) => build.atlases.set(bake.name, bake),
  removed: ({ name }) => build.atlases.delete(name),
  status: (status) => Object.assign(build, status),
};

/** Call `changed` after each change. */
export function subscribe(changed) {
  let events;

  function connect() {
    events = new EventSource("_/events");
    for (const kind of Object.keys(handlers)) {
      events.addEventListener(kind, (event) => {
        handlers[kind](JSON.parse(event.data));
        changed();
      });
    }
    events.onerror = () => {
      build.connection = "lost";
      changed();
    };
  }

  // A browser allows six connections to one server, so hidden tabs close theirs.
  document.addEventListener("visibilitychange", () => {
    events?.close();
    if (!document.hidden) connect();
  });
  if (!document.hidden) connect();
}

export async function descriptionOf(name) {
  return (await get(`_/atlas?${new URLSearchParams({ name })}`)).json();
}

/** A page as a blob that the browser can decode. Rejects if it no longer has this hash. */
export async function fileOf({ path, hash }) {
  return (await get(`_/picture?${new URLSearchParams({ path, hash })}`)).blob();
}

async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}
