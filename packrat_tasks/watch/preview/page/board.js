// A copy of the watcher's board, kept current by its event stream.

export const board = {
  atlases: new Map(), // the last bake of each, by name
  building: false,
  errors: [],
  warnings: [],
  connection: "opening", // then "open" or "lost"
};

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
