"""`packrat unpack` refuses a descriptor and writes nothing, or gives files and rules that load."""

import plistlib
import shutil
import tomllib
from functools import cache

from support.unpacking import (
    COCOS_2,
    COCOS_3,
    META,
    NEW_GDX,
    STARLING,
    TEXTS,
    Desk,
    array,
    hashed,
    plist,
)

from fuzz._project import scratch_folder
from packrat_tasks.base.errors import PackratError
from packrat_tasks.config.validation import validate
from packrat_tasks.unpack import unpack

LIMITS = {"MAX_FRAME_PIXELS": 1 << 16, "MAX_SOURCE_PIXELS": 1 << 18}
BOX = {"x": 1, "y": 2, "w": 8, "h": 6}
SLICES = [{"keys": [{"frame": 0, "bounds": BOX, "center": BOX, "pivot": BOX}]}]
COCOS_0 = {"x": 2, "y": 3, "width": 6, "height": 10, "offsetX": 0.5, "offsetY": 0}
COCOS_0 |= {"originalWidth": 7, "originalHeight": -12}


@cache
def desk():
    return Desk(scratch_folder())


def seeds():
    texts = [
        *TEXTS.values(),
        hashed(META | {"scale": "2", "related_multi_packs": ["atlas.txt"]}, scale9Borders=BOX),
        array("0", "1", meta=META | {"app": "aseprite", "slices": SLICES}, duration=50),
        array(
            "../a[.png",
            "A[.9",
            anchor=BOX,
            triangles=[[0, 1, 2]],
            verticesUV=[[2, 3], [8, 3], [2, 9]],
        ),
        NEW_GDX + "split:1,2,3,4\npad:1,1,1,1\npivot:3,4\nindex:2\nduration:5\n",
        STARLING.replace("rotated", 'pivotX="1.5" rotated'),
    ]
    yield from map(str.encode, texts)
    yield plist(COCOS_0)
    yield plist(COCOS_3 | {"triangles": "0 1 2", "verticesUV": "2 3 8 3 2 9"})
    yield plist(COCOS_2 | {"sourceColorRect": "{{2,1},{10,6}}"}, fmt=plistlib.FMT_BINARY)
    yield plist(COCOS_3 | {"aliases": ["b"], "anchor": "{0,1}"}, fmt=plistlib.FMT_BINARY)


def check(data):
    descriptor, out = desk().descriptor, desk().out
    descriptor.write_bytes(data)
    shutil.rmtree(out, ignore_errors=True)
    try:
        done = unpack(descriptor, out)
    except PackratError:
        assert not out.exists()
        return
    assert sum(path.is_file() for path in out.rglob("*.png")) == done.sprites
    if done.rules:
        rules = done.rules.read_text("utf-8")
        validate("packrat.toml", "/game", tomllib.loads(f'[atlas.out]\nsources = "out"\n{rules}'))
