"""Which sources serve as maps, and so are no sprites."""

from collections.abc import Sequence

from packrat_tasks.base.names import composed
from packrat_tasks.model.art import Source, Sources
from packrat_tasks.model.maps import MapChoice
from packrat_tasks.model.settings import Settings
from packrat_tasks.sources.find.discovery import nine_patch_names, without_nine_patch_suffix

MapFiles = tuple[Source | None, ...]
"""For each of the atlas's maps, the file that holds a sprite's, if there is one."""


def split_off_maps(sources: Sources, settings: Settings) -> tuple[Sources, dict[Source, MapFiles]]:
    """The sprites, and the files of their maps. Names count without any extension or `.9`."""
    if not any(choice.pattern for choice in settings.maps):
        return sources, {}
    patches = nine_patch_names(sources.names, settings.sprite)

    def plain(name: str) -> str:
        name = without_nine_patch_suffix(name) if name in patches else name
        return name.rpartition(".")[0] if settings.keep_extension else name

    by_name: dict[str, list[Source]] = {}
    for source in sources:
        by_name.setdefault(plain(source.name), []).append(source)
    wanted = {name: _wanted(name, settings.maps) for name in by_name}
    named = {other for others in wanted.values() for other in others}
    # A source that only a map would name is a sprite. So are two with one name, which then clash.
    served = {other for name in by_name.keys() - named for other in wanted[name]}
    maps = {name: by_name[name][0] for name in served if len(by_name.get(name, ())) == 1}
    sprites = Sources.of(source for source in sources if plain(source.name) not in maps)
    return sprites, {s: tuple(map(maps.get, wanted[plain(s.name)])) for s in sprites}


def _wanted(name: str, choices: Sequence[MapChoice]) -> list[str]:
    """The name of each of a source's maps, or `""` for a layer or the source itself."""
    folder = name.rpartition("/")[0]

    def filled(pattern: str) -> str:
        pieces = (piece.replace("{folder}", folder) for piece in composed(pattern).split("{name}"))
        return "/".join(filter(None, name.join(pieces).split("/")))

    return [other * (other != name) for other in (filled(choice.pattern) for choice in choices)]
