"""The objects that Git LFS has fetched. They are read without it, as it might fetch more."""

import os
import re
from contextlib import suppress
from functools import cached_property

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.files import is_lfs_pointer, read_file
from packrat_tasks.diff.git import Repository

_MOST_POINTER_BYTES = 1024


def is_about_pointer(problem: Problem) -> bool:
    return "LFS pointer" in problem.cause


class LfsStore:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def is_in_use(self) -> bool:
        return os.path.isdir(self._folder)

    def object_of(self, pointer: str) -> str | None:
        """The file that a pointer stands for. None if it is no pointer, or that is not here."""
        with suppress(OSError):
            text = read_file(pointer, _MOST_POINTER_BYTES)
            if is_lfs_pointer(text) and (found := re.search(rb"oid sha256:([0-9a-f]{64})", text)):
                name = found[1].decode()
                path = os.path.join(self._folder, name[:2], name[2:4], name)
                return path if os.path.isfile(path) else None
        return None

    @cached_property
    def _folder(self) -> str:
        storage = self._repository.answer("config", "--path", "lfs.storage") or "lfs"
        return os.path.join(self._repository.folder, storage, "objects")
