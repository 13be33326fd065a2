"""Finding layer, tag and slice names in the settings that are probably misspelt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.globs import matcher
from packrat_tasks.model.art import Source
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName, file_of

_KINDS = {"exclude_tags": "tag", "tags": "tag", "split_slices": "slice"}


def misspelt_names(
    by_name: SpriteSettingsByName, infos: Mapping[Source, SourceInfo]
) -> Iterator[Problem]:
    """A problem for each glob that matches nothing in a file, but nearly matches a name there.

    A glob that matches in another file is spelt correctly. Then the name in the art is reported
    only if it is almost certainly a typing error.
    """
    found: set[tuple[str, str]] = set()
    missed: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)  # names, each with a file
    matches = cache(lambda globs, name: bool(matcher(globs).match(name)))
    for source, info in infos.items():
        if not info.names:
            continue
        settings = by_name.of_file(file_of(source, info).name if info.layer else source.name)
        wanted = {key: getattr(settings, key) for key in Selection._fields}
        if by_name.has_choices:
            choices = filter(None, (rule.choice for rule in by_name.rules_of(source, info)))
            wanted["tags"] = tuple(glob for choice in choices for glob in choice.tags)
        for key, globs in wanted.items():
            names = getattr(info.names, _KINDS.get(key, "layer") + "s")
            for glob in () if isinstance(globs, bool) else globs:
                if any(matches((glob,), name) for name in names):
                    found.add((key, glob))
                    continue
                for name in names:
                    if not matches(globs, name):
                        missed[key, glob].setdefault(name, source.path)

    for (key, glob), files in missed.items():
        from packrat_tasks.sources.rules.spelling import resembles

        reported: set[str] = set()
        for name, path in files.items():
            if path not in reported and resembles(glob, name, strict=(key, glob) in found):
                reported.add(path)
                yield _problem(path, key, glob, name)


def _problem(path: str, key: str, glob: str, name: str) -> Problem:
    kind = _KINDS.get(key, "layer")
    at = next((at for at, char in enumerate(glob) if char.isalnum()), 0)
    exact = f"{glob[:at]}[{glob[at : at + 1]}]{glob[at + 1 :]}"
    return Problem(
        path,
        f"`{key}` has {glob!r}, which matches no {kind} here, but is close to {name!r}",
        f"Write {name!r} or rename the {kind}. If they differ on purpose, write {exact!r}",
    )
