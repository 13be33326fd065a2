"""Finding the rules whose `tags` or `frames` name something that their art lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.globs import has_wildcard, matcher
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import FrameChoice, Job
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.rules.matching import own_rules
from packrat_tasks.sources.rules.narrowing import frames_in_file, timeline_of
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


def unreached_frames(
    job: Job, by_name: SpriteSettingsByName, infos: Mapping[Source, SourceInfo]
) -> Iterator[Problem]:
    """A shared rule with a wildcard may be meant for another atlas's art, so it is let pass."""
    matched: dict[int, list[SourceInfo]] = defaultdict(list)
    names = {source.path: info.names for source, info in infos.items() if info.names}
    for source, info in infos.items():
        for number in by_name.matching(source, info):
            matched[number].append(info._replace(names=names.get(source.path)))
    own = {rule.where for rule in own_rules(job.recipe)}
    for number in sorted(matched):
        rule = job.recipe.settings.sprite[number]
        is_meant = rule.where in own or rule.only_in or not any(map(has_wildcard, rule.match))
        if rule.choice and is_meant and (lack := _lack(rule.choice, matched[number])):
            cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` is for {lack[0]}"
            fix = lack[1] if rule.where in own else f"{lack[1]}, or name its atlases in `only_in`"
            yield Problem(job.workspace.config, f"{cause}, which its art does not have", fix)


def _lack(choice: FrameChoice, infos: list[SourceInfo]) -> tuple[str, str] | None:
    """What none of these sources has, and a fix. What `exclude_tags` drops is no mistake."""
    timelines = [timeline_of(info.markup, len(info.frames)) for info in infos]
    tags = f"the tag {' or '.join(map(repr, choice.tags))}"
    if not any(frames_in_file(FrameChoice(choice.tags), each) for each in timelines):
        names = (name for info in infos if info.names for name in info.names.tags)
        return None if any(map(matcher(choice.tags).match, names)) else (tags, "Correct `tags`")
    if not choice.tags and infos[1:] and all(each.length == 1 for each in timelines):
        fix = "Drop `frames`, which counts within one file, and put that still's name in `match`"
        return "some frames of an animated file or grid", fix
    for number in choice.frames:
        if not any(frames_in_file(choice._replace(frames=(number,)), each) for each in timelines):
            frame = f"frame {number} of {tags}" if choice.tags else f"frame {number}"
            return frame, "Correct `frames`, which counts from 0"
    return None
