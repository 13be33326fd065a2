"""Descriptors: one module for each format, imported only when an atlas uses it."""

from importlib import import_module

from packrat_tasks.exporters.base import Exporter

FORMATS = {"json-array": "json_array", "c": "c_header"}


def exporter(name: str) -> Exporter:
    found: Exporter = import_module(f"{__name__}.{FORMATS[name]}").EXPORTER
    return found
