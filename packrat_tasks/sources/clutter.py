"""What other programs leave among the art: their own folders, and sync tools' conflict copies."""

import re
from collections.abc import Sequence

SCRATCH = (".", "~$")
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

_COPY = (
    "conflicted copy|case conflict|selective sync conflict|sfconflict|in konflikt stehende kopie"
    "|konfliktkopie|copie en conflit|copia en conflicto|c\u00f3pia em conflito|copia in conflitto"
    "|\u043a\u043e\u043d\u0444\u043b\u0438\u043a\u0442\u0443\u044e\u0449\u0430\u044f"
    "|\u7af6\u5408\u30b3\u30d4\u30fc|\u51b2\u7a81\u526f\u672c"
)
_CONFLICTS = (
    rf"(?i:\([^/]*(?:{_COPY})[^/]*\))",  # Dropbox, Nextcloud, Seafile
    r"[(\[]conflicted(?: \d+)?[)\]]|\[Conflict(?: \d+)?\]",  # pCloud, Google Drive
    r"[._](?:sync-)?conflict-\d{8}-\d{6}",  # Syncthing, ownCloud
    r"-\d{6}-\d{4}_\w*Conflict",  # Synology Drive
    r"\.Conflict\d*\.",  # Resilio
    r"-(?:DESKTOP|LAPTOP)-[0-9A-Z]{7,8}\b",  # OneDrive adds the computer's name,
    r"-[^/]+s[- ]MacBook[- ](?:Pro|Air)\b",  # such as `Studio's MacBook Pro`
    r"_(?:BACKUP|BASE|LOCAL|REMOTE)_\d{3,}\.",  # git mergetool
)
# Each of those holds one of these, or something that is not ASCII.
_HINTS = ("onfl", "TOP-", "MacBook", "_BA", "_LOCAL_", "_REMOTE_")


def is_clutter(folder_name: str) -> bool:
    """Whether a folder is another program's, such as a NAS's thumbnails or a recycle bin."""
    return folder_name in _FOLDERS


def is_conflict_copy(path: str) -> bool:
    """Whether a file, or a folder above it, is named as the second of two edits that clashed."""
    return bool(re.search("|".join(_CONFLICTS), path))


def conflict_copies(paths: Sequence[str]) -> list[str]:
    """Those of the paths that are such. One look at them all spares a no-op a search of each."""
    text = "\n".join(paths)
    if text.isascii() and not any(hint in text for hint in _HINTS):
        return []
    return list(filter(is_conflict_copy, paths))
