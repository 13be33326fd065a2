"""The Godot resources that Packrat writes. Each AtlasTexture in a file is a frame."""

import re
from collections import defaultdict

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, fractions, page_of
from packrat_tasks.descriptors.syntax import parse_json  # Godot's strings are JSON's.
from packrat_tasks.model.geometry import Rect

_IMAGE = re.compile(r'^\[ext_resource .*?path=(".*") id=(.*)]', re.MULTILINE)
_CANVAS = re.compile(r'"CanvasTexture" id=(.*)]\s+diffuse_texture = ExtResource\((.*)\)')
_TEXTURE = re.compile(
    r"^resource_name = (?P<name>.*)\s+atlas = (?:Ext|Sub)Resource\((?P<image>.*)\)"
    r"\s+region = Rect2\((?P<region>.*)\)(?:\s+margin = Rect2\((?P<margin>.*)\))?"
    r'(?:\s+(?:metadata/pivot =|__meta__ = \{"pivot":) Vector2\((?P<pivot>.*?)\))?',
    re.MULTILINE,
)


def read(source: Field, text: str) -> ParsedAtlas:
    images = source.with_table((key, path) for path, key in _IMAGE.findall(text))
    diffuse = dict(_CANVAS.findall(text))
    frames = defaultdict(list)
    for texture in _TEXTURE.finditer(text):
        key = diffuse.get(texture["image"]) or texture["image"]
        image = parse_json(source, images.require(key).text()).text()
        name = parse_json(source, texture["name"]).text()
        frames[image].append(_frame(name, source.with_table(texture.groupdict().items())))
    return ParsedAtlas([page_of(source, image, frames[image]) for image in frames])


def _frame(name: str, texture: Field) -> ParsedFrame:
    """The size of `margin` is all that was trimmed, from both sides."""
    x, y, width, height = texture.require("region").integers(4)
    margin = Rect(*field.integers(4)) if (field := texture.get("margin")) else Rect(0, 0, 0, 0)
    box = Rect(margin.x, margin.y, width, height)
    size = width + margin.width, height + margin.height
    pivot = None
    if point := texture.get("pivot"):
        across, down = (part.number() for part in point.split(2))
        pivot = fractions(across, down, size)
    return ParsedFrame(name, texture, (x, y), 0, box, size, pivot)
