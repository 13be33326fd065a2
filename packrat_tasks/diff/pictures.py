"""Whether two frames show the same, however each is trimmed."""

from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.raster import crop
from packrat_tasks.cache.keys import digest
from packrat_tasks.diff.atlas import AtlasVersion
from packrat_tasks.model.art import Frame


class Content(NamedTuple):
    """The part of a frame that is not empty."""

    corner: tuple[int, int]
    width: int
    digests: tuple[tuple[str, str], ...]  # of its colours, and of each map that is not flat


def pixels_differ(old: AtlasVersion, before: Frame, new: AtlasVersion, after: Frame) -> bool:
    """Art that only lies elsewhere on a canvas of another size has the same pixels."""
    if before.box == after.box and old.variant.settings.maps == new.variant.settings.maps:
        return before.picture != after.picture
    one, other = content_of(old, before), content_of(new, after)
    if (before.width, before.height) != (after.width, after.height):
        one = one._replace(corner=other.corner)
    return one != other


def content_of(atlas: AtlasVersion, frame: Frame) -> Content:
    colours = atlas.pixels(frame)
    edges = colours.getbbox(alpha_only=False) or (0, 0, 1, 1)
    digests = [("", digest(crop(colours, edges).tobytes()))]
    for layer, choice in enumerate(atlas.variant.settings.maps, 1):
        part = crop(atlas.pixels(frame, layer), edges)
        if (data := part.tobytes()) != Image.new("RGBA", part.size, choice.fill).tobytes():
            digests.append((choice.name, digest(data)))
    return Content(edges[:2], edges[2] - edges[0], tuple(sorted(digests)))
