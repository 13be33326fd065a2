"""The place step for `packer = "grid"`, which gives every named frame a cell of its own."""

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.layout.cells import aligned, extruded, filling_cell
from packrat_tasks.layout.grid import free_columns
from packrat_tasks.layout.packing import pack
from packrat_tasks.layout.page_size import room
from packrat_tasks.layout.records import Box, Layout
from packrat_tasks.model.art import Animation, FrameSet
from packrat_tasks.model.atlas import TileGrid
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.sources.read.page_fit import layout_rules


def lay_out_tiles(job: Job, variant: Variant, frames: FrameSet) -> tuple[Layout, TileGrid]:
    """A place for each frame, of which there is at least one."""
    settings, rules = variant.settings, layout_rules(variant.settings)
    width, height = max(f.width for f in frames.frames), max(f.height for f in frames.frames)
    extrude, align = frames.frames[0].extrude, settings.align
    size = extruded(width, height, extrude, align)
    across, down, _ = filling_cell(size, False, rules.padding, align, room(rules))
    boxes = [Box(across, down, False, n) for n in range(len(frames.frames))]
    columns = (
        settings.columns or _sheet_columns(frames) or free_columns(boxes, rules, settings.min_size)
    )
    layout = pack(boxes, (), rules._replace(columns=columns))
    page = layout.pages[0]
    if any(side > most + 2 * rules.border for side, most in zip(page, room(rules), strict=True)):
        cause = (
            f"`atlas.{variant.atlas}`{variant.at_scale} has {len(boxes)} cells of {width}x{height} "
            f"in {columns} columns, which need a page of {page[0]}x{page[1]}, "
            f"but a grid must fit one page of at most {rules.max_width}x{rules.max_height}"
        )
        fix = "Raise `max_size`, change `columns`, or split the atlas"
        raise PackratError([Problem(job.workspace.config, cause, fix)])
    margin, spacing = (
        rules.border + aligned(extrude, align),
        aligned(size[0] + rules.padding, align) - width,
    )
    if (width - height) % align and any(choice.name == "tiled" for choice in settings.formats):
        cause = (
            f"`atlas.{variant.atlas}`{variant.at_scale} aligns cells of {width}x{height} "
            f"to {align}, so its rows and columns have different gaps, which Tiled cannot describe"
        )
        fix = f"Set `align = 1`, or make the tiles' sides multiples of {align}"
        raise PackratError([Problem(job.workspace.config, cause, fix)])
    return layout, TileGrid(width, height, columns, margin, spacing, _played(frames))


def _sheet_columns(frames: FrameSet) -> int:
    """Those of the one sheet that all the frames were cut from, or 0 if there is none."""
    first = frames.frames[0]
    return first.columns if all(frame.source == first.source for frame in frames.frames) else 0


def _played(frames: FrameSet) -> tuple[Animation, ...]:
    """The cells of a sheet are separate tiles, unless a rule gives them a `duration`."""

    def is_played(animation: Animation) -> bool:
        first = frames.frames[animation.frames[0]]
        is_whole_sheet = first.columns and animation.name == first.name
        return not is_whole_sheet or first.is_timed_by_rule

    return tuple(a for a in frames.animations if len(a.frames) > 1 and is_played(a))
