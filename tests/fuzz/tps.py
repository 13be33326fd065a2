"""A TexturePacker project is refused, or gives tables whose files stay in the project."""

import posixpath
from contextlib import suppress
from functools import cache

from support.game import Game, noise
from support.tps_files import data_file, tps, variant

from fuzz._project import scratch_folder
from packrat_tasks.base.errors import PackratError
from packrat_tasks.config.validation import validate
from packrat_tasks.migrate.texture_packer import read_projects

EACH = {"pivotPoint": (0.5, 1), "spriteScale": 0.5, "scale9Enabled": True}


@cache
def game():
    made = Game(scratch_folder() / "game")
    for name in ("a", "a_n", "ui/b.9.png"):
        made.draw(name, noise(1, 8, 8))
    return made


def seeds():
    texts = [
        tps(),
        tps(
            sprite={"writePivotPoints": True, "trimMode": "Polygon"},
            individualSpriteSettings={("art/a.png", "b"): EACH | {"scale9Borders": (1, 1, 2, 2)}},
            packNormalMaps=True,
        ),
        tps(
            autoSDSettings=[variant(1, "/hd/"), variant(0.5, "-sd", 64)],
            dataFileNames=data_file("web{v}/ui-{n}.json"),
            multiPackMode="MultiPackManual",
            textureSubPath="img",
        ),
        tps(dataFormat="libgdx", dataFileNames=None, dataFileName="ui.txt", fileList=["art/ui"]),
    ]
    return map(str.encode, texts)


def check(data):
    game().write("ui.tps", data)
    with suppress(PackratError):
        for atlas in read_projects(["ui.tps"], game().root).atlases:
            for key in ("page_name", "descriptor_name"):
                assert not posixpath.normpath(atlas.table[key]).startswith(("../", "/"))
            validate("packrat.toml", str(game().root), {"atlas": {atlas.name: atlas.table}})
