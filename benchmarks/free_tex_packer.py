"""free-tex-packer, installed by npm on first use. It packs `raw/art` into `out`, with no cache."""

from benchmarks.peer_venv import peer_script

NAME, VERSION = "free-tex-packer", "0.3.9"

# Its padding goes all round a sprite, so 1 leaves 2 between two.
_SCRIPT = """
import { readdir, readFile, writeFile } from "node:fs/promises";
import core from "free-tex-packer-core";

const sprites = [];
for (const path of (await readdir("raw/art", { recursive: true })).sort()) {
  if (/\\.png$/i.test(path)) sprites.push({ path, contents: await readFile(`raw/art/${path}`) });
}
const settings = { width: 2048, height: 2048, padding: 1, exporter: "JsonHash" };
for (const file of await core.packAsync(sprites, { ...settings, packer: process.argv[2] })) {
  await writeFile(`out/${file.name}`, file.buffer);
}
"""


def command(*, densest: bool = False) -> list[str]:
    """Trimming, turning and aliasing are on by default."""
    script = peer_script(f"free-tex-packer-core@{VERSION}", _SCRIPT)
    return [*script, "OptimalPacker" if densest else "MaxRectsBin"]
