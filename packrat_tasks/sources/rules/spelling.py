"""Whether a glob that misses a name was meant to match it.

Art is full of names that differ by one letter on purpose: `walk1` and `walk2`, `arm_l` and `arm_r`,
`run` and `gun`. So numbers never count as typing errors, and short words seldom do.
"""

import re

from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_INNER_GAP = re.compile(r"(?<=[^\W_])[ _-]+(?=[^\W_])")
_LONG_WORD = 5


def resembles(glob: str, name: str, *, strict: bool = False) -> bool:
    """Whether a glob would match, apart from letter case, spaces and one typing error.

    With `strict`, the only error allowed is two swapped letters in a long word. A glob with `[` or
    `?` resembles nothing, which lets a user say that the similarity is a coincidence.
    """
    glob = composed(glob)
    if "[" in glob or "?" in glob:
        return False
    is_error = _is_long_swap if strict else _is_typo
    corrected = (
        glob[: word.start()] + other + glob[word.end() :]
        for word in _WORD.finditer(glob)
        for other in _WORD.findall(name)
        if is_error(word[0].casefold(), other.casefold())
    )
    return _matches_loosely(glob, name) or any(_matches_loosely(g, name) for g in corrected)


def _matches_loosely(glob: str, name: str) -> bool:
    glob, name = ("/".join(map(str.strip, text.casefold().split("/"))) for text in (glob, name))
    same = _INNER_GAP.sub("", glob) == _INNER_GAP.sub("", name)
    return same or bool(matcher((glob,)).match(name))


def _first_difference(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _is_long_swap(one: str, other: str) -> bool:
    return len(one) >= _LONG_WORD and _is_swap(one, other)


def _is_swap(one: str, other: str) -> bool:
    at = _first_difference(one, other)
    return one != other and one[at : at + 2][::-1] + one[at + 2 :] == other[at:]


def _is_typo(one: str, other: str) -> bool:
    """Two letters swapped, or one added, dropped or changed."""
    short, long = sorted((one, other), key=len)
    at = _first_difference(short, long)
    if len(short) < 3 or short == long:
        return False
    if _is_swap(short, long):
        return True
    if at == 0 and len(short) <= _LONG_WORD:  # `draft` is not `craft`, nor `layer` `player`
        return False
    if short[at:] == long[at + 1 :]:
        return len(long) >= _LONG_WORD or long[at] in "aeious" + long[at - 1]
    is_changed = len(short) == len(long) >= _LONG_WORD and short[at + 1 :] == long[at + 1 :]
    return is_changed and {short[at], long[at]} != {"l", "r"}
