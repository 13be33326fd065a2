"""On Windows, a job object that ends this process's descendants with it, however it ends."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint32, c_void_p

_EXTENDED_LIMIT_INFORMATION = 9
_BREAKAWAY_OK, _KILL_ON_JOB_CLOSE = 0x800, 0x2000
_THIS_PROCESS = c_void_p(-1)


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("counters", c_int64 * 6),
        ("memory", c_size_t * 4),
    )


def join_a_job() -> None:
    """The job is closed when this process ends. If the system refuses, nothing changes."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = c_void_p
        job = c_void_p(kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_BREAKAWAY_OK | _KILL_ON_JOB_CLOSE)
        information = _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        kernel.SetInformationJobObject(job, *information)
        kernel.AssignProcessToJobObject(job, _THIS_PROCESS)
