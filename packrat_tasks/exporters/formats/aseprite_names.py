"""The names of a sheet's frames and tags, from patterns like those of Aseprite's command line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from packrat_tasks.exporters.base import Option
from packrat_tasks.model.art import Sheet
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.model.tags import Tag

OPTIONS = {
    "filename_format": Option(
        "",
        r"([^{}]|\{(title|extension|tag|(tag)?frame[0-9]{0,9})\})+",
        "text with {title}, {extension}, {tag}, {frame} or {tagframe} in it",
    ),
    "tagname_format": Option(
        "{tag}", r"([^{}]|\{(title|tag)\})+", "text with {title} or {tag} in it"
    ),
}
_PLACEHOLDER = re.compile(r"\{([a-z]+)([0-9]*)\}")


def is_combined(choice: FormatChoice) -> bool:
    return bool(choice.options.get("combined"))


def has_own_names(choice: FormatChoice) -> bool:
    """Whether frames are named by anything but their positions."""
    return is_combined(choice) or bool(choice.options.get("filename_format"))


def frame_names(sheet: Sheet, tags: Sequence[Tag], choice: FormatChoice) -> Iterator[str]:
    if not has_own_names(choice):
        yield from map(str, range(len(sheet.frames)))
        return
    usual = "{title} {frame}.{extension}" if sheet.frames[1:] else "{title}.{extension}"
    pattern, texts = choice.options["filename_format"] or usual, _file_texts(sheet)
    shortest_first = sorted(tags, key=lambda tag: tag.last - tag.first) if "{tag" in pattern else []
    for number in range(len(sheet.frames)):
        tag = next((tag for tag in shortest_first if tag.first <= number <= tag.last), None)
        numbers = {"frame": number, "tagframe": number - tag.first if tag else number}
        yield _filled(pattern, texts | {"tag": tag.name if tag else ""}, numbers)


def tag_name(sheet: Sheet, tag: Tag, choice: FormatChoice) -> str:
    pattern = choice.options.get("tagname_format", "{tag}")
    return _filled(pattern, _file_texts(sheet) | {"tag": tag.name}, {})


def _file_texts(sheet: Sheet) -> dict[str, str]:
    """With `keep_extension`, the sheet's name has the extension already."""
    ending = PurePosixPath(sheet.source).suffix
    return {"title": sheet.name.removesuffix(ending), "extension": ending[1:]}


def _filled(pattern: str, texts: dict[str, str], numbers: dict[str, int]) -> str:
    """Digits give a number's start and width: `{frame001}`."""

    def value(found: re.Match[str]) -> str:
        key, digits = found.groups()
        if key in texts:
            return texts[key]
        return str(numbers[key] + int(digits or 0)).zfill(len(digits))

    return _PLACEHOLDER.sub(value, pattern)
