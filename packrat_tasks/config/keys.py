"""Every key of a config and the kind of its value. Defaults are in `model`."""

from typing import get_args

from packrat_tasks.config.values import (
    FLAG,
    Bytes,
    Choice,
    Distinct,
    Either,
    Kind,
    Name,
    Number,
    Path,
    Row,
    Several,
    Size,
    Table,
    Whole,
)
from packrat_tasks.model.limits import MAX_IMAGE_SIDE, MAX_PAGE_SIDE
from packrat_tasks.model.settings import (
    Alpha,
    Effort,
    FrameNames,
    ImageType,
    Numbered,
    Packer,
    ScaleFilter,
)
from packrat_tasks.pages.encode import ENCODERS

_GAP = Whole(0, 1024)
_SCALE = Number(0.01, 100)
_FOLDER = Path("a path in quotes")
_PATHS = Several(Path("a path or glob in quotes"))
_GLOBS = Several(Name("a name or glob in quotes"))

TOP: dict[str, Kind] = {
    "output": _FOLDER,
    "cache": _FOLDER,
    "cache_size": Bytes(100_000),
    "remote": Path("a folder or a URL in quotes"),
}

ART: dict[str, Kind] = {"sources": _PATHS, "each": _PATHS}
"""Keys that only an atlas can have."""

FINDING: dict[str, Kind] = {
    "exclude": _PATHS,
    "after": Several(Name("a doit task's name in quotes")),
    "allow_empty": FLAG,
}

_FOR_ATLAS_OR_RULE: dict[str, Kind] = {
    "trim": Choice((True, False, "shared")),
    "extrude": Either(Choice(("auto",)), _GAP),
    "rotate": FLAG,
    "layers": _GLOBS,
    "exclude_layers": _GLOBS,
    "exclude_tags": _GLOBS,
    "split_layers": Either(FLAG, _GLOBS),
}

SETTINGS: dict[str, Kind] = {
    "max_size": Size(Whole(1, MAX_PAGE_SIDE)),
    "padding": _GAP,
    "border": _GAP,
    "alpha_threshold": Whole(0, 254),
    "alias": FLAG,
    "power_of_two": FLAG,
    "square": FLAG,
    "multiple_of": Whole(1, MAX_PAGE_SIDE),
    "alpha": Choice(get_args(Alpha)),
    "effort": Choice(get_args(Effort)),
    "packer": Choice(get_args(Packer)),
    "keep_together": FLAG,
    "numbered": Choice(get_args(Numbered)),
    "keep_extension": FLAG,
    "number_pages": FLAG,
    "stable": FLAG,
    "frame_names": Choice(get_args(FrameNames)),
    "scales": Distinct(_SCALE, "{:g}".format),
    "source_scale": _SCALE,
    "scale_filter": Choice(get_args(ScaleFilter)),
    "image": Distinct(Choice(get_args(ImageType)), lambda image: ENCODERS[image].extension),
    "quality": Whole(1, 100),
    "dither": FLAG,
    "hashed_names": FLAG,
    "budget": Table(bytes=Bytes(1), pages=Whole(1, 1_000_000), memory=Bytes(1)),
    **_FOR_ATLAS_OR_RULE,
}

RULE: dict[str, Kind] = {
    "match": Several(Path("a name or glob in quotes")),
    "pivot": Row("x, y", Number(-4, 4), "fractions of the sprite's size"),
    "nine_slice": Row("left, top, right, bottom", Whole(0, MAX_IMAGE_SIDE), "pixels"),
    "grid": Size(Whole(1, MAX_IMAGE_SIDE)),
    "duration": Whole(1, 65_535),
    **_FOR_ATLAS_OR_RULE,
}
"""The keys of a `sprite` table."""
