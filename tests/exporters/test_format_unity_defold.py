"""The formats `unity` and `defold`, alone and against TexturePacker's own files."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image
from support.game import ATLAS, cleared, flat, margin, noise, rgba

from packrat_tasks.base.errors import PackratError
from packrat_tasks.descriptors import parse_descriptor

TRIANGLE = noise(1, 30, 20) * np.tri(20, 30, 3, np.uint8)[..., None]


def bake(game, format, settings="", **rules):
    tables = (f'[[atlas.a.sprite]]\nmatch = "{name}"\n{text}\n' for name, text in rules.items())
    game.configure(f'{ATLAS}formats = "{format}"\n{settings}\n{"".join(tables)}')
    game.doit()


def sheet(path):
    """A `.tpsheet`'s header, and each sprite's groups of numbers."""
    lines = path.read_text("utf-8").splitlines()
    rows = (line.split(";", 1) for line in lines if line and line[0] not in "#:")
    sprites = {n: [[float(x) for x in g.split(";")] for g in rest.split("; ")] for n, rest in rows}
    return [line for line in lines if line.startswith(":")], sprites


def tpinfo(path):
    """Each sprite's fields as one line of text, by name."""
    text = " ".join(path.read_text("utf-8").split())
    return dict(re.findall(r'sprites \{ name: "(.*?)" (.*?[]}]) \}', text))


def test_unity_counts_upwards_and_within_the_box(game):
    game.draw("hero", margin(noise(1, 8, 4), 2, 1, 6, 3))
    game.draw("ui/panel", noise(2, 12, 10))
    bake(game, "unity", hero="pivot = [0.25, 1]", **{"ui/panel": "nine_slice = [1, 2, 3, 4]"})
    (head, sprites), page = sheet(game.out / "a.tpsheet"), rgba(game.out / "a.png")
    assert head == [
        *(":format=40300", ":texture=a.png", f":size={page.shape[1]}x{page.shape[0]}"),
        *(":pivotpoints=enabled", ":borders=enabled", ":alphahandling=ClearTransparentPixels"),
    ]
    assert sprites["hero"][1:] == [[0.25, -0.75], [0, 0, 0, 0]]
    assert sprites["ui-panel"][1:] == [[0.5, 0.5], [1, 3, 2, 4]]
    x, y, width, height = map(int, sprites["hero"][0])
    assert np.array_equal(page[::-1][y : y + height, x : x + width][::-1], noise(1, 8, 4))
    path = game.out / "a.tpsheet"
    hero, panel = parse_descriptor(path, path.read_bytes()).pages[0].frames
    assert (hero.pivot, panel.borders) == ((0.25, 1.75), (1, 2, 3, 4))


def test_unity_escapes_names_links_normals_and_refuses_a_clash(game):
    for name in ("#a;b %23", "ui/ok", "ui/ok_n"):
        game.draw(name, noise(1))
    bake(game, "unity", 'maps = { normal = "{name}_n" }')
    head, sprites = sheet(path := game.out / "a.tpsheet")
    assert set(sprites) == {"%23a%3Bb %2523", "ui-ok"}
    assert (game.out / head[2].removeprefix(":normalmap=")).is_file()
    frames = parse_descriptor(path, path.read_bytes()).pages[0].frames
    assert {frame.name for frame in frames} == {"#a;b %23", "ui-ok"}
    game.draw("ui-ok", noise(2))
    assert "both give Unity's sprite `ui-ok`" in game.doit(fails=True).output


@pytest.mark.parametrize("format", ["unity", "defold"])
def test_meshes_on_several_pages_cover_the_art(game, format):
    art = {"one": TRIANGLE, "two": TRIANGLE[::-1], "none": flat(0, 1, 1)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    size = "max_size = [22, 30]\nrotate = true" if format == "defold" else "max_size = [30, 22]"
    bake(game, format, f"mesh = 6\n{size}")
    assert len(list(game.out.glob("*.png"))) > 1
    for path in game.out.glob("*.tp*"):
        for page in parse_descriptor(path, path.read_bytes()).pages:
            assert all(frame.mesh for frame in page.frames if frame.name != "none")
        game.packrat("unpack", path, "loose")
    for name in ("one", "two"):
        found = rgba(game.root / f"loose/{name}.png")
        assert np.array_equal(cleared(found), art[name][:, : found.shape[1]])
        assert not art[name][:, found.shape[1] :].any()


def test_defold_follows_a_repaint_that_makes_a_sprite_translucent(game):
    game.draw("tile", margin(flat(255, 4, 2), 1, 2, 3, 4))
    bake(game, "defold", tile="pivot = [0.25, 1]")
    assert tpinfo(game.out / "a.tpinfo")["tile"] == (
        "trimmed: true rotated: false is_solid: true corner_offset { x: 1 y: 2 } "
        "source_rect { x: 1 y: 2 width: 4 height: 2 } pivot { x: 2 y: 8 } "
        "frame_rect { x: 0 y: 0 width: 4 height: 2 } untrimmed_size { width: 8 height: 8 } "
        "indices: [1, 2, 3, 0, 1, 3] vertices { x: 5 y: 2 } vertices { x: 1 y: 2 } "
        "vertices { x: 1 y: 4 } vertices { x: 5 y: 4 }"
    )
    game.draw("tile", margin(flat(200, 4, 2), 1, 2, 3, 4))
    game.doit()
    assert "is_solid: false" in tpinfo(game.out / "a.tpinfo")["tile"]
    game.assert_equals_clean_build()


@pytest.mark.parametrize("format", ["unity", "defold"])
def test_pages_for_the_gpu_are_refused(game, format):
    game.draw("a", noise(1))
    game.set(formats=format, image="bc7")
    assert format in game.doit(fails=True).errors[0]


@pytest.mark.parametrize("format", ["unity", "defold"])
def test_a_cut_off_file_gives_frames_or_a_problem(game, format):
    game.draw("one", TRIANGLE)
    bake(game, format, "mesh = 5")
    (path,), refused = game.out.glob("*.tp*"), 0
    data = path.read_bytes()
    for length in range(len(data)):
        try:
            parse_descriptor(path, data[:length], format)
        except PackratError:
            refused += 1
    assert refused > len(data) / 2


def test_defolds_fields_are_those_of_texture_packer(game, shared):
    folder = shared / "data/tps/defold/basic"
    old = tpinfo(folder / "basic.tpinfo")
    for name in old:
        (source,) = folder.rglob(f"{name}.png")
        shutil.copy(source, game.write(f"art/{name}.png", b""))
    bake(game, "defold", "trim_margin = 1\ntrim_even = true")

    def placeless(sprites):
        return {n: re.sub(r"rotated: \w+|frame_rect \{.*?\}", "", s) for n, s in sprites.items()}

    assert len(old) == 11
    assert placeless(tpinfo(game.out / "a.tpinfo")) == placeless(old)


@pytest.mark.parametrize("name", ["basic/basic", "rotate/rotate", "anim_trim/anim_trim"])
def test_texture_packers_tpinfo_unpacks_to_its_sources(game, shared, name):
    path = shared / f"data/tps/defold/{name}.tpinfo"
    game.packrat("unpack", path, "loose")
    for sprite in tpinfo(path):
        (source,) = path.parent.rglob(f"{sprite}.png")
        assert np.array_equal(
            cleared(rgba(game.root / f"loose/{sprite}.png")), cleared(rgba(source))
        )


@pytest.mark.parametrize("name", ["Player/svart-attack", "Engines/BreakableBlock/rocks"])
def test_unitys_fields_are_those_of_texture_packer(game, shared, name):
    """The sources are lost, so they are unpacked. Triangles wind the same way."""
    path = shared / f"data/tps/tears-of-fire/_Sprites/{name}.tpsheet"
    game.packrat("unpack", path, "a")
    rules = (game.root / f"a/{path.name}.rules.toml").read_text("utf-8")
    game.configure(f'[atlas.a]\nsources = "a"\nformats = "unity"\ntrim = false\n{rules}')
    game.doit()
    (old_head, old), (head, new) = sheet(path), sheet(game.out / "a.tpsheet")
    assert head[:1] + head[3:] == old_head[:1] + old_head[3:]
    assert new.keys() == old.keys()
    with Image.open(path.with_suffix(".png")) as page:
        painted = np.count_nonzero(np.array(page.convert("RGBA"))[..., 3])
    assert np.count_nonzero(rgba(game.out / "a.png")[..., 3]) > 0.8 * painted
    for sprite, (rect, pivot, borders, *mesh) in new.items():
        was = old[sprite]
        assert (rect[2:], borders) == (was[0][2:], was[2])
        assert pivot == pytest.approx(was[1])
        for corners, triangles in (mesh, was[3:]):
            points = np.reshape(corners[1:], (int(corners[0]), 2))
            a, b, c = points[np.reshape(triangles[1:], (int(triangles[0]), 3)).astype(int).T]
            assert ((b - a)[:, 0] * (c - a)[:, 1] <= (b - a)[:, 1] * (c - a)[:, 0]).all()
