"""Text as users' editors save it, and as it may be shown to them."""

import json
import re

from packrat_tasks.base.errors import CauseError
from packrat_tasks.base.files import read_file

# Written so that matching takes little memory, however long the string is.
JSON_STRING = r'"[^"\\]*(?:\\.[^"\\]*){0,9999}"'


class BadTextError(CauseError):
    """Why a text file cannot be used."""


def read_text(full_path: str, most_bytes: int, errors: str = "strict") -> str:
    """A file as `decode_text` gives it. Raises FileNotFoundError or BadTextError."""
    try:
        return decode_text(read_file(full_path, most_bytes), errors)
    except FileNotFoundError:
        raise
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise BadTextError(
            cause, "Check that it is the right file, and that you may read it"
        ) from None


def decode_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8 or UTF-16, with or without a mark, as text with LF. Raises BadTextError."""
    try:
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadTextError(f"line {line} is not UTF-8", "Save the file as UTF-8") from None
    # A file that was converted to CRLF twice has CR CR LF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def without_secrets(text: str) -> str:
    """Text from a config, with all but the scheme of any URL in it left out."""
    return re.sub(r"://[^\"']*", "://...", text) if "://" in text else text


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.{0 if unit == 'bytes' else 1}f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"
