// The editor's requests. They go one at a time, so each save follows the one before it.

let last = Promise.resolve();

/** Run `task` once all earlier ones have ended. */
export const inTurn = (task) => (last = last.then(task, task));

/** Resolves to the answer or, if there is none, to `{problems, isConflict}`. */
export async function ask(request) {
  try {
    const response = await fetch("_/edit", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
    if (response.headers.get("Content-Type") === "application/json") {
      return { ...(await response.json()), isConflict: response.status === 409 };
    }
    const isOff = response.status === 501;
    return { problems: [isOff ? "The watcher now runs without `--edit`." : await response.text()] };
  } catch {
    return { problems: ["The watcher does not answer. Start `packrat watch --edit` again."] };
  }
}
