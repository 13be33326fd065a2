// A copy of the watcher's state, which `data.js` keeps current.

export const build = {
  atlases: new Map(), // the last bake of each, by name
  building: false,
  errors: [],
  warnings: [],
  connection: "opening", // then "open" or "lost"
  live: true, // false in a report
};
