"""Every key of a config and the kind of its value. Defaults are in `model`."""

from typing import get_args

from packrat_tasks.config.kinds import (
    FLAG,
    Bytes,
    Choice,
    Either,
    Kind,
    Path,
    Several,
    Size,
    Text,
    Whole,
)
from packrat_tasks.limits import MAX_PAGE_SIDE
from packrat_tasks.model import Alpha, Effort, FrameNames, Numbered, Packer

_GAP = Whole(0, 1024)
_PATHS = Several(Path("a path or glob in quotes"))
GLOBS = Several(Text("a name or glob in quotes"))

CACHE_SIZE = Bytes(100_000)

TOP: dict[str, Kind] = {
    "output": Path(),
    "cache": Path(),
    "cache_size": CACHE_SIZE,
    "remote": Path("a folder or a URL in quotes"),
}

ART: dict[str, Kind] = {"sources": _PATHS, "each": _PATHS}
"""Keys that only an atlas can have."""

FINDING: dict[str, Kind] = {
    "exclude": _PATHS,
    "after": Several(Text("a doit task's name in quotes")),
    "allow_empty": FLAG,
}

SELECTION: dict[str, Kind] = {
    "layers": GLOBS,
    "exclude_layers": GLOBS,
    "exclude_tags": GLOBS,
    "split_layers": Either(FLAG, GLOBS),
}
"""Settings that a `sprite` rule can change too."""

SETTINGS: dict[str, Kind] = {
    "max_size": Size(Whole(1, MAX_PAGE_SIDE)),
    "padding": _GAP,
    "border": _GAP,
    "extrude": _GAP,
    "trim": Choice((True, False, "shared")),
    "alpha_threshold": Whole(0, 254),
    "rotate": FLAG,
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
    **SELECTION,
}
