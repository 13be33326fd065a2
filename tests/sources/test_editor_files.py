"""Photoshop, Krita, OpenRaster and AVIF sources, and the exports that win over them."""

import sys

import numpy as np
import pytest
from PIL import Image
from support.editor_files import flat_psd, saved_psd, zipped
from support.game import flat, noise, rgba
from support.image_files import saved

from packrat_tasks.cache import keys

ART = noise(1, 6, 4)
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WRITERS = {
    "psd": flat_psd,
    "psb": lambda pixels: flat_psd(pixels, version=2, depth=16),
    "kra": lambda pixels: zipped("kra", pixels),
    "ora": lambda pixels: zipped("ora", pixels),
    "avif": lambda pixels: saved(Image.fromarray(pixels), "AVIF"),
}
TIMELINE = "<keyframes><channel><keyframe/><keyframe/></channel></keyframes>"


@pytest.mark.parametrize("kind", WRITERS)
def test_each_type_is_read_repainted_and_refused_when_cut_off(game, kind):
    game.write(path := f"art/hero.{kind}", WRITERS[kind](ART))
    due = rgba(game.root / path) if kind == "avif" else ART
    assert np.array_equal(game.bake()["hero"], due)
    game.write(path, data := WRITERS[kind](noise(2, 6, 4)))
    assert not np.array_equal(game.bake()["hero"], due)
    game.assert_equals_clean_build()
    before = game.outputs()
    game.write(path, data[:-30])
    (error,) = game.doit(fails=True).errors
    assert path in error
    assert game.outputs() == before


def test_an_export_wins_silently_until_it_is_deleted(game):
    for kind in (kinds := [*WRITERS, "svg"]):
        game.write(f"art/{kind}.{kind}", WRITERS.get(kind, bytes)(ART))
        game.draw(kind, flat(RED))
    assert not game.doit().warnings
    assert all(np.array_equal(game.read()[kind], flat(RED)) for kind in kinds)
    assert "art/kra.png wins over art/kra.kra" in game.doit("info", "atlas:a").output
    assert "psd" not in game.bake(exclude=["psd.png"]).names
    (game.art / "kra.png").unlink()
    assert np.array_equal(game.bake()["kra"], ART)
    game.assert_equals_clean_build()


def test_a_glob_that_asks_for_masters_loses_none_to_its_export(game):
    game.write("art/hero.psd", flat_psd(ART))
    game.write("art/boss.psd", flat_psd(ART))
    game.draw("hero", flat(RED))
    for sources, hero in (('"art/*.psd"', ART), ('["art/*.psd", "art/*.png"]', flat(RED))):
        game.configure(f"[atlas.a]\nsources = {sources}\n")
        game.doit()
        assert sorted(game.read().names) == ["boss", "hero"]
        assert np.array_equal(game.read()["hero"], hero)
    game.configure('[atlas.a]\neach = "art/*.psd"\n')
    assert sorted(game.doit().outcomes) == ["a/boss", "a/hero"]
    game.configure('[atlas.a]\neach = "art/*"\n')
    assert sorted(game.doit().outcomes) == ["a/boss", "a/hero"]


def test_init_offers_masters_that_have_no_export(game):
    (game.root / "packrat.toml").unlink()
    (game.root / "dodo.py").unlink()
    for path in ("art/boss", "art/hero", "art/source/coin", "web/logo", "favicon"):
        game.write(f"{path}.kra", zipped("kra", ART))
    game.draw("hero", flat(RED))
    game.draw("coin", flat(BLUE))
    game.packrat("init")
    (atlas,) = game.doit().outcomes
    assert game.read(atlas).names == ["boss", "coin", "hero"]


@pytest.mark.parametrize(
    ("stored", "layer_count", "due"),
    [
        ((255, 204, 204, 51), -1, (255, 0, 0, 51)),  # mixed with white
        ((255, 0, 0, 51), -1, (255, 0, 0, 51)),  # not mixed
        ((9, 8, 7, 51), 1, (9, 8, 7, 255)),  # a spare channel
    ],
)
def test_the_fourth_channel_of_a_flat_picture(game, stored, layer_count, due):
    game.write("art/hero.psd", flat_psd(flat(stored), layer_count=layer_count))
    assert np.array_equal(game.bake()["hero"], flat(due))


@pytest.mark.parametrize(
    ("kind", "size", "entries", "cause"),
    [
        ("ora", None, {"mergedimage.png": None}, "no merged picture"),
        ("kra", (9, 9), {}, "is 6x4, but its canvas is 9x9"),
        ("kra", None, {"l.keyframes.xml": TIMELINE}, "animated"),
        ("ora", None, {"stack.xml": " " * (9 << 20)}, "bytes of XML, over the limit"),
        ("ora", None, {"mergedimage.png": " " * (9 << 20)}, "merged picture, over the limit"),
        ("ora", None, {"stack.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}, "an entity"),
        ("ora", None, {"stack.xml": None}, "not a Krita or OpenRaster document"),
    ],
)
def test_a_document_without_a_true_merged_picture_is_refused(game, kind, size, entries, cause):
    game.write(f"art/hero.{kind}", zipped(kind, ART, size, entries))
    (error,) = game.doit(fails=True).errors
    assert cause in error


def test_only_atlases_with_photoshop_files_depend_on_the_extra(game, monkeypatch):
    game.draw("plain/a", ART)
    game.write("art/layered/a.psd", flat_psd(ART))
    game.configure('[atlas.a]\neach = "art/*"\n')
    game.doit()
    monkeypatch.setitem(keys._toolchains, ("psd_tools",), "another version")
    outcomes = game.doit().outcomes
    assert outcomes["a/layered"] == "baked" != outcomes["a/plain"]


@pytest.mark.parametrize(("is_real", "settings"), [(False, {}), (True, {"layers": ["body"]})])
def test_a_missing_extra_is_one_error(game, monkeypatch, is_real, settings):
    monkeypatch.setitem(sys.modules, "psd_tools", None)
    game.write("art/hero.psd", flat_psd(ART, is_real=is_real))
    game.set(**settings)
    (error,) = game.doit(fails=True).errors
    assert 'pip install "path/to/packrat[psd]"' in error


@pytest.fixture
def hero():
    """A red body, a green hat on its left half in a group, and a hidden blue `normal`."""
    document = pytest.importorskip("psd_tools").PSDImage.new("RGBA", (4, 4))
    document.create_pixel_layer(Image.fromarray(flat(RED)), "body")
    hat = document.create_pixel_layer(Image.fromarray(flat(GREEN, 2)), "hat")
    document.create_group([hat], "gear")
    document.create_pixel_layer(Image.fromarray(flat(BLUE)), "normal").visible = False
    return document


def test_layers_are_chosen_and_split(game, hero):
    game.write("art/hero.psd", saved_psd(hero, is_real=False))
    assert np.array_equal(game.bake()["hero"], np.hstack([flat(GREEN, 2), flat(RED, 2)]))
    assert np.array_equal(game.bake(exclude_layers=["gear"])["hero"], flat(RED))
    assert np.array_equal(game.bake(layers=["normal"])["hero"], flat(BLUE))
    atlas = game.bake(split_layers=True)
    assert atlas.names == ["hero/body", "hero/gear/hat"]
    assert np.array_equal(atlas["hero/gear/hat"], np.hstack([flat(GREEN, 2), flat(0, 2)]))
    game.assert_equals_clean_build()
    game.set(layers=["wings"])
    assert "would be blank (its layers: 'body'" in game.doit(fails=True).errors[0]


def test_a_layer_can_be_a_map(game, hero):
    game.write("art/hero.psd", saved_psd(hero))
    game.configure('[atlas.a]\nsources = "art"\nmaps = { normal = { layer = "normal" } }\n')
    game.doit()
    at = game.read().records["hero"]["frame"]
    assert tuple(rgba(game.out / "a.normal.png")[at["y"], at["x"]]) == BLUE


def test_a_layer_that_would_look_wrong_is_named_only_if_it_must_be_drawn(game, hero):
    hero[1][0].blend_mode = type(hero[0].blend_mode).DISSOLVE
    game.write("art/hero.psd", saved_psd(hero))
    assert game.bake(exclude_layers=["sketch"]).names == ["hero"]
    assert game.bake(exclude_layers=["hat"]).names == ["hero"]
    game.set(split_layers=True)
    (error,) = game.doit(fails=True).errors
    assert "layer 'gear/hat' has the blend mode Dissolve" in error


def test_a_clipped_layer_is_not_parted_from_its_base(game, hero):
    hero[2].visible = hero[2].clipping = True
    game.write("art/hero.psd", saved_psd(hero, is_real=False))
    assert np.array_equal(game.bake()["hero"], np.hstack([flat(BLUE, 2), flat(RED, 2)]))
    game.set(split_layers=True)
    assert "'normal' is clipped to 'gear'" in game.doit(fails=True).errors[0]


def test_effects_from_an_older_photoshop_are_not_overlooked(game, hero):
    from psd_tools.constants import Tag
    from psd_tools.psd.descriptor import Bool, Descriptor, DescriptorBlock2
    from psd_tools.psd.tagged_blocks import TaggedBlock

    effects, shadow = DescriptorBlock2(), Descriptor(classID=b"DrSh")
    shadow[b"enab"] = effects[b"masterFXSwitch"] = Bool(True)
    effects[b"DrSh"] = shadow
    key = Tag.OBJECT_BASED_EFFECTS_LAYER_INFO
    hero[0].tagged_blocks[key] = TaggedBlock(key=key, data=effects)
    game.write("art/hero.psd", saved_psd(hero, is_real=False))
    assert "layer 'body' has layer effects" in game.doit(fails=True).errors[0]
