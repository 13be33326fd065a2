"""The `remote` setting: opening the place that it names, and showing it without secrets."""

import os
import re

from packrat_tasks.cache.remote.backends import Backend, RemoteError
from packrat_tasks.cache.remote.bucket import Bucket
from packrat_tasks.cache.remote.folder import SharedFolder


def open_backend(location: str, *, writes: bool) -> Backend:
    if location.lower().startswith("file://"):
        return SharedFolder(_path_of(location), writes)
    if _is_mistyped_url(location):
        fix = "Write it as scheme://host/path, with no quotes or spaces around it"
        raise RemoteError("is neither a folder nor a URL", fix)
    return Bucket(location) if "://" in location else SharedFolder(location, writes)


def shown(location: str) -> str:
    """A folder, or a URL's scheme and host: any other part may be a secret."""
    if _is_mistyped_url(location):
        return "remote"
    scheme, is_url, rest = location.partition("://")
    host = re.fullmatch(r"(?s)(?:[^/?#]*@)?([\w.-]+(?::[0-9]+)?)(?:[/?#][^@]*)?", rest)
    return f"{scheme}://{host[1] if host else '...'}" if is_url else location


def _path_of(file_url: str) -> str:
    from urllib.request import url2pathname

    if found := re.fullmatch(r"(?is)file://(?:localhost(?=/))?(/.*|[a-z]:.*)", file_url):
        return url2pathname(found[1])
    raise RemoteError("is a file URL with a host", "Write file:///path, or just the folder's path")


def _is_mistyped_url(location: str) -> bool:
    """A URL with a broken scheme would pass for a folder, and its password would be shown."""
    if "://" in location or os.path.isdir(location):
        return False
    return bool(re.search(r"\w\w:[/\\]|\?.*=|:[^/\\]*@", location))
