"""A small TexturePacker project, with the atlas that it last published."""

import io
import json
import os
import posixpath

import numpy as np
from PIL import Image

from support.game import noise

SPRITES = {"hero": noise(1, 12, 10), "coin": noise(2, 6, 6)}
_PROJECT = """<data version="1.0"><struct type="Settings">
<key>fileFormatVersion</key><int>4</int>
<key>dataFormat</key><string>{format}</string>
<key>dataFileName</key><filename>{data}.json</filename>
<key>multiPack</key><{multipack}/>
<key>trimSpriteNames</key><true/>
<key>fileList</key><array><filename>{art}</filename></array>
</struct></data>"""


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    return file.getvalue()


def project(game, name="ui", data="web/ui", sprites=SPRITES, format="json-array"):
    """Its sprites lie in `NAME-art`. `data` is the descriptor's path without `.json`."""
    for sprite, pixels in sprites.items():
        game.write(f"{name}-art/{sprite}.png", png(pixels))
    multipack = str("{n}" in data).lower()
    text = _PROJECT.format(format=format, data=data, art=f"{name}-art", multipack=multipack)
    game.write(f"{name}.tps", text)


def publish(game, stem="web/ui", sprites=SPRITES, top=None, **fields):
    """One page, with the sprites in a row. `fields` add to the records of the sprites they name."""
    page, frames, x = np.zeros((16, 16 * len(sprites), 4), np.uint8), {}, 0
    for name, pixels in sprites.items():
        h, w = pixels.shape[:2]
        page[:h, x : x + w] = pixels
        size = {"w": w, "h": h}
        frames[name] = {"frame": {"x": x, "y": 0, **size}, "sourceSize": size}
        frames[name] |= fields.get(name, {})
        x += 16
    meta = {"image": posixpath.basename(stem) + ".png"}
    game.write(f"{stem}.png", png(page))
    game.write(f"{stem}.json", json.dumps({"frames": frames, "meta": meta, **(top or {})}))


def files(folder):
    """All that a folder holds, but for the cache and doit's own files."""
    paths = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    own = (".packrat/", ".doit", "__pycache__")
    return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(own)}


def without_packrat(game):
    for name in ("dodo.py", "packrat.toml"):
        os.remove(game.root / name)
    return game
