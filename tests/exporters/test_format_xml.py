"""The starling and cocos2d formats, read back to pixels by their conventions."""

import json
import plistlib
from xml.etree import ElementTree

import numpy as np
from support import scene
from support.doc_blocks import blocks
from support.game import margin, noise, rgba
from support.scene import CYCLES, DURATIONS, FRAMES, RAT, REPEATS


def sub_textures(folder):
    """Each one's attributes and untrimmed pixels, by name."""
    found = {}
    for root in (ElementTree.parse(path).getroot() for path in folder.glob("*.xml")):
        page = rgba(folder / root.get("imagePath"))
        for item in root.iter("SubTexture"):
            x, y, w, h = (int(item.get(key)) for key in ("x", "y", "width", "height"))
            pixels = np.rot90(page[y : y + h, x : x + w], item.get("rotated") == "true")
            if "frameX" in item.attrib:
                x, y, w, h = (int(item.get(f"frame{key}")) for key in ("X", "Y", "Width", "Height"))
                pixels = scene.rebuilt(pixels, -x, -y, w, h)
            found[item.get("name")] = item.attrib | {"pixels": pixels}
    return found


def numbers(braces):
    return json.loads(braces.replace("{", "[").replace("}", "]"))


def sprite_frames(folder):
    """Each one's keys and untrimmed pixels, by name."""
    found = {}
    for path in set(folder.glob("*.plist")) - set(folder.glob("*.anims.plist")):
        sheet = plistlib.loads(path.read_bytes())
        page = rgba(folder / sheet["metadata"]["textureFileName"])
        assert sheet["metadata"]["format"] == 3
        assert numbers(sheet["metadata"]["size"]) == [page.shape[1], page.shape[0]]
        for name, frame in sheet["frames"].items():
            (x, y), (w, h) = numbers(frame["textureRect"])
            assert (numbers(frame["spriteSize"]), frame["aliases"]) == ([w, h], [])
            cut = (
                np.rot90(page[y:, x:][:w, :h]) if frame["textureRotated"] else page[y:, x:][:h, :w]
            )
            (dx, dy), size = numbers(frame["spriteOffset"]), numbers(frame["spriteSourceSize"])
            left, top = (size[0] - w) / 2 + dx, (size[1] - h) / 2 - dy
            assert left % 1 == top % 1 == 0
            found[name] = frame | {"pixels": scene.rebuilt(cut, int(left), int(top), *size)}
    return found


def animations(path):
    return plistlib.loads(path.read_bytes())["animations"]


def test_starling_gives_back_the_art(game):
    scene.bake_scene(game, '"starling"', name="deep/er")
    found = sub_textures(game.out / "deep")
    scene.assert_is_the_art({name: item["pixels"] for name, item in found.items()})
    assert found["wide"]["rotated"] == found["plank"]["rotated"] == "true"
    assert (found[RAT[0]]["pivotX"], found[RAT[0]]["pivotY"]) == ("7", "12")
    assert "pivotX" not in found["hero"]


def test_starlings_documented_config_gives_names_that_sort_into_animations(game):
    for n in (2, 10):
        game.draw(f"run_{n}", noise(n))
    scene.bake_as_documented(game, "starling")
    found = sub_textures(game.out)
    walk = [FRAMES[name] for name in CYCLES["rat/walk"]]
    for start, due in (("rat/walk_", walk), ("run_", [noise(2), noise(10)])):
        assert np.array_equal(
            [found[n]["pixels"] for n in sorted(found) if n.startswith(start)], due
        )


def test_cocos2d_gives_back_the_art_and_its_animations(game):
    scene.bake_scene(game, '"cocos2d"', name="deep/er")
    found = sprite_frames(game.out / "deep")
    scene.assert_is_the_art({name: frame["pixels"] for name, frame in found.items()})
    assert found["wide"]["textureRotated"]
    assert found[RAT[0]]["anchor"] == "{0.25,0.25}"
    listed = animations(game.out / "deep/er.anims.plist")
    assert listed.keys() == CYCLES.keys()
    for name, played in listed.items():
        unit = played["delayPerUnit"] * 1000
        steps = [(step["spriteframe"], step["delayUnits"] * unit) for step in played["frames"]]
        assert steps == [(frame, DURATIONS[frame]) for frame in CYCLES[name]]
        assert played["loops"] == (REPEATS[name] or 1)


def test_cocos2d_counts_offsets_from_the_centre_and_upwards(game):
    game.draw("s", margin(noise(1, 3, 2), 1, 1, 4, 5))
    game.configure(blocks("engines/cocos2d.md")[0] + 'alpha = "premultiply"')
    game.doit()
    assert sprite_frames(game.out)["s"]["spriteOffset"] == "{-1.5,2}"
    assert plistlib.loads(game.outputs()["sprites_1.plist"])["metadata"]["premultiplyAlpha"]


def test_names_stay_text(game):
    frames, played = scene.draw_odd_names(game)
    scene.bake(game, '"starling", "cocos2d"', name="<R&D>")
    assert sorted(sub_textures(game.out)) == sorted(sprite_frames(game.out)) == frames
    assert sorted(animations(game.out / "<R&D>.anims.plist")) == played
