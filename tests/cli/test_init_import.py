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


def test_it_sets_up_as_ever_and_ends_with_the_commands(new):
    new.write("art/my sheet.tps", TPS)
    new.write("art/database.tps", b"\0\0tOpS")
    output = new.packrat("init").output
    assert "    packrat import 'art/my sheet.tps'\n" in output
    assert output.endswith("delete packrat.toml and import it:\n\n    packrat import art\n")
    assert new.doit().outcomes == {"sprites": "baked"}
    (new.root / "packrat.toml").unlink()
    new.packrat("import", "art")
    assert new.doit().outcomes["home/ui"] == "restored"


def test_a_project_whose_art_is_elsewhere_is_told_too(new):
    (new.art / "home{m}/ui{tps}/ok.png").unlink()
    new.write("ui.tps", TPS)
    assert "packrat import ui.tps" in new.packrat("init", fails=True).output
