"""AssetPack, installed by npm on first use. It packs `raw/art` into `out`."""

from pathlib import Path

from benchmarks.peer_venv import peer_script

NAME, VERSION = "AssetPack", "1.7.0"
FINISHED = "finished"

# It packs the tagged folders below its entry, and never lets equal sprites share a rectangle.
_SCRIPT = f"""
import {{ createRequire }} from "node:module";
import {{ AssetPack }} from "@assetpack/core";
import {{ compress }} from "@assetpack/core/image";
import {{ texturePacker, texturePackerCompress }} from "@assetpack/core/texture-packer";

const packer = texturePacker({{
  texturePacker: {{ padding: 2, allowTrim: true, allowRotation: true, nameStyle: "relative" }},
  resolutionOptions: {{ resolutions: {{ default: 1 }}, maximumTextureSize: 2048 }},
}});
const types = {{ png: false, jpg: false, webp: false, astc: true }};
const toAstc = process.argv[2] === "astc" ? [compress(types), texturePackerCompress(types)] : [];
if (toAstc.length) {{
  // Without npm's install scripts it cannot ask the processor, and would take its slowest build.
  const {{ bin }} = createRequire(import.meta.url)("@gpu-tex-enc/astc/package.json");
  bin["astcenc-linux-x64-sse2"] = bin[`astcenc-linux-x64-${{process.argv[3]}}`];
}}
const project = new AssetPack({{
  entry: "raw",
  output: "out",
  cacheLocation: "cache",
  assetSettings: [{{ files: ["art"], metaData: {{ tps: true }} }}],
  logLevel: "error",
  strict: true,
  pipes: [packer, ...toAstc],
}});
const watches = process.argv[2] === "watch";
await (watches ? project.watch(() => console.log("{FINISHED}")) : project.run());
"""


def command() -> list[str]:
    return peer_script(f"@assetpack/core@{VERSION}", _SCRIPT)


def watch_command() -> list[str]:
    """Prints FINISHED after each build."""
    return [*command(), "watch"]


def astc_command() -> list[str]:
    """Also writes each page as ASTC 4x4, with the encoder's settings as they come."""
    info = Path("/proc/cpuinfo")
    has_avx2 = info.exists() and "avx2" in info.read_text().split()
    return [*command(), "astc", "avx2" if has_avx2 else "sse2"]
