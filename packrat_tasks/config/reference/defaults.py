"""Each key's default, as a user would write it."""

from inspect import signature

from packrat_tasks.config.api import Project
from packrat_tasks.model.settings import DEFAULT_CACHE_SIZE, Recipe, Settings

_SETTINGS = Settings()
_ALL: dict[str, object] = {
    **{key: parameter.default for key, parameter in signature(Project).parameters.items()},
    **Recipe._field_defaults,
    **_SETTINGS._asdict(),
    "cache_size": f"{DEFAULT_CACHE_SIZE >> 30} GiB",
    "formats": [choice.name for choice in _SETTINGS.formats],
    "max_size": _SETTINGS.max_size[0],
    "scales": [1],
    "source_scale": 1,
    "image": _SETTINGS.image[0],
}

DEFAULTS = {key: value for key, value in _ALL.items() if value not in (None, ())}
