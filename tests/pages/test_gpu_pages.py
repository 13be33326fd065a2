"""Pages for the GPU, read back by a decoder that did not write them."""

import json
import platform
import struct
import sys

import numpy as np
import pytest
import texture2ddecoder
from PIL import Image
from support.game import flat, margin, noise, rgba

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.pages.decode import decode_page
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.pages.encode.gpu import blocks
from packrat_tasks.pages.encode.gpu.mipmaps import halved

TYPES = [name for name, encoder in ENCODERS.items() if encoder.encoding]
DECODERS = {
    "astc": lambda data, w, h: texture2ddecoder.decode_astc(data, w, h, 4, 4),
    "bc7": texture2ddecoder.decode_bc7,
    "bc3": texture2ddecoder.decode_bc3,
    "etc2": texture2ddecoder.decode_etc2a8,
}
EXACT = {"padding": 0, "trim": False, "align": 1}
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="fakes `platform.machine`")


def configure(game, image, **settings):
    """Each type for the GPU is given as `bc7.dds`."""
    names = [image] if isinstance(image, str) else image
    written = (
        '{{ type = "{}", container = "{}" }}'.format(*n.split(".")) if "." in n else f'"{n}"'
        for n in names
    )
    game.set(**settings)
    game.configure((game.root / "packrat.toml").read_text() + f"image = [{', '.join(written)}]\n")


def ramp(width, height):
    y, x = np.mgrid[:height, :width]
    return np.dstack([x * 200 // width, y * 200 // height, 0 * x + 30, 255 - x]).astype(np.uint8)


def levels(data):
    """The width, the height and the blocks of each."""
    if data.startswith(b"DDS "):
        height, width, _, _, count = struct.unpack_from("<5I", data, 12)
        at, gap = 148 if data[84:88] == b"DX10" else 128, 0
    elif data.startswith(b"\xabKTX 11"):
        width, height, *_, count, skipped = struct.unpack_from("<7I", data, 36)
        at, gap = 64 + skipped, 4
    else:
        width, height, *_, count = struct.unpack_from("<6I", data, 20)
        at = gap = None
    for level in range(count):
        w, h = max(width >> level, 1), max(height >> level, 1)
        size = 16 * -(-w // 4) * -(-h // 4)
        if gap is None:
            start, *sizes = struct.unpack_from("<3Q", data, 80 + 24 * level)
            assert (start % 16, sizes) == (0, [size, size])
        else:
            start, at = at + gap, at + gap + size
        yield w, h, data[start : start + size]
    assert at in (None, len(data))


def decoded(encoding, width, height, data):
    pixels = np.frombuffer(DECODERS[encoding](data, width, height), np.uint8)
    return pixels.reshape(height, width, 4)[..., [2, 1, 0, 3]].astype(int)


@pytest.mark.parametrize("bottom_up", [False, True])
def test_every_type_holds_the_art_and_all_its_levels(game, bottom_up):
    game.draw("sky", art := ramp(44, 140))
    for images in (TYPES[:5], TYPES[5:]):
        configure(game, image=images, mipmaps=True, bottom_up=bottom_up, alpha="keep", **EXACT)
        game.doit()
        files = game.outputs()
        for image in images:
            data, encoder = files[f"a.{image}"], ENCODERS[image]
            assert json.loads(files[f"a.{image}.json"])["meta"]["image"] == f"a.{image}"
            chain = list(levels(data))
            assert [w for w, *_ in chain] == [44, 22, 11, 5, 2, 1, 1, 1]
            assert sum(len(level[2]) for level in chain) == encoder.memory(44, 140, True)
            page = decoded(encoder.encoding, *chain[0])[:: -1 if bottom_up else 1]
            assert abs(page - art).max() <= 12
            assert abs(page - np.asarray(decode_page(data))).max() <= 1
            last = decoded(encoder.encoding, *chain[-1])
            assert abs(last - art.mean((0, 1))).max() <= 8


@pytest.mark.parametrize("encoding", DECODERS)
@pytest.mark.parametrize(("height", "bottom_up"), [(140, False), (140, True), (136, True)])
def test_bands_equal_the_whole_page(game, encoding, height, bottom_up):
    game.draw("sky", art := noise(1, 12, height))
    image = f"{encoding}.ktx"
    configure(game, image=image, mipmaps=True, bottom_up=bottom_up, alpha="premultiply", **EXACT)
    game.doit()
    whole = Image.fromarray(art[:: -1 if bottom_up else 1])
    for *_, data in levels(game.outputs()[f"a.{image}"]):
        assert data == blocks.compress(whole, encoding, "normal")
        whole = halved(whole, True)


@pytest.mark.parametrize("alpha", ["auto", "bleed", "premultiply"])
@pytest.mark.parametrize("spacing", [{"padding": 2}, {"padding": 7, "mipmaps": True, "align": 1}])
def test_tall_sprites_are_drawn_as_on_a_png_page(game, alpha, spacing):
    """Their edges lie at each distance from those of the bands."""
    for number, height in enumerate([*range(121, 134), *[65] * 8]):
        art = noise(number, 3, height)
        art[..., 3] *= art[..., 0] > 80
        game.draw(f"s{number}x", art)
    configure(game, image=["bc3.dds", "png"], alpha=alpha, max_size=[20, 2048], **spacing)
    game.doit()
    *_, data = next(levels(game.outputs()["a.bc3.dds"]))
    assert data == blocks.compress(Image.fromarray(rgba(game.out / "a.png")), "bc3", "normal")


def test_an_odd_side_is_shared_out_by_area():
    row = np.array([[[value] * 4 for value in (250, 0, 100, 0, 50)]], np.uint8)
    assert np.asarray(halved(Image.fromarray(row), True))[0, :, 0].tolist() == [120, 40]


def test_straight_alpha_gets_no_dark_fringe(game):
    game.draw("dot", margin(flat((250, 200, 40, 255), 9, 9), 27, 27, 28, 28))
    configure(game, image="astc.ktx", mipmaps=True, alpha="clear", **EXACT)
    game.doit()
    for number, level in enumerate(list(levels(game.outputs()["a.astc.ktx"]))[1:], 1):
        pixels = decoded("astc", *level)
        rows, columns = np.nonzero(pixels[..., 3] > 2)
        if number > 1:  # with the clear pixels that filtering blends in
            rows, columns = np.append(rows, max(rows[0] - 1, 0)), np.append(columns, columns[0])
        assert abs(pixels[rows, columns, :3] - (250, 200, 40)).max() <= 40


@pytest.mark.parametrize("settings", [{}, {"bottom_up": True, "hashed_names": True}])
def test_a_repaint_compresses_only_its_share(game, monkeypatch, settings):
    game.draw("sky", ramp(16, 1000))
    game.draw("dot", noise(1))
    configure(game, image="bc7.dds", mipmaps=True, max_size=[16, 1024], **EXACT, **settings)
    game.doit()
    sizes, compress = [], blocks.compress

    def counted(pixels, *how):
        sizes.append(pixels.width * pixels.height)
        return compress(pixels, *how)

    monkeypatch.setattr(blocks, "compress", counted)
    game.draw("dot", noise(2))
    assert game.doit(PACKRAT_JOBS="1")["a"]["bands_encoded"] == 1
    assert 0 < sum(sizes) < 16 * 1000 / 8
    game.assert_equals_clean_build()


def test_variants_maps_and_name_patterns(game):
    game.draw("hero", noise(1))
    game.draw("hero_n", noise(2))
    configure(
        game, image=["bc3.dds", "png"], scales=[1, 2], page_name="img/{atlas}{variant}", **EXACT
    )
    game.configure((game.root / "packrat.toml").read_text() + 'maps = { normal = "_n" }')
    game.doit()
    endings = (".bc3.dds", ".png", ".normal.png")
    pages = {f"img/a{variant}{ending}" for variant in ("", "@2x") for ending in endings}
    assert {path for path in game.outputs() if path.startswith("img/")} == pages


def test_a_page_is_known_though_its_manifest_omits_it(game):
    game.draw("hero", noise(1))
    configure(game, image=["bc7.dds", "astc.ktx", "etc2.ktx2"], **EXACT)
    game.doit()
    clone = game.checkout(game.root.parent / "clone", "build")
    listed = json.loads(clone.outputs()["a.manifest.json"])
    listed["files"] = [file for file in listed["files"] if file["path"].endswith(".json")]
    clone.write("build/atlases/a.manifest.json", json.dumps(listed))
    clone.draw("hero", noise(2))
    clone.doit()
    clone.assert_equals_clean_build()
    (clone.out / "a.bc3.dds").write_bytes(b"DDS " + bytes(range(200)))
    configure(clone, image="bc3.dds", **EXACT)
    assert "a.bc3.dds" in clone.doit(fails=True).errors[0]


def test_a_missing_extra_is_one_error(game, monkeypatch):
    game.draw("hero", noise(1))
    configure(game, image=["astc.ktx", "bc7.dds"], **EXACT)
    monkeypatch.setitem(sys.modules, "etcpak", None)
    (error,) = game.doit(fails=True).errors
    assert 'pip install "path/to/packrat[gpu]"' in error
    second = '[atlas.b]\nsources = "art"\nimage = "etc2"\n'
    game.configure((game.root / "packrat.toml").read_text() + second)
    assert game.packrat("check", fails=True).errors == [error]


@not_on_windows
@pytest.mark.parametrize("hashed_names", [False, True])
def test_check_tells_when_only_the_machine_differs(game, monkeypatch, hashed_names):
    game.draw("hero", noise(1))
    game.draw("foe", noise(2))
    configure(game, image="bc7.dds", hashed_names=hashed_names, **EXACT)
    with monkeypatch.context() as patch:
        patch.setattr(platform, "machine", lambda: "riscv64")
        game.doit()
    said = game.packrat("check", fails=True).output
    assert "a differs only by processor family or system" in said
    assert "-riscv64, and this is" in said

    game.draw("hero", noise(3))
    assert "processor" not in game.packrat("check", fails=True).output
    game.draw("hero", noise(1))
    assert game.doit()["a"]["reasons"] == ["another encoder or kind of machine for bc7.dds"]
    game.assert_equals_clean_build()
    game.draw("hero", noise(3))
    said = game.packrat("check", fails=True).output
    assert "changed hero" in said
    assert "foe" not in said


@not_on_windows
@pytest.mark.parametrize(("image", "is_shared"), [("png", True), ("etc2.ktx", False)])
def test_the_shared_cache_keeps_machines_apart(game, monkeypatch, image, is_shared):
    game.draw("hero", noise(1))
    configure(game, image=image, **EXACT)
    remote = {"PACKRAT_REMOTE": str(game.root.parent / "shared"), "PACKRAT_REMOTE_MODE": "write"}
    game.doit(**remote)
    assert game.checkout(game.root.parent / "alike").doit(**remote).outcomes["a"] != "baked"
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    outcome = game.checkout(game.root.parent / "other").doit(**remote).outcomes["a"]
    assert (outcome != "baked") == is_shared


def test_unpack_turns_a_page_upright_and_straight(game):
    game.draw("sky", art := ramp(64, 64))
    configure(game, image="astc.ktx", bottom_up=True, alpha="premultiply", **EXACT)
    game.doit()
    game.packrat("unpack", "build/atlases/a.json", "loose")
    assert abs(rgba(game.root / "loose/sky.png").astype(int) - art).max() <= 8


@pytest.mark.parametrize("image", ["bc7.dds", "etc2.ktx", "astc.ktx2"])
def test_a_page_that_is_cut_off_is_refused(game, image):
    game.draw("hero", noise(1, 4, 4))
    configure(game, image=image, **EXACT)
    game.doit()
    data = game.outputs()[f"a.{image}"]
    for length in range(0, len(data), 7):
        with pytest.raises(BadArtError):
            decode_page(data[:length])


@pytest.mark.trial
@pytest.mark.parametrize("mipmaps", [False, True])
def test_neither_the_workers_nor_an_earlier_effort_change_a_byte(game, mipmaps):
    blocks.compress(Image.fromarray(noise(1)), "astc", "normal")
    game.draw("sky", noise(1, 512, 1024))
    configure(game, image=["bc7.dds", "astc.ktx"], effort="fast", mipmaps=mipmaps, **EXACT)
    game.shell(PACKRAT_JOBS="3")
    alone = game.checkout(game.root.parent / "alone")
    alone.doit(PACKRAT_JOBS="1")
    assert game.outputs() == alone.outputs()
