// Packrat's plugin for AssetPack, written by `packrat import`. Keep it beside packrat.toml.
// AssetPack skips the folders that packrat.toml names, runs Packrat, and lists its atlases.
//
// Options: `command` runs Packrat, as in ['uv', 'run', 'packrat']. `output` is Packrat's output
// folder, if that is not AssetPack's. `manifest` is the manifest's path, for AssetPack 0.x.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));

export default function withPackrat(config, options = {}) {
  const settings = readFileSync(join(FOLDER, "packrat.toml"), "utf8").replace(/^\s*#.*/gm, "");
  const isOurs = (path) => {
    const source = pathFrom(FOLDER, path);
    return settings.includes(JSON.stringify(source)) || settings.includes(`'${source}'`);
  };
  if (!config.pipes) return withPlugins(config, options, isOurs);

  const skip = {
    name: "packrat-skip",
    folder: true,
    // AssetPack starts afresh when a pipe's options change, and so sees an atlas come or go.
    defaultOptions: { sources: settings.match(/^\s*sources\b.*/gm) },
    test: (asset) => asset.isFolder && asset.metaData.tps && isOurs(asset.path),
    async transform(asset) {
      asset.skipChildren();
      return [];
    },
  };
  const bake = {
    name: "packrat-bake",
    defaultOptions: {},
    async finish(root, _, { entryPath, outputPath, pipeHash, internalMetaData = {} }) {
      const { output, includeMetaData } = pipeHash["pixi-manifest"]?.defaultOptions ?? {};
      const manifest = output && (dirname(output) === "." ? join(outputPath, output) : output);
      const data = new Map();
      for (const { path, allMetaData: tags } of includeMetaData ? folders(root) : []) {
        const own = Object.entries(tags).filter(([tag]) => !(tag in internalMetaData));
        data.set(nameOf(entryPath, path), { tags, ...Object.fromEntries(own) });
      }
      bakeAndList({ manifest, ...options }, outputPath, data);
    },
  };
  return { ...config, pipes: [skip, ...config.pipes, bake] };
}

/** AssetPack 0.x has plugins in place of pipes. */
function withPlugins(config, options, isOurs) {
  const plugins = { ...config.plugins };
  for (const [key, plugin] of Object.entries(plugins)) {
    if (plugin.name !== "texture-packer") continue;
    plugins[key] = {
      ...plugin,
      async transform(tree, ...others) {
        if (!isOurs(tree.path)) await plugin.transform.call(this, tree, ...others);
      },
    };
  }
  plugins.packrat = {
    name: "packrat",
    finish(root, { config: { entry, output } }) {
      const data = new Map();
      for (const { path, fileTags, pathTags } of folders(root)) {
        const name = nameOf(entry, path);
        data.set(`${name}/${posix.basename(name)}.json`, { tags: { ...fileTags, ...pathTags } });
      }
      bakeAndList(options, output, data);
    },
  };
  return { ...config, plugins };
}

/** A failure is not thrown, because AssetPack would log it and exit as if all were well. */
function bakeAndList({ command = installed(), output, manifest }, assets, data) {
  try {
    const [program, ...first] = [command].flat();
    const run = spawnSync(program, [...first, "bake"], { cwd: FOLDER, stdio: "inherit" });
    if (run.error) throw new Error(`Cannot run ${program}. Install Packrat, or set \`command\`.`);
    // After a failed bake, the last good atlases are still listed.
    if (manifest) list(manifest, assets, output ? resolve(FOLDER, output) : assets, data);
    if (run.status !== 0) throw new Error("The bake failed. Its errors are above.");
  } catch (error) {
    console.error(`[packrat] ${error.message}`);
    process.exitCode = 1;
  }
}

/** Add the assets of Packrat's bundles.json to AssetPack's manifest. */
function list(file, assets, atlases, data) {
  const ours = join(atlases, "bundles.json");
  if (!existsSync(ours)) {
    throw new Error(`There is no ${ours}. Set \`bundles\`, or pass Packrat's \`output\`.`);
  }
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  for (const { name, assets: listed } of JSON.parse(readFileSync(ours, "utf8")).bundles) {
    let bundle = manifest.bundles.find((other) => other.name === name);
    if (!bundle) manifest.bundles.push((bundle = { name, assets: [] }));
    for (const asset of listed) {
      const alias = [asset.alias].flat();
      const way = pathFrom(assets, atlases);
      const src = asset.src.map((source) => ({ ...source, src: posix.join(way, source.src) }));
      bundle.assets = bundle.assets.filter((other) => [other.alias].flat()[0] !== alias[0]);
      bundle.assets.push({ alias, src, data: data.get(alias[0]) });
    }
  }
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

function folders(asset) {
  const children = asset.children ?? Object.values(asset.files); // `files` in 0.x
  return asset.isFolder ? [asset, ...children.flatMap(folders)] : [];
}

function nameOf(entry, path) {
  return pathFrom(entry, path).replace(/\{[^}]*\}/g, "");
}

function pathFrom(folder, path) {
  return relative(folder, path).replaceAll(sep, "/");
}

/** The project's own Packrat, or else the one on the path. */
function installed() {
  const file = process.platform === "win32" ? "Scripts/packrat.exe" : "bin/packrat";
  return [".venv", "venv"].map((name) => join(FOLDER, name, file)).find(existsSync) ?? "packrat";
}
