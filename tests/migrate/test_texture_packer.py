"""What `packrat import` makes of each part of a TexturePacker project."""

import json
import re
import tomllib

import numpy as np
import pytest
from PIL import Image
from support.game import Baked, flat, margin, noise
from support.tps_files import data_file, tps, variant

from packrat_tasks.migrate.texture_packer import read_projects


@pytest.fixture
def game(game):
    """A project with art, which does not use Packrat yet."""
    for name in ("packrat.toml", "dodo.py"):
        (game.root / name).unlink()
    game.draw("hero", margin(noise(1, 6, 6), 4, 3, 5, 2))
    return game


def moved(game, **changes):
    """Import and bake a project, and give what was printed."""
    game.write("ui.tps", tps(**changes))
    return game.packrat("import", "--replace", "--force", "ui.tps").output


def table(game, **changes):
    game.write("ui.tps", tps(**changes))
    return read_projects(["ui.tps"], game.root).atlases[0].table


def refusal(game, content):
    game.write("ui.tps", content)
    before = set(game.root.parent.rglob("*")) - {game.root.with_suffix(".jsonl")}
    (error,) = game.packrat("import", "--replace", "ui.tps", fails=True).errors
    assert set(game.root.parent.rglob("*")) - {game.root.with_suffix(".jsonl")} == before
    assert "ui.tps: " in error
    return error


def written(game, folder="web"):
    found = (game.root / folder).rglob("[!.]*.*")
    return {p.relative_to(game.root / folder).as_posix() for p in found if "manifest" not in p.name}


def loaded(game, path="web/ui.json"):
    return json.loads((game.root / path).read_text("utf-8"))


def frames(game, path="web/ui.json"):
    return {frame["filename"]: frame for frame in loaded(game, path)["frames"]}


def old_atlas(game, box=(3, 2, 8, 8), image="ui.png", **top):
    cut = dict(zip("xywh", box, strict=True))
    frame = {"filename": "hero", "frame": cut | {"x": 0, "y": 0}, "spriteSourceSize": cut}
    frame |= {"trimmed": True, "sourceSize": {"w": 15, "h": 11}}
    game.write("web/ui.json", json.dumps({"frames": [frame], "meta": {"image": image}, **top}))


def test_names_places_and_the_trimmed_box_are_kept(game):
    game.draw("foes/bat", noise(2))
    game.write("loose/coin.png", (game.art / "hero.png").read_bytes())
    moved(
        game,
        fileLists={"default": {"files": ["art", "loose\\coin.png"]}},
        trimSpriteNames=False,
        prependSmartFolderName=True,
        textureFileName="web/img/page.png",
        textureSubPath="assets",
    )
    assert written(game) == {"ui.json", "img/page.png"}
    assert loaded(game)["meta"]["image"] == "assets/page.png"
    assert frames(game).keys() == {"art/hero.png", "art/foes/bat.png", "coin.png"}
    assert frames(game)["coin.png"]["spriteSourceSize"] == {"x": 3, "y": 2, "w": 8, "h": 8}


def test_only_what_differs_from_the_defaults_is_written(game):
    found = table(game, shapePadding=2, sprite={"trimMargin": 0})
    assert found.keys() == {"sources", "page_name", "descriptor_name", "extrude", "alpha"}


def test_variants_keep_their_names_scales_and_odd_sizes(game):
    moved(
        game,
        sprite={"scale": 2},
        autoSDSettings=[variant(0.5, "/hd/"), variant(0.25, "/sd/", 64)],
        dataFileNames=data_file("web/{v}/ui-{n1}.json"),
        multiPackMode="MultiPackAuto",
    )
    assert written(game) == {
        f"{v}/ui-1.{ending}" for v in ("hd", "sd") for ending in ("png", "json")
    }
    assert [loaded(game, f"web/{v}/ui-1.json")["meta"]["scale"] for v in ("hd", "sd")] == [
        "1",
        "0.5",
    ]
    assert frames(game, "web/hd/ui-1.json")["hero"]["sourceSize"] == {"w": 15, "h": 11}


def test_the_oldest_variants_replace_a_part_of_the_name(game):
    old = {"dataFileNames": None, "dataFileName": "web/ui-hd.json", "mainExtension": "-hd."}
    moved(game, autoSDSettings=[variant(0.5, ".")], **old)
    assert written(game) == {"ui-hd.json", "ui-hd.png", "ui.json", "ui.png"}


def test_sheets_made_by_hand_become_atlases(game):
    game.draw("coin", noise(2))
    lists = {"Foes": {"files": ["art/hero.png"]}, "Loot": {"files": ["art/coin.png"]}}
    names = data_file("web/{n}.json")
    moved(game, multiPackMode="MultiPackManual", fileLists=lists, dataFileNames=names)
    assert [list(frames(game, f"web/{name}.json")) for name in lists] == [["hero"], ["coin"]]


@pytest.mark.parametrize(
    ("mode", "old_page", "pattern"),
    [
        ("MultiPackAuto", "other.png", "web/ui-{n}"),
        ("MultiPackAuto", "ui.png", "web/ui"),
        ("MultiPackManual", "ui-default.png", "web/ui-default"),
    ],
)
def test_pages_of_one_data_file_are_named_as_they_were(game, mode, old_page, pattern):
    game.write(f"web/{old_page}", "")
    found = table(game, dataFormat="phaser", multiPackMode=mode)
    assert (found["page_name"], found["descriptor_name"]) == (pattern, "web/ui")


def test_pivots_become_few_rules_that_reach_no_other_sprite(game):
    feet = [f"foes/{n}" for n in "abc"] + [f"walk_{n}" for n in "123"] + ["x[1]", "y_1", "y_2"]
    plain = ["x1", "y_3", *(f"p{n}" for n in range(9))]
    for name in feet + plain:
        game.draw(name, flat((9, 9, 9, 255)))
    keys = (*(f"art/{name}.png" for name in feet), "art/deleted.png")
    moved(
        game,
        sprite={"writePivotPoints": True, "defaultPivotPoint": (0, 0.25)},
        individualSpriteSettings={keys: {"pivotPoint": (0.5, 1)}},
    )
    pivots = {name: tuple(frame["pivot"].values()) for name, frame in frames(game).items()}
    assert pivots == dict.fromkeys(feet, (0.5, 1)) | dict.fromkeys([*plain, "hero"], (0, 0.25))
    rules = tomllib.loads((game.root / "packrat.toml").read_text())["atlas"]["ui"]["sprite"]
    assert [rule["match"] for rule in rules] == [
        "**",
        ["foes/**", "walk_*", "x[1[]]", "y_1", "y_2"],
    ]


@pytest.mark.parametrize(("version", "has_pivots"), [("3.9.2", True), ("4.8.0", False)])
def test_early_json_has_pivots_unasked(game, version, has_pivots):
    found = table(game, texturePackerVersion=version, sprite={"pivotPoint": "BottomLeft"})
    assert found.get("sprite", []) == [{"match": "**", "pivot": [0, 1]}] * has_pivots


def test_nine_slices_and_scales_of_single_sprites(game):
    marked = margin(noise(3, 6, 6), 1, 1, 1, 1)
    marked[0, 3] = marked[2:4, 0] = (0, 0, 0, 255)
    for name, pixels in {"panel.9.png": marked, "radar_0.9.png": noise(4), "big": noise(5)}.items():
        game.draw(name, pixels)
    each = {
        "art/hero.png": {"scale9Enabled": True, "scale9Borders": (1, 2, 3, 4)},
        "art/big.png": {"spriteScale": 0.25, "scale9Enabled": False, "scale9Borders": (1, 1, 1, 1)},
    }
    moved(game, individualSpriteSettings=each)
    found = frames(game)
    sizes = {name: tuple(frame["sourceSize"].values()) for name, frame in found.items()}
    assert sizes == {"hero": (15, 11), "big": (4, 4), "panel": (6, 6), "radar_0.9": (16, 16)}
    centres = {
        n: tuple(f["scale9Borders"].values()) for n, f in found.items() if "scale9Borders" in f
    }
    assert centres == {"hero": (1, 2, 3, 4), "panel": (2, 1, 1, 2)}


def test_normal_maps_keep_their_page(game):
    game.draw("hero-normal", flat((10, 20, 200, 255), 15, 11))
    moved(game, packNormalMaps=True, autodetectNormalMaps=True)
    assert written(game) == {"ui.json", "ui.png", "ui_n.png"}
    assert (list(frames(game)), loaded(game)["meta"]["normal_map"]) == (["hero"], "ui_n.png")
    game.draw("hero-normal", flat((90, 20, 200, 255), 15, 11))
    game.doit()
    with Image.open(game.root / "web/ui_n.png") as page:
        assert page.getpixel((4, 4))[:3] == (90, 20, 200)


def test_only_the_files_that_texture_packer_takes_are_baked(game):
    for name in ("hero.aseprite", "notes.txt", "sub/sketch.XCF", "paint.kra", "hero.psd"):
        game.write(f"art/{name}", "not read")
    for name in ("photo.jpg", "still.gif", "ui.png", "drafts/a.png"):
        game.draw(name, Image.fromarray(noise(2)).convert("RGB"))
    moved(game, textureFileName="art/ui.png", ignoreFileList=["art/drafts"])
    assert frames(game).keys() == {"hero", "photo", "still"}


@pytest.mark.parametrize("written", ["DÉJÀ", "de\u0301ja\u0300"], ids=["case", "accents"])
def test_paths_are_found_as_windows_and_macos_find_them(game, written):
    game.draw("draft", noise(2))
    old_atlas(game)
    (game.root / "déjà").mkdir()
    for folder in ("art", "web"):
        (game.root / folder).rename(game.root / "déjà" / folder)
    output = moved(
        game,
        fileLists={"default": {"files": [f"{written}/art"]}},
        ignoreFileList=[f"{written}/art/draft.png"],
        dataFileNames=data_file(f"{written}/web/ui.json"),
        individualSpriteSettings={f"{written}/art/hero.png": {"pivotPoint": (0, 1)}},
        sprite={"writePivotPoints": True},
    )
    assert "1 sprite compared" in output
    assert frames(game, "déjà/web/ui.json")["hero"]["pivot"] == {"x": 0, "y": 1}


def test_an_entry_that_is_gone_is_left_out_if_the_old_atlas_took_nothing_from_it(game):
    lists = {"default": {"files": ["art", "empty", "deleted.png"]}}
    assert "missing: empty and 1 more" in refusal(game, tps(fileLists=lists))
    old_atlas(game)
    (game.art / "hero.png").rename(game.art / "other.png")
    assert "missing: empty and 1 more" in refusal(game, tps(fileLists=lists))
    (game.art / "other.png").rename(game.art / "hero.png")
    assert "empty and 1 more" in moved(game, fileLists=lists).partition("Approximated:")[2]
    assert frames(game).keys() == {"hero"}


def test_libgdx_keeps_indexes_and_its_suffix(game):
    for name in ("run_0007", "card2"):
        game.draw(name, noise(2))
    moved(game, dataFormat="libgdx", trimSpriteNames=False, dataFileNames=data_file("web/ui.txt"))
    text = (game.root / "web/ui.txt").read_text()
    regions = re.findall(r"(?ms)^(\w+)\n  rotate.*?index: (\S+)", text)
    assert regions == [("card2", "-1"), ("hero", "-1"), ("run", "7")]
    assert "filter: Linear, Linear" in text


def test_a_data_file_may_have_two_extensions(game):
    moved(game, dataFormat="spine", dataFileNames=data_file("web/ui.atlas.txt"))
    assert written(game) == {"ui.atlas.txt", "ui.atlas.png"}


def test_the_old_atlas_decides_what_the_project_leaves_open(game):
    for name in ("walk_1", "walk_2"):
        game.draw(name, noise(2))
    old_atlas(game, animations={})
    moved(game, dataFormat="melonjs", textureSubPath="C:/unused")
    assert loaded(game)["animations"] == {"walk": ["walk_1", "walk_2"]}
    assert loaded(game)["meta"]["image"] == "ui.png"
    assert (Baked(game.root / "web", "ui")["walk_1"] == noise(2)).all()


@pytest.mark.parametrize(("box", "is_even"), [((3, 2, 7, 7), True), ((4, 3, 6, 6), False)])
def test_version_3_cuts_evenly_unless_its_atlas_does_not(game, box, is_even):
    old_atlas(game, box)
    assert table(game, texturePackerVersion="3.6.0").get("trim_even", False) == is_even


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"dataFormat": "cocos2d-x"}, {"trim_even": True}),
        ({"sprite": {"trimMode": "Polygon"}}, {"mesh": True}),
        ({"sprite": {"trimThreshold": 10}}, {"alpha_threshold": 9}),
        (
            {"sprite": {"scale": 0.5, "scaleMode": "Fast"}},
            {"scales": [0.5], "scale_filter": "nearest"},
        ),
        ({"alphaHandling": "ReduceBorderArtifacts"}, {"alpha": "bleed"}),
        ({"alphaHandling": None, "premultiplyAlpha": True}, {"alpha": "premultiply"}),
        ({"textureFormat": "jpg", "jpgQuality": 70}, {"image": "jpeg", "quality": 70}),
        ({"textureFormat": "webp", "webpQualityLevel": 101}, {"image": "webp-lossless"}),
        ({"outputFormat": "INDEXED"}, {"image": "png8"}),
        ({"fixedTextureSize": {"width": 64}}, {"min_size": [64, 1], "max_size": [64, 2048]}),
        ({"algorithmSettings": {"sizeConstraints": "POT"}}, {"power_of_two": True}),
        ({"algorithmSettings": {"polygon": {"alignToGrid": 4}}}, {"align": 4}),
        ({"dataFileNames": data_file("ui{n}.json")}, {"budget": {"pages": 1}}),
    ],
)
def test_settings_are_translated(game, changes, expected):
    assert expected.items() <= table(game, **changes).items()


def test_a_common_divisor_costs_no_room(game):
    for number in range(3):
        game.draw(f"tile{number}", noise(number, 16, 16))
    layout = {"maxTextureSize": {"width": 40, "height": 40}, "shapePadding": 1}
    output = moved(game, commonDivisorX=16, commonDivisorY=16, **layout)
    assert "commonDivisorX" in output.partition("Unsupported:")[2]
    assert len(frames(game)) == 4


def test_every_key_is_listed_even_if_it_is_unknown(game):
    each = {"art/hero.png": {"pivotPoint": (0, 0), "glow": 3}}
    output = moved(game, sparkle=True, sprite={"blur": 2}, individualSpriteSettings=each)
    unsupported = output.partition("Unsupported:")[2]
    for key in ("sparkle", "globalSpriteSettings.blur", "individualSpriteSettings.glow"):
        assert key in unsupported
    keys = set(re.findall("<key>(.*)</key>", (game.root / "ui.tps").read_text()))
    assert {key for key in keys if key not in output} <= {
        "default",
        "art/hero.png",
        "width",
        "height",
    }


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"contentProtection": {"key": "c0ffee"}}, "encrypted"),
        ({"dataFormat": "monogame"}, "data format `monogame`"),
        ({"textureFormat": "pvr3ccz"}, "texture format `pvr3ccz`"),
        ({"outputFormat": "RGB565"}, "drops the transparency of art/hero.png"),
        ({"sprite": {"trimMode": "CropKeepPos"}}, "trim mode CropKeepPos"),
        ({"sprite": {"heuristicMask": True}}, "heuristicMask"),
        ({"sprite": {"scale": 2, "scaleMode": "Scale2x"}}, "scale mode Scale2x"),
        ({"dataFormat": "phaser", "alphaHandling": "PremultiplyAlpha"}, "premultiply"),
        ({"packNormalMaps": True}, "normal maps"),
        ({"autoSDSettings": [{"spriteFilter": "a"}]}, "spriteFilter"),
        ({"autoSDSettings": [variant(1, "a"), variant(2, "b")]}, "both write web/ui.json"),
        ({"shapePadding": "wide"}, "`shapePadding` has a value of the wrong kind"),
        ({"fileLists": {"a": {"files": ["G:\\art\\a.png", "b"]}}}, "packrat unpack"),
        ({"fileLists": None}, "lists no sprites"),
        ({"dataFileNames": data_file("../ui.json")}, "outside"),
        ({"dataFileNames": data_file("C:\\game\\ui.json")}, "outside"),
        ({"textureFileName": "web\\..\\..\\ui.png"}, "outside"),
        (
            {
                "autoSDSettings": [variant(1, "a"), variant(2, "../../b")],
                "dataFileNames": data_file("web/{v}/ui.json"),
            },
            "outside",
        ),
    ],
)
def test_what_cannot_be_kept_is_an_error(game, changes, words):
    error = refusal(game, tps(**changes))
    assert words in error
    assert "c0ffee" not in error


def test_an_absolute_path_is_not_written_to(game):
    assert "outside" in refusal(game, tps(textureFileName=str(game.root.parent / "ui.png")))


def test_art_that_would_get_other_names_is_an_error(game):
    first, second = (Image.fromarray(np.full((4, 4), n, np.uint8)) for n in (0, 200))
    game.draw("coin.gif", first, save_all=True, append_images=[second])
    assert "art/coin.gif is animated" in refusal(game, tps())
    (game.art / "coin.gif").rename(game.art / "coin.swf")
    assert "cannot read art/coin.swf" in refusal(game, tps())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"bplist00\xd4\0\1", "binary"),
        (tps()[:400], "cut off at line"),
        ("", "is empty"),
        ("LM=12\n1.0 2.0\n", "no TexturePacker project"),
        ("<plist/>", "no TexturePacker project"),
        (tps().replace("<key>dataFormat", "<<<<<<< ours\n<key>dataFormat"), "merge conflict"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_project_gets_one_error(game, content, words):
    assert words in refusal(game, content)
