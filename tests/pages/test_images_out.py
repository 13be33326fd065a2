"""The `image` setting, through real bakes."""

import json

import numpy as np
import pytest
from PIL import Image
from support.game import flat, margin, noise, restored, rgba
from support.page_images import FILES, error, glow, opaque


@pytest.mark.parametrize("image", FILES)
def test_each_type_is_written_under_its_extension_and_holds_the_art(game, image):
    art = {"glow": opaque(glow()), "red": flat((220, 30, 30, 255), 9, 11)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    baked = game.bake(image=image)
    extension, container = FILES[image]
    assert set(game.outputs()) == {f"a.{extension}", "a.json", "a.manifest.json"}
    with Image.open(game.out / f"a.{extension}") as page:
        assert page.format == container
    assert all(error(baked[name], pixels) < 4 for name, pixels in art.items())


@pytest.mark.parametrize("image", ["png8", "webp-lossless"])
@pytest.mark.parametrize("alpha", ["keep", "premultiply"])
def test_exact_types_give_the_page_of_plain_png(game, image, alpha):
    art = glow(15)
    art[5:9, 5:9, 3] = 0
    game.draw("glow", art)
    (plain,) = game.bake(alpha=alpha).pages
    assert np.array_equal(game.bake(alpha=alpha, image=image).pages[0], plain)


def test_png8_quantises_many_colours_and_dithers_on_request(game):
    game.draw("glow", margin(glow(32), right=4))
    plain = game.bake(image="png8", trim=False)["glow"]
    dithered = game.bake(image="png8", trim=False, dither=True)["glow"]
    assert not np.array_equal(plain, dithered)
    for result in (plain, dithered):
        assert len(np.unique(result.reshape(-1, 4), axis=0)) <= 256
        assert error(result[:, :32], glow(32)) < 6
        assert not result[:, 32:].any()
        assert (result[0, :32, 3] == 255).all()


@pytest.mark.parametrize("image", ["webp", "avif", "jpeg"])
def test_quality_trades_bytes_for_colour_and_never_alpha(game, image):
    art = opaque(glow()) if image == "jpeg" else glow()
    game.draw("glow", art)
    sizes, errors = [], []
    for quality in (10, 95):
        result = game.bake(image=image, quality=quality)["glow"]
        assert np.array_equal(result[..., 3], art[..., 3])
        sizes.append(len(game.outputs()[f"a.{FILES[image][0]}"]))
        errors.append(error(result, art))
    assert sizes[0] < sizes[1]
    assert errors[0] > errors[1]


def test_jpeg_fills_the_padding_with_the_arts_colour(game):
    for name, side in (("large", 20), ("small", 7)):
        game.draw(name, flat((250, 200, 40, 255), side, side))
    (page,) = game.bake(image="jpeg", border=3).pages
    assert abs(page.astype(int) - (250, 200, 40, 255)).max() <= 2


def test_a_list_writes_each_type_with_its_own_descriptors(game):
    game.draw("glow", glow())
    game.set(image=["webp", "png"])
    game.doit()
    files = game.outputs()
    assert set(files) == {"a.webp", "a.webp.json", "a.png", "a.png.json", "a.manifest.json"}
    for page in ("a.webp", "a.png"):
        sheet = json.loads(files[f"{page}.json"])
        assert sheet["meta"]["image"] == page
        assert error(restored(rgba(game.out / page), sheet["frames"][0]), glow()) < 4


def test_types_with_one_extension_cannot_share_a_list(game):
    game.draw("glow", glow())
    game.set(image=["png", "png8"])
    assert "`atlas.a.image` cannot be" in game.doit(fails=True).output


def test_a_page_too_wide_for_its_type_is_an_error_that_names_it(game):
    game.draw("horizon", flat(255, 16384, 1))
    game.set(image="webp", max_size=[16384, 4])
    (message,) = game.doit(fails=True).errors
    assert "a.webp: the page is 16384x1" in message
    assert "`max_size` to 16383" in message


@pytest.mark.parametrize("image", FILES)
def test_an_edit_encodes_one_page_and_equals_a_clean_build_by_one_worker(game, image):
    for seed in range(3):
        game.draw(f"tile{seed}x", noise(seed))
    game.set(image=image, max_size=20, effort="fast", dither=image == "png8")
    assert game.doit(PACKRAT_JOBS="3")["a"]["bands_encoded"] == 3
    game.draw("tile1x", noise(9))
    report = game.doit(PACKRAT_JOBS="3")["a"]
    page = f"a_{game.read().page_of['tile1x'] + 1}.{FILES[image][0]}"
    assert (report["decoded"], report["bands_encoded"]) == (1, 1)
    assert report["written"] == [page, "a.manifest.json"]
    game.assert_equals_clean_build()
