"""Companion pages in the formats and in `packrat check`."""

import json
import re

from support.game import ATLAS, noise


def bake(game, formats, more=""):
    for seed, name in enumerate(("box", "box_n", "box_s", "jar", "jar_n")):
        game.draw(name, noise(seed))
    maps = 'maps = { normal = "{name}_n", specular = "{name}_s" }'
    game.configure(f"{ATLAS}{maps}\nformats = {formats}\n{more}")
    game.doit()
    return game.outputs()


def test_the_formats_name_the_maps(game):
    game.write("t.txt.j2", "{{ atlas.pages[0].maps.specular }}")
    names = '"json-array", "json-hash", "pixi", "phaser", "packrat", "lua", "godot"'
    files = bake(game, f'[{names}, {{ format = "template", file = "t.txt.j2" }}]')
    for name in ("a.json", "a.hash.json", "a.pixi.json"):
        assert json.loads(files[name])["meta"]["normal_map"] == "a.normal.png"
    assert json.loads(files["a.phaser.json"])["textures"][0]["normalMap"] == "a.normal.png"
    assert json.loads(files["a.packrat.json"])["pages"][0]["maps"] == [
        {"name": name, "image": f"a.{name}.png"} for name in ("normal", "specular")
    ]
    assert b'maps = {["normal"] = "a.normal.png", ["specular"] = ' in files["a.lua"]
    assert files["a.txt"] == b"a.specular.png"
    text = files["a/box.tres"].decode()
    paths = {key: path for path, key in re.findall(r'path="(.*)" id="(.*)"', text)}
    wired = {kind: paths[key] for kind, key in re.findall(r'(\w+)_texture = \w+\("(.*)"', text)}
    assert wired == {
        "diffuse": "../a.png",
        "normal": "../a.normal.png",
        "specular": "../a.specular.png",
    }
    assert '"CanvasTexture" id="page_1"' in text
    assert 'atlas = SubResource("page_1")' in text


def test_check_names_a_sprite_whose_map_changed(game):
    for formats, more in (('"godot"', ""), ('"phaser"', "hashed_names = true\n")):
        bake(game, formats, more)
        game.draw("jar_n", noise(9))
        assert re.findall(r"changed +(\w+)$", game.packrat("check", fails=True).output, re.M) == [
            "jar"
        ]
