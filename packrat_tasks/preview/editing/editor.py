"""Showing, saving and undoing an edit.

Each request starts from the config as it is on disk, not as it was last baked. A save names the
`version` that the page showed, and is refused if that is no longer the one.
"""

import json
import os
import re
import secrets
import threading
from typing import Any, NamedTuple

from packrat_tasks.base.errors import FileChangedError, PackratError, Problem, fail_on
from packrat_tasks.cache.keys import digest
from packrat_tasks.config.editing import ConfigFile
from packrat_tasks.config.settings import RULE
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.values import WrongValueError
from packrat_tasks.model.settings import Job
from packrat_tasks.preview.editing.rules import with_setting
from packrat_tasks.preview.editing.sprites import (
    Outcome,
    Sprite,
    check_that_it_bakes,
    outcome_of,
    problems_in_profile,
)
from packrat_tasks.preview.editing.targets import Target, targets_of
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.state import PreviewState

_MOST_CHANGES = 500
_DECIMALS = 9  # With fewer, pixel 15 of large art is exported as 14.9998, which engines floor.
_WORDS = {"pivot": "pivot", "nine_slice": "nine-slice"}


class ConflictError(PackratError):
    """Something has changed since the page saw it."""


class Request(NamedTuple):
    action: str  # show, save, undo or redo
    atlas: str
    kind: str  # frame or animation
    name: str
    scope: str = ""  # or `sources`, for all the frames of its sources
    version: str = ""  # to save over
    key: str = ""
    value: Any = None  # None clears it
    change: str = ""  # to undo or redo

    @staticmethod
    def parse(body: bytes) -> "Request":
        """Raises ValueError."""
        try:
            request = Request(**json.loads(body))
        except (TypeError, RecursionError):
            raise ValueError from None
        is_text = all(isinstance(field, str) for field in request._replace(value=""))
        is_save = is_text and request.action == "save" and request.key in _WORDS
        if not (is_save or (is_text and request.action in ("show", "undo", "redo"))):
            raise ValueError
        return request


class _Change(NamedTuple):
    before: ConfigFile
    after: ConfigFile


class Editor:
    """It answers one request at a time."""

    def __init__(self, state: PreviewState) -> None:
        self._state, self._lock = state, threading.Lock()
        self._changes: dict[str, _Change] = {}

    def answer(self, request: Request) -> Json:
        """The sprites as they now are, with the name of any new `change`. Raises PackratError."""
        if not (baked := self._state.snapshot.atlases.get(request.atlas)):
            raise PackratError([Problem(request.atlas, "has no bake now", "Choose another atlas")])
        with self._lock:
            try:
                if request.action == "save":
                    return self._save(request, baked.job)
                if request.action != "show":
                    return self._restore(request, baked.job)
                file = _config_of(baked.job)
                return _shown(request, file, _outcome(file, file.text, baked.job))
            except FileChangedError as error:
                problem = Problem(error.path, "has just been changed", "Try again")
                raise ConflictError([problem]) from None

    def _save(self, request: Request, job: Job) -> Json:
        file = _config_of(job)
        if request.version.partition(" ")[0] != digest(file.data or b""):
            raise _conflict(file.shown, "saved")
        old = _outcome(file, file.text, job)
        targets = _targets(request, old)
        if request.version != _version(file, targets):
            raise _conflict(request.name, "saved")
        text, new = _edited(file, old, targets, request.key, _checked_value(request))
        if text == file.text:
            return _shown(request, file, old)
        after = file._replace(data=file.encoded(text), text=text)
        _replace(file, after, new)
        self._changes[change := secrets.token_hex(8)] = _Change(file, after)
        if len(self._changes) > _MOST_CHANGES:
            del self._changes[next(iter(self._changes))]
        return _shown(request, after, new) | {"change": change}

    def _restore(self, request: Request, job: Job) -> Json:
        file = _config_of(job)
        if not (change := self._changes.get(request.change)):
            cause = "the watcher no longer knows this change"
            raise ConflictError([Problem(file.shown, cause, "Set the value again")])
        wanted, expected = change if request.action == "undo" else change[::-1]
        if file != expected:
            raise _conflict(file.shown, f"{request.action}ne")
        _replace(file, wanted, outcome := _outcome(file, wanted.text, job))
        if not _named(request, outcome):  # Its art has gone since.
            return {"config": file.shown}
        return _shown(request, wanted, outcome)


def _config_of(job: Job) -> ConfigFile:
    workspace = job.workspace
    if python := re.fullmatch(r"(.*\.py)(:\w+)?", workspace.config):
        cause = "this atlas is configured in Python, which the preview cannot edit"
        fix = "Write its `sprite` rules there, or move it to a packrat.toml"
        raise PackratError([Problem(python[1], cause, fix)])
    path = os.path.join(workspace.root, os.path.basename(workspace.config))
    return ConfigFile.read(path, workspace.config)


def _outcome(file: ConfigFile, text: str, job: Job) -> Outcome:
    return outcome_of(file, text, job.recipe.name, job.workspace.profile)


def _conflict(what: str, done: str) -> ConflictError:
    cause = f"has been changed elsewhere meanwhile, so nothing was {done}"
    return ConflictError([Problem(what, cause, "Check the values, and make your change again")])


def _named(request: Request, outcome: Outcome) -> list[Sprite]:
    if request.kind == "animation":
        named = (a for a in outcome.frames.animations if a.name == request.name)
        return [outcome.sprites[at] for animation in named for at in animation.frames]
    return [sprite for sprite in outcome.sprites if sprite.frame.full_name == request.name]


def _chosen(request: Request, outcome: Outcome) -> list[Sprite]:
    if not (found := _named(request, outcome)):
        raise PackratError([Problem(request.name, "is no longer in this atlas", "Choose another")])
    return found


def _targets(request: Request, outcome: Outcome) -> list[Target]:
    chosen = _chosen(request, outcome)
    if request.scope == "sources":
        return targets_of(outcome, _of_same_sources(chosen, outcome), "")
    return targets_of(outcome, chosen, request.name if request.kind == "animation" else "")


def _of_same_sources(sprites: list[Sprite], outcome: Outcome) -> list[Sprite]:
    sources = {sprite.source for sprite in sprites}
    return [sprite for sprite in outcome.sprites if sprite.source in sources]


def _checked_value(request: Request) -> list[float] | None:
    if request.value is None:
        return None
    kind = RULE[request.key]
    try:
        if not isinstance(request.value, list):
            raise WrongValueError
        kind.read(request.value)
    except WrongValueError:
        cause = f"cannot have this {_WORDS[request.key]}"
        raise PackratError([Problem(request.name, cause, f"Give {kind.expected}")]) from None
    rounded = (round(number, _DECIMALS) for number in request.value)
    return [int(number) if number == int(number) else number for number in rounded]


def _edited(
    file: ConfigFile, old: Outcome, targets: list[Target], key: str, value: list[float] | None
) -> tuple[str, Outcome]:
    """The new text and what it gives, which must differ from the old in nothing else."""
    names = {sprite.frame.full_name for target in targets for sprite in target.sprites}

    def attempt(value: object) -> tuple[str, Outcome, list[Sprite]]:
        text = file.text
        for target in targets:
            text = with_setting(text, old, target, key, value)
        new = _outcome(file, text, old.job)
        return text, new, [sprite for sprite in new.sprites if sprite.frame.full_name in names]

    text, new, reached = attempt(value)
    left = [sprite for sprite in reached if getattr(sprite, key)] if value is None else []
    if left and key == "nine_slice" and not any(sprite.info.patch for sprite in left):
        text, new, reached = attempt(False)
    elif left and text == file.text:
        raise PackratError([_not_cleared(file, left[0], key)])

    def unreached(outcome: Outcome) -> object:
        frames = [s.frame.full_name for s in outcome.sprites]
        rest = [s.settings for s in outcome.sprites if s.frame.full_name not in names]
        others = [r for r in outcome.plan.atlases if r.name != old.job.recipe.name]
        return frames, rest, others

    wins = value is None or all(getattr(sprite, key) == tuple(value) for sprite in reached)
    if not wins or unreached(new) != unreached(old):
        cause = f"no rule gives this {_WORDS[key]} without changing or renaming other sprites"
        raise PackratError([Problem(file.shown, cause, "Change its rules in a text editor")])
    return text, new


def _not_cleared(file: ConfigFile, sprite: Sprite, key: str) -> Problem:
    if getattr(sprite.settings, key):
        cause = f"this {_WORDS[key]} comes from a rule that other sprites may share"
        return Problem(file.shown, cause, "Move it, or change that rule in a text editor")
    cause = f"this {_WORDS[key]} is stored in the file"
    return Problem(sprite.source.path, cause, "Move it, or remove it there")


def _replace(file: ConfigFile, wanted: ConfigFile, new: Outcome) -> None:
    """Save, if the atlas will bake and the other profiles are no worse for it."""
    check_that_it_bakes(new.job)
    atlas, profiles = new.job.recipe.name, parse_toml(file.text).get("profile", {})
    assert isinstance(profiles, dict)
    for profile in sorted({"", *profiles} - {new.job.workspace.profile}):
        if problems := problems_in_profile(file, wanted.text, atlas, profile):
            known = problems_in_profile(file, file.text, atlas, profile)
            when = f"with the profile `{profile}`" if profile else "with no profile"
            fix = "Set allow_empty = true there, or write the rule in a text editor"
            fail_on(Problem(p.file, f"{when}, {p.cause}", fix) for p in problems if p not in known)
    file.save_bytes(wanted.data or b"")


def _version(file: ConfigFile, targets: list[Target]) -> str:
    """It covers the art's sizes too, by which the page has measured."""
    art = [(s.frame.full_name, s.size) for target in targets for s in target.sprites]
    return f"{digest(file.data or b'')} {digest(repr(art).encode())}"


def _shown(request: Request, file: ConfigFile, outcome: Outcome) -> Json:
    chosen, targets = _chosen(request, outcome), _targets(request, outcome)
    reached = {s.frame.full_name: s for target in targets for s in target.sprites}
    places = {sprite.frame.full_name: at for at, sprite in reversed(list(enumerate(chosen)))}
    ordered = sorted(reached.values(), key=lambda s: places.get(s.frame.full_name, len(chosen)))
    sprites = [
        {
            "name": sprite.frame.full_name,
            "source": sprite.source.path,
            "chosen": sprite.frame.full_name in places,
            "size": sprite.size,
            "paddedSize": sprite.info[:2],
            "pivot": sprite.pivot,
            "nine_slice": sprite.nine_slice,
        }
        for sprite in ordered
    ]
    return {
        "config": file.shown,
        "version": _version(file, targets),
        "sprites": sprites,
        "sourceFrames": len(_of_same_sources(chosen, outcome)),
    }
