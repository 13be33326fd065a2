"""The godot format: version 4 read back to pixels, and version 3 in the engine."""

import json
import re

import numpy as np
import pytest
from support import scene
from support.aseprite_files import animation, tag, tags
from support.doc_blocks import blocks
from support.game import noise, rgba
from support.scene import BORDERS, CYCLES, DURATIONS, FRAMES, PIVOT, RAT, REPEATS, Shot

GODOT_3 = '{ format = "godot", version = "3" }'
OLD_WORDS = {"Sprite2D": "Sprite", "sprite_frames": "frames", "get_frame_texture": "get_frame"}


def sections(path):
    """A resource's sections, each as its heading's attributes and its properties in one dict."""
    found = []
    for kind, heading, body in re.findall(
        r"(?m)^\[(\w+)(.*)]\n((?:(?!\[).*\n)*)", path.read_text()
    ):
        pairs = re.findall(r'(\w+)=("[^"]*"|\d+)', heading)
        pairs += re.findall(r"(?ms)^([\w/]+) = (\[.*]|.*?)$", body)
        as_json = r"&|\b[A-Z]\w+\(([^()]*)\)"
        unwrapped = {k: re.sub(as_json, lambda m: f"[{m[1]}]" if m[1] else "", v) for k, v in pairs}
        found.append({"section": kind} | {key: json.loads(v) for key, v in unwrapped.items()})
    return found


def drawn(path, texture):
    (page,) = (
        s
        for s in sections(path)
        if s["section"] == "ext_resource" and [s["id"]] == texture["atlas"]
    )
    x, y, w, h = texture["region"]
    left, top, wider, higher = texture.get("margin", [0] * 4)
    cut = rgba(path.parent / page["path"])[y : y + h, x : x + w]
    return scene.rebuilt(cut, left, top, w + wider, h + higher)


def test_textures_give_back_the_art_from_a_subfolder(game):
    scene.bake_scene(game, '{ format = "godot", textures = "all" }', rotate=False, name="deep/er")
    files = {name: game.out / f"deep/er/{name}.tres" for name in FRAMES}
    scene.assert_is_the_art({name: drawn(path, sections(path)[-1]) for name, path in files.items()})
    heading, page, rat = sections(files[RAT[0]])
    assert (heading["type"], heading["format"], page["type"]) == ("AtlasTexture", 3, "Texture2D")
    assert rat["metadata/pivot"] == list(PIVOT)
    box = sections(game.out / "deep/er/ui/panel.stylebox.tres")[-1]
    assert tuple(box[f"texture_margin_{s}"] for s in ("left", "top", "right", "bottom")) == BORDERS
    assert box["region_rect"] == sections(files["ui/panel"])[-1]["region"]


def test_sprite_frames_hold_order_timing_and_repeats(game):
    scene.bake_scene(game, '"godot"', rotate=False)
    path = game.out / "sprites.tres"
    textures = {s["id"]: s for s in sections(path) if s["section"] == "sub_resource"}
    animations = sections(path)[-1]["animations"]
    assert [(a["name"], a["loop"]) for a in animations] == [("rat/bite", False), ("rat/walk", True)]
    for played in animations:
        due = CYCLES[played["name"]] * (REPEATS[played["name"]] or 1)
        for step, name in zip(played["frames"], due, strict=True):
            assert np.array_equal(drawn(path, textures[step["texture"][0]]), FRAMES[name])
            assert step["duration"] / played["speed"] == pytest.approx(DURATIONS[name] / 1000)


def test_every_frame_is_in_a_file_or_an_animation(game):
    stills = sorted(FRAMES.keys() - RAT[:3])
    scene.bake_scene(game, '"godot"', rotate=False)
    files = {path.removeprefix("sprites/") for path in game.outputs() if "/" in path}
    assert files == {f"{name}.tres" for name in (*stills, "ui/panel.stylebox")}

    scene.bake_scene(game, '{ format = "godot", textures = "none" }', rotate=False)
    assert [path for path in game.outputs() if "/" in path] == ["sprites/ui/panel.stylebox.tres"]
    listed = sections(game.out / "sprites.tres")[-1]["animations"]
    assert [played["name"] for played in listed] == [*CYCLES, *stills]
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("durations", "speed", "ticks"),
    [((75, 125), 40, [3, 5]), ((33, 67), 100, [3, 7]), ((5, 11), 200, [1, 2])],
)
def test_godot_3_repeats_a_frame_to_make_it_last(game, durations, speed, ticks):
    game.write("art/a.aseprite", animation([noise(1), noise(2)], durations=durations))
    scene.bake(game, GODOT_3)
    (played,) = sections(game.out / "sprites.tres")[-1]["animations"]
    assert (played["speed"], [played["frames"].count([n]) for n in (1, 2)]) == (speed, ticks)


@pytest.mark.parametrize(("formats", "frames"), [('"godot"', 16), (GODOT_3, 2)])
def test_repeats_past_the_limit_are_refused(game, formats, frames):
    played = tags(tag("once", 0, 0), tag("long", 0, frames - 1, repeat=65535))
    durations = [1, 99] * (frames // 2)
    game.write("art/a.aseprite", animation([noise(1)] * frames, played, durations=durations))
    (error,) = scene.bake(game, formats, fails=True).errors
    assert error.startswith("error: art/a.aseprite: ")
    assert "over the limit of 1,000,000, and `a/long` has the most" in error


@pytest.mark.parametrize("name", ["../../up", "a//b", "back\\slash", "x" * 250])
def test_a_tag_that_is_no_file_name_is_refused(game, name):
    game.write("art/a.aseprite", animation([noise(1), noise(2)], tags(tag(name, 0, 1))))
    formats = '{ format = "godot", textures = "all" }'
    (error,) = scene.bake(game, formats, 'frame_names = "tag"', fails=True).errors
    assert "art/a.aseprite" in error
    assert "a file's path" in error


def test_a_file_name_that_windows_refuses_gets_a_warning(game):
    game.draw("aux", noise(1))
    (warning,) = scene.bake(game, '"godot"').warnings
    assert "art/aux.png" in warning


@pytest.mark.engine
@pytest.mark.runs_block("engines/godot.md", "extends Sprite2D", "extends AnimatedSprite2D")
def test_the_snippets_show_the_hero_and_the_rat(game, godot):
    config, *scripts = blocks("engines/godot.md")[:3]
    scene.draw_scene(game)
    game.configure(config.replace('"godot"', GODOT_3))
    game.doit()
    for n, script in enumerate(scripts):
        game.write(f"{n}.gd", re.sub("|".join(OLD_WORDS), lambda m: OLD_WORDS[m[0]], script))
    x, y = scene.ORIGIN
    hero = f'add(load("res://0.gd").new(), {x + 8}, {y + 6})'  # by its centre
    _, screen = godot([hero, f'add(load("res://1.gd").new(), {x}, {y + scene.CELL[1]})'])
    scene.assert_shows(screen, [Shot("hero"), Shot(RAT[0])])


@pytest.mark.engine
def test_godot_draws_every_texture_and_moment(game, godot):
    formats = '{ format = "godot", version = "3", textures = "all" }'
    scene.bake_scene(game, formats, rotate=False, name="deep/er")
    lines, origins = [], scene.origins()
    for name in FRAMES:
        lines += [
            f"node = show(Sprite.new(), {'{}, {}'.format(*next(origins))})",
            f'node.texture = load("res://build/atlases/deep/er/{name}.tres")',
            'if node.texture.has_meta("pivot"): node.offset = -node.texture.get_meta("pivot")',
        ]
    for name, seconds, _ in scene.MOMENTS:
        lines += [
            f"node = show(AnimatedSprite.new(), {'{}, {}'.format(*next(origins))})",
            f'node.frames = frames; node.animation = "{name}"; node.offset = -Vector2{PIVOT}',
            f'node.frame = int({seconds} * frames.get_animation_speed("{name}"))'
            f' % (frames.get_frame_count("{name}") if frames.get_animation_loop("{name}") else 99)',
        ]
    _, screen = godot(lines, "deep/er")
    scene.assert_shows(screen, [*map(Shot, FRAMES), *(Shot(name) for *_, name in scene.MOMENTS)])


@pytest.mark.engine
def test_a_style_box_stretches_only_its_centre(game, godot):
    scene.bake_scene(game, GODOT_3, rotate=False)
    box = 'load("res://build/atlases/sprites/ui/panel.stylebox.tres")'
    lines = ["node = Panel.new()", f'node.add_stylebox_override("panel", {box})']
    _, screen = godot([*lines, "node.rect_size = Vector2(16, 21)", "screen.add_child(node)"])
    rows, columns = [1] * 2 + [3] * 5 + [1] * 4, [1] + [2] * 6 + [1] * 3
    stretched = FRAMES["ui/panel"].repeat(rows, 0).repeat(columns, 1)
    assert np.array_equal(screen, scene.placed(stretched, 0, 0, 200, 1600))


@pytest.mark.engine
def test_names_stay_text(game, godot):
    _, animations = scene.draw_odd_names(game)
    scene.bake(game, '{ format = "godot", version = "3", textures = "none" }', name="it's [é]")
    listing = 'for name in frames.get_animation_names(): print("> ", name.to_utf8().hex_encode())'
    names, _ = godot([listing], "it's [é]")
    due = sorted([*scene.ODD_NAMES, *animations])
    assert sorted(bytes.fromhex(name).decode() for name in names) == due


@pytest.mark.engine
def test_an_empty_atlas_loads(game, godot):
    scene.bake(game, GODOT_3, "allow_empty = true")
    assert godot(['print("> ", frames.get_animation_names().size())'])[0] == ["0"]
