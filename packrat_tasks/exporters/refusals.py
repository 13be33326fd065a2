"""Names that a format cannot hold or cannot tell apart, traced to the files that give them."""

import re
from collections.abc import Callable, Iterable, Iterator

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice

Named = tuple[str, str]  # a name, and the path of the file that gives it

_RENAME = "Rename the file, tag or layer"


def frame_names(frame_set: FrameSet) -> Iterator[Named]:
    return ((frame.full_name, frame.source) for frame in frame_set.frames)


def animation_names(frame_set: FrameSet) -> Iterator[Named]:
    return ((a.name, frame_set.frames[a.frames[0]].source) for a in frame_set.animations)


def unwritable(
    names: Iterable[Named], is_bad: Callable[[str], object], holder: str
) -> Iterator[Problem]:
    """The first bad name of each file. `holder` is what cannot hold it."""
    firsts: dict[str, str] = {}
    for name, source in names:
        if is_bad(name):
            firsts.setdefault(source, name)
    for source, name in firsts.items():
        yield Problem(source, f"the name {name[:60]!r} cannot stand in {holder}", _RENAME)


def clashes(
    names: Iterable[Named], what: str, key: Callable[[str], str] = str
) -> Iterator[Problem]:
    """The first pair of names with one key, for each pair of files. `what` is their common fate."""
    givers: dict[str, str] = {}
    told: set[tuple[str, str]] = set()
    for name, source in names:
        if (rival := givers.get(shared := key(name))) is None:
            givers[shared] = source
        elif (rival, source) not in told:
            told.add((rival, source))
            both = "two of its names give" if rival == source else f"it and {rival} both give"
            is_run = rival != source and re.search(r"[0-9]", source + rival)
            fix = _RENAME + ', or set numbered = "off" if they are no run' * bool(is_run)
            yield Problem(source, f"{both} {what} `{shared}`", fix)


def repeated_animations(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    return clashes(animation_names(frame_set), "the animation")


def own_durations(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    """For a format in which a frame lasts equally long in every animation."""
    for animation in (each for each in frame_set.animations if each.durations):
        cause = f"the animation `{animation.name}` has its own `duration`, "
        cause += f"but the {choice.name} format holds only one for each frame"
        source = frame_set.frames[animation.frames[0]].source
        yield Problem(source, cause, "Set `duration` in a `sprite` rule instead")


def check_atlas_name(atlas: PackedAtlas, forbidden: re.Pattern[str], holder: str) -> None:
    """Fail if a descriptor cannot spell the names of the atlas's other files."""
    cause = f"its name cannot stand in {holder}"
    bad = (page for page in atlas.pages[:1] if forbidden.search(page.image.rpartition("/")[2]))
    fail_on(Problem(page.image, cause, "Rename the atlas") for page in bad)
