"""Compositing, above all the rules that no reference image shows."""

import numpy as np
import pytest
from support import aseprite_files as ase
from support.aseprite_files import (
    BLACK,
    BLUE,
    CLEAR,
    DIAGONAL_FLIP,
    GRAY,
    GREEN,
    INDEXED,
    RED,
    WHITE,
    X_FLIP,
    Y_FLIP,
    cel,
    frame,
    group,
    layer,
    link,
    old_palette,
    palette,
    rows,
    sprite,
    tilemap,
    tileset,
)

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

HALF_RED = (255, 0, 0, 128)
COLOURS = [BLACK, RED, GREEN, BLUE, WHITE, HALF_RED]


def read(data, **selection):
    (part,) = read_aseprite(data, Selection(**selection))
    return part


def pictures(data, **selection):
    return [rows(image) for image, _ in read(data, **selection).frames]


def picture(*chunks, **header):
    return pictures(sprite(frame(*chunks), **header))[0]


def pixel(*chunks, **header):
    return picture(*chunks, **header)[0][0]


def blended(below, above, *, depth=ase.RGBA, **options):
    return pixel(layer(), layer(**options), cel(0, [[below]]), cel(1, [[above]]), depth=depth)


# Stacking


@pytest.mark.parametrize(
    ("z", "top"),
    [
        ((0, 0, 0), BLUE),
        ((1, 0, 0), BLUE),
        ((2, 0, 0), RED),  # a tie goes to the higher z-index
        ((0, 0, -1), GREEN),
        ((3, 2, 0), RED),
    ],
)
def test_z_index_moves_a_cel_past_that_many_layers(z, top):
    cels = [cel(n, [[colour]], z=z[n]) for n, colour in enumerate([RED, GREEN, BLUE])]
    assert pixel(layer(), layer(), layer(), *cels) == top


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize(("z", "top"), [(2, BLUE), (3, RED)])
def test_z_index_counts_groups_and_their_children_even_if_hidden(visible, z, top):
    layers = layer(), group(visible=visible), layer(level=1), layer()
    assert pixel(*layers, cel(0, [[RED]], z=z), cel(3, [[BLUE]])) == top


def test_z_index_takes_a_cel_out_of_its_group():
    assert pixel(group(), layer(level=1), layer(), cel(1, [[RED]], z=1), cel(2, [[BLUE]])) == RED


def test_the_background_is_drawn_first_whatever_the_z_index():
    assert pixel(layer(background=True), layer(), cel(0, [[RED]], z=9), cel(1, [[BLUE]])) == BLUE


def test_a_background_ignores_its_layers_opacity_but_not_its_cels():
    assert pixel(layer(background=True, opacity=9), cel(0, [[RED]], opacity=128)) == HALF_RED


@pytest.mark.parametrize("options", [{"visible": False}, {"reference": True}])
def test_hidden_and_reference_layers_are_not_drawn(options):
    assert blended(RED, BLUE, **options) == RED


def test_a_hidden_group_hides_only_its_descendants():
    layers = group(visible=False), group(level=1), layer(level=2), layer()
    assert picture(*layers, cel(2, [[RED, RED]]), cel(3, [[BLUE]]), size=(2, 1)) == [[BLUE, CLEAR]]


@pytest.mark.parametrize("flags", [1, 3])
def test_a_group_has_neither_opacity_nor_blend_mode(flags):
    layers = layer(), group(opacity=0, mode="multiply"), layer(level=1, mode="addition")
    assert pixel(*layers, cel(0, [[RED]]), cel(2, [[BLUE]]), flags=flags) == (255, 0, 255, 255)


def test_layer_opacity_counts_only_if_the_header_says_so():
    chunks = layer(opacity=128), cel(0, [[RED]])
    assert (pixel(*chunks, flags=0), pixel(*chunks, flags=1)) == (RED, HALF_RED)


def test_cel_and_layer_opacity_multiply():
    assert pixel(layer(opacity=128), cel(0, [[RED]], opacity=128)) == (255, 0, 0, 64)


def test_the_pixel_ratio_stretches_nothing():
    assert picture(layer(), cel(0, [[RED]]), ratio=2) == [[RED]]


# Cels


@pytest.mark.parametrize("raw", [True, False])
@pytest.mark.parametrize(
    ("at", "expected"),
    [
        ((-1, -1), [[WHITE, CLEAR], [CLEAR, CLEAR]]),
        ((1, 0), [[CLEAR, RED], [CLEAR, BLUE]]),
        ((-3, 0), [[CLEAR, CLEAR], [CLEAR, CLEAR]]),
        ((0, 32767), [[CLEAR, CLEAR], [CLEAR, CLEAR]]),
    ],
)
def test_cels_are_clipped_to_the_canvas(raw, at, expected):
    art = [[RED, GREEN], [BLUE, WHITE]]
    assert picture(layer(), cel(0, art, at=at, raw=raw), size=(2, 2)) == expected


def test_a_cel_larger_than_the_canvas_and_than_one_patch():
    art = np.random.default_rng(0).integers(1, 256, (400, 300, 4))
    data = sprite(frame(layer(), cel(0, art, at=(-7, -9))), size=(280, 380))
    assert np.array_equal(next(read(data).frames)[0], art[9:389, 7:287])


def test_a_link_finds_its_own_layer_and_has_its_own_place_and_opacity():
    data = sprite(
        frame(layer(), layer(), layer(), cel(2, [[BLUE]]), cel(1, [[RED]])),
        frame(link(1, to=0, at=(1, 0), opacity=128), link(0, to=0)),
        frame(link(1, to=1), link(2, to=7)),
        size=(2, 1),
    )
    assert pictures(data) == [[[BLUE, CLEAR]], [[CLEAR, HALF_RED]], [[RED, CLEAR]]]


def test_unchanged_frames_are_one_image_and_later_frames_leave_it_alone():
    data = sprite(
        frame(layer(), cel(0, [[RED]])), frame(link(0, to=0), duration=7), frame(cel(0, [[BLUE]]))
    )
    (first, _), (second, duration), (third, _) = read(data).frames
    assert first is second
    assert (rows(first), duration, rows(third)) == ([[RED]], 7, [[BLUE]])


def test_equal_cels_are_one_image_without_a_link_and_whatever_their_user_data():
    data = sprite(frame(layer(), cel(0, [[RED]])), frame(cel(0, [[RED]]), ase.user_data("note")))
    (first, _), (second, _) = read(data).frames
    assert first is second


def test_transparent_pixels_lose_their_colour():
    assert pixel(layer(), cel(0, [[(9, 9, 9, 0)]])) == CLEAR
    assert pixel(layer(opacity=1), cel(0, [[(9, 9, 9, 1)]])) == CLEAR


# Blending


def test_normal_rounds_toward_zero():
    assert blended((200, 0, 100, 100), (0, 200, 101, 100)) == (76, 124, 100, 161)
    assert blended(BLUE, RED, opacity=128) == (128, 0, 127, 255)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("normal", (50, 150, 250)),
        ("multiply", (39, 59, 20)),
        ("screen", (211, 191, 250)),
        ("overlay", (167, 118, 39)),
        ("darken", (50, 100, 20)),
        ("lighten", (200, 150, 250)),
        ("color_dodge", (249, 243, 255)),
        ("color_burn", (0, 0, 15)),
        ("hard_light", (78, 127, 246)),
        ("soft_light", (174, 111, 61)),
        ("difference", (150, 50, 230)),
        ("exclusion", (172, 132, 230)),
        ("hsl_hue", (48, 138, 228)),
        ("hsl_saturation", (208, 97, 8)),
        ("hsl_color", (40, 140, 240)),
        ("hsl_luminosity", (209, 109, 29)),
        ("addition", (250, 250, 255)),
        ("subtract", (150, 0, 0)),
        ("divide", (255, 170, 20)),
    ],
)
def test_blend_modes(mode, expected):
    below, above = (200, 100, 20, 255), (50, 150, 250, 255)
    assert blended(below, above, mode=mode) == (*expected, 255)
    assert blended(CLEAR, above, mode=mode) == above
    assert blended(CLEAR, above, mode=mode, opacity=9) == (*above[:3], 9)
    assert blended(below, CLEAR, mode=mode) == below


def test_a_mode_fades_to_normal_over_a_translucent_backdrop():
    assert blended((0, 0, 0, 128), WHITE, mode="multiply") == (63, 63, 63, 255)


def test_hue_treats_tied_channels_alike():
    """Old versions of Aseprite, and ports of them, do not."""
    assert blended((150, 100, 50, 255), (10, 10, 200, 255), mode="hsl_hue") == (98, 98, 198, 255)


@pytest.mark.parametrize(
    ("mode", "value"),
    [("multiply", 78), ("hsl_hue", 100), ("hsl_color", 100), ("addition", 144)],
)
def test_gray_has_no_hsl_modes_and_adds_by_exclusion(mode, value):
    assert blended((200, 255), (100, 255), mode=mode, depth=GRAY) == (value, value, value, 255)


# Indexed sprites


def indexed(*chunks, **header):
    return sprite(frame(palette(COLOURS), *chunks), depth=INDEXED, **header)


@pytest.mark.parametrize(
    ("options", "selection", "expected"),
    [
        ({}, {}, CLEAR),
        ({"background": True}, {}, GREEN),
        ({"background": True, "visible": False}, {}, CLEAR),
        ({"background": True}, {"exclude_layers": ("back",)}, CLEAR),
    ],
)
def test_the_transparent_index_has_a_colour_only_on_a_background(options, selection, expected):
    data = indexed(layer("back", **options), layer(), cel(1, [[0, 2]]), transparent=2, size=(3, 1))
    assert pictures(data, **selection) == [[[BLACK, expected, expected]]]


def test_an_index_past_the_palette_draws_nothing():
    data = indexed(layer(), layer(), cel(0, [[1]]), cel(1, [[6, 255]]), size=(2, 1))
    assert pictures(data) == [[[RED, CLEAR]]]


@pytest.mark.parametrize(
    ("options", "index"), [({"opacity": 0}, 1), ({"mode": "multiply"}, 1), ({}, 5)]
)
def test_an_indexed_export_overwrites_and_we_warn(options, index):
    data = indexed(layer(), layer("glow", **options), cel(0, [[3]]), cel(1, [[index]]))
    ((cause, fix),) = read(data).warnings
    assert cause.startswith("layer 'glow' will not look as it does in the editor")
    assert "RGB" in fix
    assert pictures(data) == [[[COLOURS[index]]]]


@pytest.mark.parametrize(
    ("options", "art"),
    [({}, [1, 5]), ({"mode": "multiply"}, [0, 1]), ({"opacity": 9, "visible": False}, [1, 1])],
)
def test_no_warning_where_the_editor_shows_the_same(options, art):
    data = indexed(layer(), layer(**options), cel(0, [[3]]), cel(1, [art]), size=(2, 1))
    assert read(data).warnings == ()


def test_a_palette_holds_from_its_frame_and_colours_linked_cels():
    data = sprite(
        frame(palette(COLOURS), layer(), cel(0, [[1, 2]])),
        frame(palette([WHITE], first=1, length=0), link(0, to=0)),
        frame(link(0, to=0)),
        frame(palette([BLUE], first=1, length=2), link(0, to=0)),
        size=(2, 1),
        depth=INDEXED,
    )
    expected = [[RED, GREEN], [WHITE, GREEN], [WHITE, GREEN], [BLUE, CLEAR]]
    assert [top for (top,) in pictures(data)] == expected


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        ([], [CLEAR, CLEAR]),
        ([palette([BLACK, RED, BLUE], name="named")], [RED, BLUE]),
        ([palette([BLACK, RED, *[BLUE] * 300])], [RED, BLUE]),
        ([palette([RED], first=1, length=2**32 - 1)], [RED, CLEAR]),
        ([old_palette((0, [BLACK, RED, *[BLUE] * 254]))], [RED, BLUE]),
        ([old_palette((1, [RED, RED]), (1, [BLUE]))], [RED, BLUE]),
        ([old_palette((9, [RED]))], [CLEAR, CLEAR]),
        ([old_palette((1, [(63, 32, 1)]), kind=0x0B)], [(255, 130, 4, 255), CLEAR]),
        ([old_palette((1, [(63, 32, 1)]), kind=0x11)], [(255, 130, 4, 255), CLEAR]),
        ([palette(COLOURS), old_palette((1, [BLUE]))], [RED, GREEN]),
    ],
)
def test_palette_chunks(chunks, expected):
    assert picture(*chunks, layer(), cel(0, [[1, 2]]), size=(2, 1), depth=INDEXED, colours=2) == [
        expected
    ]


# Tilemaps

TILES = [[[CLEAR, CLEAR], [CLEAR, CLEAR]], [[RED, GREEN], [BLUE, WHITE]]]


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, [[RED, GREEN], [BLUE, WHITE]]),
        (X_FLIP, [[GREEN, RED], [WHITE, BLUE]]),
        (Y_FLIP, [[BLUE, WHITE], [RED, GREEN]]),
        (X_FLIP | Y_FLIP, [[WHITE, BLUE], [GREEN, RED]]),
        (DIAGONAL_FLIP, [[RED, BLUE], [GREEN, WHITE]]),
        (DIAGONAL_FLIP | X_FLIP, [[BLUE, RED], [WHITE, GREEN]]),
        (DIAGONAL_FLIP | Y_FLIP, [[GREEN, WHITE], [RED, BLUE]]),
        (DIAGONAL_FLIP | X_FLIP | Y_FLIP, [[WHITE, GREEN], [BLUE, RED]]),
    ],
)
def test_tiles_are_transposed_and_then_mirrored(flips, expected):
    chunks = tileset(TILES), layer(tileset=0), tilemap(0, [[1 | flips]])
    assert picture(*chunks, size=(2, 2)) == expected


@pytest.mark.parametrize(("flips", "expected"), [(0, [RED, CLEAR]), (X_FLIP, [CLEAR, RED])])
def test_a_transposed_oblong_tile_wipes_the_rest_of_its_cell(flips, expected):
    tiles = tileset([[[CLEAR, CLEAR]], [[RED, GREEN]]])
    cels = cel(0, [[BLUE] * 3]), tilemap(1, [[1 | DIAGONAL_FLIP | flips, 0]])
    assert picture(tiles, layer(), layer(tileset=0), *cels, size=(3, 1)) == [[*expected, BLUE]]


@pytest.mark.parametrize(("zero_is_empty", "first"), [(True, CLEAR), (False, RED)])
def test_empty_and_unknown_tiles(zero_is_empty, first):
    tiles = tileset([[[RED]], [[BLUE]]], zero_is_empty=zero_is_empty, number=7)
    chunks = tiles, layer(tileset=7), tilemap(0, [[0, 1, 2, 0xFFFFFFFF]])
    assert picture(*chunks, size=(4, 1)) == [[first, BLUE, CLEAR, CLEAR]]


def test_tile_words_are_read_with_the_cels_own_masks():
    chunks = tileset(TILES), layer(tileset=0), tilemap(0, [[0x13, 0x11]], masks=(0xF0, 3, 0, 0))
    assert picture(*chunks, size=(4, 1)) == [[GREEN, RED, RED, GREEN]]


def test_a_linked_tilemap_is_placed_in_pixels_and_clipped():
    first = frame(tileset(TILES), layer(tileset=0), tilemap(0, [[1, 1]]))
    data = sprite(first, frame(link(0, to=0, at=(-1, -1))), size=(2, 1))
    assert pictures(data)[1] == [[WHITE, BLUE]]


def test_an_empty_indexed_tile_is_the_transparent_index():
    chunks = tileset([[[1]], [[0]]]), layer(tileset=0), tilemap(0, [[0, 1]])
    assert pictures(indexed(*chunks, transparent=4, size=(2, 1))) == [[[CLEAR, BLACK]]]


@pytest.mark.parametrize("mode", ["normal", "overlay", "hsl_hue"])
@pytest.mark.parametrize("holes", [False, True])
def test_flat_stretches_blend_as_their_pixels_do_alone(mode, holes):
    below, above = np.random.default_rng(1).integers(1, 256, (2, 20, 10, 4))
    above[::3, ::2] *= not holes

    def drawn(stretch):
        cels = (cel(n, art.repeat(stretch, axis=1)) for n, art in enumerate((below, above)))
        chunks = (layer(), layer(mode=mode, opacity=200), *cels)
        (part,) = read_aseprite(sprite(frame(*chunks), size=(10 * stretch, 20)), Selection())
        return np.asarray(next(part.frames)[0])

    assert np.array_equal(drawn(16), drawn(1).repeat(16, axis=1))
