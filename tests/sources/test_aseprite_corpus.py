"""Real files against what Aseprite itself exported from them."""

import json

import numpy as np
import pytest
from PIL import Image

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite
from packrat_tasks.sources.decode.types import type_of

TAG_KEYS = ("name", "from", "to", "direction", "repeat", "data")


@pytest.fixture
def corpus(shared):
    return shared / "data/aseprite"


def pixels(image):
    array = np.array(image.convert("RGBA"))
    array[array[..., 3] == 0] = 0
    return array


def test_frames_equal_the_reference_images(corpus):
    cases = [c for c in json.loads((corpus / "cases.json").read_bytes()) if "legacy" not in c]
    wrong = []
    for case in cases:
        selection = Selection(layers=(case["layer"],) if "layer" in case else ())
        (part,) = read_aseprite((corpus / case["file"]).read_bytes(), selection)
        image, _ = list(part.frames)[case["frame"]]
        with Image.open(corpus / case["expected"]) as expected:
            if not np.array_equal(image, pixels(expected)):
                wrong.append(case)
    assert len(cases) >= 191
    assert wrong == []


def test_every_file_is_read_and_its_markup_is_json(corpus):
    paths = [path for path in corpus.rglob("*") if path.suffix in (".ase", ".aseprite")]
    assert len(paths) >= 192
    for path in paths:
        data = path.read_bytes()
        assert type_of(data).name == "Aseprite", path
        for part in read_aseprite(data, Selection(split_layers=True)):
            assert list(part.frames), path
            json.dumps(part.markup, allow_nan=False, ensure_ascii=False).encode()


def exported_tag(tag):
    repeat = str(tag.repeat) if tag.repeat else None
    return [tag.name, tag.first, tag.last, tag.direction, repeat, tag.user.get("data")]


def exported_slice(whole):
    keys = []
    for key in whole.keys:
        keys.append({"frame": key.frame})
        for name in ("bounds", "center", "pivot"):
            if value := getattr(key, name):
                keys[-1][name] = dict(zip("xywh", value, strict=False))
    return {"name": whole.name, **whole.user, "keys": keys}


def test_markup_equals_the_exported_sheets(corpus):
    listed = json.loads((corpus / "sheets.json").read_bytes())
    sheets = [s for s in listed if "files" not in s and "--split" not in s.get("options", "")]
    assert len(sheets) >= 15
    for entry in sheets:
        sheet = json.loads((corpus / entry["json"]).read_bytes())
        frames, meta = sheet["frames"], sheet["meta"]
        frames = frames.values() if isinstance(frames, dict) else frames
        (part,) = read_aseprite((corpus / entry["file"]).read_bytes(), Selection())

        assert [duration for _, duration in part.frames] == [f["duration"] for f in frames], entry
        if "frameTags" in meta:
            tags = [[tag.get(key) for key in TAG_KEYS] for tag in meta["frameTags"]]
            assert list(map(exported_tag, part.markup.tags)) == tags, entry
        if "slices" in meta:
            assert list(map(exported_slice, part.markup.slices)) == meta["slices"], entry
        if "layers" in meta:
            assert list(part.markup.layers) == meta["layers"], entry
