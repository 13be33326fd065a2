"""Where a project's pages and data files go, as Packrat's patterns."""

import os
import posixpath
import re
from collections.abc import Sequence
from itertools import count, takewhile
from typing import NamedTuple

from packrat_tasks.base.errors import CauseError
from packrat_tasks.base.names import is_below, joined
from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.migrate.texture_packer.sheets import Sheet, data_file
from packrat_tasks.migrate.texture_packer.translation import Translation, is_foreign
from packrat_tasks.migrate.texture_packer.variants import Variant

_NUMBER = r"\{n1?\}"
_IMAGE_ENDING = r"(?i)\.(png|jpe?g|webp|pvr(\.ccz|\.gz)?)$"


class FileNames(NamedTuple):
    """Patterns from the root, without their endings."""

    page: str
    ending: str
    descriptor: str
    suffix: str
    variants: Sequence[str]
    is_one_of_several: bool  # whether it is a sheet of a multipack by hand
    named_pages: Sequence[str] = ()  # patterns of old pages that had a sheet's name for a number

    @property
    def title(self) -> str:
        return re.sub(r"[-_ .]?\{\w+\}", "", posixpath.basename(self.descriptor))

    @property
    def page_patterns(self) -> list[str]:
        return [page + self.ending for page in dict.fromkeys([self.page, *self.named_pages])]

    def existing(self, root: str, pattern: str) -> list[str]:
        """The files that a pattern with its ending stands for, by variant and then by page."""
        found: list[str] = []
        for variant in self.variants:
            pages = count() if re.search(_NUMBER, pattern) else [0]
            paths = (_filled(pattern, variant, page) for page in pages)
            found += takewhile(lambda path: os.path.isfile(joined(root, path)), paths)
        return list(dict.fromkeys(found))


def set_file_names(
    work: Translation, chosen: DataFormat, sheet: Sheet, variants: Sequence[Variant], ending: str
) -> FileNames:
    own = [variant.name for variant in variants]
    descriptor, suffix = posixpath.splitext(pattern_of(work, data_file(work), sheet.name, own))
    if not re.fullmatch(r"\.[^{}]+", suffix):
        fix = "Give it one, such as .json, in TexturePacker and in your game"
        raise CauseError(f"the data file {descriptor}{suffix} has no plain extension", fix)
    page = descriptor
    if written := work.get("textureFileName", ""):
        page = re.sub(_IMAGE_ENDING, "", whole := pattern_of(work, written, sheet.name, own))
        if whole != page and whole[len(page) :] != ending:
            fix = f"Name it with {ending} in TexturePacker and in your game"
            work.refuse(f"Packrat would write {page}{ending} in place of {whole}", fix)
    names = FileNames(page, ending, descriptor, suffix, own, sheet.name is not None)
    if sheet.merged:
        numbered = page if re.search(_NUMBER, page) else page + "-{n}"
        named = [numbered.replace("{n1}", "{n}").replace("{n}", each) for each in sheet.merged]
        names = names._replace(page=numbered if named[1:] else named[0], named_pages=named)
    names = _with_numbers(work, chosen, sheet, names)
    for pattern in (names.descriptor + suffix, *names.page_patterns):
        _check(work, pattern, own)
    work.carry("textureFileName", page_name=names.page)
    work.carry_if_empty("dataFileNames")
    work.carry("dataFileName dataFileNames.name", descriptor_name=names.descriptor)
    written_too = {file.get("name", "") for file in work.tables("dataFileNames").values()}
    if others := sorted(written_too - {"", data_file(work)}):
        detail = f"as `descriptor_name`, but Packrat does not write {', '.join(others)}"
        work.approximate("dataFileNames.name", detail)
    if not sheet.is_multipack and re.search(_NUMBER, names.page):
        work.settings["budget"] = {"pages": 1}
    return names


def pattern_of(work: Translation, written: str, sheet: str | None, variants: Sequence[str]) -> str:
    if sheet is not None:
        if not re.search(_NUMBER, written):
            written = "-{n}".join(posixpath.splitext(written))
        written = re.sub(_NUMBER, lambda _: sheet, written)
    if variants[1:] and (main := work.get("mainExtension", "").removesuffix(".")):
        written = written if "{v}" in written else "{v}".join(written.rsplit(main, 1))
    path = work.path(written.replace("{v}", "{variant}" if variants[1:] else variants[0]))
    folder, name = posixpath.split(path)
    return path if is_foreign(path) else posixpath.join(work.found(folder), name)


def _with_numbers(
    work: Translation, chosen: DataFormat, sheet: Sheet, names: FileNames
) -> FileNames:
    """TexturePacker may add a number that the project leaves out. Its old files show if it did."""
    page, descriptor = names.page, names.descriptor
    if sheet.is_multipack and not re.search(_NUMBER, page):
        is_plain = names.existing(work.root, page + names.ending)
        is_numbered = names.existing(work.root, f"{page}-{{n}}{names.ending}")
        if is_numbered or re.search(_NUMBER, descriptor) or (chosen.has_one_file and not is_plain):
            page += "-{n}"
        else:
            detail = "the files have no number, so put {n} in their names to allow a second page"
            work.approximate("multiPack multiPackMode", detail)
    is_numbered_already = re.search(_NUMBER, descriptor)
    if not chosen.has_one_file and not is_numbered_already:
        if sheet.is_multipack and re.search(_NUMBER, page):
            descriptor += "-{n}"
    elif chosen.has_one_file and is_numbered_already:
        first = _filled(descriptor, "{variant}", 0)
        old = names.existing(work.root, descriptor + names.suffix)
        if len(old) > len(names.existing(work.root, first + names.suffix)):
            work.refuse(
                f"it has a data file for each page, but Packrat's `{chosen.name}` has one for all",
                "Take {n} out of the data file's name, and load that one file in your game",
            )
        descriptor = first if old or not sheet.is_multipack else descriptor
    return names._replace(page=page, descriptor=descriptor)


def _check(work: Translation, pattern: str, variants: Sequence[str]) -> None:
    fix = "Correct the name in TexturePacker"
    if re.search("[{}]", re.sub(rf"{_NUMBER}|\{{variant\}}", "", pattern)):
        raise CauseError(f"{pattern} has a placeholder other than {{v}}, {{n}} and {{n1}}", fix)
    paths = [_filled(pattern, variant, 0) for variant in variants]
    if len(set(paths)) < len(paths):
        raise CauseError(f"two variants would both write {paths[-1]}", f"{fix}, with {{v}} in it")
    root = os.path.realpath(work.root)
    for path in paths:
        if is_foreign(pattern) or not is_below(os.path.realpath(joined(root, path)), root):
            raise CauseError(
                f"it writes {path}, which is outside this folder",
                "Run the import in a folder that holds both the project and its outputs, "
                "or correct the path in TexturePacker",
            )


def set_link(work: Translation, names: FileNames, old_links: Sequence[str]) -> None:
    """A data file names its page without a folder, wherever that lies, but for the sub-path."""
    written = work.get("textureSubPath", "").replace("\\", "/")
    is_unused = bool(written and old_links) and "/" not in "".join(old_links)
    written = "" if is_unused else written
    patterns, links, is_relative = (names.page, names.descriptor), set(), True
    for variant in names.variants:
        link = posixpath.join(written.replace("{v}", variant), "")
        page, data = (posixpath.dirname(_filled(p, variant, 0)) for p in patterns)
        path = posixpath.relpath(f"/{page}", f"/{data}")
        is_relative &= link == ("" if path == "." else f"{path}/")
        links.add(link)
    if len(links) > 1 and not is_relative:
        fix = "Take {v} out of it, and give your game's loader the folder"
        work.refuse("`textureSubPath` differs among the variants", fix)
    work.carry("textureSubPath", page_link=None if is_relative else min(links))
    if is_unused:
        work.approximate("textureSubPath", "it is left out, as the old atlas does not use it")


def _filled(pattern: str, variant: str, page: int) -> str:
    text = pattern.replace("{n}", str(page)).replace("{n1}", str(page + 1))
    return "/".join(filter(None, text.replace("{variant}", variant).split("/")))
