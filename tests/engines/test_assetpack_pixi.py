"""Pixi loads an imported AssetPack tree through the manifest, by the names that AssetPack gave."""

import json
import os
import subprocess
import sys

import pytest
from support.assetpack import BARE_NAMES, Project, picture
from support.browser import PIXI
from support.doc_blocks import block_with
from support.web_art import from_png, installed

pytestmark = pytest.mark.engine

# Stands in for AssetPack, which is too large to install for one test. It calls the pipes as that
# does: it clears the output folder, offers each folder to each pipe, and then finishes each.
PIPES = """
import { writeFileSync } from 'node:fs';
export const pixiPipes = () => [
  { name: 'texture-packer', test: (asset) => asset.metaData.tps, transform() { process.exit(9); } },
  {
    name: 'pixi-manifest',
    defaultOptions: { output: 'manifest.json', includeMetaData: true },
    finish: (_, options, { outputPath }) => writeFileSync(`${outputPath}/manifest.json`,
      JSON.stringify({ bundles: [{ name: 'default', assets: [] }, { name: 'home', assets: [] }] })),
  },
];
"""
RUN = """
import { mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import config from './.assetpack.js';
const [entryPath, outputPath] = [resolve(config.entry), resolve(config.output)];
rmSync(outputPath, { recursive: true, force: true });
mkdirSync(outputPath, { recursive: true });
const tags = { tps: true };
const asset = { path: `${entryPath}/home{m}/ui{tps}`, isFolder: true, children: [],
  metaData: tags, allMetaData: tags, skipChildren() {} };
await config.pipes.find((pipe) => pipe.test?.(asset)).transform(asset);
const pipeHash = Object.fromEntries(config.pipes.map((pipe) => [pipe.name, pipe]));
const system = { entryPath, outputPath, pipeHash, internalMetaData: tags };
const root = { path: entryPath, isFolder: true, children: [asset], allMetaData: {} };
for (const pipe of config.pipes) {
  await pipe.finish?.(root, pipe.defaultOptions, system);
}
"""
SHOW = """async () => {
    const { Assets, Sprite } = PIXI;
    const texturePreference = { format: ['png'] };
    await Assets.init({ basePath: 'assets', manifest: 'manifest.json', texturePreference });
    await Assets.loadBundle('home');
    const sheet = Assets.get('ui');
    const renderer = await PIXI.autoDetectRenderer({ preference: 'webgl' });
    const frame = new PIXI.Rectangle(0, 0, 16, 12);
    const shoot = (name) => renderer.extract.base64({ target: Sprite.from(name), frame });
    const shots = await Promise.all(['ok', 'walk_1', 'walk_2'].map(shoot));
    return [sheet === Assets.get('home/ui'), sheet.animations.walk.length, shots];
}"""


@pytest.mark.runs_block("migrating.md", "withPackrat(")
def test_the_game_loads_after_assetpack_runs_again(tmp_path, browser, program):
    project = Project(tmp_path, BARE_NAMES)
    project.paint("home{m}/ui{tps}/keys/ok{tag}", "home{m}/ui{tps}/walk_1")
    project.packrat("import", "--replace", "raw")
    project.draw("home{m}/ui{tps}/walk_2", picture(2))
    project.write(
        ".assetpack.js", block_with("migrating.md", "withPackrat(").replace("raw-assets", "raw")
    )
    project.write("package.json", '{"type": "module"}')
    package = {"type": "module", "exports": {"./pixi": "./pixi.js"}}
    project.write("node_modules/@assetpack/core/package.json", json.dumps(package))
    project.write("node_modules/@assetpack/core/pixi.js", PIPES)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    command = [program("node"), project.write("run.js", RUN)]
    subprocess.run(command, cwd=tmp_path, env=project.environment(PATH=path), check=True)

    page = browser.open(browser.serve(tmp_path / "public"), installed(PIXI) / "dist/pixi.js")
    has_both_names, frames, shots = page.evaluate(SHOW)
    assert (has_both_names, frames) == (True, 2)
    for seed, shot in enumerate(shots):
        assert from_png(shot).tolist() == picture(seed).tolist()
    assert project.json("manifest.json")["bundles"][1]["assets"][0]["data"]["tags"] == {"tps": True}
    assert not browser.complaints

    project.write("raw/home{m}/ui{tps}/broken.png", "not a picture")
    failed = subprocess.run(command, cwd=tmp_path, env=project.environment(PATH=path), check=False)
    assert failed.returncode == 1


# Stands in for AssetPack 0.x, whose manifest plugin has finished before Packrat's does.
RUN_VERSION_0 = """
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import withPackrat from './packrat-assetpack.mjs';
const manifest = 'public/assets/manifest.json';
const config = withPackrat({ entry: 'raw', output: 'public/assets', plugins: {} }, { manifest });
const folder = (path, tags, ...files) =>
  ({ path: resolve(path), isFolder: true, fileTags: {}, pathTags: tags, files: { ...files } });
writeFileSync(manifest, '{"bundles": []}');
const atlas = folder('raw/ui{tps}{lazy}', { tps: true, lazy: true });
config.plugins.packrat.finish(folder('raw', {}, atlas), { config });
"""


def test_version_0s_manifest_keeps_an_atlas_tags(tmp_path, program):
    project = Project(tmp_path)
    plugins = "{ texture: pixiTexturePacker(), manifest: pixiManifest() }"
    config = f"export default {{ entry: 'raw', output: 'public/assets', plugins: {plugins} }}"
    project.write(".assetpack.js", config)
    project.paint("ui{tps}{lazy}/ok")
    project.packrat("import", "--replace", "raw")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    command = [program("node"), project.write("run.mjs", RUN_VERSION_0)]
    subprocess.run(command, cwd=tmp_path, env=project.environment(PATH=path), check=True)
    (asset,) = project.json("manifest.json")["bundles"][0]["assets"]
    assert asset["alias"] == ["ui/ui.json"]
    assert asset["data"] == {"tags": {"tps": True, "lazy": True}}
