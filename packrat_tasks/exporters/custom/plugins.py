"""Formats that installed distributions register, as entry points in `packrat.exporters`."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import get_args

from packrat_tasks.base.plugins import Origin, names_in, origin_of
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters.base import (
    SUFFIX_PATTERN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Input,
    Option,
)
from packrat_tasks.exporters.custom.public_atlas import as_output, as_public
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import Alpha, FormatChoice, Settings
from packrat_tasks.outputs.paths import WHOLE, EditionPaths
from packrat_tasks.pages.encode import CONTAINERS
from packrat_tasks.plugin import Format

_GROUP = "packrat.exporters"
_CODE = "_code"  # among a choice's options, the `Input` that stands for the plugin
_OPTION_NAME = re.compile(r"(?!format\Z|(.*_)?suffix\Z)[a-z][a-z0-9_]*")
_LIMITS: dict[str, tuple[object, ...]] = {
    "rotate": (True, False),
    "trim": (True, False, "shared"),
    "alpha": get_args(Alpha),
    "power_of_two": (True, False),
    "square": (True, False),
}
_GPU_LIMITS = _LIMITS | {
    "image": tuple(
        f"{name}.{each}" for name, containers in CONTAINERS.items() for each in containers
    ),
    "bottom_up": (True, False),
    "mipmaps": (True, False),
}


# With each exporter, the name of its module and the module itself: `packrat watch` forgets a
# module that was edited, and the key must stand for the code that runs.
_loaded: dict[str, tuple[Exporter, str, object]] = {}


def is_installed(name: str) -> bool:
    return name in _loaded or name in installed()


def installed() -> set[str]:
    return names_in(_GROUP)


def load(name: str) -> Exporter:
    """Raises PackratError if the plugin is faulty, or has been uninstalled."""
    if name in _loaded:
        exporter, module_name, module = _loaded[name]
        if sys.modules.get(module_name) is module:
            return exporter
    origin = origin_of("format", _GROUP, name)
    with origin.blamed("cannot be loaded"):
        declared = origin.entry.load()
        code = Input("exporter", name, digest(origin.code()))
    if flaw := next(_flaws(declared), None):
        raise origin.fault(flaw)
    exporter = Exporter(
        declared.suffix,
        partial(_export, origin, declared, code),
        options={key: Option(default, r"(?s).*") for key, default in declared.options.items()},
        limits={key: tuple(allowed) for key, allowed in declared.limits.items()},
        inputs={_CODE: code},
        gpu=partial(_gpu, declared),
    )
    _loaded[name] = exporter, origin.entry.module, sys.modules[origin.entry.module]
    return exporter


def _gpu(declared: Format, choice: FormatChoice, settings: Settings) -> GpuNeeds:
    written = {**declared.gpu_limits, **(declared.mipmap_limits if settings.mipmaps else {})}
    images = list(map(str, written.pop("image"))) if "image" in written else None
    return GpuNeeds(images, {key: tuple(allowed) for key, allowed in written.items()})


def _flaws(declared: object) -> Iterator[str]:
    if not isinstance(declared, Format):
        yield f"is a {type(declared).__name__}, not a packrat_tasks.plugin.Format"
        return
    if not (isinstance(declared.suffix, str) and re.fullmatch(SUFFIX_PATTERN, declared.suffix)):
        yield f"has the suffix {declared.suffix!r}, which is no ending for file names"
    tables = declared.options, declared.limits, declared.gpu_limits, declared.mipmap_limits
    if not all(isinstance(table, Mapping) for table in tables):
        yield "has `options` or `limits` that are not a dict"
        return
    for key, default in declared.options.items():
        if not _OPTION_NAME.fullmatch(str(key)):
            yield f"has an option named {key!r}, which is reserved or not a lower-case word"
        if not isinstance(default, str | bool):
            yield f"gives the option {key!r} a default that is neither text nor true or false"
    yield from _flaws_of_limits(declared.limits, _LIMITS)
    for limits in (declared.gpu_limits, declared.mipmap_limits):
        yield from _flaws_of_limits(limits, _GPU_LIMITS)


def _flaws_of_limits(
    limits: Mapping[str, object], known: Mapping[str, tuple[object, ...]]
) -> Iterator[str]:
    for key, allowed in limits.items():
        if key not in known:
            yield f"limits {key!r}, which is none of {', '.join(known)}"
        elif not isinstance(allowed, list | tuple) or not (allowed or key == "image"):
            yield f"limits {key!r} to {allowed!r}, which is not a list of values"
        elif wrong := [value for value in allowed if value not in known[key]]:
            yield f"limits {key!r} to {wrong[0]!r}, which it cannot be"


def _export(
    origin: Origin,
    declared: Format,
    code: Input,
    atlas: PackedAtlas,
    choice: FormatChoice,
    paths: EditionPaths,
) -> Descriptors:
    if choice.options[_CODE] != code:  # This process loaded other code than the key stands for.
        raise origin.fault("changed during the build", "Run doit again")
    public, options = (
        as_public(atlas, paths),
        {key: choice.options[key] for key in declared.options},
    )
    with origin.blamed("failed"):
        files = list(declared.export(public, options))

    numbers = [WHOLE, *(page.number for page in atlas.pages)]
    allowed, written = {paths.stem(number): number for number in numbers}, set()
    for file in files:
        if not (isinstance(file, tuple) and [isinstance(part, str) for part in file] == [True] * 2):
            raise origin.fault(f"gave a {type(file).__name__} that is not a name and a text")
        name, text = file
        if name not in allowed:
            fix = "It must give the name of the atlas or of a page, without the suffix"
            raise origin.fault(f"may not write {name!r} for the atlas `{atlas.name}`", fix)
        if name in written:
            raise origin.fault(f"wrote {name!r} twice")
        written.add(name)
        with origin.blamed("gave text that is not Unicode"):
            text = as_output(text)
        yield paths.descriptor(choice.suffix, allowed[name]), text
