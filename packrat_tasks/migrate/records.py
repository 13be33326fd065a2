"""What a reader makes of another tool's project. Paths count from the project's root, with `/`."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

Status = Literal["carried over", "approximated", "unsupported"]
Table = Mapping[str, Any]  # plain TOML values

_NOTHING: Table = MappingProxyType({})


class Finding(NamedTuple):
    """What became of one of the other tool's settings."""

    setting: str
    status: Status
    detail: str
    has_effect: bool = True  # or else it is off, or for something that the project does not use


class ImportedAtlas(NamedTuple):
    name: str
    table: Table  # the keys of `[atlas.NAME]`; `page_name` and `descriptor_name` start at the root
    origin: str  # the file or folder that it was read from
    findings: Sequence[Finding]
    old_descriptors: Sequence[str]
    old_pages: Sequence[str]


class Imported(NamedTuple):
    atlases: Sequence[ImportedAtlas]
    top: Table = _NOTHING  # top-level keys, such as `bundles`
    left: Sequence[str] = ()  # what is left to the other tool, a line for each
    files: Mapping[str, bytes] = (
        _NOTHING  # to write beside the config, where the project lacks them
    )
    steps: Sequence[str] = ()  # lines to print last, on what to change in the build's set-up
