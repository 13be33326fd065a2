"""Checking that a drawing's text has fonts, as resvg leaves out or replaces what has none."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple
from unicodedata import category
from xml.etree.ElementTree import Element

from PIL import ImageFont

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.svg.document import name_of, named

_GENERIC = {"serif", "sans-serif", "monospace", "cursive", "fantasy"}
_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf")
_OR_PATHS = "or convert the text to paths"
_AFTER_SIZE = re.compile(r"[\d.](?:p[xtc]|r?e[mx]|%|[mc]m|in)(?:\s*/\s*\S+)?\s+(.+)")

_Rules = list[tuple[set[str], str]]  # what a selector asks of an element, and the declarations


class Font(NamedTuple):
    family: str
    face: ImageFont.FreeTypeFont

    def has(self, letter: str) -> bool:
        """A font draws all the letters that it lacks alike."""
        drawn, lacking = (self.face.getmask(each) for each in (letter, "\U0010ffff"))
        return (drawn.size, bytes(drawn)) != (lacking.size, bytes(lacking))


def load_font(path: str, data: bytes) -> Font:
    fix = "List a whole .ttf or .otf file in `fonts`"
    error = BadArtError(f"its font {path} is damaged, or is not TrueType or OpenType", fix)
    if not data.startswith(_SIGNATURES):
        raise error
    try:
        face = ImageFont.truetype(BytesIO(data), 24, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        raise error from None
    return Font(face.getname()[0] or "", face)


def shows_text(root: Element) -> bool:
    return any(text.strip() for text, _ in _runs(root, _rules(root), "", is_text=False))


def check_text(root: Element, fonts: Sequence[Font]) -> None:
    known = {font.family for font in fonts}
    for text, families in _runs(root, _rules(root), "", is_text=False):
        if not (letters := {c for c in text if category(c)[0] not in "ZC"}):
            continue
        words = f'its text "{" ".join(text.split())[:30]}"'
        wanted = [name.strip(" \t\n'\"") for name in families.split(",") if name.strip()]
        if not fonts or (wanted and (known | _GENERIC).isdisjoint(wanted)):
            cause = f"{words} needs " + (f"the font {wanted[0]}" if wanted else "a font")
            cause += f", but `fonts` has only {', '.join(sorted(known))}" if fonts else ""
            raise BadArtError(cause, f"List the font's file in `fonts`, {_OR_PATHS}")
        for letter in sorted(letters):
            if not any(font.has(letter) for font in fonts):
                cause = f"{words} has U+{ord(letter):04X}, which none of `fonts` can draw"
                raise BadArtError(cause, f"Add a font that has it, {_OR_PATHS}")


def _runs(
    element: Element, rules: _Rules, families: str, *, is_text: bool
) -> Iterator[tuple[str, str]]:
    """Each piece of text that is shown, with its `font-family`."""
    name, style = name_of(element), _style(element, rules)
    if style.get("display") == "none" or name in ("title", "desc", "metadata"):
        return
    if name == "flowRoot" and "".join(element.itertext()).strip():
        cause = "it has flowed text, which only Inkscape draws"
        raise BadArtError(cause, f"Use Text > Convert to Text, {_OR_PATHS}")
    if (own := style.get("font-family", "inherit")) != "inherit":
        families = own
    if is_text := is_text or name == "text":
        yield "".join(filter(None, [element.text, *(child.tail for child in element)])), families
    for child in element:
        yield from _runs(child, rules, families, is_text=is_text)


def _rules(root: Element) -> _Rules:
    """A selector is judged by its last part alone. The most specific come last."""
    sheet = "".join(element.text or "" for element in named(root, "style"))
    blocks = re.sub(r"(?s)/\*.*?\*/", "", sheet).split("}")
    rules = [
        (set(re.findall(r"[.#@]?[\w-]+", re.split(r"[\s>+~]", selector.strip())[-1])), body)
        for selectors, _, body in (block.rpartition("{") for block in blocks)
        if "font" in body or "display" in body
        for selector in selectors.split(",")
    ]
    return sorted(rules, key=lambda rule: [sum(p[0] == mark for p in rule[0]) for mark in "#."])


def _style(element: Element, rules: _Rules) -> dict[str, str]:
    marks = {name_of(element), f"#{element.get('id')}"}
    marks.update(f".{name}" for name in element.get("class", "").split())
    bodies = [*(body for asked, body in rules if asked <= marks), element.get("style", "")]
    style = dict(element.attrib)
    for declaration in ";".join(bodies).split(";"):
        key, _, value = map(str.strip, declaration.replace("!important", "").partition(":"))
        if key == "font" and (found := _AFTER_SIZE.search(value)):
            key, value = "font-family", found[1]
        style[key] = value
    return style
