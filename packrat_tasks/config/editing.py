"""Changing a config's file, with its comments, line endings and encoding kept.

Read it, change its `document` or its text, check the result with `load`, and then `save` that.
"""

import json
import os
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.files import read_file
from packrat_tasks.base.replacing import save
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.validation import validate
from packrat_tasks.model.limits import MAX_CONFIG_BYTES
from packrat_tasks.model.settings import Recipe, Workspace


class ConfigFile(NamedTuple):
    """A config as it was when it was read. Each method raises PackratError."""

    path: str  # absolute
    shown: str
    data: bytes | None  # None if there is no such file
    text: str  # with LF, unless the file mixes its line endings
    newline: str

    @staticmethod
    def read(path: str, shown: str) -> "ConfigFile":
        data = _content(path, shown)
        try:
            text = decode_text(data or b"")
            parse_toml(text)
        except BadTextError as error:
            raise PackratError([error.problem(shown)]) from None
        newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        return ConfigFile(path, shown, data, text.replace(newline, "\n"), newline)

    def document(self) -> tomlkit.TOMLDocument:
        try:
            return tomlkit.parse(self.text)
        except TOMLKitError as error:
            problem = Problem(self.shown, f"cannot be edited ({error})", "Write that more plainly")
            raise PackratError([problem]) from None

    def load(self, text: str, profile: str = "") -> tuple[Workspace, list[Recipe]]:
        """What the file would give if it held this text."""
        try:
            return validate(self.shown, os.path.dirname(self.path), parse_toml(text), profile)
        except BadTextError as error:
            cause = f"cannot be edited, as the result {error.cause}"
            fix = "Write each atlas as a table of its own: [atlas.NAME]"
            raise PackratError([Problem(self.shown, cause, fix)]) from None

    def encoded(self, text: str) -> bytes:
        return text.replace("\n", self.newline).encode(json.detect_encoding(self.data or b""))

    def save(self, text: str) -> None:
        self.save_bytes(self.encoded(text))

    def save_bytes(self, data: bytes) -> None:
        """Replace the file in one step, unless someone has saved it since it was read."""
        if _content(self.path, self.shown) != self.data:
            raise PackratError([Problem(self.shown, "has just been changed", "Try again")])
        if len(data) > MAX_CONFIG_BYTES:
            cause = f"would be over the limit of {MAX_CONFIG_BYTES >> 20} MiB"
            raise PackratError([Problem(self.shown, cause, "Split it into several configs")])
        try:
            if data != self.data:
                save(self.path, data)
        except OSError as error:
            raise _failure(self.shown, "written", error) from None


def _content(path: str, shown: str) -> bytes | None:
    try:
        return read_file(path, MAX_CONFIG_BYTES) if os.path.lexists(path) else None
    except OSError as error:
        raise _failure(shown, "read", error) from None


def _failure(shown: str, verb: str, error: OSError) -> PackratError:
    fix = "Check its permissions and the free disk space"
    return PackratError([Problem(shown, f"cannot be {verb} ({error.strerror})", fix)])
