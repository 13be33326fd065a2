"""The report for people. The terminal and the HTML page show the same tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from rich.cells import cell_len

from packrat_tasks.base.text import size_text
from packrat_tasks.cli.report.figures import (
    MOST_COSTLY,
    AtlasFigures,
    Duplicate,
    EditionFigures,
    Findings,
    Rectangle,
)

_MOST_DUPLICATES = 10
_MOST_COPIES = 4
_COSTS = ("pages", "bytes", "memory")
_NUMERIC = {"Frames", "Pages", "Bytes", "Memory", "Full", "Overdraw", "Size", "Waste"}


class Row(NamedTuple):
    cells: list[str]
    values: Sequence[float | None] = ()  # by which the page sorts; None where the text will do
    atlas: str | None = None  # with `frame`, what the HTML page shows when the row is clicked
    frame: str | None = None
    alarming: bool = False
    continues: bool = False  # whether it stays below the row before it when the table is sorted


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[Row]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        return [column in _NUMERIC for column in self.columns]


def tables_of(findings: Findings, *, all_duplicates: bool = False) -> list[Table]:
    rectangles = (rectangle for atlas in findings.atlases for rectangle in atlas.costliest)
    tables = [costs(findings.atlases), costliest(rectangles)]
    if findings.atlases[1:] or findings.duplicates:
        tables.append(_duplicates(findings.duplicates, all_duplicates))
    return [table for table in tables if table.rows or table.note]


def as_lines(tables: Sequence[Table]) -> Iterator[str]:
    for table in tables:
        yield from [table.title] if table is tables[0] else ["", table.title]
        grid = [table.columns, *(row.cells for row in table.rows)] if table.rows else []
        widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
        for cells in grid:
            yield f"  {'  '.join(map(_padded, cells, widths, table.numeric))}".rstrip()
        if table.note:
            yield f"  {table.note}"


def costs(atlases: Sequence[AtlasFigures]) -> Table:
    columns = ["Atlas", "Scale", "Image", "Frames", "Full", "Pages", "Bytes", "Memory"]
    columns += ["Overdraw", "Budget"]
    if not atlases:
        return Table("Atlases", columns, [], "None to report.")
    rows = [_edition(atlas, edition) for atlas in atlases for edition in atlas.editions]
    # A project with no mesh or no budget has nothing for that column.
    used = [any(cells) for cells in zip(*(row.cells for row in rows), strict=True)]
    columns = list(compress(columns, used))
    rows = [
        row._replace(cells=list(compress(row.cells, used)), values=list(compress(row.values, used)))
        for row in rows
    ]
    return Table("Atlases", columns, rows, _total(atlases) if atlases[1:] else "")


def costliest(rectangles: Iterable[Rectangle]) -> Table:
    top = sorted(rectangles, key=lambda rectangle: -rectangle.memory)[:MOST_COSTLY]
    rows = [_rectangle(rectangle, rectangle.memory) for rectangle in top]
    return Table("Costliest sprites", ["Memory", "Size", "Atlas", "Frame", "Source"], rows)


def _padded(cell: str, width: int, to_the_right: bool) -> str:
    """Pad by terminal columns, since a character may take two or none."""
    gap = " " * (width - cell_len(cell))
    return gap + cell if to_the_right else cell + gap


def _edition(atlas: AtlasFigures, edition: EditionFigures) -> Row:
    def against_budget(key: str) -> str:
        limit = f" of {_amount(key, edition.budget[key])}" if key in edition.budget else ""
        return _amount(key, edition.costs[key]) + limit

    excess = [
        f"{key} by {_amount(key, edition.costs[key] - edition.budget[key])}" for key in edition.over
    ]
    verdict = f"OVER: {', '.join(excess)}" if excess else "within" if edition.budget else ""
    cells = [atlas.name, f"{edition.scale:g}x", edition.image, f"{atlas.frames:,}"]
    cells += [f"{edition.occupancy:.0%}", *map(against_budget, _COSTS)]
    saved = edition.overdraw_saved
    cells += ["" if saved is None else f"{saved:.0%} less", verdict]
    spent = max((edition.costs[key] / most for key, most in edition.budget.items()), default=0)
    values = [None, edition.scale, None, atlas.frames, edition.occupancy]
    values += [*(edition.costs[key] for key in _COSTS), saved or 0, spent]
    return Row(cells, values, atlas.name, alarming=bool(excess))


def _total(atlases: Sequence[AtlasFigures]) -> str:
    """Adds up first editions only, since a player downloads one edition of each atlas."""
    pages, size, memory = (
        _amount(key, sum(atlas.editions[0].costs[key] for atlas in atlases)) for key in _COSTS
    )
    which = ", at each one's first scale and image type" * any(a.editions[1:] for a in atlases)
    pages += " page" if pages == "1" else " pages"
    return f"In all{which}: {pages}, {size} to download, {memory} in memory."


def _duplicates(duplicates: Sequence[Duplicate], list_all: bool) -> Table:
    listed = duplicates if list_all else duplicates[:_MOST_DUPLICATES]
    rows = []
    for duplicate in listed:
        first, *others = copies = duplicate.copies if list_all else duplicate.copies[:_MOST_COPIES]
        rows.append(_rectangle(first, duplicate.waste))
        for copy in others:
            row, size = _rectangle(copy, 0), "" if _size(copy) == _size(first) else _size(copy)
            rows.append(row._replace(cells=["", size, *row.cells[2:]], continues=True))
        if more := len(duplicate.copies) - len(copies):
            rows.append(Row(["", "", f"and {more:,} more", "", ""]))
    waste = size_text(sum(duplicate.waste for duplicate in duplicates))
    note = f"The extra copies take {waste} of memory." if duplicates else "None."
    if len(listed) < len(duplicates):
        note = f"These are the worst of {len(duplicates):,}; --html and --json list all. {note}"
    return Table("Duplicated art", ["Waste", "Size", "Atlas", "Frame", "Source"], rows, note)


def _rectangle(rectangle: Rectangle, memory: int) -> Row:
    return Row(
        [size_text(memory), _size(rectangle), rectangle.atlas, rectangle.name, rectangle.source],
        [memory, rectangle.width * rectangle.height, None, None, None],
        rectangle.atlas,
        rectangle.name,
    )


def _size(rectangle: Rectangle) -> str:
    return f"{rectangle.width}x{rectangle.height}{rectangle.scale_label}"


def _amount(key: str, amount: int) -> str:
    return f"{amount:,}" if key == "pages" else size_text(amount)
