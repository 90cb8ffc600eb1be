"""Run every benchmark, each in a process of its own. Each is also a command, such as python -m benchmarks.calls."""

import subprocess
import sys

for part in ("lattice", "walks", "parts", "readers", "designs", "start_up", "answers", "calls"):
    print(f"\n## {part}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"{__package__}.{part}"], check=True)
