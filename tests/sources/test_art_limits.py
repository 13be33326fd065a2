"""Art past a limit is refused in little time and memory, and art at the limit bakes."""

import struct
import zlib

import pytest
from support import aseprite_files as ase
from support.aseprite_files import RED, cel, frame, group, layer, link, sprite
from support.game import ATLAS, REPO, noise
from support.image_files import chunk, gif, gif_frame, png

from packrat_tasks.model import limits

GRID = '[[atlas.a.sprite]]\nmatch = "*"\ngrid = {}\n'


def white(width, height):
    row = b"\0" + b"\xff" * ((width + 7) // 8)
    return png((width, height), 1, 0, chunk(b"IDAT", zlib.compress(row * height, 1)))


def dots(count, width=1):
    return gif(width, *[gif_frame([0])] * count)


def beyond_the_canvas():
    huge = b"," + struct.pack("<4HB", 0, 0, 16_384, 16_384, 0) + b"\7\0"
    return gif(1, gif_frame([0]), *[huge] * 8)


def tiny_cels():
    first = frame(*(part for n in range(100) for part in (layer(mode="hsl_hue"), cel(n, [[RED]]))))
    fading = [frame(*(link(n, to=0, opacity=opacity) for n in range(100))) for opacity in (1, 2)]
    return sprite(first, *fading * 350)


def by_turns(one, other):
    """Links that have two cels compared in every frame."""
    links = (frame(link(0, to=n % 2)) for n in range(limits.MAX_FRAMES - 2))
    return sprite(frame(layer(), *one), frame(*other), *links)


def nearly_equal_cels():
    rows = struct.pack("<HH", 2048, 2048) + bytes((16 << 20) - 1)
    return by_turns(*([ase.cel_chunk(0, 0, rows + last)] for last in (b"a", b"b")))


def recoloured(frames, times):
    whole = ase.palette([RED] * 256)
    return sprite(frame(layer()), *[frame(*[whole] * times)] * frames, depth=ase.INDEXED)


def nested(levels, *chunks):
    groups = (group("g", level=level) for level in range(levels))
    return sprite(frame(*groups, layer("l", level=levels), *chunks, cel(levels, [[RED]])))


# What is said, a maker of the file, and the settings.
EXCESSIVE = [
    ("16384x16385 pixels, over the limit", lambda: png((16_384, 16_385), 8, 6), ""),
    ("10,001 frames or more", lambda: dots(1_000_000), ""),
    ("2,147,483,649 pixels in its frames", beyond_the_canvas, ""),
    ("worth of drawing", tiny_cels, ""),
    ("pixels' worth of drawing", nearly_equal_cels, ""),
    ("enlarged 2 times, it is 32768x32768", lambda: white(16_384, 16_384), "scales = 2"),
    ("it has 10,000 frames of 10000x100", lambda: dots(10_000, 100), "scales = 100"),
    (
        "it has 10,000 frames of 1000x1000",
        lambda: white(1000, 1000),
        "scales = 100\n" + GRID.format(10),
    ),
    (
        "it has 9,000 frames of 500x500",
        lambda: sprite(*[frame()] * 9000, size=(5, 5)),
        "scales = 100",
    ),
    (
        "`a` over the limit of 2,000,000,000 pixels",
        lambda: dots(500),
        "alias = false\nextrude = 1000",
    ),
    ("`a` over the limit of 2,000,000,000", lambda: dots(2000), "alias = false\npadding = 1000"),
    ("not enough memory", lambda: white(16_384, 16_384), "max_size = 16384"),
    ("not enough memory to read it", lambda: white(160, 160), "scales = 100\nmax_size = 16384"),
]


@pytest.mark.trial
@pytest.mark.parametrize(("told", "make", "settings"), EXCESSIVE, ids=[e[0] for e in EXCESSIVE])
def test_an_excessive_source_is_refused(game, told, make, settings):
    game.write("art/s.png", make())
    game.configure(ATLAS + settings)
    (error,) = game.capped(seconds=5).errors
    assert error.startswith("error: art/s.png: ")
    assert told in error


@pytest.mark.trial
def test_a_vast_file_is_not_read(game):
    with (game.art / "s.png").open("wb") as file:
        file.truncate(limits.MAX_SOURCE_BYTES + 1)
    (error,) = game.capped().errors
    assert "over the limit of 1024 MiB" in error


@pytest.mark.trial
def test_reading_stops_at_the_source_that_overfills_an_atlas(game):
    tags = ase.tags(*(ase.tag(str(n), 0, 999) for n in range(50)))
    for n in range(10, 1000):
        game.write(f"art/s{n}.ase", sprite(frame(tags), *[frame(duration=n)] * 999))
    game.set(frame_names="tag")
    run = game.capped(seconds=5)
    assert run.errors == game.capped(seconds=5).errors  # with the readings cached
    assert "s102.ase: it takes the atlas `a` over the limit of 200,000 frames" in run.errors[0]


def test_too_many_sources_are_refused_unread(game, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ATLAS_FRAMES", 2)
    for name in "abc":
        game.write(f"art/{name}.png", "junk")
    (error,) = game.doit(fails=True).errors
    assert "`atlas.a` is over the limit of 2 sources" in error


def test_equal_sprites_count_once_towards_an_atlas(game, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ATLAS_PIXELS", 20 * 20)
    game.draw("one", noise(1))
    game.draw("same", noise(1))
    assert game.bake(extrude=1).names == ["one", "same"]
    game.set(extrude=1, alias=False)
    assert "art/same.png: it takes the atlas" in game.doit(fails=True).errors[0]


@pytest.mark.trial
@pytest.mark.parametrize("entry", ['sources = "art"', 'each = "art/**/z"'])
def test_folders_nest_only_so_deep(game, entry):
    game.draw("d/" * (limits.MAX_FOLDER_DEPTH - 1) + "z/s", noise(1))
    game.configure(f"[atlas.a]\n{entry}\n")
    game.capped(fails=False)
    (game.art / ("e/" * (limits.MAX_FOLDER_DEPTH + 1))).mkdir(parents=True)
    (error,) = game.capped().errors
    assert "this folder's depth is over the limit of 100 levels" in error


def test_every_level_may_link_to_one_folder(game):
    game.draw("hero", noise(1))
    (game.root / "common").mkdir()
    for n in range(50):
        (game.art / f"level{n}").symlink_to("../common")
    assert game.bake().names == ["hero"]


@pytest.mark.trial
def test_art_at_the_limits_bakes(game):
    properties = {"n": 1}
    for _ in range(127):
        properties = {"in": properties}
    tags = ase.tags(ase.tag("9" * 1024, 0, 0))
    game.write("art/deep.ase", nested(511, ase.user_data(properties=properties), tags))
    game.write("art/long.gif", dots(limits.MAX_FRAMES))
    game.write("art/cycling.ase", recoloured(limits.MAX_FRAMES - 1, 1))
    game.write("art/wide.png", white(limits.MAX_IMAGE_SIDE, 1))
    game.set(formats=["json-array", "aseprite"], max_size=limits.MAX_PAGE_SIDE)
    game.capped(seconds=20, fails=False)
    assert len(game.read().names) == 2 * limits.MAX_FRAMES + 2
    assert '"n"' in (game.out / "a/deep.aseprite.json").read_text()


@pytest.mark.trial
def test_a_linked_cel_is_inflated_once(game):
    empty_blocks = b"\0\0\0\xff\xff" * 2_000_000
    stream = zlib.compress(bytes(RED))
    padded = ase.cel_chunk(0, 2, struct.pack("<HH", 1, 1) + stream[:2] + empty_blocks + stream[2:])
    fading = (frame(link(0, to=0, opacity=1 + n % 2)) for n in range(2000))
    game.write("art/s.ase", sprite(frame(layer(), padded), *fading))
    game.capped(seconds=5, fails=False)
    assert len(game.read().names) == 2001


def test_the_docs_state_every_limit():
    page = (REPO / "docs/limits.md").read_text()
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert (f"{value >> 20:,} MiB" if name.endswith("BYTES") else f"{value:,}") in page, (
                name
            )
