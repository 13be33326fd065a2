"""Text as users' editors save it, and as it may be shown to them."""

import codecs
import re


def decode_text(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a mark, as text with LF. Raises UnicodeDecodeError."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    else:
        text = data.removeprefix(codecs.BOM_UTF8).decode()
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def without_secrets(text: str) -> str:
    """Text from a config, with all but the scheme of any URL in it left out."""
    return re.sub(r"://[^\"']*", "://...", text)


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.{0 if unit == 'bytes' else 1}f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"
