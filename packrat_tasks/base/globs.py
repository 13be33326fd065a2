"""Globs that are case-sensitive on every system. `*` and `?` stop at `/`; `**` does not."""

import re
from functools import lru_cache

from packrat_tasks.base.names import composed

_TOKEN = re.compile(r"(?:\A|(?<=/))\*\*/|\*{2,}|\*|\?|\[!?\]?[^\]/]*(?<![\[!])\]|.", re.DOTALL)
# What each kind of star matches, taking as much or as little as it can.
_MOST = {"": "", "*": "[^/]*", "**": ".*", "**/": "(?:.*/)?"}
_LEAST = {"": "", "*": "[^/]*?", "**": ".*?", "**/": "(?:.*?/)??"}


def has_wildcard(pattern: str) -> bool:
    return any(len(token) > 1 or token in "*?" for token in _TOKEN.findall(pattern))


@lru_cache(maxsize=512)
def matcher(patterns: tuple[str, ...], *, or_below: bool = False) -> re.Pattern[str]:
    """An expression whose `match` accepts the NFC paths that any of the globs does.

    A pattern also matches itself, so a name with brackets in it can be written as it is.
    """
    options = [f"{_translate(p)}|{re.escape(p)}" for p in map(composed, patterns)]
    ending = r"(?:/|\Z)" if or_below else r"\Z"
    return re.compile(f"(?:{'|'.join(options) or '(?!)'}){ending}", re.DOTALL)


def _translate(pattern: str) -> str:
    """An expression that cannot backtrack for long.

    Every star but the last takes as little as it can, once and for all, since the next star can
    take up what is left over. Only a `**` can do that for another, as `*` stops at `/`.
    """
    stretches = [("", [""])]  # each is a `**` and what follows it, split at each `*`
    for token in _TOKEN.findall(pattern):
        if token.startswith("**"):
            stretches.append(("**/" if token == "**/" else "**", [""]))
        elif token == "*":
            stretches[-1][1].append("")
        else:
            stretches[-1][1][-1] += _one_character(token)
    *earlier, last = stretches
    return "".join(f"(?>{_stretch(*s, _LEAST)})" for s in earlier) + _stretch(*last, _MOST)


def _stretch(opening: str, parts: list[str], stars: dict[str, str]) -> str:
    first, *others = parts
    settled = "".join(f"(?>{_LEAST['*']}{part})" for part in others[:-1])
    return stars[opening] + first + settled + (stars["*"] + others[-1] if others else "")


def _one_character(token: str) -> str:
    if token == "?":
        return "[^/]"
    if len(token) == 1:
        return re.escape(token)
    negated = token[1] == "!"
    ranges = re.findall(r"(.)(?:-(.))?", token[1 + negated : -1], re.DOTALL)
    spans = [f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in ranges]
    return f"(?!/)[{'^' * negated}{''.join(spans)}]"
