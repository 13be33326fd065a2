"""JSON with one record to a line, which is compact and gives diffs that name the sprite."""

import json
from collections.abc import Callable, Iterable

from packrat_tasks.exporters.base import link
from packrat_tasks.model.atlas import Page, Sprite
from packrat_tasks.model.geometry import Rect
from packrat_tasks.outputs.paths import OutputPath

encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def block(opening: str, items: Iterable[str], closing: str, depth: int = 0) -> str:
    """An array or object with each item, already encoded, on its own line."""
    indent = "\n" + "  " * depth
    body = f",{indent}  ".join(items)
    return f"{opening}{indent}  {body}{indent}{closing}" if body else opening + closing


def fields(**values: object) -> list[str]:
    return [f"{encode(key)}: {encode(value)}" for key, value in values.items()]


def point(value: tuple[float, float]) -> dict[str, float]:
    return {"x": value[0], "y": value[1]}


def rect(value: Rect) -> dict[str, int]:
    return {"x": value.x, "y": value.y, "w": value.width, "h": value.height}


def page_fields(
    descriptor: OutputPath, page: Page, make_link: Callable[[OutputPath, str], str] = link
) -> list[str]:
    """The fields of `meta` that describe the page, in TexturePacker's and Aseprite's JSON."""
    size = {"w": page.width, "h": page.height}
    image, scale = make_link(descriptor, page.image), f"{page.scale:g}"
    return fields(image=image, format="RGBA8888", size=size, scale=scale)


def normal_map_field(
    key: str, descriptor: OutputPath, page: Page, make_link: Callable[[OutputPath, str], str] = link
) -> list[str]:
    """The field that names the page's normal map, if it has one."""
    normals = dict(page.maps).get("normal")
    return fields(**{key: make_link(descriptor, normals)}) if normals else []


def frame_fields(sprite: Sprite) -> str:
    """The geometry that TexturePacker's and Aseprite's JSON share. Sizes are upright."""
    frame = sprite.frame
    x, y, w, h = frame.box
    return (
        f'"frame": {{"x": {sprite.x}, "y": {sprite.y}, "w": {w}, "h": {h}}}, '
        f'"rotated": {"true" if sprite.turned else "false"}, '
        f'"trimmed": {"true" if frame.trimmed else "false"}, '
        f'"spriteSourceSize": {{"x": {x}, "y": {y}, "w": {w}, "h": {h}}}, '
        f'"sourceSize": {{"w": {frame.width}, "h": {frame.height}}}'
    )
