"""The Aseprite reader raises only `BadArtError`, and what it gives keeps its contract."""

import json

import numpy as np
from support import aseprite_files as ase
from support.aseprite_files import (
    BLUE,
    CLEAR,
    RED,
    cel,
    frame,
    group,
    key,
    layer,
    link,
    sprite,
    tag,
)

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

LIMITS = {
    "MAX_ASEPRITE_PIXELS": 1 << 18,
    "MAX_ASEPRITE_WORK": 1 << 20,
    "MAX_SOURCE_PIXELS": 1 << 20,
}
SELECTIONS = [
    Selection(),
    Selection(layers=("*",), exclude_tags=("a*",), split_layers=True),
    Selection(layers=("g", "top"), exclude_layers=("map",), split_layers=("g",)),
]


def seeds():
    properties = {"b": True, "n": None, "f": 0.5, "l": [1, "x"], "m": {"p": (0x0E, bytes(8))}}
    markup = [
        ase.extension_names({1: "a/b"}),
        ase.tags(tag("a", 0, 1), tag("b", 1, 5, "pingpong", repeat=2)),
        ase.user_data("note", colour=RED, properties=properties, extensions={1: {"i": 1}}),
        ase.slice_("s", key(0, (0, 0, 2, 2), center=(0, 0, 1, 1)), key(2, (1,) * 4, pivot=(1, 1))),
    ]
    palettes = [
        ase.old_palette((1, [RED, BLUE])),
        ase.palette([CLEAR, RED, (1, 2, 3, 4)], name="n"),
    ]
    words = [[1, 1 | ase.X_FLIP], [1 | ase.DIAGONAL_FLIP | ase.Y_FLIP, 0]]
    for depth in (ase.RGBA, ase.GRAY, ase.INDEXED):
        top = 4 if depth == ase.INDEXED else 256
        art = np.random.default_rng(depth).integers(top, size=(2, 3, 2, depth // 8))
        for mode in ase.MODES:
            layers = [
                layer("back", background=True),
                group("g"),
                layer("map", level=1, tileset=0),
                layer("top", mode=mode, opacity=200),
            ]
            cels = [cel(0, art[0], raw=True), ase.tilemap(2, words), cel(3, art[1], at=(-1, 1))]
            yield sprite(
                frame(palettes[0], ase.tileset(art), *markup, *layers, *cels, ase.user_data("c")),
                frame(palettes[1], link(0, to=0), link(3, to=0, z=-2)),
                frame(link(2, to=0), duration=0),
                size=(4, 4),
                depth=depth,
            )


def check(data):
    try:
        for selection in SELECTIONS:
            found = read_aseprite(data, selection)
            assert len({part.name for part in found}) == len(found)
            for part in found:
                frames = [(image.mode, image.size, ms > 0) for image, ms in part.frames]
                assert set(frames) == {("RGBA", frames[0][1], True)}
                assert all(0 <= t.first <= t.last < len(frames) for t in part.markup.tags)
                told = part.name, part.markup, part.warnings
                json.dumps(told, allow_nan=False, ensure_ascii=False).encode()
    except BadArtError as error:
        f"{error.cause}{error.fix}".encode()
