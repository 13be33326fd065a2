"""What templates and plugins share: the atlas as they see it, and the text that they may write."""

import re
from dataclasses import replace

from packrat_tasks.exporters.base import link
from packrat_tasks.exporters.measures import borders
from packrat_tasks.exporters.meshes import placed_mesh
from packrat_tasks.model import atlas as model
from packrat_tasks.model.art import STILL
from packrat_tasks.model.art import Animation as Played
from packrat_tasks.outputs.paths import WHOLE, EditionPaths
from packrat_tasks.plugin import Animation, BakedAtlas, Mesh, Page, Sprite


def as_public(
    atlas: model.PackedAtlas, paths: EditionPaths, *, per_page: bool = False
) -> BakedAtlas:
    sprites = tuple(map(_sprite, atlas.sprites))

    def linked(page: model.Page, image: str) -> str:
        return link(paths.descriptor("", page.number if per_page else WHOLE), image)

    pages = tuple(
        Page(
            name=paths.stem(page.number),
            index=index,
            image=linked(page, page.image),
            width=page.width,
            height=page.height,
            sprites=tuple(sprite for sprite in sprites if sprite.page == index),
            maps={name: linked(page, image) for name, image in page.maps},
        )
        for index, page in enumerate(atlas.pages)
    )
    animations = tuple(
        Animation(name=a.name, frames=_steps(a, sprites), repeat=a.repeat) for a in atlas.animations
    )
    return BakedAtlas(
        name=paths.stem(),
        scale=atlas.scale,
        pages=pages,
        sprites=sprites,
        animations=animations,
        premultiplied=atlas.premultiplied,
    )


def _steps(animation: Played, sprites: tuple[Sprite, ...]) -> tuple[Sprite, ...]:
    steps = tuple(sprites[position] for position in animation.frames)
    timed = zip(steps, animation.durations, strict=False)
    return tuple(replace(sprite, duration=duration) for sprite, duration in timed) or steps


def as_output(text: str) -> str:
    """Text with LF, since CRLF on disk is read as LF and would never seem current.

    Raises UnicodeEncodeError for half a surrogate pair.
    """
    return re.sub(r"\r+\n", "\n", text.encode().decode())


def _sprite(sprite: model.Sprite) -> Sprite:
    frame, mesh = sprite.frame, placed_mesh(sprite)
    return Sprite(
        name=frame.full_name,
        base_name=frame.name,
        index=None if frame.number == STILL else frame.number,
        page=sprite.page,
        x=sprite.x,
        y=sprite.y,
        width=frame.box.width,
        height=frame.box.height,
        rotated=sprite.turned,
        trimmed=frame.trimmed,
        offset_x=frame.box.x,
        offset_y=frame.box.y,
        source_width=frame.width,
        source_height=frame.height,
        duration=frame.duration,
        pivot=frame.pivot,
        nine_slice=borders(frame) if frame.centre else None,
        mesh=Mesh(**mesh._asdict()) if mesh else None,
    )
