"""A default campaign for an hour, or for the minutes given: its memory, file descriptors and scratch space."""

import contextlib
import re
import subprocess
import sys
import time
from pathlib import Path

from measure import FIRSTBUG, firstbug_json, fresh, own_processes

STRETCHES = 6


def sample(pid: int, scratch: Path) -> tuple[float, float, float]:
    processes = own_processes(pid)
    sizes = [size for path in processes for size in re.findall(r"VmRSS:\s*(\d+)", (path / "status").read_text())]
    files = sum(len(list((path / "fd").iterdir())) for path in processes)
    space = sum(path.stat().st_size for path in scratch.rglob("*") if path.is_file())
    return sum(map(int, sizes)) / 1024, files, space / 2**20


def main() -> None:
    minutes = int((sys.argv[1:] or ["60"])[0])
    folder = fresh("soak")
    command = [str(FIRSTBUG), "run", "out", "--time", f"{minutes}m", *sys.argv[2:]]
    start = time.monotonic()
    peaks: dict[int, tuple[float, ...]] = {}
    with subprocess.Popen(command, cwd=folder) as run:
        while run.poll() is None:
            stretch = min(int((time.monotonic() - start) / 60 / minutes * STRETCHES), STRETCHES - 1)
            # A file may go between listing and reading.
            with contextlib.suppress(OSError):
                now = sample(run.pid, folder / "out" / "scratch")
                peaks[stretch] = tuple(map(max, now, peaks.get(stretch, now)))
            time.sleep(2)
    print("until minute  memory, MB  descriptors  scratch, MB  (the peaks)")
    for stretch, (memory, files, space) in peaks.items():
        print(f"{(stretch + 1) * minutes / STRETCHES:12.0f}  {memory:10.1f}  {files:11.0f}  {space:11.1f}")
    programs = firstbug_json(folder, "status", "out")["programs"]
    print(f"{(folder / 'out' / 'campaign.db').stat().st_size / programs:.0f} bytes of store for each program")


if __name__ == "__main__":
    main()
