"""Globs that are case-sensitive on every system. `*` and `?` stop at `/`; `**` does not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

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


class Glob(NamedTuple):
    """A glob, split at its wildcards. Unlike a `matcher`, it does not match its own text."""

    texts: tuple[str, ...]  # before, between and after the wildcards; any may be empty
    wildcards: tuple[str, ...]

    def matches(self, path: str) -> bool:
        """Globs that differ only before and after their wildcards share one expression."""
        texts, wildcards = self
        if not wildcards:
            return path == texts[0]
        start, end = len(texts[0]), len(path) - len(texts[-1])
        if start > end or not (path.startswith(texts[0]) and path.endswith(texts[-1])):
            return False
        return bool(_middle(wildcards, texts[1:-1]).fullmatch(path, start, end))


def parse(pattern: str) -> Glob:
    texts, wildcards = [""], []
    for token in re.findall(_TOKEN, pattern):
        if len(token) > 1 or token in "*?":
            wildcards.append(token)
            texts.append("")
        else:
            texts[-1] += token
    return Glob(tuple(texts), tuple(wildcards))


class GlobIndex:
    """Narrows many globs down to the few that may match a path.

    A path that matches holds every piece of the glob's plain text. So each glob is filed under one
    piece: the one that the fewest other globs have.
    """

    def __init__(self, globs: Iterable[Glob]) -> None:
        pieces = [_pieces(glob) for glob in globs]
        counts = Counter(piece for own in pieces for piece in own)
        self._ends: dict[tuple[int, int | None], dict[str, list[int]]] = {}  # by slice of the path
        self._inner: dict[int, dict[str, list[int]]] = {}  # by length
        for number, own in enumerate(pieces):
            text, bounds = min(own, key=counts.__getitem__)
            if bounds:
                self._ends.setdefault(bounds, {}).setdefault(text, []).append(number)
            else:
                self._inner.setdefault(len(text), {}).setdefault(text, []).append(number)

    def candidates(self, path: str) -> Iterator[int]:
        """The indices of all the globs that match, and of some that do not."""
        for (start, end), filed in self._ends.items():
            yield from filed.get(path[start:end], ())
        for length, filed in self._inner.items():
            if len(filed) < len(path):
                found = {text for text in filed if text in path}
            else:
                found = filed.keys() & (path[at : at + length] for at in range(len(path)))
            for text in found:
                yield from filed[text]


def _pieces(glob: Glob) -> list[tuple[str, tuple[int, int | None] | None]]:
    """Each piece of plain text, with the slice of a path that it must be, if it is at an end."""
    first, last = glob.texts[0], glob.texts[-1]
    pieces = [(last, (-len(last), None)), (first, (0, len(first)))]
    inner = [(text, None) for text in glob.texts[1:-1]]
    return [piece for piece in (*pieces, *inner) if piece[0]] or [("", (0, 0))]


@lru_cache(maxsize=1 << 14)
def _middle(wildcards: tuple[str, ...], between: tuple[str, ...]) -> re.Pattern[str]:
    pairs = zip(wildcards, (*between, ""), strict=True)
    return re.compile("".join(_translate_token(w) + re.escape(t) for w, t in pairs), re.DOTALL)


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
