"""Each image type's encoder, given pages that are hard for it."""

import io

import numpy as np
import pytest
from PIL import AvifImagePlugin, Image, ImageFile, features
from support.game import flat, margin, noise

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.pages.encode import ENCODERS, clusters, png
from packrat_tasks.pages.encode.avif import without_halves
from packrat_tasks.pages.encoding import check_size

TYPES = ["png8", "webp", "webp-lossless", "avif", "jpeg"]


def encoded(pixels, image, quality=85, dither=False, effort="normal", alpha="clear"):
    settings = {"quality": quality, "dither": dither, "effort": effort, "alpha": alpha}
    options = {key: settings[key] for key in ENCODERS[image].options}
    return ENCODERS[image].load().encode(Image.fromarray(pixels), **options)


def decoded(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGBA")).astype(int)


def static(seed, width, height):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)


def ramp(side=64):
    """Smooth, with a colour for each pixel, and clear and opaque margins."""
    y, x = np.mgrid[:side, :side] * 256 // side
    return np.dstack([x, y, 255 - x // 2, (3 * y // 2 - 64).clip(0, 255)]).astype(np.uint8)


def drawn(pixels):
    """As seen on black and on white."""
    alpha = pixels[..., 3:].astype(float)
    on_black = pixels[..., :3] * alpha / 255
    return np.dstack([on_black, on_black + 255 - alpha])


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize(
    ("colours", "depth"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8), (256, 8)]
)
@pytest.mark.parametrize("effort", ["fast", "best"])
def test_png8_is_exact_at_the_least_depth(colours, depth, effort):
    palette = static(colours, colours, 1)[0]
    palette[::3, 3], palette[1::3, 3] = 0, 255
    page = palette[np.arange(19 * 21).reshape(19, 21) % colours]
    data = encoded(page, "png8", dither=True, effort=effort)
    assert tuple(data[24:26]) == (depth, 3)
    assert np.array_equal(decoded(data), page)


@pytest.mark.parametrize("alphas", [[0], [0, 1], [254, 255], [0, 128, 250, 255]], ids=str)
def test_png8_keeps_clear_and_opaque_pixels_so(alphas):
    page = static(1, 32, 32) // 8
    page[..., 3] = np.repeat(alphas, 32 // len(alphas))
    alpha = decoded(encoded(page, "png8", dither=True, effort="fast"))[..., 3]
    assert np.array_equal(alpha == 0, page[..., 3] == 0)
    assert (alpha[page[..., 3] == 255] == 255).all()


def test_png8_is_exact_when_compressed_in_pieces(monkeypatch):
    monkeypatch.setattr(png, "_PIECE", 100)
    assert np.array_equal(decoded(encoded(noise(1), "png8")), noise(1))


def test_png8_has_less_error_than_pillows_quantiser():
    page = ramp()
    octree = np.array(Image.fromarray(page).quantize().convert("RGBA"))
    ours = decoded(encoded(page, "png8"))
    assert rms(drawn(ours) - drawn(page)) < 0.7 * rms(drawn(octree) - drawn(page))


def test_dither_evens_out_colour_and_alpha():
    page = ramp(32).repeat(4, 0).repeat(4, 1)

    def from_afar(dither):
        errors = drawn(decoded(encoded(page, "png8", dither=dither))) - drawn(page)
        return rms(errors.reshape(32, 4, 32, 4, 6).mean(axis=(1, 3)))

    assert from_afar(True) < 0.7 * from_afar(False)


def test_dither_leaves_edges_alone():
    page = ramp(32)
    page[::2, :, 0] ^= 128
    assert encoded(page, "png8", dither=True) == encoded(page, "png8")


def test_png8_keeps_bled_colours_roughly_and_few_visible_ones_exactly():
    hidden, seen = ramp(32), noise(1, 32, 6)
    hidden[..., 3] = 0
    result = decoded(encoded(np.vstack([hidden, seen]), "png8"))
    assert np.array_equal(result[32:], seen)
    assert rms(result[:32] - hidden) < 10


def test_sampling_a_great_many_colours_keeps_their_weight_and_mean(monkeypatch):
    monkeypatch.setattr(clusters, "_SAMPLES", 500)
    points = np.arange(-1000, 1000).repeat(4).reshape(-1, 4)
    counts = np.where(points[:, 0] > 0, 9, 1)
    few, weights = clusters.thinned(points, counts, 100)
    assert len(few) <= 100
    assert weights.sum() == pytest.approx(counts.sum(), rel=0.01)
    assert np.average(few[:, 0], weights=weights) == pytest.approx(400, abs=5)


def test_distances_in_floats_are_those_in_integers():
    """Near the corners the sums are largest, and ties are common."""
    rng = np.random.default_rng(0)
    points, centres = (
        clusters.MAX_COORDINATE - rng.integers(0, 6, (count, 4)) for count in (700, 256)
    )
    for side in (points, -points):
        exact = ((side[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        assert np.array_equal(clusters.nearest(side, centres), exact)


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
def test_lossless_webp_keeps_colour_under_clear_pixels(effort):
    assert np.array_equal(decoded(encoded(ramp(), "webp-lossless", effort=effort)), ramp())


@pytest.mark.parametrize("image", ["webp", "avif"])
def test_lossy_types_keep_alpha(image):
    page = static(1, 33, 17)
    assert np.array_equal(decoded(encoded(page, image, quality=20))[..., 3], page[..., 3])


@pytest.mark.parametrize("image", ["webp", "avif", "jpeg"])
@pytest.mark.parametrize("edge", [19, 20, 21, 22])
def test_edges_take_neither_black_nor_a_neighbours_colour(image, edge):
    page = flat(0, 48, 32)
    page[3:28, 3:edge], page[3:28, edge + 4 : 44] = (255, 40, 40, 255), (40, 255, 255, 255)
    errors = (decoded(encoded(page, image)) - page)[3:28, [3, edge - 1, edge + 4, 43]]
    assert rms(errors) < 7


@pytest.mark.parametrize("image", ["webp", "avif"])
def test_filtering_finds_the_arts_colour_beyond_its_edge(image):
    page = margin(flat((250, 200, 40, 255), 9, 9), 20, 20, 20, 20)
    assert abs(decoded(encoded(page, image))[19:30, 19:30, :3] - (250, 200, 40)).max() <= 3


@pytest.mark.parametrize("image", ["png8", "webp", "avif"])
def test_clear_parts_of_a_premultiplied_page_stay_black(image):
    page = np.asarray(Image.fromarray(ramp()).convert("RGBa"))
    result = decoded(encoded(page, image, alpha="premultiply"))
    assert result[:8].max() <= 4
    assert rms(result - page) < 5


@pytest.mark.parametrize("image", TYPES)
def test_bytes_ignore_cores_and_pillows_switches(image, monkeypatch):
    page, results = noise(1, 136, 72), set()
    for threads, block in ((1, 1 << 10), (4, 1 << 24)):
        monkeypatch.setattr(AvifImagePlugin, "DEFAULT_MAX_THREADS", threads)
        monkeypatch.setattr(ImageFile, "MAXBLOCK", block)
        monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", block)
        results.add(
            encoded(page, image, quality=94, effort="fast" if image == "png8" else "normal")
        )
    assert len(results) == 1


def test_avif_is_given_no_colour_that_processors_could_round_differently():
    def halves(pixels):
        red, blue, luma = pixels[..., 0], pixels[..., 2], pixels[..., :3] @ (0.299, 0.587, 0.114)
        exact = np.dstack([luma, (blue - luma) / 1.772, (red - luma) / 1.402])
        return (abs(exact % 1 - 0.5) < 2e-4).any(axis=2)

    page = static(1, 128, 128)
    given = np.asarray(without_halves(Image.fromarray(page)))
    assert halves(page).sum() > 50
    assert not halves(given).any()
    assert np.array_equal(abs(given.astype(int) - page).sum(axis=2), halves(page))
    given, page = (
        encoded(p, "avif", 100, effort="fast", alpha="premultiply") for p in (given, page)
    )
    assert given == page


@pytest.mark.parametrize("image", TYPES)
def test_effort_buys_bytes(image):
    page = ramp() + static(1, 64, 64) // 128
    assert len(encoded(page, image, effort="best")) < len(encoded(page, image, effort="fast"))


@pytest.mark.parametrize("image", TYPES)
def test_a_page_may_be_one_clear_pixel(image):
    assert decoded(encoded(flat(0, 1, 1), image)).shape == (1, 1, 4)


@pytest.mark.parametrize(
    ("image", "longest"), [("webp", 16383), ("webp-lossless", 16383), ("avif", 16384)]
)
def test_a_side_past_the_limit_is_refused(image, longest):
    assert decoded(encoded(flat(255, longest, 1), image, effort="fast")).shape == (1, longest, 4)
    check_size(longest, 1, image)
    with pytest.raises(BadArtError, match=f"1x{longest + 1}.*`max_size` to {longest} "):
        check_size(1, longest + 1, image)


def test_an_encoders_failure_is_named():
    with pytest.raises(BadArtError, match=r"the WEBP encoder failed on a page of 1x16384 \(.+\)"):
        encoded(flat(255, 1, 16384), "webp")


def test_a_missing_codec_is_named(monkeypatch):
    monkeypatch.setitem(features.modules, "avif", ("PIL._absent", "version"))
    with pytest.raises(BadArtError, match="Pillow cannot write avif"):
        encoded(flat(255), "avif")
