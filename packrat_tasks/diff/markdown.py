"""A diff as Markdown, for a pull request's comment or a job's summary."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from packrat_tasks.base.text import size_text
from packrat_tasks.diff.records import WORK_TREE, Diff, SpriteChange, Totals
from packrat_tasks.diff.text import details, summary, verb

# A comment on GitHub holds 65,536 characters. These add up to less, with room for a few more lines.
_NOTES_BYTES, _ATLASES_BYTES, _SPRITES_BYTES = 5_000, 12_000, 42_000
_LONGEST_NAME = 400
_NOTHING = Totals(0, 0, 0)


def as_markdown(diff: Diff) -> Iterator[str]:
    new = diff.new if diff.new == WORK_TREE else _code(diff.new)
    yield from ("### Sprite changes", "", summary(diff, _code(diff.old), new))
    if diff.notes:
        yield ""
        notes = [f"- {_code(note)}" for note in diff.notes_and_errors]
        yield from _fitted(notes, _NOTES_BYTES, "notes")
    if diff.atlases:
        totals = [(atlas.before or _NOTHING, atlas.after or _NOTHING) for atlas in diff.atlases]
        rows = [_costs(_cell(a.name), *pair) for a, pair in zip(diff.atlases, totals, strict=True)]
        if rows[1:]:
            sums = (
                Totals(*map(sum, zip(*side, strict=True))) for side in zip(*totals, strict=True)
            )
            rows.insert(0, _costs("**These atlases**", *sums))
        yield from ("", "| Atlas | Pages | Bytes | Memory |", "|---|--:|--:|--:|")
        yield from _fitted(rows, _ATLASES_BYTES, "atlases")
    if diff.sprites:
        yield from ("", "| Atlas | Sprite | Change |", "|---|---|---|")
        yield from _fitted(list(map(_sprite, diff.sprites)), _SPRITES_BYTES, "sprites")


def _fitted(lines: Sequence[str], room: int, kind: str) -> Iterator[str]:
    for count, line in enumerate(lines):
        room -= len(line.encode(errors="backslashreplace")) + 1
        if room < 0:
            yield from ("", f"And {len(lines) - count:,} more {kind}, for which there is no room.")
            return
        yield line


def _costs(title: str, before: Totals, after: Totals) -> str:
    def change(old: int, new: int, show: Callable[[int], str]) -> str:
        sign = "+" if new > old else "-"
        return show(new) if old == new else f"{show(new)} ({sign}{show(abs(new - old))})"

    sizes = map(change, before[1:], after[1:], [size_text] * 2)
    return _row([title, change(before.pages, after.pages, str), *sizes])


def _sprite(sprite: SpriteChange) -> str:
    said = details(sprite)
    if sprite.was:
        said.insert(0, f"renamed from {_cell(sprite.was)}")
    return _row([_cell(sprite.atlas), _cell(sprite.name), ", ".join(said) or verb(sprite)])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(name: str) -> str:
    """A table splits at any `|` that no backslash escapes, even in code."""
    return _code(re.sub(r"\\(?=\\*\|)", r"\\x5c", name)).replace("|", "\\|")


def _code(text: str) -> str:
    """Only in code does nothing become a tag, a link, a mention or an emoji."""
    text = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}..."
    text = re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * bool(text.strip(" ") and text != text.strip("` "))
    return f"{fence}{space}{text}{space}{fence}"
