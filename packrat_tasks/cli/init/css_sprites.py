"""Finds the images that a style sheet uses as sprite sheets, as opposed to backgrounds."""

import re
from collections import defaultdict
from collections.abc import Iterator

_URL = re.compile(r"""url\(\s*(["']?)([^\n]{1,1000}?)\1\s*\)""")
_OFFSET = re.compile(r"(?<!\S)(0(?:px)?|-[\d.]+(?:px)?)\s+(0(?:px)?|-[\d.]+(?:px)?)(?!\S)")
_CLASS = re.compile(r"(?:\w*(\.[\w-]+) ?)??\.((?:[\w-]|\\.)+)")  # perhaps after a shared one

Style = dict[str, str]


def sprites_by_image(text: str) -> dict[str, list[str]]:
    """Each image of which several classes show different parts. States like hover do not count."""
    rules = list(_rules(text))
    shared = {s: style for selectors, style in rules if _image(style) for s in selectors}
    boxes: dict[str, dict[str, tuple[float, ...]]] = defaultdict(dict)
    above: Style = {}  # a class that gives its image to the unbroken run of rules after it
    for selectors, own in rules:
        if not (offset := _offset(own)):
            above = own if _image(own) and selectors[0].startswith((".", "[")) else {}
        elif found := _CLASS.fullmatch(selectors[0]):
            bases = (found[0], found[1], "." + found[2].partition("-")[0])
            base = next((shared[name] for name in bases if name in shared), above)
            image, is_state = _image(own) or _image(base), found[1] and _offset(base)
            if image and not is_state and {"width", "height"} <= (base | own).keys():
                boxes[image][found[2].replace("\\", "")] = offset
    return {image: [*named] for image, named in boxes.items() if len({*named.values()}) > 1}


def _rules(text: str) -> Iterator[tuple[list[str], Style]]:
    for block in re.sub(r"(?s)/\*.*?(\*/|\Z)", "", text).split("}"):
        before, _, body = block.rpartition("{")
        selectors = re.split("[{;]", before)[-1].split(",")
        pairs = (line.partition(":") for line in body.split(";"))
        yield [s.strip() for s in selectors], {k.strip().lower(): v for k, _, v in pairs}


def _image(style: Style) -> str:
    found = _URL.search(style.get("background-image") or style.get("background", ""))
    return found[2] if found else ""


def _offset(style: Style) -> tuple[float, ...]:
    written = style.get("background-position") or style.get("background", "")
    found = _OFFSET.search(_URL.sub(" ", written))
    return tuple(float(length.removesuffix("px")) for length in found.groups()) if found else ()
