// Packrat's plugin for Vite, written by `packrat init`. Keep it beside packrat.toml.
// `vite` runs the watcher and swaps art in the running game. `vite build` bakes first.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));
const ENGINES = "/@packrat-engines"; // a module with the game's own copy of its engine

export default function packrat(options = {}) {
  const { command = installed(), profile = "release", task = "atlas", inPublic = true } = options;
  const [program, ...first] = [command].flat();
  const running = []; // On a restart, Vite starts its new server before it closes the old one.
  let base, publicDir;

  async function start(args, stdout = "inherit") {
    const stdio = ["ignore", stdout, "inherit"];
    const env = { ...process.env, PYTHONUNBUFFERED: "1", PYTHONIOENCODING: "utf-8" };
    const child = spawn(program, [...first, ...args], { cwd: FOLDER, stdio, env });
    await once(child, "spawn").catch(({ code }) => {
      throw new Error(`Cannot run ${program} (${code}). Install Packrat, or set \`command\`.`);
    });
    return child;
  }

  async function bake(...args) {
    const [status] = await once(await start(["bake", ...args]), "exit");
    return status === 0;
  }

  const build = {
    name: "packrat:build",
    apply: "build",
    configResolved(config) {
      publicDir = config.publicDir || join(FOLDER, "public");
    },
    async buildStart() {
      const args = [profile ? ["--profile", profile] : [], inPublic ? ["--public", publicDir] : []];
      if (!(await bake(...args.flat()))) {
        this.error("Packrat could not bake the atlases. Its errors are above.");
      }
    },
  };

  const serve = {
    name: "packrat:serve",
    apply: (_, { command, isPreview }) => command === "serve" && !isPreview && !process.env.VITEST,
    async configResolved(config) {
      base = config.base;
      await bake(); // before Vite lists its public folder; the overlay will show any failure
    },
    async configureServer(server) {
      const args = ["watch", "--serve", "0", "--stop-with", `${process.pid}`, task];
      const watcher = await start(args, "pipe");
      const ended = new Promise((resolve) => watcher.once("close", resolve));
      const url = await address(watcher, ended, server.config.logger);
      ended.then(() => {
        const message = "Packrat's watcher has stopped. Restart Vite to bake again.";
        if (!watcher.killed) server.ws.send({ type: "error", err: { message, stack: "" } });
      });
      running.push({ watcher, ended });
      server.middlewares.use(`${base}@packrat`, (req, res) => forward(url, req, res));
    },
    async buildEnd() {
      const oldest = running.shift();
      oldest?.watcher.kill();
      await oldest?.ended;
    },
    resolveId: (id) => (id === ENGINES ? id : null),
    load: (id) => (id === ENGINES ? engines() : null),
    transformIndexHtml: () => [
      { tag: "script", attrs: { type: "module", src: `${base}@packrat/_/vite.js` } },
    ],
  };

  return [build, serve];
}

/** The project's own Packrat, or else the one on the path. */
function installed() {
  const file = process.platform === "win32" ? "Scripts/packrat.exe" : "bin/packrat";
  return [".venv", "venv"].map((name) => join(FOLDER, name, file)).find(existsSync) ?? "packrat";
}

/** Log what the watcher prints, and give its server's address once it is watching. */
function address(watcher, ended, logger) {
  return new Promise((resolve, reject) => {
    let url;
    createInterface(watcher.stdout).on("line", (line) => {
      url ??= line.match(/^Preview at (\S+)/)?.[1];
      logger.info(`[packrat] ${line}`);
      if (line.startsWith("Watching ")) resolve(url);
    });
    ended.then(() => reject(new Error("Packrat's watcher did not start. Its errors are above.")));
  });
}

/** The page reaches the watcher through Vite, so a phone or a container needs no second port. */
function forward(url, request, response) {
  get(url, { path: request.url }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers);
    pipeline(answer, response, () => {});
  }).on("error", () => response.destroy());
}

function engines() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(FOLDER, "package.json")));
  const used = { ...dependencies, ...devDependencies };
  return Object.entries({ pixi: "pixi.js", phaser: "phaser" })
    .map(([name, id]) => (used[id] ? `export * as ${name} from "${id}";` : `export let ${name};`))
    .join("\n");
}
