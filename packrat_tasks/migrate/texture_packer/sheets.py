"""The lists of files in a project. With multipack by hand, each is an atlas."""

from typing import NamedTuple

from packrat_tasks.base.errors import CauseError
from packrat_tasks.migrate.texture_packer.formats import data_format
from packrat_tasks.migrate.texture_packer.translation import Translation

_KEYS = "multiPack multiPackMode"


class Sheet(NamedTuple):
    listed: list[str]  # files and folders, as the project writes them
    is_multipack: bool  # whether it may have several pages
    name: str | None = None  # what `{n}` stands for, with multipack by hand
    merged: tuple[str, ...] = ()  # the sheets made by hand that it holds, in one data file


def sheets_of(work: Translation) -> list[Sheet]:
    lists = {name: sheet.texts("files") for name, sheet in work.tables("fileLists").items()}
    lists = {name: own for name, own in {**lists, "": work.texts("fileList")}.items() if own}
    if not lists:
        raise CauseError("lists no sprites", "Add them in TexturePacker, or leave this file out")
    mode = work.get("multiPackMode", "MultiPackAuto" if work.get("multiPack", False) else "")
    listed = [path for own in lists.values() for path in own]
    if mode != "MultiPackManual":
        is_on = mode not in ("", "MultiPackOff")
        work.carry(_KEYS, "pages are added as needed" if is_on else "there is one page")
        return [Sheet(listed, is_on)]
    if data_format(work).has_one_file and "{n" not in data_file(work):
        work.carry(_KEYS, "there is one sheet")
        if len(lists) > 1:
            work.approximate(_KEYS, "Packrat chooses each sprite's page, and numbers the pages")
        return [Sheet(listed, len(lists) > 1, merged=tuple(lists))]
    work.carry(_KEYS, "as an atlas for each sheet")
    return [Sheet(own, False, name) for name, own in lists.items()]


def data_file(work: Translation) -> str:
    """Its name as it is written. Formats that were chosen earlier leave theirs behind."""
    names = {key: file.get("name", "") for key, file in work.tables("dataFileNames").items()}
    own = {"phaser": "json", "unity": "datafile", "defold": "defold"}.get(data_format(work).name)
    found = [names.get(own or "data"), work.get("dataFileName", "")]
    if name := next(filter(None, [*found, *(names.values() if len(names) == 1 else ())]), None):
        return name
    raise CauseError("names no data file", "Choose one in TexturePacker, and save the project")
