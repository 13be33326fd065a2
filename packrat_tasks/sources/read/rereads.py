"""The sources that are read twice, as their options depend on what the first read finds."""

from collections.abc import Mapping

from packrat_tasks.model.art import Source
from packrat_tasks.model.geometry import union
from packrat_tasks.model.settings import Variant
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.frames.renaming import renamed
from packrat_tasks.sources.frames.sequences import all_sequences
from packrat_tasks.sources.read.options import options_of_part
from packrat_tasks.sources.read.request import Request
from packrat_tasks.sources.read.trimming import evened, is_blank
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettingsByName,
    file_of,
)


def rereads_for_shared_boxes(
    variant: Variant,
    by_name: SpriteSettingsByName,
    requests: Mapping[Source, Request],
    infos: Mapping[Source, SourceInfo],
) -> dict[Source, Request]:
    """With `trim = "shared"`, a numbered sequence shares one box, as one file's frames do."""
    sharing = {source for source, r in requests.items() if r.options.trim == "shared"}
    settings, rereads = variant.settings, {}
    before = {renamed(s, settings.rename): s for s in infos} if sharing else {}
    named = {source: infos[before[source]] for source in before}
    numbering = {source: by_name.of(old, infos[old]).numbered for source, old in before.items()}
    for *_, sequence in all_sequences(named, numbering, variant.atlas, settings.keep_extension):
        members = {before[member.source]: named[member.source] for member in sequence}
        boxes = [info.frames[0].box for info in members.values() if not is_blank(info.frames[0])]
        size, *other_sizes = {(info.width, info.height) for info in members.values()}
        if boxes and not other_sizes:
            box = union(boxes)
            for source in sharing.intersection(members):
                box = evened(box, size, requests[source].options)
            for source, info in members.items():
                if source in sharing and info.frames[0].box != box:
                    rereads[source] = requests[source].with_options(trim=box)
    return rereads


def rereads_for_own_rules(
    variant: Variant,
    by_name: SpriteSettingsByName,
    requests: Mapping[Source, Request],
    infos: Mapping[Source, SourceInfo],
) -> dict[Source, Request]:
    """Rules can match a split part or a nine-patch by a name that only reading reveals."""
    rereads = {}
    for source, info in infos.items():
        if info.layer or info.patch:
            file = requests[file_of(source, info) if info.layer else source]
            request = file._replace(
                options=options_of_part(variant, by_name.of(source, info), file.options, info.layer)
            )
            if request != file:
                rereads[source] = request
    return rereads
