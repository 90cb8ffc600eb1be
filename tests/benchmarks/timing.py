import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    #: On all threads, and in any processes that the job started and waited for.
    processor_seconds: float
    #: The most that the job added to the resident memory of this process.
    megabytes: float


def cost_of(job):
    ctypes.CDLL(None).malloc_trim(0)  # so that the job cannot reuse memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak again
    resident, used, began = _own_peak(), _processor_seconds(), time.perf_counter()
    job()
    return Cost(time.perf_counter() - began, _processor_seconds() - used, _own_peak() - resident)


def _processor_seconds():
    return time.process_time() + processor_seconds_of_children()


def processor_seconds_of_children():
    times = os.times()
    return times.children_user + times.children_system


def seconds(job, repeats=3):
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def in_fresh_python(code):
    return subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], text=True)


def peak_megabytes(code):
    """The peak resident memory of a fresh process. ru_maxrss would not do: it starts at the parent's."""
    return _peak(in_fresh_python(f"{code}\nprint(open('/proc/self/status').read())"))


def _own_peak():
    return _peak(Path("/proc/self/status").read_text())


def _peak(status):
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
