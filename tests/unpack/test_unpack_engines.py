"""`packrat unpack` takes what engines take, and gives the picture that they draw."""

import json
import plistlib

import numpy as np
import pytest
from PIL import Image
from support.game import flat, margin, noise
from support.unpacking import (
    COCOS_2,
    COCOS_3,
    HERO,
    KEPT,
    META,
    NEW_GDX,
    RECORD,
    STARLING,
    Desk,
    array,
    assert_same,
    hashed,
    plist,
    sprites_in,
)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def sparrow(*records):
    lines = "".join(f"<SubTexture {record}/>" for record in records)
    return f'<TextureAtlas imagePath="upright.png">{lines}</TextureAtlas>'


PLACE = 'name="hero" x="2" y="3" width="10" height="6"'
BLANK = 'name="hero" x="99" y="-1" width="0" height="0"'
SIZE = {"w": 10, "h": 6}
GRID = {"app": "https://www.aseprite.org/", "image": "page.png"}
FORMAT_1 = {
    "frames": {"hero": COCOS_2},
    "metadata": {"format": 1, "textureFileName": "upright.png"},
}
PICTURES = {
    "Sparrow v1": (STARLING.replace(" width", " w").replace(" height", " h"), HERO),
    "another root": (STARLING.replace("TextureAtlas", "Atlas"), HERO),
    "flipX": (STARLING.replace("rotated", 'flipX="true" rotated'), HERO[:, ::-1]),
    "flipY": (STARLING.replace("rotated", 'flipY="true" rotated'), HERO[::-1]),
    "offsets with no frame": (sparrow(PLACE + ' frameX="-3" frameWidth="0" frameHeight="9"'), KEPT),
    "a blank frame": (sparrow(BLANK), flat(0, 1, 1)),
    "a blank trimmed frame": (
        sparrow(BLANK + ' frameX="40" frameY="9" frameWidth="3" frameHeight="2"'),
        flat(0, 3, 2),
    ),
    "a blank region": ("page.png\nhero\nbounds:0,0,0,0\n", flat(0, 1, 1)),
    "untrimmed": (hashed(trimmed=False), KEPT),
    "an offset with nothing trimmed": (hashed(sourceSize=SIZE), KEPT),
    "a cell of a grid": (hashed(GRID, trimmed=True, sourceSize=SIZE), KEPT),
    "half an offset": (hashed(spriteSourceSize={"x": 2.5, "y": "1.5"}), HERO),
    "rounding noise": (hashed(frame={"x": 1.9999999, "y": 3.0000001} | SIZE), HERO),
    "a stale page size": (hashed(META | {"size": {"w": 20, "h": 9}}), HERO),
    "no page size": (hashed(META | {"size": {}}), HERO),
    "an offset that libGDX ignores": (NEW_GDX.replace("16,12", "10,6"), KEPT),
    "a trimmed nine-patch": (NEW_GDX + "split:1,1,1,1\n", KEPT),
    "spriteSize": (
        plist(COCOS_3 | {"textureRect": "{{2,3},{6,10}}", "spriteSize": "{10,6}"}),
        HERO,
    ),
    "a size for sourceColorRect": (plist(COCOS_2 | {"sourceColorRect": "{16, 12}"}), HERO),
    "only a rectangle": (plist({"frame": COCOS_2["frame"]}, "upright.png"), KEPT),
    "cocos2d 0 with no original": (
        plist({"x": 2, "y": 3, "width": 10, "height": 6}, "upright.png"),
        KEPT,
    ),
    "cocos2d 1 turns nothing": (plistlib.dumps(FORMAT_1), HERO),
}


@pytest.mark.parametrize("case", PICTURES)
def test_the_picture_is_the_one_that_the_engine_draws(desk, case):
    text, picture = PICTURES[case]
    assert not desk.unpack(text).warnings
    assert_same(sprites_in(desk.out), {"hero": picture})


def test_frames_may_have_a_number_for_a_name_or_no_name(desk):
    assert_same(desk.sprites(array(7, None)), {"7": HERO, "1": HERO})


def test_the_slices_of_a_canvas_are_not_those_of_its_cells(desk):
    key = {"frame": 0, "bounds": RECORD["frame"], "pivot": {"x": 1, "y": 1}}
    desk.unpack(hashed(GRID | {"slices": [{"keys": [key]}]}, trimmed=True, sourceSize=SIZE))
    assert [path.name for path in desk.out.iterdir()] == ["hero.png"]


def test_art_outside_its_original_size_is_kept_with_its_pivot_and_centre(desk):
    (warning,) = desk.unpack(
        hashed(
            spriteSourceSize={"x": -2, "y": 1},
            sourceSize={"w": 8, "h": 4},
            pivot={"x": 0.5, "y": 0},
            scale9Borders={"x": 1, "y": 1, "w": 2, "h": 2},
        )
    ).warnings
    assert "grew to 10x7, with its old corner at (2, 0)" in warning
    assert_same(sprites_in(desk.out), {"hero": margin(KEPT, top=1)})
    assert desk.rules() == [{"match": ["hero"], "pivot": [0.6, 0], "nine_slice": [3, 1, 5, 4]}]


def test_clear_pixels_may_lie_outside_the_original_size_and_the_page(desk):
    Image.fromarray(margin(KEPT, 1, 1, 1, 1)).save(desk.root / "upright.png")
    place = (
        'name="hero" width="14" height="9" frameX="1" frameY="1" frameWidth="10" frameHeight="6"'
    )
    assert not desk.unpack(sparrow(place)).warnings
    assert_same(sprites_in(desk.out), {"hero": KEPT})


def test_a_page_that_was_padded_is_not_a_scaled_one(desk):
    Image.fromarray(margin(KEPT, 0, 0, 10, 6)).save(desk.root / "page.png")
    assert_same(desk.sprites("page.png\nsize:10,6\nhero\nbounds:0,0,10,6\n"), {"hero": KEPT})


def test_the_pivot_of_a_first_frame_is_that_of_its_animation(desk):
    first = PLACE.replace("hero", "run0000") + ' pivotX="5" pivotY="6"'
    desk.unpack(sparrow(first, PLACE.replace("hero", "run0001"), PLACE.replace("hero", "hop0001")))
    assert desk.rules() == [{"match": ["run0000", "run0001"], "pivot": [0.5, 1]}]


def test_a_renamed_page_is_found_by_the_descriptors_name(desk):
    (desk.root / "page.png").rename(desk.root / "atlas.png")
    assert_same(desk.sprites(hashed()), {"hero": HERO})


def test_of_two_likely_pages_the_user_names_one(desk):
    (desk.root / "page.png").rename(page := desk.root / "atlas.png")
    Image.fromarray(noise(9, 20, 16)).save(desk.root / "page.png")
    assert "but atlas.png lies beside it too" in desk.refusal(hashed())
    assert_same(desk.sprites(hashed(), "--image", str(page)), {"hero": HERO})


def test_one_image_is_not_taken_for_several_pages(desk):
    text = json.dumps({"textures": [META | {"frames": [RECORD]}] * 2})
    run = desk.unpack(text, "--image", str(desk.root / "page.png"), fails=True)
    assert "has 2 pages, and --image names one" in run.output


def test_indexes_become_the_ends_of_names(desk):
    regions = "".join(f"digit\nbounds:2,3,{n},6\nindex:{n}\n" for n in (1, 2, 5))
    run = desk.unpack(f"upright.png\n{regions}tile_3\nbounds:2,3,10,6\n")
    assert 'set numbered = "suffix"' in run.output
    (warning,) = run.warnings
    assert '`regions["tile_3"]` has no index' in warning
    digits = {f"digit_000{n}": np.array(KEPT[:, :n]) for n in (1, 2, 5)}
    assert_same(sprites_in(desk.out), digits | {"tile_3": KEPT})


def test_an_atlas_without_indexes_needs_no_setting(desk):
    assert "suffix" not in desk.unpack(NEW_GDX.replace("hero", "tile_3")).output
