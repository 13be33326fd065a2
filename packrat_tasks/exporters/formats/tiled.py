"""A Tiled tileset in JSON. A tile's id is its frame's position in the atlas."""

from collections.abc import Iterator

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.exporters.base import (
    NOTICE,
    STRAIGHT_ALPHA,
    Descriptors,
    Exporter,
    link,
    no_gpu_pages,
)
from packrat_tasks.exporters.formats.json_text import block, encode, fields
from packrat_tasks.exporters.measures import frames_of
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, TileGrid
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    if (grid := atlas.grid) is None:  # There is no art.
        return
    path, (page,) = paths.descriptor(choice.suffix), atlas.pages
    columns, rows = _count(page.width, grid.width, grid), _count(page.height, grid.height, grid)
    fail_on([*_shifted_ids(atlas, grid, columns), *_shared_starts(atlas, grid)])
    head = fields(
        type="tileset",
        version="1.8",
        name=atlas.name,
        image=link(path, page.image),
        imagewidth=page.width,
        imageheight=page.height,
        tilewidth=grid.width,
        tileheight=grid.height,
        margin=grid.margin,
        spacing=grid.spacing,
        columns=columns,
        tilecount=columns * rows,
        properties=[{"name": "packrat", "type": "string", "value": NOTICE}],
    )
    played = {animation.frames[0]: animation for animation in grid.animations}
    tiles = (_tile(atlas, number, played.get(number)) for number in range(len(atlas.sprites)))
    yield path, block("{", [*head, block('"tiles": [', tiles, "]", 1)], "}\n")


def _count(side: int, cell: int, grid: TileGrid) -> int:
    """The tiles that Tiled finds along a side of the image, whatever the file says."""
    return (side - grid.margin + grid.spacing) // (cell + grid.spacing)


def _tile(atlas: PackedAtlas, number: int, animation: Animation | None) -> str:
    name = {"name": "name", "type": "string", "value": atlas.sprites[number].frame.full_name}
    record: dict[str, object] = {"id": number, "properties": [name]}
    if animation:
        record["animation"] = [
            {"tileid": n, "duration": frame.duration}
            for n, frame in zip(animation.frames, frames_of(atlas, animation), strict=True)
        ]
    return encode(record)


def _shifted_ids(atlas: PackedAtlas, grid: TileGrid, columns: int) -> Iterator[Problem]:
    if columns != grid.columns < len(atlas.sprites):
        yield Problem(
            atlas.pages[0].image,
            f"has room for {columns} columns of tiles but holds {grid.columns}, "
            "so Tiled would number them wrongly",
            f"Set columns = {columns}, or drop what widens the page: "
            "`min_size`, `power_of_two`, `square`, `multiple_of` or `border`",
        )


def _shared_starts(atlas: PackedAtlas, grid: TileGrid) -> Iterator[Problem]:
    firsts: dict[int, Animation] = {}
    for animation in grid.animations:
        first = firsts.setdefault(animation.frames[0], animation)
        if first.frames != animation.frames:
            yield Problem(
                atlas.sprites[animation.frames[0]].frame.source,
                f"`{first.name}` and `{animation.name}` start on one tile, "
                "which can have only one animation in Tiled",
                'Set frame_names = "tag", which gives each its own tiles',
            )


EXPORTER = Exporter(
    ".tsj",
    export,
    limits={"packer": ("grid",), "alpha": STRAIGHT_ALPHA},
    gpu=no_gpu_pages,
)
