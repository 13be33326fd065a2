"""A project as AssetPack's users have it."""

import json

from PIL import Image

from support.game import Game, margin, noise

CONFIG = """\
import { pixiPipes } from '@assetpack/core/pixi';

export default {
  entry: './raw', // entry: './old',
  output: './public/assets/',
  pipes: [...pixiPipes({ %s })],
};
"""
BARE_NAMES = "texturePacker: { texturePacker: { removeFileExtension: true } },"


class Project(Game):
    def __init__(self, root, options=""):
        super().__init__(root)
        for name in ("dodo.py", "packrat.toml"):
            (root / name).unlink()
        self.art.rmdir()
        self.art, self.out = root / "raw", root / "public/assets"
        self.write(".assetpack.js", CONFIG % options)

    def paint(self, *names):
        for seed, name in enumerate(names):
            self.draw(name, picture(seed))

    def bundles(self):
        """The names of each bundle's assets."""
        listed = self.json("bundles.json")["bundles"]
        return {b["name"]: [asset["alias"] for asset in b["assets"]] for b in listed}

    def json(self, path):
        return json.loads((self.out / path).read_bytes())

    def old_sheet(self, descriptor, page, *frames, scale=1, **more):
        """A descriptor of frames that look alike, and its page, as AssetPack writes them."""
        image = Image.fromarray(picture(0))
        box = {"x": 0, "y": 0, "w": image.width, "h": image.height}
        size = {"w": image.width, "h": image.height}
        record = {"frame": box, "rotated": False, "trimmed": False}
        record |= {"spriteSourceSize": box, "sourceSize": size}
        meta = {"app": "http://github.com/pixijs/assetpack", "image": page, "scale": scale}
        document = {"frames": dict.fromkeys(frames, record), **more, "meta": meta | {"size": size}}
        image.save(self.write(f"public/assets/{descriptor}", json.dumps(document)).parent / page)


def picture(seed):
    pixels = noise(seed, 12, 6)
    pixels[..., 3] = 255
    return margin(pixels, 2, 4, 2, 2)
