"""Reading users' text files, and formatting text for messages."""

import json
import re

from packrat_tasks.base.errors import CauseError
from packrat_tasks.base.files import read_file

JSON_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'


class BadTextError(CauseError):
    """Why a text file cannot be used."""


def read_text(full_path: str, most_bytes: int, errors: str = "strict") -> str:
    """Read a text file. Raises FileNotFoundError or BadTextError.

    CRLF becomes LF, so that a template or a lock has the same hash in a checkout on Windows.
    """
    try:
        return decode_text(read_file(full_path, most_bytes), errors).replace("\r\n", "\n")
    except FileNotFoundError:
        raise
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise BadTextError(cause, "Check the path and the file's permissions") from None


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8 or UTF-16, with or without a byte order mark. Raises BadTextError."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadTextError(f"line {line} is not UTF-8", "Save the file as UTF-8") from None


def without_secrets(text: str) -> str:
    """Text from a config, with all but the scheme of any URL in it left out."""
    return re.sub(r"://[^\"']*", "://...", text) if "://" in text else text


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.{0 if unit == 'bytes' else 1}f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"
