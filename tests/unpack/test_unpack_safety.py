"""`packrat unpack` stays in its folder, overwrites nothing, and refuses bad input in one line."""

import json
import plistlib
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.unpacking import (
    COCOS_2,
    COCOS_3,
    HERO,
    META,
    NEW_GDX,
    OLD_GDX,
    RECORD,
    STARLING,
    TEXTS,
    Desk,
    array,
    assert_same,
    hashed,
    plist,
    sprites_in,
    unpack,
)

from packrat_tasks.model import limits
from packrat_tasks.unpack import cutting


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="module")
def lasting_desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("desk"))


def test_no_name_leads_outside_or_is_unfit_for_a_source(desk):
    names = {
        "../up": "up",
        "a/../../b": "a/b",
        "..\\..\\win\\c.png": "win/c",
        "/root/d": "root/d",
        "C:\\e": "C_/e",
        "C:f": "C_f",
        "..": "unnamed",
        "nul.tga": "nul_",
        "COM1/g": "COM1_/g",
        "lpt0": "lpt0_",
        ".hidden/~$h": "_hidden/_$h",
        "dot./i\0\n\ud800": "dot_/i___",
        "panel.9.png": "panel_9",
        "é" * 200: "é" * 115,
    }
    before = set(desk.root.iterdir())
    run = desk.unpack(array(*names))
    assert_same(sprites_in(desk.out), dict.fromkeys(names.values(), HERO))
    assert set(desk.root.iterdir()) - before == {desk.descriptor, desk.out}
    assert len(run.warnings) == len(names)
    assert 'the frame "../up" became up.png' in run.warnings[0]


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (["a.png", "a.jpg", "a", "a_2"], ["a", "a_3", "a_4", "a_2"]),
        (["Hero", "hero"], ["Hero", "hero_2"]),
        (["é", "e\u0301"], ["é", "é_2"]),
        (["walk", "walk"], ["walk_0000", "walk_0001"]),
        (["a", "A.PNG/b"], ["a_2", "A.PNG/b"]),
    ],
)
def test_names_that_clash_each_get_a_file(desk, names, files):
    frames = [
        {"filename": n, "frame": {"x": 0, "y": 0, "w": w, "h": 1}} for w, n in enumerate(names, 1)
    ]
    assert "is taken" in desk.unpack(json.dumps({"frames": frames, "meta": META})).warnings[0]
    widths = {name: pixels.shape[1] for name, pixels in sprites_in(desk.out).items()}
    assert widths == {name: width for width, name in enumerate(files, 1)}


@pytest.mark.parametrize("name", ["hash", "cocos2d 3"])
def test_a_repeated_key_loses_no_frame(desk, name):
    entry = r'(?s)("hero": \{.*?\n  \})' if name == "hash" else r"(?s)(<key>hero.*?</dict>)"
    text = re.sub(entry, r"\1,\1" if name == "hash" else r"\1\1", TEXTS[name])
    assert_same(desk.sprites(text), {"hero_0000": HERO, "hero_0001": HERO})


def test_many_renamings_are_summed_up(desk):
    warnings = desk.unpack(array(*(f"a:{n}" for n in range(30)))).warnings
    assert len(warnings) == 21
    assert "10 more frames were renamed" in warnings[-1]


@pytest.mark.parametrize("name", ["b.png", "atlas.txt.rules.toml"])
def test_nothing_is_overwritten(desk, name):
    desk.out.mkdir()
    (desk.out / name).write_text("mine")
    assert f"{name}: it already exists" in desk.refusal(array("a", "b", duration=5))
    assert (desk.out / name).read_text() == "mine"


@pytest.mark.parametrize(("link", "told"), [("ui", "outside"), ("a.png", "already exists")])
def test_links_in_the_folder_are_not_written_through(desk, link, told):
    desk.out.mkdir()
    (desk.out / link).symlink_to(desk.root if link == "ui" else desk.root / "absent")
    assert told in desk.refusal(array("a", "ui/deep/b"))


def test_the_folder_itself_may_be_a_link(desk):
    (desk.root / "real").mkdir()
    desk.out.symlink_to("real")
    desk.unpack(array("ui/a"))
    assert (desk.root / "real/ui/a.png").is_file()


def test_a_failure_midway_leaves_nothing(desk):
    desk.out.mkdir()
    (desk.out / "file").touch()
    assert "file: cannot be created" in desk.refusal(array("a", "new/deep/b", "file/c"))


def test_a_path_that_is_too_long_leaves_nothing(desk):
    assert "cannot be created" in desk.refusal(array("a", "folder/" * 700 + "b"))


def test_an_interruption_leaves_nothing(desk, monkeypatch):
    def interrupted(pages):
        yield b"one sprite"
        raise KeyboardInterrupt

    monkeypatch.setattr(cutting, "sprites", interrupted)
    assert desk.unpack(array("ui/a", "b"), fails=True).status == 130
    assert not desk.out.exists()


def box(**changes):
    return RECORD["frame"] | changes


def cyclic():
    frames = {}
    frames["hero"] = {"frame": frames}
    return plistlib.dumps({"frames": frames}, fmt=plistlib.FMT_BINARY)


MALFORMED = {
    "the descriptor is empty": " \n",
    "in no format": "<svg/>",
    "is not UTF-8": b"\x89PNG",
    "Git LFS pointer": "version https://git-lfs.github.com/spec/v1\n",
    "is not valid JSON (Expecting value: line 2 column 1": '{"frames":\n',
    "the descriptor is a list, not a table": "[]",
    "`frames` is missing": '{"sprites": []}',
    "lists no frames": '{"frames": []}',
    "`frames[0].filename` is a list, not text": array([3]),
    '`frames["hero"].frame.w` is missing': hashed(frame=box(w=None)),
    '`frames["hero"].frame.x` is 1.5, not a whole number': hashed(frame=box(x=1.5)),
    ".frame.x` is NaN, not a number": hashed(frame=box(x=float("nan"))),
    ".frame.x` is true, not a number": hashed(frame=box(x=True)),
    ".frame` has a negative": hashed(frame=box(y=-1)),
    ".frame` reaches (21, 13), beyond the image of 20x16": hashed(frame=box(x=15)),
    "has a negative position or size": hashed(sourceSize={"w": -1, "h": 12}),
    "a sprite that is too large": hashed(spriteSourceSize={"x": 40_000, "y": 0}),
    "is 20x12, but the image is 20x16": NEW_GDX.replace("20,16", "20,12"),
    '.rotated` is "maybe", not true or false': hashed(rotated="maybe"),
    "`meta.size` is 40x32, but the image is 20x16": hashed(META | {"size": {"w": 40, "h": 32}}),
    '`meta.image` names "gone.png", which is not there': hashed({"image": "gone.png"}),
    "`meta.image` holds no image": hashed({"image": "data:image/png;base64,AAAA"}),
    "`meta.related_multi_packs[0]` names": hashed(META | {"related_multi_packs": ["b.json"]}),
    "names no image. Put the page beside it as atlas.png": hashed({}),
    '`regions["hero"].xy` is "2", not 2 numbers': OLD_GDX.replace("2, 3", "2"),
    '`regions["hero"].rotate` is "45", not true': NEW_GDX.replace(":90", ":45"),
    '`regions["hero"]` is on no page': "hero\nbounds:0,0,1,1",
    'repeats "bounds" at line 8': NEW_GDX + "walk:1\nbounds:0,0,1,1\n",
    '`SubTexture[0].x` is "two", not a number': STARLING.replace('x="2"', 'x="two"'),
    "is not valid XML (no element found: line 5": STARLING.replace("</TextureAtlas>\n", ""),
    "list (unexpected key at line": plist(COCOS_2).replace(b"<string>{-1,2}</string>", b""),
    "is not valid JSON (Expecting value: line 1 column 1": "// ours\n" + hashed(),
    '`frames["hero"].offset` is "{1}", not 2 numbers': plist(COCOS_2 | {"offset": "{1}"}),
    ".frame` is a table, not text": cyclic(),
    "is not a valid property list": plist(COCOS_3, fmt=plistlib.FMT_BINARY)[:-9],
    '`frames["hero"].verticesUV` is missing': hashed(triangles=[[0, 1, 2]]),
    "does not name three corners": hashed(triangles=[[0, 1, 2]], verticesUV=[[2, 3], [4, 5]]),
    "is not valid JSON (maximum recursion": "[" * 200_000,
    "over the limit of 32,768 a side": hashed(sourceSize={"w": 40_000, "h": 12}),
    "pixels in its frames, over the limit": array(
        *"abcdefgh", sourceSize={"w": 16_000, "h": 16_000}
    ),
}


@pytest.mark.parametrize("told", MALFORMED)
def test_a_malformed_descriptor_gets_one_error(lasting_desk, told):
    line = lasting_desk.refusal(MALFORMED[told])
    assert line.startswith(f"error: {lasting_desk.descriptor}: ")
    assert told in line


def test_a_descriptor_that_is_absent_or_huge(desk):
    assert "atlas.txt: cannot be read" in unpack(desk.descriptor, desk.out, fails=True).output
    with desk.descriptor.open("wb") as file:
        file.truncate(limits.MAX_DESCRIPTOR_BYTES + 1)
    assert "over the limit of 32.0 MiB" in unpack(desk.descriptor, desk.out, fails=True).output


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n", b"\0\0\0\x1cftypavif", b"CCZ!"])
def test_a_bad_second_page_is_found_before_anything_is_written(desk, data):
    (desk.root / "bad.png").write_bytes(data)
    line = desk.refusal(NEW_GDX + "\nbad.png\nother\nbounds:0,0,1,1\n")
    assert line.startswith(f"error: {desk.root / 'bad.png'}: ")


def test_the_pages_together_have_a_limit(desk, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOURCE_PIXELS", 600)
    assert "takes the pages over the limit of 600" in desk.refusal(f"{NEW_GDX}\n{NEW_GDX}")


PIECES = ["/", "\\", "..", ".", " ", "a", "A", ".png", ".9", "_2", "C:", "nul", "\0", "[", "]", '"']


@settings(max_examples=20)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=1, max_size=6))
def test_any_names_give_as_many_files_inside_the_folder(lasting_desk, names):
    lasting_desk.unpack(array(*names, duration=5))
    files, (rule,) = sprites_in(lasting_desk.out), lasting_desk.rules()
    shutil.rmtree(lasting_desk.out)
    assert len({name.lower() for name in files}) == len(names) <= len(rule["match"])
