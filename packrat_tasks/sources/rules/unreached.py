"""Finding the rules whose `tags` or `frames` give a pivot or a nine-slice to no frame."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.globs import has_wildcard, matcher
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import FrameChoice, Job
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.rules.matching import own_rules
from packrat_tasks.sources.rules.narrowing import chosen_frames, matching_tags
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
        is_checked = is_meant and rule.values.keys() & {"pivot", "nine_slice"}
        if rule.choice and is_checked and (lack := _lack(rule.choice, matched[number])):
            cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` is for {lack[0]}"
            fix = lack[1] if rule.where in own else f"{lack[1]}, or name its atlases in `only_in`"
            yield Problem(job.workspace.config, f"{cause}, which its art does not have", fix)


def _lack(choice: FrameChoice, infos: list[SourceInfo]) -> tuple[str, str] | None:
    """What none of these sources has, and a fix. A tag that `exclude_tags` drops is no mistake."""
    tags = f"the tag {' or '.join(map(repr, choice.tags))}"
    if choice.tags and not any(matching_tags(choice.tags, info.markup) for info in infos):
        names = (name for info in infos if info.names for name in info.names.tags)
        is_excluded = any(map(matcher(choice.tags).match, names))
        return None if is_excluded else (tags, "Correct `tags`")
    for number in choice.frames:
        one = choice._replace(frames=(number,))
        if not any(chosen_frames(one, info.markup, len(info.frames)) for info in infos):
            frame = f"frame {number} of {tags}" if choice.tags else f"frame {number}"
            return frame, "Correct `frames`, which counts from 0"
    return None
