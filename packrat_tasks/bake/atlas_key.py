"""The key of an atlas's finished files, and the form of its settings in keys and records."""

import json
from collections.abc import Sequence
from typing import Any

from packrat_tasks import layout
from packrat_tasks.cache.keys import digest, digest_of_texts, step_key
from packrat_tasks.exporters import by_content, exporter
from packrat_tasks.model.art import Sources
from packrat_tasks.model.settings import Job, Rule, Settings
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.sources.decode.extras import extras_key
from packrat_tasks.sources.decode.types import SOURCE_TYPES

_USED = [t.libraries for t in SOURCE_TYPES] + [e.libraries for e in ENCODERS.values()]
LIBRARIES = tuple(sorted(set(layout.LIBRARIES).union(*_USED)))  # all that shape any output

_last_rules: tuple[Sequence[Rule], str] = ((), "")  # with their digest


def atlas_key(job: Job, sources: Sources, lock: str | None) -> str:
    settings, art = in_brief(job.recipe.settings), digest_of_texts(sources.names, sources.digests)
    if any(exporter(c.name).reads_extensions(c) for c in job.recipe.settings.formats):
        art = digest_of_texts([art], [path.rpartition(".")[2] for path in sources.paths])
    art += extras_key(sources.paths)
    names = job.recipe.name, job.recipe.match_name
    return step_key("atlas", LIBRARIES, names, settings, art, lock_digest(lock))


def lock_digest(lock: str | None) -> str | None:
    return None if lock is None else digest(lock.encode())


def in_brief(settings: Settings) -> dict[str, Any]:
    """The settings with a digest for the rules, and for each template and plugin."""
    brief = by_content(settings)._asdict() | {"sprite": _rules_digest(settings.sprite)}
    return brief | {"encoders": used} if (used := _encoders(settings)) else brief


def _encoders(settings: Settings) -> dict[str, str]:
    """The machine, extra or plugin on which each of its image types depends, if any."""
    of_variants = [variant.changes.get("image", settings.image) for variant in settings.variants]
    images = (image for listed in of_variants or [settings.image] for image in listed)
    return {image: made_with for image in images if (made_with := ENCODERS[image].made_with())}


def as_recorded(job: Job) -> dict[str, Any]:
    """The settings that a record holds: the atlas's, and what its manifest says of the project."""
    return dict(json.loads(json.dumps(in_brief(job.recipe.settings)))) | owner_of(job)


def plain_settings(settings: Settings) -> dict[str, Any]:
    """The settings as they come back from JSON."""
    return dict(json.loads(json.dumps(by_content(settings)._asdict())))


def owner_of(job: Job) -> dict[str, Any]:
    """This is in no key, as no page or descriptor depends on it."""
    return {"project": job.workspace.project, "owner": job.workspace.owner}


def _rules_digest(rules: Sequence[Rule]) -> str:
    """Many atlases may share hundreds of rules, so the last answer is kept."""
    global _last_rules
    known, found = _last_rules
    if rules is not known:
        found = digest(json.dumps(rules).encode()) if rules else ""
        _last_rules = rules, found
    return found
