"""`os.stat` for Windows, with `st_ctime_ns` as the time of the last change, as it is elsewhere.

On Windows, Python reports the creation time instead. New content with the old size and `mtime`, as
from an archive or a copy, would then go unnoticed. NTFS does keep the time of the last change.
"""

import ctypes
import msvcrt
import os
import sys
from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID
from typing import NamedTuple

assert sys.platform == "win32"

_READ_ATTRIBUTES = 0x80  # This access downloads no cloud file, and blocks no other program.
_SHARE_ALL, _OPEN_EXISTING = 7, 3
_NO_HANDLE = HANDLE(-1).value
_BASIC_INFO, _CHANGE_TIME = 0, 3  # a kind of query, and an index into its result
_TICKS_BEFORE_1970, _NANOSECONDS_PER_TICK = 116_444_736_000_000_000, 100

_kernel = ctypes.WinDLL("kernel32")
_open, _query = _kernel.CreateFileW, _kernel.GetFileInformationByHandleEx
_open.argtypes, _open.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE
_query.argtypes = (HANDLE, ctypes.c_int, LPVOID, DWORD)


class Stat(NamedTuple):
    st_size: int
    st_mtime_ns: int
    st_ctime_ns: int
    st_ino: int


def stat(path: str) -> Stat | os.stat_result:
    handle = _open(path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
    if handle == _NO_HANDLE:
        return os.stat(path)  # This raises the error, or succeeds by other means.
    descriptor, times = msvcrt.open_osfhandle(handle, os.O_RDONLY), (ctypes.c_int64 * 5)()
    try:
        usual = os.fstat(descriptor)
        _query(handle, _BASIC_INFO, times, ctypes.sizeof(times))
    finally:
        os.close(descriptor)
    # On a disk that keeps no such time, such as FAT, this is before 1970.
    changed = (times[_CHANGE_TIME] - _TICKS_BEFORE_1970) * _NANOSECONDS_PER_TICK
    return Stat(usual.st_size, usual.st_mtime_ns, changed, usual.st_ino)
