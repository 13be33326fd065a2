"""A glob, on the first line, matches the paths on the others just as its plain meaning does."""

from functools import cache

from packrat_tasks.base import globs


def seeds():
    yield b"**/a*b/**/*a?\nab/ba/\nx/aabb/y/z/aab\nab/ab\nab/a/b"
    yield b"*a*a*b**a*/b\naaba/b\naab/ab/b/a/b\naabb"
    yield b"[a-b][!a]/[]+-9]*[\nab/.[\nbb//[\na"


def means(pattern, path):
    @cache
    def goes_on(rest, tail):
        if not rest:
            return not tail
        ends = range(len(tail) + 1)
        if rest.startswith("**/") and pattern[: -len(rest)][-1:] in ("", "/"):
            return any(goes_on(rest[3:], tail[n:]) for n in ends if tail[:n][-1:] in ("", "/"))
        if rest.startswith("**"):
            return any(goes_on(rest.lstrip("*"), tail[n:]) for n in ends)
        if rest[0] == "*":
            return any(goes_on(rest[1:], tail[n:]) for n in ends if "/" not in tail[:n])
        fits = tail[:1] not in ("", "/") if rest[0] == "?" else tail[:1] == rest[0]
        return fits and goes_on(rest[1:], tail[1:])

    return goes_on(pattern, path)


def check(data):
    pattern, *paths = (line[:40] for line in data.decode("latin-1").split("\n")[:8])
    match = globs.matcher((pattern,)).match
    for path in paths:
        if "[" not in pattern:
            assert bool(match(path)) == means(pattern, path)
        elif match(path) and "**" not in pattern:
            assert path.count("/") == pattern.count("/")
