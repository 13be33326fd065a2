"""What `packrat unpack` reads: our own formats, the dialects of other tools, and real sheets."""

import base64
import codecs
import json
import plistlib
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support.game import ATLAS, REPO, Game, flat, margin, noise, rgba
from support.unpacking import (
    COCOS_2,
    COCOS_3,
    HERO,
    KEPT,
    META,
    NEW_GDX,
    OLD_GDX,
    RECORD,
    STARLING,
    TEXTS,
    Desk,
    array,
    assert_same,
    hashed,
    page_with,
    plist,
    sprites_in,
    unpack,
)

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

ART = {
    "wide": margin(noise(1, 30, 9), 1, 2, 4, 0),
    "tall": margin(noise(2, 9, 30), 0, 3, 1, 1),
    "tall twin": margin(noise(2, 9, 30), 5, 0, 0, 2),
    "ui/é & [1]": noise(3, 28, 8),
    "ui/é & 1": noise(4, 21, 21),
    "ui/panel": margin(noise(5, 18, 18), 1, 1, 1, 1),
}
RULES = """
[[atlas.a.sprite]]
match = ["wide", "ui/*]"]
pivot = [0.2, 1]
[[atlas.a.sprite]]
match = "ui/panel"
nine_slice = [1, 2, 3, 4]
"""
ASEPRITE = META | {"app": "https://www.aseprite.org/", "image": "upright.png"}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def baked_again(game, descriptors, *options):
    """A new game, of the unpacked sprites and the rules that came with them."""
    again = Game(game.root.parent / "again")
    for descriptor in descriptors:
        unpack(descriptor, again.root / "a", *options)
    rules = "".join(path.read_text("utf-8") for path in again.root.glob("a/*.rules.toml"))
    again.configure('[atlas.a]\nsources = ["a"]\n' + rules)
    assert not again.doit().warnings
    return again.read()


@pytest.mark.parametrize(
    ("name", "files", "turns", "carried"),
    [
        ("json-array", "a_?.json", True, "pivot scale9Borders"),
        ("json-hash", "*.hash.json", True, "pivot scale9Borders"),
        ("pixi", "a_1.pixi.json", True, "pivot scale9Borders"),
        ("phaser", "a.phaser.json", False, "pivot scale9Borders"),
        ("libgdx", "a.atlas", True, "scale9Borders"),
        ("starling", "*.xml", True, "pivot"),
        ("cocos2d", "a_?.plist", True, "pivot"),
        ("aseprite", "a/**/*.aseprite.json", False, ""),
        ("exojs", "a/**/*.exojs.json", False, ""),
    ],
)
def test_bake_unpack_and_bake_again_gives_equal_frames(game, name, files, turns, carried):
    """Sheets exist only of animations, and the formats with only sheets hold only those."""
    expected = {f"spin_{n:04}": margin(noise(n, 6, 5), n, 0, 2 - n, 1) for n in range(3)}
    first, *rest = map(Image.fromarray, expected.values())
    game.draw("spin.png", first, save_all=True, append_images=rest, duration=70)
    if carried:
        expected |= ART
        for source, pixels in ART.items():
            game.draw(source, pixels)
    settings = f'formats = ["{name}"]\nmax_size = [34, 24]\nrotate = true\n' if turns else ""
    settings = settings or f'formats = ["{name}"]\nmax_size = 34\n'
    game.configure(ATLAS + settings + (RULES if carried else ""))
    game.doit()
    assert len(list(game.out.glob("*.png"))) > 1 or not carried

    baked = baked_again(game, game.out.glob(files))

    assert_same({frame: baked[frame] for frame in baked.names}, expected)
    marks = {
        "pivot": dict.fromkeys(["wide", "ui/é & [1]"], pytest.approx({"x": 0.2, "y": 1})),
        "scale9Borders": {"ui/panel": {"x": 1, "y": 2, "w": 16, "h": 14}},
    }
    for key in carried.split():
        assert {n: r[key] for n, r in baked.records.items() if key in r} == marks[key]


@pytest.mark.parametrize(
    ("name", "file", "options"),
    [
        ("libgdx", "a.atlas", []),
        ("cocos2d", "a.plist", []),
        ("json-array", "a.json", ["--premultiplied"]),
    ],
)
def test_premultiplied_pages_come_back_straight_and_bake_to_the_same_page(
    game, name, file, options
):
    pixels = noise(1, 255, 8)
    pixels[..., 3] = np.arange(1, 256)
    game.draw("glow", pixels)
    game.set(formats=[name], alpha="premultiply")
    game.doit()
    page = rgba(game.out / "a.png")
    shutil.rmtree(game.art)
    unpack(game.out / file, game.art, *options)
    assert np.abs(rgba(game.art / "glow.png").astype(int) - pixels)[:, 127:].max() == 1
    game.doit()
    assert np.array_equal(rgba(game.out / "a.png"), page)


def test_a_shipped_variant_in_webp_comes_back_at_its_scale(game):
    game.draw("hero", HERO)
    game.set(formats=["pixi"], image="webp-lossless", scales=[2], scale_filter="nearest")
    game.doit()
    (warning,) = unpack(*game.out.glob("*.pixi.json"), game.root / "loose").warnings
    assert "`meta.scale` is 2" in warning
    assert_same(sprites_in(game.root / "loose"), {"hero": HERO.repeat(2, 0).repeat(2, 1)})


def test_a_sheet_is_named_without_its_hash_and_companion_files_are_told_apart(game):
    game.draw("walk_1", noise(1))
    game.draw("walk_2", noise(2))
    game.set(formats=["aseprite", "phaser"], image=["png", "webp-lossless"], hashed_names=True)
    game.doit()
    loose = game.root / "loose"
    assert "is Packrat's manifest" in unpack(game.out / "a.manifest.json", loose, fails=True).output
    anims = unpack(*game.out.glob("*.png.anims.json"), loose, fails=True)
    assert "only Phaser's animations" in anims.output
    unpack(*game.out.glob("a/walk.*.webp.aseprite.json"), loose)
    assert_same(sprites_in(loose), {"walk_0000": noise(1), "walk_0001": noise(2)})


OLDEST = {"x": 2, "y": 3, "width": 10, "height": 6, "offsetX": -1.0, "offsetY": 2.0}
DIALECTS = TEXTS | {
    "rotated size as it lies": hashed(frame={"x": 2, "y": 3, "w": 6, "h": 10}),
    "edges for a size": hashed(spriteSourceSize={"x": 2, "y": 1, "w": 12, "h": 7}),
    "numbers as text": hashed(frame={"x": "2", "y": 3.0, "w": "10", "h": 6}, rotated="true"),
    "inner padding": hashed(ASEPRITE, rotated=False, frame={"x": 0, "y": 1, "w": 14, "h": 10}),
    "libGDX at 180": NEW_GDX.replace("anticlockwise", "over").replace(":90", ":180"),
    "libGDX at 270": NEW_GDX.replace("anticlockwise", "page").replace(":90", ":270"),
    "libGDX with a header": "version: 2\n\n" + NEW_GDX.replace("20,16", "0,0"),
    "libGDX with stray blank lines": OLD_GDX.replace("hero", "\nhero").replace("  xy", "\n  xy"),
    "libGDX with a drive": "C:\\game\\" + NEW_GDX,
    "a comment before the declaration": "<!-- made by -->\n" + STARLING,
    "cocos2d 0": plist(OLDEST | {"originalWidth": 16, "originalHeight": 12}, "upright.png"),
    "a binary plist": plist(COCOS_3, fmt=plistlib.FMT_BINARY),
    "a blank sourceColorRect": plist(COCOS_2 | {"sourceColorRect": "{{0,0},{10,6}}"}),
    "the author's path": hashed({"image": "G:\\art\\page.png"}),
    "a path from elsewhere": hashed({"image": "assets/page.png"}),
    "a URL": hashed({"image": "p%61ge.png?v=3"}),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_turned_and_trimmed_sprite_comes_back_whole(desk, dialect):
    assert_same(desk.sprites(DIALECTS[dialect]), {"hero": HERO})


@pytest.mark.parametrize("name", ["hash", "old libGDX", "Starling", "cocos2d 3"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_descriptors_as_windows_saves_them(desk, name, encoding):
    text = TEXTS[name].replace("hero", "héros").replace("\n", " \r\n")
    assert_same(desk.sprites(codecs.encode(text, encoding)), {"héros": HERO})


def test_an_offset_that_lost_its_half_is_taken_from_the_colour_rectangle(desk):
    record = COCOS_2 | {"sourceSize": "{17,12}", "sourceColorRect": "{{3,1},{10,6}}"}
    assert_same(desk.sprites(plist(record)), {"hero": margin(HERO, left=1)})


def test_aliases_and_empty_frames_are_sprites_too(desk):
    record = COCOS_3 | {"aliases": ["twin"], "textureRect": "{{0,0},{0,0}}"}
    assert_same(desk.sprites(plist(record)), dict.fromkeys(["hero", "twin"], flat(0, 16, 12)))


@pytest.mark.parametrize("kind", ["webp", "jpg", "avif"])
def test_pages_of_other_types_are_found_even_when_not_named(desk, kind):
    page_with(KEPT).convert("RGB").save(desk.root / f"atlas.{kind}")
    expected = rgba(desk.root / f"atlas.{kind}")[3:9, 2:12]
    text = json.dumps({"frames": {"hero": {"frame": RECORD["frame"]}}})
    assert_same(desk.sprites(text), {"hero": expected})


def test_a_page_inside_the_descriptor(desk):
    data = base64.b64encode((desk.root / "page.png").read_bytes()).decode()
    assert_same(desk.sprites(hashed({"image": f"data:image/png;base64,{data}"})), {"hero": HERO})


def test_pages_that_link_to_each_other_are_each_read_once(desk):
    other = array("other", meta=META | {"related_multi_packs": ["atlas.txt", "./b.json"]})
    (desk.root / "b.json").write_text(other)
    found = desk.sprites(hashed(META | {"related_multi_packs": ["b.json"]}))
    assert_same(found, {"hero": HERO, "other": HERO})


def test_slices_and_durations_become_rules(desk):
    bounds, centre = {"x": 2, "y": 1, "w": 9, "h": 9}, {"x": 1, "y": 1, "w": 3, "h": 2}
    key = {"frame": 1, "bounds": bounds, "center": centre, "pivot": {"x": 2, "y": 8}}
    run = desk.unpack(
        array("0", "1", "2", meta=ASEPRITE | {"slices": [{"keys": [key]}]}, duration=80)
    )
    marks = {"pivot": [0.25, 0.75], "nine_slice": [3, 2, 10, 8]}
    assert desk.rules() == [
        {"match": ["atlas_0000"], "duration": 80},
        {"match": ["atlas_0001", "atlas_0002"], "duration": 80, **marks},
    ]
    assert "atlas.txt.rules.toml into packrat.toml" in run.output


def test_the_extras_of_libgdx_become_rules(desk):
    desk.unpack(NEW_GDX + "index:7\npivot:4,3\nduration:40\n")
    assert desk.rules() == [
        {"match": ["hero_0007"], "pivot": [0.25, 0.75], "duration": 40, "numbered": "suffix"}
    ]


def test_names_with_an_extension_can_be_kept(desk):
    run = desk.unpack(array("hero.png", pivot={"x": 0.5, "y": 0.5}))
    assert "keep_extension = true" in run.output
    assert desk.rules() == [{"match": ["hero", "hero.png"], "pivot": [0.5, 0.5]}]


@pytest.mark.parametrize(
    "names", [("a.jpg", "b.jpg"), ("a.png", "b (1).gif", "c/d.PNG"), ("a.png", "bare")]
)
def test_the_printed_settings_bring_back_other_extensions(desk, game, names):
    output = desk.unpack(array(*names, pivot={"x": 0, "y": 1})).output
    settings = output.partition("names, set:")[2]
    rules = (desk.out / "atlas.txt.rules.toml").read_text().replace("atlas.out", "atlas.a")
    shutil.copytree(desk.out, game.art, dirs_exist_ok=True)
    game.configure(ATLAS + settings + rules)
    game.doit()
    records = game.read().records
    assert {n: r.get("pivot") for n, r in records.items()} == {n: {"x": 0, "y": 1} for n in names}


LOSSES = {
    "`meta.normalMap` is not unpacked": hashed(META | {"normalMap": "n.png"}),
    "`meta.frameTags[0].from` is missing, so an animation is left out": hashed(
        META | {"frameTags": [{}]}
    ),
    '`pages["anticlockwise.png"].scale` is 2': NEW_GDX.replace("hero", "scale:2\nhero"),
    "a `pad` that a .9.png cannot express": NEW_GDX + "pad:1,1,1,1\n",
    "`nine_slice = [8, 0, 8, 0]`, which no rule": NEW_GDX + "split:8,8,0,0\n",
    "`pivot = [5, 0]`, which no rule": hashed(pivot={"x": 5, "y": 0}),
    "`duration = 0`, which no rule": hashed(duration=0),
}


@pytest.mark.parametrize("told", LOSSES)
def test_what_cannot_be_carried_over_gets_a_warning(desk, told):
    (warning,) = desk.unpack(LOSSES[told]).warnings
    assert told in warning
    assert [path.name for path in desk.out.iterdir()] == ["hero.png"]


def visible(pixels):
    return pixels.shape, (pixels * (pixels[..., 3:] > 0)).tobytes()


def test_real_aseprite_sheets_give_the_frames_of_their_sources(shared, tmp_path):
    folder = shared / "data/aseprite"
    sheets = json.loads((folder / "sheets.json").read_bytes())
    assert len(sheets) > 20
    for number, sheet in enumerate(sheets):
        unpack(folder / sheet["json"], tmp_path / str(number))
        found = sprites_in(tmp_path / str(number))
        assert len(found) == len(json.loads((folder / sheet["json"]).read_bytes())["frames"])
        split = Selection(split_layers="--split-layers" in sheet.get("options", ""))
        drawn = {
            visible(np.array(image))
            for file in sheet.get("files", [sheet["file"]])
            for part in read_aseprite((folder / file).read_bytes(), split)
            for image, _ in part.frames
        }
        assert not [name for name, pixels in found.items() if visible(pixels) not in drawn], sheet


@pytest.mark.engine
@pytest.mark.parametrize("peer", ["assetpack", "free_tex_packer", "py_texture_packer"])
def test_what_other_packers_write(tmp_path, monkeypatch, peer):
    monkeypatch.syspath_prepend(REPO)
    from benchmarks import assetpack, free_tex_packer, process, py_texture_packer

    art, out = tmp_path / "raw/art", tmp_path / "out"
    commands = {
        "assetpack": assetpack.command,
        "free_tex_packer": free_tex_packer.command,
        "py_texture_packer": lambda: py_texture_packer.PyTexturePacker().command(art, out),
    }
    try:
        command = commands[peer]()
    except process.BenchmarkError as error:
        pytest.skip(f"needs {peer}, from its registry: {error}")
    sizes = [(90, 9), (9, 90), (70, 12), (12, 60), (30, 31), (8, 50), (55, 7)]
    drawn = {f"in/s{n}": margin(noise(n, *size), n, 1, 2, 3) for n, size in enumerate(sizes)}
    (art / "in").mkdir(parents=True)
    out.mkdir()
    for name, pixels in drawn.items():
        Image.fromarray(pixels).save(art / f"{name}.png")
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    (descriptor,) = out.rglob("*.json")
    assert any(f["rotated"] for f in json.loads(descriptor.read_bytes())["frames"].values())

    unpack(descriptor, tmp_path / "loose")

    assert_same(sprites_in(tmp_path / "loose"), drawn)


def test_a_page_that_free_tex_packer_has_scaled_is_cut_at_whole_pixels(desk):
    meta = META | {"app": "http://github.com/odrick/free-tex-packer-core", "scale": 0.5}
    text = hashed(
        meta,
        frame={"x": 2.5, "y": 3, "w": 9.5, "h": 6},
        spriteSourceSize={"x": 2, "y": 1.5, "w": 9.5, "h": 6},
        sourceSize={"w": 15.5, "h": 12},
    )
    assert_same(desk.sprites(text), {"hero": HERO})
