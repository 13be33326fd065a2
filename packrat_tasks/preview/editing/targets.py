"""How a rule names some sprites: by `match`, and within a source by `tags` and `frames`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import natural
from packrat_tasks.model.settings import FrameChoice, Rule, Settings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Tag, tag_paths
from packrat_tasks.preview.editing.sprites import Outcome, Sprite
from packrat_tasks.sources.rules.narrowing import frames_in_file, timeline_of
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


class Target(NamedTuple):
    """What one rule is for, and all the sprites that it reaches."""

    match: list[str]
    choice: FrameChoice | None
    sprites: list[Sprite]

    def contains(self, other: FrameChoice | None) -> bool:
        """Whether that reaches some of these frames, and no others of their sources."""
        if not self.choice or other == self.choice:
            return True
        if not other or any(map(has_wildcard, other.tags)):
            return False
        infos = {sprite.source: sprite.info for sprite in self.sprites}.values()
        return all(set() < _numbers(other, info) <= _numbers(self.choice, info) for info in infos)


def targets_of(outcome: Outcome, chosen: Sequence[Sprite], animation: str) -> list[Target]:
    """The narrowest rules for these sprites. `animation` is their name, if they are one."""
    numbers: dict[str, set[int]] = defaultdict(set)
    for sprite in chosen:
        numbers[sprite.source.name].add(sprite.number)
    infos = {sprite.source.name: sprite.info for sprite in chosen}
    matches: dict[FrameChoice | None, list[str]] = defaultdict(list)
    for name in sorted(numbers, key=natural):
        matches[_choice_for(numbers[name], infos[name], animation)].append(_glob_for(name))
    return [_target(outcome, match, choice) for choice, match in matches.items()]


def _target(outcome: Outcome, match: list[str], choice: FrameChoice | None) -> Target:
    by_name = SpriteSettingsByName(Settings(sprite=(Rule("", tuple(match), {}),)))
    matched = (s for s in outcome.sprites if by_name.matching(s.source, s.info))
    return Target(match, choice, [sprite for sprite in matched if sprite.is_among(choice)])


def _choice_for(numbers: set[int], info: SourceInfo, animation: str) -> FrameChoice | None:
    """The only tag that is baked is not the whole file, as another profile may bake more."""
    timeline, is_all = timeline_of(info.markup, len(info.frames)), len(numbers) == len(info.frames)
    if len(numbers) == timeline.length or (is_all and not animation):
        return None
    in_file = sorted(timeline.kept[number] for number in numbers)
    ways = _by_tags(in_file, timeline.tags, animation)
    exact = (choice for choice in ways if frames_in_file(choice, timeline) == set(in_file))
    return next(exact, None if is_all else FrameChoice((), tuple(in_file)))


def _by_tags(numbers: list[int], tags: Sequence[Tag], animation: str) -> Iterator[FrameChoice]:
    """These hold when frames are added to other tags. The smallest tag comes first."""
    named = zip(tags, tag_paths(tags), strict=True)
    for size, _, first, path in sorted(
        (tag.last + 1 - tag.first, not animation.endswith(f"/{path}"), tag.first, path)
        for tag, path in named
        if path and tag.first <= numbers[0] and numbers[-1] <= tag.last
    ):
        is_whole = animation and len(numbers) == size
        frames = () if is_whole else tuple(number - first for number in numbers)
        yield FrameChoice((_glob_for(path),), frames)


def _numbers(choice: FrameChoice, info: SourceInfo) -> set[int]:
    return frames_in_file(choice, timeline_of(info.markup, len(info.frames)))


def _glob_for(name: str) -> str:
    """A glob can hold neither a backslash nor a control character, so `?` stands for those."""
    unwritable = r"[\\\0-\x1f\ud800-\udfff]"
    if has_wildcard(name) or re.search(unwritable, name):
        # `[[]` is no set, so a `[` that would open one is written as a range of one character.
        special = r"[*?\]]|\[(?=[^\]/]*[*?])"
        name = re.sub(special, lambda c: "[[-Z]" if c[0] == "[" else f"[{c[0]}]", name)
    return re.sub(unwritable, "?", name)
