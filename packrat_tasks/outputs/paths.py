"""The paths of an atlas's pages and descriptors: building them, and reading them back.

Paths count from the output folder, and are made of these parts:

    atlas  variant  page or part  hash           image type  suffix
    ui     @2x      _2            .1a2b3c4d5e6f  .webp                a page
    ui     @2x      _2            .1a2b3c4d5e6f  .webp       .json    its descriptor
    ui     @2x      /hero         .1a2b3c4d5e6f  .webp       .json    that of one sheet or frame

Most atlases need few of them: `ui.png` and `ui.json`. The first three make the *stem*, for which
`page_name` and `descriptor_name` can give other patterns.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packrat_tasks.model.atlas import Output
from packrat_tasks.model.settings import Recipe
from packrat_tasks.pages.encode import ENCODERS

_HASH_DIGITS = 12
_HASH = rf"\.[0-9a-f]{{{_HASH_DIGITS}}}"
_USUAL_PATTERN = "{atlas}{variant}_{n1}"  # except that a lone page has no number
PLACEHOLDER = r"\{(atlas|match|variant|n1?)\}"
PAGE_PLACEHOLDER = r"\{n1?\}"

WHOLE = 0
"""In place of a page's number, for a file that describes the whole atlas."""


def keeps_usual_names(pattern: str | None) -> bool:
    """A pattern that ends in a slash gives only the folder."""
    return pattern is None or pattern.endswith("/")


class Stems(NamedTuple):
    """The stems that one pattern gives a variant."""

    whole: str
    before: str  # a page's number
    after: str
    first: int | None  # what the first page is called, or None if pages have no numbers
    is_usual: bool

    @staticmethod
    def of(pattern: str | None, atlas: str, match: str, variant: str) -> "Stems":
        def filled(text: str) -> str:
            values = {"atlas": atlas, "match": match, "variant": variant}
            text = re.sub(PLACEHOLDER, lambda found: values.get(found[1], "\0"), text)
            return "/".join(filter(None, text.split("/")))  # A variant's name may be empty.

        is_usual = keeps_usual_names(pattern)
        text = (pattern or "") + _USUAL_PATTERN * is_usual
        before, number, after = filled(text).partition("\0")
        first = int("{n1}" in text) if number else None
        whole = filled(re.sub(f"[-_./ ]?{PAGE_PLACEHOLDER}", "", text))
        return Stems(whole, before, after, first, is_usual)

    def stem(self, page: int | None) -> str:
        if page == WHOLE or self.first is None or (page is None and self.is_usual):
            return self.whole
        return f"{self.before}{(page or 1) - 1 + self.first}{self.after}"

    def page_of(self, stem: str) -> int | None:
        """The number of the page that has this stem, if it is a numbered one."""
        digits = stem[len(self.before) : len(stem) - len(self.after)]
        if self.first is None or not re.fullmatch("[0-9]{1,9}", digits):
            return None
        page = int(digits) + 1 - self.first
        return page if page > 0 and self.stem(page) == stem else None


class OutputPath(NamedTuple):
    """A file's path before its content is known. A hash goes between its two halves."""

    start: str
    ending: str
    is_hashed: bool
    page_link: str | None = None  # what a descriptor writes before a page's file name
    page_endings: tuple[str, ...] = (".png",)  # of the pages and maps that it may name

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
    variant: str
    pages: Stems
    descriptors: Stems
    page_link: str | None
    normal_suffix: str
    image: str = ""
    image_mark: str = ""  # `.webp` in `ui.webp.json`
    is_hashed: bool = False

    def stem(self, page: int | None = WHOLE) -> str:
        """That of a descriptor."""
        return self.descriptors.stem(page)

    def page(self, page: int | None) -> OutputPath:
        return OutputPath(self.pages.stem(page), ENCODERS[self.image].extension, self.is_hashed)

    def map_page(self, name: str, page: int | None) -> OutputPath:
        """Maps are exact, so all the image types of a variant share their PNG files."""
        suffix = self.normal_suffix if name == "normal" else f".{name}"
        return OutputPath(self.pages.stem(page), f"{suffix}.png", self.is_hashed)

    def descriptor(self, suffix: str, page: int | None = WHOLE) -> OutputPath:
        path = OutputPath(self.stem(page), self.image_mark + suffix, self.is_hashed, self.page_link)
        own = (ENCODERS[self.image].extension,) if self.image else ()
        return path._replace(page_endings=(*path.page_endings, *own))

    def part(self, name: str, suffix: str) -> OutputPath:
        """The descriptor of one sheet or frame, in a folder that is named for the atlas."""
        return self.descriptor(suffix)._replace(start=f"{self.stem()}/{name}")


class Role(NamedTuple):
    """What a file is to its atlas."""

    edition: EditionPaths
    suffix: str | None  # of a descriptor or a map; None for a page
    page: int | None = None
    part: str | None = None


class FileKind(NamedTuple):
    """The files of an edition that differ only in their page or part."""

    role: Role
    stems: Stems
    ending: str
    has_parts: bool = False


class OutputPaths:
    """All the paths of an atlas, given the suffixes of its formats.

    Those in `with_parts` are among `suffixes` too. Those in `common` are written once, whatever
    the variants and image types.
    """

    def __init__(
        self, recipe: Recipe, suffixes: list[str], with_parts: list[str], common: list[str]
    ) -> None:
        self._suffixes, self._with_parts, self._common = suffixes, with_parts, common
        self.common, self._maps = _stems(recipe, ""), [each.name for each in recipe.settings.maps]
        self.editions: list[EditionPaths] = []
        for variant in recipe.variants:
            images, is_hashed = variant.settings.image, variant.settings.hashed_names
            paths = _stems(recipe, variant.name) if variant.name else self.common
            for image in images:
                mark = ENCODERS[image].extension if images[1:] else ""
                self.editions.append(
                    paths._replace(image=image, image_mark=mark, is_hashed=is_hashed)
                )

    def edition(self, variant: str, image: str) -> EditionPaths:
        return next(e for e in self.editions if (e.variant, e.image) == (variant, image))

    def role_of(self, path: str) -> Role | None:
        """None if the atlas could not write this path."""
        for role, stems, ending, has_parts in self.kinds():
            if not path.endswith(ending):
                continue
            stem = path.removesuffix(ending)
            stem = re.sub(rf"{_HASH}\Z", "", stem) if role.edition.is_hashed else stem
            if page := stems.page_of(stem):
                return role._replace(page=page)
            if stem in (stems.stem(None), stems.whole if role.suffix else None):
                return role
            if has_parts and stem.startswith(f"{stems.whole}/"):
                return role._replace(part=stem.removeprefix(f"{stems.whole}/"))
        return None

    def kinds(self) -> Iterator[FileKind]:
        """Longer suffixes come first."""
        for edition in self.editions:
            for suffix in sorted(self._suffixes, key=len, reverse=True):
                ending, has_parts = edition.image_mark + suffix, suffix in self._with_parts
                yield FileKind(Role(edition, suffix), edition.descriptors, ending, has_parts)
            yield FileKind(Role(edition, None), edition.pages, edition.page(None).ending)
            for name in self._maps:
                ending = edition.map_page(name, None).ending
                yield FileKind(Role(edition, ending), edition.pages, ending)
        for suffix in self._common:
            yield FileKind(Role(self.common, suffix), self.common.descriptors, suffix)


def _stems(recipe: Recipe, variant: str) -> EditionPaths:
    settings, names = recipe.settings, (recipe.name, recipe.match_name or recipe.name, variant)
    pages = descriptors = Stems.of(settings.page_name, *names)
    if settings.descriptor_name != settings.page_name:
        descriptors = Stems.of(settings.descriptor_name, *names)
    return EditionPaths(
        recipe.name, variant, pages, descriptors, settings.page_link, settings.normal_suffix
    )


# For files whose settings are not known, such as those of an earlier bake.

_EXTENSIONS = "|".join(re.escape(encoder.extension) for encoder in ENCODERS.values())
BEFORE_SUFFIX = f"(?:{_HASH})?(?:{_EXTENSIONS})?"  # a pattern for a hash and an image type


def plain_path(file: Output) -> str:
    """A file's path without the hash of its content."""
    return "".join(file.path.rsplit(f".{file.digest[:_HASH_DIGITS]}", 1))


def without_hash(path: str) -> str:
    return re.sub(rf"{_HASH}(?=\.[^/]+\Z)", "", path)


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
