"""Choosing the container of each image type for the GPU, so that every engine loads it."""

from collections.abc import Iterable

from packrat_tasks.config.tables import TableReader
from packrat_tasks.config.values import as_toml, one_of
from packrat_tasks.exporters import exporter
from packrat_tasks.exporters.base import GpuNeeds
from packrat_tasks.model.settings import Settings
from packrat_tasks.pages.encode import CONTAINERS

Needs = list[tuple[str, GpuNeeds]]  # each after the name of its format


def for_gpu(images: Iterable[str]) -> tuple[str, ...]:
    return tuple(image for image in images if _encoding(image) in CONTAINERS)


def with_containers(reader: TableReader, where: str, settings: Settings) -> tuple[Settings, Needs]:
    """The settings with a container for each such type and, if there is one, formats' needs."""
    if not (written := for_gpu(settings.image)):
        return settings, []
    needs = [(c.name, exporter(c.name).gpu(c, settings)) for c in settings.formats]
    chosen = {image: _chosen(reader, where, image, needs) for image in written}
    images = tuple(chosen.get(image, image) for image in settings.image)
    if len(set(images)) < len(images):
        cause = f"`{where}.image` has the same type and container twice"
        reader.complain(cause, "Drop one of the two")
    for cause, fix in (need.refusal for _, need in needs if need.refusal):
        reader.complain(f"`{where}` has image = {_as_written(written[0])}, but {cause}", fix)
    return settings._replace(image=images), needs


def _chosen(reader: TableReader, where: str, image: str, needs: Needs) -> str:
    def refusing(name: str) -> list[str]:
        return [f for f, need in needs if not (need.images is None or name in need.images)]

    def loaded(encoding: str) -> list[str]:
        return [c for c in CONTAINERS[encoding] if not refusing(f"{encoding}.{c}")]

    encoding = _encoding(image)
    containers = loaded(encoding)
    name = image if "." in image else f"{encoding}.{(containers or CONTAINERS[encoding])[0]}"
    if against := refusing(name):
        fix = f"Use {one_of(map(as_toml, [*filter(loaded, CONTAINERS), 'png']))}"
        if containers:
            fix = f"Leave out `container`, or use {one_of(map(as_toml, containers))}"
        reader.complain(
            f"`{where}` has image = {_as_written(image)}, "
            f"which readers of {one_of(against)} cannot load",
            f"{fix}, or drop that format from this atlas",
        )
    return name


def _encoding(image: str) -> str:
    return image.partition(".")[0]


def _as_written(image: str) -> str:
    encoding, _, container = image.partition(".")
    return f'{{ type = "{encoding}", container = "{container}" }}' if container else f'"{image}"'
