"""With `mipmaps`, levels 1 and 2 show no neighbour, no seam and no shimmer."""

import json
import struct

import numpy as np
import pytest
import texture2ddecoder
from support.game import covered, flat, noise, restored, rgba
from support.scene import rebuilt


def levels_of(game, **settings):
    """The frames' records, and the first three levels as another program decodes them."""
    game.set(image="astc", mipmaps=True, effort="fast", **settings)
    game.doit()
    data, at, levels = game.outputs()["a.astc.ktx"], 64, []
    (width, height), (skipped,) = (
        struct.unpack_from("<2I", data, 36),
        struct.unpack("<I", data[60:64]),
    )
    at += skipped
    for level in range(3):
        (size,), w, h = struct.unpack_from("<I", data, at), width >> level, height >> level
        bgra = texture2ddecoder.decode_astc(data[at + 4 : at + 4 + size], w, h, 4, 4)
        levels.append(np.frombuffer(bgra, np.uint8).reshape(h, w, 4)[..., [2, 1, 0, 3]].astype(int))
        at += 4 + size
    return {r["filename"]: r for r in json.loads(game.outputs()["a.json"])["frames"]}, levels


def sampled(record, levels, level):
    """All the texels that linear filtering reads for a sprite."""
    (x, y, width, height), side = covered(record), 1 << level
    left, top = (max((2 * start - side) // (2 * side), 0) for start in (x, y))
    right, bottom = (-(-(2 * end + side) // (2 * side)) for end in (x + width, y + height))
    return levels[level][top:bottom, left:right]


@pytest.mark.parametrize(("settings", "is_clean"), [({}, True), ({"padding": 4}, False)])
def test_no_neighbour_shows_and_tiles_stay_opaque(game, settings, is_clean):
    greys = {f"s{'abcdefgh'[n]}": 250 * (n % 2) for n in range(8)}
    for n, (name, grey) in enumerate(greys.items()):
        game.draw(name, flat((grey, grey, grey, 255), 12 + 4 * (n % 3), 8 + 4 * (n // 3)))
    records, levels = levels_of(game, **settings)
    errors = [
        np.abs(sampled(records[name], levels, level) - (grey, grey, grey, 255)).max()
        for name, grey in greys.items()
        for level in (1, 2)
    ]
    assert max(errors) <= 24 if is_clean else max(errors) > 100


@pytest.mark.parametrize("alpha", ["auto", "premultiply"])
def test_no_neighbour_tints_sprites_of_any_size(game, alpha):
    for n in range(8):
        art = flat((250 * (n % 2), 0, 0, 255), 9 + n, 14 - n)
        game.draw(f"s{'abcdefgh'[n]}", rebuilt(art, n % 3, n % 2, 11 + n, 15 - n))
    records, levels = levels_of(game, alpha=alpha)
    for name in ("sa", "sc", "se", "sg"):
        assert max(sampled(records[name], levels, n)[..., 0].max() for n in (1, 2)) <= 24


@pytest.mark.parametrize(("settings", "is_still"), [({}, True), ({"align": 1}, False)])
def test_a_still_part_is_the_same_in_every_frame(game, settings, is_still):
    """A spark moves each frame's trimmed box. One frame is another, moved by one pixel."""
    body = np.full((16, 16, 4), 255, np.uint8)
    body[..., :3] = noise(0, 4, 4)[..., :1].repeat(4, 0).repeat(4, 1)
    sparks = [(1, 2), (6, 5), (3, 7), (44, 27), (39, 29), (41, 1), (30, 6)]
    for n, (x, y) in enumerate(sparks):
        frame = rebuilt(body, 12, 8, 45, 30)
        frame[y, x] = 255
        game.draw(f"run_{n + 1}", frame)
    game.draw("moved", np.roll(frame, 1, 1))
    records, levels = levels_of(game, rotate=True, max_size=[400, 32], **settings)
    records.pop("moved")
    assert {record["rotated"] for record in records.values()} == {True, False}
    errors = []
    for record in records.values():
        (x, y, width, height), box = covered(record), record["spriteSourceSize"]
        for level in (1, 2):
            page = levels[level].repeat(1 << level, 0).repeat(1 << level, 1)
            upright = np.rot90(page[y : y + height, x : x + width], record["rotated"])
            part = upright[8 - box["y"] :, 12 - box["x"] :][:16, :16]
            errors.append(np.abs(part - body).max())
    assert max(errors) <= 24 if is_still else max(errors) > 60


def test_aligned_sprites_share_no_block(game):
    def untouched(seed):
        for n in range(6):
            game.draw(f"s{'abcdef'[n]}", noise(n + seed * (n % 2), 5 + n, 11 - n))
        game.set(image="bc3", align=4, effort="fast")
        game.doit()
        page, frames = rgba(game.out / "a.bc3.dds"), json.loads(game.outputs()["a.json"])["frames"]
        return [restored(page, record).tolist() for record in frames[::2]]

    assert untouched(0) == untouched(10)


def test_a_repaint_equals_a_clean_build(game):
    for n in range(3):
        game.draw(f"s{'abc'[n]}", noise(n, 9, 70 + n))
    levels_of(game, alpha="premultiply")
    game.draw("sb", noise(9, 9, 71))
    game.doit()
    game.assert_equals_clean_build()
