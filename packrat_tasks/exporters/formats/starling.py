"""The XML of Starling and Sparrow, one file for each page."""

from collections.abc import Sequence
from string import digits

from packrat_tasks.exporters.base import STRAIGHT_ALPHA, Descriptors, Exporter, link, no_gpu_pages
from packrat_tasks.exporters.formats import xml_text
from packrat_tasks.exporters.formats.xml_text import escaped
from packrat_tasks.exporters.measures import decimal, pivot_in_pixels
from packrat_tasks.exporters.refusals import frame_names
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    xml_text.check_page_names(atlas)
    for page in atlas.pages:
        path = paths.descriptor(choice.suffix, page.number)
        opening = f'<TextureAtlas imagePath="{escaped(link(path, page.image))}">\n'
        prefixes = _shared_pivots(page.sprites)
        elements = "".join(_sub_texture(sprite, prefixes) for sprite in page.sprites)
        yield path, f"{xml_text.DECLARATION}{opening}{elements}</TextureAtlas>\n"


def _shared_pivots(sprites: Sequence[Sprite]) -> tuple[str, ...]:
    """The prefixes of names whose frames would inherit a pivot.

    Starling gives the pivot of `rat_1` to each `rat_...` on the page whose own pivot is 0, 0.
    """
    names = (sprite.frame.full_name for sprite in sprites if any(sprite.frame.pivot or ()))
    return tuple({name.rstrip(digits) or name[0] for name in names if name[-1] in digits})


def _sub_texture(sprite: Sprite, shared_pivots: tuple[str, ...]) -> str:
    """The rectangle is as it lies on the page. The frame around it, and the pivot, are upright."""
    frame = sprite.frame
    x, y, width, height = sprite.covered
    text = f'name="{escaped(frame.full_name)}" x="{x}" y="{y}" width="{width}" height="{height}"'
    if sprite.turned:
        text += ' rotated="true"'
    if frame.trimmed:
        text += f' frameX="{-frame.box.x}" frameY="{-frame.box.y}"'
        text += f' frameWidth="{frame.width}" frameHeight="{frame.height}"'
    if not any(frame.pivot or ()) and frame.full_name.startswith(shared_pivots):
        text += ' pivotX="0.0001" pivotY="0"'  # Not quite 0, so that it inherits no pivot.
    elif frame.pivot:
        text += ' pivotX="{}" pivotY="{}"'.format(*map(decimal, pivot_in_pixels(frame)))
    return f"  <SubTexture {text}/>\n"


EXPORTER = Exporter(
    ".xml",
    export,
    limits={"alpha": STRAIGHT_ALPHA},  # Flash premultiplies every PNG as it loads it.
    premultiplies=True,
    plays_by_index=True,
    errors=(lambda frame_set, choice: xml_text.unwritable_names(frame_names(frame_set)),),
    gpu=no_gpu_pages,
)
