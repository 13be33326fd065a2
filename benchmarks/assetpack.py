"""AssetPack in watch mode, installed by npm on first use."""

import shutil

from benchmarks.peer_venv import peers_home
from benchmarks.process import BenchmarkError, measure

NAME, VERSION = "AssetPack", "1.7.0"
FINISHED = "finished"

# It packs the tagged folders below its entry.
_SCRIPT = f"""
import {{ AssetPack }} from "@assetpack/core";
import {{ texturePacker }} from "@assetpack/core/texture-packer";

const packer = texturePacker({{
  texturePacker: {{ padding: 2, allowTrim: true, allowRotation: true, nameStyle: "relative" }},
  resolutionOptions: {{ resolutions: {{ default: 1 }}, maximumTextureSize: 2048 }},
}});
await new AssetPack({{
  entry: "raw",
  output: "out",
  cacheLocation: "cache",
  assetSettings: [{{ files: ["art"], metaData: {{ tps: true }} }}],
  logLevel: "error",
  strict: true,
  pipes: [packer],
}}).watch(() => console.log("{FINISHED}"));
"""


def watch_command() -> list[str]:
    """Packs `raw/art` into `out`, and prints FINISHED after each build."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        raise BenchmarkError(f"{NAME} needs node and npm; --no-peer leaves it out")
    home = peers_home() / f"assetpack-{VERSION}"
    script = home / "watch.mjs"
    if not script.exists():
        home.mkdir(exist_ok=True)
        package = f"@assetpack/core@{VERSION}"
        measure([npm, "install", "--ignore-scripts", "--prefix", home, package], home)
    script.write_text(_SCRIPT)
    return [node, str(script)]
