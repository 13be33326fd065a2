"""`packrat init` in a project that has TexturePacker's or AssetPack's atlases."""

import pytest
from support.game import noise

TPS = '<?xml version="1.0"?>\n<data version="1.0">\n<struct type="Settings">'


@pytest.fixture
def new(game):
    for name in ("dodo.py", "packrat.toml"):
        (game.root / name).unlink()
    game.draw("home{m}/ui{tps}/ok", noise(0))
    return game


def test_it_names_the_commands_and_writes_nothing(new):
    new.write("art/my sheet.tps", TPS)
    new.write("art/database.tps", b"\0\0tOpS")
    output = new.packrat("init").output
    assert "    packrat import 'art/my sheet.tps'\n" in output
    assert "    packrat import art\n" in output
    assert [path.name for path in new.root.iterdir()] == ["art"]


@pytest.mark.parametrize("options", [["--fresh"], ["--engine", "pixi"]])
def test_it_can_be_told_to_go_on(new, options):
    assert ("packrat import art" in new.packrat("init", *options).output) == ("pixi" in options)
    assert new.doit().outcomes == {"sprites": "baked"}
