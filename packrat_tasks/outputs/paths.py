"""The paths of an atlas's pages and descriptors: building them, and reading them back.

Paths count from the output folder, and are made of these parts:

    atlas  variant  page or part  hash           image type  suffix
    ui     @2x      _2            .1a2b3c4d5e6f  .webp                a page
    ui     @2x      _2            .1a2b3c4d5e6f  .webp       .json    its descriptor
    ui     @2x      /hero         .1a2b3c4d5e6f  .webp       .json    that of one sheet or frame

Most atlases need few of them: `ui.png` and `ui.json`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.base.names import folded
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.settings import Recipe
from packrat_tasks.pages.encode import ENCODERS

_HASH_DIGITS = 12
_HASH = rf"\.[0-9a-f]{{{_HASH_DIGITS}}}"
_PAGE_NUMBER = r"_([1-9][0-9]*)"


class OutputPath(NamedTuple):
    """A file's path before its content is known. A hash goes between its two halves."""

    start: str
    ending: str
    is_hashed: bool

    @property
    def plain(self) -> str:
        return self.start + self.ending

    def final(self, digest: str) -> str:
        return (
            f"{self.start}.{digest[:_HASH_DIGITS]}{self.ending}" if self.is_hashed else self.plain
        )


class EditionPaths(NamedTuple):
    """The paths of one variant in one image type. A `page` is a page's number, if it has one."""

    atlas: str
    variant: str = ""
    image: str = ""
    image_mark: str = ""  # `.webp` in `ui.webp.json`
    is_hashed: bool = False

    def stem(self, page: int | None = None) -> str:
        return self.atlas + self.variant + ("" if page is None else f"_{page}")

    def page(self, page: int | None) -> OutputPath:
        return OutputPath(self.stem(page), ENCODERS[self.image].extension, self.is_hashed)

    def descriptor(self, suffix: str, page: int | None = None) -> OutputPath:
        return OutputPath(self.stem(page), self.image_mark + suffix, self.is_hashed)

    def part(self, name: str, suffix: str) -> OutputPath:
        """The descriptor of one sheet or frame, in a folder that is named for the atlas."""
        return OutputPath(f"{self.stem()}/{name}", self.image_mark + suffix, self.is_hashed)


class Role(NamedTuple):
    """What a file is to its atlas."""

    edition: EditionPaths
    suffix: str | None  # of a descriptor; None for a page
    page: int | None = None
    part: str | None = None


class OutputPaths:
    """All the paths of an atlas, given the suffixes of its formats.

    Those in `with_parts` are among `suffixes` too. Those in `common` are written once, whatever
    the variants and image types.
    """

    def __init__(
        self, recipe: Recipe, suffixes: list[str], with_parts: list[str], common: list[str]
    ) -> None:
        self._suffixes, self._with_parts, self._common = suffixes, with_parts, common
        self.common = EditionPaths(recipe.name)
        self.editions: list[EditionPaths] = []
        for variant in recipe.variants:
            images, is_hashed = variant.settings.image, variant.settings.hashed_names
            for image in images:
                mark = ENCODERS[image].extension if images[1:] else ""
                self.editions.append(
                    EditionPaths(recipe.name, variant.name, image, mark, is_hashed)
                )

    def edition(self, variant: str, image: str) -> EditionPaths:
        return next(e for e in self.editions if (e.variant, e.image) == (variant, image))

    def role_of(self, path: str) -> Role | None:
        """None if the atlas could not write this path."""
        for role, usual in self._usual():
            if path.startswith(usual.start) and path.endswith(usual.ending):
                hashed = f"(?:{_HASH})?" * usual.is_hashed
                between = path[len(usual.start) : -len(usual.ending)]
                found = re.fullmatch(rf"(?s)(?:{_PAGE_NUMBER}|/(.+?))?{hashed}", between)
                if found and (not found[2] or role.suffix in self._with_parts):
                    return role._replace(page=int(found[1]) if found[1] else None, part=found[2])
        return None

    def _usual(self) -> Iterator[tuple[Role, OutputPath]]:
        """Each kind of file, without a page's number or a part. Longer suffixes come first."""
        for edition in self.editions:
            for suffix in sorted(self._suffixes, key=len, reverse=True):
                yield Role(edition, suffix), edition.descriptor(suffix)
            yield Role(edition, None), edition.page(None)
        for suffix in self._common:
            yield Role(self.common, suffix), self.common.descriptor(suffix)

    def _part_endings(self, edition: EditionPaths) -> tuple[str, ...]:
        editions = (e for e in self.editions if e.variant == edition.variant)
        return tuple(folded(e.image_mark + s) for e in editions for s in self._with_parts)


def clashes(atlases: Sequence[OutputPaths], manifest: str) -> Iterator[tuple[str, str, bool]]:
    """The names of each two atlases that could write one file, on a disk that ignores case.

    With them comes whether the second lies in the folder of the first one's parts.
    """
    by_stem = {folded(e.stem()): (paths, e) for paths in atlases for e in paths.editions}
    files = [
        (folded(file), paths.common.atlas)
        for paths in atlases
        for file in (paths.common.atlas + manifest, *(path.plain for _, path in paths._usual()))
    ]
    owners: dict[str, str] = {}
    for file, atlas in files:
        if (first := owners.setdefault(file, atlas)) != atlas:
            yield first, atlas, False
    for file, atlas in files:
        for number in re.finditer(_PAGE_NUMBER, file):
            stem = file[: number.start()]
            other = owners.get(stem + file[number.end() :], atlas)
            if other != atlas and stem in by_stem and by_stem[stem][1].atlas == other:
                yield other, atlas, False
        folder = file
        while folder := folder.rpartition("/")[0]:
            if folder in by_stem and file.endswith(OutputPaths._part_endings(*by_stem[folder])):
                yield by_stem[folder][1].atlas, atlas, True


# For files whose settings are not known, such as those of an earlier bake.

_EXTENSIONS = "|".join(re.escape(encoder.extension) for encoder in ENCODERS.values())
BEFORE_SUFFIX = f"(?:{_HASH})?(?:{_EXTENSIONS})?"  # a pattern for a hash and an image type


def plain_path(file: Output) -> str:
    """A file's path without the hash of its content."""
    return "".join(file.path.rsplit(f".{file.digest[:_HASH_DIGITS]}", 1))


def has_own_hash(file: Output) -> bool:
    return "." + file.digest[:_HASH_DIGITS] in file.path


def is_hashed(path: str, digest: str = "") -> bool:
    """Whether a path has a hash in it: this one, if one is given."""
    wanted = rf"\.{digest[:_HASH_DIGITS]}" if digest else _HASH
    return bool(re.search(rf"{wanted}\.[^/]+\Z", path))


def any_output(atlas: str) -> re.Pattern[str]:
    """Matches the paths that an atlas may have beside its manifest, under any settings."""
    stem = rf"{re.escape(atlas)}(?:@[0-9.]+x)?(?:_(?P<page>[0-9]+))?"
    return re.compile(rf"(?P<stem>{stem})(?:{_HASH})?(?P<ending>\.[^/]+)")
