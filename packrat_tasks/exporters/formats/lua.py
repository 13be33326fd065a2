"""A Lua 5.1 module of plain data, one for all pages. It is made for LÖVE, but calls nothing."""

from collections.abc import Iterator, Sequence

from packrat_tasks.exporters.base import (
    IN_DDS,
    IN_KTX,
    NOTICE,
    TOP_DOWN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
    link,
)
from packrat_tasks.exporters.measures import borders, decimal, frames_of, pivot_in_pixels
from packrat_tasks.exporters.meshes import flat, mesh_lists
from packrat_tasks.exporters.refusals import repeated_animations
from packrat_tasks.exporters.slices import FrameSlice, chosen_slices
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

_MODULE = """\
-- {notice}
local pages = {{
{pages}}}
local frames, animations = {{}}, {{}}

-- Entries come in batches, because one function can hold only so many constants.
local batch
{batches}
return {{
  pages = pages, frames = frames, animations = animations,
  premultiplied = {premultiplied}, scale = {scale:g},
}}
"""
_BATCH = 4000  # An entry has up to seven constants, and LuaJIT allows a function 65,536.

# An escape of three digits cannot swallow a digit that follows it.
_ESCAPES = {code: f"\\{code:03}" for code in (*range(32), *b'"\\\x7f')}


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    path = paths.descriptor(choice.suffix)
    pages = "".join(_page(path, page) for page in atlas.pages)
    entries = [*map(_frame, atlas.sprites), *(_animation(atlas, a) for a in atlas.animations)]
    if slices := chosen_slices(atlas, choice):
        entries += (entry for s in atlas.sprites for entry in _slices(s, slices[s.frame.cel]))
    text = _MODULE.format(
        notice=NOTICE,
        pages=pages,
        batches=_batched(entries),
        premultiplied="true" if atlas.premultiplied else "false",
        scale=atlas.scale,
    )
    yield path, text


def _page(path: OutputPath, page: Page) -> str:
    image = lua_string(link(path, page.image))
    fields = f"image = {image}, width = {page.width}, height = {page.height}"
    if page.maps:
        maps = (f"[{lua_string(name)}] = {lua_string(link(path, to))}" for name, to in page.maps)
        fields += f", maps = {{{', '.join(maps)}}}"
    return f"  {{{fields}}},\n"


def _batched(entries: Sequence[str]) -> str:
    batches = ("".join(entries[n : n + _BATCH]) for n in range(0, len(entries), _BATCH))
    return "".join(f"function batch()\n{batch}end\nbatch()\n" for batch in batches)


def _frame(sprite: Sprite) -> str:
    frame = sprite.frame
    x, y, width, height = sprite.covered
    fields = (
        f"page = {sprite.page + 1}, x = {x}, y = {y}, width = {width}, height = {height}, "
        f"rotated = {'true' if sprite.turned else 'false'}, "
        f"left = {frame.box.x}, top = {frame.box.y}, "
        f"original_width = {frame.width}, original_height = {frame.height}"
    )
    if frame.pivot:
        fields += ", pivot_x = {}, pivot_y = {}".format(*map(decimal, pivot_in_pixels(frame)))
    if frame.centre:
        sides = "left = {}, top = {}, right = {}, bottom = {}".format(*borders(frame))
        fields += f", nine_slice = {{{sides}}}"
    for key, rows in mesh_lists(sprite).items():
        # The lists are flat, as each table is a constant. Lua counts the corners from 1.
        fields += f", {key} = {{{flat(rows, ', ', 1 if key == 'triangles' else 0)}}}"
    return f"  frames[{lua_string(frame.full_name)}] = {{{fields}}}\n"


def _slices(sprite: Sprite, slices: list[FrameSlice]) -> Iterator[str]:
    """Each is an entry of its own, as a frame may have more than a batch has room for."""
    table = f"  frames[{lua_string(sprite.frame.full_name)}].slices"
    yield f"{table} = {{}}\n"
    for number, item in enumerate(slices, 1):
        fields = "x = {}, y = {}, width = {}, height = {}".format(*item.bounds)
        if item.pivot:
            fields += ", pivot_x = {}, pivot_y = {}".format(*item.pivot)
        if item.data:
            fields += f", data = {lua_string(item.data)}"
        yield f"{table}[{number}] = {{name = {lua_string(item.name)}, {fields}}}\n"


def _animation(atlas: PackedAtlas, animation: Animation) -> str:
    frames = frames_of(atlas, animation)
    names = ", ".join(lua_string(frame.full_name) for frame in frames)
    durations = [frame.duration for frame in frames]
    return (
        f"  animations[{lua_string(animation.name)}] = {{frames = {{{names}}}, "
        f"durations = {{{', '.join(map(str, durations))}}}, "
        f"duration = {sum(durations)}, loops = {animation.repeat}}}\n"
    )


def lua_string(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


EXPORTER = Exporter(
    ".lua",
    export,
    options={"slices": Option(False)},
    errors=(repeated_animations,),
    gpu=lambda *_: GpuNeeds(IN_KTX + IN_DDS, TOP_DOWN),
)
