"""Aseprite files to frames that equal Aseprite's own export, and the markup that goes with them.

`parse` turns bytes into a `document`, inflating nothing. `choose` applies the user's selection,
`describe` makes the markup, and `composite` draws frames on demand with `cels` and `blend`.
`read` joins these stages, and `blanks` explains why a part came out blank. Importing this
package loads none of them, as they need NumPy.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from packrat_tasks.model.tags import Selection

if TYPE_CHECKING:
    from packrat_tasks.sources.decode.parts import Part, TimedImage

FILE_MAGIC = b"\xe0\xa5"


def decode(data: bytes, selection: Selection) -> list["Part"]:
    """As `read_aseprite`, but refuses a part that is blank because its art was left out.

    That is known only once every part has been drawn, so the error follows the last frame.
    """
    parts = read_aseprite(data, selection)
    blank = {part.name for part in parts}

    def frames_of(part: "Part") -> Iterator["TimedImage"]:
        for image, duration in part.frames:
            if part.name in blank and image.getbbox():
                blank.remove(part.name)
            yield image, duration
        if blank and part is parts[-1]:
            from packrat_tasks.sources.decode.aseprite.blanks import refuse_lost_art

            refuse_lost_art(data, selection, blank)

    return [part._replace(frames=frames_of(part)) for part in parts]


def read_aseprite(data: bytes, selection: Selection) -> list["Part"]:
    """The selected parts of a file, bottom to top. Raises `BadArtError`."""
    from packrat_tasks.sources.decode.aseprite.read import read_parts

    return read_parts(data, selection)
