"""What TexturePacker last wrote for a project. It tells what the project file leaves open."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.base.errors import CauseError, PackratError
from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import joined
from packrat_tasks.descriptors import parse_descriptor
from packrat_tasks.descriptors.records import ParsedFrame, frames_of
from packrat_tasks.migrate.texture_packer.file_names import FileNames
from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.model.limits import MAX_DESCRIPTOR_BYTES


class OldAtlas(NamedTuple):
    descriptors: Sequence[str]
    pages: Sequence[str]
    frames: dict[str, ParsedFrame]  # by name, as the first variant has them
    lists_animations: bool
    links_pages: bool  # whether a descriptor leads to the others
    page_links: Sequence[str]  # how the descriptors name their pages


def read_old_atlas(root: str, names: FileNames, chosen: DataFormat) -> OldAtlas:
    """A descriptor that cannot be read tells nothing here. The comparison reports it."""
    descriptors = names.existing(root, names.descriptor + names.suffix)
    frames: dict[str, ParsedFrame] = {}
    lists_animations, links_pages, links = False, False, list[str]()
    for path in descriptors:
        with suppress(OSError, PackratError):
            data = read_file(joined(root, path), MAX_DESCRIPTOR_BYTES)
            lists_animations |= b'"animations":' in data
            atlas = parse_descriptor(Path(path), data, chosen.name)
            frames = {frame.name: frame for frame in frames_of(atlas.pages)} | frames
            links += (str(image.value) for page in atlas.pages for image in page.images)
            links_pages |= bool(atlas.links)
            if atlas.links and names.is_one_of_several:
                raise CauseError(
                    f"{path} links to the other sheets, which would become separate atlases",
                    "Set Multipack to Auto in TexturePacker, publish, and import again",
                )
    pages = [path for pattern in names.page_patterns for path in names.existing(root, pattern)]
    return OldAtlas(descriptors, pages, frames, lists_animations, links_pages, links)
