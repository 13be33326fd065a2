"""The container, the markup in it, and bad input."""

import io
import subprocess
import sys
import tracemalloc
import zlib
from struct import pack

import numpy as np
import pytest
from PIL import Image
from support import aseprite_files as ase
from support.aseprite_files import (
    BLUE,
    CLEAR,
    RED,
    cel,
    cel_chunk,
    chunk,
    frame,
    group,
    key,
    layer,
    link,
    rows,
    slice_,
    sprite,
    tag,
    tags,
    tilemap,
    tileset,
    user_data,
)

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection, Slice, SliceKey, Tag
from packrat_tasks.sources.decode.aseprite import read_aseprite
from packrat_tasks.sources.decode.types import type_of

DOT = sprite(frame(layer(), cel(0, [[RED]])))
UNSUPPORTED = "[unsupported type]"


def one(*chunks, **header):
    return sprite(frame(*chunks), **header)


def read(data):
    (part,) = read_aseprite(data, Selection())
    return part


def pixel(data):
    return rows(next(read(data).frames)[0])[0][0]


def refusal(data, *, draw=True, **selection):
    def attempt():
        for part in read_aseprite(data, Selection(**selection)):
            for _ in part.frames if draw else ():
                pass

    with pytest.raises(BadArtError) as caught:
        attempt()
    return caught.value.cause


def patched(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def claimed_cel(width, height, stream=b""):
    return cel_chunk(0, 2, pack("<HH", width, height) + stream)


# Telling the format


def test_a_sprite_is_recognised_even_when_damaged():
    assert type_of(DOT).name == type_of(patched(DOT, 0, bytes(4))).name == "Aseprite"
    with pytest.raises(BadArtError, match="the Aseprite data is cut off or damaged"):
        type_of(DOT[:6])


@pytest.mark.parametrize("kind", ["JPEG", "TGA", "TIFF", "WebP"])
def test_an_image_with_a_length_or_an_offset_that_spells_its_signature_is_no_sprite(kind):
    Image.new("RGB", (16, 16)).save(file := io.BytesIO(), kind)
    assert type_of(patched(file.getvalue(), 4, b"\xe0\xa5")).name == kind


def test_a_sprite_whose_length_spells_another_signature_is_still_a_sprite():
    data = one(chunk(0x7777, bytes(int.from_bytes(b"BM", "little") - 150)))
    assert data.startswith(b"BM")
    assert type_of(data).name == "Aseprite"


def test_importing_the_reader_loads_no_imaging_library():
    code = "import sys, packrat_tasks.sources.decode.aseprite; "
    code += "print({'numpy', 'PIL'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


# The container


def test_a_duration_of_zero_is_the_headers_and_then_at_least_one():
    frames = frame(duration=0), frame(duration=65535)
    assert [ms for _, ms in read(sprite(*frames, speed=40)).frames] == [40, 65535]
    assert [ms for _, ms in read(sprite(*frames, speed=0)).frames] == [1, 65535]


@pytest.mark.parametrize(
    "data",
    [
        one(chunk(0x7777, b"new"), layer(), chunk(0x2016), cel(0, [[RED]])),
        one(*[chunk(0x7777)] * 0x10000, layer(), cel(0, [[RED]])),
        one(tileset([[[CLEAR]], [[RED]]]), layer(tileset=0, uuid=b"u" * 16), tilemap(0, [[1]])),
        one(tileset([[[CLEAR]], [[RED]]], external=True), layer(tileset=0), tilemap(0, [[1]])),
        one(layer(kind=9, visible=False), layer(), cel(0, [[BLUE]]), cel(1, [[RED]])),
        one(layer(), group(), cel(0, [[RED]]), cel(1, [[BLUE]]), cel(2, [[BLUE]])),
        one(layer(), cel(0, [[RED]]), claimed_cel(0, 5)),
        one(layer(uuid=b"u" * 16), cel(0, [[RED]]), flags=7, transparent=9),
        patched(DOT, 134, pack("<H", 9)),
        patched(DOT, 140, bytes(4)),
        DOT + b"more",
    ],
    ids=[
        "unknown chunks",
        "over 65,535 chunks",
        "a tilemap layer's UUID",
        "a tileset both linked and embedded",
        "a hidden layer of unknown type",
        "cels of a group and of no layer",
        "a cel of no size",
        "all header flags",
        "fewer chunks than counted",
        "no long chunk count",
        "trailing bytes",
    ],
)
def test_oddities_that_aseprite_reads(data):
    assert pixel(data) == RED


# Markup


def test_tags_are_sorted_after_they_get_their_user_data():
    listed = (
        tag("late", 1, 1, 200, colour=(1, 2, 3)),
        tag("inner", 0, 0, "reverse"),
        tag("outer", 0, 1, "pingpong_reverse", repeat=3, colour=(1, 2, 3)),
    )
    data = sprite(frame(tags(*listed), user_data("x"), user_data(colour=RED)), frame())
    assert read(data).markup.tags == (
        Tag("outer", 0, 1, "pingpong_reverse", 3, {"color": "#010203ff"}),
        Tag("inner", 0, 0, "reverse", 0, {"color": "#ff0000ff"}),
        Tag("late", 1, 1, "forward", 0, {"data": "x"}),
    )


def test_slices_have_all_their_keys():
    keys = key(0, (-1, 2, 3, 4), center=(1, 1, 1, 2), pivot=(-5, 6)), key(7, (0, 0, 0, 0))
    expected = (
        SliceKey(0, (-1, 2, 3, 4), (1, 1, 1, 2), (-5, 6)),
        SliceKey(7, (0, 0, 0, 0), None, (0, 0)),
    )
    data = one(slice_("box", *reversed(keys)), user_data("a\nb", colour=(1, 2, 3, 0)))
    assert read(data).markup.slices == (Slice("box", expected, {"data": "a\nb"}),)


def test_the_slices_chunk_of_old_betas():
    bodies = b"".join(slice_(name, key(0, (1, 2, 3, 4)))[6:] for name in "ab")
    keys = (SliceKey(0, (1, 2, 3, 4), None, None),)
    found = read(one(chunk(0x2021, pack("<I8x", 2) + bodies))).markup.slices
    assert found == (Slice("a", keys, {}), Slice("b", keys, {}))


def test_user_data_goes_to_its_owner_or_to_nobody():
    first = frame(
        *(ase.palette([RED]), user_data("sprite")),
        *(tags(tag("t", 0, 0)), user_data("tag"), user_data("nobody")),
        *(layer("a"), user_data("layer"), layer("b")),
        *(tileset([[[RED]]]), user_data("tileset"), user_data("tile")),
        *(cel(0, [[RED]]), chunk(0x2006, bytes(36)), user_data("cel")),
        *(cel(1, [[RED]]), cel(9, [[RED]]), user_data("dropped")),
    )
    markup = read(sprite(first, frame(link(0, to=0)), frame(link(0, to=0, at=(1, 1))))).markup
    plain = {"opacity": 255, "blendMode": "normal"}
    cels = [{"frame": 0, "data": "cel"}, {"frame": 1, "data": "cel"}]
    assert markup.tags[0].user == {"data": "tag"}
    assert markup.layers == (
        {"name": "a", **plain, "data": "layer", "cels": cels},
        {"name": "b", **plain},
    )


def properties(*chunks):
    return read(one(layer(), *chunks)).markup.layers[0].get("properties")


@pytest.mark.parametrize(
    ("stored", "exported"),
    [
        *((value, value) for value in (True, -3, 0.5, "text", {"inner": {"n": 1}})),
        ((0x02, b"\xff"), -1),
        ((0x09, b"\xff" * 8), 2**64 - 1),
        ((0x0B, pack("<f", 1.5)), 1.5),
        ((0x0D, ase.text(b"\xed\xa0\x80")), "\ufffd" * 3),
        *((value, UNSUPPORTED) for value in (None, [1, [None]], float("nan"), float("inf"))),
        ((0x11, pack("<IH", 2, 0x04) + bytes(4)), UNSUPPORTED),
        *(((kind, bytes(n)), UNSUPPORTED) for kind, n in [(10, 4), (14, 8), (16, 16), (19, 16)]),
    ],
)
def test_properties_are_as_in_aseprites_json(stored, exported):
    found = properties(user_data(properties={"z": stored, "after": 1}))
    assert list(found.items()) == [("after", 1), ("z", exported)]


def test_an_extensions_properties_follow_under_its_name():
    owned = user_data(properties={"z": 1}, extensions={4: {"n": 2}})
    found = properties(ase.extension_names({4: "me/tool"}), owned)
    assert list(found.items()) == [("z", 1), ("me/tool", {"n": 2})]


def test_properties_of_an_unknown_type_are_abandoned():
    value = 0x99, b""
    (found,) = read(one(layer(), user_data("kept", properties={"p": value}))).markup.layers
    assert (found["data"], "properties" in found) == ("kept", False)


# Bad input


def test_a_file_cut_off_anywhere_is_refused_before_drawing():
    data = sprite(frame(layer(), cel(0, [[RED]])), frame(link(0, to=0)))
    causes = {refusal(data[:length], draw=False) for length in range(len(data))}
    assert causes == {"the Aseprite data is cut off"}


BAD = {
    "it has no signature": bytes(200),
    "24 bits a pixel": one(depth=24),
    "it has no frames": sprite(),
    "a size of 0x1": one(size=(0, 1)),
    "a frame has no signature": patched(DOT, 132, b"xx"),
    "byte 144 does not fit": patched(DOT, 128, pack("<I", 15)),
    "byte 150 does not fit": one(pack("<IH", 0, 0x7777)),
    "byte 150 does not fit its": one(pack("<IH", 99, 0x7777)),
    "byte 160 does not fit": one(chunk(0x2018, pack("<H8x", 65535))),
    "a nested layer has no group": one(layer(), layer(level=1)),
    "blend mode 19 in layer 'layer'": one(layer(mode=19)),
    "a layer of type 9, 'new'": one(layer("new", kind=9)),
    "a cel of type 4": one(layer(), cel_chunk(0, 4, b"")),
    "a cel of the wrong type": one(layer(), tilemap(0, [[1]])),
    "layer 'map' has no tileset": one(layer("map", tileset=3)),
    "the tileset 'tiles' is in an external": one(tileset([[[RED]]], external=True, embedded=False)),
    "tiles of 0x1": one(tileset([[[]]])),
    "16 bits a tile": one(tileset([[[RED]]]), layer(tileset=0), tilemap(0, [[1]], bits=16)),
    "tag 't' ends before it starts": one(tags(tag("t", 1, 0))),
    "cannot be inflated": one(layer(), claimed_cel(1, 1, b"rubbish")),
    "fewer pixels than it claims": one(layer(), claimed_cel(2, 1, zlib.compress(bytes(7)))),
    "has fewer pixels": one(layer(), cel_chunk(0, 0, pack("<HH", 1, 1) + b"raw")),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_files_are_refused_with_the_cause(cause):
    assert cause in refusal(BAD[cause])


def busy(frames, mode):
    """Claims a huge cel, and moves it in every frame."""
    first = frame(layer(mode=mode), claimed_cel(4096, 4096))
    moves = (frame(link(0, to=0, at=(n % 2, 0))) for n in range(1, frames))
    return sprite(first, *moves, size=(4096, 4096))


def many_parts(layers, frames=1, **header):
    first = frame(*(layer(str(n)) for n in range(layers)))
    return sprite(first, *[frame()] * (frames - 1), **header)


EXCESSIVE = {
    "pixels in its canvas": one(size=(8192, 4097)),
    "32,768 a side": one(size=(65535, 1)),
    "10,001 frames": sprite(*[frame()] * 10_001),
    "pixels in all": sprite(*[frame()] * 200, size=(4096, 4096)),
    "pixels in one cel": one(layer(), claimed_cel(65535, 65535)),
    "pixels of tiles": one(patched(tileset([[[RED]]]), 14, b"\xff" * 4)),
    "frames once split": many_parts(101, frames=1000),
    "pixels once split": many_parts(200, size=(4096, 4096)),
    "worth of drawing": busy(40, "hsl_hue"),
    "pixels' worth of drawing": one(
        tileset(np.random.default_rng(0).integers(256, size=(1, 256, 256, 4))),
        *(layer(str(n), tileset=0) for n in range(4000)),
    ),
}


@pytest.mark.parametrize("cause", EXCESSIVE)
def test_limits_are_checked_before_drawing(cause):
    found = refusal(EXCESSIVE[cause], draw=False, split_layers=True)
    assert cause in found
    assert "over the limit of" in found


@pytest.mark.parametrize(
    "data",
    [
        one(layer(), claimed_cel(1, 1, zlib.compress(bytes(RED) * 2_000_000))),
        one(tileset([[[RED] * 999]] * 2), layer(tileset=0), tilemap(0, [[1] * 9999] * 9)),
    ],
    ids=["surplus pixels", "a vast tilemap"],
)
def test_what_cannot_show_is_never_expanded(data):
    pixel(DOT)  # imports
    tracemalloc.start()
    try:
        assert pixel(data) == RED
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
