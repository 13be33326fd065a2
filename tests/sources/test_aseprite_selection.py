"""Choosing layers and frames, and the markup that must follow."""

import pytest
from support.aseprite_files import (
    BLUE,
    CLEAR,
    RED,
    animation,
    cel,
    frame,
    group,
    key,
    layer,
    rows,
    slice_,
    sprite,
    tag,
    tags,
    user_data,
)

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

# Each layer paints the column of its number, so a frame shows which were drawn.
LAYERS = {
    "shadow": layer("shadow"),
    "body": group("body"),
    "arm": layer("arm", level=1),
    "scar": layer("scar", level=1, visible=False),
    "head": group("head", level=1),
    "eye": layer("eye", level=2),
    "gear": group("gear", visible=False),
    "hat": layer("hat [1]", level=1),
    "cape": layer("cape", level=1, visible=False),
    "photo": layer("photo", reference=True),
    "epee": layer("e\u0301pe\u0301e"),
}
HERO = sprite(
    frame(*LAYERS.values(), *(cel(n, [[RED]], at=(n, 0)) for n in range(len(LAYERS)))),
    size=(len(LAYERS), 1),
)


def read(data, **selection):
    return read_aseprite(data, Selection(**selection))


def drawn(part):
    (row,) = rows(next(part.frames)[0])
    return " ".join(name for name, pixel in zip(LAYERS, row, strict=True) if pixel == RED)


@pytest.mark.parametrize(
    ("layers", "excluded", "expected"),
    [
        ((), (), "shadow arm eye epee"),
        (("eye", "shadow"), (), "shadow eye"),
        (("body/head/eye",), (), "eye"),
        (("body",), (), "arm eye"),
        (("body/*",), (), "arm scar eye"),
        (("scar",), (), "scar"),
        (("cape",), (), "cape"),
        (("gear",), (), "hat"),
        (("hat [1]", "\xe9p\xe9e"), (), "hat epee"),
        (("*",), (), "shadow arm scar eye hat cape epee"),
        ((), ("body", "sh*"), "epee"),
        (("arm", "eye"), ("head",), "arm"),
    ],
)
def test_selecting_layers(layers, excluded, expected):
    (part,) = read(HERO, layers=layers, exclude_layers=excluded)
    assert (part.name, drawn(part), part.warnings) == ("", expected, ())


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (
            {"split_layers": True},
            {"shadow": "shadow", "body/arm": "arm", "body/head/eye": "eye", "\xe9p\xe9e": "epee"},
        ),
        ({"split_layers": True, "layers": ("gear",)}, {"gear/hat [1]": "hat"}),
        ({"split_layers": ("body",)}, {"": "shadow epee", "body": "arm eye"}),
        ({"split_layers": ("body",), "layers": ("arm", "scar")}, {"body": "arm scar"}),
        (
            {"split_layers": ("body", "head")},
            {"": "shadow epee", "body": "arm", "body/head": "eye"},
        ),
        ({"split_layers": ("scar", "wing")}, {"": "shadow arm eye epee", "body/scar": "scar"}),
        ({"split_layers": ("gear",)}, {"": "shadow arm eye epee", "gear": "hat"}),
        ({"split_layers": ("cape", "photo")}, {"": "shadow arm eye epee", "gear/cape": "cape"}),
        (
            {"split_layers": ("gear/*",), "layers": ("gear",)},
            {"gear/hat [1]": "hat", "gear/cape": "cape"},
        ),
        ({"split_layers": ("*",), "layers": ("gear",)}, {"gear/hat [1]": "hat"}),
        ({"split_layers": ("scar",), "layers": ("eye",)}, {"": "eye"}),
        ({"split_layers": ("scar",), "exclude_layers": ("body",)}, {"": "shadow epee"}),
    ],
)
def test_splitting_layers(selection, expected):
    assert [(p.name, drawn(p)) for p in read(HERO, **selection)] == list(expected.items())


def test_a_split_layer_keeps_its_opacity_and_its_blank_frames_and_blends_with_nothing():
    layers = layer("a"), layer("b", mode="multiply", opacity=128)
    data = sprite(frame(*layers, cel(0, [[BLUE]]), cel(1, [[RED]])), frame(cel(0, [[BLUE]])))
    _, part = read(data, split_layers=True)
    assert [rows(image) for image, _ in part.frames] == [[[(255, 0, 0, 128)]], [[CLEAR]]]


def test_layers_of_one_name_cannot_be_split_apart():
    data = sprite(frame(layer("a"), layer("a"), layer(""), cel(0, [[RED]])))
    with pytest.raises(BadArtError, match="several layers are named 'a'"):
        read(data, split_layers=True)
    assert [part.name for part in read(data, split_layers=("layer 2",))] == ["", "layer 2"]


def test_the_layer_list_has_what_is_drawn_and_the_groups_around_it():
    (part,) = read(HERO, layers=("eye",))
    assert part.markup.layers == (
        {"name": "body"},
        {"name": "head", "group": "body"},
        {"name": "eye", "group": "head", "opacity": 255, "blendMode": "normal"},
    )


def six_frames(*chunks, exclude=()):
    """Each frame's duration is its number plus one, and all are blank."""
    data = animation([[[CLEAR]]] * 6, *chunks, durations=range(1, 7))
    return read(data, exclude_tags=exclude)


@pytest.mark.parametrize(
    ("exclude", "frames", "spans"),
    [
        ((), [0, 1, 2, 3, 4, 5], {"idle": (0, 1), "_wip": (1, 3), "run": (4, 5), "end": (5, 5)}),
        (("_*",), [0, 1, 4, 5], {"idle": (0, 1), "run": (2, 3), "end": (3, 3)}),
        (("idle", "_wip"), [4, 5], {"run": (0, 1), "end": (1, 1)}),
        (("end",), [0, 1, 2, 3, 4, 5], {"idle": (0, 1), "_wip": (1, 3), "run": (4, 5)}),
    ],
)
def test_excluding_tags_drops_the_frames_that_no_kept_tag_uses(exclude, frames, spans):
    listed = tag("idle", 0, 1), tag("_wip", 1, 3), tag("run", 4, 99), tag("end", 5, 5)
    (part,) = six_frames(tags(*listed, tag("lost", 6, 9)), exclude=exclude)
    assert [duration - 1 for _, duration in part.frames] == frames
    assert {t.name: (t.first, t.last) for t in part.markup.tags} == spans


def test_untagged_frames_stay_and_a_file_with_none_left_is_refused():
    assert len(list(six_frames(tags(tag("a", 0, 4)), exclude=("*",))[0].frames)) == 1
    with pytest.raises(BadArtError, match="leaves it no frame"):
        six_frames(tags(tag("e\u0301", 0, 5)), exclude=("\xe9",))


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ([0, 4], [[(0, 0), (2, 4)]]),
        ([0, 1], [[(0, 0), (1, 1)]]),
        ([1, 2], [[(1, 2)]]),
        ([2, 3, 5], [[(1, 3)]]),
        ([5], []),
    ],
)
def test_each_kept_frame_keeps_the_slice_key_in_force(stored, expected):
    keys = [key(number, (number, 0, 1, 1)) for number in stored]
    cuts = tags(tag("cut", 1, 2), tag("cut", 5, 5))
    (part,) = six_frames(cuts, slice_("hit", *keys), exclude=("cut",))
    assert [[(k.frame, k.bounds.x) for k in s.keys] for s in part.markup.slices] == expected


def test_the_layer_lists_cels_are_renumbered():
    data = sprite(
        frame(layer(), tags(tag("cut", 0, 0), tag("cut", 3, 3)), cel(0, [[RED]], z=1)),
        frame(cel(0, [[RED]], opacity=9)),
        frame(cel(0, [[RED]], opacity=9, z=-1), user_data("hit")),
        frame(cel(0, [[RED]], z=1)),
    )
    (part,) = read(data, exclude_tags=("cut",))
    assert part.markup.layers[0]["cels"] == [
        {"frame": 1, "opacity": 9, "zIndex": -1, "data": "hit"}
    ]
