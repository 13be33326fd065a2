"""`packrat unpack` run in this process, and one small atlas written out in every format."""

import io
import json
import plistlib
import tomllib
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
from PIL import Image

from packrat_tasks.cli import main
from support.game import Run, margin, noise, rgba

KEPT = noise(1, 10, 6)
HERO = margin(KEPT, 2, 1, 4, 5)  # 16 x 12

RECORD = {
    "frame": {"x": 2, "y": 3, "w": 10, "h": 6},
    "rotated": True,
    "spriteSourceSize": {"x": 2, "y": 1, "w": 10, "h": 6},
    "sourceSize": {"w": 16, "h": 12},
}
META = {"image": "page.png", "size": {"w": 20, "h": 16}}
OLD_GDX = """
anticlockwise.png
size: 20, 16
format: RGBA8888
hero
  rotate: true
  xy: 2, 3
  size: 10, 6
  orig: 16, 12
  offset: 2, 5
  index: -1
"""
NEW_GDX = "anticlockwise.png\nsize:20,16\nhero\nbounds:2,3,10,6\noffsets:2,5,16,12\nrotate:90\n"
STARLING = """<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="page.png">
  <SubTexture name="hero" x="2" y="3" width="6" height="10" rotated="true"
    frameX="-2" frameY="-1" frameWidth="16" frameHeight="12"/>
</TextureAtlas>
"""
COCOS_2 = {"frame": "{{2,3},{10,6}}", "offset": "{-1,2}", "rotated": True, "sourceSize": "{16,12}"}
COCOS_3 = {
    "textureRect": "{{2, 3}, {10, 6}}",
    "spriteOffset": "{-1, 2}",
    "textureRotated": True,
    "spriteSourceSize": "{16, 12}",
}


def hashed(meta=META, **changes):
    return json.dumps({"frames": {"hero": RECORD | changes}, "meta": meta}, indent=1)


def array(*names, meta=META, **changes):
    frames = [RECORD | {"filename": name} | changes for name in names]
    return json.dumps({"frames": frames, "meta": meta}, indent=1)


def plist(record, image="page.png", **options):
    data = {"frames": {"hero": record}, "metadata": {"textureFileName": image}}
    return plistlib.dumps(data, **options)


TEXTS = {
    "hash": hashed(),
    "array": array("hero"),
    "multiatlas": json.dumps({"textures": [META | {"frames": [RECORD | {"filename": "hero"}]}]}),
    "old libGDX": OLD_GDX,
    "new libGDX": NEW_GDX,
    "Starling": STARLING,
    "cocos2d 2": plist(COCOS_2).decode(),
    "cocos2d 3": plist(COCOS_3).decode(),
}


def page_with(pixels):
    """The pixels at (2, 3) of a page of 20 x 16 that is otherwise noise."""
    page = noise(2, 20, 16)
    page[3 : 3 + pixels.shape[0], 2 : 2 + pixels.shape[1]] = pixels
    return Image.fromarray(page)


def unpack(descriptor, folder, *options, fails=False):
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        status = main(["unpack", str(descriptor), str(folder), *options])
    assert fails is None or bool(status) == fails, output.getvalue()
    return Run(status, output.getvalue(), [])


def sprites_in(folder):
    files = (path for path in folder.rglob("*.png") if path.is_file())
    return {path.relative_to(folder).as_posix()[:-4]: rgba(path) for path in files}


def assert_same(found, expected):
    assert sorted(found) == sorted(expected)
    for name, pixels in expected.items():
        assert np.array_equal(found[name], pixels), name


class Desk:
    """A folder of pages, on which descriptors are tried. They unpack to `out`."""

    def __init__(self, root):
        self.root, self.descriptor, self.out = root, root / "atlas.txt", root / "out"
        for name, turns in {"page": -1, "anticlockwise": 1, "upright": 0, "over": 2}.items():
            page_with(np.rot90(KEPT, turns)).save(root / f"{name}.png")

    def unpack(self, content, *options, fails=False):
        self.descriptor.write_bytes(content.encode() if isinstance(content, str) else content)
        return unpack(self.descriptor, self.out, *options, fails=fails)

    def sprites(self, content, *options):
        self.unpack(content, *options)
        return sprites_in(self.out)

    def refusal(self, content):
        """The one line that is printed, having checked that nothing changed."""
        before = {*self.root.rglob("*"), self.descriptor}
        (line,) = self.unpack(content, fails=True).output.splitlines()
        assert set(self.root.rglob("*")) == before
        return line

    def rules(self):
        text = (self.out / "atlas.txt.rules.toml").read_text("utf-8")
        return tomllib.loads(text)["atlas"]["out"]["sprite"]
