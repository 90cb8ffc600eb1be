import subprocess
import sys
import time
from pathlib import Path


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


def own_peak_megabytes():
    return _peak(Path("/proc/self/status").read_text())


def _peak(status):
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
