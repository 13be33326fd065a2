"""`packrat init` hides and swaps no art, and names all that it leaves out."""

import json
import plistlib
import shlex
import struct

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import animation
from support.game import Game, flat, margin, noise
from support.newcomer import Repository, lines_of

from packrat_tasks.cli.init import dry_run
from packrat_tasks.exporters import FORMATS

POSES = [margin(noise(seed, 6, 5), 1, 2, 1, 1) for seed in (11, 12, 13)]
FRAMES = ["rat_0000", "rat_0001", "rat_0002"]


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.paint("art/hero")
    return repo


@pytest.fixture(params=[1000, 1], ids=["small", "large"])
def any_size(request, monkeypatch):
    monkeypatch.setattr(dry_run, "MOST_FILES", request.param)


def baked(repo):
    repo.doit()
    return repo.read("sprites")


# Two files with one name


def test_the_export_wins_unless_its_source_shows_the_same(repo, any_size):
    for name, pixels in (("wall", noise(2)), ("door", noise(1))):
        repo.draw(f"art/{name}", noise(1))
        repo.write(f"art/{name}.ase", animation([pixels]))
    repo.draw("art/hero.bmp", noise(3))
    repo.write("art/hero.aseprite", "junk")
    said = repo.init().output
    for line in ("wall.ase  (art/wall.png", "door.png  (art/door.ase", "hero.bmp  (art/hero.png"):
        assert f"art/{line} is used instead)" in said
    atlas = baked(repo)
    assert atlas.names == ["door", "hero", "wall"]
    assert np.array_equal(atlas["wall"], noise(1))
    assert np.array_equal(atlas["hero"], noise(0))


@pytest.mark.parametrize(
    ("exports", "names"),
    [
        ({"rat": np.hstack(POSES)}, FRAMES),
        ({"rat": np.vstack([margin(pose[2:], 3, 1) for pose in POSES[::-1]])}, FRAMES),
        ({"rat": np.hstack([*POSES, noise(5, 8, 8)])}, ["rat", *FRAMES]),
        ({"rat": POSES[0]}, ["rat", *FRAMES]),
        ({f"rat{n}": pose for n, pose in enumerate(POSES, 1)}, FRAMES),
        ({f"rat{n}": noise(n) for n in (1, 2, 3)}, ["rat1", "rat2", "rat3"]),
        ({"rat2": noise(1)}, [*FRAMES, "rat2"]),
    ],
    ids=["strip", "packed", "retouched", "still", "frames", "other frames", "another rat"],
)
def test_an_animation_wins_only_over_its_own_frames(repo, exports, names):
    repo.write("art/rat.aseprite", animation(POSES))
    for name, pixels in exports.items():
        repo.draw(f"art/{name}", pixels)
    repo.init()
    assert baked(repo).names == ["hero", *names]


def test_a_broken_export_does_not_give_way_to_its_source(repo):
    repo.write("art/wall.ase", animation([noise(1)]))
    repo.write("art/wall.png", "junk")
    repo.init()
    assert "art/wall.png" in repo.doit(fails=True).errors[0]


# What would stop the bake


def test_pages_grow_for_a_wide_or_tall_picture(repo, any_size):
    repo.draw("art/sky.jpg", flat(255, 2560, 4)[..., :3])
    repo.write("art/tower.ase", animation([flat(255, 2, 4100)]))
    assert "`max_size` is set to 4096x8192 to fit art/tower.ase" in repo.init().output
    assert baked(repo).names == ["hero", "sky", "tower"]


def test_bad_files_stay_in_until_they_are_fixed(repo, any_size):
    repo.paint("art/a:b", "art/hero (conflicted copy)")
    for path in ("art/boss.png", "other/boss.png"):
        repo.write(path, (repo.root / "art/hero.png").read_bytes()[:900])
    run = repo.init("--engine", "libgdx")
    assert ("art/boss.png" in run.output) != ("too large to check" in run.output)
    assert 'createSprite("hero")' in lines_of(run)
    errors = repo.doit("--continue", fails=True).errors
    assert {error.split(": ")[1] for error in errors} == {
        *("art/a:b.png", "art/hero (conflicted copy).png", "art/boss.png", "other/boss.png")
    }


def test_an_exclusion_takes_no_other_file(repo):
    for name in ("a", "b", "c", "d", "e[1]"):
        repo.paint(f"art/{name}")
        repo.write(f"art/{name}.ase", animation([noise(0)]))
    repo.write("art/draft.xcf", "")
    repo.write("art/hero.xcf", "")
    said = repo.init().output
    assert "art/draft.xcf\n" in said
    assert "art/hero.xcf  (art/hero.png is used instead)" in said
    repo.paint("art/e1", "art/art/a", "art/draft")
    assert {"e1", "art/a", "draft"} < set(baked(repo).names)
    repo.write("art/later.xcf", "")
    assert "art/later.xcf" in repo.doit(fails=True).errors[0]


# Packed pages

RECORD = {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}
GDX = "\nold.png\nsize: 16, 16\nformat: RGBA8888\nhero\n  xy: 0, 0\n  size: 4, 4\n"
XML = '<TextureAtlas imagePath="{}"><SubTexture name="hero" x="0" y="0"/></TextureAtlas>'
PLIST = {"frames": {"hero.png": {}}, "metadata": {"textureFileName": "old.png"}}
REGION = """[gd_resource type="AtlasTexture" load_steps=2 format=3]
[ext_resource type="Texture2D" uid="uid://c1" path="res://art/{}.png" id="1_a"]
[resource]
atlas = ExtResource("1_a")
region = Rect2(0, 0, 12, 16)
margin = Rect2(2, 0, 4, 0)
"""
PACKED = "--\n-- created with TexturePacker\n-- graphics.newImageSheet('hero.png')\n"
BOX = "width:4px;height:4px"
DESCRIPTORS = {
    "art/hero.tres": REGION.format("old"),
    "art/old.lua": PACKED + 'S.sheet = {frames = {{x=0, y=0}}}\nS.frameIndex = {["hero"] = 1}',
    "art/love.lua": PACKED + 'T = g.newImage( "old.png" )\nQ["hero"] = g.newQuad(0, 0, 4, 4, T)',
    "art/easel.json": {"images": ["old.png"], "frames": [[0, 0, 4, 4]], "animations": {"hero": 0}},
    "art/defold.tpinfo": 'pages {\n  name: "old.png"\n  sprites {\n    name: "hero"\n  }\n}',
    "art/old.tpsheet": ":format=40000\r\nhero;0;0;4;4\r\n",
    "art/hash.json": {"frames": {"hero.png": RECORD}, "meta": {"image": "old.png"}},
    "art/array.txt": {"frames": [{"filename": "hero", **RECORD}], "meta": {"image": "OLD.PNG"}},
    "art/multi.json": {"textures": [{"image": "old.png", "frames": [{"filename": "hero"}]}]},
    "art/old.json": {"frames": {"hero": RECORD}},
    "art/font.json": {"pages": ["old.png"], "chars": []},
    "data/linked.json": {"frames": {"hero": RECORD}, "meta": {"image": "..\\art\\old.png"}},
    "data/moved.json": {"frames": {"hero": RECORD}, "meta": {"image": "old.png"}},
    "art/gdx.pack": GDX.replace("\n", "\r\n"),
    "art/spine.atlas.txt": "old.png\n\tsize:16,16\nhero\n\tbounds:0,0,4,4\n",
    "art/starling.xml": XML.format("old.png").encode("utf-16"),
    "art/old.xml": XML.format("renamed.png"),
    "art/cocos.plist": plistlib.dumps(PLIST),
    "art/binary.plist": plistlib.dumps(PLIST, fmt=plistlib.FMT_BINARY),
    "art/unity.tpsheet": "# Sprites\n:format=40300\n:texture=old.png\nhero;0;0;4;4\n",
    "art/text.fnt": b'info face="caf\xe9"\npage id=0 file="old.png"\n',
    "art/xml.font": "<font><pages><page id='0' file='old.png'/></pages><chars/></font>",
    "art/old.font": '<Font size="9"><Char rect="1 1 4 4" code="!"/></Font>',
    "art/old.fnt": b"BFNT\0",
    "art/binary": b"BMF\3" + struct.pack("<BI2sBI8s", 1, 2, b"..", 3, 8, b"old.png"),
}


@pytest.mark.parametrize("path", DESCRIPTORS)
def test_a_page_is_passed_over_whatever_its_descriptor_is_called(repo, path):
    content = DESCRIPTORS[path]
    repo.write(path, json.dumps(content) if isinstance(content, dict) else content)
    repo.paint("art/old")
    assert f"art/old.png  (described by {path})" in repo.init().output
    assert repo.config["atlas"]["sprites"]["exclude"] == ["/art/old.png"]


@pytest.mark.parametrize(
    "css",
    [
        f".a{{background:url(old.png) 0 0;{BOX}}}.b{{background:url('old.png') -4px 0;{BOX}}}",
        f"/* {'x' * 3000} */ .sprite {{ background-image: url(/art/old.png?v=2) }}\n"
        f".a {{ {BOX}; background-position: -0px 0 }} .b {{ {BOX}; background-position: 0 -4px }}",
        f".i {{ background: url(old.png); {BOX} }} .page {{ background: url(hero.png) }}\n"
        ".i-a { background-position: 0 0 } .i.b { background-position: -4px 0 }",
    ],
    ids=["whole rules", "after a shared class", "named for a shared class"],
)
def test_css_sprites_are_passed_over(repo, css):
    repo.paint("art/old")
    repo.write("style.css", css)
    assert "art/old.png  (described by style.css)" in repo.init().output
    assert repo.config["atlas"]["sprites"]["exclude"] == ["/art/old.png"]


def test_a_page_is_known_by_each_format_of_packrats_or_by_its_mark(repo, tmp_path):
    formats = sorted(FORMATS.keys() - {"template", "typescript"})  # which need not name a page
    tables = (f'[atlas.{name}]\nsources = "art"\nformats = "{name}"\n' for name in formats)
    former = Game(tmp_path / "former", "".join(tables))
    former.write("art/rat.aseprite", animation(POSES))
    former.doit()
    for path, content in former.outputs().items():
        if path.endswith(".png"):  # An optimiser drops the mark.
            repo.draw(f"art/old/{path}", np.array(Image.open(former.out / path)))
        elif ".manifest." not in path:
            repo.write(f"art/old/{path}", content)
    repo.write("art/marked.png", former.outputs()["c.png"])
    repo.init()
    pages = {"/art/marked.png", *(f"/art/old/{name}.png" for name in formats)}
    assert set(repo.config["atlas"]["sprites"]["exclude"]) == pages
    assert baked(repo).names == ["hero"]


def test_backgrounds_and_sheets_that_are_cut_by_hand_are_baked(repo):
    names = ["button", "easel", "frames", "hero", "items", "scene", "sky", "walk"]
    repo.paint(*(f"art/{name}" for name in names))
    repo.draw("art/sword", noise(1, 5, 5))
    repo.write(
        "art/style.css",
        f"body {{ background: url(sky.png) }} .a {{ background-position: 0 0; {BOX} }}"
        f".b {{ background-position: 0 -4px; {BOX} }}"
        f".c {{ background: url(sky.png) 0 0; {BOX} }} .d {{ background: url(sky.png) 0 0; {BOX} }}"
        f".ok {{ background: url(button.png) 0 0; {BOX} }}"
        ".ok:hover { background-position: 0 -4px } .ok.down { background-position: 0 -8px }",
    )
    repo.write(
        "art/hero.css",
        f".a{{background:url(x.png) 0 0;{BOX}}}.b{{background:url(x.png) -4px 0;{BOX}}}",
    )
    repo.write("hero.tscn", REGION.format("scene").replace("gd_resource", "gd_scene"))
    repo.write("hero.tres", REGION.format("frames").replace("AtlasTexture", "SpriteFrames"))
    repo.write("sword.tres", REGION.format("items"))
    repo.write("art/walk.lua", '-- no TexturePacker\nnewImage("walk.png")\nnewQuad(0, 0, 4, 4)')
    repo.write("art/easel.json", '{"images": ["easel.png"], "frames": {"width": 4, "height": 4}}')
    said = repo.init().output
    assert "art/items.png  (may be a packed page, since sword.tres uses" in said
    assert baked(repo).names == sorted([*names, "sword"])


def test_the_outputs_of_a_former_config_are_no_art(repo):
    repo.write("package.json", '"vite"')
    repo.init("--engine", "pixi")
    repo.doit()
    repo.write("art/stray.png", (repo.root / "public/atlases/sprites_1.png").read_bytes())
    (repo.root / "packrat.toml").unlink()
    assert "art/stray.png  (baked by Packrat)" in repo.init("--engine", "pixi").output
    assert list(repo.config["atlas"]) == ["sprites"]
    repo.doit()


def test_art_that_other_files_mention_is_baked(repo):
    repo.paint("art/tiles", "art/spark", "art/lone")
    tileset = {"image": "tiles.png", "tiles": [{"id": 0, "frames": [1]}]}
    repo.write("art/tiles.json", json.dumps({"tilesets": [tileset]}))
    repo.write("art/tiles.tsx", '<tileset><image source="tiles.png"/></tileset>')
    repo.write("art/spark.plist", plistlib.dumps({"textureFileName": "spark.png"}))
    repo.write("art/hero.json", '{"frames": [{"image": "hero.png", "duration": 3}]}')
    repo.write("art/hero.atlas", 'images {\n  image: "/art/hero.png"\n}\n')
    repo.write("art/hero.xml", XML.format("gone.png"))
    lone = {"frames": {"lone 0.aseprite": RECORD}, "meta": {"image": "lone.png"}}
    repo.write("art/lone.json", json.dumps(lone))
    assert "Left out" not in repo.init().output
    assert baked(repo).names == ["hero", "lone", "spark", "tiles"]


def test_the_printed_command_gets_the_only_copy_of_a_sprite_baked(repo):
    repo.draw("art/old page", noise(7))
    sheet = {"frames": {"bat": RECORD}, "meta": {"image": "old page.png"}}
    repo.write("art/cast.json", json.dumps(sheet))
    said = repo.init().output
    assert "only copy" in said
    command = shlex.split(said.partition("run `packrat ")[2].partition("`")[0])
    repo.packrat(*command)
    assert np.array_equal(baked(repo)["old page/bat"], noise(7)[:4, :4])


# Folders and screenshots


def test_all_that_is_passed_over_is_named(repo):
    folders = ["export", "fastlane", "store", "art/phoneScreenshots"]
    repo.paint(*(f"{folder}/deep/1" for folder in folders), "logo", "art/Screenshot 2031-01-02")
    repo.draw("art/level_screenshot", flat(255, 320, 200))
    repo.paint("art/screenshot_button", "art/store/shelf", "demon")
    repo.paint("@eaDir/logo.png/thumb", "art/@eaDir/hero.png/thumb")
    repo.write("docs/manual.txt", "")
    repo.write(".gitmodules", '[submodule "foes"]\n\tpath = foes\n')
    (repo.root / "foes").mkdir()
    lines = repo.init().output.splitlines()
    assert {line.strip().partition("  (")[0] for line in lines if line.startswith("    ")} == {
        *(*folders, "foes", "logo.png", "art/Screenshot 2031-01-02.png", "art/level_screenshot.png")
    }
    assert baked(repo).names == ["demon"]
    assert repo.read("art").names == ["hero", "screenshot_button", "store/shelf"]


def test_a_stores_screenshots_are_passed_over_and_a_shops_art_is_not(repo):
    shots = {"store/en/title": (1242, 2208), "store/shot1": (800, 480), "promo/a": (800, 480)}
    art = {"store/counter": (800, 480), "store/bg_phone": (480, 800), "store/1": (64, 48)}
    art |= {"promo/badge": (64, 48), "levels/1": (800, 480)}
    for name, size in (shots | art).items():
        repo.draw(f"art/{name}", Image.new("1", size))
    said = repo.init().output
    assert all(f"art/{name}.png\n" in said for name in shots)
    assert "art/store/counter.png  (may be a screenshot)" in said
    assert "max_size" not in repo.config["atlas"]["sprites"]
    assert set(baked(repo).names) == {"hero", *art}


def test_linked_folders_are_searched_as_a_bake_searches_them(repo, tmp_path):
    shared = Repository(tmp_path / "shared")
    shared.draw("sky", flat(255, 3000, 2))
    shared.paint("screenshots/1")
    (shared.root / "loop").symlink_to(".")
    (repo.root / "art/up").symlink_to("..")
    (repo.root / "art/shared").symlink_to(shared.root)
    assert "to fit art/shared/sky.png" in repo.init().output
    assert baked(repo).names == ["hero", "shared/sky"]


def test_a_long_list_is_cut_short_in_the_terminal_and_whole_in_the_config(repo):
    repo.paint(*(f"drawable-{n}/icon" for n in range(20)))
    assert "and 12 more, listed in packrat.toml" in repo.init().output
    assert (repo.root / "packrat.toml").read_text().count("drawable-") == 20
