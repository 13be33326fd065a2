"""For engines that leave a sprite at its last pivot when they come to a frame that has none."""

from collections.abc import Sequence

from packrat_tasks.model.atlas import PackedAtlas, Sprite


def with_usual_pivots(atlas: PackedAtlas, usual: tuple[float, float]) -> PackedAtlas:
    """Give the engine's own pivot to the frames that share a sheet with one that has a pivot."""
    cels: set[int] = set()
    for sheet in atlas.sheets:
        frames = [atlas.sprites[position].frame for position in sheet.frames]
        if any(frame.pivot for frame in frames):
            cels.update(frame.cel for frame in frames if not frame.pivot)
    if not cels:
        return atlas

    def filled(sprites: Sequence[Sprite]) -> tuple[Sprite, ...]:
        return tuple(
            s._replace(frame=s.frame._replace(pivot=usual)) if s.frame.cel in cels else s
            for s in sprites
        )

    pages = tuple(page._replace(sprites=filled(page.sprites)) for page in atlas.pages)
    return atlas._replace(pages=pages, sprites=filled(atlas.sprites))
