"""The report as JSON. Its keys are public, so they are spelt out here: add, but never change."""

import json

from packrat_tasks.cli.report.figures import (
    AtlasFigures,
    Duplicate,
    EditionFigures,
    Findings,
    Rectangle,
)
from packrat_tasks.preview.events import Json, problem_fields

VERSION = 1


def as_json(findings: Findings) -> str:
    """All ASCII, so that no console's encoding can spoil it."""
    document = {
        "version": VERSION,
        "atlases": [_atlas(atlas) for atlas in findings.atlases],
        "duplicates": [_duplicate(duplicate) for duplicate in findings.duplicates],
        "errors": [problem_fields(error) for error in findings.errors],
    }
    return json.dumps(document, indent=2)


def _atlas(atlas: AtlasFigures) -> Json:
    return {
        "name": atlas.name,
        "frames": atlas.frames,
        "budget": atlas.budget,
        "editions": [
            {
                "scale": edition.scale,
                "image": edition.image,
                "pages": edition.costs["pages"],
                "occupancy": round(edition.occupancy, 4),
                "bytes": edition.costs["bytes"],
                "memory": edition.costs["memory"],
                "over": edition.over,
            }
            | _overdraw(edition)
            for edition in atlas.editions
        ],
        "costliest": [_frame(rectangle) | _size(rectangle) for rectangle in atlas.costliest],
    }


def _overdraw(edition: EditionFigures) -> Json:
    saved = edition.overdraw_saved
    return {} if saved is None else {"overdraw_saved": round(saved, 4)}


def _duplicate(duplicate: Duplicate) -> Json:
    copies = [{"atlas": copy.atlas} | _frame(copy) for copy in duplicate.copies]
    return _size(duplicate.copies[0]) | {"waste": duplicate.waste, "copies": copies}


def _frame(rectangle: Rectangle) -> Json:
    return {"frame": rectangle.name, "source": rectangle.source, "scale": rectangle.scale}


def _size(rectangle: Rectangle) -> Json:
    return {"width": rectangle.width, "height": rectangle.height}
