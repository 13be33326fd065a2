"""Globs that are case-sensitive on every system. `*` and `?` stop at `/`; `**` does not."""

import re
from functools import lru_cache

from packrat_tasks.base.names import composed

_TOKEN = r"(?s)(?:\A|(?<=/))\*\*/|\*{2,}|\*|\?|\[!?\]?[^\]/]*(?<![\[!])\]|."
_WILDCARDS = {"?": "[^/]", "*": "[^/]*", "**/": "(?:.*/)?"}


def has_wildcard(pattern: str) -> bool:
    if "[" not in pattern:
        return "*" in pattern or "?" in pattern
    return any(len(token) > 1 or token in "*?" for token in re.findall(_TOKEN, pattern))


@lru_cache(maxsize=512)
def matcher(patterns: tuple[str, ...], *, or_below: bool = False) -> re.Pattern[str]:
    """An expression whose `match` accepts the NFC paths that any of the globs does.

    A pattern also matches itself, so a name with brackets in it can be written as it is.
    """
    options = [f"{_translate(p)}|{re.escape(p)}" for p in map(composed, patterns)]
    ending = r"(?:/|\Z)" if or_below else r"\Z"
    return re.compile(f"(?:{'|'.join(options) or '(?!)'}){ending}", re.DOTALL)


def _translate(pattern: str) -> str:
    return "".join(map(_translate_token, re.findall(_TOKEN, pattern)))


def _translate_token(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if token.startswith("**"):
        return ".*"
    if len(token) == 1:
        return re.escape(token)
    negated = token[1] == "!"
    ranges = re.findall(r"(.)(?:-(.))?", token[1 + negated : -1], re.DOTALL)
    spans = [f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in ranges]
    return f"(?!/)[{'^' * negated}{''.join(spans)}]"
