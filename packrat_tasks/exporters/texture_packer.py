"""The parts of TexturePacker's JSON that its Array, Hash, Pixi and Phaser dialects share."""

from packrat_tasks.exporters.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    page_fields,
    point,
    rect,
)
from packrat_tasks.model import Page, Sprite

DIALECT = fields(app="https://www.codeandweb.com/texturepacker", version="1.0")


def page_file(path: str, page: Page, frames: str) -> str:
    """The plain descriptor of one page, around its `frames` section."""
    return block(
        "{", (frames, block('"meta": {', DIALECT + page_fields(path, page), "}", 1)), "}\n"
    )


def array_record(sprite: Sprite) -> str:
    return f'{{"filename": {encode(sprite.frame.full_name)}, {_description(sprite)}}}'


def hash_record(sprite: Sprite) -> str:
    return f"{encode(sprite.frame.full_name)}: {{{_description(sprite)}}}"


def _description(sprite: Sprite) -> str:
    frame, parts = sprite.frame, [frame_fields(sprite)]
    if frame.pivot:
        parts += fields(pivot=point(frame.pivot))
    if frame.centre:
        parts += fields(scale9Borders=rect(frame.centre))
    return ", ".join(parts)
