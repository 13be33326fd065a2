"""Property lists for cocos2d: sprite frames in format 3 for each page, and one of animations.

They are written as text, which is faster than plistlib. Each frame has one line, for clear diffs.
"""

from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import (
    STRAIGHT_ALPHA,
    TOP_DOWN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
    link,
)
from packrat_tasks.exporters.formats import xml_text
from packrat_tasks.exporters.formats.xml_text import escaped
from packrat_tasks.exporters.measures import decimal, frames_of
from packrat_tasks.exporters.meshes import flat, mesh_lists
from packrat_tasks.exporters.pivots import with_usual_pivots
from packrat_tasks.exporters.refusals import animation_names, frame_names, repeated_animations
from packrat_tasks.model.art import Animation, FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    xml_text.check_page_names(atlas)
    atlas = with_usual_pivots(atlas, (0.5, 0.5))
    for page in atlas.pages:
        path = paths.descriptor(choice.suffix, page.number)
        metadata = _metadata(escaped(link(path, page.image)), page, atlas.premultiplied)
        yield path, _plist(frames=map(_frame, page.sprites), metadata=metadata)

    # cocos2d-x requires `spritesheets`. It stays empty, as cocos2d-JS resolves it differently.
    properties = ["<key>format</key><integer>2</integer>", "<key>spritesheets</key><array/>"]
    animations = (_animation(atlas, animation) for animation in atlas.animations)
    path = paths.descriptor(choice.options["animations_suffix"])
    yield path, _plist(animations=animations, properties=properties)


def _plist(**sections: Iterable[str]) -> str:
    lines = [f'{xml_text.DECLARATION}<plist version="1.0">', "<dict>"]
    for key, entries in sections.items():
        lines += [f"  <key>{key}</key>", "  <dict>", *(f"    {e}" for e in entries), "  </dict>"]
    return "\n".join([*lines, "</dict>", "</plist>", ""])


def _metadata(image: str, page: Page, premultiplied: bool) -> list[str]:
    return [
        "<key>format</key><integer>3</integer>",
        "<key>pixelFormat</key><string>RGBA8888</string>",
        f"<key>premultiplyAlpha</key>{_flag(premultiplied)}",
        f"<key>realTextureFileName</key><string>{image}</string>",
        f"<key>size</key><string>{{{page.width},{page.height}}}</string>",
        f"<key>textureFileName</key><string>{image}</string>",
    ]


def _frame(sprite: Sprite) -> str:
    """Sizes are upright. The offset is from centre to centre; it and the anchor have y up."""
    frame, box = sprite.frame, sprite.frame.box
    left, top, right, bottom = box.margins(frame.width, frame.height)
    offset = _point((left - right) / 2, (bottom - top) / 2)
    size = f"{{{box.width},{box.height}}}"
    anchor = ""
    if frame.pivot:
        anchor = f"<key>anchor</key><string>{_point(frame.pivot[0], 1 - frame.pivot[1])}</string>"
    # Cocos2d-x cannot slice a sprite that has a mesh.
    lists = [] if frame.centre else sorted(mesh_lists(sprite).items())
    mesh = "".join(f"<key>{key}</key><string>{flat(rows, ' ')}</string>" for key, rows in lists)
    return (
        f"<key>{escaped(frame.full_name)}</key><dict><key>aliases</key><array/>{anchor}"
        f"<key>spriteOffset</key><string>{offset}</string>"
        f"<key>spriteSize</key><string>{size}</string>"
        f"<key>spriteSourceSize</key><string>{{{frame.width},{frame.height}}}</string>"
        f"<key>textureRect</key><string>{{{{{sprite.x},{sprite.y}}},{size}}}</string>"
        f"<key>textureRotated</key>{_flag(sprite.turned)}{mesh}</dict>"
    )


def _animation(atlas: PackedAtlas, animation: Animation) -> str:
    """Delays are in milliseconds. An endless animation has one loop, for `RepeatForever`."""
    steps = "".join(
        f"\n      <dict><key>spriteframe</key><string>{escaped(frame.full_name)}</string>"
        f"<key>delayUnits</key><integer>{frame.duration}</integer></dict>"
        for frame in frames_of(atlas, animation)
    )
    return (
        f"<key>{escaped(animation.name)}</key><dict><key>delayPerUnit</key><real>0.001</real>"
        f"<key>loops</key><integer>{animation.repeat or 1}</integer>"
        f"<key>frames</key><array>{steps}\n    </array></dict>"
    )


def _point(x: float, y: float) -> str:
    return f"{{{decimal(x)},{decimal(y)}}}"


def _flag(value: bool) -> str:
    return "<true/>" if value else "<false/>"


def _unwritable_names(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    return xml_text.unwritable_names([*frame_names(frame_set), *animation_names(frame_set)])


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    """Cocos2d-x takes a DDS file for straight, and draws only square mipmaps of a power of two."""
    sides = {"power_of_two": (True,), "square": (True,)} if settings.mipmaps else {}
    return GpuNeeds(("bc3.dds",), {**TOP_DOWN, "alpha": STRAIGHT_ALPHA, **sides})


EXPORTER = Exporter(
    ".plist",
    export,
    options={"animations_suffix": Option(".anims.plist")},
    errors=(_unwritable_names, repeated_animations),
    premultiplies=True,
    gpu=_gpu,
)
