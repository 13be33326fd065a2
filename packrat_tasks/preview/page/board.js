// A copy of the watcher's board, which `feed.js` keeps current.

export const board = {
  atlases: new Map(), // the last bake of each, by name
  building: false,
  errors: [],
  warnings: [],
  connection: "opening", // then "open" or "lost"
  live: true, // false in a report
};
