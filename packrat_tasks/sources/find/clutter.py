"""What other programs leave among the art: their own folders, and sync tools' conflict copies."""

import re
from collections.abc import Sequence

HIDDEN_PREFIXES = (".", "~$")
"""How the names of hidden files and of editors' scratch files start."""

# Letter case counts, as a game may well have a `recycler`.
_FOLDERS = frozenset(
    {
        *("@eaDir", "@tmp", "@SynoResource", "#recycle", "#snapshot"),  # Synology
        *("@Recycle", "@Recently-Snapshot", "@__thumb", "@Transcode"),  # QNAP
        *("~snapshot", "~snapsht"),  # NetApp
        *("$RECYCLE.BIN", "$Recycle.Bin", "RECYCLER", "RECYCLED", "System Volume Information"),
        *("__MACOSX", "Network Trash Folder", "Temporary Items", "TheVolumeSettingsFolder"),
        *("lost+found", "node_modules", "__pycache__"),
    }
)

WINDOWS_FOLDER_FILES = frozenset({"desktop.ini", "Thumbs.db"})
"""What Windows puts in a folder that is otherwise empty."""

# The word for a conflict in those of Dropbox's languages that do not spell it `[ck]onfli...`.
_WORDS = "\u043d\u0444\u043b|\u7af6\u5408|\u51b2\u7a81|\u885d\u7a81|\ucda9\ub3cc|mo[dt]strid"
_CONFLICT = (
    rf"(?i:\([^/]*(?:[ck]onfli|{_WORDS})[^/]*\d{{4}}-\d\d-\d\d[^/]*\))"  # Dropbox, Nextcloud...
    r"|(?i:\([^/]*(?:conflicted copy|(?:case|sync|space|unicode encoding) conflict)[^/]*\))"
    r"|[(\[]conflicted(?: \d+)?[)\]]|\[Conflict(?: \d+)?\]"  # pCloud, Google Drive
    r"|[._](?:sync-)?conflict-\d{8}-\d{6}"  # Syncthing, ownCloud
    r"|-\d{6}-\d{4}_\w*Conflict"  # Synology Drive
    r"|\.Conflict\d*\.|\.conflict\d+\."  # Resilio, rclone
)
# These could be a sprite's own name, unless the file without them is there too. OneDrive adds the
# computer's name, and git's mergetool its process's number.
_SUFFIXES = (
    r"(?:-(?:DESKTOP|LAPTOP)-[0-9A-Z]{7,8}|-(?:[^-/]+[- ])?(?:MacBook(?:[- ](?:Pro|Air))?|iMac))"
    r"(?:-\d+)?(?=\.\w+\Z)|_(?:BACKUP|BASE|LOCAL|REMOTE)_[1-9]\d{2,}(?=\.\w+\Z)"
)
# Every match of the patterns above contains one of these, or a character that is not ASCII.
_HINTS = ("onfli", "strid", "TOP-", "Mac", "_BA", "_LOCAL_", "_REMOTE_")


def is_clutter(folder_name: str) -> bool:
    """Whether a folder is another program's, such as a NAS's thumbnails or a recycle bin."""
    return folder_name in _FOLDERS


def is_conflict_copy(path: str) -> bool:
    """Whether a file, or a folder above it, is named as a sync tool's conflict copy."""
    return bool(re.search(_CONFLICT, path))


def conflict_copies(paths: Sequence[str]) -> list[str]:
    """The paths that are conflict copies. One quick search of them all usually rules that out."""
    text = "\n".join(paths)
    if text.isascii() and not any(hint in text for hint in _HINTS):
        return []
    known = set(paths)
    plain = {path: re.sub(_SUFFIXES, "", path) for path in paths}
    return [p for p in paths if is_conflict_copy(p) or (plain[p] != p and plain[p] in known)]
