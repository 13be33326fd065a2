"""TexturePacker's projects, as tables of Packrat's config."""

import os
import re
from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import CauseError, Problem, fail_on
from packrat_tasks.base.names import folded, relative
from packrat_tasks.migrate.records import Imported, ImportedAtlas
from packrat_tasks.migrate.texture_packer import images, pages, pixels, rules, unused
from packrat_tasks.migrate.texture_packer.file_names import set_file_names, set_link
from packrat_tasks.migrate.texture_packer.formats import data_format, set_format
from packrat_tasks.migrate.texture_packer.normal_maps import set_normal_maps
from packrat_tasks.migrate.texture_packer.old_atlas import read_old_atlas
from packrat_tasks.migrate.texture_packer.project_file import read_project_file
from packrat_tasks.migrate.texture_packer.sheets import Sheet, sheets_of
from packrat_tasks.migrate.texture_packer.sprites import set_sources
from packrat_tasks.migrate.texture_packer.translation import Translation
from packrat_tasks.migrate.texture_packer.variants import set_variants


def read_projects(
    files: Iterable[str | os.PathLike[str]], root: str | os.PathLike[str]
) -> Imported:
    """An atlas for each project, or for each of its sheets. Raises PackratError."""
    root = os.path.abspath(root)
    atlases: list[ImportedAtlas] = []
    problems: list[Problem] = []
    for origin in dict.fromkeys(relative(os.path.join(root, file), root) for file in files):
        try:
            whole = Translation(root, origin, read_project_file(os.path.join(root, origin)))
            for sheet in sheets_of(whole):
                work = whole.copy()
                try:
                    atlases.append(_translate(work, sheet, {folded(a.name) for a in atlases}))
                finally:
                    problems += work.problems
        except CauseError as error:
            problems.append(error.problem(origin))
    fail_on([*problems, *_shared_outputs(atlases)])
    return Imported(atlases)


def _translate(work: Translation, sheet: Sheet, taken: set[str]) -> ImportedAtlas:
    chosen = data_format(work)
    ending = images.set_image(work)
    variants = set_variants(work)
    names = set_file_names(work, chosen, sheet, variants, ending)
    old = read_old_atlas(work.root, names, chosen)
    sprites = set_sources(work, chosen, sheet, old)
    sprites, old = set_normal_maps(work, sprites, names, old)
    set_format(
        work, chosen, names.suffix, had_animations=old.lists_animations, had_links=old.links_pages
    )
    set_link(work, names, old.page_links)
    pages.set_layout(work, chosen)
    pixels.set_pixels(work, chosen, old)
    images.set_depth(work, sprites, old)
    rules.set_rules(work, chosen, sprites, old)
    unused.note_the_rest(work)
    name = _atlas_name(names.title, taken)
    return ImportedAtlas(
        name, work.table(), work.origin, work.findings(), old.descriptors, old.pages
    )


def _atlas_name(title: str, taken: set[str]) -> str:
    """The files' names do not depend on it, so it may be made fit for a doit task."""
    name = plain = re.sub(r"[^\w@.-]+", "-", title).strip("-_.") or "sprites"
    number = 1
    while folded(name) in taken:
        number += 1
        name = f"{plain}-{number}"
    return name


def _shared_outputs(atlases: Iterable[ImportedAtlas]) -> Iterator[Problem]:
    firsts: dict[str, ImportedAtlas] = {}
    for atlas in atlases:
        page = atlas.table["page_name"]  # There may be no old files.
        is_plain = "variants" not in atlas.table and "image" not in atlas.table
        for path in [*atlas.old_descriptors, *atlas.old_pages, *[f"{page}.png"] * is_plain]:
            if (first := firsts.setdefault(path, atlas)) is not atlas:
                cause = f"it and {first.origin} both write {path}"
                yield Problem(atlas.origin, cause, "Import only the one that the game uses")
                break
