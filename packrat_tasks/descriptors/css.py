"""The style sheets that Packrat writes. A frame is named by its class."""

import re
from collections import defaultdict

from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas, ParsedFrame, page_of
from packrat_tasks.model.geometry import Rect

_RULE = re.compile(
    r"^\.(?P<name>.+) \{ .* width: (?P<width>\d+)px; height: (?P<height>\d+)px; "
    r"padding: (?P<top>\d+)px (?P<right>\d+)px (?P<bottom>\d+)px (?P<left>\d+)px; "
    r'background: url\("(?P<image>.*)"\) -?(?P<x>\d+)px -?(?P<y>\d+)px no-repeat content-box;'
    r"(?: transform-origin: (?P<pivot_x>\S+)% (?P<pivot_y>\S+)%;)?",
    re.MULTILINE,
)


def read(source: Field, text: str) -> ParsedAtlas:
    if "background-size: " in text:
        source.fail("gives lengths that are not the page's pixels", "Use the variant of scale 1")
    frames = defaultdict(list)
    for rule in _RULE.finditer(text):
        frames[rule["image"]].append(_frame(source.with_table(rule.groupdict().items())))
    return ParsedAtlas([page_of(source, image, frames[image]) for image in frames])


def _frame(rule: Field) -> ParsedFrame:
    """The margins that were trimmed are the rule's padding."""
    name = re.sub(r"\\(?:3([0-9]) |(.))", r"\1\2", rule.require("name").text())
    box = Rect(*rule.pair("left", "top"), *rule.pair("width", "height"))
    right, bottom = rule.pair("right", "bottom")
    size = box.x + box.width + right, box.y + box.height + bottom
    pivot = None
    if rule.get("pivot_x"):
        pivot = rule.require("pivot_x").number() / 100, rule.require("pivot_y").number() / 100
    return ParsedFrame(name, rule, rule.pair("x", "y"), 0, box, size, pivot)
