// All that the page asks of the watcher. A report has another module in its place.

import { board } from "./board.js";

const hear = {
  state({ atlases, building, errors, warnings }) {
    board.atlases = new Map(atlases.map((bake) => [bake.name, bake]));
    Object.assign(board, { building, errors, warnings, connection: "open" });
  },
  atlas: (bake) => board.atlases.set(bake.name, bake),
  removed: ({ name }) => board.atlases.delete(name),
  status: (status) => Object.assign(board, status),
};

/** Call `changed` after each change. */
export function follow(changed) {
  let events;

  function connect() {
    events = new EventSource("_/events");
    for (const kind of Object.keys(hear)) {
      events.addEventListener(kind, (event) => {
        hear[kind](JSON.parse(event.data));
        changed();
      });
    }
    events.onerror = () => {
      board.connection = "lost";
      changed();
    };
  }

  // A browser allows six connections to one server, so tabs out of sight give theirs up.
  document.addEventListener("visibilitychange", () => {
    events?.close();
    if (!document.hidden) connect();
  });
  if (!document.hidden) connect();
}

export async function descriptionOf(name) {
  return (await get(`_/atlas?${new URLSearchParams({ name })}`)).json();
}

/** A page's file as a blob. Rejects if it no longer has this hash. */
export async function fileOf({ path, hash }) {
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return (await get(`files/${encoded}?hash=${hash}`)).blob();
}

async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}
